//! Cuts time into steps, and nets what algorithms report into changes.

use super::State;
use crate::{Change, NEVER, Reason, RowId, Tick, Window};

/// Something with events: one state, or all the groups together.
pub(crate) trait Timeline {
    fn next_due(&self) -> Tick;
    fn run_due(&mut self, now: Tick, journal: &mut Journal);
}

impl<S: State + ?Sized> Timeline for S {
    #[inline]
    fn next_due(&self) -> Tick {
        self.next_event()
    }

    #[inline]
    fn run_due(&mut self, now: Tick, journal: &mut Journal) {
        self.advance(now, journal);
    }
}

/// Where a [`State`] reports the rows that enter and leave its skyline.
#[derive(Debug)]
pub struct Journal {
    /// In a count window an expiry shares its step with the arrival that causes it.
    counts_rows: bool,
    /// The row being inserted, which tells arrivals from promotions, and evictions from expiries.
    arriving: Option<RowId>,
    reported: Vec<(RowId, Reason)>,
    pub(crate) steps: u64,
    pub(crate) members: usize,
    pub(crate) changes: Vec<Change>,
}

impl Journal {
    pub(crate) fn new(window: Window) -> Self {
        Self {
            counts_rows: !window.is_timed(),
            arriving: None,
            reported: Vec::new(),
            steps: 0,
            members: 0,
            changes: Vec::new(),
        }
    }

    /// Reports that a row is now on the skyline.
    #[inline]
    pub fn enter(&mut self, row: RowId) {
        self.reported.push((row, Reason::of_entering(self.arriving == Some(row))));
    }

    /// Reports that a row is no longer on the skyline.
    #[inline]
    pub fn leave(&mut self, row: RowId) {
        let reason = if self.arriving.is_some() { Reason::Dominated } else { Reason::Expired };
        self.reported.push((row, reason));
    }

    /// Records a whole step, for a [`State::insert_run`] that works out its steps by itself. There
    /// must be at least one change, and the changes must be netted and sorted as [`Change`] describes.
    #[inline]
    pub fn record_step(&mut self, at: Tick, changes: impl Iterator<Item = (RowId, Reason)>) {
        self.steps += 1;
        for (row, reason) in changes {
            self.changes.push(Change { step: self.steps, at, row, reason });
            self.members = self.members.wrapping_add_signed(reason.diff().into());
        }
    }

    /// Plays one arrival for [`State::insert_run`]: every event of `state` up to `now`, then
    /// `insert`, each in its proper step.
    #[inline]
    pub fn arrive<S: State + ?Sized>(
        &mut self,
        state: &mut S,
        now: Tick,
        row: RowId,
        insert: impl FnOnce(&mut S, &mut Self),
    ) {
        self.arrive_on(state, now, row, insert);
    }

    #[inline]
    pub(crate) fn arrive_on<T: Timeline + ?Sized>(
        &mut self,
        timeline: &mut T,
        now: Tick,
        row: RowId,
        insert: impl FnOnce(&mut T, &mut Self),
    ) {
        self.run_events(timeline, now, self.counts_rows);
        self.arriving = Some(row);
        insert(timeline, self);
        self.arriving = None;
        self.end_step(now);
    }

    /// Lets `play` go through one span of time group after group, and then puts the changes into
    /// the steps that they would have had row by row.
    pub(crate) fn interleave(&mut self, play: impl FnOnce(&mut Self)) {
        let (first, mut steps) = (self.changes.len(), self.steps);
        play(self);
        let changes = &mut self.changes[first..];
        // Where rows have times, a tick's expiries come first and then each arrival by itself.
        for step in changes.chunk_by_mut(|a, b| a.step == b.step) {
            let arrival =
                step.last().filter(|last| last.reason == Reason::Arrived && !self.counts_rows);
            let turn = arrival.map_or(0, |arrival| arrival.row);
            step.iter_mut().for_each(|change| change.step = turn);
        }
        changes.sort_by_key(|change| (change.at, change.step, change.diff(), change.row));
        for step in changes.chunk_by_mut(|a, b| (a.at, a.step) == (b.at, b.step)) {
            steps += 1;
            step.iter_mut().for_each(|change| change.step = steps);
        }
        self.steps = steps;
    }

    /// Plays every event of a state up to `now` on its own clock, as part of an arrival's step.
    pub(crate) fn expire_within_step(&mut self, state: &mut dyn State, now: Tick) {
        let arriving = self.arriving.take();
        while let due = state.next_event()
            && due <= now
        {
            state.advance(due, self);
        }
        self.arriving = arriving;
    }

    /// Plays every event up to `now`, with no arrival.
    pub(crate) fn pass_time(&mut self, timeline: &mut (impl Timeline + ?Sized), now: Tick) {
        self.run_events(timeline, now.min(NEVER - 1), false);
    }

    #[inline]
    fn run_events<T: Timeline + ?Sized>(&mut self, timeline: &mut T, now: Tick, keep_open: bool) {
        loop {
            let due = timeline.next_due();
            if due > now {
                return;
            }
            timeline.run_due(due, self);
            if due < now || !keep_open {
                self.end_step(due);
            }
        }
    }

    #[inline]
    fn end_step(&mut self, at: Tick) {
        if !self.reported.is_empty() {
            self.close_step(at);
        }
    }

    fn close_step(&mut self, at: Tick) {
        let (first, step) = (self.changes.len(), self.steps + 1);
        let standing = net(&mut self.reported, |&(row, _)| row);
        for sign in [-1, 1] {
            for &(row, reason) in standing.clone().filter(|(_, reason)| reason.diff() == sign) {
                self.changes.push(Change { step, at, row, reason });
                self.members = self.members.wrapping_add_signed(sign.into());
            }
        }
        drop(standing);
        self.steps += u64::from(self.changes.len() > first);
        self.reported.clear();
    }
}

/// Nets reports of rows that enter and leave a skyline, and gives those that stand, in order of `row`.
///
/// A row's enters and leaves alternate, so an even number of its reports cancels, and otherwise the
/// last one stands.
#[inline]
pub fn net<T, R: Ord>(
    reports: &mut [T],
    row: impl Fn(&T) -> R + Copy,
) -> impl Iterator<Item = &T> + Clone {
    reports.sort_by_key(row);
    reports
        .chunk_by(move |a, b| row(a) == row(b))
        .filter(|own| own.len() % 2 == 1)
        .filter_map(<[T]>::last)
}
