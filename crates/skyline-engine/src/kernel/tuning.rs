//! The instruction set and the sizes that the engine runs with. Tests shrink the sizes.

use fearless_simd::Level;

pub(crate) const WIDEST: usize = 64;

/// The most rows in a block: one bit each in a cache line.
pub(crate) const BLOCK: usize = 512;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Tuning {
    pub(crate) level: Level,
    /// The most rows in a block, up to [`BLOCK`].
    pub(crate) block: u32,
    /// The most rows that are kept in a flat list, with no index.
    pub(crate) flat: u32,
    /// The most arrivals in an epoch.
    pub(crate) epoch: u32,
    /// Fewer rows of a batch than this are pushed one by one, not joined.
    pub(crate) least_join: u32,
    /// Fewer rows than this are not worth turning into a chunk, or sweeping.
    pub(crate) least_chunk: u32,
    /// A due deferral of at most this many rows is not halved: its rows are inserted again one by one.
    pub(crate) least_deferral: u32,
    /// The most children of a bundle at the lowest level of a tree of bundles.
    pub(crate) bundle: u32,
    /// A node of a staircase splits when it has this many entries, which must be 4 or more.
    pub(crate) fanout: u32,
    /// The most rows at rest whose pairs are all compared. Where a sweep can take them, far fewer.
    pub(crate) pairs: u32,
    /// The most rows at rest that meet a champion alone, with no guards.
    pub(crate) small_call: u32,
    /// A bucket of at most this many rows is sorted by insertion.
    pub(crate) bucket: u32,
}

impl Tuning {
    pub(crate) fn detect() -> Self {
        Self {
            level: Level::new(),
            block: BLOCK as u32,
            flat: 256,
            epoch: 32_768,
            least_join: 128,
            least_chunk: 8,
            least_deferral: 8,
            bundle: 8,
            fanout: 128,
            pairs: 176,
            small_call: 1024,
            bucket: 24,
        }
    }
}
