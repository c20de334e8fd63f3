//! Sorts the values of each lane into 64 buckets, keeping their order.

use std::sync::Arc;

use fearless_simd::prelude::*;
use fearless_simd::{f64x4, u64x4};

use crate::kernel::compiler_hint::scalar;
use crate::kernel::keys::{Keys, QUAD, Space, lower, raise};
use crate::kernel::simd::{known, specialize};

pub(crate) const BUCKETS: usize = 64;

/// A lane's quartiles are taken from this many values.
const SAMPLE: usize = 15;

/// How many interquartile ranges the buckets may reach below the lower quartile and above the upper
/// quartile, so that outliers do not squeeze the other values into a few buckets. A long upper tail
/// does little harm, since buckets can widen towards it.
const FENCES: (f64, f64) = (8.0, 1000.0);

/// Pairs of a share and a number of octaves. The first pair applies for which the median lies
/// beyond that share of the lane's range. The buckets then cover that many octaves, and double in
/// width from each to the next. Rows that matter crowd at the good end, as prices and delays do.
const OCTAVES: [(f64, u32); 4] = [(0.4, 1), (0.26, 2), (0.11, 4), (0.015, 8)];

/// A scale is too coarse for a list of keys if, averaged over the lanes, more than one key in N
/// shares a bucket with the key before it.
pub(crate) const CROWDED: usize = 20;

/// For each lane, a map from values to buckets. Values below the lane's range get the first bucket,
/// and values above it get the last.
///
/// A value is moved linearly into the floats from 2 to 2^(octaves + 1). Its bucket is then six
/// bits of that float, some from the exponent and the rest from the top of the fraction.
#[derive(Debug)]
pub(crate) struct Scale {
    quads: Vec<Quad>,
}

#[derive(Clone, Copy, Debug, Default)]
#[repr(align(32))]
struct Quad {
    origins: [f64; QUAD],
    factors: [f64; QUAD],
    /// The float that each lane's origin is moved to. `ends` has the greatest float of the last
    /// bucket.
    starts: [f64; QUAD],
    ends: [f64; QUAD],
    shifts: [u64; QUAD],
}

impl Scale {
    /// Fits a scale to the keys that `list` selects. If the list is empty, the scale is arbitrary.
    pub(crate) fn fit(space: &Space, keys: &Keys, list: &[u32]) -> Self {
        let (mut low, mut high) =
            (vec![f64::INFINITY; space.stride()], vec![f64::NEG_INFINITY; space.stride()]);
        for &key in list {
            lower(&mut low, keys.get(key as usize));
            raise(&mut high, keys.get(key as usize));
        }
        let mut quads = vec![Quad::default(); space.stride() / QUAD];
        for lane in 0..space.lanes {
            let (mut sample, mut taken) = ([0.0; SAMPLE], 0);
            for &key in list.iter().step_by(list.len().div_ceil(SAMPLE).max(1)) {
                sample[taken] = keys.get(key as usize)[lane];
                taken += usize::from(sample[taken].is_finite());
            }
            sample[..taken].sort_unstable_by(f64::total_cmp);
            let (low, high) = range(&sample[..taken], low[lane], high[lane]);
            quads[lane / QUAD].fit(lane % QUAD, &sample[..taken], low, high);
        }
        Self { quads }
    }

    /// Finds the buckets of a key, four lanes at a time.
    #[inline(always)]
    pub(crate) fn locate<S: Simd>(&self, simd: S, key: &[f64], buckets: &mut [Buckets]) {
        let (maps, key) =
            (&self.quads[..buckets.len()], &key.as_chunks::<QUAD>().0[..buckets.len()]);
        for number in 0..buckets.len() {
            let map = &maps[number];
            let moved = (f64x4::load_array_ref(simd, &key[number])
                - f64x4::load_array_ref(simd, &map.origins))
            .mul_add(
                f64x4::load_array_ref(simd, &map.factors),
                f64x4::load_array_ref(simd, &map.starts),
            );
            let clamped = moved.max(2.0).min(f64x4::load_array_ref(simd, &map.ends));
            let shifted = clamped.bitcast::<u64x4<S>>() >> u64x4::load_array_ref(simd, &map.shifts);
            buckets[number].0 = (shifted & u64x4::load_array(simd, FIELDS)).reduce_sum() as u32;
        }
    }
}

/// The buckets of four lanes, six bits each.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Buckets(u32);

/// The position of the lowest bit of a lane's bucket in `Buckets`. Fields start at bit 6, so the
/// first lane's field is already the byte offset of its 64-byte bitmap.
const fn field(lane: usize) -> u32 {
    6 + 6 * (lane % QUAD) as u32
}

const FIELDS: [u64; QUAD] = [63 << field(0), 63 << field(1), 63 << field(2), 63 << field(3)];

