//! Static skylines against brute force.

use skyline_core::{Naive, Relation, Skyline, Window};
use skyline_testkit::{Distribution, Stream};

use super::{levels, shrunk, suite};
use crate::at_rest::sieve::Sieve;
use crate::at_rest::skyline::solve;
use crate::{Engine, skyline};

/// Maps of a value that keep its order, though not strictly, and that defeat a linear scale.
const DISTORTIONS: [fn(f64) -> f64; 8] = [
    |value| value,
    |value| (value * 40.0).floor(),
    |value| (value * 60.0).exp(),
    |value| if value > 0.99 { 1e300 } else { value },
    |value| if value.abs() > 0.8 { value * f64::INFINITY } else { value },
    |value| ((value - 0.5) * 6.0).round() * f64::MIN_POSITIVE / 8.0,
    |value| (value - 0.5).clamp(-1.0, 1.0) * f64::MAX,
    |value| (value * 5.0).floor() * 1e12 + value,
];

/// Calls `check` with rows of each awkward shape: a hard and an easy kind, and the two in turn, each
/// under every distortion, as they come and sorted both ways.
pub(super) fn for_awkward_rows(width: usize, count: usize, mut check: impl FnMut(&[f64])) {
    let rows = |distribution, count| Stream::new(distribution, width, count as u64).rows(count);
    let (hard, easy) = (Distribution::Sphere, Distribution::Independent);
    let behind = |count| rows(easy, count).into_iter().map(|value| value + 0.7);
    let mixed = behind(count / 3).chain(rows(hard, count / 3)).chain(behind(count / 3 + 1));
    for (kind, rows) in [rows(hard, count), rows(easy, count), mixed.collect()].iter().enumerate() {
        for (number, distort) in DISTORTIONS.iter().enumerate() {
            let distorted = Vec::from_iter(rows.iter().map(|&value| distort(value)));
            let mut rows = Vec::from_iter(distorted.chunks(width));
            match (kind + number) % 3 {
                0 => rows.sort_by(|a, b| a.partial_cmp(b).unwrap()),
                1 => rows.sort_by(|a, b| b.partial_cmp(a).unwrap()),
                _ => {}
            }
            check(&rows.concat());
        }
    }
}

#[test]
fn awkward_columns_give_the_skyline_of_brute_force_on_both_sides_of_each_threshold() {
    let engines = Vec::from_iter(levels().into_iter().map(shrunk).chain([Engine::new()]));
    for width in 1..=4 {
        let relation = Relation::minimize(width);
        for count in [1, 7, 9, 24, 25, 40, 41, 59, 65, 177, 400, 1025] {
            for_awkward_rows(width, count, |rows| {
                let expected = by_brute_force(&relation, rows);
                for &engine in &engines {
                    assert_eq!(solve(engine, &relation, rows).unwrap(), expected, "{rows:?}");
                }
            });
        }
    }
}

/// Too many rows for brute force, and for one pass of the bucket sort. Columns of zeros change no
/// answer, and make the rows too wide for a sweep.
#[test]
fn a_long_sweep_agrees_with_the_index() {
    for width in [2, 3] {
        for_awkward_rows(width, 36_000, |rows| {
            let padded = rows.chunks(width).flat_map(|row| row.iter().chain(&[0.0; 2]).take(4));
            let expected = skyline(Relation::minimize(4), &Vec::from_iter(padded.copied()));
            assert!(skyline(Relation::minimize(width), rows) == expected);
        });
    }
}

fn by_brute_force(relation: &Relation, rows: &[f64]) -> Vec<usize> {
    let mut naive = Skyline::new(Naive::new(), relation.clone(), Window::Unbounded).unwrap();
    naive.push_batch(rows).unwrap();
    naive.members().into_iter().map(|id| id as usize - 1).collect()
}

