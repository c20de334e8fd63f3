//! The exclusive dominance region (EDR) in two dimensions: the area that one skyline member
//! dominates and no other member does.

use std::collections::BTreeMap;

use skyline_rtree::Region;

/// The skyline's values in each of the two columns, in order, with how often each occurs.
#[derive(Debug, Default)]
pub(super) struct Staircase {
    columns: [BTreeMap<i64, usize>; 2],
}

/// Maps a value to an integer, preserving order. Both zeros map to 0.
fn ordinal(value: f64) -> i64 {
    let size = value.abs().to_bits() as i64;
    if value < 0.0 { -size } else { size }
}

impl Staircase {
    pub(super) fn add(&mut self, key: &[f64]) {
        for (column, &value) in self.columns.iter_mut().zip(key) {
            *column.entry(ordinal(value)).or_default() += 1;
        }
    }

    pub(super) fn remove(&mut self, key: &[f64]) {
        for (column, &value) in self.columns.iter_mut().zip(key) {
            match column.get_mut(&ordinal(value)) {
                Some(count @ 2..) => *count -= 1,
                _ => drop(column.remove(&ordinal(value))),
            }
        }
    }

    /// The exclusive region of a member that has just been removed. `None` if a duplicate of it is
    /// still on the skyline, since the region is then empty.
    pub(super) fn exclusive_region(&self, key: &[f64]) -> Option<ExclusiveRegion> {
        let from = [0, 1].map(|column| ordinal(key[column]));
        let next = |column: usize| self.columns[column].range(from[column]..).next();
        // `i64::MAX` is above even the ordinal of infinity, so it stands for no limit.
        let below = [0, 1].map(|column| next(column).map_or(i64::MAX, |(&value, _)| value));
        (below != from).then_some(ExclusiveRegion { from, below })
    }
}

/// A box of ordinals that is closed below and open above.
#[derive(Clone, Copy, Debug)]
pub(super) struct ExclusiveRegion {
    from: [i64; 2],
    below: [i64; 2],
}

impl<const D: usize> Region<D> for ExclusiveRegion {
    #[inline]
    fn may_meet(&self, low: &[f64; D], high: &[f64; D]) -> bool {
        (0..2).all(|column| {
            ordinal(high[column]) >= self.from[column] && ordinal(low[column]) < self.below[column]
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Lazy's search also checks the remaining skyline, so the conformance suite would not notice a
    /// region that is too large.
    #[test]
    fn the_region_is_exactly_what_no_other_member_dominates() {
        let mut staircase = Staircase::default();
        [[-1.0, 3.0], [2.0, -2.0]].iter().for_each(|member| staircase.add(member));
        let region = staircase.exclusive_region(&[-0.0, 0.0]).unwrap();
        for (x, y) in (-3..5).flat_map(|x| (-3..5).map(move |y| (x, y))) {
            assert_eq!(
                region.contains(&[x.into(), y.into()]),
                (0..2).contains(&x) && (0..3).contains(&y)
            );
        }
        assert!(staircase.exclusive_region(&[2.0, -2.0]).is_none());
        assert!(staircase.exclusive_region(&[5.0, -9.0]).unwrap().contains(&[f64::INFINITY, -9.0]));
    }
}
