//! Two searches as the SDRS paper prints them, so that they can be measured against this crate's
//! own.

use std::collections::BinaryHeap;

use rstar::{ParentNode, RTreeNode, RTreeObject, SelectionFunction};
use skyline_core::RowId;

use crate::envelope::{Labelled, Leaf};
use crate::tree::{count_visit, for_each_below, may_be_in};
use crate::{Point, Region, Tree};

impl<const D: usize> Tree<D> {
    /// Opens a node, and yields its rows that are in `region` and its child nodes that may hold
    /// such rows.
    #[inline]
    fn children_in<'a>(
        &self,
        node: &'a ParentNode<Leaf<D>>,
        region: &impl Region<D>,
    ) -> impl Iterator<Item = &'a RTreeNode<Leaf<D>>> {
        if self.meter().is_on() {
            count_visit(node, self.meter());
        }
        node.children().iter().filter(move |child| may_be_in(child, region))
    }

    /// As [`latest_in`](Self::latest_in), but with one heap of all the entries that are still to be
    /// visited. This is Algorithm 2 of the SDRS paper.
    pub fn latest_in_by_heap(&self, region: &impl Region<D>) -> Option<&Point<D>> {
        let (mut entries, mut heap, mut node) = (Vec::new(), BinaryHeap::new(), self.tree.root());
        loop {
            for child in self.children_in(node, region) {
                heap.push((child.envelope().latest, entries.len()));
                entries.push(child);
            }
            match entries[heap.pop()?.1] {
                RTreeNode::Leaf(Leaf(point)) => return Some(point),
                RTreeNode::Parent(next) => node = next,
            }
        }
    }

    /// As [`take_in`](Self::take_in), but the rows of a node whose box `is_enclosed` are taken with
    /// no test, and all the rows are removed in one pass that repairs the tree on its way up. This
    /// is Algorithm 3 of the SDRS paper.
    pub fn take_in_by_nodes(
        &mut self,
        region: &impl Region<D>,
        is_enclosed: impl Fn(&[f64; D], &[f64; D]) -> bool,
    ) -> Vec<Point<D>> {
        let (mut open, mut ids) = (vec![self.tree.root()], Vec::new());
        while let Some(node) = open.pop() {
            for child in self.children_in(node, region) {
                let Labelled { low, high, .. } = child.envelope();
                self.meter().add_tests(usize::from(!child.is_leaf()));
                match child {
                    RTreeNode::Leaf(Leaf(point)) => ids.push(point.id),
                    RTreeNode::Parent(node) if is_enclosed(&low, &high) => {
                        for_each_below(node, &mut |point| ids.push(point.id));
                    }
                    RTreeNode::Parent(node) => open.push(node),
                }
            }
        }
        if ids.is_empty() {
            return Vec::new();
        }
        ids.sort_unstable();
        self.tree.drain_with_selection_function(Found(region, &ids)).map(|leaf| leaf.0).collect()
    }
}

/// Selects rows for removal, given a region that holds them and their sorted ids.
struct Found<'a, const D: usize>(&'a dyn Region<D>, &'a [RowId]);

impl<const D: usize> SelectionFunction<Leaf<D>> for Found<'_, D> {
    fn should_unpack_parent(&self, envelope: &Labelled<D>) -> bool {
        self.0.may_meet(&envelope.low, &envelope.high)
    }

    fn should_unpack_leaf(&self, leaf: &Leaf<D>) -> bool {
        self.1.binary_search(&leaf.0.id).is_ok()
    }
}
