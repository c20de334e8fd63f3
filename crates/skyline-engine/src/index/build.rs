//! Packs points into a subtree, by splitting them at medians.

use std::sync::Arc;

use super::{Contents, Index, Leaf, Node, ROOT, Tag};
use crate::kernel::bitmaps::Scratch;
use crate::kernel::keys::{Keys, Space, lower, raise};
use crate::kernel::scale::Scale;
use crate::kernel::threads::Threads;

/// A split's value is chosen from a sample of at most this many keys.
const SAMPLE: usize = 63;

/// The most lanes that are tried for one split.
const RIVAL_LANES: usize = 12;

/// This many keys fit in the L2 cache.
const CACHED: usize = 8192;

/// Points on their way into the index.
#[derive(Debug)]
pub(crate) struct Points {
    pub(crate) keys: Keys,
    pub(crate) tags: Vec<Tag>,
}

impl Points {
    pub(crate) fn new(space: &Space) -> Self {
        Self { keys: space.keys(), tags: Vec::new() }
    }

    pub(crate) fn reserve(&mut self, points: usize) {
        self.keys.reserve(points);
        self.tags.reserve(points);
    }

    #[inline]
    pub(crate) fn push(&mut self, key: &[f64], tag: Tag) {
        self.keys.push(key);
        self.tags.push(tag);
    }

    pub(crate) fn clear(&mut self) {
        self.keys.clear();
        self.tags.clear();
    }

    pub(super) fn select(&self, list: &[u32]) -> impl Iterator<Item = (&[f64], Tag)> {
        list.iter().map(|&point| (self.keys.get(point as usize), self.tags[point as usize]))
    }

    pub(crate) fn all(&self) -> Vec<u32> {
        (0..self.tags.len() as u32).collect()
    }
}

/// A splitting plane. Keys that are below `value` in `lane` go to the low side.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Split {
    pub(crate) lane: usize,
    value: f64,
}

impl Split {
    /// A split that leaves about `share` of a sample on the low side, or `None` if one side would
    /// get less than an eighth, as ties can cause.
    fn at(sample: &[&[f64]], lane: usize, share: f64) -> Option<Self> {
        let mut values: Vec<f64> = sample.iter().map(|key| key[lane]).collect();
        let aim = (values.len() as f64 * share) as usize;
        let value = *values.select_nth_unstable_by(aim, f64::total_cmp).1;
        // Keys that tie with `value` go to whichever side brings the low side's size nearer to
        // `aim`.
        let cuts = [value, value.next_up()]
            .map(|cut| (cut, values.iter().filter(|&&other| other < cut).count()));
        let (value, low) = cuts[usize::from(cuts[1].1.abs_diff(aim) < cuts[0].1.abs_diff(aim))];
        (8 * low.min(values.len() - low) >= values.len()).then_some(Self { lane, value })
    }

    /// How many keys of a sample's high side would still have to search the low side.
    fn entanglement(self, sample: &[&[f64]]) -> usize {
        let mut corner = vec![f64::INFINITY; sample[0].len()];
        sample
            .iter()
            .filter(|key| key[self.lane] < self.value)
            .for_each(|key| lower(&mut corner, key));
        let reaches = |key: &[f64]| {
            key.iter().zip(&corner).fold(true, |all, (value, low)| all & (value >= low))
        };
        sample.iter().filter(|key| (key[self.lane] >= self.value) & reaches(key)).count()
    }

    /// Partitions `order` stably, with the low side's keys first, and returns the two sides.
    pub(super) fn divide<'a>(
        self,
        keys: &Keys,
        order: &'a mut [u32],
    ) -> (&'a mut [u32], &'a mut [u32]) {
        let is_low = |key: u32| keys.get(key as usize)[self.lane] < self.value;
        if let [only] = *order {
            return order.split_at_mut(usize::from(is_low(only)));
        }
        let (mut high_side, mut low) = (vec![0; order.len()], 0);
        for next in 0..order.len() {
            let key = order[next];
            (order[low], high_side[next - low]) = (key, key);
            low += usize::from(is_low(key));
        }
        let sides = order.split_at_mut(low);
        sides.1.copy_from_slice(&high_side[..sides.1.len()]);
        sides
    }
}

