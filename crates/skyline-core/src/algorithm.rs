//! The traits that an algorithm implements. You need this module only to write one.
//!
//! [`Skyline`](crate::Skyline) does the windows, validation, ids, groups and netting. What is
//! left for a [`State`] is rows that are valid and carry an expiry, so nothing in it can fail.
//! The source of [`Naive`](crate::Naive) is the shortest example. `skyline-testkit` holds any
//! algorithm to brute force, and `skyline-benches` times it beside the others.
//!
//! Implement [`Algorithm`] and the required methods of [`State`]. The rest is optional, and the
//! workspace's own algorithms use nothing else:
//!
//! | To | Use |
//! |---|---|
//! | take a batch faster than row by row | [`State::insert_run`], with [`Journal::arrive`] or [`Journal::record_step`] |
//! | do so in groups too | [`State::takes_runs_with_gaps`] |
//! | save a batch its check for NaN | [`State::try_insert_run`] |
//! | share memory among the states of many groups | [`Algorithm::starter`] |
//! | answer [`Skyline::dominator`](crate::Skyline::dominator) from an index | [`State::rival`] |
//! | replace and remove rows by key | [`Algorithm::start_removable`] and [`Removable`] |
//! | use a second thread | [`Algorithm::on_two_threads`] |
//! | count work for the benchmarks | [`Task::meter`] and [`State::counters`] |
//! | offer queries of your own | [`Skyline::states`](crate::Skyline::states) |
//! | answer those about the past, after a checkpoint | [`State::retains_every_live_row`] and [`Skyline::may_lack_rows_from`](crate::Skyline::may_lack_rows_from) |
//! | index a partial order | [`PartialOrder::opposite_places`](crate::PartialOrder::opposite_places) and [`at_least_any`](crate::PartialOrder::at_least_any) |
//! | find the skyline of rows that are all at hand | [`Relation::keys`], [`Relation::flatten_rows`] and [`Relation::of_keys`] |

mod journal;
mod meter;
mod removal;
pub(crate) mod reverse;
mod rival;
mod run;
mod support;

use std::any::Any;
use std::fmt::Debug;

pub use crate::queue::Queue;
pub(crate) use journal::Timeline;
pub use journal::{Journal, net};
pub use meter::Meter;
pub use removal::Removable;
pub use rival::Rival;
pub use run::Run;
pub use support::Support;

use crate::{Relation, RowId, Tick, Window};

/// An algorithm and its settings, ready to start on any number of streams or groups.
pub trait Algorithm: Debug + Send + Sync + 'static {
    /// The algorithm's name on the command line and in errors.
    fn name(&self) -> &'static str;

    /// The queries that the algorithm takes. Others are refused before [`start`](Self::start) is called.
    fn support(&self) -> Support;

    /// An empty state. Each group gets one, so a state should stay small until it holds rows.
    fn start(&self, task: &Task) -> Box<dyn State>;

    /// An empty skyline for one group of a [`SkylineMap`](crate::SkylineMap), or `None` if the
    /// algorithm cannot remove rows. The relation has passed [`support`](Self::support).
    fn start_removable(&self, _relation: &Relation) -> Option<Box<dyn Removable>> {
        None
    }

    /// A function to call in place of [`start`](Self::start) for each named group of one skyline.
    /// Return one if the groups' states can share memory, and let the function own that memory.
    fn starter(&self, _task: &Task) -> Option<Starter> {
        None
    }

    /// The same algorithm, sharing long batches between two threads of the current rayon pool, or
    /// `None` if it cannot. The changes must be the same.
    fn on_two_threads(&self) -> Option<Box<dyn Algorithm>> {
        None
    }

    /// Whether a caller that wants only the last skyline, of rows that never expire, may find it by a
    /// search at rest instead. By default the algorithm itself runs, as one that is being compared must.
    fn yields_to_search_at_rest(&self) -> bool {
        false
    }
}

