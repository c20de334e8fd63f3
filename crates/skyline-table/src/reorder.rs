//! Puts rows that come a little late back in time order.

use std::collections::BTreeMap;

use skyline_core::Tick;

use crate::batch::{Batch, RowParts, Rows};
use crate::error::Error;
use crate::records::Record;

/// A row that is held back, in case an earlier one still comes.
#[derive(Clone, Debug)]
pub(crate) struct Held {
    /// The row's line or row number in its table.
    pub(crate) place: u64,
    pub(crate) values: Vec<f64>,
    pub(crate) expiry: Option<Tick>,
    pub(crate) group: Vec<u8>,
    pub(crate) key: Vec<u8>,
    pub(crate) arrives: Option<bool>,
    pub(crate) is_sought: Option<bool>,
    pub(crate) record: Record,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Reorder {
    /// The held rows, keyed by time and then by arrival order.
    pub(crate) held: BTreeMap<(Tick, u64), Held>,
    /// How many rows have been through `sort`. It numbers the rows in arrival order.
    pub(crate) taken: u64,
}

impl Reorder {
    /// Leaves in the batch the rows up to the watermark, in time order, including those held from
    /// earlier batches. Rows with equal times stay in arrival order. Later rows are held.
    pub(crate) fn sort(&mut self, batch: &mut Batch, watermark: Option<Tick>) -> Result<(), Error> {
        let (own, waiting): (Vec<usize>, Vec<usize>) =
            (0..batch.len()).partition(|&row| batch.time(row) <= watermark);
        for (&row, record) in waiting.iter().zip(batch.copy_records(&waiting)?) {
            let number = batch.rows.records[row] as usize;
            let place = batch.records.as_ref().map_or(0, |records| records.place(number).number());
            let RowParts { values, expiry, group, key, arrives, is_sought, .. } = batch.row(row);
            let held = Held {
                place,
                values: values.into(),
                expiry,
                group: group.into(),
                key: key.into(),
                arrives,
                is_sought,
                record,
            };
            self.held.insert((batch.rows.times[row], self.taken + row as u64), held);
        }
        self.taken += batch.len() as u64;

        let mut ready = Vec::new();
        while let Some(first) = self.held.first_entry().filter(|it| Some(it.key().0) <= watermark) {
            let ((time, _), Held { values, expiry, group, key, arrives, is_sought, record, .. }) =
                first.remove_entry();
            let row = RowParts {
                values: &values,
                time: Some(time),
                expiry,
                group: &group,
                key: &key,
                arrives,
                is_sought,
            };
            ready.push(batch.len());
            batch.rows.push(row, batch.first_carried() + batch.carried.len() as u32);
            batch.carried.push(record);
        }
        ready.extend(own);
        ready.sort_by_key(|&row| batch.time(row));
        let mut sorted = Rows::default();
        ready.into_iter().for_each(|row| sorted.push(batch.row(row), batch.rows.records[row]));
        batch.rows = sorted;
        Ok(())
    }
}
