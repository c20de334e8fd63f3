//! The second half of a join, in which the survivors of a batch's sweeps are compared with the
//! candidates in the index.

use skyline_core::algorithm::{Journal, Run};

use crate::candidates::Candidates;
use crate::changes::Changes;
use crate::index::{QueryBuffers, Victim};
use crate::keys::Space;
use crate::newcomers::Newcomers;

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
    /// arrival, and indexes the newcomers that are to be kept.
    pub(crate) fn of_run(
        &mut self,
        candidates: &mut Candidates,
        newcomers: &mut Newcomers,
        run: &Run<'_>,
        journal: &mut Journal,
    ) {
        self.query(candidates, newcomers, None);
        let (Self { victims, changes, .. }, Candidates { index, schedule, .. }) =
            (self, &mut *candidates);
        for &Victim { address, query, is_equal } in &*victims {
            if !is_equal && index.holds(address) {
                let (slot, younger) =
                    (index.get(address).1.slot, newcomers.rows[query as usize].position);
                let wake = schedule.wake(slot);
                schedule.remove(slot, |row| changes.of_beaten_candidate(run, row, wake, younger));
                index.remove(address);
            }
        }
        index.clock = run.time(run.len() - 1);
        let gone = schedule
            .advance(index.clock, |tick, id, reason| changes.of_alarm(run, tick, id, reason));
        index.note_expiries(gone);
        for &number in &newcomers.undominated {
            let (row, search) =
                (newcomers.rows[number as usize], newcomers.searches[number as usize]);
            changes.of_arrival(run, row.position, search.wake, row.beaten_by);
        }
        changes.record(run, journal);
        newcomers.settle(candidates, victims);
    }

    /// Indexes an epoch's surviving rows. Unless the epoch `is_complete`, a candidate may beat a
    /// row for longer than the dominator that the sweep found, so every row must search the index.
    pub(crate) fn of_epoch(
        &mut self,
        candidates: &mut Candidates,
        newcomers: &mut Newcomers,
        is_complete: bool,
    ) {
        // The longest-lived newcomers go first, so that their victims are shelved for longest.
        newcomers.undominated.reverse();
        let all = (!is_complete).then(|| (0..newcomers.rows.len() as u32).collect::<Vec<_>>());
        self.query(candidates, newcomers, all.as_deref());
        let expiry_of = |newcomer: u32| newcomers.rows[newcomer as usize].life.expiry;
        candidates.evict(&self.victims, expiry_of, |_| {
            if cfg!(test) {
                unreachable!("a beaten row beats no member");
            }
        });
        newcomers.settle(candidates, &self.victims);
    }

    /// Runs both queries of the index. One finds the candidates that each undominated newcomer is
    /// the first to beat. The other finds until when candidates beat each of the `seekers`, which
    /// default to the undominated newcomers.
    fn query(
        &mut self,
        candidates: &mut Candidates,
        newcomers: &mut Newcomers,
        seekers: Option<&[u32]>,
    ) {
        let Candidates { space, index, searches: count, .. } = candidates;
        let Newcomers { keys, searches, undominated, .. } = newcomers;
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
