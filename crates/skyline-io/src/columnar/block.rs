//! Consecutive rows of a typed table.

use std::ops::Range;
use std::sync::Arc;

use arrow_array::RecordBatch;
use skyline_table::{BoxError, Field, Notation, Place, Records};

use super::column::Column;
use super::paths::Path;
use crate::error::Error;
use crate::prefix::Prefix;

/// The most rows in a block, for the formats that can be cut at any row for free: Arrow and `.npy`.
pub(super) const BLOCK_ROWS: usize = 16_384;

/// The columns of a file that its blocks leave unread.
///
/// A *partial* record is its row's number from 0, as 8 little-endian bytes, and then the items of
/// the columns that were read.
pub(super) trait Unread: Send + Sync {
    /// Calls `keep` with the whole record for each partial record. The partial records must be in
    /// ascending order of row.
    fn complete(&self, partials: &[Vec<u8>], keep: &mut dyn FnMut(&[u8])) -> Result<(), Error>;
}

/// What a block does about the columns that it lacks.
#[derive(Clone)]
pub(super) enum Rest {
    /// The block holds every column.
    None,
    /// The missing columns are read when records are copied, and only for those records.
    OnCopy(Arc<dyn Unread>),
    /// Copies are partial records, which `Input::complete` fills in later.
    Deferred,
}

pub(super) struct Block {
    /// First the `own` top-level columns that were read, in the table's order, and then the nested
    /// fields that the query names.
    columns: Vec<Column>,
    own: usize,
    /// For each of the query's columns, its index in `columns`.
    queried: Vec<usize>,
    rest: Rest,
    /// How many rows of the table come before this block.
    first_row: u64,
    len: usize,
    size: usize,
}

impl Block {
    pub(super) fn new(
        batch: &RecordBatch,
        paths: Arc<[Path]>,
        rest: Rest,
        first_row: u64,
        size: usize,
    ) -> Self {
        let fields = batch.schema_ref().fields();
        let mut columns: Vec<_> = fields
            .iter()
            .zip(batch.columns())
            .map(|(field, array)| Column::of_field(field, array))
            .collect();
        let (own, mut queried) = (columns.len(), Vec::new());
        for path in paths.iter() {
            if let [column] = path[..] {
                queried.push(column);
            } else {
                queried.push(columns.len());
                columns.push(Column::nested(&fields[path[0]], batch.column(path[0]), &path[1..]));
            }
        }
        Self { columns, own, queried, rest, first_row, len: batch.num_rows(), size }
    }

    /// Gives every record the same field in one of the query's columns.
    pub(super) fn fill_column(&mut self, column: usize, text: &str) {
        self.queried[column] = self.columns.len();
        self.columns.push(Column::of_text(text));
    }

    /// Adds some rows' values in the query's columns to a checksum. Since it covers values and not
    /// the file's bytes, the checksum does not depend on compression or row groups.
    pub(super) fn digest(&self, rows: Range<usize>, prefix: &mut Prefix) {
        let mut items = Vec::new();
        for row in rows.clone() {
            self.queried.iter().for_each(|&column| self.columns[column].push_item(row, &mut items));
        }
        prefix.extend_by(rows.len(), &items);
    }
}

impl Records for Block {
    fn len(&self) -> usize {
        self.len
    }

    fn size(&self) -> usize {
        self.size
    }

    #[inline]
    fn place(&self, record: usize) -> Place {
        Place::Row(self.first_row + record as u64 + 1)
    }

    #[inline(always)]
    fn field(&self, record: usize, column: usize) -> Field<'_> {
        self.columns[self.queried[column]].field(record)
    }

    fn read_numbers(&self, column: usize, first: usize, _: &Notation, numbers: &mut [f64]) {
        self.columns[self.queried[column]].read_numbers(first, numbers);
    }

    fn copy(&self, records: &[u32], keep: &mut dyn FnMut(&[u8])) -> Result<(), BoxError> {
        let (mut bytes, mut partials) = (Vec::new(), Vec::new());
        for &record in records {
            bytes.clear();
            if !matches!(self.rest, Rest::None) {
                bytes.extend((self.first_row + u64::from(record)).to_le_bytes());
            }
            self.columns[..self.own]
                .iter()
                .for_each(|column| column.push_item(record as usize, &mut bytes));
            match self.rest {
                Rest::OnCopy(_) => partials.push(bytes.clone()),
                _ => keep(&bytes),
            }
        }
        match &self.rest {
            Rest::OnCopy(unread) => Ok(unread.complete(&partials, keep)?),
            _ => Ok(()),
        }
    }
}
