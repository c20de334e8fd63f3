//! What all the other parts are made of: keys, SIMD, and small structures that know nothing of time.

pub(crate) mod bitmaps;
pub(crate) mod block_set;
mod compiler_hint;
pub(crate) mod keys;
pub(crate) mod scale;
pub(crate) mod simd;
pub(crate) mod sorting;
pub(crate) mod staircase;
pub(crate) mod threads;
pub(crate) mod tiles;
pub(crate) mod tuning;
