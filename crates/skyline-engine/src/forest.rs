//! A skyline from which any row can be removed.
//!
//! Every beaten row hangs on one row that beats it, its *witness*, so the members are the roots of
//! a forest. Removing a beaten row hands its children to its own witness. Removing a member wakes
//! its children, and each looks for a new witness among the members.
//!
//! Many children are woken as two *bundles*, which are halves of them under their best corners.
//! A bundle whose corner is beaten hangs on whole, and stays a bundle. Any other is opened, and its
//! children are halved in turn. So only the rows near the skyline are ever looked at again.

mod members;
mod nodes;

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use skyline_core::algorithm::Removable;

use crate::index::{Found, Traversal};
use crate::keys::{Keys, Space, lower};
use members::Members;
use nodes::{Kind, Nodes};

#[derive(Debug)]
pub(crate) struct Forest {
    space: Space,
    nodes: Nodes,
    members: Members,
    /// The nodes that wait for a witness, each after the [`rank`] of its key.
    woken: BinaryHeap<(Reverse<i64>, u32)>,
    /// Memory for the key of an arrival, for a list of nodes and for searches.
    arrival: Keys,
    list: Vec<u32>,
    traversal: Traversal,
}

/// A number that is never greater for a key than for one which it beats.
fn rank(key: &[f64]) -> i64 {
    let sum = key.iter().fold(0.0, |sum, value| sum + value.clamp(-1e300, 1e300));
    let bits = sum.to_bits().cast_signed();
    if bits < 0 { bits ^ i64::MAX } else { bits }
}

impl Forest {
    pub(crate) fn new(space: Space) -> Self {
        Self {
            nodes: Nodes::new(&space),
            members: Members::new(&space),
            woken: BinaryHeap::new(),
            arrival: space.keys(),
            list: Vec::new(),
            traversal: Traversal::default(),
            space,
        }
    }

    #[inline]
    fn find_member_over(&mut self, node: u32) -> Option<Found> {
        self.members.find(&self.space, self.nodes.key(node), &mut self.traversal)
    }

    /// Takes the members that a node's key beats or equals out of the index, and into the list.
    fn take_members_under(&mut self, node: u32) {
        let key = self.nodes.key(node);
        self.members.take_covered(&self.space, key, &mut self.list, &mut self.traversal);
    }

    /// Gives a point its place, given the member that beats or equals it.
    #[inline]
    fn place(&mut self, point: u32, over: Option<Found>, may_evict: bool, flips: &mut Vec<usize>) {
        match over {
            Some(Found { slot, is_equal: false }) => self.nodes.hang(point, slot),
            Some(Found { slot, is_equal: true }) => {
                self.nodes.flip(point, flips);
                self.nodes.merge(point, slot);
            }
            None => {
                if may_evict {
                    self.take_members_under(point);
                    for &victim in &self.list {
                        self.nodes.flip(victim, flips);
                        self.nodes.hang(victim, point);
                    }
                }
                self.nodes.flip(point, flips);
                self.members.add(&self.space, self.nodes.key(point), point);
            }
        }
    }

    /// Finds new places for all that hung on a member which has left.
    fn wake_children(&mut self, member: u32, flips: &mut Vec<usize>) {
        self.open(member, 0);
        let mut latest_rank = None;
        while let Some((Reverse(rank), node)) = self.woken.pop() {
            match (self.find_member_over(node), self.nodes.kind(node)) {
                (None | Some(Found { is_equal: true, .. }), Kind::Bundle { lane }) => {
                    self.open(node, lane.into());
                }
                // Nodes come in order of rank, so one can beat an earlier one only if they tie.
                (over, _) => {
                    let is_tied = over.is_none() && latest_rank.replace(rank) == Some(rank);
                    self.place(node, over, is_tied, flips);
                }
            }
        }
    }

    /// Frees a node, and wakes its children. If they are many, they are cut at this lane or a later one.
    fn open(&mut self, node: u32, lane: usize) {
        let mut children = std::mem::take(&mut self.list);
        children.clear();
        children.extend(self.nodes.children(node));
        self.nodes.free(node);
        self.wake(&mut children, lane);
        self.list = children;
    }

