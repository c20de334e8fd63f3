//! Withdrawals that a caller asks for directly, as opposed to those that a table's records cause.

use skyline_core::{NEVER, Tick, Window};

use super::{Intake, Taken};
use crate::batch::Batch;
use crate::block::Block;
use crate::decoded::Fault;
use crate::error::Error;
use crate::labels::Labels;
use crate::rows::RowParts;

impl Intake {
    /// Advances to a time, in nanoseconds since 1970, without a row. The skyline's clock moves to
    /// that time less the lateness, so rows expire and held rows are released. The call does
    /// nothing if the time has already passed, or if no row has yet shown how the table writes its
    /// times.
    pub fn advance(&mut self, time: Tick) -> Taken {
        let (mut batch, present) = (self.batch(None), self.gate.present.replace(time));
        let outcome = self.settle(&[], &mut batch);
        self.gate.present = present;
        // While the very first row waits, nothing is live, and the clock would only make the row
        // after it late.
        let has_begun = self.latest_time().is_some() || self.waiting.is_empty();
        let is_new = has_begun && self.time_style().is_some() && self.latest_time() <= Some(time);
        if is_new {
            self.gate.advance(time);
        }
        (self.put_in_order(batch, is_new).expect("the batch has only its carried records"), outcome)
    }

    /// As [`advance`](Self::advance), to the time of the first of a block's records. No other field is
    /// read.
    ///
    /// # Errors
    /// The query has no time column, or the record's field there is not a valid time.
    pub fn advance_to_record(&mut self, block: &Block) -> Result<Batch, Error> {
        let column = self.query().time_column().ok_or(Error::NoTime)?;
        let time = self.decoder.arrival(block.field(0, column));
        let time = time.map_err(|problem| self.describe(block, 0, Fault(column, problem)))?;
        let (batch, outcome) = self.advance(time);
        outcome.map(|()| batch)
    }

    /// Removes the live rows that have the keys of a block's records, at the latest time so far. Only the
    /// key's columns are read.
    ///
    /// # Errors
    /// The table could not give a record.
    pub fn remove(&mut self, block: &Block) -> Result<Batch, Error> {
        let (mut keys, columns) = (Labels::default(), self.query().key_columns());
        (0..block.len()).for_each(|record| keys.read(&block.columns[columns.clone()], record));
        self.waiting.retain(|row| (0..keys.len()).all(|record| keys.get(record) != row.key));
        if self.latest_time().is_none() && self.query().time_column().is_some() {
            keys = Labels::default();
        }
        let (query, mut batch) = (self.query(), self.batch(Some(block.clone())));
        let withdrawal = RowParts {
            values: &vec![0.0; query.width()],
            time: self.latest_time(),
            expiry: (query.window == Window::PerRow).then_some(NEVER),
            group: &[],
            key: &[],
            arrives: Some(false),
            is_sought: query.seeks().then_some(false),
        };
        for record in 0..keys.len() {
            batch.rows.push(RowParts { key: keys.get(record), ..withdrawal }, record as u32);
        }
        self.put_in_order(batch, false)
    }

    fn latest_time(&self) -> Option<Tick> {
        self.gate.latest.map(|(time, _)| time)
    }
}
