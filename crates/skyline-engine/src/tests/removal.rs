//! The conformance suite for rows that are replaced and removed.

use fearless_simd::Level;
use skyline_core::Relation;
use skyline_core::algorithm::{Algorithm, Removable};

use super::{Audited, levels, shrunk, suite};
use crate::Engine;
use crate::kernel::keys::Space;
use crate::kernel::tuning::Tuning;
use crate::keyed::Forest;

#[derive(Debug)]
pub(super) struct AuditedForest(pub(super) Forest);

impl Removable for AuditedForest {
    fn insert(&mut self, label: usize, key: &[f64], flips: &mut Vec<usize>) -> usize {
        let handle = self.0.insert(label, key, flips);
        self.0.audit();
        handle
    }

    fn remove(&mut self, handle: usize, flips: &mut Vec<usize>) {
        self.0.remove(handle, flips);
        self.0.audit();
    }

    fn key(&self, handle: usize) -> &[f64] {
        self.0.key(handle)
    }

    fn dominator(&self, key: &[f64]) -> Option<usize> {
        self.0.dominator(key)
    }
}

#[test]
fn a_map_conforms_on_every_level() {
    for (seed, level) in (0..).zip(levels()) {
        let (suite, real) = (suite().seed(seed), Tuning { level, ..Tuning::detect() });
        suite.clone().cases(150).check_removal(shrunk(level)).unwrap();
        suite.clone().categories().rows(400).cases(30).check_removal(shrunk(level)).unwrap();
        suite.clone().columns(10..=64).cases(10).check_removal(shrunk(level)).unwrap();
        suite.rows(2000).cases(4).check_removal(Engine { tuning: real, ..Engine::new() }).unwrap();
    }
}

#[test]
fn a_forest_keeps_its_invariants() {
    let engine = Audited(shrunk(Level::new()));
    suite().rows(200).cases(100).check_removal(engine).unwrap();
    suite().categories().cases(50).check_removal(engine).unwrap();
    suite().cases(50).check_removal(Audited(Engine::new())).unwrap();
}

/// Counts flips. There would be thousands in each step if the front entered the skyline between one
/// leader and the next.
#[test]
fn a_front_stays_behind_a_leader_that_is_replaced() {
    for constant in [0.0, 1e22, f64::INFINITY] {
        let mut forest = Engine::new().start_removable(&Relation::minimize(3)).unwrap();
        let mut flips = Vec::new();
        let mut leader = forest.insert(0, &[0.0, 0.0, constant], &mut flips);
        for row in 1..1000 {
            forest.insert(row, &[2e3 + row as f64, 3e3 - row as f64, constant], &mut flips);
        }
        for turn in 1..1000 {
            let next = forest.insert(1000 + turn, &[turn as f64, 0.0, constant], &mut flips);
            forest.remove(std::mem::replace(&mut leader, next), &mut flips);
        }
        assert_eq!(flips.len(), 1 + 2 * 999);
    }
}

#[test]
fn removed_rows_do_not_pile_up() {
    const LIVE: usize = 100;
    let rows: [fn(f64) -> [f64; 2]; 4] = [
        |turn| [-turn; 2],
        |turn| [turn; 2],
        |_| [0.0; 2],
        |turn| [turn * 7.0 % 101.0, -turn % 53.0],
    ];
    for row in rows {
        let mut forest = Forest::new(Space::new(&Relation::minimize(2), Tuning::detect()));
        let (mut flips, mut handles) = (Vec::new(), [None; LIVE]);
        forest.insert(LIVE, &[-1e9; 2], &mut flips);
        for turn in 0..200 * LIVE {
            let label = turn * 37 % LIVE;
            let handle = forest.insert(label, &row(turn as f64), &mut flips);
            handles[label]
                .replace(handle)
                .into_iter()
                .for_each(|old| forest.remove(old, &mut flips));
        }
        forest.audit();
        assert!(forest.capacity() < 8 * LIVE, "{} nodes", forest.capacity());
    }
}
