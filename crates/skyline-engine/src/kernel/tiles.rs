//! A short list of exact keys, laid out so that one key is compared with eight at once.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{f64x8, mask64x8};
use skyline_core::Relation;

use crate::kernel::simd::{bits, first};
use crate::kernel::tuning::WIDEST;

pub(crate) const TILE: usize = 8;

/// The keys of eight rows at a time, column by column. The owner knows the width and the length.
#[derive(Debug, Default)]
pub(crate) struct Tiles(Vec<[f64; TILE]>);

impl Tiles {
    /// Makes room for `rows` keys.
    #[inline(always)]
    pub(crate) fn grow(&mut self, rows: usize, width: usize) {
        if self.0.len() < rows.div_ceil(TILE) * width {
            self.0.resize(rows.div_ceil(TILE) * width, [0.0; TILE]);
        }
    }

    #[inline(always)]
    pub(crate) fn set(&mut self, index: usize, key: &[f64]) {
        let tile = &mut self.0[index / TILE * key.len()..][..key.len()];
        tile.iter_mut().zip(key).for_each(|(column, &value)| column[index % TILE] = value);
    }

    #[inline(always)]
    pub(crate) fn copy(&mut self, from: usize, to: usize, width: usize) {
        for column in 0..width {
            self.0[to / TILE * width + column][to % TILE] =
                self.0[from / TILE * width + column][from % TILE];
        }
    }

    #[inline(always)]
    pub(crate) fn values(&self, index: usize, width: usize) -> impl Iterator<Item = f64> {
        self.0[index / TILE * width..][..width].iter().map(move |column| column[index % TILE])
    }

    /// The key at an index, padded with zeros.
    pub(crate) fn key(&self, index: usize, width: usize) -> [f64; WIDEST] {
        let mut key = [0.0; WIDEST];
        key.iter_mut().zip(self.values(index, width)).for_each(|(own, value)| *own = value);
        key
    }

    /// Compares `key` with up to 64 rows, the first of which starts a tile. Returns a bit mask of
    /// the rows that beat the key, and a mask of the rows that it beats.
    #[inline(always)]
    pub(crate) fn compare<S: Simd>(
        &self,
        simd: S,
        relation: &Relation,
        key: &[f64],
        rows: Range<usize>,
    ) -> (u64, u64) {
        let count = rows.len().min(64);
        let tiles = self.0[rows.start / TILE * key.len()..].chunks_exact(key.len());
        let (mut less, mut greater) = (0, 0);
        for (number, tile) in tiles.take(count.div_ceil(TILE)).enumerate() {
            let [mut below, mut above] = [mask64x8::splat(simd, false); 2];
            for (column, &value) in tile.iter().zip(key) {
                let column = f64x8::load_array_ref(simd, column);
                below |= column.simd_lt(value);
                above |= column.simd_gt(value);
            }
            less |= below.to_bitmask() << (TILE * number);
            greater |= above.to_bitmask() << (TILE * number);
        }
        let masks = (less & !greater & first(count), greater & !less & first(count));
        if relation.has_partial_order() {
            self.confirm(relation, key, rows.start, masks)
        } else {
            masks
        }
    }

    /// Filters the masks of a numerical comparison by the relation itself. In a partial order, a
    /// lower rank alone does not make a category better.
    #[inline(never)]
    fn confirm(
        &self,
        relation: &Relation,
        key: &[f64],
        start: usize,
        (lower, higher): (u64, u64),
    ) -> (u64, u64) {
        let other = |index: usize| self.key(start + index, key.len());
        let better =
            bits(lower).filter(|&index| relation.excludes(&other(index)[..key.len()], key));
        let worse =
            bits(higher).filter(|&index| relation.excludes(key, &other(index)[..key.len()]));
        (better.map(|index| 1 << index).sum(), worse.map(|index| 1 << index).sum())
    }
}
