//! Finds the rank of every point of a packed index.
//!
//! No point on the high side of a fork beats a point on its low side, so leaves are ranked from the
//! lowest to the highest. A ranked point stores its rank in place of an expiry. The search for the
//! longest-lived point that beats a key then finds the dominator with the deepest rank.

use std::collections::BinaryHeap;

use fearless_simd::prelude::*;
use fearless_simd::{u32x16, u64x8};
use skyline_core::{NEVER, Tick};

use super::{Contents, Index, Leaf, ROOT, Search, Tag};
use crate::kernel::bitmaps::{Among, Scratch, Selection, Side, Single};
use crate::kernel::block_set::{BlockSet, Hits, IN_ORDER, any};
use crate::kernel::keys::{Space, differences};
use crate::kernel::simd::{bits, specialize};
use crate::kernel::sorting::{in_key_order, last_that_holds};
use crate::kernel::threads::Threads;
use crate::kernel::tuning::BLOCK;

/// The expiry of a point that has no rank yet.
pub(crate) const UNRANKED: Tick = 0;

/// A search of a ranked leaf can be restricted to its N deepest ranks, for N below this limit.
const LEVELS: usize = 32;

impl Index {
    /// The rank of each point, by its slot. Every point must be [`UNRANKED`], and the slots must be
    /// numbered from 0.
    pub(crate) fn into_ranks(mut self, space: &Space, threads: Threads) -> Vec<u32> {
        let (mut leaves, mut parents) = (Vec::new(), vec![None; self.nodes.len()]);
        self.list_leaves(ROOT, &mut leaves, &mut parents);
        let mut ranks = vec![0; leaves.iter().map(|&leaf| self.leaf(leaf).len()).sum()];
        let mut all_levels = vec![Vec::new(); self.nodes.len()];
        let threads = threads.only_if(leaves.len() > 16);
        let waves = match threads.count() {
            1 => leaves.into_iter().map(|leaf| vec![leaf]).collect(),
            _ => self.waves(space, &leaves, &parents),
        };
        threads.enter(|| {
            for wave in waves {
                let rank = |node| (node, Ranking::new(space, &self, &all_levels, node).finish());
                for (node, (leaf, by_place)) in threads.map(wave, rank) {
                    for (place, rank) in by_place.into_iter().enumerate() {
                        ranks[self.leaf(node).tag(place).slot as usize] = rank;
                    }
                    for above in ancestry(&parents, node) {
                        self.nodes[above].latest = self.nodes[above].latest.max(leaf.latest());
                    }
                    all_levels[node] = levels(&leaf);
                    self.nodes[node].contents = Contents::Leaf(leaf);
                }
            }
        });
        ranks
    }

    /// Lists the leaves below a node, low sides first, and notes each node's parent.
    fn list_leaves(&self, node: usize, leaves: &mut Vec<usize>, parents: &mut [Option<usize>]) {
        let Contents::Fork(_, children) = self.nodes[node].contents else {
            return leaves.push(node);
        };
        for child in children {
            parents[child] = Some(node);
            self.list_leaves(child, leaves, parents);
        }
    }

    /// Groups the leaves into waves, such that a leaf's ranks depend only on leaves of earlier
    /// waves. The leaves of one wave can be ranked in parallel.
    fn waves(&self, space: &Space, leaves: &[usize], parents: &[Option<usize>]) -> Vec<Vec<usize>> {
        // `needed` has, for each node, the number of waves that it takes to rank the leaves below
        // it that have been assigned so far.
        let (mut waves, mut needed) = (Vec::<Vec<usize>>::new(), vec![0; self.nodes.len()]);
        for &leaf in leaves {
            let (mut wave, mut stack) = (0, vec![ROOT]);
            while let Some(node) = stack.pop() {
                let may_beat = fearless_simd::dispatch!(space.tuning.level, simd => self.may_beat(simd, node, leaf));
                match self.nodes[node].contents {
                    _ if needed[node] <= wave || !may_beat => {}
                    Contents::Fork(_, children) => stack.extend(children),
                    _ => wave = needed[node],
                }
            }
            ancestry(parents, leaf).for_each(|node| needed[node] = needed[node].max(wave + 1));
            waves.resize(waves.len().max(wave + 1), Vec::new());
            waves[wave].push(leaf);
        }
        waves
    }

