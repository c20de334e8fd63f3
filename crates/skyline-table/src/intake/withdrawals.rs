//! Withdrawals that a caller asks for directly, as opposed to those that a table's records cause.

use std::sync::Arc;

use skyline_core::{NEVER, Tick, Window};

use super::Intake;
use crate::batch::{Batch, RowParts, Rows, Withdrawal};
use crate::decoded::Fault;
use crate::error::Error;
use crate::labels::Labels;
use crate::records::Records;

/// The group label of a removal. No real group has it, since it lacks the end-of-field byte.
const NOBODY: &[u8] = b"?";

impl Intake {
    /// Advances to a time, in nanoseconds since 1970, without a row. The skyline's clock moves to
    /// that time less the lateness, so rows expire and held rows are released. The call does
    /// nothing if the time has already passed, or if no row has yet shown how the table writes its
    /// times.
    pub fn advance(&mut self, time: Tick) -> Batch {
        let is_new = self.decoder.learnt.time_style.is_some() && self.latest_time() <= Some(time);
        if is_new {
            self.gate.advance(time, self.query().question.lateness);
        }
        let mut batch = self.release(false);
        let clock = Withdrawal { after: batch.len(), time: self.gate.watermark, key: [].into() };
        batch.withdrawals.extend(is_new.then_some(clock));
        batch
    }

    /// As [`advance`](Self::advance), to the time of the first of `records`. No other field is
    /// read.
    ///
    /// # Errors
    /// The query has no time column, or the record's field there is not a valid time.
    #[doc(hidden)]
    pub fn advance_to_record(&mut self, records: &impl Records) -> Result<Batch, Error> {
        let column = self.query().time_column().ok_or(Error::NoTime)?;
        let time = self.decoder.arrival(records.field(0, column));
        let time = time.map_err(|problem| self.describe(records, 0, Fault(column, problem)))?;
        Ok(self.advance(time))
    }

    /// Removes the live rows that have the keys of `records`, at the latest time so far. Only the
    /// key's columns are read.
    ///
    /// # Errors
    /// The table could not give a record.
    #[doc(hidden)]
    pub fn remove(&mut self, records: &Arc<impl Records>) -> Result<Batch, Error> {
        let (mut keys, columns) = (Labels::default(), self.query().key_columns());
        if self.latest_time().is_some() || self.query().time_column().is_none() {
            (0..records.len()).for_each(|record| keys.read(&**records, record, columns.clone()));
        }
        let (query, mut rows) = (self.query(), Rows::default());
        let withdrawal = RowParts {
            values: &vec![0.0; query.relation.width()],
            time: self.latest_time(),
            expiry: (query.window == Window::PerRow).then_some(NEVER),
            group: if query.question.by.is_empty() { &[] } else { NOBODY },
            key: &[],
            arrives: Some(false),
            is_sought: query.sought().map(|_| false),
        };
        for record in 0..keys.len() {
            rows.push(RowParts { key: keys.get(record), ..withdrawal }, record as u32);
        }
        self.in_order(self.batch(rows, Some(records.clone())))
    }

    fn latest_time(&self) -> Option<Tick> {
        self.gate.latest.map(|(time, _)| time)
    }
}
