//! A chosen subset of the live rows, whether or not they are beaten.
//!
//! Which rows are live is the core's business. So this is a skyline like any other, by an algorithm
//! in which no row beats another, and a row's one value says whether it is wanted.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use skyline_core::algorithm::{Algorithm, Entry, Journal, Removable, State, Support, Task};
use skyline_core::{Change, NEVER, Relation, RowId, Tick, Window};

use super::store::Member;
use super::tracker::Tracker;
use crate::batch::Batch;
use crate::error::Error;
use crate::query::Query;

const WANTED: [f64; 1] = [1.0];

/// Keeps the rows that its caller selects, with their records, until they expire, are replaced or
/// are removed.
#[derive(Debug)]
pub struct LiveRows {
    tracker: Tracker,
    rows: BTreeMap<RowId, Member>,
}

impl LiveRows {
    /// An empty set of a query's rows.
    ///
    /// # Errors
    /// The query's window is not valid.
    pub fn new(query: &Query) -> Result<Self, Error> {
        Ok(Self { tracker: Tracker::of_live_rows(query, false)?, rows: BTreeMap::new() })
    }

    /// Takes a batch, and keeps the rows for which `is_wanted` is true. That function is given a
    /// row's id and its position in the batch.
    ///
    /// # Errors
    /// The batch's table could not give a record.
    pub fn push(
        &mut self,
        batch: &Batch,
        is_wanted: impl Fn(RowId, usize) -> bool,
    ) -> Result<(), Error> {
        let first = self.tracker.arrivals() + 1;
        let values = Vec::from_iter(
            (0..batch.len()).map(|row| f64::from(is_wanted(first + row as u64, row))),
        );
        let mut is_live = vec![false; batch.len()];
        let report = &mut |change: Change, _| match change.row().checked_sub(first) {
            Some(row) => is_live[row as usize] = change.diff() > 0,
            None => _ = self.rows.remove(&change.row()),
        };
        for (rows, withdrawal) in batch.stretches() {
            self.tracker.push(batch, &values, rows, report)?;
            withdrawal.map(|it| self.tracker.withdraw(it, report)).transpose()?;
        }
        let rows = Vec::from_iter((0..batch.len()).filter(|&row| is_live[row]));
        self.rows
            .extend(Member::copy(batch, first, &rows, true)?.into_iter().map(|it| (it.id, it)));
        Ok(())
    }

    /// Drops every row for which `passes` is false.
    pub fn retain(&mut self, mut passes: impl FnMut(&Member) -> bool) {
        self.rows.retain(|_, row| passes(row));
    }

    /// The kept rows, in arrival order.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &Member> + ExactSizeIterator {
        self.rows.values()
    }
}

impl Tracker {
    /// A tracker whose members are all the live rows, or else those whose one value is `WANTED`.
    pub(super) fn of_live_rows(query: &Query, wants_all: bool) -> Result<Self, Error> {
        let relation = if wants_all { query.with_constraints() } else { Relation::minimize(1) };
        let mut tracker =
            Self::new(query, relation, Wanted { wants_all, live: BinaryHeap::new() })?;
        tracker.has_groups &= matches!(query.window, Window::CountPerGroup(_));
        Ok(tracker)
    }
}

/// The algorithm, which is its own empty state.
#[derive(Clone, Debug)]
struct Wanted {
    wants_all: bool,
    /// The expiry and the id of each wanted row.
    live: BinaryHeap<Reverse<(Tick, RowId)>>,
}

impl Algorithm for Wanted {
    fn name(&self) -> &'static str {
        "wanted"
    }

    fn support(&self) -> Support {
        Support::everything()
    }

    fn start(&self, _: &Task) -> Box<dyn State> {
        Box::new(self.clone())
    }

    fn start_removable(&self, _: &Relation) -> Option<Box<dyn Removable>> {
        Some(Box::new(self.clone()))
    }
}

impl State for Wanted {
    fn insert(&mut self, _: Tick, row: Entry<'_>, journal: &mut Journal) {
        if self.wants_all || row.key == WANTED {
            self.live.push(Reverse((row.expiry, row.id)));
            journal.enter(row.id);
        }
    }

    fn next_event(&self) -> Tick {
        self.live.peek().map_or(NEVER, |Reverse((expiry, _))| *expiry)
    }

    fn advance(&mut self, now: Tick, journal: &mut Journal) {
        while self.next_event() <= now
            && let Some(Reverse((_, id))) = self.live.pop()
        {
            journal.leave(id);
        }
    }

    fn members(&self, visit: &mut dyn FnMut(RowId)) {
        self.live.iter().for_each(|Reverse((_, id))| visit(*id));
    }

    fn retained(&self, visit: &mut dyn FnMut(Entry<'_>)) {
        self.live.iter().for_each(|&Reverse((expiry, id))| visit(Entry::new(id, expiry, &WANTED)));
    }

    fn retained_len(&self) -> usize {
        self.live.len()
    }
}

/// A wanted row's handle is its label plus one, and any other row's is 0.
impl Removable for Wanted {
    fn insert(&mut self, label: usize, key: &[f64], flips: &mut Vec<usize>) -> usize {
        let is_wanted = self.wants_all || key == WANTED;
        flips.extend(is_wanted.then_some(label));
        (label + 1) * usize::from(is_wanted)
    }

    fn remove(&mut self, handle: usize, flips: &mut Vec<usize>) {
        flips.extend(handle.checked_sub(1));
    }

    fn key(&self, handle: usize) -> &[f64] {
        if handle > 0 { &WANTED } else { &[0.0] }
    }

    fn dominator(&self, _: &[f64]) -> Option<usize> {
        None
    }
}
