//! The state of a skyline that is large or busy: guards and an epoch in front of the candidates.

use std::ops::Range;
use std::sync::Arc;

use skyline_core::Tick;
use skyline_core::algorithm::{Entry, Journal, Run};

use crate::guards::Guards;
use crate::guards::chunks::{CHUNK, Chunks};
use crate::kernel::simd::{first, specialize};
use crate::stream::candidates::Candidates;
use crate::stream::candidates::schedule::Life;
use crate::stream::context::Context;
use crate::stream::epoch::{Epoch, Waiting};
use crate::stream::join::plan::{Load, Plan};
use crate::stream::join::sweep_limit::SweepLimit;
use crate::stream::join::{Join, Parts};
use crate::stream::two_columns::{self, TwoColumns};

/// The number of arrivals in a group's epoch: its minimum, and the number for each candidate.
const GROUP_EPOCH: (usize, usize) = (64, 3);

/// Epochs are sized so that the rows which survive their sweep number about 1/N of the longest
/// epoch's arrivals.
const SURVIVING: usize = 16;

/// An index that has replaced a staircase is not reviewed before it has made this many searches for
/// each row that it took over. So moving back and forth is never much of the cost.
const PROBATION: u64 = 8;

#[derive(Debug)]
pub(crate) struct Indexed {
    pub(crate) guards: Guards,
    pub(crate) epoch: Epoch,
    pub(crate) candidates: Candidates,
    context: Arc<Context>,
    chunk: Chunks,
    limit: SweepLimit,
    load: Load,
    /// How many arrivals the next epoch may take.
    epoch_rows: usize,
    next_event: Tick,
    /// After this many searches in all, it is time to ask whether a staircase would do better.
    next_review: u64,
    is_grouped: bool,
}

