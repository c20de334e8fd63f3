//! The index's queries for a single key.

use fearless_simd::Simd;

use super::{Address, Contents, Index, NURSERY, ROOT, Search, Victim};
use crate::kernel::bitmaps::{Side, Single};
use crate::kernel::block_set::Hits;
use crate::kernel::keys::{QUAD, Space, at_most, sized};
use crate::kernel::scale::Buckets;
use crate::kernel::simd::specialize;

/// A point that beats or equals a key.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Found {
    pub(crate) slot: u32,
    pub(crate) is_equal: bool,
}

/// Which side of each fork a search tries first. The low side finds a dominator soonest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum First {
    Low,
    High,
}

/// Scratch memory for single-key queries. Nothing is allocated until it is first used.
#[derive(Debug, Default)]
pub(crate) struct Traversal {
    stack: Vec<usize>,
    buckets: Vec<Buckets>,
}

impl Traversal {
    /// Starts a traversal. Returns a stack of the nodes `tops`, of which the last is visited first,
    /// and the key as a query for bitmaps.
    #[inline(always)]
    fn start<'a>(
        &'a mut self,
        tops: [usize; 2],
        key: &'a [f64],
    ) -> (&'a mut Vec<usize>, Single<'a>) {
        self.stack.clear();
        self.stack.reserve(16);
        self.stack.extend(tops);
        self.buckets.resize(key.len() / QUAD, Buckets::default());
        (&mut self.stack, Single::new(key, &mut self.buckets))
    }
}

impl Index {
    /// Any live point that beats or equals a key, and whose slot is `wanted`.
    #[inline]
    pub(crate) fn find(
        &self,
        space: &Space,
        key: &[f64],
        first: First,
        wanted: impl Fn(u32) -> bool,
        path: &mut Traversal,
    ) -> Option<Found> {
        let (stack, mut single) = path.start([ROOT, NURSERY], key);
        specialize!(space.tuning.level, space.lanes, |simd, W| {
            let key = sized::<W>(key);
            while let Some(node) = stack.pop() {
                if !((self.nodes[node].latest > self.clock)
                    & at_most(simd, self.lows.at::<W>(node), key))
                {
                    continue;
                }
                let Contents::Leaf(leaf) = &self.nodes[node].contents else {
                    let [low, high] = self.children(node);
                    stack.extend(if first == First::Low { [high, low] } else { [low, high] });
                    continue;
                };
                let present = leaf.present.load(simd);
                let mut hits =
                    Hits::new(leaf.bitmaps.probe::<_, W>(Side::AtMost, &mut single, present));
                while let Some(place) = hits.pop() {
                    if let Some(is_equal) = space.covers(simd, leaf.keys.at::<W>(place), key)
                        && let tag = leaf.tag(place)
                        && tag.expiry > self.clock
                        && wanted(tag.slot)
                    {
                        return Some(Found { slot: tag.slot, is_equal });
                    }
                }
            }
            None
        })
    }

    /// Where the point with this key lies, in an index of points that never expire.
    pub(crate) fn address_of(
        &self,
        space: &Space,
        key: &[f64],
        path: &mut Traversal,
    ) -> Option<Address> {
        let (stack, mut single) = path.start([ROOT, NURSERY], key);
        specialize!(space.tuning.level, space.lanes, |simd, W| {
            let key = sized::<W>(key);
            while let Some(node) = stack.pop() {
                let is_in_box = at_most(simd, self.lows.at::<W>(node), key)
                    & at_most(simd, key, self.highs.at::<W>(node));
                match &self.nodes[node].contents {
                    &Contents::Fork(_, children) if is_in_box => stack.extend(children),
                    Contents::Leaf(leaf) if is_in_box => {
                        let below = leaf.bitmaps.probe::<_, W>(
                            Side::AtMost,
                            &mut single,
                            leaf.present.load(simd),
                        );
                        let mut hits = Hits::new(leaf.bitmaps.probe::<_, W>(
                            Side::AtLeast,
                            &mut single,
                            below,
                        ));
                        while let Some(place) = hits.pop() {
                            if leaf.keys.at::<W>(place) == key {
                                return Some(Address { node: node as u32, place: place as u32 });
                            }
                        }
                    }
                    _ => {}
                }
            }
            None
        })
    }

    /// Searches for the longest-lived point that beats one key. Returns the address of the point
    /// that last raised `search.wake`, if any did.
    pub(crate) fn search_one(
        &self,
        space: &Space,
        key: &[f64],
        search: &mut Search,
        path: &mut Traversal,
    ) -> Option<Address> {
        specialize!(space.tuning.level, space.lanes, |simd, W| self
            .search_one_with::<_, W>(simd, space, key, search, path))
    }

    #[inline(always)]
    fn search_one_with<S: Simd, const W: usize>(
        &self,
        simd: S,
        space: &Space,
        key: &[f64],
        search: &mut Search,
        path: &mut Traversal,
    ) -> Option<Address> {
        let (key, mut witness) = (sized::<W>(key), None);
        let (stack, mut single) = path.start([ROOT, NURSERY], key);
        while let Some(node) = stack.pop() {
            if !(search.wants(self.nodes[node].latest)
                & at_most(simd, self.lows.at::<W>(node), key))
            {
                continue;
            }
            match &self.nodes[node].contents {
                Contents::Leaf(leaf) => {
                    let hits = leaf.bitmaps.probe::<S, W>(
                        Side::AtMost,
                        &mut single,
                        leaf.present.load(simd),
                    );
                    if let Some(place) = leaf.confirm_dominators::<S, W>(space, key, hits, search) {
                        witness = Some(Address { node: node as u32, place: place as u32 });
                    }
                }
                _ => {
                    let [first, second] = self.by_promise(node);
                    stack.extend([second, first]);
                }
            }
        }
        witness
    }

    /// Lists the points that one key beats or equals.
    pub(crate) fn victims_of_one(
        &self,
        space: &Space,
        key: &[f64],
        victims: &mut Vec<Victim>,
        path: &mut Traversal,
    ) {
        let (stack, mut single) = path.start([ROOT, NURSERY], key);
        specialize!(space.tuning.level, space.lanes, |simd, W| {
            let key = sized::<W>(key);
            while let Some(node) = stack.pop() {
                if !((self.nodes[node].latest > self.clock)
                    & at_most(simd, key, self.highs.at::<W>(node)))
                {
                    continue;
                }
                match &self.nodes[node].contents {
                    Contents::Leaf(leaf) => {
                        let mut hits = Hits::new(leaf.bitmaps.probe::<_, W>(
                            Side::AtLeast,
                            &mut single,
                            leaf.present.load(simd),
                        ));
                        while let Some(place) = hits.pop() {
                            if let Some(is_equal) =
                                space.covers(simd, key, leaf.keys.at::<W>(place))
                            {
                                victims.push(Victim::new(node, place, 0, is_equal));
                            }
                        }
                    }
                    _ => stack.extend(self.children(node)),
                }
            }
        });
    }
}