#[inline(always)]
pub(crate) fn bucket(buckets: &[Buckets], lane: usize) -> usize {
    scalar(buckets[lane / QUAD].0 as usize >> (field(lane) - 6)) / 64 % BUCKETS
}

/// How often a key has the same bucket as the key before it, over all lanes.
#[inline(always)]
pub(crate) fn collisions(buckets: &[Buckets], lanes: usize) -> usize {
    let quads = lanes.div_ceil(QUAD);
    let Some(later) = buckets.get(quads..) else { return 0 };
    let mut count = 0;
    for (a, b) in buckets.iter().zip(later) {
        for field in FIELDS {
            count += u32::from((a.0 ^ b.0) & field as u32 == 0);
        }
    }
    // Padding lanes always collide, so subtract them.
    count as usize - later.len() / quads * (quads * QUAD - lanes)
}

/// The buckets of a list of keys, with their scale. The scale is reused for later lists until it is
/// too coarse for one.
#[derive(Debug)]
pub(crate) struct Located {
    pub(crate) scale: Arc<Scale>,
    buckets: Vec<Buckets>,
}

impl Located {
    pub(crate) fn new(space: &Space) -> Self {
        Self { scale: Arc::new(Scale::fit(space, &space.keys(), &[])), buckets: Vec::new() }
    }

    /// The buckets, or `None` if they were found on a different scale.
    #[inline(always)]
    pub(crate) fn on(&self, scale: &Arc<Scale>) -> Option<&[Buckets]> {
        Arc::ptr_eq(&self.scale, scale).then_some(&self.buckets)
    }

    /// Replaces the buckets by those of `keys`, fitting a new scale if the present one is too
    /// coarse.
    pub(crate) fn update(&mut self, space: &Space, keys: &Keys) {
        if CROWDED * self.locate(space, keys) > (keys.len() + 2 * CROWDED) * space.lanes {
            let sample: Vec<u32> =
                (0..keys.len() as u32).step_by(keys.len().div_ceil(256)).collect();
            self.scale = Arc::new(Scale::fit(space, keys, &sample));
            self.locate(space, keys);
        }
    }

    /// Finds the buckets of `keys` on the present scale, and returns the number of collisions.
    fn locate(&mut self, space: &Space, keys: &Keys) -> usize {
        self.buckets.resize(keys.len() * space.stride() / QUAD, Buckets::default());
        specialize!(space.tuning.level, space.lanes, |simd, W| {
            let lanes = known::<W>(space.lanes);
            for (key, buckets) in self.buckets.chunks_exact_mut(lanes.div_ceil(QUAD)).enumerate() {
                self.scale.locate(simd, keys.at::<W>(key), buckets);
            }
            collisions(&self.buckets, lanes)
        })
    }
}

/// The finite range that buckets should cover, given a sorted sample and the true bounds.
fn range(sample: &[f64], low: f64, high: f64) -> (f64, f64) {
    let at = |index: usize| sample.get(index).copied().unwrap_or(0.0);
    let last = sample.len().saturating_sub(1);
    let low = if low.is_finite() { low } else { at(0) };
    let high = if high.is_finite() { high } else { at(last) };
    let (lower, upper) = (at(last / 4), at(last - last / 4));
    if upper > lower {
        (low.max(lower - FENCES.0 * (upper - lower)), high.min(upper + FENCES.1 * (upper - lower)))
    } else {
        (low, high)
    }
}

impl Quad {
    fn fit(&mut self, lane: usize, sample: &[f64], low: f64, high: f64) {
        // Ties at the low end share one bucket on any scale, so they are left out of the median.
        let above = &sample[sample.partition_point(|&value| value <= low)..];
        let median = above.get(above.len() / 2).map_or(1.0, |value| (value - low) / (high - low));
        let octaves = OCTAVES.iter().find(|(share, _)| median > *share).map_or(16, |found| found.1);

        let shift = 52 + octaves.ilog2() - BUCKETS.ilog2();
        let bucket_start =
            |bucket: usize| f64::from_bits(2f64.to_bits() + ((bucket as u64) << shift));
        let (start, top) =
            (bucket_start(1), bucket_start(BUCKETS - 2).midpoint(bucket_start(BUCKETS - 1)));
        // The origin is finite and the factor finite and positive, so that no key becomes NaN.
        let factor = if high > low { (top - start) / (high - low) } else { f64::MAX };
        self.origins[lane] = low;
        self.factors[lane] = factor.clamp(f64::MIN_POSITIVE, f64::MAX);
        self.starts[lane] = start;
        self.ends[lane] = bucket_start(BUCKETS).next_down();
        self.shifts[lane] = (shift - field(lane)).into();
    }
}