#[test]
fn the_skyline_of_a_slice_is_that_of_brute_force() {
    for &distribution in Distribution::ALL {
        for (width, count) in [(1, 0), (1, 70), (2, 3000), (3, 3000), (7, 3000), (64, 200)] {
            let rows = Stream::new(distribution, width, 1).rows(count);
            let expected = by_brute_force(&Relation::minimize(width), &rows);
            for engine in [Engine::new()].into_iter().chain(levels().into_iter().map(shrunk)) {
                let found = solve(engine, &Relation::minimize(width), &rows).unwrap();
                assert_eq!(found, expected, "{distribution} {width}");
            }
        }
    }
}

#[test]
fn the_skyline_of_a_slice_conforms() {
    for level in levels() {
        let solver = |relation: &Relation, rows: &[f64]| solve(shrunk(level), relation, rows);
        suite().rows(60).check_static(solver).unwrap();
        suite().categories().rows(60).cases(100).check_static(solver).unwrap();
        suite().columns(10..=64).rows(60).cases(40).check_static(solver).unwrap();
        suite().columns(1..=3).rows(600).cases(100).check_static(solver).unwrap();
        suite().rows(1500).cases(60).check_static(solver).unwrap();
        suite().categories().rows(1500).cases(20).check_static(solver).unwrap();
    }
}

#[test]
fn a_bad_row_of_a_slice_is_named_wherever_it_lies() {
    let mut rows = vec![0.0; 6000];
    rows[5001] = f64::NAN;
    let error = solve(Engine::new(), &Relation::minimize(2), &rows).unwrap_err();
    assert!(error.to_string().starts_with("row 2500 of the batch: column 1 is NaN"), "{error}");
    assert!(
        skyline(Relation::minimize(2), &rows[..1025]).is_err()
            && skyline(Relation::minimize(0), &[]).is_err()
    );
}

#[test]
fn too_many_columns_are_refused() {
    let error = skyline(Relation::minimize(65), &[]).unwrap_err();
    assert_eq!(error.to_string(), "engine cannot take 65 columns (its limit is 64)");
}

#[test]
fn a_sieve_drops_only_rows_that_enough_earlier_rows_beat() {
    use skyline_core::Column::{Max, Min};

    let relation = |width| Relation::pareto([Min, Max].into_iter().cycle().take(width));
    for &distribution in Distribution::ALL {
        for (width, rivals) in [(1, 1), (2, 1), (3, 1), (5, 1), (1, 2), (2, 3), (3, 10), (5, 4)] {
            let (rows, relation) = (Stream::new(distribution, width, 1).rows(600), relation(width));
            let keys = relation.keys(&rows, &mut Vec::new()).unwrap().to_vec();
            let keys: Vec<&[f64]> = keys.chunks(width).collect();
            for engine in levels().into_iter().map(shrunk) {
                let (mut sieve, mut dropped) =
                    (Sieve::of_engine(engine, &relation, rivals).unwrap(), 0);
                for (first, piece) in (0..).step_by(150).zip(rows.chunks(150 * width)) {
                    let passed = sieve.pass(piece).unwrap();
                    assert!(passed.is_sorted_by(|a, b| a < b));
                    for row in (first..first + 150).filter(|row| !passed.contains(&(row - first))) {
                        let beating =
                            keys[..row].iter().filter(|it| relation.excludes(it, keys[row]));
                        assert!(beating.count() >= rivals, "{distribution} {width} {rivals} {row}");
                        dropped += 1;
                    }
                    let cutoff = sieve.cutoff();
                    let is_inside = |key: &&&[f64]| key.iter().zip(cutoff).all(|(a, b)| a <= b);
                    let inside = keys[..first + 150].iter().filter(is_inside).count();
                    assert!(
                        cutoff[0].is_nan() || inside >= rivals,
                        "{distribution} {width} {rivals}"
                    );
                }
                assert!(dropped > 200 || width > 2 || distribution != Distribution::Independent);
                assert!(
                    !sieve.cutoff()[0].is_nan()
                        || width > 2
                        || distribution != Distribution::Independent
                );
                assert!(sieve.pass(&vec![f64::NAN; width]).is_err());
            }
        }
    }
}
