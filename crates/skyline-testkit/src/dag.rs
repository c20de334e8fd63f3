//! Random partial orders, shaped as in the STARS experiments.

use rand::seq::index::sample;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use skyline_core::{Error, PartialOrder};

/// The shape of a random partial order: the (m, h, c, f) of the STARS paper.
///
/// `m` values lie on `h` levels. Each value is better than a fraction `c` of the values on the next
/// level, and than at least one. A value that is left with no parent is given one, so that it stays
/// on its level.
///
/// ```
/// let order = skyline_testkit::Dag::tree(510, 8, 0.3).order(1)?;
/// assert_eq!(order.values().len(), 510);
/// # Ok::<(), skyline_testkit::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Dag {
    values: usize,
    height: usize,
    connectivity: f64,
    doubles: bool,
}

impl Dag {
    /// A shape in which each level is twice as wide as the one above. The last level takes the
    /// values that are left.
    pub fn tree(values: usize, height: usize, connectivity: f64) -> Self {
        Self { values, height, connectivity, doubles: true }
    }

    /// A shape in which all levels are equally wide. The last level takes the values that are left.
    pub fn wall(values: usize, height: usize, connectivity: f64) -> Self {
        Self { doubles: false, ..Self::tree(values, height, connectivity) }
    }

    /// Draws an order, whose values are called `v0`, `v1` and so on, by rank. It costs what
    /// [`PartialOrder::from_pairs`] does.
    ///
    /// # Errors
    /// There are no values, or too many.
    pub fn order(&self, seed: u64) -> Result<PartialOrder, Error> {
        if self.values > PartialOrder::MAX_VALUES {
            return Err(Error::TooManyValues);
        }
        let (mut random, mut pairs) = (Pcg64Mcg::seed_from_u64(seed), Vec::new());
        for levels in self.level_starts().windows(3) {
            let (upper, lower) = (levels[0]..levels[1], levels[1]..levels[2]);
            let children =
                ((self.connectivity * lower.len() as f64).round() as usize).clamp(1, lower.len());
            let mut orphans = vec![true; lower.len()];
            for parent in upper.clone() {
                for child in sample(&mut random, lower.len(), children) {
                    orphans[child] = false;
                    pairs.push((parent, lower.start + child));
                }
            }
            for (orphan, _) in lower.zip(orphans).filter(|&(_, is_orphan)| is_orphan) {
                pairs.push((random.random_range(upper.clone()), orphan));
            }
        }
        let names: Vec<String> = (0..self.values).map(|value| format!("v{value}")).collect();
        PartialOrder::from_pairs(
            &names,
            pairs.iter().map(|&(better, worse)| (&names[better], &names[worse])),
        )
    }

    /// Where each level starts, and where the last ends.
    fn level_starts(&self) -> Vec<usize> {
        let height = self.height.clamp(1, self.values.max(1));
        let tops = if self.doubles { 2f64.powi(height as i32) - 1.0 } else { height as f64 };
        let mut width = ((self.values as f64 / tops).round() as usize).max(1);
        let mut starts = vec![0];
        while starts.len() < height && starts[starts.len() - 1] + width < self.values {
            starts.push(starts[starts.len() - 1] + width);
            width <<= u32::from(self.doubles);
        }
        starts.push(self.values);
        starts
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn levels_are_those_of_the_paper() {
        assert_eq!(Dag::tree(90, 4, 0.2).level_starts(), [0, 6, 18, 42, 90]);
        assert_eq!(Dag::tree(500, 8, 0.3).level_starts(), [0, 2, 6, 14, 30, 62, 126, 254, 500]);
        assert_eq!(Dag::wall(30, 3, 0.1).level_starts(), [0, 10, 20, 30]);
    }

    #[test]
    fn every_value_stays_on_its_level() {
        let order = Dag::tree(124, 5, 0.01).order(3).unwrap();
        assert!(order.values().iter().enumerate().all(|(rank, name)| *name == format!("v{rank}")));
        assert!((4..124).all(|rank| (0..4).any(|top| order.at_least(top, rank))));
    }
}
