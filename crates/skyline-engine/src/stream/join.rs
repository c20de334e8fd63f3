//! Joins, which process many arrivals at once.
//!
//! Where rows expire in order, two other rows fix all of a row's changes: the youngest older row
//! that beats it, and the first younger row that beats it. The row is on the skyline from the
//! former's expiry, or its own arrival, until the latter's arrival, or its own expiry. Two sweeps
//! find those rows within a batch, and two queries of the index find them between the batch and the
//! candidates.
//!
//! The sweeps need nothing from the candidates. So one thread can sweep the next batch while
//! another takes this one to the index.

mod block;
mod bulk_insert;
mod changes;
mod index_join;
pub(super) mod plan;
mod self_join;
mod sweep;
pub(super) mod sweep_limit;

use skyline_core::algorithm::{Journal, Run};

use crate::guards::Guards;
use crate::kernel::keys::Space;
use crate::kernel::threads::Threads;
use crate::stream::candidates::Candidates;
use crate::stream::epoch::Waiting;
use crate::stream::join::bulk_insert::BulkInsert;
use crate::stream::join::index_join::IndexJoin;
use crate::stream::join::self_join::SelfJoin;
use crate::stream::join::sweep_limit::SweepLimit;

/// The memory that joins work in. Nothing in it outlasts a call.
#[derive(Debug)]
pub(crate) struct Join {
    self_join: SelfJoin,
    index_join: IndexJoin,
    /// The survivors of one batch's sweeps, and of the next batch's.
    bulk: [BulkInsert; 2],
}

/// What a join reads and changes.
pub(crate) struct Parts<'a> {
    pub(crate) candidates: &'a mut Candidates,
    pub(crate) guards: &'a mut Guards,
    pub(crate) limit: &'a mut SweepLimit,
}

impl Join {
    pub(crate) fn new(space: &Space) -> Self {
        let bulk = [BulkInsert::new(space), BulkInsert::new(space)];
        Self { self_join: SelfJoin::new(space), index_join: IndexJoin::new(space), bulk }
    }

    /// Joins a run whose rows all arrive before any of them expires, and plays every event up to
    /// the last arrival. Takes no row and returns false if a key holds NaN, or if a sweep has too
    /// many false hits. In the latter case the sweep limit is lowered.
    pub(crate) fn take(&mut self, parts: Parts<'_>, run: &Run<'_>, journal: &mut Journal) -> bool {
        let (Parts { candidates, guards, limit }, bulk) = (parts, &mut self.bulk[0]);
        let is_swept = self.self_join.of_run(&candidates.space, guards, limit, run, bulk);
        if is_swept {
            self.index_join.of_run(candidates, bulk, run, journal);
        }
        is_swept
    }

    /// Joins the start of a run that holds no NaN, on two threads. `batch` says how many rows one
    /// join may take from a given position, and joining stops when it says zero. Returns how many
    /// rows were taken.
    pub(crate) fn take_overlapped(
        &mut self,
        parts: Parts<'_>,
        run: &Run<'_>,
        batch: impl Fn(usize) -> usize + Sync,
        threads: Threads,
        journal: &mut Journal,
    ) -> usize {
        let Parts { candidates, guards, limit } = parts;
        let Self { self_join, index_join, bulk: [swept, next] } = self;
        let space = candidates.space.clone();
        let mut sweep = |start: usize, bulk: &mut BulkInsert| loop {
            let rows = start..start + batch(start).min(limit.rows);
            if rows.is_empty()
                || self_join.of_run(&space, guards, limit, &run.part(rows.clone()), bulk)
            {
                return rows;
            }
        };
        threads.enter(|| {
            let mut rows = sweep(0, swept);
            while !rows.is_empty() {
                let finish =
                    || index_join.of_run(candidates, swept, &run.part(rows.clone()), journal);
                rows = threads.both(finish, || sweep(rows.end, next)).1;
                std::mem::swap(swept, next);
            }
            rows.end
        })
    }

    /// Makes candidates of an epoch's rows, with no change to the skyline. Returns how many rows
    /// survived their sweep, or `None` if the sweep had too many false hits and must be retried
    /// shorter.
    pub(crate) fn absorb(
        &mut self,
        candidates: &mut Candidates,
        limit: &mut SweepLimit,
        waiting: Waiting<'_>,
    ) -> Option<usize> {
        let bulk = &mut self.bulk[0];
        self.self_join.of_epoch(&candidates.space, limit, waiting, bulk).then(|| {
            self.index_join.of_epoch(candidates, bulk, waiting.is_complete);
            bulk.rows.len()
        })
    }
}
