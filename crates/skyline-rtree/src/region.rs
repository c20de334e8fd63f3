//! The parts of space that queries ask about.

use skyline_core::algorithm::{Meter, dominates};

/// A set of keys.
pub trait Region<const D: usize> {
    /// Whether the closed box from `low` to `high` may hold a key of the region. A needless
    /// `true` costs only time.
    fn may_meet(&self, low: &[f64; D], high: &[f64; D]) -> bool;

    /// Whether this key is in the region. The default suits a region whose `may_meet` is exact for
    /// a box that is a single point.
    #[inline]
    fn contains(&self, key: &[f64; D]) -> bool {
        self.may_meet(key, key)
    }

    /// A search calls this for each node that it opens.
    #[inline]
    fn note_visit(&self) {}
}

/// Wraps a region to count a search's tests and node visits. Searches use it only if the meter is
/// on, so unmetered searches pay nothing.
pub(crate) struct Metered<'a, const D: usize>(pub(crate) &'a dyn Region<D>, pub(crate) &'a Meter);

impl<const D: usize> Region<D> for Metered<'_, D> {
    fn may_meet(&self, low: &[f64; D], high: &[f64; D]) -> bool {
        self.1.add_tests(1);
        self.0.may_meet(low, high)
    }

    fn contains(&self, key: &[f64; D]) -> bool {
        self.1.add_tests(1);
        self.0.contains(key)
    }

    fn note_visit(&self) {
        self.1.add_visits(1);
    }
}

/// The keys that the given key dominates: its dominance region (DR).
#[derive(Clone, Copy, Debug)]
pub struct DominanceRegion<'a, const D: usize>(pub &'a [f64; D]);

impl<const D: usize> Region<D> for DominanceRegion<'_, D> {
    #[inline]
    fn may_meet(&self, _low: &[f64; D], high: &[f64; D]) -> bool {
        dominates(self.0, high)
    }
}

/// The keys that dominate the given key: its anti-dominance region (ADR).
#[derive(Clone, Copy, Debug)]
pub struct AntiDominanceRegion<'a, const D: usize>(pub &'a [f64; D]);

impl<const D: usize> Region<D> for AntiDominanceRegion<'_, D> {
    #[inline]
    fn may_meet(&self, low: &[f64; D], _high: &[f64; D]) -> bool {
        dominates(low, self.0)
    }
}

/// All keys.
#[derive(Clone, Copy, Debug)]
pub struct Everywhere;

impl<const D: usize> Region<D> for Everywhere {
    #[inline]
    fn may_meet(&self, _low: &[f64; D], _high: &[f64; D]) -> bool {
        true
    }
}
