//! Withdrawals that a caller asks for, where others come from a table's own rows.

use std::sync::Arc;

use skyline_core::{NEVER, Tick, Window};

use super::Intake;
use crate::batch::{Batch, RowParts, Rows};
use crate::decoder::Fault;
use crate::error::Error;
use crate::labels::Labels;
use crate::records::Records;

/// No row's group or key has this label, since it does not end as those do.
const NOBODY: &[u8] = b"?";

impl Intake {
    /// Moves the clock to a time less the lateness, unless a row has had that time or a later one. Only the time of the first record is read.
    ///
    /// # Errors
    /// The query has no time column or [may not advance](crate::Question::may_advance), or that field is no time.
    #[doc(hidden)]
    pub fn advance(&mut self, records: &Arc<impl Records>) -> Result<Batch, Error> {
        let column = self
            .query()
            .time_column()
            .filter(|_| self.query().has_withdrawals())
            .ok_or(Error::NoTime)?;
        let time = self.decoder.arrival(records.field(0, column));
        let time = time.map_err(|problem| self.refusal(&**records, 0, Fault(column, problem)))?;
        if self.latest_time() >= Some(time) {
            return Ok(self.release(false));
        }
        self.gate.admit(time, records.place(0), self.query().question.lateness);
        let key = if self.query().question.key.is_empty() { &[] } else { NOBODY };
        self.withdraw(records, self.gate.watermark, [key].into_iter())
    }

    /// Takes out the live rows of some keys, at the latest time so far. Only the key's columns are read.
    ///
    /// # Errors
    /// The table could not give a record.
    #[doc(hidden)]
    pub fn remove(&mut self, records: &Arc<impl Records>) -> Result<Batch, Error> {
        let (mut keys, columns) = (Labels::default(), self.query().key_columns());
        if self.latest_time().is_some() || self.query().time_column().is_none() {
            (0..records.len()).for_each(|record| keys.read(&**records, record, columns.clone()));
        }
        self.withdraw(records, self.latest_time(), (0..keys.len()).map(|record| keys.get(record)))
    }

    fn latest_time(&self) -> Option<Tick> {
        self.gate.latest.map(|(time, _)| time)
    }

    fn withdraw<'a>(
        &mut self,
        records: &Arc<impl Records>,
        time: Option<Tick>,
        keys: impl Iterator<Item = &'a [u8]>,
    ) -> Result<Batch, Error> {
        let (query, mut rows) = (self.query(), Rows::default());
        let withdrawal = RowParts {
            values: &vec![0.0; query.relation.width()],
            time,
            expiry: (query.window == Window::PerRow).then_some(NEVER),
            group: if query.question.by.is_empty() { &[] } else { NOBODY },
            key: &[],
            arrives: Some(false),
            is_sought: query.sought().map(|_| false),
        };
        keys.zip(0..).for_each(|(key, record)| rows.push(RowParts { key, ..withdrawal }, record));
        self.in_order(self.batch(rows, Some(records.clone())))
    }
}
