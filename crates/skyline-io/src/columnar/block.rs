//! Consecutive rows of a typed table.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{Array, RecordBatch};
use skyline_table::{BoxError, Column, Place, Records, Scalar};

use super::items::Items;
use super::paths::Path;
use crate::error::Error;
use crate::feed::Queried;

/// The most rows in a block, where a table can be cut at any row for free.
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
    /// The top-level columns that were read, in the table's order.
    own: Vec<Items>,
    /// The query's columns, until they are taken.
    queried: Vec<Column>,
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
        let own = batch.columns().iter().map(|array| Items::new(array)).collect();
        let column = |path: &Path| {
            column_at(batch.schema_ref().field(path[0]), batch.column(path[0]), &path[1..])
        };
        let (queried, len) = (paths.iter().map(column).collect(), batch.num_rows());
        Self { own, queried, rest, first_row, len, size }
    }

    /// A block that holds every column, none of which is nested.
    pub(super) fn of_columns(
        all: Vec<Column>,
        paths: &[Path],
        first_row: u64,
        len: usize,
        size: usize,
    ) -> Self {
        let queried = paths.iter().map(|path| all[path[0]].clone()).collect();
        let own = all.into_iter().map(Items::of_scalars).collect();
        Self { own, queried, rest: Rest::None, first_row, len, size }
    }
}

/// The struct field that `path` leads to, with one position for each level of nesting. A row is null
/// if the field or any enclosing struct is null.
fn column_at(field: &arrow_schema::Field, array: &dyn Array, path: &[usize]) -> Column {
    let Some((&position, rest)) = path.split_first() else {
        return Scalar::of(field).map_or_else(Column::of_nulls, |it| Column::of_arrow(array, it));
    };
    let parent = array.as_struct();
    column_at(&parent.fields()[position], parent.column(position), rest).with_nulls(array.nulls())
}

impl Queried for Block {
    fn take_columns(&mut self) -> (Vec<Column>, usize) {
        (std::mem::take(&mut self.queried), self.len)
    }
}

impl Records for Block {
    fn size(&self) -> usize {
        self.size
    }

    #[inline]
    fn place(&self, record: usize) -> Place {
        Place::Row(self.first_row + record as u64 + 1)
    }

    fn copy(&self, records: &[u32], keep: &mut dyn FnMut(&[u8])) -> Result<(), BoxError> {
        let (mut bytes, mut partials) = (Vec::new(), Vec::new());
        for &record in records {
            bytes.clear();
            if !matches!(self.rest, Rest::None) {
                bytes.extend((self.first_row + u64::from(record)).to_le_bytes());
            }
            self.own.iter().for_each(|column| column.push_item(record as usize, &mut bytes));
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
