//! The index's two queries, for many keys at once: which point beats a key for longest, and which
//! points a key beats.
//!
//! The keys go down the tree together. They get bitmaps of their own, so that one probe with a
//! node's corner tests 512 keys. Each leaf then serves all the keys that reach it while it is in
//! the cache.

use fearless_simd::Simd;

use super::{Address, Contents, Index, NURSERY, ROOT, Search};
use crate::kernel::bitmaps::{Bitmaps, Scratch, Selection, Side, Single};
use crate::kernel::block_set::{BlockSet, Hits, any};
use crate::kernel::keys::{Keys, Space, at_most, sized};
use crate::kernel::scale::Located;
use crate::kernel::simd::{retain, specialize};

/// A point that a query beats or equals. It may have expired.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Victim {
    pub(crate) address: Address,
    pub(crate) query: u32,
    pub(crate) is_equal: bool,
}

impl Victim {
    #[inline(always)]
    pub(super) fn new(node: usize, place: usize, query: u32, is_equal: bool) -> Self {
        let address = Address { node: node as u32, place: place as u32 };
        Self { address, query, is_equal }
    }
}

/// Many keys that go down the tree together.
pub(crate) struct QuerySet<'a> {
    queries: Selection<'a>,
    /// Bitmaps over the query keys, in the order of the list. Empty if the keys or the leaves are
    /// so few that it is cheaper to test each key against each box.
    blocks: &'a [Bitmaps],
    /// Each query's index in the list, by the number of its key. Empty if there are no blocks.
    numbers: Vec<u32>,
}

/// Memory for sets of queries.
#[derive(Debug)]
pub(crate) struct QueryBuffers {
    pub(crate) located: Located,
    blocks: Vec<Bitmaps>,
}

impl QueryBuffers {
    pub(crate) fn new(space: &Space) -> Self {
        Self { located: Located::new(space), blocks: Vec::new() }
    }

    /// Makes a set of queries from the keys that `list` selects.
    pub(crate) fn gather<'a>(
        &'a mut self,
        space: &Space,
        index: &Index,
        keys: &'a Keys,
        list: &'a [u32],
    ) -> QuerySet<'a> {
        assert!(matches!(index.nodes[NURSERY].contents, Contents::Vacant), "flush it first");
        let Self { located, blocks } = self;
        located.scale.clone_from(&index.scale);
        located.update(space, keys);
        let queries = Selection { keys, list, located: Some(located) };
        let (capacity, leaves) = (space.tuning.block as usize, index.nodes.len().div_ceil(2));
        if leaves <= FEW_LEAVES || leaves * list.len() < 2 * capacity {
            return QuerySet { queries, blocks: &[], numbers: Vec::new() };
        }
        let (count, mut scratch) = (list.len().div_ceil(capacity), Scratch::new(space));
        blocks.iter_mut().take(count).for_each(|block| block.clear(&located.scale));
        blocks.resize_with(count.max(blocks.len()), || Bitmaps::new(space, &located.scale));
        for (block, list) in blocks.iter_mut().zip(list.chunks(capacity)) {
            block.extend(space, Selection { list, ..queries }, &mut scratch);
        }
        let mut numbers = vec![0; keys.len()];
        (0..).zip(list).for_each(|(number, &query)| numbers[query as usize] = number);
        QuerySet { queries, blocks: &blocks[..count], numbers }
    }
}

/// With up to this many leaves, testing each key against each box costs less than building bitmaps
/// over the keys.
const FEW_LEAVES: usize = 8;

/// A set of queries on its way down the tree.
struct Descent<'a> {
    space: &'a Space,
    set: &'a QuerySet<'a>,
    /// For each node on the path from the root, and each of the set's blocks, the places of the
    /// queries that reached the node.
    path: Vec<BlockSet>,
    /// For each of the set's blocks, the places whose queries are not yet answered.
    open: Vec<BlockSet>,
    /// The queries that got to the current leaf.
    list: Vec<u32>,
    scratch: Scratch,
}

impl<'a> Descent<'a> {
    fn new(space: &'a Space, set: &'a QuerySet<'a>) -> Self {
        let shares = set.queries.list.chunks(space.tuning.block as usize).take(set.blocks.len());
        let mut path = vec![BlockSet::default(); set.blocks.len()];
        path.iter_mut().zip(shares).for_each(|(places, share)| places.add_all(0..share.len()));
        Self {
            space,
            set,
            open: path.clone(),
            path,
            list: Vec::new(),
            scratch: Scratch::new(space),
        }
    }

