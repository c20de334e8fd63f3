//! Many valid rows at once.

use std::ops::Range;

use super::{Entry, Journal, State};
use crate::{NEVER, RowId, Tick};

/// Valid rows in arrival order. Their ids are consecutive, unless the state
/// [takes runs with gaps](State::takes_runs_with_gaps). Like a slice, a run panics on a position
/// past its end.
#[derive(Clone, Copy, Debug)]
pub struct Run<'a> {
    /// Without `ids` or without `times`, the missing numbers count up from this one.
    pub(crate) first: Tick,
    pub(crate) is_timed: bool,
    pub(crate) len: usize,
    pub(crate) width: usize,
    pub(crate) keys: &'a [f64],
    /// Set only for a state that takes runs with gaps.
    pub(crate) ids: Option<&'a [RowId]>,
    pub(crate) times: Option<&'a [Tick]>,
    /// Without `expiries`, each row lives for `life`, or for ever.
    pub(crate) expiries: Option<&'a [Tick]>,
    pub(crate) life: Option<u64>,
}

impl<'a> Run<'a> {
    /// The number of rows.
    #[inline]
    #[expect(clippy::len_without_is_empty, reason = "a run is never empty")]
    pub fn len(&self) -> usize {
        self.len
    }

    /// When the row at this position arrives.
    #[inline]
    pub fn time(&self, index: usize) -> Tick {
        self.times.map_or(self.first + index as Tick, |times| times[index])
    }

    #[inline]
    fn id(&self, index: usize) -> RowId {
        self.ids.map_or(self.first as RowId + index as RowId, |ids| ids[index])
    }

    #[inline]
    fn expiry(&self, index: usize) -> Tick {
        match (self.life, self.expiries) {
            (Some(life), _) => self.time(index).wrapping_add_unsigned(life),
            (None, expiries) => expiries.map_or(NEVER, |expiries| expiries[index]),
        }
    }

    /// The row at this position.
    #[inline]
    pub fn entry(&self, index: usize) -> Entry<'a> {
        Entry::new(self.id(index), self.expiry(index), self.keys(index..index + 1))
    }

    /// The keys of some rows, end to end.
    #[inline]
    pub fn keys(&self, rows: Range<usize>) -> &'a [f64] {
        &self.keys[rows.start * self.width..rows.end * self.width]
    }

    /// Some of the rows, as a run of their own.
    pub fn part(&self, rows: Range<usize>) -> Self {
        Self {
            first: self.first + rows.start as Tick,
            len: rows.len(),
            keys: self.keys(rows.clone()),
            ids: self.ids.map(|ids| &ids[rows.clone()]),
            times: self.times.map(|times| &times[rows.clone()]),
            expiries: self.expiries.map(|expiries| &expiries[rows]),
            ..*self
        }
    }

    /// Each row's id.
    #[inline]
    pub fn ids(&self) -> impl ExactSizeIterator<Item = RowId> {
        (0..self.len).map(|index| self.id(index))
    }

    /// Each row's expiry.
    #[inline]
    pub fn expiries(&self) -> impl ExactSizeIterator<Item = Tick> {
        (0..self.len).map(|index| self.expiry(index))
    }

    /// Whether the window measures time. If not, an expiry shares its step with the arrival at its tick.
    #[inline]
    pub fn is_timed(&self) -> bool {
        self.is_timed
    }

    /// Adds the expiries of some rows to a list.
    pub fn append_expiries(&self, rows: Range<usize>, list: &mut Vec<Tick>) {
        list.extend(self.part(rows).expiries());
    }

    /// How many of the rows arrive before `tick`, by binary search.
    #[inline]
    pub fn arriving_before(&self, tick: Tick) -> usize {
        match self.times {
            Some(times) => times.partition_point(|&time| time < tick),
            None => tick.saturating_sub(self.first).clamp(0, self.len as Tick) as usize,
        }
    }

    pub(crate) fn insert_row_by_row<S: State + ?Sized>(self, state: &mut S, journal: &mut Journal) {
        for index in 0..self.len {
            let (now, row) = (self.time(index), self.entry(index));
            journal.arrive(state, now, row.id, |state, journal| state.insert(now, row, journal));
        }
    }
}
