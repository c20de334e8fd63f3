//! Puts rows that come a little late back in time order.

use std::collections::BTreeMap;

use skyline_core::Tick;

use crate::batch::Batch;
use crate::error::Error;
use crate::rows::{Held, Rows};

#[derive(Clone, Debug, Default)]
pub(crate) struct Reorder {
    /// The rows that are held in case an earlier one still comes, keyed by time and then by arrival order.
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
        for (&row, held) in waiting.iter().zip(batch.hold(&waiting)?) {
            self.held.insert((batch.rows.times[row], self.taken + row as u64), held);
        }
        self.taken += batch.len() as u64;

        let mut ready = Vec::new();
        while let Some(first) = self.held.first_entry().filter(|it| Some(it.key().0) <= watermark) {
            ready.push(batch.len());
            batch.join(first.remove());
        }
        ready.extend(own);
        ready.sort_by_key(|&row| batch.time(row));
        let mut sorted = Rows::default();
        ready.into_iter().for_each(|row| sorted.push(batch.row(row), batch.rows.records[row]));
        batch.rows = sorted;
        Ok(())
    }
}
