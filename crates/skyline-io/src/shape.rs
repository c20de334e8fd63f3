//! What the [items](crate::item) of a typed column mean, and how they read as text.

use std::fmt;
use std::io::{self, Write};

use arrow_schema::{DataType, IntervalUnit};
use skyline_table::{Field, Role, Scalar};

use crate::item::{self, Item};

/// A column's logical type. Arrow types that differ only in their layout, such as the kinds of
/// string, have one shape. Checkpoints store the names that `Display` gives, so no name may change.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Shape {
    Scalar(Scalar),
    /// The elements' shape, and their number if it is fixed. A map is a list of its entries.
    List(Box<Shape>, Option<i32>),
    Struct(Vec<(String, Shape)>),
}

impl Shape {
    /// The shape of an Arrow field. `None` for unions, run-end encoding and list views, which are
    /// not supported.
    pub(crate) fn of(field: &arrow_schema::Field) -> Option<Self> {
        Scalar::of(field).map(Self::Scalar).or_else(|| Self::of_nested(field.data_type()))
    }

    fn of_nested(kind: &DataType) -> Option<Self> {
        use DataType::*;
        match kind {
            Dictionary(_, values) => Self::of_nested(values),
            List(element) | LargeList(element) | Map(element, _) => {
                Some(Self::List(Box::new(Self::of(element)?), None))
            }
            FixedSizeList(element, length) => {
                Some(Self::List(Box::new(Self::of(element)?), Some(*length)))
            }
            Struct(fields) => {
                let fields =
                    fields.iter().map(|field| Some((field.name().clone(), Self::of(field)?)));
                fields.collect::<Option<_>>().map(Self::Struct)
            }
            _ => None,
        }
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
