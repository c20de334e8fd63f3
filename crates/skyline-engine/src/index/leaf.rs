//! A leaf of the index: up to 512 points, and their bitmaps.

use std::sync::Arc;

use fearless_simd::{Simd, u64x8};
use skyline_core::{NEVER, Tick};

use super::{Search, Tag};
use crate::kernel::bitmaps::{Among, Bitmaps, Scratch, Selection, Side};
use crate::kernel::block_set::{BlockSet, Hits, IN_ORDER};
use crate::kernel::keys::{Keys, Space};
use crate::kernel::scale::Scale;
use crate::kernel::simd::{bits, specialize};

#[derive(Debug)]
pub(super) struct Leaf {
    pub(super) keys: Keys,
    entries: Vec<Entry>,
    /// Whether all the points have the same expiry, so that a search of the leaf can stop at any
    /// point that beats its key.
    is_timeless: bool,
    /// The places that queries see. A place is never used twice.
    pub(super) present: BlockSet,
    pub(super) bitmaps: Bitmaps,
}

#[derive(Clone, Copy, Debug)]
struct Entry {
    tag: Tag,
    /// The latest expiry up to and including this place.
    latest: Tick,
}

impl Leaf {
    pub(super) fn new(space: &Space, scale: &Arc<Scale>, capacity: usize) -> Self {
        let mut keys = space.keys();
        keys.reserve(capacity);
        let (entries, bitmaps) = (Vec::with_capacity(capacity), Bitmaps::new(space, scale));
        Self { keys, entries, is_timeless: true, present: BlockSet::default(), bitmaps }
    }

    /// The number of places used so far, including those of removed points.
    pub(super) fn len(&self) -> usize {
        self.entries.len()
    }

    #[inline]
    pub(super) fn tag(&self, place: usize) -> Tag {
        self.entries[place].tag
    }

    #[inline]
    pub(super) fn latest(&self) -> Tick {
        self.entries.last().map_or(Tick::MIN, |entry| entry.latest)
    }

    /// Adds points. Until they are [mapped](Self::map) into the bitmaps, only single-key queries
    /// see them.
    #[inline]
    pub(super) fn extend<'a>(&mut self, points: impl Iterator<Item = (&'a [f64], Tag)>) {
        let (first, mut latest) = (self.len(), self.latest());
        for (key, tag) in points {
            self.is_timeless &= self.entries.is_empty() | (latest == tag.expiry);
            latest = latest.max(tag.expiry);
            self.entries.push(Entry { tag, latest });
            self.keys.push(key);
        }
        self.present.add_all(first..self.len());
    }

    /// How many of the newest points are not yet in the bitmaps. A single-key query compares itself
    /// exactly with each of these points.
    pub(super) fn unmapped(&self) -> usize {
        self.len() - self.bitmaps.len()
    }

    /// Brings the bitmaps up to date. This rewrites every bitmap, however few points are new.
    pub(super) fn map(&mut self, space: &Space, scratch: &mut Scratch) {
        let all =
            Selection { keys: &self.keys, list: &IN_ORDER[..self.entries.len()], located: None };
        self.bitmaps.extend(space, all, scratch);
    }

    /// Continues a search by testing a probe's hits on the exact keys. Returns the place of the
    /// point that last raised `search.wake`, if any did.
    #[inline(always)]
    pub(super) fn confirm_dominators<S: Simd, const W: usize>(
        &self,
        space: &Space,
        key: &[f64],
        hits: u64x8<S>,
        search: &mut Search,
    ) -> Option<usize> {
        let (simd, mut hits, mut found) = (hits.simd, Hits::new(hits), None);
        // Points mostly lie in order of expiry and hits come last first, so the first confirmed hit
        // usually ends the loop.
        while let Some(place) = hits.pop() {
            let Entry { tag, latest } = self.entries[place];
            if !search.wants(latest) {
                break;
            }
            if space.beats(simd, self.keys.at::<W>(place), key) & (tag.expiry > search.wake) {
                (search.wake, found) = (tag.expiry, Some(place));
                if !search.wants(latest) {
                    break;
                }
            }
        }
        found
    }

    /// Continues each query's search in this leaf, and calls `close` with each query whose search
    /// has reached its `enough`.
    pub(super) fn search(
        &self,
        space: &Space,
        queries: Selection<'_>,
        searches: &mut [Search],
        close: &mut impl FnMut(usize),
        scratch: &mut Scratch,
    ) {
        specialize!(space.tuning.level, space.lanes, |simd, W| {
            let among = Among { places: self.present.load(simd), own: None };
            for share in queries.shares() {
                let probes = self.bitmaps.aim::<_, W>(simd, share, scratch);
                let mut open = probes.with_hits(Side::AtMost, among);
                if self.is_timeless && space.orders.is_empty() {
                    let beaten = probes.surely_above(open, among);
                    for number in bits(beaten) {
                        let query = share.list[number] as usize;
                        searches[query].wake = self.latest().max(searches[query].wake);
                        if !searches[query].wants(NEVER) {
                            close(query);
                        }
                    }
                    open ^= beaten;
                }
                for number in bits(open) {
                    let (query, hits) =
                        (share.list[number] as usize, probes.hits(Side::AtMost, number, among));
                    self.confirm_dominators::<_, W>(
                        space,
                        share.keys.at::<W>(query),
                        hits,
                        &mut searches[query],
                    );
                    if !searches[query].wants(NEVER) {
                        close(query);
                    }
                }
            }
        });
    }

    /// Calls `found(place, query, is_equal)` for each point and the first query that beats it, and
    /// also for each earlier query that equals the point.
    pub(super) fn victims(
        &self,
        space: &Space,
        queries: Selection<'_>,
        found: &mut impl FnMut(usize, u32, bool),
        scratch: &mut Scratch,
    ) {
        let mut unbeaten = self.present;
        specialize!(space.tuning.level, space.lanes, |simd, W| {
            for share in queries.shares() {
                let probes = self.bitmaps.aim::<_, W>(simd, share, scratch);
                let among = Among { places: unbeaten.load(simd), own: None };
                for number in bits(probes.with_hits(Side::AtLeast, among)) {
                    let (query, mut hits) =
                        (share.list[number], Hits::new(probes.hits(Side::AtLeast, number, among)));
                    while let Some(place) = hits.pop() {
                        if unbeaten.has(place)
                            && let Some(is_equal) = space.covers(
                                simd,
                                share.keys.at::<W>(query as usize),
                                self.keys.at::<W>(place),
                            )
                        {
                            found(place, query, is_equal);
                            if !is_equal {
                                unbeaten.remove(place);
                            }
                        }
                    }
                }
            }
        });
    }
}

#[cfg(test)]
impl Leaf {
    pub(super) fn audit(&self, space: &Space) {
        self.bitmaps.audit(space, &self.keys);
        assert!(
            self.len() <= space.tuning.block as usize
                && self.present.iter().all(|place| place < self.len())
        );
        let mut latest = Tick::MIN;
        for entry in &self.entries {
            latest = latest.max(entry.tag.expiry);
            assert!(
                entry.latest == latest && (!self.is_timeless || entry.tag.expiry == self.latest())
            );
        }
    }
}
