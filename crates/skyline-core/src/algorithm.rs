//! The traits that an algorithm implements. You need this module only to write one.
//!
//! [`Skyline`](crate::Skyline) does the windows, validation, ids, groups and netting. What is
//! left for a [`State`] is rows that are valid and carry an expiry, so nothing in it can fail.
//! [`Naive`](crate::Naive) is the shortest example.

mod journal;
mod meter;
mod removal;
pub(crate) mod reverse;
mod rival;
mod run;
mod support;

use std::any::Any;
use std::fmt::Debug;

#[doc(hidden)]
pub use crate::queue::Queue;
pub use journal::Journal;
pub(crate) use journal::Timeline;
pub use meter::Meter;
pub use removal::Removable;
#[doc(hidden)]
pub use rival::Rival;
pub use run::Run;
pub use support::Support;

use crate::{Relation, RowId, Tick, Window};

/// An algorithm and its settings, ready to start on any number of streams or groups.
pub trait Algorithm: Debug + Send + Sync + 'static {
    /// Its name on the command line and in errors.
    fn name(&self) -> &'static str;

    /// The queries that it takes. Others are refused before [`start`](Self::start) is called.
    fn support(&self) -> Support;

    /// An empty state. One is made for each group, so it should be small until it is used.
    fn start(&self, task: &Task) -> Box<dyn State>;

    /// An empty skyline for one group of a [`SkylineMap`](crate::SkylineMap), or `None` if the
    /// algorithm cannot remove rows. The relation is one that it [supports](Self::support).
    fn start_removable(&self, _relation: &Relation) -> Option<Box<dyn Removable>> {
        None
    }

    /// What to call in place of [`start`](Self::start) for each of one skyline's groups, if their
    /// states can share some memory.
    #[doc(hidden)]
    fn starter(&self, _task: &Task) -> Option<Starter> {
        None
    }
}

/// Makes empty states for one task.
#[doc(hidden)]
pub type Starter = Box<dyn Fn() -> Box<dyn State> + Send + Sync>;

impl Algorithm for Box<dyn Algorithm> {
    fn name(&self) -> &'static str {
        (**self).name()
    }

    fn support(&self) -> Support {
        (**self).support()
    }

    fn start(&self, task: &Task) -> Box<dyn State> {
        (**self).start(task)
    }

    fn start_removable(&self, relation: &Relation) -> Option<Box<dyn Removable>> {
        (**self).start_removable(relation)
    }

    fn starter(&self, task: &Task) -> Option<Starter> {
        (**self).starter(task)
    }
}

/// What a [`State`] is started for.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Task {
    /// Who beats whom.
    pub relation: Relation,
    /// Where the rows' expiries come from.
    pub window: Window,
    /// Whether it is one group among perhaps very many, and so should keep its buffers small.
    pub grouped: bool,
    /// Where to count its work, if it counts any. It is off unless a benchmark has set it.
    pub meter: Meter,
}

/// The skyline of one group of rows.
///
/// It reports to the [`Journal`] each row that enters or leaves, in any order. A row may enter
/// and leave within one step.
pub trait State: Any + Debug + Send + Sync {
    /// Takes a row that arrives at `now`. Every event up to and including `now` is done, the
    /// row expires after `now`, and its id is the greatest so far.
    fn insert(&mut self, now: Tick, row: Entry<'_>, journal: &mut Journal);

    /// Takes consecutive rows. Override it to pass over rows that change nothing; each of the
    /// others goes through [`Journal::arrive`]. Events after the last of those may be left due.
    fn insert_run(&mut self, run: Run<'_>, journal: &mut Journal) {
        run.insert_row_by_row(self, journal);
    }

    /// As [`insert_run`](Self::insert_run), for keys that may yet hold NaN. A state that can spot
    /// those as it goes saves the batch a pass through memory. It returns whether it took the
    /// run. If it did not, for any reason, it has reported nothing and no answer has changed.
    #[doc(hidden)]
    fn try_insert_run(&mut self, _run: Run<'_>, _journal: &mut Journal) -> bool {
        false
    }

    /// Whether [`insert_run`](Self::insert_run) also takes one group's rows out of a batch, whose
    /// ids are then not consecutive. An arrival may change its skyline only by entering.
    #[doc(hidden)]
    fn takes_runs_with_gaps(&self) -> bool {
        false
    }

    /// The next tick at which it has work to do, or [`NEVER`](crate::NEVER). It may be earlier
    /// than the next change, but never later.
    fn next_event(&self) -> Tick;

    /// Does all the work that is due at `now`, which is the [next event](Self::next_event).
    fn advance(&mut self, now: Tick, journal: &mut Journal);

    /// Visits the rows on the skyline, in any order.
    fn members(&self, visit: &mut dyn FnMut(RowId));

    /// Visits each row that it holds once, in any order. No other row may ever enter, and the
    /// live ones among them must be enough to work out every future change.
    fn retained(&self, visit: &mut dyn FnMut(Entry<'_>));

    /// How many rows it holds, in constant time. A group that holds none is dropped.
    fn retained_len(&self) -> usize;

    /// What stands in the way of a row with this key, once every event up to `now` is done.
    #[doc(hidden)]
    fn rival(&self, relation: &Relation, now: Tick, key: &[f64]) -> Option<Rival> {
        rival::scan(self, relation, now, key)
    }

    /// Drops the rows that can never enter, if it puts that work off. Every event up to and
    /// including `now` is done, and the skyline must not change.
    fn collect_garbage(&mut self, _now: Tick) {}

    /// Whether it holds even the live rows that can never enter. Checkpoints record it, for the
    /// sake of queries about the past.
    #[doc(hidden)]
    fn retains_every_live_row(&self) -> bool {
        false
    }

    /// Reports named totals of the work done so far.
    fn counters(&self, _report: &mut dyn FnMut(&'static str, u64)) {}
}

/// A valid row, as an algorithm sees it.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Entry<'a> {
    /// Its arrival number.
    pub id: RowId,
    /// The first tick at which it is no longer live.
    pub expiry: Tick,
    /// Its [key](Relation). It holds no NaN, but may hold infinities and `-0.0`.
    pub key: &'a [f64],
}

impl<'a> Entry<'a> {
    /// An entry with these fields.
    #[inline]
    pub fn new(id: RowId, expiry: Tick, key: &'a [f64]) -> Self {
        Self { id, expiry, key }
    }
}

/// Whether key `a` is nowhere greater than key `b`, and somewhere less.
#[inline(always)]
pub fn dominates(a: &[f64], b: &[f64]) -> bool {
    // No early exit: on real data that branch is a coin toss, and costs more than it saves.
    let (mut worse, mut better) = (false, false);
    for (a, b) in a.iter().zip(b) {
        worse |= a > b;
        better |= a < b;
    }
    better & !worse
}
