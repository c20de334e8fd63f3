//! How many rows to sweep at once.
//!
//! A sweep compares each row with all the unbeaten rows, which is fast only while bitmaps rule most
//! pairs out. Where they do not, as on one long front in two columns, shorter sweeps leave more of
//! the work to the index, whose leaves can each have a scale of their own.

use crate::kernel::tuning::Tuning;

/// A sweep is given up, and tried again shorter, after this many false hits for each of its rows.
const FALSE_HITS: usize = 24;

#[derive(Clone, Copy, Debug)]
pub(crate) struct SweepLimit {
    /// The most rows that the next sweep should take.
    pub(crate) rows: usize,
    /// A sweep of at most this many rows is never given up.
    least: usize,
}

impl SweepLimit {
    pub(crate) fn new(tuning: Tuning) -> Self {
        Self { rows: usize::MAX, least: tuning.block as usize }
    }

    /// How many false hits a sweep of `rows` rows may have before it is given up.
    pub(crate) fn budget(&self, rows: usize) -> usize {
        if rows <= self.least { usize::MAX } else { FALSE_HITS.min(self.least / 8) * rows }
    }

    /// Adjusts the limit after a sweep. The limit doubles only if there is ample budget to spare,
    /// since twice the rows would have twice the false hits for each row.
    pub(crate) fn learn(&mut self, rows: usize, false_hits: usize) {
        if false_hits > self.budget(rows) {
            self.rows = self.least.max(rows / 4);
        } else if rows == self.rows && 6 * false_hits < self.budget(2 * rows) {
            self.rows *= 2;
        }
    }
}
