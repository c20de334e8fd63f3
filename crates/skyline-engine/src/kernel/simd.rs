//! Compiles each kernel once for every instruction set and small width.

/// Evaluates a kernel with a SIMD token and a constant `W`. `W` is the width if that is 2 to 8,
/// where unrolling pays, and otherwise 0. Processors older than AVX2 always get `W = 0`, to keep
/// builds short.
macro_rules! specialize {
    ($level:expr, $width:expr, |$simd:ident, $W:ident| $kernel:expr) => {{
        let level: fearless_simd::Level = $level;
        'kernel: {
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            if let Some($simd) = level.as_avx512() {
                specialize!(@widths 2 3 4 5 6 7 8; 'kernel, $width, $simd, $W, $kernel);
            } else if let Some($simd) = level.as_avx2() {
                specialize!(@widths 2 3 4 5 6 7 8; 'kernel, $width, $simd, $W, $kernel);
            }
            #[cfg(target_arch = "aarch64")]
            if let Some($simd) = level.as_neon() {
                specialize!(@widths 2 3 4 5 6 7 8; 'kernel, $width, $simd, $W, $kernel);
            }
            const $W: usize = 0;
            fearless_simd::dispatch!(level, $simd => $kernel)
        }
    }};
    (@widths $($known:literal)*; $done:lifetime, $width:expr, $simd:ident, $W:ident, $kernel:expr) => {
        match $width {
            $($known => {
                const $W: usize = $known;
                break $done fearless_simd::Simd::vectorize($simd, #[inline(always)] || $kernel);
            })*
            _ => {}
        }
    };
}
pub(crate) use specialize;

/// The width: the constant `W` if [`specialize`] gave one, and otherwise the run-time `width`.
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

/// A mask of the lowest `count` bits, or of all 64.
#[inline(always)]
pub(crate) fn first(count: usize) -> u64 {
    if count >= 64 { u64::MAX } else { (1 << count) - 1 }
}

/// As `Vec::retain`, but with no branch on `keep`, which would be unpredictable.
#[inline(always)]
pub(crate) fn retain(list: &mut Vec<u32>, keep: impl Fn(usize) -> bool) {
    let (items, mut count) = (list.as_mut_slice(), 0);
    for next in 0..items.len() {
        let item = items[next];
        items[count] = item;
        count += usize::from(keep(item as usize));
    }
    list.truncate(count);
}

/// Calls `visit` with each number below `count` for which `passes` holds, in order.
///
/// The tests of 64 numbers all come before their visits, and store nothing. So their cache misses
/// overlap.
#[inline(always)]
pub(crate) fn for_each_passing(
    count: usize,
    passes: impl Fn(usize) -> bool,
    mut visit: impl FnMut(usize),
) {
    for start in (0..count).step_by(64) {
        let mut mask = 0;
        for number in (start..count.min(start + 64)).rev() {
            mask = 2 * mask + u64::from(passes(number));
        }
        bits(mask).for_each(|bit| visit(start + bit));
    }
}

/// A stable counting sort of `items` by bucket into `sorted`, which must have the same length.
#[inline]
pub(crate) fn counting_sort<T: Copy>(
    items: &[T],
    sorted: &mut [T],
    buckets: usize,
    bucket: impl Fn(&T) -> usize,
) {
    let mut starts = vec![0u32; buckets];
    items.iter().for_each(|item| starts[bucket(item)] += 1);
    let mut total = 0;
    for start in &mut starts {
        (*start, total) = (total, total + *start);
    }
    for item in items {
        let place = &mut starts[bucket(item)];
        sorted[*place as usize] = *item;
        *place += 1;
    }
}
