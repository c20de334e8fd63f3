//! Each answer against a definition that is too short to be wrong, on rows full of ties.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use skyline_select::Column::{self, Max, Min, Near};
use skyline_select::Tolerance::{Absolute, Exact, Relative};
use skyline_select::*;

const INFINITY: f64 = f64::INFINITY;

/// Up to `most` rows of whole numbers from 1 to `levels`, in columns of every direction.
fn datasets(
    widths: std::ops::Range<usize>,
    levels: u8,
    most: usize,
) -> impl Strategy<Value = Dataset<'static>> {
    widths.prop_flat_map(move |width| {
        let columns = prop::collection::vec(prop::sample::select(vec![Min, Max]), width);
        let rows = prop::collection::vec(prop::collection::vec(1..=levels, width), 0..most);
        (columns, rows).prop_map(|(columns, rows)| Dataset::new(columns, rows).unwrap())
    })
}

fn minimizing<const W: usize>(rows: &[[f64; W]]) -> Dataset<'static> {
    Dataset::new(vec![Min; W], rows).unwrap()
}

fn beats(a: &[f64], b: &[f64]) -> bool {
    a != b && a.iter().zip(b).all(|(a, b)| a <= b)
}

/// A row's value in one column, scaled from 0 to 1 over the rows of `among`.
fn share(rows: &Dataset<'_>, among: &[usize], row: usize, column: usize) -> f64 {
    let values = || among.iter().map(|&other| rows.key(other)[column]);
    let (low, high) = (values().fold(INFINITY, f64::min), values().fold(-INFINITY, f64::max));
    if low == high { 0.0 } else { (rows.key(row)[column] - low) / (high - low) }
}

/// Every row, in the order in which a growing shortlist takes them.
fn in_order_of_choice(rows: &Dataset<'_>) -> Vec<(usize, u32)> {
    let (ranks, mut order) = (rows.ranks(), Vec::new());
    for rank in 1..=rows.len() as u32 {
        let all: Vec<usize> = (0..rows.len()).filter(|&row| ranks[row] == rank).collect();
        let distance = |row, other: Option<usize>| -> f64 {
            // Every range divides 60, so in sixtieths the distances are exact, and so are their
            // ties.
            let place = |row, column| (60.0 * share(rows, &all, row, column)).round();
            let gap = |column| place(row, column) - other.map_or(0.0, |it| place(it, column));
            (0..rows.relation().width()).map(|column| gap(column) * gap(column)).sum()
        };
        let mut taken: Vec<usize> = Vec::new();
        while taken.len() < all.len() {
            let nearest = |row| taken.iter().map(|&it| distance(row, Some(it))).reduce(f64::min);
            let cost = |row| nearest(row).map_or(distance(row, None), |gap| -gap);
            let rest = all.iter().copied().filter(|row| !taken.contains(row));
            taken.push(rest.min_by(|&a, &b| cost(a).total_cmp(&cost(b))).unwrap());
        }
        order.extend(taken.into_iter().map(|row| (row, rank)));
    }
    order
}

/// For each unit cell below a reference of `levels`, the rows of `among` that cover it.
fn cells(rows: &Dataset<'_>, among: &[usize], levels: u32) -> Vec<Vec<usize>> {
    let columns = rows.relation().columns();
    let covers = |row: usize, cell: u32| {
        columns.iter().zip(rows.key(row)).zip(0..).all(|((column, &key), digit)| {
            let level = f64::from(cell / (levels - 1).pow(digit) % (levels - 1));
            key <= if *column == Max { -2.0 - level } else { 1.0 + level }
        })
    };
    let all = 0..(levels - 1).pow(columns.len() as u32);
    all.map(|cell| among.iter().copied().filter(|&row| covers(row, cell)).collect()).collect()
}

