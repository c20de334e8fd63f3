//! The types of a column's values, and what the bytes of each mean.

use std::fmt;
use std::io::{self, Write};

use arrow_buffer::i256;
use arrow_schema::{DataType, IntervalUnit, TimeUnit};
use skyline_text::{DAY, Field};

use super::period::Period;
use super::units::{MILLISECOND, nanoseconds_in};

/// The type of a single value. Sizes are in bits. Checkpoints store the names that `Display` gives,
/// so no name may change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the variants are Arrow's types")]
pub enum Scalar {
    Null,
    Boolean,
    Signed(usize),
    Unsigned(usize),
    Float(usize),
    Decimal {
        size: usize,
        precision: u8,
        places: i8,
    },
    Date32,
    Date64,
    Timestamp {
        unit: TimeUnit,
        is_utc: bool,
    },
    TimeOfDay(TimeUnit),
    Duration(TimeUnit),
    Interval(IntervalUnit),
    Period(Period),
    Text,
    Uuid,
    /// Binary data, with its length in bytes if that is fixed.
    Bytes(Option<i32>),
}

impl Scalar {
    /// The type of an Arrow field's values, also behind a dictionary. `None` for lists, structs and
    /// any other type that a `Field` cannot represent.
    pub fn of(field: &arrow_schema::Field) -> Option<Self> {
        match (Self::of_type(field.data_type())?, field.extension_type_name()) {
            (Self::Bytes(Some(16)), Some("arrow.uuid")) => Some(Self::Uuid),
            (Self::Signed(64), Some("pandas.period")) => {
                Period::of_metadata(field.extension_type_metadata()?).map(Self::Period)
            }
            (scalar, _) => Some(scalar),
        }
    }

    /// As [`of`](Self::of), without the meaning that an extension type may give the values.
    pub fn of_type(kind: &DataType) -> Option<Self> {
        use DataType::*;
        let size = 8 * kind.primitive_width().unwrap_or(0);
        Some(match kind {
            Dictionary(_, values) => return Self::of_type(values),
            Null => Self::Null,
            Boolean => Self::Boolean,
            Int8 | Int16 | Int32 | Int64 => Self::Signed(size),
            UInt8 | UInt16 | UInt32 | UInt64 => Self::Unsigned(size),
            Float16 | Float32 | Float64 => Self::Float(size),
            &(Decimal32(precision, places)
            | Decimal64(precision, places)
            | Decimal128(precision, places)
            | Decimal256(precision, places)) => Self::Decimal { size, precision, places },
            Date32 => Self::Date32,
            Date64 => Self::Date64,
            Timestamp(unit, zone) => Self::Timestamp { unit: *unit, is_utc: zone.is_some() },
            Time32(unit) | Time64(unit) => Self::TimeOfDay(*unit),
            Duration(unit) => Self::Duration(*unit),
            Interval(unit) => Self::Interval(*unit),
            Utf8 | LargeUtf8 | Utf8View => Self::Text,
            Binary | LargeBinary | BinaryView => Self::Bytes(None),
            FixedSizeBinary(length) => Self::Bytes(Some(*length)),
            _ => return None,
        })
    }

