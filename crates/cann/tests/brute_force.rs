//! Checks every update against brute force, on a grid that is small enough for many ties.

use std::collections::{BTreeMap, BTreeSet};

use cann::{Aggregate, Cann, Change, Error, Pruning};
use proptest::array::uniform2;
use proptest::collection::vec;
use proptest::option::weighted;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

fn ranking(
    objects: &BTreeMap<u64, [f64; 2]>,
    landmarks: &[[f64; 2]],
    aggregate: Aggregate,
) -> Vec<(u64, f64)> {
    let score = |at: &[f64; 2]| {
        let distances = landmarks
            .iter()
            .map(|mark| ((mark[0] - at[0]).powi(2) + (mark[1] - at[1]).powi(2)).sqrt());
        distances.reduce(|a, b| match aggregate {
            Aggregate::Sum => a + b,
            Aggregate::Max => a.max(b),
            _ => a.min(b),
        })
    };
    let mut all: Vec<(u64, f64)> =
        objects.iter().map(|(&id, at)| (id, score(at).unwrap())).collect();
    all.sort_by(|a, b| a.1.total_cmp(&b.1));
    all
}

fn signed(changes: &[Change]) -> Vec<(u64, i8)> {
    changes.iter().map(|change| (change.id(), change.diff())).collect()
}

proptest! {
    #![proptest_config(Config { cases: 400, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn answers_and_changes_are_those_of_brute_force(
        landmarks in vec([0..6u8, 0..6u8], 1..6),
        aggregate in select(vec![Aggregate::Sum, Aggregate::Max, Aggregate::Min]),
        [pruning, later_pruning] in uniform2(select(vec![Pruning::None, Pruning::Holistic, Pruning::Progressive])),
        (unit, offset) in select(vec![(1.0, 0.0), (0.1, 1e9), (1e-162, 0.0), (1e140, -1e141)]),
        k in 1..8usize,
        updates in vec((0..80u64, weighted(0.85, [0..9u8, 0..9u8])), 400),
    ) {
        let point = |cell: [u8; 2]| cell.map(|step| offset + unit * f64::from(step));
        let landmarks: Vec<[f64; 2]> = landmarks.into_iter().map(point).collect();
        let mut cann = Cann::new(&landmarks, aggregate, k).unwrap().pruning(pruning);
        let (mut objects, mut before) = (BTreeMap::new(), BTreeSet::new());
        for (step, (id, cell)) in updates.into_iter().enumerate() {
            let changes = match (step, cell.map(point)) {
                (100, _) => { cann = cann.pruning(later_pruning); vec![] }
                (200, _) => { cann.freeze(); vec![] }
                (300, _) => cann.thaw().to_vec(),
                (_, Some(at)) => { objects.insert(id, at); cann.place(id, at).unwrap().to_vec() }
                (_, None) => { objects.remove(&id); cann.remove(id).to_vec() }
            };
            let (found, truth): (Vec<_>, _) = (cann.nearest().collect(), ranking(&objects, &landmarks, aggregate));
            let length = if (201..300).contains(&step) { found.len() } else { k.min(truth.len()) };
            prop_assert_eq!(&found[..], &truth[..length]);

            let after: BTreeSet<u64> = found.iter().map(|&(id, _)| id).collect();
            let left = before.difference(&after).map(|&id| (id, -1));
            prop_assert!(left.chain(after.difference(&before).map(|&id| (id, 1))).eq(signed(&changes)));
            before = after;
        }
    }
}

#[test]
fn best_effort_may_fall_short_and_exact_never_does() {
    let mut cann = Cann::new(&[[0.0; 2]], Aggregate::Sum, 2).unwrap();
    for id in 0..100 {
        cann.place(id, [id as f64, 0.0]).unwrap();
    }
    cann.freeze();
    assert_eq!(signed(cann.remove(0)), [(0, -1)]);
    assert_eq!(signed(cann.thaw()), [(2, 1)]);
    for id in 1..98 {
        assert_eq!(signed(cann.remove(id)), [(id, -1), (id + 2, 1)]);
    }
}

#[test]
fn bad_input_is_refused_and_changes_nothing() {
    assert_eq!(Cann::new(&[], Aggregate::Sum, 1).unwrap_err(), Error::NoLandmarks);
    assert_eq!(Cann::new(&[[0.0; 2]], Aggregate::Sum, 0).unwrap_err(), Error::NoNeighbours);
    let mut cann = Cann::new(&[[0.0; 2]], Aggregate::Max, usize::MAX).unwrap();
    cann.place(1, [3.0, 4.0]).unwrap();
    for bad in [f64::NAN, f64::INFINITY, 1e200] {
        assert!(
            cann.place(1, [0.0, bad]).is_err()
                && Cann::new(&[[bad, 0.0]], Aggregate::Min, 1).is_err()
        );
    }
    assert!(cann.nearest().eq([(1, 5.0)]));
}
