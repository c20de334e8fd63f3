//! Runs many rows past the guards, and collects those that get through.

use skyline_core::Tick;

use crate::guards::Guards;
use crate::guards::chunks::{CHUNK, Chunks};
use crate::kernel::keys::{Keys, Space};
use crate::kernel::simd::{first, known, specialize};

/// If there are no guards yet, this many rows are tested one by one, to become guards for the rest
/// of their chunk.
const SCOUTS: u32 = 6;

/// How many of a chunk's rows are offered a place among the guards. An offer costs as much as
/// several rows that get through. So `EAGER_OFFERS` applies only in a pass's `FIRST_CHUNKS`, while
/// the guards are new, or when few rows get through.
const OFFERS: u32 = 3;
const EAGER_OFFERS: u32 = 8;
const FIRST_CHUNKS: usize = 6;

/// In which order rows are taken, and where their narrowed chunks come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Pass {
    /// First to last, leaving the chunks for a [backward pass](Self::BackwardReusing).
    ForwardSaving,
    /// Last to first, over the chunks of a [forward pass](Self::ForwardSaving).
    BackwardReusing,
    /// First to last, with no other pass to follow.
    Forward,
    /// Last to first, with no other pass before it.
    Backward,
}

/// The rows that got past the guards.
#[derive(Debug)]
pub(crate) struct Passed {
    /// The rows' positions among the rows that were screened.
    pub(crate) rows: Vec<u32>,
    pub(crate) keys: Keys,
}

impl Passed {
    pub(crate) fn new(space: &Space) -> Self {
        Self { rows: Vec::new(), keys: space.keys() }
    }

    pub(crate) fn clear(&mut self) {
        self.rows.clear();
        self.keys.clear();
    }

    /// Adds the rows that the guards do not stop. Some of them become guards for the rest of the
    /// pass, and `expiry` gives their expiries by position. Returns false, and stops, if a key
    /// holds NaN.
    ///
    /// No guard beats a key that holds NaN, so only the rows that get through need checking for it,
    /// which costs next to nothing.
    pub(crate) fn screen(
        &mut self,
        space: &Space,
        keys: &[f64],
        pass: Pass,
        chunks: &mut Chunks,
        guards: &mut Guards,
        expiry: &dyn Fn(usize) -> Tick,
    ) -> bool {
        let (is_forward, has_guards) =
            (matches!(pass, Pass::ForwardSaving | Pass::Forward), space.orders.is_empty());
        specialize!(space.tuning.level, space.width(), |simd, W| {
            let width = known::<W>(space.width());
            let count = keys.len() / width;
            for step in 0..count.div_ceil(CHUNK) {
                let number = if is_forward { step } else { (count - 1) / CHUNK - step };
                let keys =
                    &keys[number * CHUNK * width..keys.len().min((number + 1) * CHUNK * width)];
                let chunk = match pass {
                    Pass::BackwardReusing => chunks.get(number, width),
                    _ => chunks.fill::<W>(
                        if pass == Pass::ForwardSaving { number } else { 0 },
                        keys,
                        guards.origin(),
                    ),
                };
                let (mut open, mut is_screened) = (first(keys.len() / width), !has_guards);
                let mut offers = if has_guards && guards.is_empty() { SCOUTS } else { 0 };
                while open != 0 {
                    if offers == 0 && !is_screened {
                        (open, is_screened) = (guards.screen::<_, W>(simd, chunk, open), true);
                        let is_eager = step < FIRST_CHUNKS || open.count_ones() <= EAGER_OFFERS;
                        offers = if is_eager { EAGER_OFFERS } else { OFFERS };
                        continue;
                    }
                    let bit =
                        if is_forward { open.trailing_zeros() } else { open.ilog2() } as usize;
                    open ^= 1 << bit;
                    let (row, key) = (number * CHUNK + bit, &keys[bit * width..][..width]);
                    if key.iter().fold(false, |found, value| found | value.is_nan()) {
                        return false;
                    }
                    if offers > 0 {
                        offers -= 1;
                        if guards.stop_with::<_, W>(simd, key) {
                            continue;
                        }
                        guards.offer(key, expiry(row));
                    }
                    self.rows.push(row as u32);
                    space.lay_out::<W>(key, &mut self.keys);
                }
            }
            true
        })
    }
}
