//! From the records of one or more tables to batches of rows in time order.

mod waiting;
mod withdrawals;

use std::ops::Range;
use std::sync::Arc;

use skyline_core::{Column, Tick};
use skyline_text::{Cell, Notation, Style};

use crate::batch::{Batch, JournalEntry, Withdrawal};
use crate::block::Block;
use crate::counts::Counts;
use crate::decoded::{Decoded, Fault};
use crate::decoder::{Decoder, Draft};
use crate::error::{Error, FieldError};
use crate::gate::Gate;
use crate::header::Header;
use crate::numbers::{Numbers, Scale};
use crate::problem::Problem;
use crate::query::Query;
use crate::question::Doubtful;
use crate::records::Record;
use crate::reorder::Reorder;
use crate::rows::{Held, Rows};

/// The rows that are ready, and the error at the next record, if one was refused.
pub type Taken = (Batch, Result<(), Error>);

/// The first record that each rule left out, among the records that were last
/// [taken](Intake::take).
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Omissions {
    /// The first record that was skipped for a missing value.
    pub skipped: Option<FieldError>,
    /// The first record that was dropped because it came too late.
    pub dropped: Option<FieldError>,
    /// The first record that could not be read.
    pub bad: Option<FieldError>,
}

/// Turns records into rows: it makes values exact, applies the rules for missing values and late
/// rows, and remembers what it has learnt of how the table is written.
#[derive(Clone, Debug)]
pub struct Intake {
    pub(crate) decoder: Decoder,
    pub(crate) gate: Gate,
    /// The row whose time may be a stray, until the rows after it have come, and any such rows so far.
    pub(crate) waiting: Vec<Held>,
    pub(crate) reorder: Reorder,
    pub(crate) counts: Counts,
    /// The query's columns, as the current table spells them.
    pub(crate) names: Arc<[String]>,
    table: Option<usize>,
    omissions: Omissions,
    keeps_journal: bool,
}

impl Intake {
    /// An intake that has seen no table.
    pub fn new(query: &Query) -> Self {
        Self {
            decoder: Decoder::new(query),
            gate: Gate::new(query),
            waiting: Vec::new(),
            reorder: Reorder::default(),
            counts: Counts::default(),
            names: query.names().map(|(name, _)| name.into()).collect(),
            table: None,
            omissions: Omissions::default(),
            keeps_journal: false,
        }
    }

    /// Starts on a table, and returns the position in its header of each of [`Query::names`]. Each
    /// table has its own notation, but a column must keep the unit and kind that it had in earlier
    /// tables.
    ///
    /// # Errors
    /// The table lacks a column, or the query names one of its columns in two ways that disagree.
    pub fn begin(&mut self, header: &Header, notation: Notation) -> Result<Vec<usize>, Error> {
        let positions = self.query().locate(header)?;
        self.names = positions.iter().map(|&position| header.names()[position].clone()).collect();
        self.decoder.learnt.notation = notation;
        self.decoder.locate_filters(&positions);
        self.begin_alike();
        Ok(positions)
    }

    /// Starts on a table that has the header and the notation of the one before.
    pub fn begin_alike(&mut self) {
        self.table = Some(self.table.map_or(0, |table| table + 1));
        self.gate.begin_table();
    }

    /// Decodes a range of records, up to the first that is refused, and moves the range past those
    /// that were taken. The batch has the rows that are ready, whether or not a record was refused.
    pub fn take(&mut self, block: &Block, range: &mut Range<usize>, draft: Option<Draft>) -> Taken {
        for (numbers, column) in self.decoder.learnt.numbers.iter_mut().zip(&*block.columns) {
            numbers.has_short_floats |= column.is_of_short_floats();
        }
        let (start, mut batch) = (range.start, self.batch(Some(block.clone())));
        let later: Vec<Tick> = match self.waiting.is_empty() {
            true => Vec::new(),
            false => self.decoder.times_from(block, start).take(2).collect(),
        };
        if let Err(refusal) = self.settle(&later, &mut batch) {
            return self.deliver(batch, Err(refusal));
        }
        let mut decoded = Decoded {
            first_waiting: (!self.waiting.is_empty()).then_some(batch.len()),
            rows: std::mem::take(&mut batch.rows),
            ..Decoded::default()
        };
        let is_all_new = decoded.rows.records.is_empty() && self.waiting.is_empty();
        let (draft, mut outcome) =
            (draft.filter(|_| is_all_new && *range == (0..block.len())), Ok(()));
        if let Some(draft) = draft.filter(|draft| self.admits(draft, block)) {
            (decoded, range.start) = (draft.decoded, range.end);
        } else {
            outcome = self.decoder.decode(block, range, Some(&mut self.gate), &mut decoded);
        }
        self.counts.add(Counts { read: (range.start - start) as u64, ..decoded.counts });
        let describe = |(record, fault)| self.describe(block, record, fault);
        let [skipped, dropped, bad] =
            [decoded.skipped, decoded.dropped, decoded.bad].map(|first| first.map(describe));
        self.omissions =
            Omissions { skipped, dropped: self.omissions.dropped.take().or(dropped), bad };

        let outcome = outcome.map_err(|fault| self.describe(block, range.start, fault).into());
        batch.rows = decoded.rows;
        let held =
            decoded.first_waiting.map_or(Ok(()), |first| self.keep_waiting(&mut batch, first));
        self.deliver(batch, held.and(outcome))
    }

