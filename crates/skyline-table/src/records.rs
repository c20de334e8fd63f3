//! What a table hands over, and what is kept of it.

use crate::error::BoxError;
use crate::field::Field;
use crate::notation::Notation;
use crate::place::Place;

/// Consecutive records of a table, fewer than 2^32. They count from 0.
#[expect(clippy::len_without_is_empty, reason = "an implementation should be short")]
pub trait Records: Send + Sync + 'static {
    /// How many records there are.
    fn len(&self) -> usize;

    /// About how many bytes it takes to hold them, or to [copy](Self::copy) them all if that is more.
    fn size(&self) -> usize;

    /// Where a record is in its table.
    fn place(&self, record: usize) -> Place;

    /// A record's field in one of the query's columns, which count as in
    /// [`Query::names`](crate::Query::names). No other column is ever asked for.
    fn field(&self, record: usize, column: usize) -> Field<'_>;

    /// A shortcut to a column's fields from record `first` on. It sets each of `numbers` either to
    /// NaN, which leaves the field to [`Self::field`], or to the float nearest an integer, a float or
    /// text such as `-12.5`. A point in text counts only if the notation's decimal mark is one.
    fn read_numbers(&self, _column: usize, _first: usize, _: &Notation, numbers: &mut [f64]) {
        numbers.fill(f64::NAN);
    }

    /// Calls `keep` once for each of some records, whose numbers ascend, with bytes of your choice.
    /// Those come back as a [`Record`]. Only rows that are reported, or may be later, are asked for.
    ///
    /// # Errors
    /// The rest of a record could not be read.
    fn copy(&self, records: &[u32], keep: &mut dyn FnMut(&[u8])) -> Result<(), BoxError>;
}

/// A record that has outlived its batch.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Record {
    /// Which table it is from, counting each [`Intake::begin`](crate::Intake::begin) from 0.
    pub table: usize,
    /// What [`Records::copy`] gave.
    pub bytes: Box<[u8]>,
}
