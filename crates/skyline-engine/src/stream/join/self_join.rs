//! The first half of a join, in which a batch's rows are compared with each other.

use skyline_core::algorithm::Run;
use skyline_core::{NEVER, Tick};

use crate::guards::Guards;
use crate::guards::chunks::Chunks;
use crate::guards::screen::Pass;
use crate::index::Search;
use crate::kernel::keys::Space;
use crate::stream::candidates::schedule::Life;
use crate::stream::epoch::{PLACED, Waiting};
use crate::stream::join::bulk_insert::{BulkInsert, NewRow};
use crate::stream::join::sweep::{Survivor, Sweep};
use crate::stream::join::sweep_limit::SweepLimit;

#[derive(Debug)]
pub(crate) struct SelfJoin {
    chunks: Chunks,
    forward: Sweep,
    backward: Sweep,
    backward_guards: Guards,
}

impl SelfJoin {
    pub(crate) fn new(space: &Space) -> Self {
        Self {
            chunks: Chunks::default(),
            forward: Sweep::new(space),
            backward: Sweep::new(space),
            backward_guards: Guards::new(space.tuning.level, space.relation.clone()),
        }
    }

    /// Fills `bulk` with the rows of a run that may be on the skyline before a younger row
    /// beats them, and the rows that no younger row beats. Returns false on a NaN, or if a sweep
    /// exceeds its budget of false hits.
    pub(crate) fn of_run(
        &mut self,
        space: &Space,
        guards: &mut Guards,
        limit: &mut SweepLimit,
        run: &Run<'_>,
        bulk: &mut BulkInsert,
    ) -> bool {
        let Self { chunks, forward, backward, backward_guards } = self;
        let (keys, budget) = (run.keys(0..run.len()), limit.budget(run.len()));
        guards.keep_until(run.time(run.len() - 1) + 1);
        guards.recentre(keys);
        forward.clear();
        backward.clear();
        // If nothing expires, a row that an older row beats can never enter, so no backward sweep
        // is needed.
        let is_endless = run.entry(0).expiry == NEVER;
        let pass = if is_endless { Pass::Forward } else { Pass::ForwardSaving };
        let mut is_swept =
            forward.passed.screen(space, keys, pass, chunks, guards, &|row| run.entry(row).expiry)
                && forward.resolve(space, budget);
        if is_swept && !is_endless {
            backward_guards.clear();
            backward_guards.recentre(guards.origin());
            backward.passed.screen(
                space,
                keys,
                Pass::BackwardReusing,
                chunks,
                backward_guards,
                &|_| NEVER,
            );
            is_swept = backward.resolve(space, budget);
        }
        limit.learn(run.len(), forward.false_hits().max(backward.false_hits()));
        if is_swept {
            self.merge(run, is_endless, bulk);
        } else {
            // The run is not taken, so drop the guards: some may be rows of this run.
            guards.clear();
        }
        is_swept
    }

    /// Lists the survivors of both sweeps in order of arrival.
    fn merge(&self, run: &Run<'_>, is_endless: bool, bulk: &mut BulkInsert) {
        let Self { forward, backward, .. } = self;
        bulk.clear(forward.passed.rows.len().max(backward.passed.rows.len()));
        let mut list = |sweep: &Sweep,
                        survivor: Survivor,
                        older: Option<u32>,
                        younger: Option<u32>| {
            let entry = run.entry(survivor.row as usize);
            let life = Life { expiry: entry.expiry, id: entry.id };
            let wake = older.map_or(Tick::MIN, |older| run.entry(older as usize).expiry);
            let enough = younger.map_or(life.expiry, |younger| run.time(younger as usize) + 1);
            let new_row =
                NewRow { life, position: survivor.row, class: survivor.class, beaten_by: younger };
            bulk.push(sweep.key(survivor), new_row, Search { wake, enough }, older.is_none());
        };
        let mut kept = backward.survivors().rev().peekable();
        for passing in
            forward.survivors().filter(|passing| is_endless || passing.beaten_by.is_some())
        {
            while let Some(survivor) = kept.next_if(|survivor| survivor.row < passing.row) {
                list(backward, survivor, survivor.beaten_by, None);
            }
            list(forward, passing, None, passing.beaten_by);
        }
        kept.for_each(|survivor| list(backward, survivor, survivor.beaten_by, None));
    }

    /// Fills `bulk` with the waiting rows that no longer-lived row beats. Returns false if the
    /// sweep exceeds its budget of false hits.
    pub(crate) fn of_epoch(
        &mut self,
        space: &Space,
        limit: &mut SweepLimit,
        waiting: Waiting<'_>,
        bulk: &mut BulkInsert,
    ) -> bool {
        let Self { chunks, backward, backward_guards, .. } = self;
        let Waiting { rows, keys, floor, .. } = waiting;
        backward_guards.clear();
        backward_guards.recentre(&keys[keys.len() - space.width()..]);
        backward.clear();
        backward.passed.screen(space, keys, Pass::Backward, chunks, backward_guards, &|_| NEVER);
        let is_swept = backward.resolve(space, limit.budget(rows.len()));
        limit.learn(rows.len(), backward.false_hits());
        if !is_swept {
            return false;
        }
        bulk.clear(backward.passed.rows.len());
        for survivor in
            backward.survivors().rev().filter(|survivor| rows[survivor.row as usize].id != PLACED)
        {
            let Survivor { row: position, class, beaten_by: older, .. } = survivor;
            let life = rows[position as usize];
            let search = Search {
                wake: older.map_or(floor, |older| rows[older as usize].expiry),
                enough: life.expiry,
            };
            bulk.push(
                backward.key(survivor),
                NewRow { life, position, class, beaten_by: None },
                search,
                older.is_none(),
            );
        }
        true
    }
}
