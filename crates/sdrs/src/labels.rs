//! The 2-D label index, which finds the results of any part of the window.

use skyline_core::algorithm::Entry;
use skyline_core::{RowId, Tick};
use skyline_rtree::{Point, Region, Tree};

/// When a row arrived, and when its predecessor did.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Labels {
    pub(crate) id: RowId,
    pub(crate) own: Tick,
    pub(crate) predecessor: Option<Tick>,
}

impl Labels {
    /// The point's key is two labels rounded to `f64`: the earliest tick at which a span can start
    /// without holding the predecessor, and the row's own tick. `note` and `expiry` keep them exactly.
    fn point(self) -> Point<2> {
        let clear = self.predecessor.map_or(Tick::MIN, |tick| tick + 1);
        let mut point = Point::new(Entry::new(self.id, self.own, &[clear as f64, self.own as f64]));
        point.note = clear;
        point
    }
}

#[derive(Debug, Default)]
pub(crate) struct LabelIndex(Tree<2>);

impl LabelIndex {
    pub(crate) fn insert(&mut self, labels: Labels) {
        self.0.insert(labels.point());
    }

    pub(crate) fn remove(&mut self, labels: Labels) {
        self.0.remove(&labels.point());
    }

    /// Checks the tree, and that it holds exactly these labels, which are in order of id.
    #[cfg(test)]
    pub(crate) fn audit(&self, expected: impl Iterator<Item = Labels>) {
        self.0.audit();
        let mut held = Vec::new();
        self.0.for_each(|point| held.push(*point));
        held.sort_unstable_by_key(|point| point.id);
        assert_eq!(held, Vec::from_iter(expected.map(Labels::point)));
    }

    /// The rows that arrived in the span, and whose predecessors did not.
    pub(crate) fn search(&self, span: Span, mut found: impl FnMut(RowId)) {
        let rounded = Rounded { first: span.first as f64, last: span.last as f64 };
        self.0.for_each_in(&rounded, |point| {
            if point.note <= span.first
                && point.expiry >= span.first
                && i128::from(point.expiry) <= span.last
            {
                found(point.id);
            }
        });
    }
}

/// The first and last ticks of part of the window. The last may lie before the clock's start.
#[derive(Clone, Copy)]
pub(crate) struct Span {
    pub(crate) first: Tick,
    pub(crate) last: i128,
}

struct Rounded {
    first: f64,
    last: f64,
}

impl Region<2> for Rounded {
    fn may_meet(&self, low: &[f64; 2], high: &[f64; 2]) -> bool {
        low[0] <= self.first && high[1] >= self.first && low[1] <= self.last
    }
}
