//! A bounding box that also stores the latest expiry and the lowest id of the rows in it. `rstar`
//! has no user data on its nodes, but it keeps their envelopes up to date.

use std::array;

use rstar::{AABB, Envelope, RStarInsertionStrategy, RTreeObject, RTreeParams};
use skyline_core::{RowId, Tick};

use crate::Point;

/// A box's sides count as at least this long. Otherwise one constant column would make every area
/// zero, and the tree's insertion and split heuristics would have nothing to compare.
const SHORTEST_SIDE: f64 = 1e-18;

/// A box's sides count as at most this long, so that the product of 16 sides stays finite.
const LONGEST_SIDE: f64 = 1e18;

/// The tree's node sizes. On streams, a maximum of 8 to 12 children with no reinsertion measured
/// fastest; maximums of 6 and 24 lose up to 40%.
#[derive(Debug)]
pub(crate) struct Params;

impl RTreeParams for Params {
    const MIN_SIZE: usize = 4;
    const MAX_SIZE: usize = 12;
    const REINSERTION_COUNT: usize = 0;
    type DefaultInsertionStrategy = RStarInsertionStrategy;
}

/// Wraps a `Point`, so that the public type need not implement `rstar`'s trait.
#[derive(Debug)]
pub(crate) struct Leaf<const D: usize>(pub(crate) Point<D>);

impl<const D: usize> RTreeObject for Leaf<D> {
    type Envelope = Labelled<D>;

    #[inline]
    fn envelope(&self) -> Labelled<D> {
        Labelled { low: self.0.key, high: self.0.key, latest: self.0.expiry, oldest: self.0.id }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Labelled<const D: usize> {
    pub(crate) low: [f64; D],
    pub(crate) high: [f64; D],
    pub(crate) latest: Tick,
    /// The lowest id in the box. It lets a removal find the row that expires among many rows with
    /// the same key.
    pub(crate) oldest: RowId,
}

/// `lesser` and `greater` skip the NaN handling of `f64::min` and `f64::max`, since keys hold no
/// NaN.
#[inline(always)]
fn lesser(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}

#[inline(always)]
fn greater(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

/// The clamped length of a box's side. If both ends are the same infinity, their difference is NaN,
/// and the length is `SHORTEST_SIDE`.
#[inline(always)]
fn side(low: f64, high: f64) -> f64 {
    lesser(greater(high - low, SHORTEST_SIDE), LONGEST_SIDE)
}

#[inline(always)]
pub(crate) fn nowhere_above<const D: usize>(a: &[f64; D], b: &[f64; D]) -> bool {
    a.iter().zip(b).fold(true, |all, (a, b)| all & (a <= b))
}

impl<const D: usize> Labelled<D> {
    #[inline]
    fn middle(&self, axis: usize) -> f64 {
        greater(self.low[axis], f64::MIN) / 2.0 + lesser(self.high[axis], f64::MAX) / 2.0
    }
}

impl<const D: usize> Envelope for Labelled<D> {
    type Point = [f64; D];

    #[inline]
    fn new_empty() -> Self {
        let (low, high) = ([f64::INFINITY; D], [f64::NEG_INFINITY; D]);
        Self { low, high, latest: Tick::MIN, oldest: RowId::MAX }
    }

    #[inline]
    fn contains_point(&self, point: &[f64; D]) -> bool {
        nowhere_above(&self.low, point) & nowhere_above(point, &self.high)
    }

    #[inline]
    fn contains_envelope(&self, other: &Self) -> bool {
        nowhere_above(&self.low, &other.low) & nowhere_above(&other.high, &self.high)
    }

    #[inline]
    fn merge(&mut self, other: &Self) {
        *self = self.merged(other);
    }

    #[inline]
    fn merged(&self, other: &Self) -> Self {
        Self {
            low: array::from_fn(|axis| lesser(self.low[axis], other.low[axis])),
            high: array::from_fn(|axis| greater(self.high[axis], other.high[axis])),
            latest: self.latest.max(other.latest),
            oldest: self.oldest.min(other.oldest),
        }
    }

    #[inline]
    fn intersects(&self, other: &Self) -> bool {
        nowhere_above(&self.low, &other.high) & nowhere_above(&other.low, &self.high)
    }

    #[inline]
    fn intersection_area(&self, other: &Self) -> f64 {
        if !self.intersects(other) {
            return 0.0;
        }
        let shared = |axis: usize| {
            side(
                greater(self.low[axis], other.low[axis]),
                lesser(self.high[axis], other.high[axis]),
            )
        };
        (0..D).map(shared).product()
    }

    #[inline]
    fn area(&self) -> f64 {
        (0..D).map(|axis| side(self.low[axis], self.high[axis])).product()
    }

    #[inline]
    fn perimeter_value(&self) -> f64 {
        (0..D).map(|axis| side(self.low[axis], self.high[axis])).sum()
    }

    fn distance_2(&self, point: &[f64; D]) -> f64 {
        AABB::from_corners(self.low, self.high).distance_2(point)
    }

    fn min_max_dist_2(&self, point: &[f64; D]) -> f64 {
        AABB::from_corners(self.low, self.high).min_max_dist_2(point)
    }

    fn center(&self) -> [f64; D] {
        array::from_fn(|axis| self.middle(axis))
    }

    fn sort_envelopes<T: RTreeObject<Envelope = Self>>(axis: usize, envelopes: &mut [T]) {
        envelopes
            .sort_unstable_by(|a, b| a.envelope().low[axis].total_cmp(&b.envelope().low[axis]));
    }

    fn partition_envelopes<T: RTreeObject<Envelope = Self>>(
        axis: usize,
        envelopes: &mut [T],
        at: usize,
    ) {
        envelopes.select_nth_unstable_by(at, |a, b| {
            a.envelope().low[axis].total_cmp(&b.envelope().low[axis])
        });
    }
}
