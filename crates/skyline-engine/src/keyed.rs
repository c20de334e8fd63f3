//! A skyline from which any row can be removed.
//!
//! Every beaten row hangs on one row that beats it, its *witness*, so the members are the roots of
//! a forest. A beaten row that is removed stays in the forest as the parent of its children.
//! Removing a member wakes its children, and each looks for a new witness among its siblings and
//! the members.
//!
//! If the children are many, they are first tied into a tree of *bundles*, each of which has the
//! best corner of its children as its key. A bundle whose corner is beaten hangs on its witness as
//! a whole, and stays a bundle. Any other bundle is opened, and its children wake. So only the rows
//! near the skyline are ever looked at again.
//!
//! So a removal takes logarithmic time in a chain, and constant time for a front behind a changing
//! leader. A row always beats every node below it, and a bundle beats or equals every node below it.

mod bundles;
mod members;
mod nodes;

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::hint::black_box;

use skyline_core::algorithm::Removable;

use crate::index::{First, Found, Traversal};
use crate::kernel::keys::{Keys, Space, place_among_floats, sized};
use crate::kernel::simd::specialize;
use members::Members;
use nodes::{Kind, Nodes};

/// A woken node is compared with this many of the most recently placed points, before the members
/// are searched.
const RECENT: usize = 16;

#[derive(Debug)]
pub(crate) struct Forest {
    space: Space,
    nodes: Nodes,
    members: Members,
    /// The nodes that wait for a witness. No node can beat a node that is popped before it.
    woken: BinaryHeap<Reverse<Turn>>,
    /// The woken points that have been placed since the last member was removed.
    placed: Vec<u32>,
    /// Scratch memory: the key of an arrival here, and below it a list of nodes and a search stack.
    arrival: Keys,
    list: Vec<u32>,
    traversal: Traversal,
}

/// A woken node's priority in the heap: its number in the low 32 bits, and above them a sum that
/// orders its key before every key that it beats.
///
/// The sum is of each value's ordinal among all floats, since an integer sum is exact. In a sum of
/// the values themselves, a huge value would swallow the others.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Turn(i128);

impl Turn {
    #[inline]
    fn of(node: u32, key: &[f64]) -> Self {
        let sum: i128 = key.iter().map(|&value| i128::from(place_among_floats(value))).sum();
        Self(sum << 32 | i128::from(node))
    }

    fn node(&self) -> u32 {
        self.0 as u32
    }
}

impl Forest {
    pub(crate) fn new(space: Space) -> Self {
        Self {
            nodes: Nodes::new(&space),
            members: Members::new(&space),
            woken: BinaryHeap::new(),
            placed: Vec::new(),
            arrival: space.keys(),
            list: Vec::new(),
            traversal: Traversal::default(),
            space,
        }
    }

    /// Places a point that beats no member. `over` is a member that beats or equals it: the point
    /// becomes that member's child or copy. With no such member, the point enters the skyline.
    #[inline]
    fn place(&mut self, point: u32, over: Option<Found>, flips: &mut Vec<usize>) {
        match over {
            Some(Found { slot, is_equal: false }) => self.nodes.hang(point, slot),
            Some(Found { slot, is_equal: true }) => {
                self.nodes.flip(point, flips);
                self.nodes.merge(point, slot);
            }
            None => {
                self.nodes.flip(point, flips);
                self.members.add(&self.space, self.nodes.key(point), point);
            }
        }
    }

    /// Finds new places for all the children of a member that has been removed.
    fn wake_children(&mut self, member: u32, flips: &mut Vec<usize>) {
        self.open(member);
        self.placed.clear();
        while let Some(node) = self.woken.pop().map(|turn| turn.0.node()) {
            if let Some(witness) = self.recent_witness_of(node) {
                self.nodes.hang(node, witness);
                continue;
            }
            // The best members tend to be removed first, as in a market, so a witness from the high
            // side of the index lasts longer.
            let over = self.members.find(
                &self.space,
                self.nodes.key(node),
                First::High,
                &mut self.traversal,
            );
            match (over, self.nodes.kind(node)) {
                (None | Some(Found { is_equal: true, .. }), Kind::Bundle) => self.open(node),
                (over, _) => {
                    self.place(node, over, flips);
                    self.placed.extend((self.nodes.kind(node) == Kind::Point).then_some(node));
                }
            }
        }
    }