fn check_volumes(rows: &Dataset<'_>, levels: u32) {
    let worst = |column: &Column| if *column == Max { 1.0 } else { f64::from(levels) };
    let reference: Vec<f64> = rows.relation().columns().iter().map(worst).collect();
    let covered = cells(rows, &Vec::from_iter(0..rows.len()), levels)
        .iter()
        .filter(|by| !by.is_empty())
        .count();
    assert_eq!(hypervolume(rows, &reference), Ok(covered as f64));
    let cells = cells(rows, &rows.skyline(), levels);
    let alone = |row| cells.iter().filter(|by| **by == [row]).count() as f64;
    assert_eq!(contributions(rows, &reference), Ok((0..rows.len()).map(alone).collect()));

    let firsts: Vec<_> = self::cells(rows, &Vec::from_iter(0..rows.len()), levels);
    let up_to =
        |row| firsts.iter().filter(|by| by.first().is_some_and(|&it| it <= row)).count() as f64;
    assert_eq!(running_hypervolume(rows, &reference), Ok((0..rows.len()).map(up_to).collect()));

    let (mut open, ranks, mut taken) = (firsts, rows.ranks(), Vec::new());
    while taken.len() < rows.len().min(40) {
        let mut gains = vec![0; rows.len()];
        open.iter().flatten().for_each(|&row| gains[row] += 1);
        let rest = (0..rows.len()).filter(|row| !taken.contains(row));
        let best = rest.min_by_key(|&row| (-gains[row], ranks[row])).unwrap();
        open.retain(|by| !by.contains(&best));
        taken.push(best);
    }
    for count in [0, 1, 3, 40] {
        assert_eq!(subset(rows, count, &reference).unwrap(), taken[..count.min(taken.len())]);
    }
}

