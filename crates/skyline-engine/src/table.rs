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

    /// How many slots have been made.
    pub(crate) fn slots(&self) -> Slot {
        self.until.len() as Slot
    }

    /// Adds all the slots of a table that has no vacant ones, and returns what their numbers rise by.
    pub(crate) fn append(&mut self, other: Self) -> Slot {
        let shift = self.slots();
        self.keys.extend(other.keys);
        self.until.extend(other.until);
        shift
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

    /// Whether the row at `slot` beats `key` or, if `copies_count`, equals it.
    #[inline(always)]
    pub(crate) fn judge<const W: usize>(
        &self,
        slot: Slot,
        key: &[f64],
        copies_count: bool,
    ) -> Option<Verdict> {
        let (rival, key) = (self.key_of_width::<W>(slot), &key[..known::<W>(self.width)]);
        if self.relation.excludes(rival, key) {
            return Some(Verdict::Beaten(slot));
        }
        let equal = rival.iter().zip(key).fold(copies_count, |all, (a, b)| all & (a == b));
        equal.then_some(Verdict::Equal(slot))
    }

    /// Searches a short list of rows that do not beat each other, from its end.
    #[inline(always)]
    pub(crate) fn scan<const W: usize>(&self, slots: &[Slot], key: &[f64]) -> Verdict {
        slots
            .iter()
            .rev()
            .find_map(|&slot| self.judge::<W>(slot, key, true))
            .unwrap_or(Verdict::Unbeaten)
    }
}