    /// A recently placed point that beats `node`. Such a witness is nearer to the node than most
    /// members are, so the node wakes less often.
    #[expect(clippy::manual_find, reason = "a closure would not be inlined into the SIMD kernel")]
    fn recent_witness_of(&self, node: u32) -> Option<u32> {
        specialize!(self.space.tuning.level, self.space.lanes, |simd, W| {
            let key = |node: u32| sized::<W>(self.nodes.key(node));
            for &point in self.placed.iter().rev().take(RECENT) {
                if self.space.beats(simd, key(point), key(node)) {
                    return Some(point);
                }
            }
            None
        })
    }

    /// Frees a node, and wakes its children.
    fn open(&mut self, node: u32) {
        self.list.clear();
        let mut children = self.nodes.free(node);
        self.nodes.free_empty_bundles(&mut children);
        self.list.extend_from_slice(&children);
        if self.list.len() > self.space.tuning.bundle.pow(2) as usize {
            bundles::bundle(&self.space, &mut self.nodes, &mut self.list);
        }
        // Prefetch the keys. The heap would stall on each cache miss in turn, but in this loop the
        // reads overlap.
        black_box(self.list.iter().map(|&child| self.nodes.key(child)[0]).sum::<f64>());
        self.woken
            .extend(self.list.iter().map(|&child| Reverse(Turn::of(child, self.nodes.key(child)))));
    }
}

impl Removable for Forest {
    fn insert(&mut self, label: usize, key: &[f64], flips: &mut Vec<usize>) -> usize {
        self.arrival.clear();
        self.space.lay_out::<0>(key, &mut self.arrival);
        let over =
            self.members.find(&self.space, self.arrival.get(0), First::Low, &mut self.traversal);
        let point = self.nodes.add(Kind::Point, label, self.arrival.get(0));
        if over.is_none() {
            let Self { space, nodes, members, list, traversal, .. } = self;
            members.take_beaten(space, nodes.key(point), list, traversal);
            for &victim in &*list {
                nodes.flip(victim, flips);
                nodes.hang(victim, point);
            }
        }
        self.place(point, over, flips);
        point as usize
    }

    fn remove(&mut self, handle: usize, flips: &mut Vec<usize>) {
        let row = handle as u32;
        let is_member = self.nodes.is_member(row);
        flips.extend(is_member.then(|| self.nodes.label(row)));
        if self.nodes.kind(row) == Kind::Copy {
            return self.nodes.remove_copy(row);
        } else if !is_member {
            return self.nodes.remove_beaten(row);
        }
        self.members.remove(&self.space, self.nodes.key(row), &mut self.traversal);
        match self.nodes.hand_over_to_copy(row) {
            Some(heir) => self.members.add(&self.space, self.nodes.key(heir), heir),
            None => self.wake_children(row, flips),
        }
    }

    fn key(&self, handle: usize) -> &[f64] {
        &self.nodes.key(handle as u32)[..self.space.width()]
    }

    fn dominator(&self, key: &[f64]) -> Option<usize> {
        let (key, traversal) = (self.space.laid_out(key), &mut Traversal::default());
        let found = self.members.find(&self.space, key.get(0), First::Low, traversal)?;
        (!found.is_equal).then(|| self.nodes.label(found.slot))
    }
}

#[cfg(test)]
impl Forest {
    /// The number of allocated nodes, including vacant ones.
    pub(crate) fn capacity(&self) -> usize {
        self.nodes.len()
    }

    pub(crate) fn audit(&self) {
        assert!(self.woken.is_empty());
        self.nodes.audit(&self.space, self.members.audit(&self.space, &self.nodes));
    }
}
