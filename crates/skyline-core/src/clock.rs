//! Turns every kind of window into one thing: an arrival tick and an expiry tick for each row.

use std::ops::Range;

use crate::algorithm::Run;
use crate::{Batch, Error, NEVER, Relation, RowId, Tick, Window};

/// Leaves room for 2^62 arrivals, so a count window that starts can never overflow.
const LONGEST_COUNT: u64 = 1 << 62;

/// The clock is `Copy` so that a batch can be tried on a spare clock before anything changes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Clock {
    pub(crate) window: Window,
    pub(crate) now: Tick,
    pub(crate) arrivals: RowId,
}

impl Clock {
    pub(crate) fn new(window: Window) -> Result<Self, Error> {
        match window {
            _ if window.length() == Some(0) => Err(Error::ZeroWindow),
            Window::Count(length) | Window::CountPerGroup(length) if length > LONGEST_COUNT => {
                Err(Error::TickOverflow { time: 1, length })
            }
            _ => {
                Ok(Self { window, now: if window.is_timed() { Tick::MIN } else { 0 }, arrivals: 0 })
            }
        }
    }

    /// Moves on to the next row's arrival and returns its expiry. An error changes nothing.
    #[inline]
    pub(crate) fn admit(&mut self, time: Option<Tick>, until: Option<Tick>) -> Result<Tick, Error> {
        let time = match time {
            Some(time) => self.check_time(time)?,
            None if self.window.is_timed() => return Err(Error::MissingTime),
            None => self.now + 1,
        };
        let expiry = self.window.expiry(time, until);
        match self.window {
            Window::PerRow => {}
            _ if until.is_some() => return Err(Error::UnexpectedExpiry),
            Window::Count(length) | Window::CountPerGroup(length) | Window::Time(length)
                if expiry == NEVER =>
            {
                return Err(Error::TickOverflow { time, length });
            }
            _ => {}
        }
        if expiry <= time {
            return Err(Error::ExpiryNotAfterArrival { time, expiry });
        }
        self.now = time;
        self.arrivals += 1;
        Ok(expiry)
    }

    pub(crate) fn advance(&mut self, time: Tick) -> Result<(), Error> {
        self.now = self.check_time(time)?;
        Ok(())
    }

    #[inline]
    fn check_time(&self, time: Tick) -> Result<Tick, Error> {
        if !self.window.is_timed() {
            Err(Error::UnexpectedTime)
        } else if time < self.now {
            Err(Error::TimeBackwards { time, now: self.now })
        } else {
            Ok(time)
        }
    }

    /// Checks all of a batch, and returns the number of its rows.
    pub(crate) fn check_whole(
        self,
        batch: &Batch<'_>,
        relation: &Relation,
    ) -> Result<usize, Error> {
        let rows = batch.values.len() / relation.width();
        relation.check_rows(batch.values)?;
        batch.check_lengths(rows)?;
        self.check_batch(batch, rows).map(|()| rows)
    }

    /// Whether every row of the batch would be admitted.
    pub(crate) fn check_batch(mut self, batch: &Batch<'_>, rows: usize) -> Result<(), Error> {
        // In a time window, times that are in order can be wrong only at either end.
        if let (Window::Time(_), Some(times @ [first, .., last]), None) =
            (self.window, batch.times, batch.expiries)
            && times.is_sorted()
            && let mut trial = self
            && [first, last].iter().all(|&&time| trial.admit(Some(time), None).is_ok())
        {
            return Ok(());
        }
        // If the clock only counts arrivals, every row is admitted or refused as the first is.
        let to_check = if self.window.is_timed() { rows } else { rows.min(1) };
        for index in 0..to_check {
            let time = batch.times.map(|times| times[index]);
            let until = batch.expiries.map(|expiries| expiries[index]);
            self.admit(time, until).map_err(|error| error.in_batch(index))?;
        }
        Ok(())
    }

    /// Admits some rows of a batch that has been checked, given their keys.
    pub(crate) fn admit_checked<'a>(
        &mut self,
        batch: &Batch<'a>,
        rows: Range<usize>,
        keys: &'a [f64],
    ) -> Run<'a> {
        let run = Run {
            first: self.arrivals as Tick + 1,
            is_timed: batch.times.is_some(),
            len: rows.len(),
            width: keys.len() / rows.len(),
            keys,
            ids: None,
            times: batch.times.map(|times| &times[rows.clone()]),
            expiries: batch.expiries.map(|expiries| &expiries[rows.clone()]),
            life: self.window.length(),
        };
        self.now = run.time(run.len - 1);
        self.arrivals += run.len as u64;
        run
    }
}
