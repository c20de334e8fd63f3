//! The state of a small, quiet skyline: a list that each arrival is compared with in full.
//!
//! Most groups never need more, and a list of a few rows costs a few hundred bytes.

use fearless_simd::prelude::*;
use fearless_simd::{Level, f64x8};
use skyline_core::algorithm::{Entry, Journal, Rival};
use skyline_core::{NEVER, Relation, RowId, Tick};

use crate::kernel::simd::{bits, first, known, specialize};
use crate::kernel::tuning::WIDEST;
use crate::stream::candidates::schedule::Life;

const TILE: usize = 8;

#[derive(Clone, Copy, Debug)]
struct Held {
    life: Life,
    /// When the last row that beats this row expires, or this row's own expiry if it is a member.
    due: Tick,
}

impl Held {
    fn is_member(&self) -> bool {
        self.due == self.life.expiry
    }
}

/// An unordered list of exactly the candidates: the members, and the rows that may still enter.
#[derive(Debug)]
pub(crate) struct Flat {
    rows: Vec<Held>,
    /// The keys of eight rows at a time, column by column.
    tiles: Vec<[f64; TILE]>,
    /// A lower bound on the `due` of every row.
    pub(crate) next_due: Tick,
}

impl Flat {
    pub(crate) fn new() -> Self {
        Self { rows: Vec::new(), tiles: Vec::new(), next_due: NEVER }
    }

    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.rows.len()
    }

    pub(crate) fn members(&self) -> impl Iterator<Item = RowId> {
        self.rows.iter().filter(|row| row.is_member()).map(|row| row.life.id)
    }

    pub(crate) fn visit(&self, width: usize, mut visit: impl FnMut(Entry<'_>)) {
        for (index, Held { life, .. }) in self.rows.iter().enumerate() {
            visit(Entry::new(life.id, life.expiry, &self.key(index, width)[..width]));
        }
    }

    pub(crate) fn rival(&self, relation: &Relation, key: &[f64]) -> Option<Rival> {
        let members = self.rows.iter().enumerate().filter(|(_, row)| row.is_member());
        let value = |index: usize, column: usize| {
            self.tiles[index / TILE * key.len() + column][index % TILE]
        };
        let is_nowhere_worse =
            |index| (0..key.len()).all(|column| value(index, column) <= key[column]);
        members.filter(|&(index, _)| is_nowhere_worse(index)).find_map(|(index, row)| {
            let other = &self.key(index, key.len())[..key.len()];
            let is_equal = other == key;
            (is_equal || relation.excludes(other, key))
                .then_some(Rival { row: row.life.id, is_equal })
        })
    }

    fn key(&self, index: usize, width: usize) -> [f64; WIDEST] {
        let (mut key, tile) = ([0.0; WIDEST], &self.tiles[index / TILE * width..][..width]);
        key.iter_mut().zip(tile).for_each(|(value, column)| *value = column[index % TILE]);
        key
    }

    pub(crate) fn insert(
        &mut self,
        level: Level,
        relation: &Relation,
        now: Tick,
        row: Entry<'_>,
        journal: &mut Journal,
    ) {
        specialize!(level, row.key.len(), |simd, W| self
            .insert_with::<_, W>(simd, relation, now, row, journal));
    }

    #[inline(always)]
    fn insert_with<S: Simd, const W: usize>(
        &mut self,
        simd: S,
        relation: &Relation,
        now: Tick,
        row: Entry<'_>,
        journal: &mut Journal,
    ) {
        let key = &row.key[..known::<W>(row.key.len())];
        let mut wake = now;
        // Scan backwards, so that a swap-remove moves only a row that has been dealt with.
        for start in (0..self.rows.len().div_ceil(64)).rev().map(|word| 64 * word) {
            let (mut better, mut worse) = self.compare(simd, key, start);
            if relation.has_partial_order() {
                (better, worse) = self.confirm(relation, key, start, (better, worse));
            }
            for index in bits(better) {
                wake = wake.max(self.rows[start + index].life.expiry);
            }
            while let Some(index) = worse.checked_ilog2() {
                worse ^= 1 << index;
                self.beat(start + index as usize, key.len(), row.expiry, journal);
            }
        }
        if wake >= row.expiry {
            return;
        }
        if wake == now {
            journal.enter(row.id);
        }
        let (index, due) = (self.rows.len(), if wake == now { row.expiry } else { wake });
        self.rows.push(Held { life: Life { expiry: row.expiry, id: row.id }, due });
        self.next_due = self.next_due.min(due);
        if self.tiles.len() <= index / TILE * key.len() {
            self.tiles.resize(self.tiles.len() + key.len(), [0.0; TILE]);
        }
        for (column, &value) in self.tiles[index / TILE * key.len()..].iter_mut().zip(key) {
            column[index % TILE] = value;
        }
    }

    /// Compares `key` with up to 64 rows from `start` on. Returns a bit mask of the rows that
    /// dominate it numerically, and a mask of the rows that it dominates.
    #[inline(always)]
    fn compare<S: Simd>(&self, simd: S, key: &[f64], start: usize) -> (u64, u64) {
        let count = (self.rows.len() - start).min(64);
        let tiles = self.tiles[start / TILE * key.len()..].chunks_exact(key.len());
        let (mut less, mut greater) = (0, 0);
        for (number, tile) in tiles.take(count.div_ceil(TILE)).enumerate() {
            let (mut below, mut above) = (0, 0);
            for (column, &value) in tile.iter().zip(key) {
                let column = f64x8::load_array_ref(simd, column);
                below |= column.simd_lt(value).to_bitmask();
                above |= column.simd_gt(value).to_bitmask();
            }
            less |= below << (TILE * number);
            greater |= above << (TILE * number);
        }
        (less & !greater & first(count), greater & !less & first(count))
    }

    /// Filters the masks from `compare` by the relation itself. In a partial order, a lower rank
    /// alone does not make a category better.
    #[inline(never)]
    fn confirm(
        &self,
        relation: &Relation,
        key: &[f64],
        start: usize,
        (lower, higher): (u64, u64),
    ) -> (u64, u64) {
        let other = |index: usize| self.key(start + index, key.len());
        let better =
            bits(lower).filter(|&index| relation.excludes(&other(index)[..key.len()], key));
        let worse =
            bits(higher).filter(|&index| relation.excludes(key, &other(index)[..key.len()]));
        (better.map(|index| 1 << index).sum(), worse.map(|index| 1 << index).sum())
    }

    #[inline(always)]
    fn beat(&mut self, index: usize, width: usize, until: Tick, journal: &mut Journal) {
        let row = &mut self.rows[index];
        let wake = if row.is_member() { until } else { row.due.max(until) };
        if row.is_member() {
            journal.leave(row.life.id);
        }
        if wake < row.life.expiry {
            row.due = wake;
            self.next_due = self.next_due.min(wake);
        } else {
            self.remove(index, width);
        }
    }

    #[inline(always)]
    fn remove(&mut self, index: usize, width: usize) {
        self.rows.swap_remove(index);
        let last = self.rows.len();
        for column in 0..width {
            self.tiles[index / TILE * width + column][index % TILE] =
                self.tiles[last / TILE * width + column][last % TILE];
        }
    }

    pub(crate) fn advance(&mut self, now: Tick, width: usize, journal: &mut Journal) {
        let mut next_due = NEVER;
        for index in (0..self.rows.len()).rev() {
            let row = &mut self.rows[index];
            if row.due <= now {
                if row.is_member() {
                    journal.leave(row.life.id);
                    self.remove(index, width);
                    continue;
                }
                journal.enter(row.life.id);
                row.due = row.life.expiry;
            }
            next_due = next_due.min(row.due);
        }
        self.next_due = next_due;
    }
}

#[cfg(test)]
impl Flat {
    pub(crate) fn audit(&self, relation: &Relation) {
        let key = |index: usize| self.key(index, relation.width())[..relation.width()].to_vec();
        let keys: Vec<_> = (0..self.len()).map(key).collect();
        for (row, key) in self.rows.iter().zip(&keys) {
            let rivals =
                self.rows.iter().zip(&keys).filter(|(_, rival)| relation.excludes(rival, key));
            let wake = rivals.map(|(rival, _)| rival.life.expiry).max();
            assert_eq!(wake, (!row.is_member()).then_some(row.due));
            assert!(self.next_due <= row.due && row.due <= row.life.expiry);
        }
    }
}
