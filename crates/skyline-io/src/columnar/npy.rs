//! NumPy's `.npy`: a 2-D array, whose columns are called `a1`, `a2` and so on, or a 1-D array of
//! records, whose fields are the columns. The values are numbers or booleans.

use std::cmp;
use std::fs::File;
use std::io::Seek;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use arrow_array::{ArrayRef, BooleanArray, RecordBatch, make_array};
use arrow_buffer::{BooleanBuffer, Buffer};
use arrow_data::ArrayData;
use arrow_schema::{DataType, Field, Schema, SchemaRef};
use npyz::{DType, Endianness, NpyHeader, Order, TypeChar};
use parquet::file::reader::Length;
use skyline_table::BoxError;

use super::block::{BLOCK_ROWS, Block, Rest};
use super::paths::Path;
use super::shared_file::SharedFile;
use crate::ahead::Task;
use crate::error::Error;
use crate::feed::Blocks;
use crate::origin::Origin;
use crate::source::Progress;

/// The most columns in an array. No algorithm is of use with more, and a damaged header could claim
/// any number.
const WIDEST: u64 = u16::MAX as u64;

const BLOCK_BYTES: usize = 4 << 20;

pub(super) struct Npy {
    origin: Origin,
    file: SharedFile,
    pub(super) schema: SchemaRef,
    columns: Vec<Stored>,
    /// The byte offset in the file at which the values start.
    start: u64,
    rows: u64,
    row_size: usize,
    is_column_by_column: bool,
}

/// How a column's value is stored in a row. The offset and size are in bytes.
struct Stored {
    offset: usize,
    size: usize,
    is_big_endian: bool,
}

impl Npy {
    pub(super) fn open(mut file: File, origin: Origin) -> Result<Self, Error> {
        let (header, start, file) = origin.read(|| {
            Ok((
                NpyHeader::from_reader(&mut file)?,
                file.stream_position()?,
                SharedFile::new(file)?,
            ))
        })?;
        let (rows, named): (u64, Vec<(String, DType)>) = match (header.dtype(), header.shape()) {
            (DType::Record(fields), &[rows]) if !fields.is_empty() => {
                (rows, fields.into_iter().map(|field| (field.name, field.dtype)).collect())
            }
            (kind, &[rows, width @ 1..=WIDEST]) => {
                (rows, (1..=width).map(|column| (format!("a{column}"), kind.clone())).collect())
            }
            (_, shape) => return Err(Error::ArrayShape { name: origin.name, shape: shape.into() }),
        };
        let (mut fields, mut columns, mut row_size) = (Vec::new(), Vec::new(), 0);
        for (name, kind) in named {
            // An aligned record has nameless fields as padding.
            if let Some(padding) = kind.num_bytes().filter(|_| name.is_empty()) {
                row_size = padding.saturating_add(row_size).min(u32::MAX as usize);
                continue;
            }
            let Some((arrow_type, is_big_endian)) = arrow_type(&kind) else {
                return Err(Error::UnreadableType {
                    column: name,
                    kind: kind.descr().replace('\'', ""),
                });
            };
            let size = arrow_type.primitive_width().unwrap_or(1);
            columns.push(Stored { offset: row_size, size, is_big_endian });
            fields.push(Field::new(name, arrow_type, true));
            row_size += size;
        }
        match rows.saturating_mul(row_size as u64).saturating_add(start).cmp(&file.len()) {
            cmp::Ordering::Equal => {}
            cmp::Ordering::Greater => {
                return Err(origin.damaged("it is shorter than its header says"));
            }
            cmp::Ordering::Less => {
                return Err(origin.damaged("more follows the array; save one array in each file"));
            }
        }
        let is_column_by_column = header.order() == Order::Fortran && header.shape().len() == 2;
        let schema = Arc::new(Schema::new(fields));
        Ok(Self { origin, file, schema, columns, start, rows, row_size, is_column_by_column })
    }

