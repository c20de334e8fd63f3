//! The whole skyline at regular times or counts, in place of its changes.

use std::ops::Range;

use skyline_core::{RowId, Tick};
use skyline_text::Style;

use super::watch::Watch;
use crate::batch::{Batch, Withdrawal};
use crate::error::Error;
use crate::query::Query;
use crate::question::Length;
use crate::records::Record;

/// The most empty snapshots that are shown between two rows. A short interval could otherwise make a
/// long pause cost without bound.
const MOST_EMPTY: usize = 1000;

/// One row of a snapshot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Snapshot {
    /// When the snapshot is taken, as in an [`Event`](crate::Event).
    pub at: Tick,
    /// How the table writes its times.
    pub style: Option<Style>,
    /// The id of the row, or 0 if the snapshot is empty.
    pub row: RowId,
}

/// Pushes batches to a [`Watch`], and shows its skyline at each multiple of a count of arrivals or
/// of a time since 1970.
///
/// The snapshot at a given time includes all the rows of that time, so it is shown only once the
/// clock has passed that time.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Snapshots {
    /// The interval between snapshots.
    pub every: Length,
    /// The time of the latest row or withdrawal. A run that resumes from a checkpoint must restore
    /// this field.
    pub latest: Option<Tick>,
}

/// A batch that is being pushed to the watch in parts, between snapshots.
struct Playing<'a> {
    watch: &'a mut Watch,
    batch: &'a Batch,
    /// The rows and withdrawals that have been scanned, but not yet pushed to the watch.
    rows: Range<usize>,
    withdrawals: Range<usize>,
}

impl Snapshots {
    /// A schedule of snapshots at the interval `every`, of which none has been taken yet.
    ///
    /// # Errors
    /// The interval is 0, or it is a duration but the query has no time column.
    pub fn new(query: &Query, every: Length) -> Result<Self, Error> {
        match every {
            Length::Rows(0) | Length::Nanoseconds(0) => Err(Error::ZeroCount),
            Length::Nanoseconds(_) if query.time_column().is_none() => Err(Error::NoTime),
            _ => Ok(Self { every, latest: None }),
        }
    }

    /// Adds a batch, and shows each row of each snapshot that falls due. An empty snapshot is shown once,
    /// with no record.
    ///
    /// # Errors
    /// As [`Watch::push`], or `show` fails.
    pub fn push<E: From<Error>>(
        &mut self,
        watch: &mut Watch,
        batch: &Batch,
        mut show: impl FnMut(Snapshot, Option<&Record>) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut arrivals = watch.tally().arrivals;
        let mut playing = Playing { watch, batch, rows: 0..0, withdrawals: 0..0 };
        loop {
            let row = playing.rows.end;
            let withdrawal =
                batch.withdrawals.get(playing.withdrawals.end).filter(|it| it.after == row);
            if withdrawal.is_none() && row == batch.len() {
                return Ok(playing.catch_up(None)?);
            }
            let time = withdrawal.map_or(batch.time(row), |withdrawal| withdrawal.time);
            let mut empty = 0;
            while let Some(due) = self.next_time().filter(|&due| Some(due) < time) {
                playing.catch_up(Some(due))?;
                take(playing.watch, due, batch.time_style(), &mut show)?;
                let tally = playing.watch.tally();
                empty += usize::from(tally.members == 0);
                // With no row left, the snapshots up to the next row are all empty.
                self.latest =
                    if empty >= MOST_EMPTY && tally.retained == 0 { time } else { Some(due + 1) };
            }
            self.latest = self.latest.max(time);
            if withdrawal.is_some() {
                playing.withdrawals.end += 1;
                continue;
            }
            (playing.rows.end, arrivals) = (row + 1, arrivals + 1);
            if matches!(self.every, Length::Rows(count) if arrivals.is_multiple_of(count)) {
                playing.catch_up(None)?;
                let at = time.unwrap_or(arrivals as Tick);
                take(playing.watch, at, batch.time_style(), &mut show)?;
            }
        }
    }

    /// At the end of the input, shows the snapshot that is due at exactly the last row's time, if
    /// there is one.
    ///
    /// # Errors
    /// As [`push`](Self::push).
    pub fn finish<E: From<Error>>(
        &self,
        watch: &mut Watch,
        style: Option<Style>,
        mut show: impl FnMut(Snapshot, Option<&Record>) -> Result<(), E>,
    ) -> Result<(), E> {
        let due = self.next_time().filter(|&due| Some(due) == self.latest);
        due.map_or(Ok(()), |due| take(watch, due, style, &mut show))
    }

    fn next_time(&self) -> Option<Tick> {
        let (Length::Nanoseconds(every), Some(latest)) = (self.every, self.latest) else {
            return None;
        };
        let short_by = (-i128::from(latest)).rem_euclid(every.into());
        (i128::from(latest) + short_by).try_into().ok()
    }
}

impl Playing<'_> {
    /// Pushes the scanned rows and withdrawals to the watch, and then moves its clock to `time`, if
    /// given.
    fn catch_up(&mut self, time: Option<Tick>) -> Result<(), Error> {
        let mut part =
            self.batch.part(self.rows.clone(), &self.batch.withdrawals[self.withdrawals.clone()]);
        let clock = Withdrawal { after: self.rows.len(), time, key: [].into() };
        part.withdrawals.extend(time.and(Some(clock)));
        (self.rows.start, self.withdrawals.start) = (self.rows.end, self.withdrawals.end);
        self.watch.advance(part, false)
    }
}

fn take<E: From<Error>>(
    watch: &mut Watch,
    at: Tick,
    style: Option<Style>,
    show: &mut impl FnMut(Snapshot, Option<&Record>) -> Result<(), E>,
) -> Result<(), E> {
    if watch.tally().members == 0 {
        return show(Snapshot { at, style, row: 0 }, None);
    }
    watch.members()?.try_for_each(|(row, record)| show(Snapshot { at, style, row }, Some(record)))
}
