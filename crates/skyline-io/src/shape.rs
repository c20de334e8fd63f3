//! What the [items](crate::item) of a typed column mean, and how they read as text.

use std::fmt;
use std::io::{self, Write};

use arrow_buffer::i256;
use arrow_schema::{DataType, IntervalUnit, TimeUnit};
use skyline_table::{Field, Role};

use crate::item::{self, Item};
use crate::period::Period;

pub(crate) const MILLISECOND: i128 = 1_000_000;
pub(crate) const DAY: i128 = 86_400_000 * MILLISECOND;

/// A column's logical type. Arrow types that differ only in their layout, such as the kinds of
/// string, have one shape. Checkpoints store the names that `Display` gives, so no name may change.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Shape {
    Scalar(Scalar),
    /// The elements' shape, and their number if it is fixed. A map is a list of its entries.
    List(Box<Shape>, Option<i32>),
    Struct(Vec<(String, Shape)>),
}

/// The type of a single value. Sizes are in bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Scalar {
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

impl Shape {
    /// The shape of an Arrow field. `None` for unions, run-end encoding and list views, which are
    /// not supported.
    pub(crate) fn of(field: &arrow_schema::Field) -> Option<Self> {
        match Self::of_type(field.data_type())? {
            Self::Scalar(Scalar::Bytes(Some(16)))
                if field.extension_type_name() == Some("arrow.uuid") =>
            {
                Some(Self::Scalar(Scalar::Uuid))
            }
            Self::Scalar(Scalar::Signed(64))
                if field.extension_type_name() == Some("pandas.period") =>
            {
                Some(Self::Scalar(Scalar::Period(Period::of_metadata(
                    field.extension_type_metadata()?,
                )?)))
            }
            shape => Some(shape),
        }
    }

    pub(crate) fn of_type(kind: &DataType) -> Option<Self> {
        use DataType::*;
        let size = 8 * kind.primitive_width().unwrap_or(0);
        Some(Self::Scalar(match kind {
            Dictionary(_, values) => return Self::of_type(values),
            List(element) | LargeList(element) | Map(element, _) => {
                return Some(Self::List(Box::new(Self::of(element)?), None));
            }
            FixedSizeList(element, length) => {
                return Some(Self::List(Box::new(Self::of(element)?), Some(*length)));
            }
            Struct(fields) => {
                let fields =
                    fields.iter().map(|field| Some((field.name().clone(), Self::of(field)?)));
                return fields.collect::<Option<_>>().map(Self::Struct);
            }
            Null => Scalar::Null,
            Boolean => Scalar::Boolean,
            Int8 | Int16 | Int32 | Int64 => Scalar::Signed(size),
            UInt8 | UInt16 | UInt32 | UInt64 => Scalar::Unsigned(size),
            Float16 | Float32 | Float64 => Scalar::Float(size),
            &(Decimal32(precision, places)
            | Decimal64(precision, places)
            | Decimal128(precision, places)
            | Decimal256(precision, places)) => Scalar::Decimal { size, precision, places },
            Date32 => Scalar::Date32,
            Date64 => Scalar::Date64,
            Timestamp(unit, zone) => Scalar::Timestamp { unit: *unit, is_utc: zone.is_some() },
            Time32(unit) | Time64(unit) => Scalar::TimeOfDay(*unit),
            Duration(unit) => Scalar::Duration(*unit),
            Interval(unit) => Scalar::Interval(*unit),
            Utf8 | LargeUtf8 | Utf8View => Scalar::Text,
            Binary | LargeBinary | BinaryView => Scalar::Bytes(None),
            FixedSizeBinary(length) => Scalar::Bytes(Some(*length)),
            _ => return None,
        }))
    }

    /// Whether a query can use a column of this shape in this role.
    pub(crate) fn can_be(&self, role: Role) -> bool {
        let Self::Scalar(scalar) = self else { return false };
        match scalar {
            Scalar::Boolean => role != Role::Time,
            Scalar::Uuid | Scalar::Bytes(_) | Scalar::Interval(IntervalUnit::YearMonth) => {
                role == Role::Label
            }
            _ => true,
        }
    }

    /// Writes an item as text. A null is blank, and a list or a struct is JSON.
    pub(crate) fn write_text(&self, item: Item<'_>, out: &mut Vec<u8>) -> io::Result<()> {
        match (self, item) {
            (_, None) => Ok(()),
            (Self::Scalar(scalar), Some(bytes)) => scalar.write_text(bytes, out),
            _ => self.write_json(item, out),
        }
    }

    /// Writes an item as JSON. JSON has no infinities and no NaN, so those are strings, as dates
    /// are.
    pub(crate) fn write_json(&self, item: Item<'_>, out: &mut Vec<u8>) -> io::Result<()> {
        let Some(bytes) = item else { return out.write_all(b"null") };
        match self {
            Self::Scalar(scalar) => {
                let is_bare = match scalar.field(bytes) {
                    Field::Float64(number) => number.is_finite(),
                    Field::Float32(number) => number.is_finite(),
                    Field::Boolean(_)
                    | Field::Integer(_)
                    | Field::Decimal(..)
                    | Field::Duration(_) => true,
                    _ => false,
                };
                if is_bare {
                    return scalar.write_text(bytes, out);
                }
                let mut text = Vec::new();
                scalar.write_text(bytes, &mut text)?;
                Ok(serde_json::to_writer(out, &String::from_utf8_lossy(&text))?)
            }
            Self::List(shape, _) => {
                out.push(b'[');
                for (index, element) in item::split(bytes).enumerate() {
                    out.extend((index > 0).then_some(b','));
                    shape.write_json(element, out)?;
                }
                out.write_all(b"]")
            }
            Self::Struct(fields) => {
                out.push(b'{');
                for (index, ((name, shape), value)) in
                    fields.iter().zip(item::split(bytes)).enumerate()
                {
                    out.extend((index > 0).then_some(b','));
                    serde_json::to_writer(&mut *out, name)?;
                    out.push(b':');
                    shape.write_json(value, out)?;
                }
                out.write_all(b"}")
            }
        }
    }
}

impl Scalar {
    /// Decodes an item's bytes. A value that no other kind of `Field` can hold, such as an interval
    /// with months, becomes `Field::Bytes`.
    #[inline]
    pub(crate) fn field(self, bytes: &[u8]) -> Field<'_> {
        self.typed_field(bytes).unwrap_or(Field::Bytes(bytes))
    }

    #[inline]
    fn typed_field(self, bytes: &[u8]) -> Option<Field<'_>> {
        let time = |unit| Some(signed(bytes)? * nanoseconds_in(unit));
        Some(match self {
            Self::Null => Field::Null,
            Self::Boolean => Field::Boolean(bytes == [1]),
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

    fn write_text(self, bytes: &[u8], out: &mut Vec<u8>) -> io::Result<()> {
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

#[inline]
pub(crate) fn nanoseconds_in(unit: TimeUnit) -> i128 {
    match unit {
        TimeUnit::Second => 1000 * MILLISECOND,
        TimeUnit::Millisecond => MILLISECOND,
        TimeUnit::Microsecond => 1000,
        TimeUnit::Nanosecond => 1,
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Scalar(scalar) => scalar.fmt(f),
            Self::List(element, None) => write!(f, "list<{element}>"),
            Self::List(element, Some(length)) => write!(f, "list<{element}>[{length}]"),
            Self::Struct(fields) => {
                let fields: Vec<_> =
                    fields.iter().map(|(name, it)| format!("{name}: {it}")).collect();
                write!(f, "struct<{}>", fields.join(", "))
            }
        }
    }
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
