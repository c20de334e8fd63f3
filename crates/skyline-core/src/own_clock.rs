//! Gives a group a count window of its own.

use crate::algorithm::{Entry, Journal, Rival, Run, State};
use crate::{NEVER, Relation, RowId, Tick};

/// A state whose clock counts only its own arrivals. To the stream's clock it has no events.
#[derive(Debug)]
pub(crate) struct OwnClock {
    inner: Box<dyn State>,
    now: Tick,
    length: u64,
}

impl OwnClock {
    pub(crate) fn new(inner: Box<dyn State>, length: u64) -> Self {
        Self { inner, now: 0, length }
    }

    /// Sets the clock so that the next row expires at this tick. A checkpoint's rows are restored in
    /// this way, which brings the clock up to zero at the group's last row.
    pub(crate) fn skip_to_row_with(&mut self, expiry: Tick) {
        self.now = (expiry - 1).saturating_sub_unsigned(self.length);
    }
}

impl State for OwnClock {
    fn insert(&mut self, _: Tick, row: Entry<'_>, journal: &mut Journal) {
        self.now += 1;
        journal.expire_within_step(&mut *self.inner, self.now);
        let expiry = self.now.saturating_add_unsigned(self.length);
        self.inner.insert(self.now, Entry { expiry, ..row }, journal);
    }

    fn insert_run(&mut self, run: Run<'_>, journal: &mut Journal) {
        if !self.inner.takes_runs_with_gaps() {
            return run.insert_row_by_row(self, journal);
        }
        let (first, before, ids) =
            (self.now + 1, journal.changes.len(), run.ids().collect::<Vec<_>>());
        self.now += run.len() as Tick;
        self.inner.insert_run(Run { first, ids: Some(&ids), times: None, ..run }, journal);
        journal.pass_time(&mut *self.inner, self.now);
        for change in &mut journal.changes[before..] {
            change.at = ids[(change.at - first) as usize] as Tick;
        }
    }

    fn takes_runs_with_gaps(&self) -> bool {
        self.inner.takes_runs_with_gaps()
    }

    fn next_event(&self) -> Tick {
        NEVER
    }

    fn advance(&mut self, _: Tick, _: &mut Journal) {}

    fn members(&self, visit: &mut dyn FnMut(RowId)) {
        self.inner.members(visit);
    }

    /// In place of its expiry, a row has the number of the group's arrivals that will end it.
    fn retained(&self, visit: &mut dyn FnMut(Entry<'_>)) {
        self.inner.retained(&mut |row| visit(Entry { expiry: row.expiry - self.now, ..row }));
    }

    fn retained_len(&self) -> usize {
        self.inner.retained_len()
    }

    fn rival(&self, relation: &Relation, _: Tick, key: &[f64]) -> Option<Rival> {
        self.inner.rival(relation, self.now, key)
    }

    fn collect_garbage(&mut self, _: Tick) {
        self.inner.collect_garbage(self.now);
    }

    fn retains_every_live_row(&self) -> bool {
        self.inner.retains_every_live_row()
    }

    fn counters(&self, report: &mut dyn FnMut(&'static str, u64)) {
        self.inner.counters(report);
    }
}