    fn describe(&self, block: &Block, record: usize, Fault(column, problem): Fault) -> FieldError {
        let value = block.field(record, column).to_string();
        let dashes = value.trim().trim_matches(':');
        let is_rule =
            value.trim().len() >= 3 && !dashes.is_empty() && dashes.bytes().all(|it| it == b'-');
        // A Markdown rule comes before any value. Further down, dashes are more likely to mark a
        // missing value.
        let is_markdown = is_rule
            && problem.is_bad()
            && self.decoder.learnt.numbers[..self.query().criteria.len()]
                .iter()
                .all(|it| it.origin.is_none());
        let problem = match block.records.doubt(record) {
            _ if is_markdown => Problem::MarkdownRule,
            Some(doubt) if problem.is_bad() => Problem::InDoubtful(doubt.lookalike),
            _ => problem,
        };
        FieldError {
            table: self.table.unwrap_or(0),
            place: block.records.place(record),
            column: self.names[column].clone(),
            value,
            problem,
        }
    }

    /// Whether a draft holds what decoding its records now would give. If so, the gate moves on
    /// past the draft's times.
    fn admits(&mut self, draft: &Draft, block: &Block) -> bool {
        if draft.assumed != self.decoder.learnt {
            return false;
        }
        let (rows, mut gate) = (&draft.decoded.rows, self.gate);
        for (&time, &record) in rows.times.iter().zip(&rows.records) {
            if !gate.is_ordinary(time) {
                return false;
            }
            gate.admit(time, block.records.place(record as usize));
        }
        self.gate = gate;
        true
    }

    /// Ends the input, and releases every row that is held or waiting.
    pub fn finish(&mut self) -> Taken {
        let (mut batch, present) = (self.batch(None), self.gate.present.replace(Tick::MAX));
        let outcome = self.settle(&[], &mut batch);
        self.gate.present = present;
        if self.query().question.lateness > 0 {
            self.gate.close();
        }
        self.deliver(batch, outcome)
    }

    /// Says what time it is, in nanoseconds since 1970, for a live input whose rows must be answered
    /// at once. Only a row that is dated later then waits for the next row, to show whether its
    /// time is a stray. With `None`, as at first, any row that leaps ahead may wait.
    pub fn set_present(&mut self, now: Option<Tick>) {
        self.gate.present = now;
    }

    /// From now on, each batch comes with an [entry](Batch::take_journal_entry) for a journal.
    pub fn keep_journal(&mut self) {
        self.keeps_journal = true;
    }

    /// A batch with no rows yet.
    pub(crate) fn batch(&self, block: Option<Block>) -> Batch {
        Batch {
            rows: Rows::default(),
            withdrawals: Vec::new(),
            query: self.decoder.query.clone(),
            learnt: self.decoder.learnt.clone(),
            table: self.table.unwrap_or(0),
            block,
            carried: Vec::new(),
            journal_entry: JournalEntry::default(),
        }
    }

    fn deliver(&mut self, batch: Batch, outcome: Result<(), Error>) -> Taken {
        match self.put_in_order(batch, false) {
            Ok(batch) => (batch, outcome),
            Err(error) => (self.batch(None), Err(error)),
        }
    }

    /// The last step of every batch, once the gate has passed its rows. If it `moves_clock`, the
    /// batch ends by moving the skyline's clock to the watermark.
    pub(crate) fn put_in_order(
        &mut self,
        mut batch: Batch,
        moves_clock: bool,
    ) -> Result<Batch, Error> {
        if self.keeps_journal {
            batch.journal_entry = self.journal_entry(&batch, moves_clock)?;
        }
        batch.learnt.copy_from(&self.decoder.learnt);
        if self.query().question.lateness > 0 {
            self.reorder.sort(&mut batch, self.gate.watermark)?;
        }
        batch.set_withdrawals_aside();
        let clock = Withdrawal { after: batch.len(), time: self.gate.watermark, key: [].into() };
        batch.withdrawals.extend(moves_clock.then_some(clock));
        Ok(batch)
    }