proptest! {
    #![proptest_config(Config { cases: 200, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_shortlist_is_whole_ranks_and_then_a_spread(rows in datasets(1..5, 6, 30)) {
        let order = in_order_of_choice(&rows);
        for count in 0..rows.len() + 2 {
            let mut expected = order[..count.min(rows.len())].to_vec();
            expected.sort_unstable();
            prop_assert_eq!(top(&rows, count), expected);
        }
    }

    #[test]
    fn boxes_keep_their_nearest_rows_and_stand_for_them(
        rows in datasets(1..4, 12, 40),
        tolerances in prop::array::uniform3(prop::sample::select(vec![Exact, Absolute(2.0), Absolute(2.5), Relative(0.6)])),
    ) {
        let tolerances = &tolerances[..rows.relation().width()];
        let places = |row| rows.key(row).iter().zip(tolerances).map(|(&key, tolerance)| match *tolerance {
            Absolute(width) => key / width,
            Relative(share) => key.signum() * key.abs().ln() / (1.0 + share).ln(),
            _ => key,
        });
        let corner = |row| places(row).map(f64::floor).collect::<Vec<_>>();
        let offset = |row| places(row).map(|place| (place - place.floor()).powi(2)).sum::<f64>();
        let displaces = |a, b| corner(a) == corner(b) && (offset(a), a) < (offset(b), b);
        let kept: Vec<usize> = (0..rows.len()).filter(|&b| !(0..rows.len()).any(|a| displaces(a, b))).collect();
        let ranks = Dataset::new(vec![Min; tolerances.len()], kept.iter().map(|&row| corner(row))).unwrap().ranks();

        let boxes = Boxes::new(&rows, tolerances).unwrap();
        let ranked = Vec::from_iter(kept.iter().copied().zip(ranks));
        prop_assert_eq!(boxes.skyline(), Vec::from_iter(ranked.iter().filter(|it| it.1 == 1).map(|it| it.0)));
        prop_assert_eq!(&boxes.layers(Depth::Layers(u32::MAX)), &ranked);
        prop_assert_eq!(boxes.top(3).len(), kept.len().min(3));
        for (&a, b) in kept.iter().flat_map(|a| (0..rows.len()).map(move |b| (a, b))) {
            prop_assert_eq!(boxes.beats(a, b), displaces(a, b) || beats(&corner(a), &corner(b)));
        }
    }

    #[test]
    fn crowding_adds_the_gaps_between_neighbours(rows in datasets(1..5, 5, 30)) {
        let ranks = rows.ranks();
        for (row, found) in crowding(&rows).into_iter().enumerate() {
            let all: Vec<usize> = (0..rows.len()).filter(|&other| ranks[other] == ranks[row]).collect();
            let gap = |column| {
                let (own, values) = ((share(&rows, &all, row, column), row), all.iter().map(|&it| (share(&rows, &all, it, column), it)));
                let before = values.clone().filter(|it| *it < own).fold(-INFINITY, |most, it| most.max(it.0));
                let after = values.clone().filter(|it| *it > own).fold(INFINITY, |least, it| least.min(it.0));
                if all.len() > 2 && values.clone().all(|it| it.0 == 0.0) { 0.0 } else { after - before }
            };
            prop_assert_eq!(found, (0..rows.relation().width()).map(gap).sum::<f64>());
        }
    }

    #[test]
    fn distances_are_from_each_target_to_its_nearest_row(all in datasets(1..5, 9, 90), split in 1..30usize) {
        prop_assume!(split < all.len());
        let (targets, rows) = (all.subset(0..split), all.subset(split..all.len()));
        let nearest = |distance: fn(Vec<f64>) -> f64| {
            let to = |target, row| distance(rows.key(row).iter().zip(targets.key(target)).map(|(a, b)| a - b).collect());
            Vec::from_iter((0..split).map(|target| (0..rows.len()).map(|row| to(target, row)).fold(INFINITY, f64::min)))
        };
        let mean = |distances: Vec<f64>| Ok(distances.iter().sum::<f64>() / split as f64);
        prop_assert_eq!(igd(&rows, &targets), mean(nearest(|by| by.iter().map(|it| it * it).sum::<f64>().sqrt())));
        let worse_only = nearest(|by| by.iter().map(|it| it.max(0.0).powi(2)).sum::<f64>().sqrt());
        prop_assert_eq!(igd_plus(&rows, &targets), mean(worse_only));
        let amounts = nearest(|by| by.into_iter().fold(-INFINITY, f64::max));
        prop_assert_eq!(epsilon(&rows, &targets), Ok(amounts.into_iter().fold(-INFINITY, f64::max)));
    }

    #[test]
    fn the_order_of_rows_is_that_of_their_keys(rows in datasets(1..6, 9, 200)) {
        let mut order = rows.order();
        prop_assert!(order.is_sorted_by(|&a, &b| rows.key(a) <= rows.key(b)));
        order.sort_unstable();
        prop_assert!(order.into_iter().eq(0..rows.len()));
    }

    #[test]
    fn volumes_count_the_cells_that_rows_cover(
        narrow in datasets(1..4, 12, 40), middling in datasets(4..7, 5, 60), wide in datasets(7..11, 3, 200),
    ) {
        check_volumes(&narrow, 12);
        check_volumes(&middling, 5);
        check_volumes(&wide, 3);
    }
}

#[test]
fn volumes_of_a_plane_of_rows_count_its_cells() {
    for (width, levels) in [(2, 40u32), (3, 16), (4, 9), (5, 6), (7, 4), (9, 3)] {
        let digits = |row: u32| {
            (0..width).map(|digit| 1 + row / levels.pow(digit) % levels).collect::<Vec<_>>()
        };
        let plane = (0..levels.pow(width))
            .map(digits)
            .filter(|row| row.iter().sum::<u32>() == width * levels / 2);
        check_volumes(&Dataset::new(vec![Min; width as usize], plane).unwrap(), levels);
    }
}

/// Points on the unit sphere, spread by irrational steps.
fn sphere(width: usize, count: usize) -> Vec<Vec<f64>> {
    let point = |number: usize| {
        let steps = [2f64, 3.0, 5.0, 7.0, 11.0, 13.0].map(f64::sqrt);
        let ray = Vec::from_iter(steps[..width].iter().map(|step| (step * number as f64).fract()));
        let length = ray.iter().map(|it| it * it).sum::<f64>().sqrt();
        ray.iter().map(|it| it / length).collect()
    };
    (1..=count).map(point).collect()
}

