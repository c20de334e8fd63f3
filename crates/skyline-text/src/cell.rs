//! What one field of a compared column means.

use crate::dates::parse_date;
use crate::duration::read_duration;
use crate::field::{Field, shortest_decimal};
use crate::notation::{Notation, is_number};
use crate::unreadable::Unreadable;

/// 2^53. From this magnitude on, `f64` cannot hold every integer.
pub const FIRST_GAP: f64 = (1u64 << 53) as f64;

/// What a field means as a value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cell {
    /// A missing value.
    Missing,
    /// A number that an `f64` holds as it was meant.
    Number(f64),
    /// An integer that may not fit an `f64`.
    BigInteger(i128),
    /// Nanoseconds since 1970.
    Date(i128),
    /// A large whole number that is written with a decimal point, exactly as some float prints. It
    /// is read as that float, except in a column of big integers, where its digits count.
    LargeFloat(i128),
}

/// A cell and its unit: the currency or percent sign that it came with, or [`SECONDS`].
pub type Marked = (Cell, Option<char>);

/// The unit of a duration, which is held as a number of seconds.
pub const SECONDS: char = 's';

/// Whether a field is null, NaN, blank, or text such as `NA`.
#[inline]
pub fn is_missing(field: Field<'_>) -> bool {
    match field {
        Field::Text(text) => {
            let (text, words) = (text.trim_ascii(), ["", "NA", "N/A", "#N/A", "NaN", "null"]);
            words.iter().any(|word| text.eq_ignore_ascii_case(word.as_bytes()))
        }
        Field::Null => true,
        Field::Float64(number) => number.is_nan(),
        Field::Float32(number) => number.is_nan(),
        _ => false,
    }
}

/// Whether text is a value or a missing value, in some notation.
pub fn is_value(text: &str) -> bool {
    let cell = Cell::parse(text.as_bytes(), &mut Notation::default());
    !matches!(cell, Err(Unreadable::NotAValue | Unreadable::UnknownSuffix))
}

/// The fast path: a field's value if it is a *plain* number, which is one below 2^53 in magnitude
/// with no unit, thousands separator or doubtful decimal mark.
#[inline(always)]
pub(crate) fn plain_number(field: Field<'_>, notation: &Notation) -> Option<f64> {
    let number = match field {
        Field::Text(text) if notation.is_plain(text) => fast_float2::parse(text).ok()?,
        Field::Float64(number) => number,
        Field::Float32(number) => number.into(),
        Field::Integer(integer) => i64::try_from(integer).ok()? as f64,
        _ => return None,
    };
    (number.abs() < FIRST_GAP).then_some(number)
}

/// The problem to report for text that could not be parsed as a value.
fn why_not(text: &str) -> Unreadable {
    let digits = text.trim_end_matches(|c: char| c.is_alphabetic() || c == '/');
    if is_number(digits) { Unreadable::UnknownSuffix } else { Unreadable::NotAValue }
}

/// Whether a whole number is a float, rounded to some count of digits and padded with zeros. Some
/// languages print all of a float's digits, some 17, and others the fewest that round-trip.
fn prints_as(float: f64, whole: &str) -> bool {
    let digits = whole.trim_start_matches(['-', '0']).trim_end_matches('0');
    let rounded = format!("{:.*e}", digits.len().saturating_sub(1), float.abs()).replace('.', "");
    whole == float.to_string() || rounded.split('e').next() == Some(digits)
}

impl Cell {
    /// Reads a field, and learns whatever it settles of the notation.
    ///
    /// # Errors
    /// The field is no value in this notation, or cannot be compared exactly.
    #[inline]
    pub fn read(field: Field<'_>, notation: &mut Notation) -> Result<Marked, Unreadable> {
        if let Some(number) = plain_number(field, notation) {
            return Ok((Self::Number(number), None));
        }
        let cell = match field {
            Field::Text(text) => {
                return Self::parse_unusual(String::from_utf8_lossy(text).trim(), notation);
            }
            _ if is_missing(field) => Self::Missing,
            Field::Boolean(value) => Self::Number(u8::from(value).into()),
            Field::Integer(integer) => Self::BigInteger(integer),
            Field::Float64(number) => Self::Number(number),
            Field::Float32(number) => Self::Number(number.into()),
            Field::Decimal(digits, places) => Self::of_decimal(digits, places)?,
            Field::TimeOfDay(time) | Field::Duration(time) => return Self::of_duration(time),
            _ => Self::Date(field.moment().ok_or(Unreadable::NotAValue)?),
        };
        Ok((cell, None))
    }

