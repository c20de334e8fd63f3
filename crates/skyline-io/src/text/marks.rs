//! Finds the bytes that give delimited text its structure, 64 at a time.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x32};

/// The quotes, line ends and delimiters in some bytes, as one bit for each byte.
pub(super) struct Marks(Vec<u64>);

impl Marks {
    pub(super) fn new(bytes: &[u8], delimiter: u8) -> Self {
        Self(dispatch!(Level::new(), simd => mark_all(simd, bytes, delimiter)))
    }

    #[inline]
    pub(super) fn positions(&self) -> Positions<'_> {
        Positions { words: &self.0, word: 0, rest: self.0[0] }
    }
}

/// Where the marks are, in order.
pub(super) struct Positions<'a> {
    words: &'a [u64],
    word: usize,
    /// The marks of the current word that are still to come.
    rest: u64,
}

impl Positions<'_> {
    /// Moves to the first mark at or after `position`, which must not be past the end of the bytes.
    pub(super) fn seek(&mut self, position: usize) {
        self.word = position / 64;
        self.rest = self.words[self.word] & (u64::MAX << (position % 64));
    }
}

impl Iterator for Positions<'_> {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        while self.rest == 0 {
            self.word += 1;
            self.rest = *self.words.get(self.word)?;
        }
        let position = 64 * self.word + self.rest.trailing_zeros() as usize;
        self.rest &= self.rest - 1;
        Some(position)
    }
}

#[inline(always)]
fn mark_all<S: Simd>(simd: S, bytes: &[u8], delimiter: u8) -> Vec<u64> {
    let (whole, rest) = bytes.as_chunks::<64>();
    let mut last = [0; 64];
    last[..rest.len()].copy_from_slice(rest);
    let mut words = vec![0; whole.len() + 1];
    for (word, bytes) in words.iter_mut().zip(whole) {
        *word = mark(simd, bytes, delimiter);
    }
    words[whole.len()] = mark(simd, &last, delimiter);
    words
}

#[inline(always)]
fn mark<S: Simd>(simd: S, bytes: &[u8; 64], delimiter: u8) -> u64 {
    let mut word = 0;
    for (number, half) in bytes.as_chunks::<32>().0.iter().enumerate() {
        let half = u8x32::load_array_ref(simd, half);
        let ends =
            half.simd_eq(u8x32::splat(simd, b'\n')) | half.simd_eq(u8x32::splat(simd, b'\r'));
        let others =
            half.simd_eq(u8x32::splat(simd, b'"')) | half.simd_eq(u8x32::splat(simd, delimiter));
        word |= (ends | others).to_bitmask() << (32 * number);
    }
    word
}
