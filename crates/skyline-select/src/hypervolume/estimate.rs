//! An estimate of the hypervolume, from rays.
//!
//! Seen from the reference, the covered space has no holes: a ray leaves it once. So its volume is a mean
//! over the rays' lengths, each to the power of the number of columns. That mean varies far less than a
//! count of random points that are covered.
//!
//! Rays go where the volume is, as in Karp and Luby's estimate of a union: each passes through a point of a
//! *cell*, which is drawn in proportion to its volume. A ray is then weighted by how likely all the cells make
//! it. The cells are the rows' own boxes or, if the rows are many, boxes around groups of rows.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use skyline_engine::Dataset;

use super::points::Points;
use crate::box_tree::BoxTree;
use crate::error::Error;

/// Each ray is measured against every cell.
const MOST_CELLS: usize = 2048;

/// An estimate of the [hypervolume](crate::hypervolume()), for a skyline of any size in any number of
/// columns. The samples are quasi-random, so the same rows always give the same estimate.
///
/// With 100,000 samples the error is mostly under 0.3%. The time grows with the samples, and at worst
/// with the skyline's rows.
///
/// # Errors
/// `samples` is 0; or as [`hypervolume()`](crate::hypervolume()), but with no limit on the rows.
pub fn estimate_hypervolume(
    rows: &Dataset<'_>,
    reference: &[f64],
    samples: usize,
) -> Result<f64, Error> {
    let points = Points::new(rows, Some(rows.skyline()), reference)?;
    let (corner, width) = (&points.reference, reference.len());
    if samples == 0 {
        return Err(Error::NoSamples);
    } else if points.keys.is_empty() {
        return Ok(0.0);
    }
    // The points lie from -1 to 0 in each column, with the reference at 0.
    let sides = Vec::from_iter(corner.iter().zip(&points.best).map(|(limit, best)| limit - best));
    let shares = points
        .keys
        .iter()
        .zip(corner.iter().zip(&sides).cycle())
        .map(|(key, (limit, side))| ((key - limit) / side).min(-1e-280));
    let tree = BoxTree::new(&Vec::from_iter(shares), width, 1);
    let mut cells = Cells::around(&tree, width);

    let (mut sequence, mut inverse_ray, mut sum) = (Sequence::new(width), vec![0.0; width], 0.0);
    for sample in 0..samples {
        let cell = cells.at_share((sample as f64 + 0.5) / samples as f64);
        for ((inverse, sides), share) in
            inverse_ray.iter_mut().zip(&cells.sides).zip(sequence.advance())
        {
            *inverse = 1.0 / (sides[cell] * share);
        }
        let length = -tree.least(|best, _| {
            let reaches = best.iter().zip(&inverse_ray).map(|(key, inverse)| key * inverse);
            reaches.fold(f64::NEG_INFINITY, |a, b| if a > b { a } else { b })
        });
        sum += 1.0 / cells.overlap(&inverse_ray, length);
    }
    let largest: f64 = cells.sides.iter().zip(&sides).map(|(own, whole)| own[0] * whole).product();
    let whole: f64 = sides.iter().product();
    points.unscaled((sum / samples as f64 * cells.total() * largest).min(whole))
}

/// Boxes that start at the reference, and together hold all that the points cover. The largest is first.
struct Cells {
    /// For each column, each cell's side.
    sides: Vec<Vec<f64>>,
    /// The sum of the volumes up to each cell, in units of the first one's.
    sums: Vec<f64>,
    lengths: Vec<f64>,
}

impl Cells {
    /// Splits the largest of the tree's boxes again and again.
    fn around(tree: &BoxTree, width: usize) -> Self {
        let best = |node: usize| tree.corners(node).0;
        // A volume in many columns may be too small for a float. This is minus its logarithm, so never negative.
        let smallness = |node: usize| best(node).iter().map(|key| (-key).ln()).sum::<f64>().abs();
        let entry = |node: usize| (Reverse(smallness(node).to_bits()), node);
        let (mut open, mut cells) = (BinaryHeap::from([entry(0)]), Vec::new());
        while let Some((_, node)) = open.pop() {
            match tree.nodes[node]
                .second_child
                .filter(|_| open.len() + cells.len() + 2 <= MOST_CELLS)
            {
                Some(second) => open.extend([node + 1, second].map(entry)),
                None => cells.push(node),
            }
        }
        let sums = cells.iter().scan(0.0, |sum, &node| {
            *sum += (smallness(cells[0]) - smallness(node)).exp();
            Some(*sum)
        });
        let sides =
            (0..width).map(|column| cells.iter().map(|&node| -best(node)[column]).collect());
        Self { sides: sides.collect(), sums: sums.collect(), lengths: vec![0.0; cells.len()] }
    }

    fn total(&self) -> f64 {
        self.sums[self.sums.len() - 1]
    }

    /// The cell at which the sum of the volumes reaches a share of their total.
    fn at_share(&self, share: f64) -> usize {
        self.sums.partition_point(|&sum| sum < share * self.total())
    }

    /// How many times over the cells hold the space along a ray, up to some length of it.
    fn overlap(&mut self, inverse_ray: &[f64], length: f64) -> f64 {
        self.lengths.fill(f64::INFINITY);
        for (sides, inverse) in self.sides.iter().zip(inverse_ray) {
            let factor = inverse / length;
            for (least, side) in self.lengths.iter_mut().zip(sides) {
                *least = if side * factor < *least { side * factor } else { *least };
            }
        }
        // `powi` would be a call for each cell.
        let (mut sum, width) = (0.0, inverse_ray.len());
        for lengths in self.lengths.chunks(8) {
            let (mut base, mut power) = ([0.0; 8], [1.0; 8]);
            base[..lengths.len()].copy_from_slice(lengths);
            for bit in (0..=width.ilog2()).rev() {
                let is_set = width >> bit & 1 == 1;
                power = std::array::from_fn(|it| {
                    power[it] * power[it] * if is_set { base[it] } else { 1.0 }
                });
            }
            sum += power.iter().sum::<f64>();
        }
        sum
    }
}

/// Richtmyer's sequence: the fractional parts of the multiples of the primes' square roots.
struct Sequence {
    /// Both are in units of 2^-64.
    steps: Vec<u64>,
    point: Vec<u64>,
}

impl Sequence {
    fn new(width: usize) -> Self {
        let primes = (2u32..).filter(|&number| (2..=number.isqrt()).all(|it| number % it != 0));
        let step = |prime| (f64::from(prime).sqrt().fract() * 2f64.powi(64)) as u64;
        Self { steps: primes.take(width).map(step).collect(), point: vec![0; width] }
    }

    /// The next point. Its values lie strictly between 0 and 1.
    fn advance(&mut self) -> impl Iterator<Item = f64> {
        self.point.iter_mut().zip(&self.steps).map(|(own, &step)| {
            *own = own.wrapping_add(step);
            ((*own >> 12) as f64 + 0.5) / (1u64 << 52) as f64
        })
    }
}
