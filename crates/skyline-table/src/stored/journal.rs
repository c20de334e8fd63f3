//! Batches as bytes, for an input that cannot be read again.

use super::{append, stored_row, v3};
use crate::batch::{Batch, JournalEntry};
use crate::error::Error;
use crate::intake::Intake;
use crate::question::Doubtful;

impl Intake {
    pub(crate) fn journal_entry(
        &self,
        batch: &Batch,
        moves_clock: bool,
    ) -> Result<JournalEntry, Error> {
        let records = batch.copy_records(&Vec::from_iter(0..batch.len()))?;
        let rows = (0..).zip(&records).map(|(row, record)| stored_row(batch.row(row), record));
        let entry = v3::Entry { state: self.state(), rows: rows.collect(), moves_clock };
        Ok(JournalEntry {
            bytes: append(Vec::new(), &entry),
            is_tick: batch.block.is_none() && batch.is_empty(),
        })
    }

    /// Makes a batch again from its [entry](JournalEntry), under the query's present rule for
    /// doubtful rows. If `entry` is not an entry of this query, the result is `None`, and the intake
    /// must not be used.
    pub fn replay(&mut self, entry: &[u8]) -> Option<Batch> {
        let v3::Entry { state, rows, moves_clock } = postcard::from_bytes(entry).ok()?;
        self.restore_state(state)?;
        let (mut batch, rule) = (self.batch(None), self.query().question.doubtful);
        if !self.waiting.is_empty() {
            self.judge_held_doubts();
        }
        for row in rows {
            let mut row = self.query().restored_row(row)?;
            row.record.doubt.take_if(|_| rule == Doubtful::Keep);
            if row.record.doubt.is_none() || rule != Doubtful::Skip {
                batch.join(row);
            }
        }
        self.put_in_order(batch, moves_clock).ok()
    }
}
