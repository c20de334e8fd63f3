//! NumPy's `.npy`: a 2-D array, whose columns are called `a1`, `a2` and so on, or a 1-D array of
//! records, whose fields are the columns. The values are numbers or booleans.

use std::fs::File;
use std::io::{self, Seek};
use std::sync::Arc;
use std::sync::atomic::Ordering;

use arrow_buffer::Buffer;
use arrow_schema::{DataType, Field, Schema, SchemaRef};
use npyz::{DType, Endianness, NpyHeader, Order, TypeChar};
use parquet::file::reader::Length;
use skyline_table::{Column, Scalar};

use super::block::{BLOCK_ROWS, Block};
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
    scalar: Scalar,
    is_big_endian: bool,
}

impl Npy {
    pub(super) fn open(mut file: File, origin: Origin) -> Result<Self, Error> {
        let header = origin.read(|| Ok(NpyHeader::from_reader(&mut file)?))?;
        let (start, file) =
            origin.read(|| Ok((file.stream_position()?, SharedFile::new(file)?)))?;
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
                let kind = kind.descr().replace('\'', "");
                return Err(Error::UnreadableType { column: name, kind });
            };
            let size = arrow_type.primitive_width().unwrap_or(1);
            let scalar = Scalar::of_type(&arrow_type).unwrap_or(Scalar::Null);
            columns.push(Stored { offset: row_size, size, scalar, is_big_endian });
            fields.push(Field::new(name, arrow_type, true));
            row_size += size;
        }
        let length = rows.saturating_mul(row_size as u64).saturating_add(start);
        if length > file.len() {
            return Err(origin.damaged("it is shorter than its header says"));
        } else if length < file.len() {
            return Err(origin.damaged("more follows the array; save one array in each file"));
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
                let count = (npy.rows - first).min(step as u64) as usize;
                let columns = npy.origin.read(|| Ok(npy.read(first, count)?))?;
                Ok(Block::of_columns(columns, &queried, first, count, count * npy.row_size))
            }) as Task<_>
        }))
    }

    fn read(&self, first: u64, count: usize) -> io::Result<Vec<Column>> {
        // Either way, the bytes are those of an array of `count` rows in the file's order.
        let mut bytes = if self.is_column_by_column {
            let start =
                |it: &Stored| self.start + it.offset as u64 * self.rows + first * it.size as u64;
            let columns =
                self.columns.iter().map(|it| self.file.read_at(start(it), count * it.size));
            columns.collect::<io::Result<Vec<_>>>()?.concat()
        } else {
            self.file.read_at(self.start + first * self.row_size as u64, count * self.row_size)?
        };
        let start_and_stride = |it: &Stored| match self.is_column_by_column {
            true => (it.offset * count, it.size),
            false => (it.offset, self.row_size),
        };
        for it in self.columns.iter().filter(|it| it.is_big_endian || it.scalar == Scalar::Boolean)
        {
            let (start, stride) = start_and_stride(it);
            for value in bytes[start..].chunks_mut(stride).take(count) {
                match it.scalar {
                    Scalar::Boolean => value[0] = value[0].min(1),
                    _ => value[..it.size].reverse(),
                }
            }
        }
        let bytes = Buffer::from_vec(bytes);
        let column = |it: &Stored| {
            let (start, stride) = start_and_stride(it);
            Column::of_strided(bytes.slice(start), it.scalar, it.size, stride)
        };
        Ok(self.columns.iter().map(column).collect())
    }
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
