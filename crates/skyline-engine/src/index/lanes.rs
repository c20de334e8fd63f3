//! The kernels: one narrowed key against 32 rows or boxes.

use fearless_simd::prelude::*;
use fearless_simd::u8x32;

pub(crate) const LANES: usize = 32;

/// One bit for each lane.
pub(super) type Mask = u32;

/// One column of 32 rows or boxes.
#[derive(Clone, Copy, Debug)]
#[repr(align(32))]
pub(super) struct Lanes(pub(super) [u8; LANES]);

#[inline(always)]
fn load<S: Simd>(simd: S, lanes: &Lanes) -> u8x32<S> {
    u8x32::load_array_ref(simd, &lanes.0)
}

/// The lanes that are at most `codes` in every column.
#[inline(always)]
pub(super) fn at_most<S: Simd>(simd: S, columns: &[Lanes], codes: &[u8]) -> Mask {
    let mut excess = u8x32::splat(simd, 0);
    for (lanes, &code) in columns[..codes.len()].iter().zip(codes) {
        excess |= load(simd, lanes).saturating_sub(code);
    }
    excess.simd_eq(0).to_bitmask() as Mask
}

/// The lanes that are at least `codes` in every column.
#[inline(always)]
pub(super) fn at_least<S: Simd>(simd: S, columns: &[Lanes], codes: &[u8]) -> Mask {
    let mut shortfall = u8x32::splat(simd, 0);
    for (lanes, &code) in columns[..codes.len()].iter().zip(codes) {
        shortfall |= u8x32::splat(simd, code).saturating_sub(load(simd, lanes));
    }
    shortfall.simd_eq(0).to_bitmask() as Mask
}

/// The boxes of a node's children, column by column.
#[derive(Debug)]
pub(super) struct Boxes {
    pub(super) lows: Vec<Lanes>,
    pub(super) highs: Vec<Lanes>,
    pub(super) occupied: Mask,
}

impl Boxes {
    pub(super) fn new(width: usize) -> Self {
        let columns = vec![Lanes([0; LANES]); width];
        Self { lows: columns.clone(), highs: columns, occupied: 0 }
    }

    /// Grows a box around a point. A vacant box starts from nothing.
    #[inline(always)]
    pub(super) fn include(&mut self, lane: usize, codes: &[u8]) {
        let vacant = self.occupied >> lane & 1 == 0;
        for ((lows, highs), &code) in self.lows.iter_mut().zip(&mut self.highs).zip(codes) {
            let (low, high) = (&mut lows.0[lane], &mut highs.0[lane]);
            (*low, *high) = if vacant { (code, code) } else { (code.min(*low), code.max(*high)) };
        }
        self.occupied |= 1 << lane;
    }

    /// The box that would have to grow least to hold a point. There must be one.
    #[inline(always)]
    pub(super) fn nearest<S: Simd>(&self, simd: S, codes: &[u8]) -> usize {
        let mut gaps = u8x32::splat(simd, 0);
        for ((lows, highs), &code) in self.lows.iter().zip(&self.highs).zip(codes) {
            let above = u8x32::splat(simd, code).saturating_sub(load(simd, highs));
            gaps = gaps.saturating_add(above | load(simd, lows).saturating_sub(code));
        }
        least(simd, gaps, self.occupied)
    }

    /// Of the boxes in `among`, the one that reaches least above a point, and so is likeliest to
    /// hold a row that beats it.
    #[inline(always)]
    pub(super) fn most_below<S: Simd>(&self, simd: S, codes: &[u8], among: Mask) -> usize {
        let mut reach = u8x32::splat(simd, 0);
        for (highs, &code) in self.highs[..codes.len()].iter().zip(codes) {
            reach = reach.saturating_add(load(simd, highs).saturating_sub(code));
        }
        least(simd, reach, among)
    }
}

#[inline(always)]
fn least<S: Simd>(simd: S, scores: u8x32<S>, among: Mask) -> usize {
    let eligible = fearless_simd::mask8x32::from_bitmask(simd, among.into());
    let scores = eligible.select(scores, u8x32::splat(simd, u8::MAX));
    (scores.simd_eq(scores.reduce_min()).to_bitmask() as Mask & among).trailing_zeros() as usize
}
