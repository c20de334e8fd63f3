//! Sorts the values of each lane into 64 buckets, keeping their order.

use std::sync::Arc;

use fearless_simd::prelude::*;
use fearless_simd::{f64x4, u64x4};

use crate::hints::scalar;
use crate::keys::{Keys, QUAD, Space, lower, raise};
use crate::simd::{known, specialize};

pub(crate) const BUCKETS: usize = 64;

/// A lane's quartiles are taken from this many values.
const SAMPLE: usize = 15;

/// Values further than this many interquartile ranges below or above do not get to squeeze the
/// rest. A long upper tail does little harm, since buckets can widen towards it.
const FENCES: (f64, f64) = (8.0, 1000.0);

/// Where the median may lie in a lane's range, as a share of it, for buckets to double in width so
/// many times from first to last. Rows that matter crowd at the good end, as do prices and delays.
const OCTAVES: [(f64, u32); 4] = [(0.4, 1), (0.26, 2), (0.11, 4), (0.015, 8)];

/// A scale is too coarse for some keys if more than one in this many shares a bucket with the last.
pub(crate) const CROWDED: usize = 20;

/// A map for each lane. Values below its range get the first bucket, and those above it the last.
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
    /// The float that the origin is moved to, and the greatest float of the last bucket.
    starts: [f64; QUAD],
    ends: [f64; QUAD],
    shifts: [u64; QUAD],
}

impl Scale {
    /// A scale for some of a list of keys. With none, it is a guess.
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

/// The lowest bit of a lane's bucket. The first lane's is then the offset of its bitmap as it stands.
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
    // Lanes of padding always collide.
    count as usize - later.len() / quads * (quads * QUAD - lanes)
}

/// The buckets of a list of keys, on a scale that lasts for as long as it suits them.
#[derive(Debug)]
pub(crate) struct Located {
    pub(crate) scale: Arc<Scale>,
    buckets: Vec<Buckets>,
}

impl Located {
    pub(crate) fn new(space: &Space) -> Self {
        Self { scale: Arc::new(Scale::fit(space, &space.keys(), &[])), buckets: Vec::new() }
    }

    /// The buckets, if they are on this scale.
    #[inline(always)]
    pub(crate) fn on(&self, scale: &Arc<Scale>) -> Option<&[Buckets]> {
        Arc::ptr_eq(&self.scale, scale).then_some(&self.buckets)
    }

    /// Finds the buckets of other keys.
    pub(crate) fn update(&mut self, space: &Space, keys: &Keys) {
        if CROWDED * self.locate(space, keys) > (keys.len() + 2 * CROWDED) * space.lanes {
            let sample: Vec<u32> =
                (0..keys.len() as u32).step_by(keys.len().div_ceil(256)).collect();
            self.scale = Arc::new(Scale::fit(space, keys, &sample));
            self.locate(space, keys);
        }
    }

    /// Returns the collisions.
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
        // Ties at the low end share one bucket on any scale, so they have no say.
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
