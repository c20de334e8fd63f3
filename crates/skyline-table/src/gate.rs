//! Decides which rows come too late, and which have a stray time.
//!
//! A *stray* time lies far after the times on both sides of it, as one with a mistyped year does.
//! Were it let in, it would expire the window and make every later row late.

use skyline_core::{Tick, Window};
use skyline_text::DAY;

use crate::place::Place;
use crate::problem::Problem;
use crate::query::Query;

/// Stands in for a line or row number in `Gate::latest`, when the time came with no row.
const CLOCK: u64 = u64::MAX;
const SHORTEST_LEAP: u64 = 30 * DAY as u64;

#[derive(Debug, PartialEq)]
pub(crate) enum Verdict {
    Pass,
    /// Only rows that have not come yet can tell whether the time is a stray.
    Wait,
    Refuse(Problem),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Gate {
    /// The latest time so far, and the line or row number where it occurred. The number is 0 if
    /// that was in an earlier table, and `CLOCK` if the time came with no row.
    pub(crate) latest: Option<(Tick, u64)>,
    /// Rows with a time before the watermark are too late.
    pub(crate) watermark: Option<Tick>,
    /// Rows up to this time do not wait for the rows after them.
    pub(crate) present: Option<Tick>,
    lateness: u64,
    /// A step in time that is longer than this is a *leap*.
    longest_step: u64,
}

impl Gate {
    pub(crate) fn new(query: &Query) -> Self {
        let window = if let Window::Time(length) = query.window { length } else { 0 };
        let lateness = query.question.lateness;
        let longest_step = SHORTEST_LEAP.max(window).max(lateness);
        Self { latest: None, watermark: None, present: None, lateness, longest_step }
    }

    #[inline]
    fn leaps(&self, from: Tick, to: Tick) -> bool {
        to > from.saturating_add_unsigned(self.longest_step)
    }

    /// Whether a time passes whatever the rows after it are.
    #[inline]
    pub(crate) fn is_ordinary(&self, time: Tick) -> bool {
        Some(time) >= self.watermark
            && self.latest.is_some_and(|(latest, _)| !self.leaps(latest, time))
    }

    /// Judges a row's time. `later` has the times of the rows after it, as far as they have come.
    pub(crate) fn judge(
        &self,
        time: Tick,
        place: Place,
        mut later: impl Iterator<Item = Tick>,
    ) -> Verdict {
        let (neighbours, present) = match self.latest {
            _ if self.is_ordinary(time) => return Verdict::Pass,
            Some((latest, number)) if Some(time) < self.watermark => {
                let by = latest.abs_diff(time);
                return Verdict::Refuse(match number {
                    CLOCK => Problem::BehindClock { by },
                    _ => Problem::Late {
                        by,
                        behind: (number > 0).then(|| place.with_number(number)),
                        within_lateness: by <= self.lateness,
                    },
                });
            }
            Some(_) => (1, self.present),
            // Every stream has a first row, and local times are often some hours ahead of UTC.
            None => (2, self.present.map(|now| now.saturating_add(DAY as Tick))),
        };
        for _ in 0..neighbours {
            match later.next() {
                Some(next) if self.leaps(next, time) => {}
                None if Some(time) > present => return Verdict::Wait,
                _ => return Verdict::Pass,
            }
        }
        Verdict::Refuse(Problem::Stray)
    }

    /// Notes the time of a row that has passed.
    #[inline]
    pub(crate) fn admit(&mut self, time: Tick, place: Place) {
        if self.latest.is_none_or(|(latest, _)| time >= latest) {
            self.latest = Some((time, place.number()));
        }
        self.watermark = self.watermark.max(Some(time.saturating_sub_unsigned(self.lateness)));
    }

    /// Notes a time that has come with no row.
    pub(crate) fn advance(&mut self, time: Tick) {
        self.admit(time, Place::Row(CLOCK));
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
