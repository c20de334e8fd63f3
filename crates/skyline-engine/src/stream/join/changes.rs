//! Turns each row's stay on the skyline, as a join finds it, into changes in their proper order.

use skyline_core::algorithm::{Journal, Run};
use skyline_core::{Reason, RowId, Tick};

use crate::kernel::simd::counting_sort;
use crate::stream::candidates::schedule::Life;

/// The position of a step in time, by which changes are sorted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Moment {
    /// `2 * n + 1` for the step in which row `n` of the run arrives, and `2 * n` for the steps
    /// between that arrival and the one before it.
    rank: u32,
    tick: Tick,
}

impl Moment {
    #[inline]
    fn of_arrival(run: &Run<'_>, row: u32) -> Self {
        Self { rank: 2 * row + 1, tick: run.time(row as usize) }
    }

    /// In a count window, an expiry shares its step with the arrival that causes it.
    #[inline]
    fn of_expiry(run: &Run<'_>, tick: Tick) -> Self {
        Self { rank: 2 * run.arriving_before(tick) as u32 + u32::from(!run.is_timed()), tick }
    }
}

#[derive(Clone, Copy, Debug)]
struct Event {
    moment: Moment,
    row: RowId,
    reason: Reason,
}

#[derive(Debug, Default)]
pub(crate) struct Changes {
    events: Vec<Event>,
    sorted: Vec<Event>,
}

impl Changes {
    #[inline]
    pub(crate) fn of_alarm(&mut self, run: &Run<'_>, tick: Tick, row: RowId, reason: Reason) {
        self.events.push(Event { moment: Moment::of_expiry(run, tick), row, reason });
    }

    /// Notes the changes of the run's row at `position`. Older rows beat it until `wake`, and
    /// `younger` is the position of the first younger row that beats it.
    #[inline]
    pub(crate) fn of_arrival(
        &mut self,
        run: &Run<'_>,
        position: u32,
        wake: Tick,
        younger: Option<u32>,
    ) {
        if wake > run.time(younger.map_or(run.len() - 1, |younger| younger as usize)) {
            return;
        }
        let (row, arrival) = (run.entry(position as usize).id, Moment::of_arrival(run, position));
        let enter = if wake <= arrival.tick {
            Event { moment: arrival, row, reason: Reason::Arrived }
        } else {
            Event { moment: Moment::of_expiry(run, wake), row, reason: Reason::Promoted }
        };
        match younger {
            Some(younger) => self.stay(enter, Moment::of_arrival(run, younger), Reason::Dominated),
            None => self.events.push(enter),
        }
    }

    /// Notes the changes of a candidate that is beaten by the run's row at position `younger`.
    /// `wake` is `None` if the candidate is a member.
    #[inline]
    pub(crate) fn of_beaten_candidate(
        &mut self,
        run: &Run<'_>,
        row: Life,
        wake: Option<Tick>,
        younger: u32,
    ) {
        let beaten = Moment::of_arrival(run, younger);
        if wake.is_some_and(|wake| wake > beaten.tick) {
            return;
        }
        let (moment, reason) = if row.expiry <= beaten.tick {
            (Moment::of_expiry(run, row.expiry), Reason::Expired)
        } else {
            (beaten, Reason::Dominated)
        };
        match wake {
            Some(wake) => {
                let enter = Event {
                    moment: Moment::of_expiry(run, wake),
                    row: row.id,
                    reason: Reason::Promoted,
                };
                self.stay(enter, moment, reason);
            }
            None => self.events.push(Event { moment, row: row.id, reason }),
        }
    }

    /// Notes that a row enters and then leaves at `moment`. A row that does both in one step makes
    /// no change.
    #[inline]
    fn stay(&mut self, enter: Event, moment: Moment, reason: Reason) {
        if enter.moment < moment {
            self.events.extend([enter, Event { moment, row: enter.row, reason }]);
        }
    }

    /// Sorts the changes into steps, and records those in the journal.
    pub(crate) fn record(&mut self, run: &Run<'_>, journal: &mut Journal) {
        self.sort(2 * run.len());
        for step in self.sorted.chunk_by(|a, b| a.moment == b.moment) {
            journal.record_step(
                step[0].moment.tick,
                step.iter().map(|event| (event.row, event.reason)),
            );
        }
        self.events.clear();
    }

    /// Sorts the events into `sorted`. A counting sort by `Moment::rank`, with a few buckets for
    /// each event, leaves little for the comparison sort to do.
    fn sort(&mut self, ranks: usize) {
        let shift = (ranks / (4 * self.events.len() + 1)).max(2).ilog2();
        let bucket = |event: &Event| (event.moment.rank >> shift) as usize;
        self.sorted.clone_from(&self.events);
        counting_sort(&self.events, &mut self.sorted, (ranks >> shift) + 1, bucket);
        for events in self.sorted.chunk_by_mut(|a, b| bucket(a) == bucket(b)) {
            events.sort_unstable_by_key(|event| (event.moment, event.reason.diff(), event.row));
        }
    }
}
