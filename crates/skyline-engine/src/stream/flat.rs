//! The state of a small, quiet skyline: a list that each arrival is compared with in full.
//!
//! Most groups never need more, and a list of a few rows costs a few hundred bytes.

use fearless_simd::{Level, Simd};
use skyline_core::algorithm::{Entry, Journal, Rival};
use skyline_core::{NEVER, Relation, RowId, Tick};

use crate::kernel::simd::{bits, known, specialize};
use crate::kernel::tiles::Tiles;
use crate::stream::candidates::schedule::Life;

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
    keys: Tiles,
    /// A lower bound on the `due` of every row.
    pub(crate) next_due: Tick,
}

impl Flat {
    pub(crate) fn new() -> Self {
        Self { rows: Vec::new(), keys: Tiles::default(), next_due: NEVER }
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
            visit(Entry::new(life.id, life.expiry, &self.keys.key(index, width)[..width]));
        }
    }

    pub(crate) fn rival(&self, relation: &Relation, key: &[f64]) -> Option<Rival> {
        let members = self.rows.iter().enumerate().filter(|(_, row)| row.is_member());
        let is_nowhere_worse =
            |index| self.keys.values(index, key.len()).zip(key).all(|(own, &value)| own <= value);
        members.filter(|&(index, _)| is_nowhere_worse(index)).find_map(|(index, row)| {
            let other = &self.keys.key(index, key.len())[..key.len()];
            let is_equal = other == key;
            (is_equal || relation.excludes(other, key))
                .then_some(Rival { row: row.life.id, is_equal })
        })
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
            let rows = start..self.rows.len().min(start + 64);
            let (better, mut worse) = self.keys.compare(simd, relation, key, rows);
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
        self.keys.grow(index + 1, key.len());
        self.keys.set(index, key);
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
        self.keys.copy(self.rows.len(), index, width);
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
        let key =
            |index: usize| self.keys.key(index, relation.width())[..relation.width()].to_vec();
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
