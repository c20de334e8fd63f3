//! Parses plain decimals, such as 42, -12.50 and 0.8567171327003362, with vector instructions.
//!
//! Parsing numbers is most of the work of reading a numeric file. This takes the same few
//! instructions for a number of any length, and leaves all other text to the general parser.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x32, u16x16, u32x8, u64x4};

/// The most digits after the point.
const MOST_PLACES: usize = 19;

/// For each number of places k, a 63-bit whole number r and an exponent e such that 10^-k lies from
/// r * 2^(e - 64) to (r + 1) * 2^(e - 64).
const RECIPROCALS: [(u64, i32); MOST_PLACES + 1] = {
    let mut reciprocals = [(1 << 62, 2); MOST_PLACES + 1];
    let mut places = 1;
    while places <= MOST_PLACES {
        let power = 10u128.pow(places as u32);
        let shift = 63 + power.ilog2();
        reciprocals[places] = (((1 << shift) / power) as u64, 64 - shift as i32);
        places += 1;
    }
    reciprocals
};

const AT_ONCE: usize = 64;

/// What a number has besides its digits.
#[derive(Clone, Copy)]
struct Form {
    places: u8,
    is_negative: bool,
}

impl Form {
    /// Marks a field that is left to the general parser.
    const OTHER: Self = Self { places: u8::MAX, is_negative: false };
}

/// Sets each of `numbers` to the float nearest its field, or to NaN if the field is left to the
/// general parser.
pub(crate) fn read_decimals(
    bytes: &[u8],
    fields: impl Iterator<Item = Range<usize>>,
    takes_points: bool,
    numbers: &mut [f64],
) {
    dispatch!(Level::new(), simd => read_all(simd, bytes, fields, takes_points, numbers));
}

/// Parses fields in batches, with one loop for each step. A step is a long chain of dependent
/// instructions, and in a loop of its own the processor can overlap the chains of many fields.
#[inline(always)]
fn read_all<S: Simd>(
    simd: S,
    bytes: &[u8],
    mut fields: impl Iterator<Item = Range<usize>>,
    takes_points: bool,
    numbers: &mut [f64],
) {
    let (mut digits, mut forms) = ([u8x32::splat(simd, 0); AT_ONCE], [Form::OTHER; AT_ONCE]);
    for numbers in numbers.chunks_mut(AT_ONCE) {
        let digits = &mut digits[..numbers.len()];
        for ((digits, form), field) in digits.iter_mut().zip(&mut forms).zip(&mut fields) {
            *form = align(simd, bytes, field, takes_points, digits).unwrap_or(Form::OTHER);
        }
        for digits in &mut *digits {
            *digits = join_eights(simd, *digits).bitcast();
        }
        for ((number, eights), form) in numbers.iter_mut().zip(&*digits).zip(&forms) {
            *number = nearest_float(*eights.bitcast::<u64x4<S>>(), *form).unwrap_or(f64::NAN);
        }
    }
}

/// Puts a field's digits in the last lanes of a vector, after zeros. `None` if the field is not a
/// plain decimal, or ends too near the start of `bytes` for the 33-byte load.
#[inline(always)]
fn align<S: Simd>(
    simd: S,
    bytes: &[u8],
    field: Range<usize>,
    takes_points: bool,
    digits: &mut u8x32<S>,
) -> Option<Form> {
    let window = bytes.get(..field.end)?.last_chunk::<33>()?;
    let is_negative = *bytes.get(field.start)? == b'-';
    let length = (field.end - field.start).wrapping_sub(is_negative.into());
    let text = u8x32::load_array_ref(simd, window.last_chunk()?);
    let points = text.simd_eq(u8x32::splat(simd, b'.')).to_bitmask() as u32;
    let places = (points * u32::from(takes_points)).leading_zeros() as usize;
    let has_point = places < length;
    let count = length.wrapping_sub(has_point.into());
    if !(1..32).contains(&count) {
        return None;
    }

    // The digits before the point move up one lane, over it. A point before the field moves none.
    let moved = u8x32::load_array_ref(simd, window.first_chunk()?);
    let text = moved ^ ((moved ^ text) & last_lanes(simd, places)?);
    *digits = (text - u8x32::splat(simd, b'0')) & last_lanes(simd, count)?;
    let is_number = !digits.simd_gt(u8x32::splat(simd, 9)).any_true();
    is_number.then_some(Form { places: places as u8 * u8::from(has_point), is_negative })
}

