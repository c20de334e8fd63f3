//! A few strong rows that turn most others away before the index is asked.
//!
//! Guards are chosen by results alone: every row that gets past them is offered a place, and the
//! guard that has lately stopped fewest rows makes way.

use fearless_simd::prelude::*;
use fearless_simd::{Level, f32x8};
use skyline_core::{Relation, Tick};

use crate::tuning::{bits, known, specialize};

const GUARDS: usize = 32;

/// [`Guards::screen`] takes this many rows at once, one for each bit of its answer.
pub(crate) const CHUNK: usize = 64;

/// The guards are ranked again after this many chunks.
const RANKING_PERIOD: u32 = 8;

#[derive(Debug)]
pub(crate) struct Guards {
    level: Level,
    relation: Relation,
    /// Subtracted before narrowing to `f32`, which would tie all values of a large offset.
    origin: Vec<f64>,
    /// The narrowed keys, column by column.
    lanes: Vec<[f32; GUARDS]>,
    keys: Vec<f64>,
    expiries: [Tick; GUARDS],
    /// How many rows each was the first to stop. It decays.
    stops: [u32; GUARDS],
    on_duty: u32,
    /// Most stops first.
    ranking: [u8; GUARDS],
    chunks: u32,
    /// The next place to consider for a newcomer.
    hand: usize,
    /// A chunk, narrowed and column by column.
    chunk: Vec<[f32; CHUNK]>,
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
            ranking: std::array::from_fn(|guard| guard as u8),
            chunks: 0,
            hand: 0,
            chunk: vec![[0.0; CHUNK]; width],
        }
    }

    pub(crate) fn clear(&mut self) {
        self.on_duty = 0;
    }

    /// Keeps only the guards that are live until `deadline`.
    pub(crate) fn keep_until(&mut self, deadline: Tick) {
        for guard in bits(self.on_duty) {
            self.on_duty &= !(u32::from(self.expiries[guard] < deadline) << guard);
        }
    }

    /// Tests up to [`CHUNK`] rows against the best guards, whatever their expiry. Returns a bit
    /// for each row that may have got past.
    pub(crate) fn screen(&mut self, keys: &[f64]) -> u64 {
        let width = self.origin.len();
        // The screen confirms nothing, and a lower rank alone does not make a category better.
        if keys.len() < CHUNK * width || self.relation.has_partial_order() {
            return u64::MAX.unbounded_shr((CHUNK - keys.len() / width) as u32);
        }
        self.chunks = self.chunks.wrapping_add(1);
        if self.chunks.is_multiple_of(RANKING_PERIOD) {
            self.rank();
        }
        specialize!(self.level, width, |simd, W| self.screen_with::<_, W>(simd, keys))
    }

    fn rank(&mut self) {
        let merit = |guard: u8| (self.on_duty >> guard & 1, self.stops[guard as usize]);
        self.ranking.sort_by_key(|&guard| std::cmp::Reverse(merit(guard)));
    }

    /// Less in every narrowed column is less in every exact one, so this needs no confirming.
    #[inline(always)]
    fn screen_with<S: Simd, const W: usize>(&mut self, simd: S, keys: &[f64]) -> u64 {
        let width = known::<W>(self.origin.len());
        let (keys, origin) = (&keys[..CHUNK * width], &self.origin[..width]);
        let (chunk, lanes) = (&mut self.chunk[..width], &self.lanes[..width]);
        for (row, key) in keys.chunks_exact(width).enumerate() {
            for column in 0..width {
                chunk[column][row] = (key[column] - origin[column]) as f32;
            }
        }

        let (mut past, mut idle) = (u64::MAX, 0);
        for guard in self.ranking.map(|guard| guard as usize % GUARDS) {
            if self.on_duty >> guard & 1 == 0 {
                continue;
            }
            let mut beaten = 0;
            for start in (0..CHUNK).step_by(8) {
                let mut worse = fearless_simd::mask32x8::splat(simd, true);
                for (rows, guards) in chunk.iter().zip(lanes) {
                    worse &=
                        f32x8::from_slice(simd, &rows[start..start + 8]).simd_gt(guards[guard]);
                }
                beaten |= worse.to_bitmask() << start;
            }
            let stopped = (past & beaten).count_ones();
            self.stops[guard] = self.stops[guard].saturating_add(stopped);
            past &= !beaten;
            // Once guards stop finding rows, it is cheaper to take the rest row by row.
            idle = if stopped == 0 { idle + 1 } else { 0 };
            if past == 0 || idle == 2 {
                break;
            }
        }
        past
    }

    /// Whether a guard that is live until `needed` beats this row.
    pub(crate) fn stop(&mut self, key: &[f64], needed: Tick) -> bool {
        specialize!(self.level, key.len(), |simd, W| self.stop_with::<_, W>(simd, key, needed))
    }

    #[inline(always)]
    fn stop_with<S: Simd, const W: usize>(&mut self, simd: S, key: &[f64], needed: Tick) -> bool {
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
        let mut matches = [fearless_simd::mask32x8::splat(simd, true); GUARDS / 8];
        let columns = self.lanes[..key.len()].iter().zip(&self.origin[..key.len()]);
        for ((lanes, origin), value) in columns.zip(key) {
            let value = f32x8::splat(simd, (value - origin) as f32);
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
    fn offer_with<S: Simd, const W: usize>(&mut self, simd: S, key: &[f64], expiry: Tick) {
        let key = &key[..known::<W>(key.len())];
        let mut outdone = self.compare::<S, true>(simd, key);
        if self.relation.has_partial_order() {
            for old in bits(outdone) {
                let beaten =
                    self.relation.excludes(key, &self.keys[old * key.len()..][..key.len()]);
                outdone &= !(u32::from(!beaten) << old);
            }
        }
        let inherited = bits(outdone).fold(0, |sum: u32, old| sum.saturating_add(self.stops[old]));
        self.on_duty &= !outdone;
        if self.on_duty == 0 {
            for (origin, &value) in self.origin.iter_mut().zip(key) {
                *origin = if value.is_finite() { value } else { 0.0 };
            }
        }
        let guard =
            bits(outdone).max_by_key(|&old| self.stops[old]).unwrap_or_else(|| self.idle_place());
        for ((lanes, origin), value) in self.lanes.iter_mut().zip(&self.origin).zip(key) {
            lanes[guard] = (value - origin) as f32;
        }
        self.keys[guard * key.len()..][..key.len()].copy_from_slice(key);
        self.expiries[guard] = expiry;
        self.stops[guard] = inherited;
        self.on_duty |= 1 << guard;
    }

    /// A clock hand goes round, halving each count, until it meets a guard with none.
    fn idle_place(&mut self) -> usize {
        if self.on_duty != u32::MAX {
            return self.on_duty.trailing_ones() as usize;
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
