//! The engine's state: guards and an epoch in front, and the roster behind them.

use skyline_core::algorithm::{Entry, Journal, Run, State, Task};
use skyline_core::{NEVER, RowId, Tick, Window};

use crate::epoch::{Epoch, Position};
use crate::roster::Roster;
use crate::tuning::Tuning;

#[derive(Debug)]
pub(crate) struct Live {
    task: Task,
    tuning: Tuning,
    /// Arrivals still to go before there are epochs. `None` if they would be too short to pay.
    warming_up: Option<u32>,
    epoch: Option<Box<Epoch>>,
    pub(crate) roster: Roster,
}

impl Live {
    pub(crate) fn new(task: &Task, tuning: Tuning) -> Self {
        let tiny = matches!(task.window, Window::Count(rows) if rows < tuning.warm_up.into());
        Self {
            task: task.clone(),
            tuning,
            warming_up: (!tiny).then_some(tuning.warm_up),
            epoch: None,
            roster: Roster::new(task.relation.clone(), task.window.expires_in_order(), tuning),
        }
    }

    /// Takes a row that got past the guards. If they could have stopped it, they learn how.
    fn place(&mut self, now: Tick, row: Entry<'_>, position: Position, journal: &mut Journal) {
        let witness = self.roster.arrive(now, row, journal);
        let Some(epoch) = &mut self.epoch else { return };
        epoch.mark_placed(position);
        let lasting = |&(_, expiry): &(&[f64], Tick)| expiry >= epoch.deadline();
        if let Some((key, expiry)) =
            witness.filter(lasting).or(Some((row.key, row.expiry)).filter(lasting))
        {
            epoch.guards.offer(key, expiry);
        }
    }

    fn close_epoch(&mut self, now: Tick) {
        if let Some(epoch) = &mut self.epoch {
            epoch.close(|row| self.roster.take_beaten(now, row));
        }
    }
}

impl State for Live {
    fn insert(&mut self, now: Tick, row: Entry<'_>, journal: &mut Journal) {
        self.roster.go_on_sifting(1);
        if self.epoch.as_ref().is_some_and(|epoch| epoch.is_full()) {
            self.close_epoch(now);
        }
        let Some(epoch) = &mut self.epoch else {
            self.roster.arrive(now, row, journal);
            match &mut self.warming_up {
                Some(0) => self.epoch = Some(Box::new(Epoch::new(&self.task, self.tuning))),
                Some(to_go) => *to_go -= 1,
                None => {}
            }
            return;
        };
        epoch.open(now, row);
        let position = epoch.append(row);
        if !epoch.guards.stop(row.key) {
            self.place(now, row, position, journal);
        }
    }

    fn insert_run(&mut self, run: Run<'_>, journal: &mut Journal) {
        let mut start = 0;
        while start < run.len() {
            let Some(mut stretch) = self.epoch.as_mut().and_then(|epoch| epoch.begin(&run, start))
            else {
                // A single row goes the long way, which ends and starts epochs.
                let (now, row) = (run.time(start), run.entry(start));
                journal.arrive(self, now, row.id, |live, journal| live.insert(now, row, journal));
                start += 1;
                continue;
            };
            while let Some((index, position)) =
                self.epoch.as_mut().and_then(|epoch| epoch.next_past(&run, &mut stretch))
            {
                let (now, row) = (run.time(index), run.entry(index));
                journal.arrive(self, now, row.id, |live, journal| {
                    live.place(now, row, position, journal)
                });
            }
            self.roster.go_on_sifting(stretch.rows.len());
            start = stretch.rows.end;
        }
    }

    #[inline]
    fn next_event(&self) -> Tick {
        self.roster.next_alarm().min(self.epoch.as_ref().map_or(NEVER, |epoch| epoch.deadline()))
    }

    fn advance(&mut self, now: Tick, journal: &mut Journal) {
        // The epoch goes first, while the guards that stopped its rows are still on the roster.
        if self.epoch.as_ref().is_some_and(|epoch| epoch.deadline() <= now) {
            self.close_epoch(now);
        }
        self.roster.advance(now, journal);
    }

    fn members(&self, visit: &mut dyn FnMut(RowId)) {
        self.roster.members().for_each(visit);
    }

    fn retained(&self, visit: &mut dyn FnMut(Entry<'_>)) {
        self.roster
            .rows()
            .chain(self.epoch.iter().flat_map(|epoch| epoch.waiting()))
            .for_each(visit);
    }

    fn retained_len(&self) -> usize {
        self.roster.len() + self.epoch.as_ref().map_or(0, |epoch| epoch.waiting_len())
    }

    fn collect_garbage(&mut self, now: Tick) {
        self.close_epoch(now);
        self.roster.sift_at_once();
    }

    fn counters(&self, report: &mut dyn FnMut(&'static str, u64)) {
        report("searches", self.roster.searches);
    }
}
