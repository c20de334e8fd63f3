//! Decides which rows of a run are joined, and on how many threads. No choice here changes an
//! answer.

use skyline_core::NEVER;
use skyline_core::algorithm::Run;

use crate::kernel::threads::Threads;
use crate::stream::context::Context;

/// The longest join, as a multiple of the shortest.
const LONGEST: usize = 64;

/// Pairs of a multiple and a percentage. A join pays if, for some pair, it is at least that
/// multiple of the shortest join, and at least that percentage of arrivals search the index.
const PAYING: [(usize, u64); 3] = [(1, 70), (4, 40), (32, 0)];

/// Percentages of arrivals that search the index. From `MODERATE` on a second thread pays, and from
/// `HEAVY` on the guards are of little use.
const MODERATE: u64 = 6;
const HEAVY: u64 = 25;

/// Two threads overlap the halves of successive joins, which pays if a run has at least this many
/// joins.
const OVERLAPS: usize = 4;

/// The share of the latest arrivals that had to search the index.
#[derive(Debug, Default)]
pub(crate) struct Load {
    percent: u64,
    /// The total number of searches when `percent` was last computed. `arrivals` counts from then.
    searches: u64,
    arrivals: u64,
}

impl Load {
    /// No load yet, when the total of searches does not start from zero.
    pub(crate) fn after(searches: u64) -> Self {
        Self { searches, ..Self::default() }
    }

    /// Counts more arrivals, given the total number of searches so far, and refreshes the
    /// percentage.
    pub(crate) fn update(&mut self, arrivals: usize, searches: u64) {
        self.arrivals += arrivals as u64;
        if self.arrivals >= 16 {
            let percent = 100 * (searches - self.searches) / self.arrivals;
            *self = Self { percent, searches, arrivals: 0 };
        }
    }

    pub(crate) fn is_heavy(&self) -> bool {
        self.percent >= HEAVY
    }

    pub(crate) fn is_mostly_searches(&self) -> bool {
        self.percent >= 50
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Plan {
    /// The fewest rows in a join. `None` if rows expire out of order, and so cannot be joined.
    least: Option<usize>,
    /// The number of arrivals in an epoch, if the state is a group's.
    group_epoch: Option<usize>,
    load: u64,
    threads: Threads,
}

impl Plan {
    #[inline]
    pub(crate) fn new(context: &Context, load: &Load, group_epoch: Option<usize>) -> Self {
        Self {
            least: context.expires_in_order.then_some(context.space.tuning.least_join as usize),
            group_epoch,
            load: load.percent,
            threads: context.threads,
        }
    }

    /// How many rows of a run, from `start` on, one join should take, or 0 if no join pays. Those
    /// rows all arrive before the first of them expires.
    ///
    /// A join indexes every row that no younger row of its batch beats. So if few arrivals search
    /// the index, a batch that is much shorter than an epoch is better added to the epoch.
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
        let pays = PAYING.iter().any(|&(times, load)| rows >= times * least && self.load >= load);
        let rivals_epoch = self.group_epoch.is_some_and(|epoch| 3 * rows >= epoch);
        if lasts || pays || rivals_epoch { rows } else { 0 }
    }

    /// As [`Self::batch`], but short enough that the run gives two threads some joins to overlap.
    pub(crate) fn shared_batch(self, run: &Run<'_>, start: usize) -> usize {
        self.batch(run, start).min(if self.load >= HEAVY {
            run.len().div_ceil(OVERLAPS)
        } else {
            run.len()
        })
    }

    /// The threads to join a run on, or `None` if one thread is best.
    pub(crate) fn threads(self, run: &Run<'_>) -> Option<Threads> {
        let is_large = self.load >= MODERATE
            && run.len() > LONGEST * self.least?
            && self.shared_batch(run, 0) <= run.len().div_ceil(OVERLAPS);
        Some(self.threads.only_if(is_large)).filter(|&threads| threads != Threads::One)
    }
}
