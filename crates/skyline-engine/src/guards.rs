//! Guards: a few strong rows that beat most arrivals, so that these need no search of the index.
//!
//! Guards are chosen by results alone: some of the rows that get past them become guards, and
//! replace the guard that has lately stopped the fewest rows.

pub(crate) mod chunks;
pub(crate) mod screen;

use std::hint::select_unpredictable;

use fearless_simd::prelude::*;
use fearless_simd::{Level, f32x16, mask32x16};
use skyline_core::algorithm::dominates;
use skyline_core::{Relation, Tick};

use crate::guards::chunks::{CHUNK, Chunk, narrow};
use crate::kernel::bitmaps::Side;
use crate::kernel::simd::{bits, known, specialize};

const GUARDS: usize = 32;

/// Screening a chunk stops once this many consecutive guards have stopped no row.
const IDLE_GUARDS: u32 = 3;

/// Guards move up the ranking after this many chunks.
const RANKING_PERIOD: u32 = 8;

/// Guards are ranked, and a champion chosen, after this many rows that come one by one.
const CHAMPION_PERIOD: u32 = 256;

#[derive(Debug)]
pub(crate) struct Guards {
    level: Level,
    relation: Relation,
    /// The origin that is subtracted from keys when they are [narrowed](narrow).
    origin: Vec<f64>,
    /// The narrowed keys, column by column.
    lanes: Vec<[f32; GUARDS]>,
    keys: Vec<f64>,
    expiries: [Tick; GUARDS],
    /// For each guard, how many rows it was the first to stop. `idle_place` decays the counts.
    stops: [u32; GUARDS],
    on_duty: u32,
    /// The guards on duty, roughly in descending order of stops.
    ranking: Vec<u8>,
    chunks: u32,
    tests: u32,
    /// The guard that has made more than half of all the stops, if any has.
    champion: Option<u8>,
    /// The clock hand of `idle_place`: the guard that was last considered for replacement.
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
            tests: 0,
            champion: None,
            hand: 0,
        }
    }

    pub(crate) fn origin(&self) -> &[f64] {
        &self.origin
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.on_duty == 0
    }

    pub(crate) fn clear(&mut self) {
        self.dismiss(u32::MAX);
    }

    /// Keeps only the guards that are live until `deadline`.
    pub(crate) fn keep_until(&mut self, deadline: Tick) {
        self.dismiss(
            (0..GUARDS).map(|guard| u32::from(self.expiries[guard] < deadline) << guard).sum(),
        );
    }

    fn dismiss(&mut self, guards: u32) {
        self.on_duty &= !guards;
        self.champion.take_if(|guard| guards >> *guard & 1 == 1);
        self.ranking.retain(|&guard| guards >> guard & 1 == 0);
    }

    /// Moves the origin to the best guard, or to `fallback` if there are no guards. This
    /// invalidates chunks that were narrowed earlier.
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

    /// Tests the chunk's rows in the bit mask `rows` against the best guards, ignoring the guards'
    /// expiries. Returns a mask of the rows that were not stopped, some of which a guard may still
    /// beat.
    ///
    /// A guard that is less in every narrowed column is less in every exact column too, so a stop
    /// needs no confirming. But a lower rank alone does not make a category better, so this must
    /// not be used with partial orders.
    #[inline(always)]
    pub(crate) fn screen<S: Simd, const W: usize>(
        &mut self,
        simd: S,
        chunk: Chunk<'_>,
        mut rows: u64,
    ) -> u64 {
        self.chunks = self.chunks.wrapping_add(1);
        if self.chunks.is_multiple_of(RANKING_PERIOD) {
            self.rank();
        }
        let width = known::<W>(self.origin.len());
        let mut idle = 0;
        for guard in self.ranking.iter().map(|&guard| guard as usize % GUARDS) {
            let mut worse = [mask32x16::splat(simd, true); CHUNK / 16];
            for (values, lanes) in chunk[..width].iter().zip(&self.lanes[..width]) {
                let limit = f32x16::splat(simd, lanes[guard]);
                for (worse, values) in worse.iter_mut().zip(values.0.as_chunks::<16>().0) {
                    *worse &= f32x16::load_array_ref(simd, values).simd_gt(limit);
                }
            }
            let mut beaten = 0;
            for (part, worse) in worse.iter().enumerate() {
                beaten |= worse.to_bitmask() << (16 * part);
            }
            let stopped = (rows & beaten).count_ones();
            self.stops[guard] = self.stops[guard].saturating_add(stopped);
            rows &= !beaten;
            // Once guards no longer stop any rows, it is cheaper to take the rest row by row.
            idle = if stopped == 0 { idle + 1 } else { 0 };
            if rows == 0 || idle == IDLE_GUARDS {
                break;
            }
        }
        rows
    }

    /// One pass of a bubble sort, which takes the best guard to the front.
    fn rank(&mut self) {
        let Some(&(mut rising)) = self.ranking.last() else { return };
        for place in (1..self.ranking.len()).rev() {
            let other = self.ranking[place - 1];
            let rises = self.stops[rising as usize % GUARDS] > self.stops[other as usize % GUARDS];
            (self.ranking[place], rising) =
                select_unpredictable(rises, (other, rising), (rising, other));
        }
        self.ranking[0] = rising;
    }

    /// Counts one test of a single row against all the guards. Every `CHAMPION_PERIOD` tests, ranks
    /// the guards and chooses the champion.
    #[inline(always)]
    pub(crate) fn count_test(&mut self) {
        self.tests = self.tests.wrapping_add(1);
        if self.tests.is_multiple_of(CHAMPION_PERIOD) {
            self.choose_champion();
        }
    }

    #[cold]
    fn choose_champion(&mut self) {
        self.rank();
        let stops = |guard: &u8| u64::from(self.stops[*guard as usize % GUARDS]);
        let total: u64 = self.ranking.iter().map(stops).sum();
        let is_champion = |best: &u8| 2 * stops(best) > total && !self.relation.has_partial_order();
        self.champion = self.ranking.first().copied().filter(is_champion);
    }

    /// Whether the champion beats this row. This is much the quickest test when one guard stops
    /// nearly every row. Otherwise its branch would be unpredictable, so there is no champion and
    /// the answer is false.
    #[inline(always)]
    pub(crate) fn champion_stops<const W: usize>(&mut self, key: &[f64]) -> bool {
        let Some(guard) = self.champion.map(|guard| guard as usize % GUARDS) else { return false };
        let width = known::<W>(key.len());
        let is_stopped = dominates(&self.keys[guard * width..][..width], &key[..width]);
        self.stops[guard] = self.stops[guard].saturating_add(u32::from(is_stopped));
        is_stopped
    }

    /// Whether any guard beats this row.
    #[inline(always)]
    pub(crate) fn stop_with<S: Simd, const W: usize>(&mut self, simd: S, key: &[f64]) -> bool {
        let key = &key[..known::<W>(key.len())];
        let surely = if self.relation.has_partial_order() {
            0
        } else {
            self.compare(simd, Side::Below, key)
        };
        if surely != 0 {
            let stops = &mut self.stops[surely.trailing_zeros() as usize];
            *stops = stops.saturating_add(1);
            return true;
        }
        for guard in bits(self.compare(simd, Side::AtMost, key)) {
            let rival = &self.keys[guard * key.len()..][..key.len()];
            if self.relation.excludes(rival, key) {
                self.stops[guard] = self.stops[guard].saturating_add(1);
                return true;
            }
        }
        false
    }

    /// A bit mask of the guards that lie on the given side of `key`, compared as narrowed values.
    #[inline(always)]
    fn compare<S: Simd>(&self, simd: S, side: Side, key: &[f64]) -> u32 {
        let mut matches = [mask32x16::splat(simd, true); GUARDS / 16];
        let columns = self.lanes[..key.len()].iter().zip(&self.origin[..key.len()]);
        for ((lanes, &origin), &value) in columns.zip(key) {
            let value = f32x16::splat(simd, narrow(value, origin));
            for (matches, lanes) in matches.iter_mut().zip(lanes.as_chunks::<16>().0) {
                let lanes = f32x16::load_array_ref(simd, lanes);
                *matches &= match side {
                    Side::Below => lanes.simd_lt(value),
                    Side::AtMost => lanes.simd_le(value),
                    Side::AtLeast => lanes.simd_ge(value),
                };
            }
        }
        let mut mask = 0;
        for (part, matches) in matches.iter().enumerate() {
            mask |= (matches.to_bitmask() as u32) << (16 * part);
        }
        mask & self.on_duty
    }

    /// Makes a row a guard. It replaces the guards that it makes redundant, or else takes a vacant
    /// or idle guard's place.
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
        let outdone = self.compare(simd, Side::AtLeast, key);
        let heir = if outdone == 0 { None } else { self.merge(outdone, key) };
        let guard = heir.unwrap_or_else(|| self.idle_place()) % GUARDS;
        for ((lanes, &origin), &value) in self.lanes.iter_mut().zip(&self.origin).zip(key) {
            lanes[guard] = narrow(value, origin);
        }
        self.keys[guard * key.len()..][..key.len()].copy_from_slice(key);
        self.expiries[guard] = expiry;
    }

    /// Merges the `outdone` guards, which `key` beats or equals once narrowed, into one place that
    /// inherits all their stops. Returns that place, or `None` if a partial order rules them all
    /// out.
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

    /// A place for a new guard: a vacant place if there is one. Otherwise, as in clock replacement,
    /// a hand goes round and halves each guard's stops until it meets a guard with none.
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

#[cfg(test)]
impl Guards {
    /// Checks the narrowed keys and the ranking, and returns each guard's key and expiry.
    pub(crate) fn audit(&self) -> impl Iterator<Item = (&[f64], Tick)> {
        let mut ranked: Vec<usize> = self.ranking.iter().map(|&guard| guard.into()).collect();
        ranked.sort_unstable();
        assert!(
            bits(self.on_duty).eq(ranked)
                && self.champion.is_none_or(|guard| self.ranking.contains(&guard))
        );
        bits(self.on_duty).map(|guard| {
            let key = &self.keys[guard * self.origin.len()..][..self.origin.len()];
            for ((&value, &origin), lanes) in key.iter().zip(&self.origin).zip(&self.lanes) {
                assert_eq!(lanes[guard], narrow(value, origin));
            }
            (key, self.expiries[guard])
        })
    }
}
