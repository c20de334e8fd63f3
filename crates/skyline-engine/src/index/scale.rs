//! Narrows keys to bytes, keeping their order.

use fearless_simd::f64x4;
use fearless_simd::prelude::*;

use crate::tuning::{WIDEST, known};

/// A narrowed key, padded to the widest there is.
pub(super) type Codes = [u8; WIDEST];

/// A scale is fitted to about this many values of each column.
pub(super) const SAMPLE: usize = 16;

/// Values further than this many interquartile ranges out do not get to squeeze the rest.
const OUTLIER: f64 = 8.0;

/// A linear map for each column. Values outside its range get the first or last code.
#[derive(Debug, Default)]
pub(super) struct Scale {
    width: usize,
    quads: Vec<Quad>,
}

/// Four columns, which one instruction narrows. It fills a cache line.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(64))]
struct Quad {
    origins: [f64; 4],
    factors: [f64; 4],
}

impl Scale {
    /// Adds a column whose values are like `sample` and lie in `low..=high`. With `headroom` it
    /// also covers as much again on either side, for rows that drift.
    pub(super) fn fit_column(
        &mut self,
        sample: &mut Vec<f64>,
        (low, high): (f64, f64),
        headroom: bool,
    ) {
        sample.retain(|value| value.is_finite());
        sample.sort_unstable_by(f64::total_cmp);
        let at = |index: usize| sample.get(index).copied().unwrap_or(0.0);
        let last = sample.len().saturating_sub(1);
        let mut low = if low.is_finite() { low } else { at(0) };
        let mut high = if high.is_finite() { high } else { at(last) };

        let (lower, upper) = (at(last / 4), at(last - last / 4));
        if upper > lower {
            low = low.max(lower - OUTLIER * (upper - lower));
            high = high.min(upper + OUTLIER * (upper - lower));
        }
        let margin = if headroom { high - low } else { 0.0 };
        let (low, high) = ((low - margin).max(f64::MIN), high + margin);
        // Both stay finite and the factor positive, so that no key narrows to NaN.
        let factor = if high > low { 253.0 / (high - low) } else { 1.0 };
        self.quads.resize(self.width / 4 + 1, Quad::default());
        let (quad, lane) = (&mut self.quads[self.width / 4], self.width % 4);
        (quad.origins[lane], quad.factors[lane]) = (low, factor.clamp(f64::MIN_POSITIVE, f64::MAX));
        self.width += 1;
    }

    pub(super) fn factors(&self) -> Vec<f64> {
        self.quads.iter().flat_map(|quad| quad.factors).take(self.width).collect()
    }

    /// Values in range get the codes from 1 to 254. Every instruction set gives the same codes.
    #[inline(always)]
    pub(super) fn narrow<S: Simd, const W: usize>(&self, simd: S, key: &[f64]) -> Codes {
        /// Adding it leaves a small number, rounded and plus one, in the lowest bits.
        const SHIFT: f64 = (1u64 << 52) as f64 + 1.0;
        let key = &key[..known::<W>(key.len())];
        let mut codes = [0; WIDEST];
        for (number, quad) in self.quads[..key.len().div_ceil(4)].iter().enumerate() {
            let at = |lane: usize| key[(4 * number + lane).min(key.len() - 1)];
            let values = f64x4::load_array(simd, [at(0), at(1), at(2), at(3)]);
            let scaled = (values - f64x4::load_array_ref(simd, &quad.origins))
                * f64x4::load_array_ref(simd, &quad.factors);
            let shifted = (scaled.max(-1.0).min(254.0) + SHIFT).to_array();
            for (code, value) in codes[4 * number..][..4].iter_mut().zip(shifted) {
                *code = value.to_bits() as u8;
            }
        }
        codes
    }
}

/// An exact box.
#[derive(Debug)]
pub(super) struct Bounds {
    pub(super) low: Vec<f64>,
    pub(super) high: Vec<f64>,
}

impl Bounds {
    pub(super) fn empty(width: usize) -> Self {
        Self { low: vec![f64::INFINITY; width], high: vec![f64::NEG_INFINITY; width] }
    }

    /// How far a key lies outside it.
    pub(super) fn gap(&self, key: &[f64], weights: &[f64]) -> f64 {
        let columns = self.low.iter().zip(&self.high).zip(key.iter().zip(weights));
        columns
            .map(|((low, high), (value, weight))| (low - value).max(value - high).max(0.0) * weight)
            .sum()
    }

    /// Returns whether it had to grow.
    #[inline(always)]
    pub(super) fn include(&mut self, key: &[f64]) -> bool {
        let mut grew = false;
        for ((low, high), &value) in self.low.iter_mut().zip(&mut self.high).zip(key) {
            grew |= (value < *low) | (value > *high);
            *low = if value < *low { value } else { *low };
            *high = if value > *high { value } else { *high };
        }
        grew
    }
}
