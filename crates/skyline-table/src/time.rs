//! Times and durations, in whole nanoseconds.

use skyline_core::Tick;

use crate::dates::parse_date;
use crate::field::{Field, shortest_decimal};
use crate::notation::{Mark, Notation};
use crate::problem::Problem;

const SECOND: i128 = 1_000_000_000;

/// As seconds this is past the year 5000, so a larger number surely counts something smaller.
const LARGEST_DEFAULT_SECONDS: i128 = 100_000_000_000;

const DURATION_UNITS: [(&str, i128); 8] = [
    ("ns", 1),
    ("us", 1_000),
    ("ms", 1_000_000),
    ("s", SECOND),
    ("m", 60 * SECOND),
    ("h", 3_600 * SECOND),
    ("d", 86_400 * SECOND),
    ("w", 604_800 * SECOND),
];

/// What a time that is a number counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    /// Seconds.
    S,
    /// Milliseconds.
    Ms,
    /// Microseconds.
    Us,
    /// Nanoseconds.
    Ns,
}

impl Unit {
    /// The decimal places that it has in nanoseconds.
    fn places(self) -> i8 {
        match self {
            Self::S => 9,
            Self::Ms => 6,
            Self::Us => 3,
            Self::Ns => 0,
        }
    }
}

/// How a table writes its times, and so how they are printed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// As dates, which are printed in RFC 3339, in UTC.
    Date,
    /// As numbers.
    Number(Unit),
}

impl Style {
    /// A time in nanoseconds, as text.
    pub fn format(self, time: Tick) -> String {
        match self {
            Self::Date => Field::Instant(time.into()).to_string(),
            Self::Number(unit) => shortest_decimal(time.into(), unit.places()),
        }
    }
}

/// Why text is no duration, or no length of a window.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant is explained by its message")]
pub enum DurationError {
    #[error(
        "give a whole number of rows (1000), or a number and one of ns, us, ms, s, m, h, d, w (7d)"
    )]
    Malformed,
    #[error("that is longer than the clock's 292 years; give a shorter one, or none")]
    TooLong,
    #[error("that is too many rows; leave the window out")]
    TooManyRows,
    #[error("a window of length 0 holds no rows; give a longer one, or none")]
    Zero,
}

/// Reads a field as a time in nanoseconds. The result may lie outside the clock's range.
#[inline]
pub(crate) fn read_time(
    field: Field<'_>,
    unit: Option<Unit>,
    notation: &mut Notation,
) -> Result<(i128, Style), Problem> {
    if let Some(time) = field.moment() {
        return Ok((time, Style::Date));
    }
    let scale = 10i128.pow(unit.unwrap_or(Unit::S).places() as u32);
    match field {
        Field::Text(text) => parse_time(text.trim_ascii(), unit, notation),
        Field::Integer(count) => as_number(count.saturating_mul(scale), unit),
        Field::TimeOfDay(time) | Field::Duration(time) => as_number(time, unit),
        // A float counts as the digits that it prints as, so 0.1 is a tenth.
        _ => {
            let mut notation = Notation { decimal: Some(Mark::Point), ..Notation::default() };
            parse_time(&field.text(), unit, &mut notation)
        }
    }
}

fn parse_time(
    text: &[u8],
    unit: Option<Unit>,
    notation: &mut Notation,
) -> Result<(i128, Style), Problem> {
    let places = unit.unwrap_or(Unit::S).places().into();
    let time = match parse_decimal(text, places) {
        Some(time) if notation.is_plain(text) => time,
        _ => {
            let text = String::from_utf8_lossy(text);
            // Dates are the usual case, and none starts like this and is also a number.
            let is_iso =
                text.as_bytes().get(4) == Some(&b'-') && text.as_bytes().get(7) == Some(&b'-');
            let plain = if is_iso { None } else { notation.plain(&text)? };
            match plain
                .filter(|plain| plain.1.is_none())
                .and_then(|plain| parse_decimal(plain.0.as_bytes(), places))
            {
                Some(time) => time,
                None => {
                    let date = parse_date(text.trim(), &mut notation.date_order)?
                        .map(|time| (time, Style::Date));
                    return date.ok_or(Problem::NotATime);
                }
            }
        }
    };
    as_number(time, unit)
}

fn as_number(time: i128, unit: Option<Unit>) -> Result<(i128, Style), Problem> {
    if unit.is_none() && time.saturating_abs() > LARGEST_DEFAULT_SECONDS * SECOND {
        return Err(Problem::TooLargeForSeconds);
    }
    Ok((time, Style::Number(unit.unwrap_or(Unit::S))))
}

/// A duration as text, rounded up to a whole number of the largest unit that it reaches.
pub fn duration_at_least(nanoseconds: u64) -> String {
    let (name, size) = DURATION_UNITS
        .iter()
        .rfind(|(_, size)| *size <= nanoseconds.into())
        .unwrap_or(&DURATION_UNITS[0]);
    format!("{}{name}", nanoseconds.div_ceil(*size as u64))
}

/// The nanoseconds in a length of time such as `7d`, `1.5h` or `1h30m`.
///
/// # Errors
/// It is malformed, or longer than the clock.
pub fn parse_duration(text: &str) -> Result<u64, DurationError> {
    let malformed = DurationError::Malformed;
    let (mut rest, mut total) = (text.trim(), 0i128);
    loop {
        let (number, after) = rest.split_at(rest.find(char::is_alphabetic).ok_or(malformed)?);
        let (unit, after) =
            after.split_at(after.find(|c: char| !c.is_alphabetic()).unwrap_or(after.len()));
        let (_, size) = DURATION_UNITS.iter().find(|(name, _)| *name == unit).ok_or(malformed)?;
        // Fifteen places keep a fraction of a week exact to the nanosecond.
        let amount = parse_decimal(number.trim().as_bytes(), 15).filter(|amount| *amount >= 0);
        total += amount.ok_or(malformed)?.saturating_mul(*size) / 10i128.pow(15);
        rest = after;
        if total > Tick::MAX.into() {
            return Err(DurationError::TooLong);
        } else if rest.is_empty() {
            return Ok(total as u64);
        }
    }
}

/// A decimal number times ten to the `places`, exactly. Further digits are cut off, and a result
/// that is too large saturates.
fn parse_decimal(text: &[u8], places: i32) -> Option<i128> {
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

    #[test]
    fn durations_are_exact() {
        let minute = 60_000_000_000;
        for (text, length) in
            [("90m", 90 * minute), ("1.5h", 90 * minute), ("1h 30m", 90 * minute), ("3ns", 3)]
        {
            assert_eq!(parse_duration(text), Ok(length));
        }
        for text in ["", "7", "d", "-1d", "7days", "1h30", "1.2.3s", "300000w", "1e400s"] {
            assert!(parse_duration(text).is_err(), "{text}");
        }
    }

    #[test]
    fn one_moment_has_many_spellings() {
        for text in [
            "1970-01-02",
            "1970-01-02 05:30+05:30",
            "1970-01-02T00:00:00.000Z",
            "86400.0",
            "8.64e4",
        ] {
            assert_eq!(
                parse_time(text.as_bytes(), None, &mut Notation::default()).unwrap().0,
                86_400 * SECOND,
                "{text}"
            );
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn printed_times_read_back(time: i64, unit in proptest::sample::select(&[Unit::S, Unit::Ms, Unit::Us, Unit::Ns][..])) {
            for style in [Style::Date, Style::Number(unit)] {
                let text = style.format(time).into_bytes();
                prop_assert_eq!(parse_time(&text, Some(unit), &mut Notation::default()), Ok((time.into(), style)));
            }
        }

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
