//! Decides which rows of a run are joined, and on how many threads. No choice here changes an answer.

use skyline_core::algorithm::Run;
use skyline_core::{NEVER, RowId};

use crate::threads::Threads;
use crate::tuning::Tuning;

/// The longest join, and one long enough to pay on any stream, as multiples of the shortest.
const LONGEST: usize = 64;
const LONG: usize = 32;

/// Percentages of arrivals that search the index: from the first, a second thread pays, and from
/// the second, even short joins do.
const MODERATE: u64 = 6;
const HEAVY: u64 = 25;

/// Two threads overlap the halves of successive joins, which pays from this many joins on.
const OVERLAPS: usize = 4;

/// The share of the latest arrivals that had to search the index.
#[derive(Debug, Default)]
pub(crate) struct Load {
    percent: u64,
    /// The arrival and the count of searches when that was worked out.
    mark: (RowId, u64),
}

impl Load {
    pub(crate) fn update(&mut self, arrival: RowId, searches: u64) {
        let arrivals = arrival.saturating_sub(self.mark.0);
        if arrivals >= 16 {
            *self = Self {
                percent: 100 * (searches - self.mark.1) / arrivals,
                mark: (arrival, searches),
            };
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Plan {
    /// The shortest join. `None` if rows expire out of order, and cannot be joined.
    least: Option<usize>,
    load: u64,
    threads: Threads,
}

impl Plan {
    #[inline]
    pub(crate) fn new(tuning: Tuning, expires_in_order: bool, load: &Load) -> Self {
        Self {
            least: expires_in_order.then_some(tuning.least_join as usize),
            load: load.percent,
            threads: tuning.threads,
        }
    }

    /// How many rows of a run, from `start` on, one join should take. They all arrive before the
    /// first expires.
    ///
    /// A join indexes every row that no younger one of its batch beats, so on a light stream a
    /// batch that is much shorter than an epoch is better added to the epoch.
    #[inline]
    pub(crate) fn batch(self, run: &Run<'_>, start: usize) -> usize {
        let Some(least) = self.least.filter(|least| start + least <= run.len()) else { return 0 };
        let (now, expiry) = (run.time(start), run.entry(start).expiry);
        if run.time(start + least - 1) >= expiry {
            return 0;
        }
        let rows = (run.arriving_before(expiry) - start).min(LONGEST * least);
        let lasts =
            expiry == NEVER || run.time(start + rows - 1).abs_diff(now) >= expiry.abs_diff(now) / 8;
        if lasts || rows >= LONG * least || self.load >= HEAVY { rows } else { 0 }
    }

    /// As [`Self::batch`], but short enough that the run gives two threads some joins to overlap.
    pub(crate) fn shared_batch(self, run: &Run<'_>, start: usize) -> usize {
        self.batch(run, start).min(if self.load >= HEAVY {
            run.len().div_ceil(OVERLAPS)
        } else {
            run.len()
        })
    }

    /// The threads to take a run on, if it is worth more than one.
    pub(crate) fn threads(self, run: &Run<'_>) -> Option<Threads> {
        let is_large = self.load >= MODERATE
            && run.len() > LONGEST * self.least?
            && self.shared_batch(run, 0) <= run.len().div_ceil(OVERLAPS);
        Some(self.threads.only_if(is_large)).filter(|&threads| threads != Threads::One)
    }
}
