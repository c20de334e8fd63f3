//! Priorities, weights, constraints and comparisons against their definitions, in whole numbers.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use skyline_engine::PartialOrder;
use skyline_select::Column::{Max, Min, Near, Order};
use skyline_select::Status::{Beaten, Gained, Lost, Matched};
use skyline_select::Tolerance::{Absolute, Exact, Relative};
use skyline_select::*;

const INFINITY: f64 = f64::INFINITY;

/// Less is better in the first and last column, and more in the middle one.
type Row = [i32; 3];

/// A slack, as a number of units and a number of percent, of which one is 0.
type Slack = (i32, i32);

fn rows() -> impl Strategy<Value = Vec<Row>> {
    // Rows near a plane make large skylines.
    let row = (-3..4, -3..4, 0..2).prop_map(|(a, b, noise)| [a, b, (b - a) / 2 + noise]);
    prop::collection::vec(row, 0..70)
}

fn slack() -> impl Strategy<Value = Slack> {
    prop::sample::select(vec![(0, 0), (0, 0), (1, 0), (2, 0), (0, 50), (0, 100), (0, 250)])
}

/// The rows in tenths, which floats do not hold exactly.
fn dataset(rows: &[Row]) -> Dataset<'static> {
    Dataset::new([Min, Max, Min], rows.iter().map(|row| row.map(|it| f64::from(it) / 10.0)))
        .unwrap()
}

fn tolerance(slack: Slack) -> Tolerance {
    match slack {
        (0, 0) => Exact,
        (units, 0) => Absolute(f64::from(units) / 10.0),
        (_, percent) => Relative(f64::from(percent) / 100.0),
    }
}

fn key(row: &Row, column: usize) -> i32 {
    if column == 1 { -row[column] } else { row[column] }
}

fn is_within(own: i32, other: i32, (units, percent): Slack) -> bool {
    100 * (own - other) <= 100 * units + percent * other.abs()
}

fn beats(a: &Row, b: &Row) -> bool {
    a != b && (0..3).all(|it| key(a, it) <= key(b, it))
}

fn skyline(rows: &[Row]) -> Vec<usize> {
    (0..rows.len()).filter(|&it| !rows.iter().any(|other| beats(other, &rows[it]))).collect()
}

fn ranks(count: usize, beats: impl Fn(usize, usize) -> bool) -> Vec<u32> {
    let mut ranks = vec![0; count];
    for rank in 1..=count as u32 {
        let left = Vec::from_iter((0..count).filter(|&it| ranks[it] == 0));
        left.iter()
            .filter(|&&b| !left.iter().any(|&a| beats(a, b)))
            .for_each(|&it| ranks[it] = rank);
    }
    ranks
}

proptest! {
    #![proptest_config(Config { cases: 300, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn each_step_keeps_the_rows_near_its_best(rows in rows(), steps in prop::collection::vec((0..3usize, slack()), 0..4)) {
        let mut left = skyline(&rows);
        let mut counts = vec![left.len()];
        for &(column, slack) in &steps {
            let best = left.iter().map(|&it| key(&rows[it], column)).min().unwrap_or(0);
            left.retain(|&it| is_within(key(&rows[it], column), best, slack));
            counts.push(left.len());
        }
        let steps = Vec::from_iter(steps.iter().map(|&(column, slack)| (column, tolerance(slack))));
        let narrowed = by_priority(&dataset(&rows), &steps).unwrap();
        prop_assert_eq!((narrowed.rows, narrowed.counts), (left, counts));
    }

    #[test]
    fn the_least_weighted_sum_wins_and_the_earlier_row_on_a_tie(rows in rows(), weights in [0..4, 0..4, 0..4]) {
        let best = skyline(&rows);
        // Every range divides 840, so the sums are exact.
        let share = |row: usize, column| {
            let keys = || best.iter().map(|&it| key(&rows[it], column));
            let (low, high) = (keys().min().unwrap(), keys().max().unwrap());
            840 * (key(&rows[row], column) - low) / (high - low).max(1)
        };
        let sum = |&&row: &&usize| (0..3).map(|it| weights[it] * share(row, it)).sum::<i32>();
        prop_assert_eq!(by_weights(&dataset(&rows), &weights.map(f64::from)).unwrap(), best.iter().min_by_key(sum).copied());
    }

    #[test]
    fn less_violation_comes_first(rows in rows(), levels in prop::collection::vec(0..4, 70), least in 0..2, count in 0..30usize) {
        let violations = Vec::from_iter(levels[..rows.len()].iter().map(|&it: &i32| f64::from(it.max(least))));
        let first = |a: usize, b: usize, usual: bool| violations[a] < violations[b] || (violations[a] == violations[b] && usual);
        let ranks = ranks(rows.len(), |a, b| first(a, b, beats(&rows[a], &rows[b])));
        let down_to = |last| Vec::from_iter(ranks.iter().copied().enumerate().filter(|it| it.1 <= last));
        let whole = Dataset::new([Min, Max, Min], &rows).unwrap();
        let constrained = Constrained::new(&whole, &violations).unwrap();

        prop_assert_eq!(constrained.skyline(), Vec::from_iter(down_to(1).iter().map(|it| it.0)));
        prop_assert_eq!(constrained.layers(Depth::Layers(count as u32)), down_to(count as u32));
        let last = (0..).find(|&last| down_to(last).len() >= count.min(rows.len())).unwrap();
        prop_assert_eq!(constrained.layers(Depth::Rows(count)), down_to(last));
        let top = constrained.top(count);
        prop_assert_eq!(top.len(), count.min(rows.len()));
        prop_assert!(top.iter().all(|it| down_to(last).contains(it)) && down_to(last.max(1) - 1).iter().all(|it| top.contains(it)));

        let boxes = Boxes::of_constrained(constrained, &[Absolute(2.0), Exact, Exact]).unwrap();
        let corner = |row: usize| [rows[row][0].div_euclid(2), rows[row][1], rows[row][2]];
        let of_boxes = self::ranks(rows.len(), |a, b| first(a, b, beats(&corner(a), &corner(b))));
        let shares_box = |a: usize, b: usize| (corner(a), violations[a]) == (corner(b), violations[b]);
        let is_kept = |&b: &usize| !(0..rows.len()).any(|a| shares_box(a, b) && (rows[a][0], a) < (rows[b][0], b));
        let kept = Vec::from_iter((0..rows.len()).filter(is_kept).map(|it| (it, of_boxes[it])));
        prop_assert_eq!(boxes.layers(Depth::Layers(u32::MAX)), kept);
    }

    #[test]
    fn a_status_says_what_covers_a_row(old in rows(), new in rows(), slacks in [slack(), slack(), slack()]) {
        let covers = |a: &Row, b: &Row| (0..3).all(|it| is_within(key(a, it), key(b, it), slacks[it]));
        let statuses = |rows: &[Row], others: &[Row], uncovered| {
            let others = Vec::from_iter(skyline(others).into_iter().map(|it| &others[it]));
            let status = |row: &Row| match others.iter().filter(|it| covers(it, row)).map(|it| covers(row, it)).max() {
                Some(true) => Matched,
                Some(false) => Beaten,
                None => uncovered,
            };
            Vec::from_iter(skyline(rows).into_iter().map(|it| (it, status(&rows[it]))))
        };
        let found = compare(&dataset(&old), &dataset(&new), &slacks.map(tolerance)).unwrap();
        prop_assert_eq!(found, [statuses(&old, &new, Lost), statuses(&new, &old, Gained)]);
    }
}

