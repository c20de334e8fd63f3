//! Rows that wait at the end of their records, until later rows show whether a time is a stray.

use skyline_core::Tick;

use super::{Intake, Omissions};
use crate::batch::Batch;
use crate::error::{Error, FieldError};
use crate::gate::Verdict;
use crate::problem::Problem;
use crate::question::Late;

impl Intake {
    /// Takes the rows from `first` on out of a batch, to wait.
    pub(super) fn keep_waiting(&mut self, batch: &mut Batch, first: usize) -> Result<(), Error> {
        self.waiting.extend(batch.hold(&Vec::from_iter(first..batch.len()))?);
        *batch = batch.part(0..first, &[]);
        Ok(())
    }

    /// Judges the waiting rows by the times that come `later`, and adds those that pass to `batch`.
    /// A row that is refused is gone, even if that is an error.
    pub(super) fn settle(&mut self, later: &[Tick], batch: &mut Batch) -> Result<(), Error> {
        self.omissions = Omissions::default();
        while let Some((row, others)) = self.waiting.split_first() {
            let (place, time) = (row.place, row.time.unwrap_or_default());
            let others = others.iter().filter_map(|row| row.time);
            let verdict = self.gate.judge(time, place, others.chain(later.iter().copied()));
            if verdict == Verdict::Wait {
                break;
            }
            let row = self.waiting.remove(0);
            let Verdict::Refuse(problem) = verdict else {
                self.gate.admit(time, place);
                batch.join(row);
                continue;
            };
            if row.arrives == Some(false) && row.key.is_empty() {
                // The row would only have moved the clock.
                continue;
            }
            let refusal = FieldError {
                table: row.record.table,
                place,
                column: self.names[self.query().group_columns().end].clone(),
                value: self.time_style().map(|style| style.format(time)).unwrap_or_default(),
                problem,
            };
            if self.query().question.late == Late::Error {
                return Err(refusal.into());
            }
            self.counts.dropped += 1;
            self.counts.strays += u64::from(refusal.problem == Problem::Stray);
            self.omissions.dropped.get_or_insert(refusal);
        }
        Ok(())
    }

    /// Forgets the first waiting row, if `error` refuses it. A caller that goes back to a copy of the
    /// intake after an error must call this on the copy, or a stray would fail every later call.
    pub fn forget_refused(&mut self, error: &Error) {
        let Error::Field(field) = error else { return };
        self.waiting.retain(|row| (row.place, row.record.table) != (field.place, field.table));
    }
}
