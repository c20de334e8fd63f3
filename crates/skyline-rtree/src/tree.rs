//! The tree and its region queries.

use std::ops::ControlFlow;

use rstar::{Envelope, ParentNode, RTree, RTreeNode, RTreeObject, RTreeParams, SelectionFunction};
use skyline_core::algorithm::{Entry, Meter};
use skyline_core::{RowId, Tick};

use crate::envelope::{Labelled, Leaf, Params};
use crate::region::Metered;
use crate::{Everywhere, Region};

/// A row in a [`Tree`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Point<const D: usize> {
    /// The row's key, padded with zeros.
    pub key: [f64; D],
    /// The row's arrival number.
    pub id: RowId,
    /// The row's expiry. Each node of the tree stores the latest expiry below it.
    pub expiry: Tick,
    /// A tick for the algorithm's own use. It starts as `Tick::MIN`.
    pub note: Tick,
}

impl<const D: usize> Point<D> {
    /// The point for a row. Columns past `D` are left out.
    #[inline]
    pub fn new(row: Entry<'_>) -> Self {
        let key = std::array::from_fn(|column| row.key.get(column).copied().unwrap_or(0.0));
        Self { key, id: row.id, expiry: row.expiry, note: Tick::MIN }
    }

    /// The point as a row again, with its key cut back to `width` columns.
    pub fn entry(&self, width: usize) -> Entry<'_> {
        Entry::new(self.id, self.expiry, &self.key[..width.min(D)])
    }
}

/// An R*-tree of rows. Inserts and removals take logarithmic time on ordinary data; a query
/// visits the nodes whose boxes its region may meet.
#[derive(Debug)]
pub struct Tree<const D: usize> {
    pub(crate) tree: RTree<Leaf<D>, Params>,
    meter: Meter,
}

impl<const D: usize> Default for Tree<D> {
    fn default() -> Self {
        Self::metered(&Meter::default())
    }
}

/// Bulk-loads the tree, which is faster than inserting and gives tighter boxes.
impl<const D: usize> FromIterator<Point<D>> for Tree<D> {
    fn from_iter<I: IntoIterator<Item = Point<D>>>(points: I) -> Self {
        let tree = RTree::bulk_load_with_params(points.into_iter().map(Leaf).collect());
        Self { tree, meter: Meter::default() }
    }
}

impl<const D: usize> Tree<D> {
    /// An empty tree whose searches are counted by `meter`. Finding where to insert or remove a row
    /// is not counted.
    pub fn metered(meter: &Meter) -> Self {
        const { assert!(D >= 2, "an R-tree needs at least 2 dimensions; rows may be narrower") };
        Self { tree: RTree::new_with_params(), meter: meter.clone() }
    }

