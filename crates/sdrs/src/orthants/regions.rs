//! The three regions that an arrival asks about.

use std::array::from_fn;

use skyline_core::Relation;
use skyline_rtree::Region;

/// A reverse relation and its query point, both padded to `D` columns.
#[derive(Debug)]
pub(super) struct Regions<const D: usize> {
    relation: Relation,
    pub(super) query: [f64; D],
}

impl<const D: usize> Regions<D> {
    pub(super) fn around(query: [f64; D]) -> Self {
        Self { relation: Relation::reverse(query), query }
    }

    /// A point that semi-dominates a key lies between the query and the query's mirror image in the key.
    pub(super) fn excluding(&self, key: &[f64; D]) -> impl Region<D> {
        let range = |value: f64, q: f64| {
            let gap = (value - q).abs().next_up();
            if value > q { (q, (value + gap).next_up()) } else { ((value - gap).next_down(), q) }
        };
        self.within(key, range, |other| self.relation.excludes(other, key))
    }

    /// What a key semi-dominates lies at least halfway from the query to it.
    pub(super) fn excluded_by(&self, key: &[f64; D]) -> impl Region<D> {
        let range = |value: f64, q: f64| {
            let halfway = value.midpoint(q);
            (
                if value > q { halfway.next_down() } else { f64::MIN },
                if value < q { halfway.next_up() } else { f64::MAX },
            )
        };
        self.within(key, range, |other| self.relation.excludes(key, other))
    }

    /// What a key covers lies at it or beyond, as seen from the query.
    pub(super) fn covered_by(&self, key: &[f64; D]) -> impl Region<D> {
        let range = |value: f64, q: f64| {
            (if value > q { value } else { f64::MIN }, if value < q { value } else { f64::MAX })
        };
        self.within(key, range, |other| self.relation.covers(key, other))
    }

    /// Whether a key fully dominates all of a box that lies within one pattern of signs.
    pub(super) fn covers_box(&self, key: &[f64; D], low: &[f64; D], high: &[f64; D]) -> bool {
        let nearest: [f64; D] =
            from_fn(|at| if low[at] > self.query[at] { low[at] } else { high[at] });
        nearest != *key && self.relation.covers(key, &nearest)
    }

    fn within<F: Fn(&[f64; D]) -> bool>(
        &self,
        key: &[f64; D],
        range: impl Fn(f64, f64) -> (f64, f64),
        test: F,
    ) -> Within<D, F> {
        let ranges: [_; D] = from_fn(|column| range(key[column], self.query[column]));
        Within { from: ranges.map(|range| range.0), to: ranges.map(|range| range.1), test }
    }
}

/// The points that pass an exact test, inside a box that is rounded outward.
///
/// Semi-dominance does not carry over from a node's corner to its rows where those touch the
/// query's axes. The closed box does, and it is also far cheaper to test.
struct Within<const D: usize, F> {
    from: [f64; D],
    to: [f64; D],
    test: F,
}

impl<const D: usize, F: Fn(&[f64; D]) -> bool> Region<D> for Within<D, F> {
    #[inline]
    fn may_meet(&self, low: &[f64; D], high: &[f64; D]) -> bool {
        (0..D).fold(true, |all, at| all & (low[at] <= self.to[at]) & (high[at] >= self.from[at]))
    }

    #[inline]
    fn contains(&self, key: &[f64; D]) -> bool {
        self.may_meet(key, key) && (self.test)(key)
    }
}
