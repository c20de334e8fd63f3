//! A k-d tree of points that expire.
//!
//! A split only says where a new point should go. Queries rely on each node's box alone, so
//! subtrees can be rotated or dissolved freely. Expired points stay until their leaf is rebuilt,
//! and queries pass over them.

#[cfg(test)]
mod audit;
mod build;
mod leaf;
mod query;
mod ranking;
mod single;

use std::sync::Arc;

use skyline_core::Tick;

use crate::kernel::bitmaps::Scratch;
use crate::kernel::keys::{Keys, Space, lower, raise};
use crate::kernel::scale::Scale;
use crate::kernel::threads::Threads;
use build::Split;
pub(crate) use build::{Points, split};
use leaf::Leaf;
pub(crate) use query::{QueryBuffers, Victim};
pub(crate) use ranking::UNRANKED;
pub(crate) use single::{First, Found, Traversal};

/// Sibling subtrees may differ this much in height before they are rotated. A rotation spoils the
/// splits that it moves, so the slack reserves rotations for streams that drift.
const LEAN: u32 = 3;

/// The root's node number, which rotations do not change.
const ROOT: usize = 0;

/// The node number of the nursery, a leaf beside the tree. Points that are inserted one by one
/// gather there, and later go down the tree together.
const NURSERY: usize = 1;

/// Points that are inserted one by one are added to their leaf's bitmaps once they fill about 1/N
/// of the leaf.
const MAPPINGS: usize = 64;

/// What is stored with a point's key.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Tag {
    pub(crate) expiry: Tick,
    /// The number by which the index's owner identifies the point.
    pub(crate) slot: u32,
}

/// A search for the longest-lived point that beats a key.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Search {
    /// The latest expiry found so far. Points that expire no later are of no interest.
    pub(crate) wake: Tick,
    /// The search may stop once `wake` is this late.
    pub(crate) enough: Tick,
}

impl Search {
    /// Whether points that expire by `latest` could still improve the search's result.
    #[inline(always)]
    fn wants(&self, latest: Tick) -> bool {
        self.wake < latest.min(self.enough)
    }
}

/// Where a point lies in the index. It is valid until the next insertion, flush or garbage
/// collection.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Address {
    node: u32,
    place: u32,
}

#[derive(Debug)]
enum Contents {
    Leaf(Box<Leaf>),
    Fork(Split, [usize; 2]),
    Vacant,
}

#[derive(Debug)]
struct Node {
    contents: Contents,
    /// An upper bound on the expiries of the points in this subtree.
    latest: Tick,
    height: u32,
    /// The value of `Index::collections` when the garbage collector last visited a leaf, for the
    /// least recently visited leaf of this subtree.
    collected: u64,
}

impl Node {
    const VACANT: Self =
        Self { contents: Contents::Vacant, latest: Tick::MIN, height: 0, collected: 0 };
}

#[derive(Debug)]
pub(crate) struct Index {
    nodes: Vec<Node>,
    /// The low corner of each node's box. `highs` has the high corners.
    lows: Keys,
    highs: Keys,
    vacant: Vec<usize>,
    /// The current tick. Points that expire at or before it count as gone.
    pub(crate) clock: Tick,
    collections: u64,
    /// Insertions and removals since the garbage collector's last visit.
    churn: usize,
    /// The scale that new leaves try first.
    pub(crate) scale: Arc<Scale>,
    scratch: Scratch,
}

impl Index {
    pub(crate) fn new(space: &Space) -> Self {
        Self::packed(space, &Points::new(space), 0, Threads::One)
    }

    /// An index whose root is yet to be filled.
    fn bare(space: &Space, scale: Scale) -> Self {
        let mut index = Self {
            nodes: Vec::new(),
            lows: space.keys(),
            highs: space.keys(),
            vacant: Vec::new(),
            clock: Tick::MIN,
            collections: 0,
            churn: 0,
            scale: Arc::new(scale),
            scratch: Scratch::new(space),
        };
        for _ in [ROOT, NURSERY] {
            index.add_node(space);
        }
        index
    }

    #[inline]
    pub(crate) fn get(&self, address: Address) -> (&[f64], Tag) {
        let (leaf, place) = (self.leaf(address.node as usize), address.place as usize);
        (leaf.keys.get(place), leaf.tag(place))
    }

    /// Whether a point is neither removed nor expired.
    #[inline]
    pub(crate) fn holds(&self, address: Address) -> bool {
        let (leaf, place) = (self.leaf(address.node as usize), address.place as usize);
        leaf.present.has(place) && leaf.tag(place).expiry > self.clock
    }

