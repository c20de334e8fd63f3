//! One field as its table holds it.

use std::borrow::Cow;
use std::fmt;

use jiff::{SignedDuration, civil};

use crate::duration::DAY;

/// One field of a record. It displays as text that reads back as the same value.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Field<'a> {
    /// UTF-8, which is read as a number, a date, a category or a missing value.
    Text(&'a [u8]),
    /// A missing value.
    Null,
    /// A boolean. As a value, `true` is 1.
    Boolean(bool),
    /// An integer, which is compared exactly or refused.
    Integer(i128),
    /// A 64-bit float. NaN is a missing value.
    Float64(f64),
    /// A 32-bit float. NaN is a missing value.
    Float32(f32),
    /// A decimal, as its digits and how many of them follow the point. It is compared exactly or
    /// refused.
    Decimal(i128, i8),
    /// Days since 1970.
    Date(i64),
    /// Nanoseconds since 1970, in UTC.
    Instant(i128),
    /// Nanoseconds since 1970, with no time zone. It is taken as UTC.
    DateTime(i128),
    /// Nanoseconds since midnight. As a value, it is a number of seconds.
    TimeOfDay(i128),
    /// A length of time in nanoseconds. As a value, it is a number of seconds.
    Duration(i128),
    /// Bytes that are not text. They can name a group, and display in hexadecimal.
    Bytes(&'a [u8]),
    /// A UUID. It can name a group, and displays with dashes.
    Uuid(u128),
}

impl<'a> Field<'a> {
    /// The field as it displays.
    #[inline]
    pub fn text(self) -> Cow<'a, [u8]> {
        match self {
            Self::Text(text) => Cow::Borrowed(text),
            other => Cow::Owned(other.to_string().into_bytes()),
        }
    }

    /// The field's text for use in a group's name or a key.
    ///
    /// One table may hold as floats with NaN what another holds as integers with nulls, so a whole
    /// float is spelled as an integer, and NaN as a null. Decimals lose their trailing zeros, so
    /// that 1.5 and 1.50 name one group.
    #[inline]
    pub fn group(self) -> Cow<'a, [u8]> {
        let number = match self {
            Self::Float64(number) => number,
            Self::Float32(number) => number.into(),
            Self::Decimal(digits, places) => {
                return shortest_decimal(digits, places).into_bytes().into();
            }
            _ => return self.text(),
        };
        match number as i128 {
            _ if number.is_nan() => Self::Null.text(),
            whole if whole as f64 == number && whole != i128::MAX => Self::Integer(whole).text(),
            _ => self.text(),
        }
    }

    /// Nanoseconds since 1970, if the field is a date of any kind.
    #[inline]
    pub fn moment(self) -> Option<i128> {
        match self {
            Self::Date(days) => Some(i128::from(days) * DAY),
            Self::Instant(time) | Self::DateTime(time) => Some(time),
            _ => None,
        }
    }
}

impl fmt::Display for Field<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Text(text) => f.write_str(&String::from_utf8_lossy(text)),
            Self::Null => Ok(()),
            Self::Boolean(value) => write!(f, "{value}"),
            Self::Integer(value) => write!(f, "{value}"),
            Self::Float64(value) => f.write_str(zmij::Buffer::new().format(value)),
            Self::Float32(value) => f.write_str(zmij::Buffer::new().format(value)),
            Self::Decimal(digits, places) => f.write_str(&decimal(digits, places)),
            Self::Date(days) => write_moment(f, i128::from(days) * DAY, |at| at.date().to_string()),
            Self::Instant(time) => write_moment(f, time, |at| format!("{at}Z")),
            Self::DateTime(time) => write_moment(f, time, |at| at.to_string()),
            Self::TimeOfDay(time) if (0..DAY).contains(&time) => {
                write_moment(f, time, |at| at.time().to_string())
            }
            Self::TimeOfDay(time) | Self::Duration(time) => f.write_str(&shortest_decimal(time, 9)),
            Self::Bytes(bytes) => bytes.iter().try_for_each(|byte| write!(f, "{byte:02x}")),
            Self::Uuid(bits) => {
                let hex = format!("{bits:032x}");
                f.write_str(&[0..8, 8..12, 12..16, 16..20, 20..32].map(|part| &hex[part]).join("-"))
            }
        }
    }
}

/// Writes a time with `spell`, or as seconds since 1970 if it is outside the years -9999 to 9999.
fn write_moment(
    f: &mut fmt::Formatter<'_>,
    time: i128,
    spell: impl Fn(civil::DateTime) -> String,
) -> fmt::Result {
    let since = SignedDuration::try_from_nanos_i128(time);
    let moment =
        since.and_then(|since| civil::date(1970, 1, 1).at(0, 0, 0, 0).checked_add(since).ok());
    f.write_str(&moment.map_or_else(|| shortest_decimal(time, 9), spell))
}

fn decimal(digits: i128, places: i8) -> String {
    let (sign, size) = (if digits < 0 { "-" } else { "" }, digits.unsigned_abs());
    let count = usize::from(places.unsigned_abs());
    if places <= 0 {
        return format!("{sign}{size}{}", "0".repeat(if size == 0 { 0 } else { count }));
    }
    let padded = format!("{size:0width$}", width = count + 1);
    let (whole, fraction) = padded.split_at(padded.len() - count);
    format!("{sign}{whole}.{fraction}")
}

/// A decimal as text, with no trailing zeros in its fraction.
pub(crate) fn shortest_decimal(digits: i128, places: i8) -> String {
    let mut text = decimal(digits, places);
    if places > 0 {
        text.truncate(text.trim_end_matches('0').trim_end_matches('.').len());
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equal_numbers_name_one_group_whatever_their_types() {
        for (field, group) in [
            (Field::Float64(2.0), "2"),
            (Field::Float32(-0.0), "0"),
            (Field::Float64(f64::NAN), ""),
            (Field::Float32(0.1), "0.1"),
            (Field::Float64(f64::INFINITY), "inf"),
            (Field::Text(b"2.0"), "2.0"),
        ] {
            assert_eq!(field.group(), group.as_bytes());
        }
    }

    #[test]
    fn each_kind_has_its_text() {
        for (field, text) in [
            (Field::Decimal(-50, 3), "-0.050"),
            (Field::Decimal(12, -2), "1200"),
            (Field::Float32(0.1), "0.1"),
            (Field::Float64(1e300), "1e+300"),
            (Field::Float64(f64::NEG_INFINITY), "-inf"),
            (Field::Date(-1), "1969-12-31"),
            (Field::Date(2_932_896), "9999-12-31"),
            (Field::Date(i32::MAX.into()), "185542587100800"),
            (Field::Instant(1_500_000), "1970-01-01T00:00:00.0015Z"),
            (Field::DateTime(DAY), "1970-01-02T00:00:00"),
            (Field::TimeOfDay(DAY / 16), "01:30:00"),
            (Field::Duration(-10_000_000_000), "-10"),
            (Field::Duration(0), "0"),
            (Field::Bytes(b"\xff\x01"), "ff01"),
            (Field::Uuid(0xa << 124 | 0xb), "a0000000-0000-0000-0000-00000000000b"),
        ] {
            assert_eq!(field.to_string(), text);
        }
    }
}
