//! A set of small numbers that finds a number's neighbours in a few instructions.

/// A tree of 64-bit words. A bit is set if the word under it is not zero.
pub(super) struct RankSet {
    words: Vec<u64>,
    /// Where each level starts in `words`, from the bottom up.
    levels: Vec<usize>,
}

impl RankSet {
    /// An empty set, for the numbers below `bound`.
    pub(super) fn new(mut bound: usize) -> Self {
        let (mut levels, mut length) = (Vec::new(), 0);
        while levels.is_empty() || bound > 1 {
            levels.push(length);
            bound = bound.div_ceil(64);
            length += bound;
        }
        Self { words: vec![0; length], levels }
    }

    #[inline]
    pub(super) fn insert(&mut self, mut number: usize) {
        for start in &self.levels {
            self.words[start + number / 64] |= 1 << (number % 64);
            number /= 64;
        }
    }

    #[inline]
    pub(super) fn remove(&mut self, mut number: usize) {
        for start in &self.levels {
            let word = &mut self.words[start + number / 64];
            *word &= !(1 << (number % 64));
            if *word != 0 {
                break;
            }
            number /= 64;
        }
    }

    /// The greatest member below a number. There must be one.
    #[inline]
    pub(super) fn before(&self, mut number: usize) -> usize {
        let mut level = 0;
        let mut word = self.words[number / 64] & ((1 << (number % 64)) - 1);
        while word == 0 {
            (level, number) = (level + 1, number / 64);
            word = self.words[self.levels[level] + number / 64] & ((1 << (number % 64)) - 1);
        }
        number = number / 64 * 64 + word.ilog2() as usize;
        for start in self.levels[..level].iter().rev() {
            number = number * 64 + self.words[start + number].ilog2() as usize;
        }
        number
    }
}
