//! Aggregate distances, and the two pruning tests that rule a position out without computing its
//! aggregate distance in full.

use crate::{Aggregate, Key, Pruning};

type Point = [f64; 2];

/// The pruning limit is widened by this fraction of itself and of the landmarks' coordinates, so
/// that rounding never prunes an object that is within the threshold.
const TOLERANCE: f64 = 1e-9;

#[inline]
fn distance(a: Point, b: Point) -> f64 {
    ((a[0] - b[0]).powi(2) + (a[1] - b[1]).powi(2)).sqrt()
}

#[derive(Clone, Debug)]
pub(crate) struct Landmarks {
    points: Vec<Point>,
    aggregate: Aggregate,
    pruning: Pruning,
    centroid: Point,
    /// The corners of the landmarks' bounding box.
    low: Point,
    high: Point,
    /// For progressive pruning: each landmark with its allowance, in the order of testing. By the
    /// triangle inequality, an object within the limit is no further from the landmark than the
    /// allowance plus the limit (for a sum, the limit divided by the number of landmarks).
    ordered: Vec<(Point, f64)>,
    limit: f64,
}

impl Landmarks {
    pub(crate) fn new(points: &[Point], aggregate: Aggregate, pruning: Pruning) -> Self {
        let count = points.len() as f64;
        let each_axis = |reduce: fn(f64, f64) -> f64| {
            [0, 1].map(|axis| points.iter().map(|point| point[axis]).reduce(reduce).unwrap_or(0.0))
        };
        let centroid = each_axis(|a, b| a + b).map(|sum| sum / count);
        let allowance = |&point: &Point| {
            let others = points.iter().map(|&other| distance(point, other));
            match aggregate {
                Aggregate::Sum => (point, others.sum::<f64>() / count),
                Aggregate::Max => (point, 0.0),
                Aggregate::Min => (point, others.fold(0.0, f64::max)),
            }
        };
        let mut ordered: Vec<(Point, f64)> =
            points.iter().filter(|_| pruning == Pruning::Progressive).map(allowance).collect();
        // Test the landmarks with the smallest allowance first. For `Max` every allowance is 0, and
        // the landmarks furthest from the centroid prune most.
        ordered.sort_by(|a, b| {
            a.1.total_cmp(&b.1).then(distance(b.0, centroid).total_cmp(&distance(a.0, centroid)))
        });
        let (low, high) = (each_axis(f64::min), each_axis(f64::max));
        Self {
            points: points.to_vec(),
            aggregate,
            pruning,
            centroid,
            low,
            high,
            ordered,
            limit: f64::INFINITY,
        }
    }

    pub(crate) fn pruned_by(&self, pruning: Pruning) -> Self {
        Self { limit: self.limit, ..Self::new(&self.points, self.aggregate, pruning) }
    }

    pub(crate) fn set_limit(&mut self, limit: f64) {
        let size = self.low.iter().chain(&self.high).map(|value| value.abs()).sum::<f64>() + 1e-140;
        self.limit = limit + TOLERANCE * (limit + size * self.points.len() as f64);
    }

    /// An object's sort key: its aggregate distance, then its id. Distances are always combined in
    /// the landmarks' original order, so that rounding gives the same key under every kind of
    /// pruning.
    pub(crate) fn key(&self, id: u64, position: Point) -> Key {
        let distances = self.points.iter().map(|&point| distance(point, position));
        let aggregate = match self.aggregate {
            Aggregate::Sum => distances.fold(0.0, |sum, distance| sum + distance),
            Aggregate::Max => distances.fold(0.0, f64::max),
            Aggregate::Min => distances.fold(f64::INFINITY, f64::min),
        };
        (aggregate.to_bits(), id)
    }

    #[inline]
    pub(crate) fn key_unless_pruned(&self, id: u64, position: Point) -> Option<Key> {
        let pruned = match self.pruning {
            Pruning::None => false,
            Pruning::Holistic => self.holistic(position),
            Pruning::Progressive => self.progressive(position),
        };
        (!pruned).then(|| self.key(id, position))
    }

    #[inline]
    fn holistic(&self, position: Point) -> bool {
        let outside = |from: Point, to: Point| {
            let on = |axis: usize| (from[axis] - position[axis]).max(position[axis] - to[axis]);
            on(0).max(on(1)) > self.limit
        };
        match self.aggregate {
            Aggregate::Sum => {
                self.points.len() as f64 * distance(position, self.centroid) > self.limit
            }
            Aggregate::Max => outside(self.high, self.low),
            Aggregate::Min => outside(self.low, self.high),
        }
    }

    #[inline]
    fn progressive(&self, position: Point) -> bool {
        let share = if self.aggregate == Aggregate::Sum {
            self.limit / self.points.len() as f64
        } else {
            self.limit
        };
        let mut sum = 0.0;
        for &(point, allowance) in &self.ordered {
            let distance = distance(point, position);
            sum += distance;
            if distance > share + allowance
                || (self.aggregate == Aggregate::Sum && sum > self.limit)
            {
                return true;
            } else if self.aggregate == Aggregate::Min && distance <= self.limit {
                return false;
            }
        }
        self.aggregate == Aggregate::Min
    }
}