    /// The meter that counts the tree's searches.
    pub fn meter(&self) -> &Meter {
        &self.meter
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.tree.size()
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Adds a row.
    pub fn insert(&mut self, point: Point<D>) {
        self.tree.insert(Leaf(point));
    }

    /// Removes the row with this id, key and expiry, and returns whether it was there.
    pub fn remove(&mut self, point: &Point<D>) -> bool {
        self.tree.remove_with_selection_function(Same(point)).is_some()
    }

    /// Whether the row with this id, key and expiry is there.
    pub fn contains(&self, point: &Point<D>) -> bool {
        self.tree.locate_with_selection_function(Same(point)).next().is_some()
    }

    /// Visits every row.
    pub fn for_each(&self, mut visit: impl FnMut(&Point<D>)) {
        for_each_below(self.tree.root(), &mut visit);
    }

    /// Visits the rows in a region.
    pub fn for_each_in(&self, region: &impl Region<D>, mut visit: impl FnMut(&Point<D>)) {
        let _ = self.search(region, &mut |point| {
            visit(point);
            ControlFlow::Continue(())
        });
    }

    /// Whether a region holds any row. The search stops at the first row that it finds.
    pub fn any_in(&self, region: &impl Region<D>) -> bool {
        self.search(region, &mut |_| ControlFlow::Break(())).is_break()
    }

    fn search(
        &self,
        region: &impl Region<D>,
        visit: &mut impl FnMut(&Point<D>) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        if self.meter.is_on() {
            let mut visit: &mut dyn FnMut(&Point<D>) -> ControlFlow<()> = visit;
            return walk(self.tree.root(), &Metered(region, &self.meter), &mut visit);
        }
        walk(self.tree.root(), region, visit)
    }

    /// Removes the rows in a region, and returns them.
    pub fn take_in(&mut self, region: &impl Region<D>) -> Vec<Point<D>> {
        // Find the rows first: `rstar`'s drain would move every node that it passes, even when it
        // finds nothing.
        let mut found = Vec::new();
        self.for_each_in(region, |point| found.push(*point));
        for point in &found {
            self.remove(point);
        }
        found
    }

    /// The row of a region that expires last. In an anti-dominance region, that is the youngest
    /// dominator. Nodes are opened latest first, and only while they could hold a later row.
    pub fn latest_in(&self, region: &impl Region<D>) -> Option<&Point<D>> {
        let mut best = None;
        if self.meter.is_on() {
            find_latest(self.tree.root(), &Metered(region, &self.meter), &mut best);
        } else {
            find_latest(self.tree.root(), region, &mut best);
        }
        best
    }
}

/// Whether an entry is a row in `region`, or a node that may hold such a row.
#[inline(always)]
pub(crate) fn may_be_in<const D: usize>(
    entry: &RTreeNode<Leaf<D>>,
    region: &impl Region<D>,
) -> bool {
    let Labelled { low, high, .. } = entry.envelope();
    if entry.is_leaf() { region.contains(&low) } else { region.may_meet(&low, &high) }
}

/// Counts one visit to a node and one test for each child, for a search that tests every child of a
/// node that it opens.
#[cold]
pub(crate) fn count_visit<const D: usize>(node: &ParentNode<Leaf<D>>, meter: &Meter) {
    meter.add_visits(1);
    meter.add_tests(node.children().len());
}

pub(crate) fn for_each_below<const D: usize>(
    node: &ParentNode<Leaf<D>>,
    visit: &mut impl FnMut(&Point<D>),
) {
    let _ = walk(node, &Everywhere, &mut |point| {
        visit(point);
        ControlFlow::Continue(())
    });
}

fn walk<const D: usize>(
    node: &ParentNode<Leaf<D>>,
    region: &impl Region<D>,
    visit: &mut impl FnMut(&Point<D>) -> ControlFlow<()>,
) -> ControlFlow<()> {
    region.note_visit();
    for child in node.children() {
        match child {
            RTreeNode::Leaf(Leaf(point)) if region.contains(&point.key) => visit(point)?,
            RTreeNode::Leaf(_) => {}
            RTreeNode::Parent(node) => {
                let Labelled { low, high, .. } = node.envelope();
                if region.may_meet(&low, &high) {
                    walk(node, region, visit)?;
                }
            }
        }
    }
    ControlFlow::Continue(())
}

fn find_latest<'a, const D: usize>(
    node: &'a ParentNode<Leaf<D>>,
    region: &impl Region<D>,
    best: &mut Option<&'a Point<D>>,
) {
    region.note_visit();
    let floor = |best: &Option<&Point<D>>| best.map_or(Tick::MIN, |point| point.expiry);
    // Bulk loading can leave a node with more than `MAX_SIZE` children, which would overflow
    // `open`.
    for children in node.children().chunks(Params::MAX_SIZE) {
        let (mut open, mut count) = ([(0, node); Params::MAX_SIZE], 0);
        for child in children {
            let Labelled { low, high, latest, .. } = child.envelope();
            match child {
                _ if latest <= floor(best) => {}
                RTreeNode::Leaf(Leaf(point)) if region.contains(&point.key) => *best = Some(point),
                RTreeNode::Parent(node) if region.may_meet(&low, &high) => {
                    open[count] = (latest, node);
                    count += 1;
                }
                _ => {}
            }
        }
        open[..count].sort_unstable_by_key(|&(latest, _)| latest);
        for &(latest, node) in open[..count].iter().rev() {
            if latest > floor(best) {
                find_latest(node, region, best);
            }
        }
    }
}

struct Same<'a, const D: usize>(&'a Point<D>);

impl<const D: usize> SelectionFunction<Leaf<D>> for Same<'_, D> {
    #[inline]
    fn should_unpack_parent(&self, envelope: &Labelled<D>) -> bool {
        let Point { key, id, expiry, .. } = self.0;
        (envelope.oldest <= *id) & (envelope.latest >= *expiry) & envelope.contains_point(key)
    }

    #[inline]
    fn should_unpack_leaf(&self, leaf: &Leaf<D>) -> bool {
        leaf.0.id == self.0.id
    }
}
