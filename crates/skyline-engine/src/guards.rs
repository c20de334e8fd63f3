//! A few strong rows that turn most others away before the index is asked.
//!
//! Guards are chosen by results alone: every row that gets past them is offered a place, and the
//! guard that has lately stopped fewest rows makes way.

use fearless_simd::prelude::*;
use fearless_simd::{Level, f32x8, mask32x8};
use skyline_core::{Relation, Tick};

use crate::chunks::{CHUNK, Chunk, narrow};
use crate::tuning::{bits, known, specialize};

const GUARDS: usize = 32;

/// Guards move up the ranking after this many chunks.
const RANKING_PERIOD: u32 = 4;

#[derive(Debug)]
pub(crate) struct Guards {
    level: Level,
    relation: Relation,
    /// What keys are [narrowed](narrow) against.
    origin: Vec<f64>,
    /// The narrowed keys, column by column.
    lanes: Vec<[f32; GUARDS]>,
    keys: Vec<f64>,
    expiries: [Tick; GUARDS],
    /// How many rows each was the first to stop. It decays.
    stops: [u32; GUARDS],
    on_duty: u32,
    /// Those on duty, with about the most stops first.
    ranking: Vec<u8>,
    chunks: u32,
    /// The next place to consider for a newcomer.
    hand: usize,
}

impl Guards {
    pub(crate) fn new(level: Level, relation: Relation) -> Self {
        let width = relation.width();
        Self {
            level,
            relation,
            origin: vec![0.0; width],
            lanes: vec![[0.0; GUARDS]; width],
            keys: vec![0.0; GUARDS * width],
            expiries: [0; GUARDS],
            stops: [0; GUARDS],
            on_duty: 0,
            ranking: Vec::new(),
            chunks: 0,
            hand: 0,
        }
    }

    pub(crate) fn origin(&self) -> &[f64] {
        &self.origin
    }

    /// Dismisses them all, and takes another set's origin, so that both can screen the same chunks.
    pub(crate) fn clear(&mut self, origin: &[f64]) {
        self.dismiss(u32::MAX);
        self.origin.copy_from_slice(origin);
    }

    /// Keeps only the guards that are live until `deadline`.
    pub(crate) fn keep_until(&mut self, deadline: Tick) {
        self.dismiss(
            (0..GUARDS).map(|guard| u32::from(self.expiries[guard] < deadline) << guard).sum(),
        );
    }

    fn dismiss(&mut self, guards: u32) {
        self.on_duty &= !guards;
        self.ranking.retain(|&guard| guards >> guard & 1 == 0);
    }

    /// Moves the origin to the best guard, or to `fallback`. Chunks narrowed before are then void.
    pub(crate) fn recentre(&mut self, fallback: &[f64]) {
        let width = self.origin.len();
        let centre =
            self.ranking.first().map_or(fallback, |&best| &self.keys[best as usize * width..]);
        for (column, (origin, lanes)) in self.origin.iter_mut().zip(&mut self.lanes).enumerate() {
            *origin = if centre[column].is_finite() { centre[column] } else { 0.0 };
            for guard in bits(self.on_duty) {
                lanes[guard] = narrow(self.keys[guard * width + column], *origin);
            }
        }
    }

    /// Tests the rows of a chunk that are in `rows` against the best guards, whatever their
    /// expiry. Returns those that may have got past.
    #[inline(always)]
    pub(crate) fn screen<S: Simd, const W: usize>(
        &mut self,
        simd: S,
        chunk: Chunk<'_>,
        mut rows: u64,
    ) -> u64 {
        // Less in every narrowed column is less in every exact one, so this needs no confirming.
        // But a lower rank alone does not make a category better.
        if self.relation.has_partial_order() {
            return rows;
        }
        self.chunks = self.chunks.wrapping_add(1);
        if self.chunks.is_multiple_of(RANKING_PERIOD) {
            self.rank();
        }
        let width = known::<W>(self.origin.len());
        let mut idle = 0;
        for guard in self.ranking.iter().map(|&guard| guard as usize % GUARDS) {
            let mut worse = [mask32x8::splat(simd, true); CHUNK / 8];
            for (values, lanes) in chunk[..width].iter().zip(&self.lanes[..width]) {
                let limit = f32x8::splat(simd, lanes[guard]);
                for (worse, values) in worse.iter_mut().zip(values.0.as_chunks::<8>().0) {
                    *worse &= f32x8::load_array_ref(simd, values).simd_gt(limit);
                }
            }
            let mut beaten = 0;
            for (part, worse) in worse.iter().enumerate() {
                beaten |= worse.to_bitmask() << (8 * part);
            }
            let stopped = (rows & beaten).count_ones();
            self.stops[guard] = self.stops[guard].saturating_add(stopped);
            rows &= !beaten;
            // Once guards stop finding rows, it is cheaper to take the rest row by row.
            idle = if stopped == 0 { idle + 1 } else { 0 };
            if rows == 0 || idle == 2 {
                break;
            }
        }
        rows
    }