    pub(super) fn blocks(self, queried: Arc<[Path]>, progress: Progress) -> Blocks<Block> {
        let (step, npy) = ((BLOCK_BYTES / self.row_size).clamp(1, BLOCK_ROWS), Arc::new(self));
        Box::new((0..npy.rows).step_by(step).map(move |first| {
            progress.store(first * npy.row_size as u64, Ordering::Relaxed);
            let (npy, queried) = (npy.clone(), queried.clone());
            Box::new(move || {
                let batch =
                    npy.origin.read(|| npy.read(first..npy.rows.min(first + step as u64)))?;
                Ok(Block::new(&batch, queried, Rest::None, first, batch.num_rows() * npy.row_size))
            }) as Task<_>
        }))
    }

    fn read(&self, rows: Range<u64>) -> Result<RecordBatch, BoxError> {
        let count = (rows.end - rows.start) as usize;
        let whole_rows = match self.is_column_by_column {
            true => Vec::new(),
            false => self
                .file
                .read_at(self.start + rows.start * self.row_size as u64, count * self.row_size)?,
        };
        let mut arrays: Vec<ArrayRef> = Vec::new();
        for (&Stored { offset, size, is_big_endian }, field) in
            self.columns.iter().zip(self.schema.fields())
        {
            let mut values = if self.is_column_by_column {
                let start = self.start + offset as u64 * self.rows + rows.start * size as u64;
                self.file.read_at(start, count * size)?
            } else {
                gather(&whole_rows[offset..], self.row_size, size)
            };
            if is_big_endian {
                values.chunks_mut(size).for_each(<[u8]>::reverse);
            }
            arrays.push(match field.data_type() {
                DataType::Boolean => Arc::new(BooleanArray::new(
                    BooleanBuffer::collect_bool(count, |row| values[row] != 0),
                    None,
                )),
                kind => {
                    let data = ArrayData::builder(kind.clone())
                        .len(count)
                        .add_buffer(Buffer::from_vec(values));
                    make_array(data.align_buffers(true).build()?)
                }
            });
        }
        Ok(RecordBatch::try_new(self.schema.clone(), arrays)?)
    }
}

/// The first `size` bytes of each row.
fn gather(rows: &[u8], row_size: usize, size: usize) -> Vec<u8> {
    fn of_size<const SIZE: usize>(rows: std::slice::Chunks<'_, u8>) -> Vec<u8> {
        let values = rows.map(|row| row.first_chunk().copied().unwrap_or([0; SIZE]));
        values.collect::<Vec<_>>().into_flattened()
    }
    let copy = match size {
        1 => of_size::<1>,
        2 => of_size::<2>,
        4 => of_size::<4>,
        _ => of_size::<8>,
    };
    copy(rows.chunks(row_size))
}

/// The Arrow type for a NumPy type, and whether its values are big-endian. `None` unless it is a
/// supported number or boolean.
fn arrow_type(kind: &DType) -> Option<(DataType, bool)> {
    let DType::Plain(kind) = kind else { return None };
    let arrow_type = match (kind.type_char(), kind.size_field()) {
        (TypeChar::Bool, 1) => DataType::Boolean,
        (TypeChar::Int, 1) => DataType::Int8,
        (TypeChar::Int, 2) => DataType::Int16,
        (TypeChar::Int, 4) => DataType::Int32,
        (TypeChar::Int, 8) => DataType::Int64,
        (TypeChar::Uint, 1) => DataType::UInt8,
        (TypeChar::Uint, 2) => DataType::UInt16,
        (TypeChar::Uint, 4) => DataType::UInt32,
        (TypeChar::Uint, 8) => DataType::UInt64,
        (TypeChar::Float, 2) => DataType::Float16,
        (TypeChar::Float, 4) => DataType::Float32,
        (TypeChar::Float, 8) => DataType::Float64,
        _ => return None,
    };
    Some((arrow_type, kind.endianness() == Endianness::Big))
}
