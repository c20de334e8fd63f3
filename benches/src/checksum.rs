//! The result of one run, with a checksum by which the algorithms' answers are compared.

use std::time::Duration;

use skyline_core::Change;

/// One run over all the rows: its time, the size of the final skyline, and the answer's checksum.
pub(crate) struct Run {
    pub(crate) time: Duration,
    pub(crate) skyline: usize,
    pub(crate) checksum: Checksum,
}

/// A running hash that depends on every item added, and on their order.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Checksum(pub(crate) u64);

impl Checksum {
    #[inline]
    pub(crate) fn add(&mut self, item: u64) {
        self.0 = (self.0.rotate_left(23) ^ item).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    }

    #[inline]
    pub(crate) fn add_changes(&mut self, changes: &[Change]) {
        changes.iter().for_each(|&change| self.add_change(change));
    }

    #[inline]
    pub(crate) fn add_change(&mut self, change: Change) {
        self.add(change.step() ^ (change.at() as u64).rotate_left(32));
        self.add(change.row().wrapping_mul(change.diff() as u64));
    }
}