#[test]
fn a_long_spread_with_many_ties_follows_its_definition() {
    // The ranges divide 60, as `in_order_of_choice` needs.
    let plane = (0..256).map(|n| [n / 16, n % 16, 30 - n / 16 - n % 16]);
    let rows =
        Dataset::new(vec![Min; 3], plane.clone().step_by(3).chain(plane.step_by(15))).unwrap();
    let order = in_order_of_choice(&rows);
    for count in [17, 40, 86, 100] {
        let mut expected = order[..count].to_vec();
        expected.sort_unstable();
        assert_eq!(top(&rows, count), expected);
    }
}

#[test]
fn sweeps_of_large_fronts_agree_with_splitting() {
    for width in [2, 3] {
        let mut points = sphere(width, 6000);
        // Rounding makes ties, equal rows and beaten rows.
        points.iter_mut().skip(3000).flatten().for_each(|it| *it = (*it * 999.0).ceil() / 999.0);
        let padded = points.iter().map(|point| [point, &vec![0.0; 4 - width][..]].concat());
        let [narrow, wide] =
            [Dataset::new(vec![Min; width], &points), Dataset::new(vec![Min; 4], padded)]
                .map(Result::unwrap);
        let answers = |rows: &Dataset<'_>| {
            let reference = &[1.0; 4][..rows.relation().width()];
            [contributions(rows, reference).unwrap(), vec![hypervolume(rows, reference).unwrap()]]
                .concat()
        };
        assert!(
            answers(&narrow).iter().zip(answers(&wide)).all(|(a, b)| (a - b).abs() <= 1e-12 * b)
        );
    }
}

#[test]
fn a_running_volume_does_not_drift() {
    // Each row gains less than the sum's last digit is worth.
    let mut running = RunningVolume::new([Min, Min], &[1.0, 1.0]).unwrap();
    running.add(&[0.0, 0.0]).unwrap();
    (1..=100_000).for_each(|step| _ = running.add(&[0.0, f64::from(step) * -1e-17]).unwrap());
    assert_eq!(running.volume(), 1.0 + 1e-12);

    let rows = Dataset::new(vec![Min; 3], sphere(3, 20_000)).unwrap();
    let last = running_hypervolume(&rows, &[1.1; 3]).unwrap()[19_999];
    assert!((last / hypervolume(&rows, &[1.1; 3]).unwrap() - 1.0).abs() < 1e-13);
}

#[test]
fn an_estimate_is_near_the_volume_and_has_no_limit() {
    for (width, column, limit) in (1..=6).flat_map(|width| [(width, Min, 1.1), (width, Max, 0.0)]) {
        let (rows, reference) =
            (Dataset::new(vec![column; width], sphere(width, 100)).unwrap(), vec![limit; width]);
        let ratio = estimate_hypervolume(&rows, &reference, 100_000).unwrap()
            / hypervolume(&rows, &reference).unwrap();
        assert!((ratio - 1.0).abs() < 0.005, "{width} {ratio}");
    }
    // Each row covers a thin rod, and all the rods share only a tiny cube.
    let rods = Dataset::new(
        vec![Max; 10],
        (0..10).map(|row| Vec::from_iter((0..10).map(|it| if it == row { 100 } else { 1 }))),
    )
    .unwrap();
    assert!((estimate_hypervolume(&rods, &[0.0; 10], 20_000).unwrap() / 991.0 - 1.0).abs() < 0.005);
    let many = Dataset::new(vec![Max; 4], sphere(4, 5000)).unwrap();
    let ratio = estimate_hypervolume(&many, &[0.0; 4], 20_000).unwrap()
        / hypervolume(&many, &[0.0; 4]).unwrap();
    assert!((ratio - 1.0).abs() < 0.005, "{ratio}");
    let corners = (0..40).map(|row| Vec::from_iter((0..40).map(|column| u8::from(row == column))));
    let corners = Dataset::new(vec![Min; 40], corners).unwrap();
    assert!(hypervolume(&corners, &[2.0; 40]).unwrap_err().is_past_the_limit());
    assert!(running_hypervolume(&corners, &[2.0; 40]).unwrap_err().is_past_the_limit());
    assert!(subset(&corners, 30, &[2.0; 40]).unwrap_err().is_past_the_limit());
    assert_eq!(subset(&corners, 3, &[2.0; 40]), Ok(vec![0, 1, 2]));
    let estimate = estimate_hypervolume(&corners, &[2.0; 40], 20_000).unwrap();
    assert!((estimate / 2f64.powi(40) - 1.0).abs() < 0.02, "{estimate}");
    assert_eq!(estimate_hypervolume(&corners, &[1.0; 40], 9), Ok(0.0));
    assert_eq!(estimate_hypervolume(&corners, &[2.0; 40], 0), Err(Error::NoSamples));
}

