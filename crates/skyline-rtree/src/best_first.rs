//! Traversal from the best corner outward.

use std::cmp::Ordering;
use std::collections::BinaryHeap;

use rstar::{ParentNode, RTreeNode, RTreeObject};
use skyline_core::algorithm::Meter;

use crate::envelope::{Labelled, Leaf};
use crate::tree::{count_visit, may_be_in};
use crate::{Point, Region, Tree};

/// Values are clamped to this before they are summed, so that opposite infinities make no NaN.
const LARGEST_TERM: f64 = 1e300;

/// A traversal of one region that yields every row after all those that dominate it.
///
/// A branch is opened only if you [`expand`](Self::expand) it, which is how algorithms prune.
#[derive(Debug)]
pub struct BestFirst<'a, const D: usize, R> {
    region: R,
    meter: &'a Meter,
    heap: BinaryHeap<Queued<'a, D>>,
}

/// What a [`BestFirst`] traversal comes to next.
#[derive(Debug)]
pub enum Visit<'a, const D: usize> {
    /// A row in the region.
    Row(&'a Point<D>),
    /// A subtree that may hold rows in the region.
    Branch(Branch<'a, D>),
}

/// A subtree. It is never empty.
#[derive(Clone, Copy, Debug)]
pub struct Branch<'a, const D: usize>(&'a ParentNode<Leaf<D>>);

impl<const D: usize> Branch<'_, D> {
    /// The best (lowest) corner of the subtree's bounding box.
    #[inline]
    pub fn low(&self) -> [f64; D] {
        self.0.envelope().low
    }
}

impl<'a, const D: usize, R: Region<D>> BestFirst<'a, D, R> {
    /// Starts a traversal of `region` at the tree's root.
    pub fn new(tree: &'a Tree<D>, region: R) -> Self {
        let mut traversal =
            Self { region, meter: tree.meter(), heap: BinaryHeap::with_capacity(64) };
        traversal.expand(Branch(tree.tree.root()), |_, _| true);
        traversal
    }

    /// Queues each child of a branch that may meet the region, if `keep` accepts the child's lowest
    /// and highest corners. For a row, both corners are its key.
    #[inline]
    pub fn expand(
        &mut self,
        branch: Branch<'a, D>,
        mut keep: impl FnMut(&[f64; D], &[f64; D]) -> bool,
    ) {
        if self.meter.is_on() {
            count_visit(branch.0, self.meter);
        }
        for node in branch.0.children() {
            let Labelled { low, high, .. } = node.envelope();
            if may_be_in(node, &self.region) && keep(&low, &high) {
                let sum = low.iter().map(|value| value.clamp(-LARGEST_TERM, LARGEST_TERM)).sum();
                self.heap.push(Queued { sum, node });
            }
        }
    }
}

impl<'a, const D: usize, R> Iterator for BestFirst<'a, D, R> {
    type Item = Visit<'a, D>;

    #[inline]
    fn next(&mut self) -> Option<Visit<'a, D>> {
        Some(match self.heap.pop()?.node {
            RTreeNode::Leaf(Leaf(point)) => Visit::Row(point),
            RTreeNode::Parent(node) => Visit::Branch(Branch(node)),
        })
    }
}

#[derive(Debug)]
struct Queued<'a, const D: usize> {
    sum: f64,
    node: &'a RTreeNode<Leaf<D>>,
}

/// Orders by the sum of the best corner, and then column by column. The order is reversed, since
/// `BinaryHeap` pops its greatest item.
impl<const D: usize> Ord for Queued<'_, D> {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        let order = match other.sum.partial_cmp(&self.sum) {
            Some(Ordering::Equal) => {
                other.node.envelope().low.partial_cmp(&self.node.envelope().low)
            }
            order => order,
        };
        order.expect("keys hold no NaN")
    }
}

impl<const D: usize> PartialOrd for Queued<'_, D> {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<const D: usize> PartialEq for Queued<'_, D> {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl<const D: usize> Eq for Queued<'_, D> {}
