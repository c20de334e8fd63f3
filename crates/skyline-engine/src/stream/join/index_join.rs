//! The second half of a join, in which the survivors of a batch's sweeps are compared with the
//! candidates in the index.

use skyline_core::algorithm::{Journal, Run};

use crate::index::{QueryBuffers, Victim};
use crate::kernel::keys::Space;
use crate::stream::candidates::Candidates;
use crate::stream::join::bulk_insert::BulkInsert;
use crate::stream::join::changes::Changes;

#[derive(Debug)]
pub(crate) struct IndexJoin {
    buffers: QueryBuffers,
    victims: Vec<Victim>,
    changes: Changes,
}

impl IndexJoin {
    pub(crate) fn new(space: &Space) -> Self {
        Self { buffers: QueryBuffers::new(space), victims: Vec::new(), changes: Changes::default() }
    }

    /// Records every change up to a run's last arrival, moves the candidates' clock to that
    /// arrival, and indexes the new rows that are to be kept.
    pub(crate) fn of_run(
        &mut self,
        candidates: &mut Candidates,
        bulk: &mut BulkInsert,
        run: &Run<'_>,
        journal: &mut Journal,
    ) {
        self.query(candidates, bulk, None);
        let (Self { victims, changes, .. }, Candidates { index, schedule, .. }) =
            (self, &mut *candidates);
        for &Victim { address, query, is_equal } in &*victims {
            if !is_equal && index.holds(address) {
                let (slot, younger) =
                    (index.get(address).1.slot, bulk.rows[query as usize].position);
                let wake = schedule.wake(slot);
                schedule.remove(slot, |row| changes.of_beaten_candidate(run, row, wake, younger));
                index.remove(address);
            }
        }
        index.clock = run.time(run.len() - 1);
        let gone = schedule
            .advance(index.clock, |tick, id, reason| changes.of_alarm(run, tick, id, reason));
        index.note_expiries(gone);
        for &number in &bulk.undominated {
            let (row, search) = (bulk.rows[number as usize], bulk.searches[number as usize]);
            changes.of_arrival(run, row.position, search.wake, row.beaten_by);
        }
        changes.record(run, journal);
        bulk.settle(candidates, victims);
    }

    /// Indexes an epoch's surviving rows. Unless the epoch `is_complete`, a candidate may beat a
    /// row for longer than the dominator that the sweep found, so every row must search the index.
    pub(crate) fn of_epoch(
        &mut self,
        candidates: &mut Candidates,
        bulk: &mut BulkInsert,
        is_complete: bool,
    ) {
        // The longest-lived new rows go first, so that their victims are deferred for longest.
        bulk.undominated.reverse();
        let all = (!is_complete).then(|| (0..bulk.rows.len() as u32).collect::<Vec<_>>());
        self.query(candidates, bulk, all.as_deref());
        let expiry_of = |new_row: u32| bulk.rows[new_row as usize].life.expiry;
        candidates.evict(&self.victims, expiry_of, |_| {
            if cfg!(test) {
                unreachable!("a beaten row beats no member");
            }
        });
        bulk.settle(candidates, &self.victims);
    }

    /// Runs both queries of the index. One finds the candidates that each undominated new row is
    /// the first to beat. The other finds until when candidates beat each of the `seekers`, which
    /// default to the undominated new rows.
    fn query(
        &mut self,
        candidates: &mut Candidates,
        bulk: &mut BulkInsert,
        seekers: Option<&[u32]>,
    ) {
        let Candidates { space, index, searches: count, .. } = candidates;
        let BulkInsert { keys, searches, undominated, .. } = bulk;
        index.flush(space);
        searches.iter_mut().for_each(|search| search.wake = search.wake.max(index.clock));
        *count += seekers.unwrap_or(undominated).len() as u64;
        let mut set = self.buffers.gather(space, index, keys, undominated);
        index.victims(space, &set, &mut self.victims);
        if let Some(seekers) = seekers {
            set = self.buffers.gather(space, index, keys, seekers);
        }
        index.search(space, &set, searches);
        index.scale.clone_from(&self.buffers.located.scale);
    }
}