    /// Decodes a value as Arrow lays it out, with a boolean as one byte. A value that no other kind of `Field` can hold, such as an interval
    /// with months, becomes `Field::Bytes`.
    #[inline]
    pub fn field(self, bytes: &[u8]) -> Field<'_> {
        self.typed_field(bytes).unwrap_or(Field::Bytes(bytes))
    }

    #[inline]
    fn typed_field(self, bytes: &[u8]) -> Option<Field<'_>> {
        let time = |unit| Some(signed(bytes)? * nanoseconds_in(unit));
        Some(match self {
            Self::Null => Field::Null,
            Self::Boolean => Field::Boolean(bytes != [0]),
            Self::Signed(_) => Field::Integer(signed(bytes)?),
            Self::Unsigned(size) => Field::Integer(signed(bytes)? & ((1 << size) - 1)),
            Self::Float(64) => Field::Float64(f64::from_le_bytes(bytes.try_into().ok()?)),
            Self::Float(32) => Field::Float32(f32::from_le_bytes(bytes.try_into().ok()?)),
            Self::Float(_) => {
                Field::Float32(half::f16::from_le_bytes(bytes.try_into().ok()?).into())
            }
            Self::Decimal { places, .. } => {
                Field::Decimal(signed(bytes).or_else(|| wide_digits(bytes)?.to_i128())?, places)
            }
            Self::Date32 => Field::Date(signed(bytes)? as i64),
            Self::Date64 => Field::Date(time(TimeUnit::Millisecond)?.div_euclid(DAY) as i64),
            Self::Timestamp { unit, is_utc: true } => Field::Instant(time(unit)?),
            Self::Timestamp { unit, is_utc: false } => Field::DateTime(time(unit)?),
            Self::TimeOfDay(unit) => Field::TimeOfDay(time(unit)?),
            Self::Duration(unit) => Field::Duration(time(unit)?),
            Self::Interval(unit) => {
                Field::Duration(interval(unit, bytes).filter(|it| it.0 == 0)?.1)
            }
            Self::Text => Field::Text(bytes),
            Self::Period(period) => period.start(signed(bytes)? as i64)?,
            Self::Uuid => Field::Uuid(u128::from_be_bytes(bytes.try_into().ok()?)),
            Self::Bytes(_) => return None,
        })
    }

    /// Writes a value as text that reads back as that value.
    ///
    /// # Errors
    /// None, for a vector.
    pub fn write_text(self, bytes: &[u8], out: &mut Vec<u8>) -> io::Result<()> {
        match (self, self.field(bytes)) {
            (Self::Decimal { places, .. }, Field::Bytes(_)) => {
                write!(out, "{}e{}", wide_digits(bytes).unwrap_or_default(), -i32::from(places))
            }
            (Self::Interval(unit), Field::Bytes(_)) => {
                let (months, rest) = interval(unit, bytes).unwrap_or_default();
                write!(out, "P{months}MT{}S", Field::Duration(rest))
            }
            (_, Field::Text(text)) => out.write_all(text),
            (_, field) => write!(out, "{field}"),
        }
    }
}

#[inline]
fn signed(bytes: &[u8]) -> Option<i128> {
    Some(match *bytes {
        [a] => (a as i8).into(),
        [a, b] => i16::from_le_bytes([a, b]).into(),
        [a, b, c, d] => i32::from_le_bytes([a, b, c, d]).into(),
        _ => i64::from_le_bytes(bytes.try_into().ok()?).into(),
    })
}

fn wide_digits(bytes: &[u8]) -> Option<i256> {
    let narrow = bytes.try_into().map(|bytes| i256::from_i128(i128::from_le_bytes(bytes)));
    narrow.or_else(|_| bytes.try_into().map(i256::from_le_bytes)).ok()
}

/// Decodes an interval as its months, and the rest in nanoseconds.
fn interval(unit: IntervalUnit, bytes: &[u8]) -> Option<(i128, i128)> {
    let part = |range| signed(bytes.get(range)?);
    Some(match unit {
        IntervalUnit::YearMonth => (part(0..4)?, 0),
        IntervalUnit::DayTime => (0, part(0..4)? * DAY + part(4..8)? * MILLISECOND),
        IntervalUnit::MonthDayNano => (part(0..4)?, part(4..8)? * DAY + part(8..16)?),
    })
}

impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let short = |unit| match unit {
            TimeUnit::Second => "s",
            TimeUnit::Millisecond => "ms",
            TimeUnit::Microsecond => "us",
            TimeUnit::Nanosecond => "ns",
        };
        match *self {
            Self::Null => f.write_str("null"),
            Self::Boolean => f.write_str("bool"),
            Self::Signed(size) => write!(f, "int{size}"),
            Self::Unsigned(size) => write!(f, "uint{size}"),
            Self::Float(size) => write!(f, "float{size}"),
            Self::Decimal { size, precision, places } => {
                write!(f, "decimal{size}({precision}, {places})")
            }
            Self::Date32 => f.write_str("date32"),
            Self::Date64 => f.write_str("date64"),
            Self::Timestamp { unit, is_utc: true } => {
                write!(f, "timestamp[{}, zoned]", short(unit))
            }
            Self::Timestamp { unit, is_utc: false } => write!(f, "timestamp[{}]", short(unit)),
            Self::TimeOfDay(unit) => write!(f, "time[{}]", short(unit)),
            Self::Duration(unit) => write!(f, "duration[{}]", short(unit)),
            Self::Interval(IntervalUnit::YearMonth) => f.write_str("interval[months]"),
            Self::Interval(IntervalUnit::DayTime) => f.write_str("interval[days, ms]"),
            Self::Interval(IntervalUnit::MonthDayNano) => f.write_str("interval[months, days, ns]"),
            Self::Period(period) => period.fmt(f),
            Self::Text => f.write_str("text"),
            Self::Uuid => f.write_str("uuid"),
            Self::Bytes(None) => f.write_str("binary"),
            Self::Bytes(Some(length)) => write!(f, "binary[{length}]"),
        }
    }
}