/// Makes empty states for one task. See [`Algorithm::starter`].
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

    fn on_two_threads(&self) -> Option<Box<dyn Algorithm>> {
        (**self).on_two_threads()
    }

    fn yields_to_search_at_rest(&self) -> bool {
        (**self).yields_to_search_at_rest()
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
    /// Whether the state is one group among perhaps very many, and so should keep its buffers small.
    pub grouped: bool,
    /// Where the state may count its work. The meter is off unless a benchmark has turned it on.
    pub meter: Meter,
}

/// The skyline of one group of rows.
///
/// A state reports to the [`Journal`] each row that enters or leaves, in any order. A row may enter
/// and leave within one step.
pub trait State: Any + Debug + Send + Sync {
    /// Takes a row that arrives at `now`. Every event up to and including `now` is done, the
    /// row expires after `now`, and its id is the greatest so far.
    fn insert(&mut self, now: Tick, row: Entry<'_>, journal: &mut Journal);

    /// Takes consecutive rows. Override this to pass over rows that change nothing. Each other row
    /// goes through [`Journal::arrive`], unless the state works out whole steps for
    /// [`Journal::record_step`]. Events after the last row that is reported may be left due.
    fn insert_run(&mut self, run: Run<'_>, journal: &mut Journal) {
        run.insert_row_by_row(self, journal);
    }

    /// As [`insert_run`](Self::insert_run), for keys that have not been checked for NaN. A state
    /// that spots NaN as it goes saves the batch one pass through memory.
    ///
    /// Returns whether the state took the run, which it must not do if a key holds NaN. It may
    /// decline for any reason. It must then have reported nothing, and changed no answer.
    fn try_insert_run(&mut self, _run: Run<'_>, _journal: &mut Journal) -> bool {
        false
    }

    /// Whether [`insert_run`](Self::insert_run) also takes one group's rows out of a batch, whose
    /// ids are then not consecutive. Otherwise a batch with groups is inserted row by row.
    ///
    /// Return `true` only if an arrival that changes the skyline always enters it, as in any
    /// skyline but a reverse one. The groups' changes are merged into steps by those arrivals.
    fn takes_runs_with_gaps(&self) -> bool {
        false
    }

    /// The next tick at which the state has work to do, or [`NEVER`](crate::NEVER). The tick may be
    /// earlier than the next change, but never later.
    fn next_event(&self) -> Tick;

    /// Does all the work that is due at `now`, which is the [next event](Self::next_event).
    fn advance(&mut self, now: Tick, journal: &mut Journal);

    /// Visits the rows on the skyline, in any order.
    fn members(&self, visit: &mut dyn FnMut(RowId));

    /// Visits each row that the state holds, once and in any order. No other row may ever enter,
    /// and the live rows among them must be enough to work out every future change.
    fn retained(&self, visit: &mut dyn FnMut(Entry<'_>));

    /// How many rows the state holds, in constant time. A group that holds none is dropped.
    fn retained_len(&self) -> usize;

    /// The row that stands in the way of a new row with this key. Every event up to and including
    /// `now` is done. The default makes a pass over the retained rows.
    fn rival(&self, relation: &Relation, now: Tick, key: &[f64]) -> Option<Rival> {
        rival::scan(self, relation, now, key)
    }

    /// Drops the rows that can never enter, if the state puts that work off. Every event up to
    /// and including `now` is done, and the skyline must not change.
    fn collect_garbage(&mut self, _now: Tick) {}

    /// Whether the state holds even the live rows that can never enter. A checkpoint records the
    /// answer, for [`Skyline::may_lack_rows_from`](crate::Skyline::may_lack_rows_from).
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
    /// The row's arrival number.
    pub id: RowId,
    /// The first tick at which the row is no longer live.
    pub expiry: Tick,
    /// The row's [key](Relation), which holds no NaN, but may hold infinities and `-0.0`.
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
