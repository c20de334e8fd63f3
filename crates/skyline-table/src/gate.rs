//! Decides which rows come too late.

use skyline_core::Tick;

use crate::place::Place;
use crate::problem::Problem;

/// Stands in for a line or row number in `Gate::latest`, when the time came with no row.
const CLOCK: u64 = u64::MAX;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Gate {
    /// The latest time so far, and the line or row number where it occurred. The number is 0 if
    /// that was in an earlier table, and `CLOCK` if the time came with no row.
    pub(crate) latest: Option<(Tick, u64)>,
    /// Rows with a time before the watermark are too late.
    pub(crate) watermark: Option<Tick>,
}

impl Gate {
    #[inline]
    pub(crate) fn check(&self, time: Tick, place: Place, lateness: u64) -> Result<(), Problem> {
        match self.latest {
            Some((latest, CLOCK)) if Some(time) < self.watermark => {
                Err(Problem::BehindClock { by: latest.abs_diff(time) })
            }
            Some((latest, number)) if Some(time) < self.watermark => Err(Problem::Late {
                by: latest.abs_diff(time),
                behind: (number > 0).then(|| place.with_number(number)),
                within_lateness: latest.abs_diff(time) <= lateness,
            }),
            _ => Ok(()),
        }
    }

    /// Notes the time of a row that has passed the check.
    #[inline]
    pub(crate) fn admit(&mut self, time: Tick, place: Place, lateness: u64) {
        if self.latest.is_none_or(|(latest, _)| time >= latest) {
            self.latest = Some((time, place.number()));
        }
        self.watermark = self.watermark.max(Some(time.saturating_sub_unsigned(lateness)));
    }

    /// Notes a time that has come with no row.
    pub(crate) fn advance(&mut self, time: Tick, lateness: u64) {
        self.admit(time, Place::Row(CLOCK), lateness);
    }

    pub(crate) fn begin_table(&mut self) {
        self.latest =
            self.latest.map(|(time, number)| (time, if number == CLOCK { CLOCK } else { 0 }));
    }

    /// Moves the watermark to the latest time, at the end of the input, so that every held row can
    /// be released.
    pub(crate) fn close(&mut self) {
        self.watermark = self.latest.map(|(time, _)| time);
    }
}
