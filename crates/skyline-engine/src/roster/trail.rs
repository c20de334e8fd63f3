//! Better witnesses for restless sleepers.
//!
//! When values drift upward, every member is about to expire, and a row that sleeps on one member
//! after another wakes at nearly every step. Such rows leave a copy here, about in arrival order,
//! so the nearest earlier copy that beats a row is about its last witness. A copy is a sound
//! witness even after its row is forgotten, since then a row that lives as long beats both.

use std::collections::VecDeque;
use std::num::NonZeroU64;

use skyline_core::{Relation, Tick};

const STRETCH: usize = 32;

/// A position on the trail, from 1.
pub(super) type Mark = NonZeroU64;

#[derive(Debug)]
struct Stretch {
    keys: Vec<f64>,
    expiries: [Tick; STRETCH],
    lowest: Vec<f64>,
    latest: Tick,
}

#[derive(Debug, Default)]
pub(super) struct Trail {
    stretches: VecDeque<Stretch>,
    dropped_stretches: u64,
    appended: u64,
}

impl Trail {
    pub(super) fn append(&mut self, key: &[f64], expiry: Tick) -> Mark {
        let place = self.appended as usize % STRETCH;
        if place == 0 {
            let keys = Vec::with_capacity(STRETCH * key.len());
            let lowest = key.to_vec();
            self.stretches.push_back(Stretch {
                keys,
                expiries: [0; STRETCH],
                lowest,
                latest: expiry,
            });
        }
        let last = self.stretches.back_mut().expect("the last stretch is never dropped");
        last.keys.extend_from_slice(key);
        last.expiries[place] = expiry;
        last.latest = last.latest.max(expiry);
        last.lowest.iter_mut().zip(key).for_each(|(lowest, value)| *lowest = lowest.min(*value));
        let mark = Mark::MIN.saturating_add(self.appended);
        self.appended += 1;
        mark
    }

    /// The expiry of the nearest copy before `mark` that beats `key` and is live past `floor`.
    pub(super) fn later_witness(
        &self,
        relation: &Relation,
        key: &[f64],
        mark: Mark,
        floor: Tick,
    ) -> Option<Tick> {
        let before =
            (mark.get() - 1).checked_sub(self.dropped_stretches * STRETCH as u64)? as usize;
        let stretches = self.stretches.range(..before.div_ceil(STRETCH)).enumerate().rev();
        for (number, stretch) in stretches.take_while(|(_, stretch)| stretch.latest > floor) {
            if stretch.lowest.iter().zip(key).any(|(lowest, value)| lowest > value) {
                continue;
            }
            for place in (0..STRETCH.min(before - number * STRETCH)).rev() {
                let (rival, expiry) =
                    (&stretch.keys[place * key.len()..][..key.len()], stretch.expiries[place]);
                if relation.excludes(rival, key) && expiry > floor {
                    return Some(expiry);
                }
            }
        }
        None
    }

    /// Drops the oldest copies while they have expired, or number more than `most`.
    #[inline]
    pub(super) fn trim(&mut self, now: Tick, most: usize) {
        while self.stretches.len() > 1
            && (self.stretches[0].latest <= now || self.stretches.len() * STRETCH > most)
        {
            self.stretches.pop_front();
            self.dropped_stretches += 1;
        }
    }
}