    #[inline]
    pub(crate) fn remove(&mut self, address: Address) {
        if let Contents::Leaf(leaf) = &mut self.nodes[address.node as usize].contents {
            leaf.present.remove(address.place as usize);
        }
        self.churn += 1;
    }

    /// The live points, leaf by leaf.
    pub(crate) fn points(&self) -> impl Iterator<Item = (&[f64], Tag)> {
        self.nodes
            .iter()
            .flat_map(|node| match &node.contents {
                Contents::Leaf(leaf) => Some(live_points(leaf, self.clock)),
                _ => None,
            })
            .flatten()
    }

    #[inline]
    fn leaf(&self, node: usize) -> &Leaf {
        match &self.nodes[node].contents {
            Contents::Leaf(leaf) => leaf,
            _ => unreachable!("an address names a leaf"),
        }
    }

    /// Inserts the points that `order` lists, and permutes `order`. Later searches are fastest if
    /// the points are listed in order of expiry.
    pub(crate) fn insert(&mut self, space: &Space, points: &Points, order: &mut [u32]) {
        self.insert_below(space, ROOT, points, order, 0);
        self.churn += order.len();
        self.collect_garbage(space);
    }

    /// Inserts the only point of a list. The index must then be [flushed](Self::flush) before any
    /// query of many keys.
    pub(crate) fn insert_one(&mut self, space: &Space, point: &Points) {
        let capacity = space.tuning.block as usize;
        let node = if self.nodes[ROOT].height == 0 { ROOT } else { NURSERY };
        match &mut self.nodes[node].contents {
            Contents::Leaf(leaf) if leaf.len() < capacity => {
                leaf.extend(point.select(&[0]));
                if leaf.unmapped() > capacity / MAPPINGS + 1 {
                    leaf.map(space, &mut self.scratch);
                }
                self.widen(node, point, &[0]);
            }
            _ if node == ROOT => self.insert_below(space, ROOT, point, &mut [0], 0),
            _ => {
                self.flush(space);
                self.pack(space, NURSERY, point, 0);
            }
        }
        self.churn += 1;
        self.collect_garbage(space);
    }

    /// Moves the points that were inserted one by one into the tree and its bitmaps. This
    /// invalidates addresses.
    pub(crate) fn flush(&mut self, space: &Space) {
        if let Contents::Leaf(root) = &mut self.nodes[ROOT].contents {
            root.map(space, &mut self.scratch);
        }
        if let Contents::Leaf(_) = self.nodes[NURSERY].contents {
            let points = self.points_of(space, NURSERY);
            self.nodes[NURSERY] = Node::VACANT;
            self.insert_below(space, ROOT, &points, &mut points.all(), 0);
        }
    }

    pub(crate) fn note_expiries(&mut self, points: usize) {
        self.churn += points;
    }

    /// Collects garbage from a number of leaves in proportion to the points that have been inserted
    /// or removed, or have expired. This invalidates addresses.
    #[inline]
    pub(crate) fn collect_garbage(&mut self, space: &Space) {
        let period = space.tuning.block as usize / 2;
        if self.churn < period {
            return;
        }
        for _ in 0..(self.churn / period).min(self.nodes.len() / 2 + 1) {
            self.collections += 1;
            self.collect_below(space, ROOT);
        }
        self.churn %= period;
    }

    fn insert_below(
        &mut self,
        space: &Space,
        node: usize,
        points: &Points,
        order: &mut [u32],
        lane: usize,
    ) {
        if order.is_empty() {
            return;
        }
        match &mut self.nodes[node].contents {
            &mut Contents::Fork(split, children) => {
                let (low, high) = split.divide(&points.keys, order);
                self.insert_below(space, children[0], points, low, split.lane + 1);
                self.insert_below(space, children[1], points, high, split.lane + 1);
                self.balance(node);
            }
            Contents::Leaf(leaf) if leaf.len() + order.len() <= space.tuning.block as usize => {
                leaf.extend(points.select(order));
                leaf.map(space, &mut self.scratch);
                self.widen(node, points, order);
            }
            _ => {
                let mut all = self.points_of(space, node);
                points.select(order).for_each(|(key, tag)| all.push(key, tag));
                self.pack(space, node, &all, lane);
            }
        }
    }

