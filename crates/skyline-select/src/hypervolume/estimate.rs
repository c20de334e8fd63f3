//! An estimate of the hypervolume, from rays.
//!
//! Seen from the reference, the covered space has no holes: a ray leaves it once. So its volume is a mean
//! over the rays' lengths, each to the power of the number of columns. That mean varies far less than a
//! count of random points that are covered, above all where those are a small share of their box.
//!
//! Half the rays are spread as for a cube, which suits a front that covers most of its box, and half as for a
//! simplex, which suits one that covers little. Each ray is weighted by how likely both ways make it.

use skyline_engine::Dataset;

use super::points::Points;
use crate::box_tree::{BoxTree, SMALL_LEAF};
use crate::error::Error;

/// An estimate of the [hypervolume](crate::hypervolume()), for a skyline of any size in any number of
/// columns. The samples are quasi-random, so the same rows always give the same estimate.
///
/// With 100,000 samples the error is about 0.1% in six columns, and up to 1% in ten. The time grows with the
/// samples, and at worst with the skyline's rows.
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
    let best = |column| {
        points.keys.iter().skip(column).step_by(width).copied().fold(f64::INFINITY, f64::min)
    };
    let sides = Vec::from_iter((0..width).map(|column| corner[column] - best(column)));
    let shares = points
        .keys
        .iter()
        .zip(corner.iter().zip(&sides).cycle())
        .map(|(key, (limit, side))| (key - limit) / side);
    let tree = BoxTree::new(&Vec::from_iter(shares), width, SMALL_LEAF);

    let (power, simplices) = (width as i32, (1..=width).map(|it| it as f64).product::<f64>());
    let (mut sequence, mut ray, mut sum) = (Sequence::new(width), vec![0.0; width], 0.0);
    for sample in 0..samples {
        if sample % 2 == 0 {
            sequence.advance();
        }
        let spread = if sample % 2 == 0 { |it: f64| it } else { |it: f64| -it.ln() };
        ray.iter_mut().zip(sequence.point()).for_each(|(side, it)| *side = spread(it));
        let (longest, total) = (ray.iter().copied().fold(0.0, f64::max), ray.iter().sum::<f64>());
        // From here on the ray has its inverses, and a length of 1 takes it to the face of the box.
        ray.iter_mut().for_each(|side| *side = longest / *side);
        let reach = |best: &[f64], _: &[f64]| {
            best.iter()
                .zip(&ray)
                .map(|(key, inverse)| key * inverse)
                .fold(f64::NEG_INFINITY, |a, b| if a > b { a } else { b })
        };
        let likelihood = (1.0 + simplices * (longest / total).powi(power)) / 2.0;
        sum += (-tree.least(reach)).powi(power) / likelihood;
    }
    points.unscaled((sum / samples as f64).min(1.0) * sides.iter().product::<f64>())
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

    fn advance(&mut self) {
        self.point
            .iter_mut()
            .zip(&self.steps)
            .for_each(|(own, &step)| *own = own.wrapping_add(step));
    }

    /// The values lie strictly between 0 and 1.
    fn point(&self) -> impl Iterator<Item = f64> {
        self.point.iter().map(|&it| ((it >> 12) as f64 + 0.5) / (1u64 << 52) as f64)
    }
}
