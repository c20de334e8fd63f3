//! The skyline, or the first ranks, of more rows than fit in memory.
//!
//! With no window, a beaten row never returns. So new rows are appended to the skyline so far, and
//! from time to time one search reduces them all to the next skyline. The same holds for the first
//! few ranks, since a row's rank can only grow.

use skyline_engine::{Depth, Sieve};

use super::candidates::Candidates;
use super::choice::Choice;
use super::store::{Member, Store};
use crate::batch::Batch;
use crate::error::Error;

/// Each search goes over the skyline so far again, and a member costs as much as about ten new
/// rows. So a search waits until the new rows' records take this many times the skyline's bytes,
/// within the bounds of `RECENT_BYTES`.
const GROWTH: usize = 64;
const RECENT_BYTES: (usize, usize) = (8 << 20, 192 << 20);

/// Replaces `RECENT_BYTES` for a query with groups. The upper bound is lower because groups have
/// small skylines, which cost less to search again however many there are.
const RECENT_BYTES_OF_GROUPS: (usize, usize) = (8 << 20, 64 << 20);

/// Where records take little room, a search is due once the new rows have this many values.
const RECENT_VALUES: usize = 8 << 20;

/// With no sieve, searches that keep few of their rows follow each other closely, so that the rows stay
/// in the cache. Such a search waits for this many times the rows that were kept, and for this many rows.
const CLOSE_SEARCHES: (usize, usize) = (32, 65_536);

/// Up to this many rows, a sieve costs more to make than it saves.
const UNSIFTED_ROWS: u64 = 2048;

#[derive(Debug, Default)]
pub(super) struct AtRest {
    pub(super) rows: Candidates,
    /// `None` if no record is wanted.
    pub(super) store: Option<Store>,
    pub(super) sieve: Option<Box<Sieve>>,
    /// How many of the `rows` were left by the last search.
    searched: usize,
    /// Whether the last search kept more than a quarter of its rows.
    keeps_many: bool,
    arrivals: u64,
    tables: usize,
}

impl AtRest {
    pub(super) fn new(store: Option<Store>) -> Self {
        Self { store, ..Self::default() }
    }

    pub(super) fn push(&mut self, batch: Batch, choice: &Choice) -> Result<(), Error> {
        let (first, relation) = (self.arrivals + 1, &choice.query.relation);
        (self.arrivals, self.tables) =
            (self.arrivals + batch.len() as u64, self.tables.max(batch.table + 1));
        if batch.is_empty() {
            return Ok(());
        } else if let (None, Some(rivals)) = (&self.sieve, choice.rivals())
            && self.arrivals > UNSIFTED_ROWS
        {
            self.sieve = Some(Box::new(Sieve::new(relation.clone(), rivals)?));
        }
        let passed = self.sieve.as_mut().map(|sieve| sieve.pass(&batch.rows.values)).transpose()?;
        self.rows.add(&batch, first, passed);

        // However large the skyline is, it is not searched again until the new rows outweigh it.
        let new_rows = self.rows.len() - self.searched;
        let mut is_due = new_rows > self.searched.max(RECENT_VALUES / relation.width());
        is_due |= self.sieve.is_none()
            && !self.keeps_many
            && new_rows > (CLOSE_SEARCHES.0 * self.searched).max(CLOSE_SEARCHES.1);
        if let Some(store) = &mut self.store {
            store.hold(first, batch);
            let (least, most) =
                if self.rows.groups.is_empty() { RECENT_BYTES } else { RECENT_BYTES_OF_GROUPS };
            let kept = store.copied_bytes;
            is_due |= store.recent_bytes > kept.saturating_mul(GROWTH).clamp(least, most).max(kept);
        }
        if is_due { self.search(choice) } else { Ok(()) }
    }

    /// Drops the rows that can never be picked, and their records.
    pub(super) fn search(&mut self, choice: &Choice) -> Result<(), Error> {
        let (last, before) = (choice.deepest_rank(), self.rows.len());
        if last < u32::MAX {
            self.rows.reduce(&choice.query.relation, Depth::Layers(last), &choice.pool)?;
        }
        self.rows.ranks.clear();
        (self.searched, self.keeps_many) = (self.rows.len(), 4 * self.rows.len() > before);
        self.store.iter_mut().try_for_each(|store| store.sweep(&self.rows.ids, 0))
    }

    /// Adds the rows of `later`, whose values have been rebased, as if they had come after these.
    pub(super) fn merge(&mut self, mut later: Self, choice: &Choice) -> Result<(), Error> {
        self.search(choice)?;
        later.search(choice)?;
        for (position, mut member) in later.members()?.into_iter().enumerate() {
            (member.id, member.record.table) =
                (self.arrivals + member.id, self.tables + member.record.table);
            later.rows.describe(position, &mut member);
            self.rows.add_member(&member, &choice.query);
            self.store.iter_mut().zip([member]).for_each(|(store, member)| store.insert(member));
        }
        self.rows.ranks.clear();
        (self.arrivals, self.tables) = (self.arrivals + later.arrivals, self.tables + later.tables);
        Ok(())
    }

    /// A member for each row, without its values.
    pub(super) fn members(&mut self) -> Result<Vec<Member>, Error> {
        let Candidates { ids, places, .. } = &self.rows;
        let bare = |(&id, &place)| Member { id, place, ..Member::default() };
        self.store
            .as_mut()
            .map_or_else(|| Ok(ids.iter().zip(places).map(bare).collect()), |it| it.take(ids))
    }
}
