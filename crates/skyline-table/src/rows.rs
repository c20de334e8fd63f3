//! The parts of rows that a query reads: of many rows, of one, and of one that is held for a later batch.

use std::sync::OnceLock;

use skyline_core::Tick;

use crate::labels::Labels;
use crate::place::Place;
use crate::records::Record;

/// The parts of rows that a query reads. A list is empty if the query has no use for it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Rows {
    pub(crate) values: Vec<f64>,
    pub(crate) times: Vec<Tick>,
    pub(crate) expiries: Vec<Tick>,
    /// The groups are spelled only if they are asked for, since a search at rest needs only their codes.
    pub(crate) groups: OnceLock<Labels>,
    pub(crate) keys: Labels,
    /// Whether each row is an arrival. The other rows are withdrawals, which travel among the
    /// arrivals until all are in time order.
    pub(crate) arrives: Vec<bool>,
    /// Whether each row is one that the query [asks about](crate::Pick::Why).
    pub(crate) is_sought: Vec<bool>,
    /// The index of each row's record. Indices past the batch's own records refer to
    /// `Batch::carried`.
    pub(crate) records: Vec<u32>,
}

/// One row of a [`Rows`].
#[derive(Clone, Copy, Debug)]
pub(crate) struct RowParts<'a> {
    pub(crate) values: &'a [f64],
    pub(crate) time: Option<Tick>,
    pub(crate) expiry: Option<Tick>,
    pub(crate) group: &'a [u8],
    pub(crate) key: &'a [u8],
    pub(crate) arrives: Option<bool>,
    pub(crate) is_sought: Option<bool>,
}

impl Rows {
    pub(crate) fn push(&mut self, row: RowParts<'_>, record: u32) {
        self.values.extend_from_slice(row.values);
        self.times.extend(row.time);
        self.expiries.extend(row.expiry);
        self.groups.take();
        self.keys.push(row.key);
        self.arrives.extend(row.arrives);
        self.is_sought.extend(row.is_sought);
        self.records.push(record);
    }
}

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
