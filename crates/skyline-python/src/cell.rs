//! Python's own values as fields.

use pyo3::prelude::*;
use pyo3::types::{PyBool, PyFloat, PyInt, PyString};
use skyline_table::Field;

/// What an integer from Python stands for. Python sends the meaning by name and, for times, with
/// the number of nanoseconds in one unit.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Meaning {
    Number,
    Boolean,
    Date,
    DateTime(i128),
    Instant(i128),
    Duration(i128),
    TimeOfDay,
}

impl Meaning {
    pub(crate) fn named(name: &str, unit: i128) -> Self {
        match name {
            "boolean" => Self::Boolean,
            "date" => Self::Date,
            "datetime" => Self::DateTime(unit),
            "instant" => Self::Instant(unit),
            "duration" => Self::Duration(unit),
            "time" => Self::TimeOfDay,
            _ => Self::Number,
        }
    }

    #[inline]
    pub(crate) fn field(self, count: i128) -> Field<'static> {
        match self {
            Self::Number => Field::Integer(count),
            Self::Boolean => Field::Boolean(count != 0),
            Self::TimeOfDay => Field::TimeOfDay(count),
            Self::Date => Field::Date(count as i64),
            Self::DateTime(unit) => Field::DateTime(count * unit),
            Self::Instant(unit) => Field::Instant(count * unit),
            Self::Duration(unit) => Field::Duration(count * unit),
        }
    }
}

#[derive(Debug)]
pub(crate) enum Cell {
    Text(Box<str>),
    Other(Field<'static>),
}

impl Cell {
    /// Converts a `Cell` of `_pieces.py`: `None`, a `bool`, `int`, `float` or `str`, a decimal as
    /// `(digits, places)`, or a time as `(meaning, count)`. The count is of days for a date, and
    /// otherwise of nanoseconds.
    pub(crate) fn new(value: &Bound<'_, PyAny>) -> PyResult<Self> {
        Ok(Self::Other(if let Ok(number) = value.cast::<PyFloat>() {
            Field::Float64(number.value())
        } else if let Ok(text) = value.cast::<PyString>() {
            return Ok(Self::Text(text.to_string_lossy().into()));
        } else if value.is_none() {
            Field::Null
        } else if let Ok(truth) = value.cast::<PyBool>() {
            Field::Boolean(truth.is_true())
        } else if value.is_instance_of::<PyInt>() {
            // An integer beyond `i128` is passed on as text, so that it is refused like any other
            // bad field.
            let Ok(integer) = value.extract() else {
                return Ok(Self::Text(value.to_string().into()));
            };
            Field::Integer(integer)
        } else if let Ok((digits, places)) = value.extract() {
            Field::Decimal(digits, places)
        } else {
            let (meaning, count): (String, i128) = value.extract()?;
            Meaning::named(&meaning, 1).field(count)
        }))
    }

    #[inline]
    pub(crate) fn field(&self) -> Field<'_> {
        match self {
            Self::Text(text) => Field::Text(text.as_bytes()),
            Self::Other(field) => *field,
        }
    }
}
