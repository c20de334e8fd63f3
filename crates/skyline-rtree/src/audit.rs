//! Recomputes all that a tree caches, for the tests of the algorithms that use it.

use rstar::{Envelope, ParentNode, RTreeNode, RTreeObject};

use crate::Tree;
use crate::envelope::{Labelled, Leaf};

impl<const D: usize> Tree<D> {
    /// Checks the tree's invariants, in time linear in its rows. Call it from tests.
    ///
    /// # Panics
    /// A node is empty, or its box, latest expiry or lowest id is not exactly that of the rows
    /// below it; or the rows lie at different depths, or were miscounted.
    pub fn audit(&self) {
        let mut depths = Vec::new();
        audit_below(self.tree.root(), 0, &mut depths);
        assert_eq!(depths.len(), self.len(), "the count of rows");
        assert!(depths.iter().all(|&depth| depth == depths[0]), "the depths of the rows");
    }
}

fn audit_below<const D: usize>(node: &ParentNode<Leaf<D>>, depth: usize, depths: &mut Vec<usize>) {
    let mut envelope = Labelled::new_empty();
    for child in node.children() {
        envelope.merge(&child.envelope());
        match child {
            RTreeNode::Leaf(_) => depths.push(depth),
            RTreeNode::Parent(child) => {
                assert!(!child.children().is_empty(), "an empty node");
                audit_below(child, depth + 1, depths);
            }
        }
    }
    assert_eq!(node.envelope(), envelope, "a node's box and labels");
}
