//! A block of up to 512 rows of a sweep, with bitmaps to search the rows that are still unbeaten.

use std::sync::Arc;

use crate::kernel::bitmaps::{Among, Bitmaps, PROBES, Scratch, Selection, Side};
use crate::kernel::block_set::{BlockSet, Hits, IN_ORDER, select};
use crate::kernel::keys::Space;
use crate::kernel::scale::Scale;
use crate::kernel::simd::{bits, first, specialize};

/// The results and scratch memory that the blocks of one sweep share.
#[derive(Debug)]
pub(crate) struct Work {
    /// For each row that was removed from a block: that row, the first later row that beats or
    /// equals it, and whether the two are equal.
    pub(crate) successions: Vec<(u32, u32, bool)>,
    /// How many bitmap hits failed the comparison of the exact keys.
    pub(crate) false_hits: usize,
    scratch: Scratch,
}

impl Work {
    pub(crate) fn new(space: &Space) -> Self {
        Self { successions: Vec::new(), false_hits: 0, scratch: Scratch::new(space) }
    }
}

/// Up to 512 rows of a sweep. The sweep holds the keys, and a row is stored as the index of its
/// key.
#[derive(Debug)]
pub(crate) struct Block {
    bitmaps: Bitmaps,
    rows: Vec<u32>,
    present: BlockSet,
}

impl Block {
    pub(crate) fn new(space: &Space, scale: &Arc<Scale>) -> Self {
        Self { bitmaps: Bitmaps::new(space, scale), rows: Vec::new(), present: BlockSet::default() }
    }

    pub(crate) fn clear(&mut self, scale: &Arc<Scale>) {
        self.bitmaps.clear(scale);
        self.rows.clear();
        self.present = BlockSet::default();
    }

    /// The number of places used so far, including those of beaten and removed rows.
    pub(crate) fn len(&self) -> usize {
        self.rows.len()
    }

    /// Appends rows that come later in the sweep than all the block's rows. Fills `unbeaten` with
    /// the new rows that no earlier row of the block beats, and removes the rows that these beat or
    /// equal, recording each removal in `work.successions`.
    pub(crate) fn append(
        &mut self,
        space: &Space,
        rows: Selection<'_>,
        unbeaten: &mut Vec<u32>,
        work: &mut Work,
    ) {
        let (start, earlier) = (self.rows.len(), self.present);
        self.rows.extend_from_slice(rows.list);
        self.bitmaps.extend(space, Selection { list: &self.rows, ..rows }, &mut work.scratch);
        self.present.add_all(start..self.rows.len());

        let all = &IN_ORDER[start..self.rows.len()];
        let mut places = Vec::with_capacity(all.len());
        self.unbeaten(space, rows, Some(all), &mut places, work);
        self.present = earlier;
        unbeaten.clear();
        for &place in &places {
            self.present.add(place as usize);
            unbeaten.push(self.rows[place as usize]);
        }
        self.remove_covered(space, Selection { list: unbeaten, ..rows }, Some(&places), work);
    }

    /// Fills `list` with the queries that no row of the block beats. If the queries are the block's
    /// own rows, `own` gives their places, and `list` receives places instead.
    pub(crate) fn unbeaten(
        &self,
        space: &Space,
        queries: Selection<'_>,
        own: Option<&[u32]>,
        list: &mut Vec<u32>,
        work: &mut Work,
    ) {
        list.clear();
        let mut fallen = BlockSet::default();
        specialize!(space.tuning.level, space.lanes, |simd, W| {
            for (share, start) in queries.shares().zip((0..).step_by(PROBES)) {
                let own = own.map(|own| &own[start..][..share.list.len()]);
                let among = Among { places: self.present.load(simd), own };
                let probes = self.bitmaps.aim::<_, W>(simd, share, &mut work.scratch);
                let open = probes.with_hits(Side::AtMost, among);
                let mut beaten =
                    if space.orders.is_empty() { probes.surely_above(open, among) } else { 0 };
                for number in bits(open ^ beaten) {
                    let key = share.keys.at::<W>(share.list[number] as usize);
                    let mut hits = Hits::new(probes.hits(Side::AtMost, number, among));
                    while let Some(place) = hits.pop() {
                        let Some(is_equal) =
                            space.covers(simd, share.keys.at::<W>(self.rows[place] as usize), key)
                        else {
                            work.false_hits += 1;
                            continue;
                        };
                        // Hits come latest first, so only earlier places remain. An equal row has
                        // met those already, so the query shares its result.
                        if !is_equal || fallen.has(place) {
                            beaten |= 1 << number;
                            own.inspect(|own| fallen.add(own[number] as usize));
                        }
                        break;
                    }
                }
                select(simd, first(share.list.len()) ^ beaten, own.unwrap_or(share.list), list);
            }
        });
    }

    /// Removes each row that a query beats or equals, and records the first such query in
    /// `work.successions`.
    pub(crate) fn remove_covered(
        &mut self,
        space: &Space,
        queries: Selection<'_>,
        own: Option<&[u32]>,
        work: &mut Work,
    ) {
        specialize!(space.tuning.level, space.lanes, |simd, W| {
            for (share, start) in queries.shares().zip((0..).step_by(PROBES)) {
                let among = Among {
                    places: self.present.load(simd),
                    own: own.map(|own| &own[start..][..share.list.len()]),
                };
                let probes = self.bitmaps.aim::<_, W>(simd, share, &mut work.scratch);
                for number in bits(probes.with_hits(Side::AtLeast, among)) {
                    let (query, among) =
                        (share.list[number], Among { places: self.present.load(simd), ..among });
                    let mut hits = Hits::new(probes.hits(Side::AtLeast, number, among));
                    while let Some(place) = hits.pop() {
                        let row = self.rows[place];
                        if let Some(is_equal) = space.covers(
                            simd,
                            share.keys.at::<W>(query as usize),
                            share.keys.at::<W>(row as usize),
                        ) {
                            self.present.remove(place);
                            work.successions.push((row, query, is_equal));
                        } else {
                            work.false_hits += 1;
                        }
                    }
                }
            }
        });
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.present.len() == 0
    }
}