    /// A batch with no new rows, for when a table gives none.
    pub fn idle(&mut self) -> Taken {
        self.deliver(self.batch(None), Ok(()))
    }

    /// Searches records for a value that settles more of the notation, and returns whether it found
    /// one. The records are not taken as rows. Use this to look ahead when a value is ambiguous.
    pub fn study(&mut self, block: &Block) -> bool {
        let before = self.notation();
        (0..block.len()).any(|record| {
            self.decoder.study(block, record);
            self.notation() != before
        })
    }

    /// Measures dates and big integers from zero, not from a column's first value. Call it before
    /// any record is taken, if the values will be compared with those of another intake.
    pub fn measure_from_zero(&mut self) {
        self.decoder.learnt.numbers.iter_mut().for_each(Numbers::measure_from_zero);
    }

    /// The names of the columns that make a group, as the current table spells them.
    pub fn group_columns(&self) -> &[String] {
        &self.names[self.query().group_columns()]
    }

    /// The query for which this intake decodes records.
    pub fn query(&self) -> &Query {
        &self.decoder.query
    }

    /// What has been learnt so far, for [drafts](Decoder::draft) on other threads.
    pub fn decoder(&self) -> &Decoder {
        &self.decoder
    }

    /// The current table's notation, as far as it is settled.
    pub fn notation(&self) -> Notation {
        self.decoder.learnt.notation
    }

    /// How the table writes its times, once a row has shown that.
    pub fn time_style(&self) -> Option<Style> {
        self.decoder.learnt.time_style
    }

    /// What has become of the records so far.
    pub fn counts(&self) -> Counts {
        self.counts
    }

    /// What the last call of [`take`](Self::take) left out.
    pub fn omissions(&self) -> &Omissions {
        &self.omissions
    }

    /// How many rows are held back, in case earlier ones come or their time is a stray.
    pub fn held(&self) -> usize {
        self.reorder.held.len() + self.waiting.len()
    }

    pub(crate) fn held_rows(&mut self) -> impl Iterator<Item = &mut Held> {
        self.reorder.held.values_mut().chain(&mut self.waiting)
    }

    /// Applies the query's rule for doubtful rows to the held rows, which an earlier run may have taken
    /// under another rule.
    pub(crate) fn judge_held_doubts(&mut self) {
        let rule = self.query().question.doubtful;
        if rule == Doubtful::Keep {
            self.held_rows().for_each(|held| held.record.doubt = None);
        } else if rule == Doubtful::Skip {
            self.reorder.held.retain(|_, held| held.record.doubt.is_none());
            self.waiting.retain(|held| held.record.doubt.is_none());
        }
    }

    /// The records of the rows that are held back, leaving out withdrawals.
    pub fn held_records(&self) -> impl Iterator<Item = &Record> {
        let held = self.reorder.held.values().chain(&self.waiting);
        held.filter(|held| held.arrives != Some(false)).map(|held| &held.record)
    }

    /// Checks that one of the relation's columns holds ordinary numbers, as far as the records so
    /// far show. Categories are held as ranks, and dates and big integers as offsets, so those are
    /// refused. `wanted` names what needs the numbers, for the message.
    ///
    /// # Errors
    /// The column holds something else.
    pub fn check_numbers(&self, column: usize, wanted: &'static str) -> Result<(), Error> {
        let origin = self.decoder.learnt.numbers[column].origin;
        let found = match (&self.query().criteria[column].column, origin) {
            (Column::Order(_), _) => "categories",
            (_, Some(Cell::Date(_))) => "dates",
            (_, Some(Cell::BigInteger(_))) => "integers of over 15 digits",
            _ => return Ok(()),
        };
        Err(self.query().not_numbers(column, wanted, found))
    }

    pub(crate) fn check_no_dates(&self, wanted: &'static str) -> Result<(), Error> {
        match self.decoder.learnt.numbers.iter().position(Numbers::holds_dates) {
            Some(column) => Err(self.query().not_numbers(column, wanted, "dates")),
            None => Ok(()),
        }
    }

    /// What the values of one of the relation's columns stand for, as far as the records so far show.
    pub fn scale(&self, column: usize) -> Scale {
        self.decoder.learnt.numbers[column].scale()
    }

    /// A value of one of the relation's columns, as filters and choices take it: a 32-bit float counts as the
    /// digits that it prints as.
    pub fn as_printed(&self, column: usize, value: f64) -> f64 {
        self.decoder.learnt.numbers[column].as_printed(value)
    }

    /// A short label for a value of one of the relation's columns, in the table's own terms.
    pub fn label(&self, column: usize, value: f64) -> String {
        self.decoder.learnt.numbers[column].label(value)
    }
}
