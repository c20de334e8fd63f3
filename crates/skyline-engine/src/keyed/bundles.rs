//! Ties many nodes into a k-d tree of bundles.

use super::nodes::{Kind, Nodes};
use crate::kernel::keys::{Keys, Space, lower};

/// The lane to split on is chosen from a sample of this many keys.
const SAMPLE: usize = 8;

/// A node, the index of its key in `Bundler::keys`, and its value in the lane that is being split.
#[derive(Clone, Copy)]
struct Item {
    value: f64,
    key: u32,
    node: u32,
}

struct Bundler<'a> {
    space: &'a Space,
    nodes: &'a mut Nodes,
    /// Copies of the nodes' keys, side by side. Each level of the tree reads them, and the
    /// originals are scattered in memory.
    keys: Keys,
    corner: Vec<f64>,
}

/// Replaces a list of nodes that have no witness by the few top nodes of a tree that holds them
/// all.
pub(super) fn bundle(space: &Space, nodes: &mut Nodes, list: &mut Vec<u32>) {
    let mut keys = space.keys();
    keys.reserve(list.len());
    list.iter().for_each(|&node| keys.push(nodes.key(node)));
    let mut items: Vec<Item> =
        list.drain(..).zip(0..).map(|(node, key)| Item { value: 0.0, key, node }).collect();
    Bundler { space, nodes, keys, corner: Vec::new() }.split(&mut items, 0, list);
}

impl Bundler<'_> {
    /// Adds to `tops` the items themselves if they are few, and otherwise a bundle for each half.
    fn split(&mut self, items: &mut [Item], first_lane: usize, tops: &mut Vec<u32>) {
        if items.len() <= self.space.tuning.bundle as usize {
            return tops.extend(items.iter().map(|item| item.node));
        }
        let (lane, middle) = (self.lane_to_cut(items, first_lane), items.len() / 2);
        items.iter_mut().for_each(|item| item.value = self.keys.get(item.key as usize)[lane]);
        items.select_nth_unstable_by(middle, |a, b| a.value.total_cmp(&b.value));
        for half in <[_; 2]>::from(items.split_at_mut(middle)) {
            let start = tops.len();
            self.split(half, lane + 1, tops);
            if let Some(bundle) = self.tie(&tops[start..]) {
                tops.truncate(start);
                tops.push(bundle);
            }
        }
    }

    /// The first lane in which a sample of the items differs. Partially ordered columns are tried
    /// first, and then all columns in rotation from `first_lane`.
    fn lane_to_cut(&self, items: &[Item], first_lane: usize) -> usize {
        let (width, value) =
            (self.space.width(), |item: &Item, lane: usize| self.keys.get(item.key as usize)[lane]);
        let sample = || items.iter().step_by(items.len().div_ceil(SAMPLE));
        let categories = self.space.orders.iter().map(|&(lane, _)| lane);
        let mut lanes = categories.chain((first_lane..first_lane + width).map(|lane| lane % width));
        lanes
            .find(|&lane| sample().any(|item| value(item, lane) != value(&items[0], lane)))
            .unwrap_or(first_lane % width)
    }

    /// Hangs the nodes on a new bundle, and returns the bundle. Returns `None` if there are fewer
    /// than two nodes, or if they differ in a partially ordered column, since no corner can stand
    /// for several categories.
    fn tie(&mut self, children: &[u32]) -> Option<u32> {
        let Self { space, nodes, corner, .. } = self;
        let [first, _, ..] = *children else { return None };
        let keys = || children.iter().map(|&child| nodes.key(child));
        nodes.key(first).clone_into(corner);
        if space.orders.iter().any(|&(lane, _)| keys().any(|key| key[lane] != corner[lane])) {
            return None;
        }
        keys().for_each(|key| lower(corner, key));
        let bundle = nodes.add(Kind::Bundle, 0, corner);
        children.iter().for_each(|&child| nodes.hang(child, bundle));
        Some(bundle)
    }
}