    /// Widens a leaf's box and latest expiry to cover points that were just added to it.
    #[inline]
    fn widen(&mut self, leaf: usize, points: &Points, order: &[u32]) {
        let (low, high) = (self.lows.get_mut(leaf), self.highs.get_mut(leaf));
        for (key, _) in points.select(order) {
            lower(low, key);
            raise(high, key);
        }
        self.nodes[leaf].latest = self.leaf(leaf).latest();
    }

    fn points_of(&self, space: &Space, leaf: usize) -> Points {
        let mut points = Points::new(space);
        points.reserve(space.tuning.block as usize);
        live_points(self.leaf(leaf), self.clock).for_each(|(key, tag)| points.push(key, tag));
        points
    }

    /// Drops the expired points of the least recently visited leaf below `node`, and dissolves that
    /// leaf if it is left too sparse. Returns whether `node` is itself such a leaf, which its
    /// parent must then dissolve.
    fn collect_below(&mut self, space: &Space, node: usize) -> bool {
        let Contents::Fork(split, mut children) = self.nodes[node].contents else {
            self.nodes[node].collected = self.collections;
            let Contents::Leaf(leaf) = &mut self.nodes[node].contents else { return false };
            for place in leaf.present.iter() {
                if leaf.tag(place).expiry <= self.clock {
                    leaf.present.remove(place);
                }
            }
            return leaf.present.len() <= space.tuning.block as usize / 6;
        };
        children.sort_by_key(|&child| self.nodes[child].collected);
        let [neglected, sibling] = children;
        if self.collect_below(space, neglected) {
            let points = self.points_of(space, neglected);
            self.swap(node, sibling);
            self.vacate(sibling);
            self.vacate(neglected);
            self.insert_below(space, node, &points, &mut points.all(), split.lane);
        } else {
            self.balance(node);
        }
        false
    }

    /// Rotates a fork if its children differ too much in height, and recomputes its summary.
    fn balance(&mut self, node: usize) {
        let children = self.children(node);
        let heights = children.map(|child| self.nodes[child].height);
        if heights[0].abs_diff(heights[1]) > LEAN {
            let tall = usize::from(heights[1] > heights[0]);
            let grandchildren = self.children(children[tall]).map(|child| self.nodes[child].height);
            if grandchildren[1 - tall] > grandchildren[tall] {
                self.rotate(children[tall], 1 - tall);
            }
            self.rotate(node, tall);
        }
        self.summarise(node);
    }

    /// Lifts the child on one side into a fork's place.
    fn rotate(&mut self, node: usize, side: usize) {
        let child = self.children(node)[side];
        let inner = self.children(child)[1 - side];
        self.swap(node, child);
        self.set_child(child, side, inner);
        self.set_child(node, 1 - side, child);
        self.balance(child);
        self.summarise(node);
    }

    fn summarise(&mut self, node: usize) {
        let [a, b] = self.children(node);
        let (first, second) = (&self.nodes[a], &self.nodes[b]);
        let summary = (
            first.latest.max(second.latest),
            first.height.max(second.height) + 1,
            first.collected.min(second.collected),
        );
        let Node { latest, height, collected, .. } = &mut self.nodes[node];
        (*latest, *height, *collected) = summary;
        self.lows.combine(node, [a, b], |a, b| if a < b { a } else { b });
        self.highs.combine(node, [a, b], |a, b| if a > b { a } else { b });
    }

    #[inline]
    fn children(&self, fork: usize) -> [usize; 2] {
        match self.nodes[fork].contents {
            Contents::Fork(_, children) => children,
            _ => unreachable!("a node above another is a fork"),
        }
    }

    fn set_child(&mut self, fork: usize, side: usize, child: usize) {
        if let Contents::Fork(_, children) = &mut self.nodes[fork].contents {
            children[side] = child;
        }
    }

    fn swap(&mut self, a: usize, b: usize) {
        self.nodes.swap(a, b);
        self.lows.swap(a, b);
        self.highs.swap(a, b);
    }

    fn add_node(&mut self, space: &Space) -> usize {
        self.vacant.pop().unwrap_or_else(|| {
            self.nodes.push(Node::VACANT);
            let blank = vec![0.0; space.stride()];
            self.lows.push(&blank);
            self.highs.push(&blank);
            self.nodes.len() - 1
        })
    }

    fn vacate(&mut self, node: usize) {
        self.nodes[node] = Node::VACANT;
        self.vacant.push(node);
    }
}

fn live_points(leaf: &Leaf, clock: Tick) -> impl Iterator<Item = (&[f64], Tag)> {
    let points = leaf.present.iter().map(|place| (leaf.keys.get(place), leaf.tag(place)));
    points.filter(move |(_, tag)| tag.expiry > clock)
}