#[test]
fn odd_sets_have_distances() {
    let distances = |rows: &[[f64; 2]], targets: &[[f64; 2]]| {
        [igd, igd_plus, epsilon].map(|indicator| indicator(&minimizing(rows), &minimizing(targets)))
    };
    assert_eq!(distances(&[], &[[0.0, 0.0]]), [INFINITY; 3].map(Ok));
    assert_eq!(distances(&[[0.0, 0.0]], &[]), [(); 3].map(|()| Err(Error::NoTargets)));
    assert_eq!(
        distances(&[[INFINITY, 3.0], [0.0, 0.0]], &[[INFINITY, 1.0]]),
        [2.0, 0.0, -1.0].map(Ok)
    );
    assert_eq!(distances(&[[INFINITY, -INFINITY]], &[[0.0, 0.0]]), [INFINITY; 3].map(Ok));
    assert_eq!(distances(&[[3.0, 4.0], [1e300, 0.0]], &[[0.0, 0.0]]), [5.0, 5.0, 4.0].map(Ok));
    assert_eq!(distances(&[[1e308, 0.0]], &[[0.0, 0.0]; 2]), [1e308; 3].map(Ok));
    for unit in [2f64.powi(600), 2f64.powi(-600)] {
        let expected = [5.0, 5.0, 4.0].map(|it| Ok(it * unit));
        assert_eq!(distances(&[[4.0 * unit, 5.0 * unit]], &[[unit, unit]]), expected);
        assert_eq!(distances(&[[3.0 * unit, 4.0 * unit]], &[[0.0, 0.0]]), expected);
    }
}

#[test]
fn infinities_and_constant_columns_give_no_nan() {
    let rows = minimizing(&[
        [0.0, INFINITY, 7.0],
        [1.0, 4.0, 7.0],
        [2.0, 0.0, 7.0],
        [4.0, -INFINITY, 7.0],
    ]);
    assert_eq!(crowding(&rows), [INFINITY, 2.5, 2.75, INFINITY]);
    assert_eq!(top(&rows, 1), [(2, 1)]);
    assert_eq!(Boxes::new(&rows, &[Absolute(3.0); 3]).unwrap().skyline(), [2, 3]);
    assert_eq!(default_reference(&rows), [4.4, 4.4, 8.0]);

    let huge = minimizing(&[[f64::MIN, f64::MAX], [0.0, 0.0], [f64::MAX, f64::MIN]]);
    assert_eq!(crowding(&huge), [INFINITY, 2.0, INFINITY]);
    assert_eq!(top(&huge, 1), [(1, 1)]);
}

#[test]
fn a_failed_run_is_never_the_balanced_choice() {
    assert_eq!(top(&minimizing(&[[0.0, INFINITY], [4.0, 6.0], [10.0, 0.0]]), 1), [(1, 1)]);
    // Here the failed run is the nearest to the ideal corner.
    assert_eq!(top(&minimizing(&[[0.0, 0.0, INFINITY], [1.0, 1.0, 5.0]]), 1), [(1, 1)]);
}

#[test]
fn an_infinite_neighbour_is_farther_than_any_finite_one() {
    let beside = |far| crowding(&minimizing(&[[0.0, far], [1.0, 8.0], [2.0, 4.0], [8.0, 0.0]]))[1];
    assert!(beside(INFINITY) > beside(1e300) && beside(1e300) > beside(9.0));
}