impl Indexed {
    /// Takes over rows that are live at `now`, and whose changes up to then have been reported.
    pub(crate) fn new(
        context: Arc<Context>,
        is_grouped: bool,
        now: Tick,
        visit_rows: impl FnOnce(&mut dyn FnMut(Entry<'_>)),
    ) -> Self {
        let (space, tuning) = (&context.space, context.space.tuning);
        let mut state = Self {
            guards: Guards::new(tuning.level, space.relation.clone()),
            epoch: Epoch::new(),
            candidates: Candidates::new(space.clone()),
            chunk: Chunks::default(),
            load: Load::default(),
            limit: SweepLimit::new(tuning),
            epoch_rows: tuning.epoch as usize / 8,
            next_event: Tick::MIN,
            next_review: if two_columns::takes(&context) { tuning.flat.into() } else { u64::MAX },
            is_grouped,
            context,
        };
        visit_rows(&mut |row| {
            state.epoch.rows.push(Life { expiry: row.expiry, id: row.id });
            state.epoch.keys.extend_from_slice(row.key);
        });
        state.candidates.index.clock = now;
        state.epoch.sort_by_expiry(state.candidates.space.width());
        state.absorb_waiting_rows(now);
        state.epoch.close(now);
        state.reschedule();
        state
    }

    #[cold]
    pub(crate) fn replacing(old: &TwoColumns) -> Box<Self> {
        let mut state =
            Self::new(old.context.clone(), old.is_grouped, old.clock, |visit| old.visit(visit));
        state.candidates.searches += old.searches;
        state.load = Load::after(state.candidates.searches);
        state.next_review += state.candidates.searches + PROBATION * old.len() as u64;
        Box::new(state)
    }

    #[inline]
    pub(crate) fn is_due_for_review(&self) -> bool {
        self.candidates.searches >= self.next_review
    }

    /// The state as a staircase, if most arrivals search the index and most candidates are members.
    #[cold]
    pub(crate) fn review(&mut self) -> Option<Box<TwoColumns>> {
        let (candidates, epoch, context) = (&self.candidates, &self.epoch, &self.context);
        let (rows, tuning) = (candidates.rows_len(), context.space.tuning);
        self.next_review = candidates.searches + (rows as u64).max(tuning.flat.into());
        let members = if self.load.is_mostly_searches() { candidates.members().count() } else { 0 };
        if 2 * members <= rows || members < 2 * two_columns::fewest_members(tuning) {
            return None;
        }
        let waiting = epoch.waiting(2).map(|row| (row, Some(epoch.deadline)));
        let rows = candidates.indexed_rows().chain(waiting);
        let mut state =
            TwoColumns::new(context.clone(), self.is_grouped, candidates.index.clock, rows);
        state.searches = candidates.searches;
        Some(Box::new(state))
    }

    /// Inserts one row, and returns whether it got past the champion. On a small skyline the champion stops most arrivals, so this fast path is
    /// kept free of calls and of SIMD.
    #[inline(always)]
    pub(crate) fn insert(&mut self, now: Tick, row: Entry<'_>, journal: &mut Journal) -> bool {
        let is_held = self.epoch.room > 0
            && match row.key.len() {
                2 => self.hold_if_champion_stops::<2>(row),
                3 => self.hold_if_champion_stops::<3>(row),
                4 => self.hold_if_champion_stops::<4>(row),
                _ => self.hold_if_champion_stops::<0>(row),
            };
        if !is_held {
            self.insert_past_champion(now, row, journal);
        }
        !is_held
    }

    #[inline(always)]
    fn hold_if_champion_stops<const W: usize>(&mut self, row: Entry<'_>) -> bool {
        let is_stopped = self.guards.champion_stops::<W>(row.key);
        if is_stopped {
            self.epoch.room -= 1;
            self.epoch.hold::<W>(row);
        }
        is_stopped
    }

    #[inline(never)]
    fn insert_past_champion(&mut self, now: Tick, row: Entry<'_>, journal: &mut Journal) {
        if self.epoch.room == 0 {
            self.renew_epoch(now, row);
        }
        self.epoch.room -= 1;
        self.guards.count_test();
        let is_stopped =
            specialize!(self.candidates.space.tuning.level, row.key.len(), |simd, W| {
                let is_stopped = self.guards.stop_with::<_, W>(simd, row.key);
                if is_stopped {
                    self.epoch.hold::<W>(row);
                }
                is_stopped
            });
        if !is_stopped {
            self.insert_unguarded(now, row, journal);
        }
    }

    /// Inserts a row that got past the guards. If a point beats it until the epoch's deadline, that
    /// point becomes a guard. Otherwise the row may become a guard itself.
    #[inline(never)]
    fn insert_unguarded(&mut self, now: Tick, row: Entry<'_>, journal: &mut Journal) {
        let deadline = self.epoch.deadline;
        let (wake, witness) = self.candidates.consider(now, row.key, deadline.min(row.expiry));
        if let Some(witness) = witness.filter(|_| wake >= deadline) {
            self.guards.offer(&self.candidates.index.get(witness).0[..row.key.len()], wake);
            if wake < row.expiry {
                self.epoch.hold::<0>(row);
            }
        } else if wake < row.expiry {
            self.candidates.place(Life { expiry: row.expiry, id: row.id }, wake, Some(journal));
            // When many rows get past the guards, few of those rows make good guards, so only one
            // in four is offered.
            let is_offered = !self.load.is_heavy() || self.candidates.searches.is_multiple_of(4);
            if row.expiry >= deadline && is_offered {
                self.guards.offer(row.key, row.expiry);
            }
            if self.context.expires_in_order {
                self.epoch.note_placed(row);
            }
            self.reschedule();
        }
    }

    #[cold]
    fn renew_epoch(&mut self, now: Tick, row: Entry<'_>) {
        self.close_epoch(now);
        let room = self.group_epoch().unwrap_or(self.epoch_rows);
        self.epoch.open(now, row.expiry, room, self.context.expires_in_order);
        self.guards.keep_until(self.epoch.deadline);
        self.guards.recentre(row.key);
        self.reschedule();
    }

    fn group_epoch(&self) -> Option<usize> {
        let rows = GROUP_EPOCH.0.max(GROUP_EPOCH.1 * self.candidates.rows_len());
        self.is_grouped.then_some(rows.min(self.epoch_rows))
    }

    pub(crate) fn close_epoch(&mut self, now: Tick) {
        if !self.context.expires_in_order && !self.epoch.rows.is_empty() {
            self.epoch.sort_by_expiry(self.candidates.space.width());
        }
        self.absorb_waiting_rows(self.epoch.deadline);
        self.load.update(self.epoch.arrivals(), self.candidates.searches);
        self.epoch.close(now);
        self.reschedule();
    }

    fn absorb_waiting_rows(&mut self, floor: Tick) {
        let Self { epoch, candidates, .. } = self;
        if epoch.waiting_len() < candidates.space.tuning.least_chunk as usize {
            for row in epoch.waiting(candidates.space.width()) {
                let wake =
                    floor.max(candidates.consider(candidates.index.clock, row.key, row.expiry).0);
                if wake < row.expiry {
                    candidates.place(Life { expiry: row.expiry, id: row.id }, wake, None);
                }
            }
            return;
        }
        let (Epoch { rows, keys, .. }, width) = (&self.epoch, self.candidates.space.width());
        let (mut start, mut survivors) = (0, 0);
        while start < rows.len() {
            let end = rows.len().min(start.saturating_add(self.limit.rows));
            let is_complete = self.context.expires_in_order && end - start == rows.len();
            let waiting = Waiting {
                rows: &rows[start..end],
                keys: &keys[start * width..end * width],
                floor,
                is_complete,
            };
            let absorb =
                |join: &mut Join| join.absorb(&mut self.candidates, &mut self.limit, waiting);
            if let Some(found) = self.context.with_join(absorb) {
                (start, survivors) = (end, survivors + found);
            }
        }

        // In a longer epoch a smaller share of the rows survives, but the push that ends the epoch
        // has to index all the survivors.
        let most = self.candidates.space.tuning.epoch as usize;
        let aim = self.epoch_rows * most / SURVIVING / survivors.max(1);
        self.epoch_rows = aim.min(2 * self.epoch_rows).clamp(most / SURVIVING, most);
    }

    /// Tests up to a chunk of a run's rows, from `start` on, against the guards all at once.
    /// Returns the range of the rows tested, for all of which the epoch has room, and a bit for
    /// each row that was not stopped. Returns `None` if the rows must go one by one.
    pub(crate) fn screen_chunk(
        &mut self,
        run: &Run<'_>,
        start: usize,
    ) -> Option<(Range<usize>, u64)> {
        let space = &self.candidates.space;
        let rows = start..run.len().min(start + CHUNK.min(self.epoch.room));
        let least = space.tuning.least_chunk as usize;
        if rows.len() < least
            || !space.orders.is_empty()
            || run.time(start + least - 1) >= self.epoch.deadline
        {
            return None;
        }
        let rows = start..start + run.part(rows).arriving_before(self.epoch.deadline);
        let unstopped = specialize!(space.tuning.level, space.width(), |simd, W| {
            let chunk = self.chunk.fill::<W>(0, run.keys(rows.clone()), self.guards.origin());
            self.guards.screen::<_, W>(simd, chunk, first(rows.len()))
        });
        Some((rows, unstopped))
    }

    fn plan(&self) -> Plan {
        Plan::new(&self.context, &self.load, self.group_epoch())
    }

    /// Joins the first rows of a run, if that pays. Returns how many rows were joined.
    pub(crate) fn join(&mut self, run: &Run<'_>, journal: &mut Journal) -> usize {
        let plan = self.plan();
        loop {
            let rows = plan.batch(run, 0).min(self.limit.rows);
            if rows == 0 {
                return 0;
            } else if let Some(threads) = plan.threads(run) {
                let batch = |start| plan.shared_batch(run, start);
                return self.joining(run, |join, parts| {
                    join.take_overlapped(parts, run, batch, threads, journal)
                });
            } else if self.join_at_once(&run.part(0..rows), journal) {
                return rows;
            }
        }
    }

    /// Takes a whole run in one join, or else none of it, and returns whether it did. The run's
    /// keys may hold NaN, in which case it is not taken.
    pub(crate) fn try_join(&mut self, run: &Run<'_>, journal: &mut Journal) -> bool {
        self.plan().batch(run, 0).min(self.limit.rows) == run.len()
            && self.join_at_once(run, journal)
    }

    fn join_at_once(&mut self, run: &Run<'_>, journal: &mut Journal) -> bool {
        self.joining(run, |join, parts| if join.take(parts, run, journal) { run.len() } else { 0 })
            > 0
    }

    /// Ends the epoch, and lets `take` join the first rows of a run. Returns what `take` returns:
    /// the number of rows joined.
    fn joining(
        &mut self,
        run: &Run<'_>,
        take: impl FnOnce(&mut Join, Parts<'_>) -> usize,
    ) -> usize {
        self.close_epoch(run.time(0));
        let Self { candidates, guards, limit, context, .. } = self;
        let taken = context.with_join(|join| take(join, Parts { candidates, guards, limit }));
        self.load.update(taken, self.candidates.searches);
        self.reschedule();
        taken
    }

    #[inline]
    pub(crate) fn next_event(&self) -> Tick {
        self.next_event
    }

    fn reschedule(&mut self) {
        self.next_event = self.candidates.next_due().min(self.epoch.deadline);
    }

    pub(crate) fn advance(&mut self, now: Tick, journal: &mut Journal) {
        // The epoch goes first, since some of its rows may wake at the deadline itself.
        if self.epoch.deadline <= now {
            self.close_epoch(now);
        }
        self.candidates.advance(now, journal);
        self.reschedule();
    }
}
