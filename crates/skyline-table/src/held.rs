//! Rows that are kept out of their batch, to join a later one.

use skyline_core::Tick;

use crate::batch::{Batch, RowParts};
use crate::error::Error;
use crate::place::Place;
use crate::records::Record;

/// A row that owns its parts and its record.
#[derive(Clone, Debug)]
pub(crate) struct Held {
    pub(crate) values: Vec<f64>,
    pub(crate) time: Option<Tick>,
    pub(crate) expiry: Option<Tick>,
    pub(crate) group: Vec<u8>,
    pub(crate) key: Vec<u8>,
    pub(crate) arrives: Option<bool>,
    pub(crate) is_sought: Option<bool>,
    pub(crate) record: Record,
    pub(crate) place: Place,
}

impl Held {
    pub(crate) fn new(row: RowParts<'_>, record: Record, place: Place) -> Self {
        let RowParts { time, expiry, arrives, is_sought, .. } = row;
        let (values, group, key) = (row.values.into(), row.group.into(), row.key.into());
        Self { values, time, expiry, group, key, arrives, is_sought, record, place }
    }

    pub(crate) fn parts(&self) -> RowParts<'_> {
        let Self { ref values, time, expiry, ref group, ref key, arrives, is_sought, .. } = *self;
        RowParts { values, time, expiry, group, key, arrives, is_sought }
    }
}

impl Batch {
    /// Adds a row that was held.
    pub(crate) fn join(&mut self, held: Held) {
        let record = self.first_carried() + self.carried.len() as u32;
        self.rows.push(held.parts(), record);
        self.carried.push(held);
    }

    /// Copies some rows, in the order given.
    pub(crate) fn hold(&self, rows: &[usize]) -> Result<Vec<Held>, Error> {
        let hold = |(&row, record)| Held::new(self.row(row), record, self.place(row));
        Ok(rows.iter().zip(self.copy_records(rows)?).map(hold).collect())
    }
}