#[test]
fn a_flat_column_leaves_the_default_volume_positive() {
    let flat = minimizing(&[[0.0, 10.0, 5.0], [10.0, 0.0, 5.0]]);
    assert_eq!(hypervolume(&flat, &default_reference(&flat)), Ok(21.0));
    for value in [0.0, -3.0, 1e100] {
        let lone = minimizing(&[[value, value]]);
        assert!(hypervolume(&lone, &default_reference(&lone)).unwrap() > 0.0, "{value}");
    }
}

#[test]
fn a_box_never_keeps_a_beaten_row() {
    let rows = minimizing(&[[0.5, 2e-30], [0.5, 1e-30]]);
    assert_eq!(Boxes::new(&rows, &[Absolute(1.0); 2]).unwrap().skyline(), [1]);
}

#[test]
fn volumes_keep_their_digits_at_any_scale() {
    let sides = [1e200, 1e200, 1e-300, 1e-100];
    let volume = hypervolume(&minimizing(&[[0.0; 4]]), &sides).unwrap();
    assert!((volume - 1.0).abs() < 1e-15, "{volume}");

    let step = 2f64.powi(-40);
    let rows =
        minimizing(&[[1.0, 1.0 + 2.0 * step], [1.0 + step, 1.0 + step], [1.0 + 2.0 * step, 1.0]]);
    assert_eq!(contributions(&rows, &[1e9, 1e9]).unwrap()[1], step * step);
}

#[test]
fn a_reference_is_in_each_columns_own_terms() {
    let rows = Dataset::new([Min, Max, Near(100.0)], [[0, 10, 90], [10, 20, 120]]).unwrap();
    assert_eq!(default_reference(&rows), [11.0, 9.0, 121.0]);
    assert_eq!(hypervolume(&rows, &[11.0, 9.0, 79.0]), Ok(131.0));
}

#[test]
fn what_is_refused_says_why() {
    let rows = minimizing(&[[1.0, 1.0], [0.0, 2.0]]);
    let order = skyline_engine::PartialOrder::from_chains([["good", "bad"]]).unwrap();
    let categories = Dataset::new([Min, Column::Order(order)], [[1, 1]]).unwrap();
    let front =
        Dataset::new(vec![Min; 12], (0..5000).map(|row| [[row, -row]; 6].concat())).unwrap();
    for (error, expected) in [
        (Boxes::new(&rows, &[Exact]).err(), "2 columns, but 1"),
        (Boxes::new(&rows, &[Exact, Absolute(0.0)]).err(), "column 1 must be positive"),
        (Boxes::new(&rows, &[Relative(f64::NAN), Exact]).err(), "column 0 must be positive"),
        (Boxes::new(&rows, &[Relative(0.1), Exact]).err(), "row 1 is not positive in column 0"),
        (Boxes::new(&rows, &[Absolute(1e-20), Exact]).err(), "too small"),
        (Boxes::new(&rows, &[Exact, Relative(1e-20)]).err(), "too small"),
        (Boxes::new(&categories, &[Exact, Absolute(1.0)]).err(), "column 1 holds categories"),
        (hypervolume(&categories, &[2.0, 1.0]).err(), "column 1 holds categories"),
        (hypervolume(&rows, &[2.0]).err(), "2 columns, but 1"),
        (hypervolume(&rows, &[2.0, INFINITY]).err(), "finite in column 1"),
        (hypervolume(&rows, &[1e200, 1e200]).err(), "too large"),
        (
            hypervolume(&minimizing(&[[0.0, -INFINITY]]), &[1.0, 1.0]).err(),
            "row 0 is infinitely good in column 1",
        ),
        (contributions(&front, &[1e4; 12]).err(), "5000 distinct rows"),
    ] {
        assert!(
            error.as_ref().is_some_and(|error| error.to_string().contains(expected)),
            "{error:?}: {expected}"
        );
    }
}
