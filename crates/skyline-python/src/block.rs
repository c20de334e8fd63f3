//! Consecutive rows of a frame, in the columns that a query reads.

use std::sync::Arc;

use arrow_array::ffi_stream::{FFI_ArrowArrayStream, RecordBatchStreamReader};
use numpy::{Element, PyReadonlyArray1};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::PyCapsule;
use skyline_io::ArrowColumn;
use skyline_table::{BoxError, Field, Notation, Place, Record, Records};

use crate::cell::{Cell, Meaning};

/// One column of a block. It mirrors `Piece` in `_pieces.py`.
#[derive(FromPyObject)]
pub(crate) struct Piece<'py> {
    kind: String,
    values: Bound<'py, PyAny>,
    nulls: Option<PyReadonlyArray1<'py, bool>>,
    unit: i128,
    categories: Vec<Bound<'py, PyAny>>,
}

/// A column's values. NumPy arrays are copied, since Python may change them while the GIL is
/// released.
enum Values {
    Float64(Vec<f64>),
    Float32(Vec<f32>),
    Signed(Vec<i64>, Meaning),
    Unsigned(Vec<u64>),
    Cells(Vec<Cell>),
    /// A categorical: a code for each row, and the categories. A negative code is a null.
    Coded(Vec<i64>, Vec<Cell>),
    Arrow(ArrowColumn),
}

struct Column {
    values: Values,
    /// Whether each row is masked as a null. The list is empty if the column has no mask.
    nulls: Vec<bool>,
}

fn copied<T: Element + Copy>(array: &Bound<'_, PyAny>) -> PyResult<Vec<T>> {
    Ok(array.extract::<PyReadonlyArray1<'_, T>>()?.as_array().to_vec())
}

impl Column {
    fn new(Piece { kind, values, nulls, unit, categories }: Piece<'_>) -> PyResult<Self> {
        let values = match &*kind {
            "float64" => Values::Float64(copied(&values)?),
            "float32" => Values::Float32(copied(&values)?),
            "unsigned" => Values::Unsigned(copied(&values)?),
            "cells" => Values::Cells(
                values.try_iter()?.map(|value| Cell::new(&value?)).collect::<PyResult<_>>()?,
            ),
            "codes" => Values::Coded(
                copied(&values)?,
                categories.iter().map(Cell::new).collect::<PyResult<_>>()?,
            ),
            "arrow" => Values::Arrow(import(&values)?),
            meaning => Values::Signed(copied(&values)?, Meaning::named(meaning, unit)),
        };
        Ok(Self { values, nulls: nulls.map_or(Vec::new(), |nulls| nulls.as_array().to_vec()) })
    }

    #[inline]
    fn field(&self, row: usize) -> Field<'_> {
        match &self.values {
            _ if self.nulls.get(row) == Some(&true) => Field::Null,
            Values::Float64(numbers) => Field::Float64(numbers[row]),
            Values::Float32(numbers) => Field::Float32(numbers[row]),
            Values::Signed(counts, meaning) => meaning.field(counts[row].into()),
            Values::Unsigned(integers) => Field::Integer(integers[row].into()),
            Values::Cells(cells) => cells[row].field(),
            Values::Coded(codes, cells) => {
                cells.get(codes[row] as usize).map_or(Field::Null, Cell::field)
            }
            Values::Arrow(column) => column.field(row),
        }
    }

    fn read_numbers(&self, first: usize, out: &mut [f64]) {
        match &self.values {
            Values::Float64(numbers) => out.copy_from_slice(&numbers[first..][..out.len()]),
            Values::Float32(numbers) => {
                out.iter_mut().zip(&numbers[first..]).for_each(|(out, &it)| *out = it.into())
            }
            Values::Signed(integers, Meaning::Number) => {
                out.iter_mut().zip(&integers[first..]).for_each(|(out, &it)| *out = it as f64);
            }
            Values::Arrow(column) => column.read_numbers(first, out),
            _ => out.fill(f64::NAN),
        }
        let nulls = self.nulls.get(first..).unwrap_or_default();
        out.iter_mut()
            .zip(nulls)
            .filter(|(_, is_null)| **is_null)
            .for_each(|(out, _)| *out = f64::NAN);
    }
}

/// Imports a table of one column and one chunk through Arrow's C stream interface.
fn import(table: &Bound<'_, PyAny>) -> PyResult<ArrowColumn> {
    let capsule = table.call_method0("__arrow_c_stream__")?.cast_into::<PyCapsule>()?;
    let stream =
        capsule.pointer_checked(Some(c"arrow_array_stream"))?.cast::<FFI_ArrowArrayStream>();
    #[expect(unsafe_code, reason = "a capsule holds only a pointer")]
    // SAFETY: by Arrow's PyCapsule interface, a capsule of this name holds an `ArrowArrayStream`,
    // which its consumer may move out.
    let reader = unsafe { RecordBatchStreamReader::from_raw(stream.as_ptr()) };
    let batch = reader.and_then(|mut reader| reader.next().transpose());
    let batch = batch.map_err(|error| PyTypeError::new_err(error.to_string()))?;
    let batch = batch.ok_or_else(|| PyTypeError::new_err("the Arrow stream is empty"))?;
    ArrowColumn::of_scalars(batch.schema_ref().field(0), batch.column(0)).ok_or_else(|| {
        let (name, kind) = (batch.schema_ref().field(0).name(), batch.column(0).data_type());
        PyTypeError::new_err(format!(
            "column {name:?} holds {kind}, which a query cannot use; cast it, or name another"
        ))
    })
}

/// Consecutive rows of a frame, as `Records`. The record that is copied for a row is only its
/// *serial*: its position among all the rows that Python has handed over.
pub(crate) struct Block {
    /// The columns, in the order of `Query::names`. A column is `None` if no field of it will be
    /// asked for.
    columns: Vec<Option<Column>>,
    /// The position of the block's first row in its frame. `first_serial` is the serial of that
    /// frame's first row.
    start: usize,
    first_serial: u64,
    len: usize,
}

impl Block {
    pub(crate) fn new(
        pieces: Vec<Option<Piece<'_>>>,
        (start, stop): (usize, usize),
        first_serial: u64,
    ) -> PyResult<Arc<Self>> {
        let columns = pieces
            .into_iter()
            .map(|piece| piece.map(Column::new).transpose())
            .collect::<PyResult<_>>()?;
        Ok(Arc::new(Self { columns, start, first_serial, len: stop - start }))
    }
}

pub(crate) fn serial(record: &Record) -> i64 {
    record.bytes.first_chunk().map_or(0, |&bytes| i64::from_le_bytes(bytes))
}

impl Records for Block {
    fn len(&self) -> usize {
        self.len
    }

    fn size(&self) -> usize {
        8 * self.len * self.columns.len()
    }

    fn place(&self, record: usize) -> Place {
        Place::Row((self.start + record) as u64 + 1)
    }

    #[inline]
    fn field(&self, record: usize, column: usize) -> Field<'_> {
        self.columns[column].as_ref().map_or(Field::Null, |column| column.field(record))
    }

    fn read_numbers(&self, column: usize, first: usize, _: &Notation, numbers: &mut [f64]) {
        match &self.columns[column] {
            Some(column) => column.read_numbers(first, numbers),
            None => numbers.fill(f64::NAN),
        }
    }

    fn copy(&self, records: &[u32], keep: &mut dyn FnMut(&[u8])) -> Result<(), BoxError> {
        let first = self.first_serial + self.start as u64;
        records.iter().for_each(|&record| keep(&(first + u64::from(record)).to_le_bytes()));
        Ok(())
    }
}
