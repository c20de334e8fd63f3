//! The exact keys of the rows that the engine holds, and the exact test behind every filter.

use std::cmp::Ordering;

use skyline_core::{Relation, Tick};

use crate::tuning::known;

/// A row's place in the [`Table`]. Places are reused.
pub(crate) type Slot = u32;

/// How a key stands to a set of rows that do not beat each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Verdict {
    Beaten(Slot),
    /// Then nothing in the set beats it, and it beats nothing there.
    Equal(Slot),
    Unbeaten,
}

#[derive(Debug)]
pub(crate) struct Table {
    pub(crate) relation: Relation,
    width: usize,
    keys: Vec<f64>,
    /// Until when the slot's key is live: the expiry of its row, or of that row's last copy.
    until: Vec<Tick>,
    vacant: Vec<Slot>,
}

impl Table {
    pub(crate) fn new(relation: Relation) -> Self {
        Self { width: relation.width(), relation, keys: vec![], until: vec![], vacant: vec![] }
    }

    #[inline(always)]
    pub(crate) fn width(&self) -> usize {
        self.width
    }

    pub(crate) fn add(&mut self, key: &[f64], until: Tick) -> Slot {
        if let Some(slot) = self.vacant.pop() {
            self.keys[slot as usize * self.width..][..self.width].copy_from_slice(key);
            self.until[slot as usize] = until;
            return slot;
        }
        self.keys.extend_from_slice(key);
        self.until.push(until);
        Slot::try_from(self.until.len() - 1).expect("memory runs out before 2^32 rows are held")
    }

    pub(crate) fn free(&mut self, slot: Slot) {
        self.vacant.push(slot);
    }

    #[inline(always)]
    pub(crate) fn key(&self, slot: Slot) -> &[f64] {
        self.key_of_width::<0>(slot)
    }

    #[inline(always)]
    pub(crate) fn key_of_width<const W: usize>(&self, slot: Slot) -> &[f64] {
        let width = known::<W>(self.width);
        &self.keys[slot as usize * width..][..width]
    }

    #[inline(always)]
    pub(crate) fn until(&self, slot: Slot) -> Tick {
        self.until[slot as usize]
    }

    pub(crate) fn set_until(&mut self, slot: Slot, until: Tick) {
        self.until[slot as usize] = until;
    }

    /// An order in which every row comes after those that beat it.
    pub(crate) fn lexical(&self, a: Slot, b: Slot) -> Ordering {
        self.key(a).partial_cmp(self.key(b)).expect("keys hold no NaN")
    }

    /// Finds the longest-lived of `candidates` that beats `key`, or any that lasts until `enough`.
    #[inline(always)]
    pub(crate) fn judge<const W: usize>(
        &self,
        candidates: impl Iterator<Item = Slot>,
        key: &[f64],
        enough: Tick,
    ) -> Verdict {
        let key = &key[..known::<W>(self.width)];
        let (mut verdict, mut latest) = (Verdict::Unbeaten, Tick::MIN);
        for slot in candidates {
            let (until, rival) = (self.until(slot), self.key_of_width::<W>(slot));
            let no_worse = rival.iter().zip(key).fold(true, |all, (a, b)| all & (a <= b));
            if !(no_worse & (until > latest)) {
                continue;
            }
            if self.relation.excludes(rival, key) {
                (verdict, latest) = (Verdict::Beaten(slot), until);
                if until >= enough {
                    break;
                }
            } else if rival == key {
                return Verdict::Equal(slot);
            }
        }
        verdict
    }
}