    /// One pass of a bubble sort, which takes the best guard to the front.
    fn rank(&mut self) {
        for place in (1..self.ranking.len()).rev() {
            let stops = |place: usize| self.stops[self.ranking[place] as usize % GUARDS];
            if stops(place) > stops(place - 1) {
                self.ranking.swap(place, place - 1);
            }
        }
    }

    /// Whether any guard beats this row.
    pub(crate) fn stop(&mut self, key: &[f64]) -> bool {
        specialize!(self.level, key.len(), |simd, W| self.stop_with::<_, W>(simd, key, Tick::MIN))
    }

    /// Whether a guard that is live until `needed` beats this row.
    #[inline(always)]
    pub(crate) fn stop_with<S: Simd, const W: usize>(
        &mut self,
        simd: S,
        key: &[f64],
        needed: Tick,
    ) -> bool {
        let key = &key[..known::<W>(key.len())];
        for guard in bits(self.compare::<S, false>(simd, key)) {
            let rival = &self.keys[guard * key.len()..][..key.len()];
            if self.expiries[guard] >= needed && self.relation.excludes(rival, key) {
                self.stops[guard] = self.stops[guard].saturating_add(1);
                return true;
            }
        }
        false
    }

    /// The guards that are, when narrowed, nowhere above the key or, if `ABOVE`, nowhere below.
    #[inline(always)]
    fn compare<S: Simd, const ABOVE: bool>(&self, simd: S, key: &[f64]) -> u32 {
        let mut matches = [mask32x8::splat(simd, true); GUARDS / 8];
        let columns = self.lanes[..key.len()].iter().zip(&self.origin[..key.len()]);
        for ((lanes, &origin), &value) in columns.zip(key) {
            let value = f32x8::splat(simd, narrow(value, origin));
            for (matches, lanes) in matches.iter_mut().zip(lanes.as_chunks::<8>().0) {
                let lanes = f32x8::load_array_ref(simd, lanes);
                *matches &= if ABOVE { lanes.simd_ge(value) } else { lanes.simd_le(value) };
            }
        }
        let mut mask = 0;
        for (part, matches) in matches.iter().enumerate() {
            mask |= (matches.to_bitmask() as u32) << (8 * part);
        }
        mask & self.on_duty
    }

    /// Makes a row a guard, in place of those that it makes needless or else of an idle one.
    pub(crate) fn offer(&mut self, key: &[f64], expiry: Tick) {
        specialize!(self.level, key.len(), |simd, W| self.offer_with::<_, W>(simd, key, expiry));
    }

    #[inline(always)]
    pub(crate) fn offer_with<S: Simd, const W: usize>(
        &mut self,
        simd: S,
        key: &[f64],
        expiry: Tick,
    ) {
        let key = &key[..known::<W>(key.len())];
        let outdone = self.compare::<S, true>(simd, key);
        let heir = if outdone == 0 { None } else { self.merge(outdone, key) };
        let guard = heir.unwrap_or_else(|| self.idle_place()) % GUARDS;
        for ((lanes, &origin), &value) in self.lanes.iter_mut().zip(&self.origin).zip(key) {
            lanes[guard] = narrow(value, origin);
        }
        self.keys[guard * key.len()..][..key.len()].copy_from_slice(key);
        self.expiries[guard] = expiry;
    }

    /// Leaves one place, with all their stops, of the guards that `key` seems to beat.
    fn merge(&mut self, mut outdone: u32, key: &[f64]) -> Option<usize> {
        if self.relation.has_partial_order() {
            let beaten = |old: &usize| {
                self.relation.excludes(key, &self.keys[old * key.len()..][..key.len()])
            };
            outdone = bits(outdone).filter(beaten).map(|old| 1 << old).sum();
        }
        let heir = bits(outdone).max_by_key(|&old| self.stops[old])?;
        if outdone != 1 << heir {
            self.stops[heir] =
                bits(outdone).fold(0, |sum, old| self.stops[old].saturating_add(sum));
            self.dismiss(outdone ^ 1 << heir);
        }
        Some(heir)
    }

    /// A vacant place. Failing that, a clock hand goes round, halving each count, until it meets a
    /// guard with none.
    #[inline]
    fn idle_place(&mut self) -> usize {
        if self.on_duty != u32::MAX {
            let guard = self.on_duty.trailing_ones() as usize;
            self.on_duty |= 1 << guard;
            self.stops[guard] = 0;
            self.ranking.push(guard as u8);
            return guard;
        }
        loop {
            self.hand = (self.hand + 1) % GUARDS;
            if self.stops[self.hand] == 0 {
                return self.hand;
            }
            self.stops[self.hand] /= 2;
        }
    }
}
