//! The levels of one group, for rows that may be removed at any time.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use slab::Slab;

use super::{LevelKey, split};
use crate::Relation;
use crate::algorithm::{Algorithm, Removable};

#[derive(Debug)]
struct Level {
    skyline: Box<dyn Removable>,
    /// The labels of the rows on the level's own skyline.
    members: BTreeSet<usize>,
}

impl Level {
    fn note(&mut self, flips: &[usize]) {
        for label in flips {
            if !self.members.remove(label) {
                self.members.insert(*label);
            }
        }
    }
}

#[derive(Debug)]
pub(super) struct KeyedLevels {
    algorithm: Arc<dyn Algorithm>,
    objectives: Relation,
    levels: BTreeMap<LevelKey, Level>,
    /// Each live row's key, and its handle in its level.
    rows: Slab<(Box<[f64]>, usize)>,
}

impl KeyedLevels {
    /// The algorithm must be able to remove rows.
    pub(super) fn new(algorithm: Arc<dyn Algorithm>, objectives: Relation) -> Self {
        Self { algorithm, objectives, levels: BTreeMap::new(), rows: Slab::new() }
    }

    fn least(&self) -> LevelKey {
        self.levels.first_key_value().map_or(LevelKey::MAX, |(&key, _)| key)
    }

    fn members(&self) -> impl Iterator<Item = usize> {
        self.levels.values().take(1).flat_map(|least| least.members.iter().copied())
    }
}

impl Removable for KeyedLevels {
    fn insert(&mut self, label: usize, key: &[f64], flips: &mut Vec<usize>) -> usize {
        let ((objectives, own), least) = (split(key, self.objectives.width()), self.least());
        if own < least {
            flips.extend(self.members());
        }
        let level = self.levels.entry(own).or_insert_with(|| Level {
            skyline: self.algorithm.start_removable(&self.objectives).expect("it did so before"),
            members: BTreeSet::new(),
        });
        let earlier = flips.len();
        let handle = level.skyline.insert(label, objectives, flips);
        level.note(&flips[earlier..]);
        if own > least {
            flips.truncate(earlier);
        }
        self.rows.insert((key.into(), handle))
    }

    fn remove(&mut self, handle: usize, flips: &mut Vec<usize>) {
        let (key, handle) = self.rows.remove(handle);
        let ((_, own), least) = (split(&key, self.objectives.width()), self.least());
        let level = self.levels.get_mut(&own).expect("a live row has a level");
        let earlier = flips.len();
        level.skyline.remove(handle, flips);
        level.note(&flips[earlier..]);
        if own > least {
            flips.truncate(earlier);
        }
        // A level that has rows has members.
        if level.members.is_empty() {
            self.levels.remove(&own);
            flips.extend(self.members().take_while(|_| own == least));
        }
    }

    fn key(&self, handle: usize) -> &[f64] {
        &self.rows[handle].0
    }

    fn dominator(&self, key: &[f64]) -> Option<usize> {
        let ((objectives, own), least) = (split(key, self.objectives.width()), self.least());
        match own == least {
            true => self.levels[&own].skyline.dominator(objectives),
            false => self.members().next().filter(|_| own > least),
        }
    }
}
