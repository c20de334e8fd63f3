//! Whoever holds a table's whole rows, and the copy that is kept of one.

use crate::doubt::{Doubt, DoubtfulRow};
use crate::error::{BoxError, Error};
use crate::place::Place;

/// Holds the whole rows of a [`Block`](crate::Block), and fetches them by their numbers from 0.
pub trait Records: Send + Sync + 'static {
    /// Roughly the bytes needed to hold the records, or to [copy](Self::copy) them all if that is
    /// more.
    fn size(&self) -> usize;

    /// Where a record is in its table.
    fn place(&self, record: usize) -> Place;

    /// Appends the number of each record's place.
    fn extend_places(&self, records: &[u32], places: &mut Vec<u64>) {
        places.extend(records.iter().map(|&record| self.place(record as usize).number()));
    }

    /// Why a record may not be a row at all, if there is a reason.
    fn doubt(&self, _record: usize) -> Option<Doubt> {
        None
    }

    /// Calls `keep` once for each of `records`, which are ascending indices, with bytes of your
    /// choice. The bytes come back as a [`Record`]. Only the records of rows that are reported, or
    /// may be later, are asked for.
    ///
    /// # Errors
    /// The rest of a record could not be read.
    fn copy(&self, records: &[u32], keep: &mut dyn FnMut(&[u8])) -> Result<(), BoxError>;
}

/// The records of a table that its owner keeps, such as a data frame. The copy of a record is only
/// its *serial*, as 8 little-endian bytes.
#[derive(Clone, Copy, Debug, Default)]
pub struct Numbered {
    /// How many rows of the table come before the block.
    pub earlier_rows: u64,
    /// The serial of the table's first row.
    pub first_serial: u64,
}

impl Records for Numbered {
    fn size(&self) -> usize {
        0
    }

    fn place(&self, record: usize) -> Place {
        Place::Row(self.earlier_rows + record as u64 + 1)
    }

    fn copy(&self, records: &[u32], keep: &mut dyn FnMut(&[u8])) -> Result<(), BoxError> {
        let first = self.first_serial + self.earlier_rows;
        records.iter().for_each(|&record| keep(&(first + u64::from(record)).to_le_bytes()));
        Ok(())
    }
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
