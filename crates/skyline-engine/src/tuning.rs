//! The instruction set and the sizes that the engine runs with. Tests shrink the sizes.

use fearless_simd::Level;

use crate::index::{FANOUT, PAGE, PAGES};

pub(crate) const WIDEST: usize = 64;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Tuning {
    pub(crate) level: Level,
    /// The most children of a node of the index.
    pub(crate) fanout: u32,
    /// The rows in a page of a block, and the pages in a block.
    pub(crate) page: u32,
    pub(crate) pages: u32,
    /// Up to this many rows, the index is a plain list.
    pub(crate) few: u32,
    /// Guards and epochs start after this many arrivals, so that tiny groups stay tiny.
    pub(crate) warm_up: u32,
    /// The most rows in an epoch.
    pub(crate) epoch: u32,
    /// So many spare sleepers are not worth a sift.
    pub(crate) slack: u32,
    /// The static skyline's first pass stops adding to its index at this size.
    pub(crate) running_skyline: u32,
}

impl Tuning {
    pub(crate) fn detect() -> Self {
        Self {
            level: Level::new(),
            fanout: FANOUT as u32,
            page: PAGE as u32,
            pages: PAGES as u32,
            few: 8,
            warm_up: 64,
            epoch: 32_768,
            slack: 28_000,
            running_skyline: 3000,
        }
    }

    pub(crate) fn for_group(self) -> Self {
        Self { epoch: self.epoch.min(128), slack: self.slack.min(64), ..self }
    }
}

/// Evaluates a kernel with a SIMD token and a constant `W`, which is the width where that is
/// small enough for unrolling to pay, and otherwise 0.
macro_rules! specialize {
    ($level:expr, $width:expr, |$simd:pat_param, $W:ident| $kernel:expr) => {
        specialize!(@widths 2 3 4 5 6 7 8; $level, $width, $simd, $W, $kernel)
    };
    (@widths $($known:literal)*; $level:expr, $width:expr, $simd:pat_param, $W:ident, $kernel:expr) => {
        match $width {
            $($known => {
                const $W: usize = $known;
                fearless_simd::dispatch!($level, $simd => $kernel)
            })*
            _ => {
                const $W: usize = 0;
                fearless_simd::dispatch!($level, $simd => $kernel)
            }
        }
    };
}
pub(crate) use specialize;

/// The width, as a constant where [`specialize`] gave one.
#[inline(always)]
pub(crate) fn known<const W: usize>(width: usize) -> usize {
    if W == 0 { width } else { W }
}

/// The positions of the set bits, lowest first.
#[inline(always)]
pub(crate) fn bits(mask: impl Into<u64>) -> impl Iterator<Item = usize> {
    let mut mask = mask.into();
    std::iter::from_fn(move || {
        let lowest = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        lowest
    })
}
