//! The sort and the search that ranking rests on.

use crate::kernel::keys::place_among_floats;

/// The numbers below `count`, in lexicographic order of their keys. That puts each key before all
/// the keys that it beats, and equal keys side by side.
///
/// Integers sort several times as fast as keys do. So each number is packed into an integer with
/// the leading bits of its key's first lane, and only the keys that tie in those bits are compared.
#[inline]
pub(crate) fn in_key_order<'a>(count: usize, key: impl Fn(u32) -> &'a [f64]) -> Vec<u32> {
    let numbers = 0..u32::try_from(count).expect("there are fewer than 2^32 rows");
    let mask = count.next_power_of_two() as i64 - 1;
    let packed = |number| place_among_floats(key(number)[0]) & !mask | i64::from(number);
    let mut sorted: Vec<i64> = numbers.map(packed).collect();
    sorted.sort_unstable();
    for ties in sorted.chunk_by_mut(|a, b| (a ^ b) & !mask == 0).filter(|ties| ties.len() > 1) {
        ties.sort_unstable_by(|a, b| {
            let [a, b] = [a, b].map(|packed| key((packed & mask) as u32));
            a.partial_cmp(b).expect("keys hold no NaN")
        });
    }
    sorted.into_iter().map(|packed| (packed & mask) as u32).collect()
}

/// An exponential search for the last number for which `holds` is true. It must be true from
/// `first` up to some number and never after, and is not called for `first` itself.
#[inline(always)]
pub(crate) fn last_that_holds(first: u32, mut holds: impl FnMut(u32) -> bool) -> u32 {
    let (mut last, mut step) = (first, 1);
    while holds(last + step) {
        (last, step) = (last + step, 2 * step);
    }
    while step > 1 {
        step /= 2;
        last += if holds(last + step) { step } else { 0 };
    }
    last
}