/// Splits two or more keys into two sides, of which the low side gets about `share` of the keys.
///
/// Lanes are tried in rotation, from `first_lane` on. A lane is skipped if it has too many ties to
/// split, or if its split has much more entanglement than a later lane's.
pub(crate) fn split<'a>(
    space: &Space,
    keys: &Keys,
    order: &'a mut [u32],
    first_lane: usize,
    share: f64,
) -> (Split, &'a mut [u32], &'a mut [u32]) {
    let sample = |size: usize| -> Vec<&[f64]> {
        order
            .iter()
            .step_by(order.len().div_ceil(size))
            .map(|&key| keys.get(key as usize))
            .collect()
    };
    let (few, lanes) =
        (sample(SAMPLE / 2), (first_lane..first_lane + space.lanes).map(|lane| lane % space.lanes));
    let rivals = lanes.filter_map(|lane| Split::at(&few, lane, 0.5)).take(RIVAL_LANES);
    let best = rivals
        .map(|split| (split, split.entanglement(&few)))
        .reduce(|best, next| if 3 * next.1 < best.1 { next } else { best });
    if let Some((rough, _)) = best {
        let split = Split::at(&sample(SAMPLE), rough.lane, share).unwrap_or(rough);
        let (low, high) = split.divide(keys, order);
        return (split, low, high);
    }
    // Every lane is nearly constant. Sorting at least keeps keys that are alike together.
    let key = |index: &u32| keys.get(*index as usize);
    let middle = order.len() / 2;
    order.select_nth_unstable_by(middle, |a, b| {
        key(a).partial_cmp(key(b)).expect("keys hold no NaN")
    });
    let split = Split { lane: 0, value: key(&order[middle])[0] };
    let (low, high) = order.split_at_mut(middle);
    (split, low, high)
}

/// A subtree that is not yet in the index.
enum Subtree {
    Leaf(Box<Leaf>),
    Fork(Split, Box<(Subtree, Subtree)>),
}

/// How points are packed into a subtree.
#[derive(Clone, Copy)]
struct Packing<'a> {
    space: &'a Space,
    scale: &'a Arc<Scale>,
    /// Leaves are filled to about this many points.
    fill: usize,
    threads: Threads,
}

impl Subtree {
    fn new(packing: Packing<'_>, points: &Points, order: &mut [u32], lane: usize) -> Self {
        let Packing { space, scale, fill, threads } = packing;
        let capacity = space.tuning.block as usize;
        if order.len() <= fill.midpoint(capacity) {
            let expiry = |&point: &u32| points.tags[point as usize].expiry;
            if !order.is_sorted_by_key(expiry) {
                order.sort_by_key(expiry);
            }
            let mut leaf = Box::new(Leaf::new(
                space,
                scale,
                if 2 * order.len() > fill { capacity } else { order.len() },
            ));
            leaf.extend(points.select(order));
            leaf.map(space, &mut Scratch::new(space));
            return Self::Leaf(leaf);
        }
        let leaves = order.len().div_ceil(fill);
        let threads = threads.only_if(leaves > 16);
        let (split, low, high) =
            split(space, &points.keys, order, lane, (leaves / 2) as f64 / leaves as f64);
        let side = |order: &mut [u32]| {
            if order.len() > CACHED || points.tags.len() <= CACHED {
                return Self::new(packing, points, order, split.lane + 1);
            }
            let mut near = Points::new(space);
            near.reserve(order.len());
            points.select(order).for_each(|(key, tag)| near.push(key, tag));
            Self::new(packing, &near, &mut near.all(), split.lane + 1)
        };
        Self::Fork(split, Box::new(threads.both(|| side(low), || side(high))))
    }
}

impl Index {
    /// Bulk-loads an index with a list's points from `first` on. The leaves are packed nearly full,
    /// since most such indexes are only searched.
    pub(crate) fn packed(space: &Space, points: &Points, first: usize, threads: Threads) -> Self {
        let mut order: Vec<u32> = (first as u32..points.tags.len() as u32).collect();
        let sample: Vec<u32> = order.iter().copied().step_by(order.len() / 1024 + 1).collect();
        let mut index = Self::bare(space, Scale::fit(space, &points.keys, &sample));
        let fill = space.tuning.block as usize * 7 / 8;
        let packing = Packing { space, scale: &index.scale, fill, threads };
        index.graft(space, ROOT, Subtree::new(packing, points, &mut order, 0));
        index
    }

    /// Replaces a leaf by a subtree of these points, leaving room in each new leaf for later
    /// insertions.
    pub(super) fn pack(&mut self, space: &Space, node: usize, points: &Points, lane: usize) {
        let fill = space.tuning.block as usize * 3 / 4;
        let packing = Packing { space, scale: &self.scale, fill, threads: Threads::One };
        self.nodes[node].contents = Contents::Vacant;
        self.graft(space, node, Subtree::new(packing, points, &mut points.all(), lane));
    }

    fn graft(&mut self, space: &Space, node: usize, subtree: Subtree) {
        match subtree {
            Subtree::Leaf(leaf) => {
                let (low, high) = (self.lows.get_mut(node), self.highs.get_mut(node));
                low.fill(f64::INFINITY);
                high.fill(f64::NEG_INFINITY);
                for key in leaf.keys.iter() {
                    lower(low, key);
                    raise(high, key);
                }
                let (latest, collected) = (leaf.latest(), self.collections);
                self.nodes[node] =
                    Node { contents: Contents::Leaf(leaf), latest, height: 0, collected };
            }
            Subtree::Fork(split, sides) => {
                let children = [sides.0, sides.1].map(|side| {
                    let child = self.add_node(space);
                    self.graft(space, child, side);
                    child
                });
                self.nodes[node].contents = Contents::Fork(split, children);
                self.summarise(node);
            }
        }
    }
}
