//! Ranks against their definition, and the shapes of rows that a dataset takes.

use skyline_core::Column::{Max, Min};
use skyline_core::{Error, Relation};
use skyline_testkit::{Distribution, Stream};

use super::at_rest::for_awkward_rows;
use super::{THREADS, levels, shrunk, suite};
use crate::at_rest::ranks::{first, solve};
use crate::kernel::threads::Threads;
use crate::{Dataset, Depth, Engine, ranks};

/// Ranks by their definition: removes the skyline repeatedly.
pub(super) fn by_definition(relation: &Relation, rows: &[f64]) -> Vec<u32> {
    let rows: Vec<_> =
        rows.chunks(relation.width()).map(|row| relation.key(row).unwrap()).collect();
    let (mut ranks, mut rest) = (vec![0; rows.len()], Vec::from_iter(0..rows.len()));
    for rank in 1..=rows.len() as u32 {
        rest.iter().for_each(|&row| ranks[row] = rank);
        let is_beaten =
            |&row: &usize| rest.iter().any(|&other| relation.excludes(&rows[other], &rows[row]));
        rest = rest.iter().copied().filter(is_beaten).collect();
    }
    ranks
}

fn check(engine: Engine, relation: &Relation, rows: &[f64]) -> Result<Vec<u32>, Error> {
    let (found, expected) = (solve(engine, relation, rows)?, by_definition(relation, rows));
    assert_eq!(found, expected, "{relation:?}");

    let (space, mut buffer) = (engine.space_at_hand(relation)?, Vec::new());
    let keys = relation.keys(rows, &mut buffer)?;
    let down_to = |last| expected.iter().copied().enumerate().filter(move |row| row.1 <= last);
    for count in [0, 1, 2, 7, 40] {
        let enough = (0..=expected.len() as u32).find(|&last| down_to(last).count() >= count);
        for (depth, last) in [
            (Depth::Layers(count as u32), count as u32),
            (Depth::Rows(count), enough.unwrap_or(u32::MAX)),
        ] {
            let found = first(&space, engine.threads, keys, depth, &mut Default::default());
            assert_eq!(found, Vec::from_iter(down_to(last)), "{depth:?} of {relation:?}");
        }
    }
    Ok(found)
}

#[test]
fn ranks_follow_their_definition_on_every_kind_of_column() {
    for (level, threads) in levels().into_iter().zip([THREADS, Threads::One].into_iter().cycle()) {
        let first_rank = |relation: &Relation, rows: &[f64]| {
            let ranks = check(Engine { threads, ..shrunk(level) }, relation, rows)?;
            Ok((0..ranks.len()).filter(|&row| ranks[row] == 1).collect())
        };
        suite().rows(400).cases(60).check_static(first_rank).unwrap();
        suite().categories().rows(400).cases(30).check_static(first_rank).unwrap();
    }
}

#[test]
fn ranks_follow_their_definition_in_leaves_of_full_size() {
    for &distribution in Distribution::ALL {
        for width in [2, 3, 4, 9] {
            let rows = Stream::new(distribution, width, 3).rows(1300);
            check(Engine::new(), &Relation::minimize(width), &rows).unwrap();
        }
    }
}

#[test]
fn awkward_columns_and_long_staircases_are_ranked_by_definition() {
    let row = |number: i32| [number % 7, number % 331, -(number % 331)].map(f64::from);
    let long_staircase: Vec<f64> = (0..900).flat_map(row).collect();
    for engine in levels().into_iter().map(shrunk).chain([Engine::new()]) {
        check(engine, &Relation::minimize(3), &long_staircase).unwrap();
        for (width, count) in [(1, 50), (2, 120), (3, 8), (3, 120), (4, 24)] {
            for_awkward_rows(width, count, |rows| {
                check(engine, &Relation::minimize(width), rows).unwrap();
            });
        }
    }
}

#[test]
fn zeros_of_either_sign_share_a_rank() {
    for width in 1..=3 {
        let rows = [0.0, -0.0, 1.0, -0.0, 0.0]
            .map(|first| [vec![first], vec![-first; width - 1]].concat());
        check(Engine::new(), &Relation::minimize(width), &rows.concat()).unwrap();
    }
    assert_eq!(ranks([Min, Min], &[-0.0, 2.0, 0.0, 1.0]), Ok(vec![2, 1]));
    assert_eq!(ranks([Min, Min, Min], &[]), Ok(vec![]));
}

#[test]
fn every_shape_of_rows_makes_the_same_dataset() {
    let relation = || [Min, Max];
    for rows in [
        Dataset::new(relation(), [[3.0f32, 1.0], [4.0, 0.0], [1.0, 0.0]]),
        Dataset::new(relation(), &[vec![3u64, 1], vec![4, 0], vec![1, 0]]),
        Dataset::new(relation(), [(3i8, true), (4, false), (1, false)]),
        Dataset::from_columns(relation(), &[&[3usize, 4, 1], &vec![1.0, 0.0, 0.0]]),
        Dataset::from_flat(relation(), &[3.0, 1.0, 4.0, 0.0, 1.0, 0.0]),
    ] {
        let rows = rows.unwrap();
        assert_eq!((rows.skyline(), rows.ranks()), (vec![0, 2], vec![1, 2, 1]));
        assert_eq!(rows.subset([1, 0]).skyline(), [1]);
    }
}

#[test]
fn a_dataset_names_what_it_refuses() {
    let message = |rows: Result<Dataset<'_>, Error>| rows.unwrap_err().to_string();
    let (exact, inexact) = (1u64 << 60, (1u64 << 53) + 1);
    for (found, expected) in [
        (message(Dataset::new([Min, Min], [[1, 2, 3], [4, 5, 6]])), "row 0 of the batch"),
        (
            message(Dataset::new([Min], [[exact], [inexact]])),
            "row 1 of the batch: column 0 holds 9007199254740993",
        ),
        (message(Dataset::new([Min], [[u64::MAX]])), "holds 18446744073709551615"),
        (message(Dataset::new([Min, Min], [(1, f32::NAN)])), "column 1 is NaN"),
        (
            message(Dataset::from_columns([Min, Min], &[&[1, 2], &[3]])),
            "column 1 has 1 values, but column 0 has 2",
        ),
        (
            message(Dataset::from_columns([Min, Min], &[&[1, 2], &[0, inexact]])),
            "row 1 of the batch: column 1",
        ),
        (message(Dataset::from_flat(Relation::reverse([0.0]), &[1.0])), "reverse"),
    ] {
        assert!(found.contains(expected), "{found}");
    }
}
