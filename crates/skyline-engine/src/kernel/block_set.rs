//! Bit sets over the 512 places of a block.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{mask32x16, u32x16, u64x8};

use crate::kernel::simd::{bits, first};
use crate::kernel::tuning::BLOCK;

/// A bit for each place in a block.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(64))]
pub(crate) struct BlockSet([u64; BLOCK / 64]);

impl BlockSet {
    #[inline(always)]
    pub(crate) fn has(&self, place: usize) -> bool {
        self.0[place / 64 % 8] >> (place % 64) & 1 == 1
    }

    #[inline(always)]
    pub(crate) fn add(&mut self, place: usize) {
        self.0[place / 64 % 8] |= 1 << (place % 64);
    }

    #[inline(always)]
    pub(crate) fn remove(&mut self, place: usize) {
        self.0[place / 64 % 8] &= !(1 << (place % 64));
    }

    #[inline(always)]
    pub(crate) fn keep_if(&mut self, place: usize, keep: bool) {
        self.0[place / 64 % 8] &= !(u64::from(!keep) << (place % 64));
    }

    pub(crate) fn iter(self) -> impl Iterator<Item = usize> {
        (0..8).flat_map(move |word| bits(self.0[word]).map(move |bit| 64 * word + bit))
    }

    pub(crate) fn add_all(&mut self, places: Range<usize>) {
        for word in places.start / 64..places.end.div_ceil(64) {
            self.0[word] |=
                first(places.end - 64 * word) & !first(places.start.saturating_sub(64 * word));
        }
    }

    /// Adds the items at these places to a list.
    #[inline(always)]
    pub(crate) fn select<S: Simd>(&self, simd: S, items: &[u32], list: &mut Vec<u32>) {
        for (&word, items) in self.0.iter().zip(items.chunks(64)) {
            select(simd, word, items, list);
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    #[inline(always)]
    pub(crate) fn load<S: Simd>(&self, simd: S) -> u64x8<S> {
        u64x8::load_array_ref(simd, &self.0)
    }

    #[inline(always)]
    pub(crate) fn store<S: Simd>(&mut self, places: u64x8<S>) {
        places.store_array(&mut self.0);
    }
}

/// Every place of a block, in ascending order.
pub(crate) const IN_ORDER: &[u32; BLOCK] = &{
    let (mut places, mut place) = ([0; BLOCK], 0);
    while place < BLOCK {
        places[place] = place as u32;
        place += 1;
    }
    places
};

/// Appends to `list` each of up to 64 items whose bit is set in `chosen`.
#[inline(always)]
pub(crate) fn select<S: Simd>(simd: S, chosen: u64, items: &[u32], list: &mut Vec<u32>) {
    let (sixteens, rest) = items.as_chunks::<16>();
    for (number, items) in sixteens.iter().enumerate() {
        let (chosen, len) = (chosen >> (16 * number) & 0xffff, list.len());
        let packed =
            u32x16::load_array_ref(simd, items).compress(mask32x16::from_bitmask(simd, chosen));
        list.extend_from_slice(packed.as_array());
        list.truncate(len + chosen.count_ones() as usize);
    }
    list.extend(bits(chosen.unbounded_shr(16 * sixteens.len() as u32)).map(|item| rest[item]));
}

/// The set of all the places before `place`.
#[inline(always)]
pub(crate) fn before<S: Simd>(simd: S, place: usize) -> u64x8<S> {
    let (words, word) = (u64x8::load_array(simd, [0, 1, 2, 3, 4, 5, 6, 7]), place as u64 / 64);
    let part = u64x8::splat(simd, (1 << (place % 64)) - 1);
    let part = words.simd_eq(word).select(part, u64x8::splat(simd, 0));
    words.simd_lt(word).select(u64x8::splat(simd, u64::MAX), part)
}

#[inline(always)]
pub(crate) fn any<S: Simd>(places: u64x8<S>) -> bool {
    places.simd_ne(0).any_true()
}

/// The places that a probe could not rule out.
pub(crate) struct Hits {
    places: BlockSet,
    /// A bit for each word of `places` that is not zero.
    words: u32,
}

impl Hits {
    #[inline(always)]
    pub(crate) fn new<S: Simd>(places: u64x8<S>) -> Self {
        Self { places: BlockSet(places.to_array()), words: places.simd_ne(0).to_bitmask() as u32 }
    }

    /// Removes and returns the highest place.
    #[inline(always)]
    pub(crate) fn pop(&mut self) -> Option<usize> {
        let word = self.words.checked_ilog2()? as usize % 8;
        let bit = (self.places.0[word] | 1).ilog2();
        self.places.0[word] ^= 1 << bit;
        self.words ^= u32::from(self.places.0[word] == 0) << word;
        Some(64 * word + bit as usize)
    }
}
