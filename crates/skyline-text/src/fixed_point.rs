//! Decimal text as a whole number of small units, with no rounding through floats.

/// Parses a decimal number and multiplies it by ten to the power of `places`, exactly. Any
/// remaining fraction is truncated, and a result that is too large saturates.
pub(crate) fn parse_decimal(text: &[u8], places: i32) -> Option<i128> {
    let (sign, text) = match text {
        [b'-', rest @ ..] => (-1, rest),
        [b'+', rest @ ..] => (1, rest),
        _ => (1, text),
    };
    let (digits, exponent) = match text.iter().position(|byte| byte.eq_ignore_ascii_case(&b'e')) {
        Some(at) => (&text[..at], str::from_utf8(&text[at + 1..]).ok()?.parse::<i16>().ok()?),
        None => (text, 0),
    };
    let point = digits.iter().position(|&byte| byte == b'.').unwrap_or(digits.len());
    let (whole, fraction) = (&digits[..point], digits.get(point + 1..).unwrap_or_default());
    if whole.len() + fraction.len() == 0 || !whole.iter().chain(fraction).all(u8::is_ascii_digit) {
        return None;
    }
    let kept = whole.len().saturating_add_signed((places + i32::from(exponent)) as isize);
    let padded = whole.iter().chain(fraction).map(|digit| digit - b'0').chain(std::iter::repeat(0));
    let size = padded
        .take(kept)
        .fold(0u128, |size, digit| size.saturating_mul(10).saturating_add(digit.into()));
    Some(sign * i128::try_from(size).unwrap_or(i128::MAX))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn decimals_agree_with_floats(text in "[-+]?[0-9]{0,5}[.x]?[0-9]{0,5}([eE]-?[0-9]?)?") {
            let (exact, float) = (parse_decimal(text.as_bytes(), 9), text.parse::<f64>().ok());
            prop_assert_eq!(exact.is_some(), float.is_some());
            if let (Some(exact), Some(float)) = (exact, float) {
                prop_assert!((exact as f64 - float * 1e9).abs() <= 1.0 + float.abs() * 1e-6);
            }
        }
    }
}
