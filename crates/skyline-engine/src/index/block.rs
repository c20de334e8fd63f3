//! The leaves of one bottom node. They share its scale.

use super::lanes::{LANES, Lanes, Mask};
use crate::table::Slot;
use crate::tuning::bits;

/// Rebuilds cost about the same for each row, so this only bounds their fixed cost.
const FEWEST_INSERTS: usize = 64;
const FEWEST_STRAYS: usize = 8;

#[derive(Debug)]
pub(super) struct Block {
    /// Leaf after leaf, column by column.
    codes: Vec<Lanes>,
    pub(super) slots: Vec<[Slot; LANES]>,
    pub(super) used: [Mask; LANES],
    built_with: usize,
    pub(super) inserts: usize,
    /// Inserts that fell off the scale, as they do when values drift.
    pub(super) strays: usize,
}

impl Block {
    pub(super) fn new(rows: usize, leaves: usize, width: usize) -> Self {
        Self {
            codes: Vec::with_capacity(leaves * width),
            slots: Vec::with_capacity(leaves),
            used: [0; LANES],
            built_with: rows,
            inserts: 0,
            strays: 0,
        }
    }

    #[inline(always)]
    pub(super) fn columns(&self, leaf: usize, width: usize) -> &[Lanes] {
        &self.codes[leaf * width..][..width]
    }

    /// Adds a row to a leaf that has room, or starts the leaf after the last.
    #[inline(always)]
    pub(super) fn put(&mut self, leaf: usize, slot: Slot, codes: &[u8]) {
        if leaf == self.slots.len() {
            self.slots.push([0; LANES]);
            self.codes.resize(self.codes.len() + codes.len(), Lanes([0; LANES]));
        }
        let lane = self.used[leaf].trailing_ones() as usize;
        self.used[leaf] |= 1 << lane;
        self.slots[leaf][lane] = slot;
        for (column, &code) in self.codes[leaf * codes.len()..].iter_mut().zip(codes) {
            column.0[lane] = code;
        }
    }

    pub(super) fn rows_of(&self, leaf: usize) -> impl Iterator<Item = Slot> {
        bits(self.used[leaf]).map(move |lane| self.slots[leaf][lane])
    }

    pub(super) fn rows(&self) -> impl Iterator<Item = Slot> {
        (0..self.slots.len()).flat_map(|leaf| self.rows_of(leaf))
    }

    pub(super) fn is_drifting(&self) -> bool {
        self.strays > FEWEST_STRAYS + self.built_with / 32
    }

    /// Boxes never shrink between rebuilds, so they go stale as rows are replaced.
    pub(super) fn is_worn(&self) -> bool {
        self.inserts > self.built_with.max(FEWEST_INSERTS) || self.is_drifting()
    }
}