    fn wake(&mut self, nodes: &mut [u32], first_lane: usize) {
        if nodes.len() <= self.space.tuning.least_bundle as usize {
            let ranked = nodes.iter().map(|&node| (Reverse(rank(self.nodes.key(node))), node));
            return ranked.for_each(|entry| self.woken.push(entry));
        }
        let lane = self.order_halves(nodes, first_lane);
        for half in <[_; 2]>::from(nodes.split_at_mut(nodes.len() / 2)) {
            let keys = || half.iter().map(|&node| self.nodes.key(node));
            let mut corner = self.nodes.key(half[0]).to_vec();
            keys().for_each(|key| lower(&mut corner, key));
            // No corner stands for rows of several categories, so those are cut apart first.
            let mut categories = self.space.orders.iter().map(|&(lane, _)| lane);
            match categories.find(|&lane| keys().any(|key| key[lane] != corner[lane])) {
                Some(mixed) => self.wake(half, mixed),
                None if half.len() == 1 => self.wake(half, lane),
                None => {
                    let bundle = self.nodes.add(Kind::Bundle { lane: lane as u8 + 1 }, 0, &corner);
                    half.iter().for_each(|&node| self.nodes.hang(node, bundle));
                    self.woken.push((Reverse(rank(&corner)), bundle));
                }
            }
        }
    }

    /// Moves the nodes that are lower in one lane to the first half, and returns that lane. It is
    /// the first, from `first_lane` on and round, in which a sample of them differ.
    fn order_halves(&self, nodes: &mut [u32], first_lane: usize) -> usize {
        let (width, value) =
            (self.space.width(), |node: u32, lane: usize| self.nodes.key(node)[lane]);
        let sample = || nodes.iter().step_by(nodes.len().div_ceil(16));
        let mut lanes = (first_lane..first_lane + width).map(|lane| lane % width);
        let varies =
            |&lane: &usize| sample().any(|&node| value(node, lane) != value(nodes[0], lane));
        let lane = lanes.find(varies).unwrap_or(first_lane % width);
        let mut valued: Vec<_> = nodes.iter().map(|&node| (value(node, lane), node)).collect();
        valued.select_nth_unstable_by(nodes.len() / 2, |a, b| a.0.total_cmp(&b.0));
        nodes.iter_mut().zip(valued).for_each(|(place, (_, node))| *place = node);
        lane
    }
}

impl Removable for Forest {
    fn insert(&mut self, label: usize, key: &[f64], flips: &mut Vec<usize>) -> usize {
        self.arrival.clear();
        self.space.lay_out::<0>(key, &mut self.arrival);
        let over = self.members.find(&self.space, self.arrival.get(0), &mut self.traversal);
        let point = self.nodes.add(Kind::Point, label, self.arrival.get(0));
        self.place(point, over, true, flips);
        point as usize
    }

    fn remove(&mut self, handle: usize, flips: &mut Vec<usize>) {
        let row = handle as u32;
        let is_member = self.nodes.is_member(row);
        flips.extend(is_member.then(|| self.nodes.label(row)));
        if self.nodes.kind(row) == Kind::Copy {
            return self.nodes.remove_copy(row);
        } else if is_member {
            self.take_members_under(row);
        }
        match self.nodes.hand_over_to_copy(row) {
            Some(heir) if is_member => self.members.add(&self.space, self.nodes.key(heir), heir),
            Some(_) => {}
            None if is_member => self.wake_children(row, flips),
            None => self.nodes.splice_out(row),
        }
    }

    fn key(&self, handle: usize) -> &[f64] {
        &self.nodes.key(handle as u32)[..self.space.width()]
    }

    fn dominator(&self, key: &[f64]) -> Option<usize> {
        let (key, traversal) = (self.space.laid_out(key), &mut Traversal::default());
        let found = self.members.find(&self.space, key.get(0), traversal)?;
        (!found.is_equal).then(|| self.nodes.label(found.slot))
    }
}

#[cfg(test)]
impl Forest {
    pub(crate) fn audit(&self) {
        assert!(self.woken.is_empty());
        self.nodes.audit(&self.space, self.members.audit(&self.space, &self.nodes));
    }
}
