//! The interface through which a table supplies records, and the copy that is kept of a record.

use crate::doubt::{Doubt, DoubtfulRow};
use crate::error::{BoxError, Error};
use crate::field::Field;
use crate::notation::Notation;
use crate::place::Place;

/// Consecutive records of a table, fewer than 2^32. They count from 0.
#[expect(clippy::len_without_is_empty, reason = "an implementation should be short")]
pub trait Records: Send + Sync + 'static {
    /// How many records there are.
    fn len(&self) -> usize;

    /// Roughly the bytes needed to hold the records, or to [copy](Self::copy) them all if that is
    /// more.
    fn size(&self) -> usize;

    /// Where a record is in its table.
    fn place(&self, record: usize) -> Place;

    /// A record's field in one of the query's columns, which are numbered as in
    /// [`Query::names`](crate::Query::names). No other column is ever asked for.
    fn field(&self, record: usize, column: usize) -> Field<'_>;

    /// Whether a field is text that was written with no quotes. Only such text, as a key, can spell
    /// a missing value: a quoted `NA`, or one in a column of strings, is a key like any other.
    fn is_bare(&self, _record: usize, _column: usize) -> bool {
        false
    }

    /// Why a record may not be a row at all, if there is a reason.
    fn doubt(&self, _record: usize) -> Option<Doubt> {
        None
    }

    /// An optional fast path that reads a column's numbers in bulk, from record `first` on.
    ///
    /// Set each of `numbers` to the nearest float if the field is an integer, a float or text such
    /// as `-12.5`. Otherwise set it to NaN, which leaves the field to [`Self::field`]. Text with a
    /// point may be read here only if the notation's decimal mark is a point.
    fn read_numbers(&self, _column: usize, _first: usize, _: &Notation, numbers: &mut [f64]) {
        numbers.fill(f64::NAN);
    }

    /// Calls `keep` once for each of `records`, which are ascending indices, with bytes of your
    /// choice. The bytes come back as a [`Record`]. Only the records of rows that are reported, or
    /// may be later, are asked for.
    ///
    /// # Errors
    /// The rest of a record could not be read.
    fn copy(&self, records: &[u32], keep: &mut dyn FnMut(&[u8])) -> Result<(), BoxError>;
}

/// A record that has outlived its batch.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Record {
    /// Which table the record is from, counting each [`Intake::begin`](crate::Intake::begin) from
    /// 0.
    pub table: usize,
    /// The bytes that [`Records::copy`] gave for the record.
    pub bytes: Box<[u8]>,
    /// As [`Records::doubt`].
    pub doubt: Option<Box<Doubt>>,
}

impl Record {
    /// A record that is not doubtful.
    pub fn new(table: usize, bytes: impl Into<Box<[u8]>>) -> Self {
        Self { table, bytes: bytes.into(), doubt: None }
    }

    /// Checks that the record may be part of an answer.
    ///
    /// # Errors
    /// The record is doubtful.
    pub fn check(&self) -> Result<(), Error> {
        let Some(doubt) = &self.doubt else { return Ok(()) };
        let row = DoubtfulRow { doubt: **doubt, table: self.table, text: self.bytes.clone() };
        Err(Error::Doubtful(Box::new(row)))
    }
}
