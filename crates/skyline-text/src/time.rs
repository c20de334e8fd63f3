//! Times, in whole nanoseconds.

use crate::dates::parse_date;
use crate::duration::{SECOND, read_duration};
use crate::field::{Field, shortest_decimal};
use crate::fixed_point::parse_decimal;
use crate::notation::{Mark, Notation};
use crate::unreadable::Unreadable;

/// The largest time that is read as seconds by default. It is past the year 5000, so a larger
/// number is surely in a smaller unit.
const LARGEST_DEFAULT_SECONDS: i128 = 100_000_000_000;

/// The unit of times that are written as numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize, serde::Serialize)]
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
    /// The unit is ten to this power of nanoseconds.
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
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize, serde::Serialize)]
pub enum Style {
    /// As dates, which are printed in RFC 3339, in UTC.
    Date,
    /// As numbers.
    Number(Unit),
}

impl Style {
    /// A time in nanoseconds, as text.
    pub fn format(self, time: i64) -> String {
        match self {
            Self::Date => Field::Instant(time.into()).to_string(),
            Self::Number(unit) => shortest_decimal(time.into(), unit.places()),
        }
    }
}

/// Reads a field as a time in nanoseconds. The result may lie outside the clock's range.
///
/// # Errors
/// The field is no time in this notation.
#[inline]
pub fn read_time(
    field: Field<'_>,
    unit: Option<Unit>,
    notation: &mut Notation,
) -> Result<(i128, Style), Unreadable> {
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
) -> Result<(i128, Style), Unreadable> {
    let places = unit.unwrap_or(Unit::S).places().into();
    let time = match parse_decimal(text, places) {
        Some(time) if notation.is_plain(text) => time,
        _ => {
            let text = String::from_utf8_lossy(text);
            // ISO dates are the usual case here, and no number has dashes at these positions, so
            // skip the attempt to read a number.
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
                    let length =
                        || as_number(read_duration(text.trim()).ok_or(Unreadable::NotATime)?, unit);
                    return date.map_or_else(length, Ok);
                }
            }
        }
    };
    as_number(time, unit)
}

fn as_number(time: i128, unit: Option<Unit>) -> Result<(i128, Style), Unreadable> {
    if unit.is_none() && time.saturating_abs() > LARGEST_DEFAULT_SECONDS * SECOND {
        return Err(Unreadable::TooLargeForSeconds);
    }
    Ok((time, Style::Number(unit.unwrap_or(Unit::S))))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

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

    }
}
