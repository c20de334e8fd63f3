//! Python's own values as fields.

use pyo3::prelude::*;
use pyo3::types::{PyBool, PyFloat, PyInt, PyString};
use skyline_table::{Field, Fields};

/// A column of values of any types.
#[derive(Default)]
pub(crate) struct Objects {
    /// A text stands here as an empty one.
    fields: Vec<Field<'static>>,
    /// The texts end to end, and where each row's ends.
    text: String,
    ends: Vec<usize>,
}

impl Objects {
    pub(crate) fn new(values: &Bound<'_, PyAny>) -> PyResult<Self> {
        let (cell, mut objects) =
            (values.py().import("skyline._pieces")?.getattr("cell")?, Self::default());
        for value in values.try_iter()? {
            let value = value?;
            let field = match objects.plain_field(&value) {
                Some(field) => field,
                None => objects.field_of_cell(&cell.call1((value,))?)?,
            };
            objects.fields.push(field);
            objects.ends.push(objects.text.len());
        }
        Ok(objects)
    }

    /// `None` unless the value is `None`, or exactly a `bool`, an `int`, a `float` or a `str`.
    fn plain_field(&mut self, value: &Bound<'_, PyAny>) -> Option<Field<'static>> {
        if let Ok(number) = value.cast_exact::<PyFloat>() {
            return Some(Field::Float64(number.value()));
        } else if let Ok(text) = value.cast_exact::<PyString>() {
            self.text += &text.to_string_lossy();
        } else if !value.is_exact_instance_of::<PyInt>() {
            let truth = value.cast::<PyBool>().ok().map(|truth| Field::Boolean(truth.is_true()));
            return truth.or(value.is_none().then_some(Field::Null));
        } else if let Ok(integer) =
            value.extract::<i64>().map(i128::from).or_else(|_| value.extract())
        {
            return Some(Field::Integer(integer));
        } else {
            // An integer beyond `i128` is passed on as text, so that it is refused like any other bad field.
            self.text += &value.to_string();
        }
        Some(Field::Text(&[]))
    }

    /// Converts a `Cell` of `_pieces.py`.
    fn field_of_cell(&mut self, cell: &Bound<'_, PyAny>) -> PyResult<Field<'static>> {
        if let Some(field) = self.plain_field(cell) {
            return Ok(field);
        } else if let Ok(text) = cell.cast::<PyString>() {
            self.text += &text.to_string_lossy();
            return Ok(Field::Text(&[]));
        } else if let Ok((digits, places)) = cell.extract() {
            return Ok(Field::Decimal(digits, places));
        }
        let (meaning, count): (String, i128) = cell.extract()?;
        Ok(match &*meaning {
            "date" => Field::Date(count as i64),
            "datetime" => Field::DateTime(count),
            "instant" => Field::Instant(count),
            "time" => Field::TimeOfDay(count),
            _ => Field::Duration(count),
        })
    }

    pub(crate) fn len(&self) -> usize {
        self.fields.len()
    }
}

impl Fields for Objects {
    fn field(&self, row: usize) -> Field<'_> {
        let start = || row.checked_sub(1).map_or(0, |before| self.ends[before]);
        match self.fields[row] {
            Field::Text(_) => Field::Text(&self.text.as_bytes()[start()..self.ends[row]]),
            field => field,
        }
    }
}