#[test]
fn an_infinitely_bad_value_never_wins_on_weights() {
    let rows = Dataset::new([Min, Min], [[0.0, INFINITY], [5.0, 2.0], [9.0, 1.0]]).unwrap();
    for (weights, row) in [([1.0, 1.0], 2), ([1e308, 1e-308], 1), ([1.0, 0.0], 1), ([0.0, 0.0], 1)]
    {
        assert_eq!(by_weights(&rows, &weights), Ok(Some(row)), "{weights:?}");
    }
}

#[test]
fn a_slack_reaches_no_infinity_and_allows_for_a_targets_rounding() {
    let rows = Dataset::new([Min, Min], [[4e15, 2.0], [4e15 + 2.0, 1.0]]).unwrap();
    assert_eq!(by_priority(&rows, &[(0, Absolute(1.0))]).unwrap().rows, [0]);
    let rows = Dataset::new([Min, Min], [[1e308, 2.0], [INFINITY, 1.0]]).unwrap();
    assert_eq!(by_priority(&rows, &[(0, Relative(9.0))]).unwrap().rows, [0]);
    let rows =
        Dataset::new([Near(9000.0), Min], [[9000.0, 2.0], [9000.01, 1.0], [9000.02, 0.0]]).unwrap();
    assert_eq!(by_priority(&rows, &[(0, Absolute(0.01))]).unwrap().rows, [0, 1]);
}

#[test]
fn categories_that_are_incomparable_stay_so() {
    let seats = PartialOrder::from_chains([["window", "middle"], ["aisle", "middle"]]).unwrap();
    let of = |rows: &[(&str, f64)]| {
        let rows = rows.iter().map(|&(seat, price)| [seats.rank(seat).unwrap(), price]);
        Dataset::new([Order(seats.clone()), Min], rows).unwrap()
    };
    let all = of(&[("window", 9.0), ("middle", 1.0), ("aisle", 8.0)]);
    assert_eq!(by_priority(&all, &[(0, Exact)]).unwrap().rows, [0, 2]);
    assert!(matches!(by_weights(&all, &[1.0, 1.0]), Err(Error::Categories { column: 0, .. })));
    assert_eq!(by_weights(&all, &[0.0, 1.0]), Ok(Some(1)));
    for (old, new) in [("window", "aisle"), ("aisle", "window")] {
        let statuses = compare(&of(&[(old, 5.0)]), &of(&[(new, 1.0)]), &[Exact, Absolute(9.0)]);
        assert_eq!(statuses, Ok([vec![(0, Lost)], vec![(0, Gained)]]));
    }
}

#[test]
fn settings_that_mean_nothing_are_refused() {
    let rows = dataset(&[[1, 2, 3]]);
    assert!(matches!(by_priority(&rows, &[(3, Exact)]), Err(Error::NoSuchColumn { .. })));
    assert!(matches!(by_priority(&rows, &[(0, Absolute(-1.0))]), Err(Error::Slack { .. })));
    assert!(matches!(by_weights(&rows, &[1.0, -1.0, 1.0]), Err(Error::Weight { column: 1, .. })));
    assert!(matches!(compare(&rows, &rows, &[Exact]), Err(Error::Width { .. })));
    assert!(matches!(Constrained::new(&rows, &[f64::NAN]), Err(Error::Violation { .. })));
    assert!(matches!(Constrained::new(&rows, &[0.0, 0.0]), Err(Error::ViolationCount { .. })));
}
