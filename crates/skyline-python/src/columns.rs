//! The columns of an array, a frame or a list, as blocks for the table layer. Only Python's own
//! objects are copied.

use std::panic::AssertUnwindSafe;
use std::ptr::NonNull;
use std::sync::Arc;

use arrow_array::ffi_stream::{FFI_ArrowArrayStream, RecordBatchStreamReader};
use arrow_buffer::{BooleanBuffer, Buffer, NullBuffer};
use arrow_schema::TimeUnit;
use numpy::{PyArrayDescrMethods, PyReadonlyArray1, PyUntypedArray, PyUntypedArrayMethods};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::PyCapsule;
use skyline_table::{Block, Column, Numbered, Scalar};

use crate::objects::Objects;

/// A block must have fewer than 2^32 rows.
const LONGEST_BLOCK: usize = 1 << 30;

/// One column. It mirrors `Piece` in `_pieces.py`.
#[derive(FromPyObject)]
struct Piece<'py> {
    kind: String,
    values: Bound<'py, PyAny>,
    nulls: Option<PyReadonlyArray1<'py, bool>>,
    unit: String,
    categories: Bound<'py, PyAny>,
}

/// A column in chunks, each with the position of its first row.
type Chunks = Vec<(usize, Column)>;

/// Cuts a table of `len` rows into blocks, wherever a chunk of some column ends. `columns` is a 2-D
/// array of numbers, which has the query's columns at `positions`, or else a `Piece` for each of
/// them. `None` stands for a column that will not be read. `numbered` says how the first row is known.
pub(crate) fn blocks(
    columns: &Bound<'_, PyAny>,
    positions: &[usize],
    len: usize,
    numbered: Numbered,
) -> PyResult<Vec<Block>> {
    let columns: Vec<Chunks> = match columns.cast::<PyUntypedArray>() {
        _ if len == 0 => return Ok(Vec::new()),
        Ok(array) => {
            of_array(array, None, positions)?.into_iter().map(|it| vec![(0, it)]).collect()
        }
        Err(_) => {
            let chunks =
                |it: Option<Piece<'_>>| it.map_or(Ok(vec![(0, Column::of_nulls())]), Piece::chunks);
            columns.extract::<Vec<_>>()?.into_iter().map(chunks).collect::<PyResult<_>>()?
        }
    };
    let starts =
        columns.iter().flatten().map(|chunk| chunk.0).chain((0..len).step_by(LONGEST_BLOCK));
    let mut starts = Vec::from_iter(starts.chain([len]));
    starts.sort_unstable();
    starts.dedup();
    let block = |&[start, end]: &[usize; 2]| {
        let from_start = |chunks: &Chunks| {
            let (first, column) = &chunks[chunks.partition_point(|it| it.0 <= start) - 1];
            column.clone().skip(start - first)
        };
        let records =
            Arc::new(Numbered { earlier_rows: numbered.earlier_rows + start as u64, ..numbered });
        Block::new(columns.iter().map(from_start).collect(), end - start, records)
    };
    Ok(starts.array_windows().map(block).collect())
}

impl Piece<'_> {
    fn chunks(self) -> PyResult<Chunks> {
        let Self { kind, values, nulls, unit, categories } = self;
        let unit = match &*unit {
            "s" => TimeUnit::Second,
            "ms" => TimeUnit::Millisecond,
            "us" => TimeUnit::Microsecond,
            _ => TimeUnit::Nanosecond,
        };
        let in_place = |scalar| Ok::<_, PyErr>(of_array(values.cast()?, scalar, &[0])?.remove(0));
        let column = match &*kind {
            "arrow" => return of_arrow(&values),
            "objects" => Column::of_fields(Objects::new(&values)?),
            "codes" => {
                let categories = Objects::new(&categories)?;
                let count = categories.len();
                Column::of_dictionary(in_place(None)?, Column::of_fields(categories), count)
            }
            "date" => in_place(Some(Scalar::Date32))?,
            "datetime" | "instant" => {
                in_place(Some(Scalar::Timestamp { unit, is_utc: kind == "instant" }))?
            }
            "duration" => in_place(Some(Scalar::Duration(unit)))?,
            _ => in_place(None)?,
        };
        let nulls = nulls.map(|nulls| {
            let nulls = nulls.as_array();
            NullBuffer::new(BooleanBuffer::collect_bool(nulls.len(), |row| !nulls[row]))
        });
        Ok(vec![(0, column.with_nulls(nulls.as_ref()))])
    }
}