    /// Descends to a node, with the queries that are `wanted` there and may lie on the given side
    /// of its corner. Returns whether there are any such queries. Either way, [`Self::leave`] must
    /// follow.
    fn enter(&mut self, side: Side, corner: &[f64], wanted: impl Fn(usize) -> bool) -> bool {
        let QuerySet { queries: Selection { keys, list, .. }, blocks, .. } = *self.set;
        let (start, mut reached) = (self.path.len(), false);
        self.path.extend_from_within(start - blocks.len()..);
        specialize!(self.space.tuning.level, self.space.lanes, |simd, W| {
            let corner = sized::<W>(corner);
            let mut single = Single::new(corner, self.scratch.as_mut());
            for (number, places) in self.path[start..].iter_mut().enumerate() {
                let open = places.load(simd) & self.open[number].load(simd);
                let remaining = blocks[number].probe::<_, W>(side, &mut single, open);
                places.store(remaining);
                let Some(sample) = Hits::new(remaining).pop() else { continue };
                // Testing every query exactly pays only if many would fail, so do it only if one
                // sample query fails.
                let share = &list[number * self.space.tuning.block as usize..];
                let query = share[sample] as usize;
                if !(wanted(query) && reaches(simd, side, corner, keys.at::<W>(query))) {
                    for place in places.iter() {
                        let query = share[place] as usize;
                        places.keep_if(
                            place,
                            wanted(query) & reaches(simd, side, corner, keys.at::<W>(query)),
                        );
                    }
                }
                reached |= any(places.load(simd));
            }
            if blocks.is_empty() {
                let mut queries = list.iter().map(|&query| query as usize);
                reached = queries
                    .any(|query| wanted(query) && reaches(simd, side, corner, keys.at::<W>(query)));
            }
        });
        reached
    }

    fn leave(&mut self) {
        self.path.truncate(self.path.len() - self.set.blocks.len());
    }

    /// Fills `self.list` with the queries that reached the current leaf, given the leaf's corner.
    fn list(&mut self, side: Side, corner: &[f64]) {
        let QuerySet { queries: Selection { keys, list, .. }, blocks, .. } = *self.set;
        self.list.clear();
        specialize!(self.space.tuning.level, self.space.lanes, |simd, W| {
            let corner = sized::<W>(corner);
            if blocks.is_empty() {
                self.list.extend_from_slice(list);
                retain(
                    &mut self.list,
                    #[inline(always)]
                    |query| reaches(simd, side, corner, keys.at::<W>(query)),
                );
            }
            let shares = list.chunks(self.space.tuning.block as usize);
            for (share, places) in shares.zip(&self.path[self.path.len() - blocks.len()..]) {
                places.select(simd, share, &mut self.list);
            }
        });
    }
}

/// Whether a key lies on the given side of a corner, by their exact values.
#[inline(always)]
fn reaches<S: Simd>(simd: S, side: Side, corner: &[f64], key: &[f64]) -> bool {
    match side {
        Side::AtLeast => at_most(simd, corner, key),
        Side::AtMost | Side::Below => at_most(simd, key, corner),
    }
}

impl Index {
    /// A fork's children, with the one that has the later expiry first, since its points can end a
    /// search sooner.
    #[inline(always)]
    pub(super) fn by_promise(&self, fork: usize) -> [usize; 2] {
        let [low, high] = self.children(fork);
        if self.nodes[high].latest > self.nodes[low].latest { [high, low] } else { [low, high] }
    }

    /// For each query of the set, continues its search for the longest-lived point that beats it.
    pub(crate) fn search(&self, space: &Space, set: &QuerySet<'_>, searches: &mut [Search]) {
        self.search_below(ROOT, &mut Descent::new(space, set), searches);
    }

    fn search_below(&self, node: usize, descent: &mut Descent<'_>, searches: &mut [Search]) {
        let (latest, low) = (self.nodes[node].latest, self.lows.get(node));
        if descent.enter(Side::AtLeast, low, |query| searches[query].wants(latest))
            && latest > self.clock
        {
            if let Contents::Leaf(leaf) = &self.nodes[node].contents {
                descent.list(Side::AtLeast, low);
                let Descent { space, set, list, scratch, open, .. } = descent;
                if open.is_empty() {
                    retain(list, |query| searches[query].wants(latest));
                }
                let capacity = space.tuning.block;
                let mut close = |query: usize| {
                    if let Some(&number) = set.numbers.get(query) {
                        open[(number / capacity) as usize].remove((number % capacity) as usize);
                    }
                };
                leaf.search(
                    space,
                    Selection { list, ..set.queries },
                    searches,
                    &mut close,
                    scratch,
                );
            } else {
                self.by_promise(node)
                    .into_iter()
                    .for_each(|child| self.search_below(child, descent, searches));
            }
        }
        descent.leave();
    }

    /// Fills `victims` with each point and the first query that beats it. Earlier queries that
    /// equal the point are listed too, ahead of that entry.
    pub(crate) fn victims(&self, space: &Space, set: &QuerySet<'_>, victims: &mut Vec<Victim>) {
        victims.clear();
        self.victims_below(ROOT, &mut Descent::new(space, set), victims);
    }

    fn victims_below(&self, node: usize, descent: &mut Descent<'_>, victims: &mut Vec<Victim>) {
        let high = self.highs.get(node);
        if descent.enter(Side::AtMost, high, |_| true) && self.nodes[node].latest > self.clock {
            if let Contents::Leaf(leaf) = &self.nodes[node].contents {
                descent.list(Side::AtMost, high);
                let Descent { space, set, list, scratch, .. } = descent;
                let mut found = |place, query, is_equal| {
                    victims.push(Victim::new(node, place, query, is_equal))
                };
                leaf.victims(space, Selection { list, ..set.queries }, &mut found, scratch);
            } else {
                self.children(node)
                    .into_iter()
                    .for_each(|child| self.victims_below(child, descent, victims));
            }
        }
        descent.leave();
    }
}