    /// Whether, to judge by their boxes, a point of node `first` may beat a point of node `second`.
    #[inline(always)]
    fn may_beat<S: Simd>(&self, simd: S, first: usize, second: usize) -> bool {
        let (less, greater) = differences(simd, self.lows.get(first), self.highs.get(second));
        less & !greater
    }
}

/// For each N from 0, the places of the points in a ranked leaf's N deepest ranks. The last set has
/// every place, and serves for every greater N.
fn levels(leaf: &Leaf) -> Vec<BlockSet> {
    let (mut levels, mut start) = (vec![BlockSet::default()], leaf.len());
    while start > 0 {
        let shallowest =
            if levels.len() < LEVELS { leaf.latest() + 1 - levels.len() as Tick } else { UNRANKED };
        start -= (0..start).rev().take_while(|&place| leaf.tag(place).expiry >= shallowest).count();
        levels.push_mut(BlockSet::default()).add_all(start..leaf.len());
    }
    levels
}

/// A node and its ancestors, up to the root.
fn ancestry(parents: &[Option<usize>], node: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(node), |&node| parents[node])
}

/// One leaf whose points are being ranked.
struct Ranking<'a> {
    space: &'a Space,
    index: &'a Index,
    /// The [`levels`] of each ranked leaf, by its node.
    levels: &'a [Vec<BlockSet>],
    node: usize,
    leaf: &'a Leaf,
    /// One place for each distinct key, ordered so that a key comes before all the keys that it
    /// beats.
    distinct: Vec<u32>,
    /// Each place that is not in `distinct`, paired with the place in `distinct` that has an equal
    /// key.
    copies: Vec<[u32; 2]>,
    /// For each place, the deepest rank among the points that are known to beat it.
    deepest: [u32; BLOCK],
    scratch: Scratch,
}

impl<'a> Ranking<'a> {
    fn new(space: &'a Space, index: &'a Index, levels: &'a [Vec<BlockSet>], node: usize) -> Self {
        let leaf = index.leaf(node);
        let key = |place: u32| leaf.keys.get(place as usize);
        let (mut distinct, mut copies) = (in_key_order(leaf.len(), key), Vec::new());
        distinct.dedup_by(|copy, first| {
            let is_copy = key(*copy) == key(*first);
            copies.extend(is_copy.then_some([*copy, *first]));
            is_copy
        });
        let scratch = Scratch::new(space);
        Self { space, index, levels, node, leaf, distinct, copies, deepest: [0; BLOCK], scratch }
    }

    /// Ranks the leaf's points. Returns a new leaf of the distinct points in order of rank, and the
    /// rank of each place of the old leaf.
    fn finish(mut self) -> (Box<Leaf>, Vec<u32>) {
        specialize!(self.space.tuning.level, self.space.lanes, |simd, W| {
            self.search_ranked_leaves::<_, W>(simd);
            self.search_own_leaf::<_, W>(simd);
        });
        let Self { space, leaf, distinct, copies, deepest, mut scratch, .. } = self;
        let mut ranks: Vec<u32> = deepest[..leaf.len()].iter().map(|rank| rank + 1).collect();
        copies.iter().for_each(|&[copy, first]| ranks[copy as usize] = ranks[first as usize]);

        let with_rank = |&place: &u32| u64::from(ranks[place as usize]) << 32 | u64::from(place);
        let mut by_rank: Vec<u64> = distinct.iter().map(with_rank).collect();
        by_rank.sort_unstable();
        let mut ranked = Box::new(Leaf::new(space, leaf.bitmaps.scale(), by_rank.len()));
        ranked.extend(by_rank.iter().map(|&point| {
            let place = point as u32 as usize;
            (leaf.keys.get(place), Tag { expiry: (point >> 32) as Tick, ..leaf.tag(place) })
        }));
        ranked.map(space, &mut scratch);
        (ranked, ranks)
    }