/// Some columns of an array of one or two dimensions, which has rows. With no `scalar`, it holds numbers.
fn of_array(
    array: &Bound<'_, PyUntypedArray>,
    scalar: Option<Scalar>,
    positions: &[usize],
) -> PyResult<Vec<Column>> {
    let (kind, strides) = (array.dtype(), array.strides());
    if kind.is_native_byteorder() == Some(false) || strides.iter().any(|&stride| stride < 0) {
        let native = kind.call_method1("newbyteorder", ("=",))?;
        return of_array(array.call_method1("astype", (native,))?.cast()?, scalar, positions);
    }
    let width = kind.itemsize();
    let scalar = scalar.unwrap_or(match kind.kind() {
        b'f' => Scalar::Float(8 * width),
        b'i' => Scalar::Signed(8 * width),
        b'u' => Scalar::Unsigned(8 * width),
        _ => Scalar::Boolean,
    });
    let last = array
        .shape()
        .iter()
        .zip(strides)
        .map(|(&length, &stride)| Some(length.checked_sub(1)? * stride as usize));
    let (size, owner) =
        (last.sum::<Option<usize>>().map_or(0, |last| last + width), array.clone().unbind());
    #[expect(unsafe_code, reason = "NumPy gives only a pointer to an array of any type")]
    // SAFETY: with no negative stride, an array's values lie within `size` bytes from its pointer, and
    // `owner` keeps them there. Every bit pattern is a valid value, whatever Python may write meanwhile.
    let bytes = unsafe {
        let start =
            NonNull::new((*array.as_array_ptr()).fields.data.cast()).unwrap_or(NonNull::dangling());
        Buffer::from_custom_allocation(start, size, Arc::new(AssertUnwindSafe(owner)))
    };
    let start = |position: usize| position * strides.get(1).map_or(0, |&stride| stride as usize);
    Ok(positions
        .iter()
        .map(|&it| Column::of_strided(bytes.slice(start(it)), scalar, width, strides[0] as usize))
        .collect())
}

/// Imports a table of one column through Arrow's C stream interface.
fn of_arrow(table: &Bound<'_, PyAny>) -> PyResult<Chunks> {
    let capsule =
        table.call_method1("__arrow_c_stream__", (table.py().None(),))?.cast_into::<PyCapsule>()?;
    let stream =
        capsule.pointer_checked(Some(c"arrow_array_stream"))?.cast::<FFI_ArrowArrayStream>();
    #[expect(unsafe_code, reason = "a capsule holds only a pointer")]
    // SAFETY: by Arrow's PyCapsule interface, a capsule of this name holds an `ArrowArrayStream`,
    // which its consumer may move out.
    let reader = unsafe { RecordBatchStreamReader::from_raw(stream.as_ptr()) };
    let batches = reader.and_then(Iterator::collect::<Result<Vec<_>, _>>);
    let (mut chunks, mut start) = (Vec::new(), 0);
    for batch in batches.map_err(|error| PyTypeError::new_err(error.to_string()))? {
        let field = batch.schema_ref().field(0);
        let Some(scalar) = Scalar::of(field) else {
            let (name, kind) = (field.name(), field.data_type());
            return Err(PyTypeError::new_err(format!(
                "column {name:?} holds {kind}, which a query cannot use; cast it, or name another"
            )));
        };
        chunks.push((start, Column::of_arrow(batch.column(0), scalar)));
        start += batch.num_rows();
    }
    Ok(chunks)
}
