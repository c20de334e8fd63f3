//! What a table hands over.

use std::fmt;
use std::sync::Arc;

use skyline_text::Field;

use crate::column::Column;
use crate::records::Records;

/// Consecutive records of a table, in the columns that a query reads. It is cheap to clone.
#[derive(Clone)]
pub struct Block {
    pub(crate) columns: Arc<[Column]>,
    pub(crate) len: usize,
    pub(crate) records: Arc<dyn Records>,
}

impl Block {
    /// There is a column for each of [`Query::names`](crate::Query::names), and each has `len` rows,
    /// which must be fewer than 2^32. `records` holds the whole rows.
    pub fn new(columns: Vec<Column>, len: usize, records: Arc<dyn Records>) -> Self {
        Self { columns: columns.into(), len, records }
    }

    /// The columns.
    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    /// How many records there are.
    #[expect(clippy::len_without_is_empty, reason = "an empty block is like any other")]
    pub fn len(&self) -> usize {
        self.len
    }

    /// The records, in ranges of at most `most`.
    pub fn parts(&self, most: usize) -> impl Iterator<Item = std::ops::Range<usize>> {
        (0..self.len).step_by(most).map(move |start| start..self.len.min(start + most))
    }

    #[inline(always)]
    pub(crate) fn field(&self, record: usize, column: usize) -> Field<'_> {
        self.columns[column].field(record)
    }
}

impl fmt::Debug for Block {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Block({} records)", self.len)
    }
}