    /// Searches the leaves that are already ranked, deepest first. Each is searched only for the
    /// points whose rank it could still raise.
    #[inline(always)]
    fn search_ranked_leaves<S: Simd, const W: usize>(&mut self, simd: S) {
        let Self { index, leaf, .. } = *self;
        let (mut distinct, mut list) = (BlockSet::default(), Vec::with_capacity(BLOCK + 16));
        self.distinct.iter().for_each(|&place| distinct.add(place as usize));
        let mut nodes = BinaryHeap::from([(index.nodes[ROOT].latest, ROOT)]);
        while let Some((latest, node)) = nodes.pop() {
            let shallower = distinct.load(simd) & below(simd, &self.deepest, latest as u32);
            if !any(shallower) {
                return;
            }
            let mut corner = Single::new(index.lows.at::<W>(node), self.scratch.as_mut());
            let open = leaf.bitmaps.probe::<_, W>(Side::AtLeast, &mut corner, shallower);
            match &index.nodes[node].contents {
                _ if !any(open) => {}
                Contents::Leaf(_) => {
                    let mut places = BlockSet::default();
                    places.store(open);
                    list.clear();
                    places.select(simd, IN_ORDER, &mut list);
                    let queries = Selection { keys: &leaf.keys, list: &list, located: None };
                    self.search_leaf::<_, W>(simd, node, queries);
                }
                _ => {
                    for child in index.children(node) {
                        if index.may_beat(simd, child, self.node) {
                            nodes.push((index.nodes[child].latest, child));
                        }
                    }
                }
            }
        }
    }

    #[inline(always)]
    fn search_leaf<S: Simd, const W: usize>(
        &mut self,
        simd: S,
        node: usize,
        queries: Selection<'_>,
    ) {
        let (ranked, levels) = (self.index.leaf(node), &self.levels[node]);
        let deeper_than = |rank: u32| {
            let level =
                (ranked.latest() as usize).saturating_sub(rank as usize).min(levels.len() - 1);
            Among { places: levels[level].load(simd), own: None }
        };
        for share in queries.shares() {
            let probes = ranked.bitmaps.aim::<_, W>(simd, share, &mut self.scratch);
            let mut with_hits = 0;
            for (number, &place) in share.list.iter().enumerate().rev() {
                let hits = probes.hits(
                    Side::AtMost,
                    number,
                    deeper_than(self.deepest[place as usize % BLOCK]),
                );
                with_hits = 2 * with_hits + u64::from(any(hits));
            }
            for number in bits(with_hits) {
                let place = share.list[number] as usize;
                let hits = probes.hits(Side::AtMost, number, deeper_than(self.deepest[place]));
                let mut search = Search { wake: self.deepest[place].into(), enough: NEVER };
                ranked.confirm_dominators::<_, W>(
                    self.space,
                    share.keys.at::<W>(place),
                    hits,
                    &mut search,
                );
                self.deepest[place] = search.wake as u32;
            }
        }
    }

    /// Finishes the ranks by comparing the leaf's points with each other.
    ///
    /// If a point of rank R beats a key, then so does a point of every rank less than R. Beyond the
    /// deepest rank that other leaves gave, those dominators are all in this leaf, so the deepest
    /// rank that beats the key can be found by bisection.
    #[inline(always)]
    fn search_own_leaf<S: Simd, const W: usize>(&mut self, simd: S) {
        let Self { space, leaf, .. } = *self;
        // The places that have been ranked, by their rank modulo the size of a block.
        let mut of_rank = vec![BlockSet::default(); BLOCK];
        let among = Among { places: leaf.present.load(simd), own: None };
        for share in (Selection { keys: &leaf.keys, list: &self.distinct, located: None }).shares()
        {
            let probes = leaf.bitmaps.aim::<_, W>(simd, share, &mut self.scratch);
            for (number, place) in share.list.iter().map(|&place| place as usize).enumerate() {
                let (key, hits) =
                    (leaf.keys.at::<W>(place), probes.hits(Side::AtMost, number, among));
                let deepest = last_that_holds(
                    self.deepest[place],
                    #[inline(always)]
                    |rank| {
                        let mut hits = Hits::new(hits & of_rank[rank as usize % BLOCK].load(simd));
                        while let Some(hit) = hits.pop() {
                            if space.beats(simd, leaf.keys.at::<W>(hit), key)
                                & (self.deepest[hit] + 1 == rank)
                            {
                                return true;
                            }
                        }
                        false
                    },
                );
                self.deepest[place] = deepest;
                of_rank[(deepest as usize + 1) % BLOCK].add(place);
            }
        }
    }
}

/// The set of places whose entries in `numbers` are below `limit`.
#[inline(always)]
fn below<S: Simd>(simd: S, numbers: &[u32; BLOCK], limit: u32) -> u64x8<S> {
    let mut words = [0; 8];
    for (part, numbers) in numbers.as_chunks::<16>().0.iter().enumerate() {
        let bits = u32x16::load_array_ref(simd, numbers).simd_lt(limit).to_bitmask();
        words[part / 4] |= bits << (16 * (part % 4));
    }
    u64x8::load_array(simd, words)
}
