//! A set of row positions, which puts an answer in order with no sort.

use crate::kernel::simd::bits;

pub(super) struct Marks(Vec<u64>);

impl Marks {
    /// An empty set of positions below `rows`.
    pub(super) fn new(rows: usize) -> Self {
        Self(vec![0; rows.div_ceil(64)])
    }

    #[inline(always)]
    pub(super) fn add(&mut self, position: usize) {
        self.0[position / 64] |= 1 << (position % 64);
    }

    pub(super) fn positions(&self) -> Vec<usize> {
        let mut positions =
            Vec::with_capacity(self.0.iter().map(|word| word.count_ones() as usize).sum());
        for (start, &word) in (0..).step_by(64).zip(&self.0) {
            match word {
                u64::MAX => positions.extend(start..start + 64),
                _ => positions.extend(bits(word).map(|bit| start + bit)),
            }
        }
        positions
    }
}