/// A mask with all ones in the last `count` lanes. Loading it takes less time than computing it.
#[inline(always)]
fn last_lanes<S: Simd>(simd: S, count: usize) -> Option<u8x32<S>> {
    static HALVES: [[u8; 32]; 2] = [[0; 32], [u8::MAX; 32]];
    Some(u8x32::load_array_ref(simd, HALVES.as_flattened().get(count..)?.first_chunk()?))
}

/// Joins 32 digits into pairs, the pairs into fours, and the fours into eights.
#[inline(always)]
fn join_eights<S: Simd>(simd: S, digits: u8x32<S>) -> u64x4<S> {
    let pairs = (digits.bitcast::<u16x16<S>>() * u16x16::splat(simd, 10 << 8 | 1)) >> 8;
    let fours = (pairs.bitcast::<u32x8<S>>() * u32x8::splat(simd, 100 << 16 | 1)) >> 16;
    let scaled = (fours * u32x8::splat(simd, 10_000)).bitcast::<u64x4<S>>();
    (scaled & u64x4::splat(simd, u32::MAX.into())) + (fours.bitcast::<u64x4<S>>() >> 32)
}

/// The float nearest a number given as four groups of eight digits. `None` for more than 19 digits
/// or places, and for the few numbers nearly halfway between two floats.
#[inline(always)]
fn nearest_float(eights: [u64; 4], Form { places, is_negative }: Form) -> Option<f64> {
    let [0, first @ ..1000, middle, last] = eights else { return None };
    let digits = first * 10u64.pow(16) + middle * 10u64.pow(8) + last;
    let &(reciprocal, exponent) = RECIPROCALS.get(usize::from(places))?;
    let shift = (digits | 1).leading_zeros();
    // The exact product lies from `low` to `high`. Rounding keeps order, so if both ends round to
    // one float, the exact product does too.
    let low = ((u128::from(digits << shift) * u128::from(reciprocal)) >> 64) as i64;
    let high = low + 2 * i64::from(digits != 0);
    let scale = ((1023 + exponent - shift as i32) as u64) << 52 | u64::from(is_negative) << 63;
    (low as f64 == high as f64).then_some(low as f64 * f64::from_bits(scale))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// Parses `text` where it follows `before`. Asserts that any result equals the standard
    /// library's, and returns whether there was a result.
    fn check(before: &str, text: &str, takes_points: bool) -> bool {
        let (bytes, mut number) = (format!("{before:->40}{text}"), [0.0]);
        let field = bytes.len() - text.len()..bytes.len();
        read_decimals(bytes.as_bytes(), [field].into_iter(), takes_points, &mut number);
        if !number[0].is_nan() {
            assert_eq!(text.parse().map(f64::to_bits), Ok(number[0].to_bits()), "{text}");
            assert!(takes_points || !text.contains('.'), "{text}");
        }
        !number[0].is_nan()
    }

    #[test]
    fn nearly_all_decimals_are_read_and_each_is_rounded_correctly() {
        let read = (1..=300_000u64).filter(|number| {
            let bits = number.wrapping_mul(0x9e37_79b9_7f4a_7c15);
            let digits = format!("{:020}", bits % 10u64.pow(1 + *number as u32 % 19));
            let (whole, fraction) = digits.split_at(1 + *number as usize % 20);
            let sign = if number % 7 == 0 { "-" } else { "" };
            check("1.5,", &format!("{sign}{whole}.{fraction}"), true)
        });
        assert!(read.count() > 297_000);
        for text in ["0", "-0", "-0.00", "7", ".5", "5.", "9007199254740992"] {
            assert!(check("2.", text, true), "{text}");
        }
    }

    #[test]
    fn numbers_at_and_beside_a_tie_round_correctly() {
        let mut integers = 0;
        for step in 0..2000u64 {
            // From 2^33 to 2^34, floats are 2^-19 apart. The parser may decline a number that misses
            // a tie between two of them by a few billionths, but no other.
            let tie = (2 * (step + 1) + 1) * 1_000_000_000 / (1 << 20);
            for places in tie - 12..=tie + 12 {
                let text = format!("8589934592.{places:09}");
                assert!(check("", &text, true) || places.abs_diff(tie) < 8, "{text}");
            }
            check("", &format!("{}.5", (1 << 52) + step), true);
            integers += u32::from(check("", &format!("{}", (1 << 53) + step), true));
        }
        assert!(integers >= 1000, "every second one is a float");
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn no_other_text_is_misread(
            before in "[0-9.,-]{0,4}",
            text in "-?0{0,14}[0-9]{0,12}\\.?[0-9]{0,6}[-+e.:/ é]?[0-9]{0,6}|[-.]{0,3}",
            takes_points: bool,
        ) {
            check(&before, &text, takes_points);
        }
    }
}
