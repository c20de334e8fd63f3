//! The engine's state for one group. It starts as a flat list and moves to an index when it must. In
//! two columns, it moves between the index and a staircase as the stream calls for them.

use std::ops::Range;
use std::sync::Arc;

use skyline_core::algorithm::{Entry, Journal, Rival, Run, State};
use skyline_core::{Relation, RowId, Tick};

use crate::kernel::simd::bits;
use crate::stream::context::Context;
use crate::stream::flat::Flat;
use crate::stream::indexed::Indexed;
use crate::stream::two_columns::TwoColumns;

/// A group has short epochs, so it must be this many times as busy as an ungrouped stream for an
/// index to pay.
const GROUP_FACTOR: u32 = 8;

/// A group stays flat, however busy it is, while it has fewer than 1/N of `Tuning::flat` rows. An
/// index takes tens of kilobytes, which so small a group never earns back.
const TINY_GROUP: usize = 8;

#[derive(Debug)]
pub(crate) enum Live {
    Flat(Small),
    Indexed(Box<Indexed>),
    TwoColumns(Box<TwoColumns>),
}

#[derive(Debug)]
pub(crate) struct Small {
    pub(crate) flat: Flat,
    pub(crate) context: Arc<Context>,
    is_grouped: bool,
    /// The tick at which `arrivals` is reset: the expiry of the first arrival that it counts.
    counting_until: Tick,
    arrivals: u32,
    /// The tick up to which every event has been played.
    clock: Tick,
}

impl Small {
    /// The number of arrivals within one row's life beyond which an index pays.
    fn busy(&self) -> u32 {
        self.context.space.tuning.least_join * if self.is_grouped { GROUP_FACTOR } else { 1 }
    }

    fn is_outgrown(&mut self, now: Tick, expiry: Tick) -> bool {
        self.clock = now;
        if now >= self.counting_until {
            (self.counting_until, self.arrivals) = (expiry, 0);
        }
        self.arrivals = self.arrivals.saturating_add(1);
        let (len, most) = (self.flat.len(), self.context.space.tuning.flat as usize);
        let is_tiny_group = self.is_grouped && len < most / TINY_GROUP;
        len > most || (self.arrivals > self.busy() && !is_tiny_group)
    }

    fn is_outgrown_by(&self, run: &Run<'_>) -> bool {
        let busy = self.busy() as usize;
        !self.is_grouped && busy < run.len() && run.time(busy) < run.entry(0).expiry
    }

    #[cold]
    fn indexed(&self, now: Tick) -> Box<Indexed> {
        let visit =
            |visit: &mut dyn FnMut(Entry<'_>)| self.flat.visit(self.context.space.width(), visit);
        Box::new(Indexed::new(self.context.clone(), self.is_grouped, now, visit))
    }
}

impl Live {
    pub(crate) fn new(context: Arc<Context>, is_grouped: bool) -> Self {
        Self::Flat(Small {
            flat: Flat::new(),
            context,
            is_grouped,
            counting_until: Tick::MIN,
            arrivals: 0,
            clock: Tick::MIN,
        })
    }

    #[inline]
    fn hold(&mut self, run: &Run<'_>, rows: Range<usize>) {
        if let Self::Indexed(indexed) = self
            && !rows.is_empty()
        {
            indexed.epoch.hold_all(&run.part(rows));
        }
    }

    #[inline(never)]
    fn insert_without_index(&mut self, now: Tick, row: Entry<'_>, journal: &mut Journal) {
        match self {
            Self::Flat(small) => {
                let space = &small.context.space;
                small.flat.insert(space.tuning.level, &space.relation, now, row, journal);
                if small.is_outgrown(now, row.expiry) {
                    *self = Self::Indexed(small.indexed(now));
                }
            }
            Self::TwoColumns(state) => {
                state.insert(now, row, journal);
                self.review();
            }
            Self::Indexed(_) => {}
        }
    }

    /// Moves from an index to a staircase or back, if the state says that it is time to.
    #[inline]
    fn review(&mut self) {
        match self {
            Self::Indexed(indexed) if indexed.is_due_for_review() => {
                if let Some(state) = indexed.review() {
                    *self = Self::TwoColumns(state);
                }
            }
            Self::TwoColumns(state) if state.is_overdrawn() => {
                *self = Self::Indexed(Indexed::replacing(state));
            }
            _ => {}
        }
    }
}

impl State for Live {
    #[inline]
    fn insert(&mut self, now: Tick, row: Entry<'_>, journal: &mut Journal) {
        match self {
            Self::Indexed(indexed) => {
                if indexed.insert(now, row, journal) {
                    self.review();
                }
            }
            _ => self.insert_without_index(now, row, journal),
        }
    }