    fn parse(text: &[u8], notation: &mut Notation) -> Result<Marked, Unreadable> {
        Self::read(Field::Text(text), notation)
    }

    fn parse_unusual(text: &str, notation: &mut Notation) -> Result<Marked, Unreadable> {
        // A spreadsheet keeps a value as text if it has an apostrophe in front.
        let text = text.strip_prefix('\'').filter(|rest| !rest.is_empty()).unwrap_or(text);
        if is_missing(Field::Text(text.as_bytes())) {
            return Ok((Self::Missing, None));
        } else if let Some((plain, unit)) = notation.plain(text)? {
            return Ok((Self::of_plain(&plain)?, unit));
        }
        let truth = ["false", "true"].iter().position(|word| text.eq_ignore_ascii_case(word));
        let cell = match (text.parse::<f64>(), truth) {
            (Ok(nan), _) if nan.is_nan() => Self::Missing,
            (Ok(infinity), _) => Self::Number(infinity),
            (_, Some(truth)) => Self::Number(truth as f64),
            _ => match parse_date(text, &mut notation.date_order)? {
                Some(time) => Self::Date(time),
                None => {
                    return Self::of_duration(read_duration(text).ok_or_else(|| why_not(text))?);
                }
            },
        };
        Ok((cell, None))
    }

    fn of_duration(nanoseconds: i128) -> Result<Marked, Unreadable> {
        Ok((Self::of_decimal(nanoseconds, 9)?, Some(SECONDS)))
    }

    fn of_plain(text: &str) -> Result<Self, Unreadable> {
        let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
        match text.parse::<f64>().unwrap_or(f64::INFINITY) {
            number if number.abs() < FIRST_GAP => Ok(Self::Number(number)),
            number if !text.contains(['e', 'E']) && fraction.bytes().all(|digit| digit == b'0') => {
                let is_float = text.contains('.') && prints_as(number, whole);
                match whole.parse() {
                    Ok(integer) if is_float => Ok(Self::LargeFloat(integer)),
                    Ok(integer) => Ok(Self::BigInteger(integer)),
                    Err(_) if is_float => Ok(Self::Number(number)),
                    Err(_) => Err(Unreadable::IntegerTooLong),
                }
            }
            number if number.is_finite() => Ok(Self::Number(number)),
            _ => Err(Unreadable::TooLarge),
        }
    }

    /// This cell, but with a `LargeFloat` read as the exact integer that its digits spell.
    pub fn as_written(self) -> Self {
        if let Self::LargeFloat(integer) = self { Self::BigInteger(integer) } else { self }
    }

    /// A decimal becomes the nearest float only if that float prints as the decimal. So no two
    /// decimals share a float, and they compare exactly.
    fn of_decimal(digits: i128, places: i8) -> Result<Self, Unreadable> {
        // Up to 15 digits always pass that test, and one division rounds them correctly.
        if digits.unsigned_abs() < 10u128.pow(15) && (0..=15).contains(&places) {
            return Ok(Self::Number(digits as i64 as f64 / 10u64.pow(places as u32) as f64));
        }
        let text = shortest_decimal(digits, places);
        match Self::of_plain(&text)? {
            Self::Number(number) if number.to_string() != text => Err(Unreadable::DecimalTooLong),
            cell => Ok(cell),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn neighbouring_decimals_stay_apart_or_are_refused(digits: i64, cut in 0..19u32, places in 1..20i8) {
            let digits = i128::from(digits) / 10i128.pow(cut);
            let cells = [digits, digits + 1].map(|digits| Cell::of_decimal(digits, places));
            prop_assert!(cut < 4 || cells.iter().all(Result::is_ok));
            if let [Ok(Cell::Number(low)), Ok(Cell::Number(high))] = cells {
                prop_assert!(low < high);
                prop_assert_eq!(Ok(low), shortest_decimal(digits, places).parse());
            }
        }
    }
}
