//! Reverse skylines by their definition, in integer arithmetic. The oracle does not use
//! semi-dominance, which the algorithms rely on.

use rand::RngExt;
use rand::seq::IndexedRandom;
use rand_pcg::Pcg64Mcg;

/// Whole numbers whose differences `f64` must round, or which overflow at the largest unit.
const HUGE: [i64; 6] = [1 << 53, (1 << 53) + 2, 1 << 54, (1 << 54) + 4, 1 << 61, 1 << 62];

/// The query point of a reverse skyline. Every value in its case is a whole multiple of `unit`.
#[derive(Debug)]
pub(super) struct QueryPoint {
    pub(super) values: Vec<f64>,
    unit: f64,
    share_of_huge: f64,
}

impl QueryPoint {
    /// Draws a query point at or near `row`, so that many other rows lie on the point's axes.
    pub(super) fn draw(row: &[f64], extremes: bool, random: &mut Pcg64Mcg) -> Self {
        let unit = *[1.0, 1.0, 5e-324, 2f64.powi(961)].choose(random).expect("not empty");
        let mut point =
            Self { values: Vec::new(), unit, share_of_huge: if extremes { 0.3 } else { 0.0 } };
        let shift = f64::from(random.random_range(-1..=1));
        point.values = row.iter().map(|value| point.admit(value + shift, random)).collect();
        point
    }

    /// Turns any number into a whole number of units.
    pub(super) fn admit(&self, value: f64, random: &mut Pcg64Mcg) -> f64 {
        let units = if random.random_bool(self.share_of_huge) {
            (HUGE.choose(random).expect("not empty") * [-1, 1, 1][random.random_range(0..3)]) as f64
        } else if value.fract() == 0.0 {
            value
        } else {
            (value * 1000.0).floor()
        };
        units.clamp(-(HUGE[5] as f64), HUGE[5] as f64) * self.unit
    }

    /// Whether `x` is as near to `p` as the query point is in every column, and nearer in one.
    pub(super) fn excludes(&self, x: &[f64], p: &[f64]) -> bool {
        let gap = |a: f64, b: f64| ((a / self.unit) as i64).abs_diff((b / self.unit) as i64);
        let gaps =
            || x.iter().zip(p).zip(&self.values).map(|((&x, &p), &q)| (gap(x, p), gap(q, p)));
        gaps().all(|(to_x, to_q)| to_x <= to_q) && gaps().any(|(to_x, to_q)| to_x < to_q)
    }
}
