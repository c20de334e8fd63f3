//! The backward pass: which rows of a stretch are beaten by a later one that lives as long.

use fearless_simd::{Level, Simd};
use skyline_core::Tick;
use skyline_core::algorithm::Task;

use crate::chunks::{CHUNK, Chunks, first};
use crate::guards::Guards;
use crate::tuning::{known, specialize};

/// The last rows go one by one, to make guards for the rest of their chunk.
const SCOUTS: usize = 6;

#[derive(Debug)]
pub(crate) struct BackwardPass {
    level: Level,
    expires_in_order: bool,
    later: Guards,
    /// For each chunk, the rows that no guard was found to beat.
    pub(crate) survivors: Vec<u64>,
    /// All of the stretch, if it was kept.
    pub(crate) chunks: Chunks,
}

impl BackwardPass {
    pub(crate) fn new(task: &Task, level: Level) -> Self {
        Self {
            level,
            expires_in_order: task.window.expires_in_order(),
            later: Guards::new(level, task.relation.clone()),
            survivors: Vec::new(),
            chunks: Chunks::default(),
        }
    }

    /// `expiries` is needed only where rows expire out of order. With `keep_chunks`, the narrowed
    /// rows are left for a forward pass. Returns the number of survivors.
    pub(crate) fn run(
        &mut self,
        keys: &[f64],
        expiries: &[Tick],
        origin: &[f64],
        keep_chunks: bool,
    ) -> usize {
        self.later.clear(origin);
        self.survivors.clear();
        self.survivors.resize((keys.len() / origin.len()).div_ceil(CHUNK), 0);
        specialize!(self.level, origin.len(), |simd, W| self.run_with::<_, W>(
            simd,
            keys,
            expiries,
            origin,
            keep_chunks
        ))
    }

    #[inline(always)]
    fn run_with<S: Simd, const W: usize>(
        &mut self,
        simd: S,
        keys: &[f64],
        expiries: &[Tick],
        origin: &[f64],
        keep_chunks: bool,
    ) -> usize {
        let (width, mut found) = (known::<W>(origin.len()), 0);
        for (number, keys) in keys.chunks(CHUNK * width).enumerate().rev() {
            let chunk = self.chunks.fill::<W>(if keep_chunks { number } else { 0 }, keys, origin);
            let mut rows = first(keys.len() / width);
            // The screen ignores expiries, so it serves only where later means longer-lived.
            let mut screened = !self.expires_in_order;
            while rows != 0 {
                if !screened
                    && (found >= SCOUTS
                        || rows.leading_zeros() as usize >= SCOUTS
                        || number + 1 < self.survivors.len())
                {
                    (rows, screened) = (self.later.screen::<S, W>(simd, chunk, rows), true);
                    continue;
                }
                let row = rows.ilog2() as usize;
                rows ^= 1 << row;
                let key = &keys[row * width..][..width];
                let expiry = if self.expires_in_order { 0 } else { expiries[number * CHUNK + row] };
                if !self.later.stop_with::<S, W>(simd, key, expiry) {
                    self.later.offer_with::<S, W>(simd, key, expiry);
                    self.survivors[number] |= 1 << row;
                    found += 1;
                }
            }
        }
        found
    }
}