    fn try_insert_run(&mut self, run: Run<'_>, journal: &mut Journal) -> bool {
        self.review();
        let Self::Indexed(indexed) = self else { return false };
        indexed.try_join(&run, journal)
    }

    fn takes_runs_with_gaps(&self) -> bool {
        true
    }

    fn insert_run(&mut self, run: Run<'_>, journal: &mut Journal) {
        if let Self::Flat(small) = self
            && small.is_outgrown_by(&run)
        {
            *self = Self::Indexed(small.indexed(small.clock));
        }
        let mut next = 0;
        while next < run.len() {
            let mut rows = next..next + 1;
            let mut unstopped = 1;
            if let Self::Indexed(indexed) = self {
                let joined = indexed.join(&run.part(next..run.len()), journal);
                if joined > 0 {
                    next += joined;
                    self.review();
                    continue;
                }
                (rows, unstopped) = indexed.screen_chunk(&run, next).unwrap_or((rows, unstopped));
            }
            for position in bits(unstopped).map(|bit| rows.start + bit) {
                self.hold(&run, next..position);
                let (now, row) = (run.time(position), run.entry(position));
                journal.arrive(self, now, row.id, |live, journal| match live {
                    // No review yet: the rows that the guards have stopped are still to be held.
                    Self::Indexed(indexed) => _ = indexed.insert(now, row, journal),
                    _ => live.insert_without_index(now, row, journal),
                });
                next = position + 1;
            }
            self.hold(&run, next..rows.end);
            next = rows.end;
            self.review();
        }
    }

    #[inline]
    fn next_event(&self) -> Tick {
        match self {
            Self::Flat(small) => small.flat.next_due,
            Self::Indexed(indexed) => indexed.next_event(),
            Self::TwoColumns(state) => state.next_event(),
        }
    }

    fn advance(&mut self, now: Tick, journal: &mut Journal) {
        match self {
            Self::Flat(small) => {
                small.clock = now;
                small.flat.advance(now, small.context.space.width(), journal);
            }
            Self::Indexed(indexed) => indexed.advance(now, journal),
            Self::TwoColumns(state) => {
                state.advance(now, journal);
                self.review();
            }
        }
    }

    fn members(&self, visit: &mut dyn FnMut(RowId)) {
        match self {
            Self::Flat(small) => small.flat.members().for_each(visit),
            Self::Indexed(indexed) => indexed.candidates.members().for_each(visit),
            Self::TwoColumns(state) => state.visit_members(|row| visit(row.id)),
        }
    }

    fn retained(&self, visit: &mut dyn FnMut(Entry<'_>)) {
        match self {
            Self::Flat(small) => small.flat.visit(small.context.space.width(), visit),
            Self::Indexed(indexed) => {
                let waiting = indexed.epoch.waiting(indexed.candidates.space.width());
                indexed.candidates.rows().chain(waiting).for_each(visit);
            }
            Self::TwoColumns(state) => state.visit(visit),
        }
    }

    fn retained_len(&self) -> usize {
        match self {
            Self::Flat(small) => small.flat.len(),
            Self::Indexed(indexed) => indexed.candidates.rows_len() + indexed.epoch.waiting_len(),
            Self::TwoColumns(state) => state.len(),
        }
    }

    fn rival(&self, relation: &Relation, _: Tick, key: &[f64]) -> Option<Rival> {
        match self {
            Self::Flat(small) => small.flat.rival(relation, key),
            Self::Indexed(indexed) => indexed.candidates.rival(key),
            Self::TwoColumns(state) => state.rival(key),
        }
    }

    fn collect_garbage(&mut self, now: Tick) {
        match self {
            Self::Flat(_) => {}
            Self::Indexed(indexed) => indexed.close_epoch(now),
            Self::TwoColumns(state) => state.collect_garbage(),
        }
    }

    fn counters(&self, report: &mut dyn FnMut(&'static str, u64)) {
        let (searches, rows_halved) = match self {
            Self::Flat(_) => (0, 0),
            Self::Indexed(indexed) => (indexed.candidates.searches, indexed.candidates.rows_halved),
            Self::TwoColumns(state) => (state.searches, 0),
        };
        report("searches", searches);
        report("rows_halved", rows_halved);
    }
}
