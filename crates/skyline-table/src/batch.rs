//! Accepted rows on their way to an algorithm.

use std::fmt;
use std::mem::take;
use std::ops::Range;
use std::sync::Arc;

use skyline_core::Tick;
use skyline_text::Style;

use crate::block::Block;
use crate::column::Column;
use crate::error::Error;
use crate::labels::Labels;
use crate::learnt::Learnt;
use crate::place::Place;
use crate::query::Query;
use crate::records::Record;
use crate::rows::{Held, RowParts, Rows};

/// The bytes that any batch is reckoned to take besides its rows. They matter on a slow pipe, where
/// a batch may have only one row.
const OVERHEAD: usize = 512;

/// A record that adds no row, but moves the clock or removes the live row of its key.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Withdrawal {
    /// How many rows of the batch come before the withdrawal.
    pub after: usize,
    /// The withdrawal's time in nanoseconds, if the query has a time column.
    pub time: Option<Tick>,
    /// The key whose live row is removed. It is empty if the withdrawal only moves the clock.
    pub key: Box<[u8]>,
}

/// What one batch did to an [`Intake`](crate::Intake). A saved intake and the entries since then give the same
/// batches again.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct JournalEntry {
    /// What [`Intake::replay`](crate::Intake::replay) takes. Later versions will still read the bytes.
    pub bytes: Vec<u8>,
    /// Whether the batch only moved the clock. The next such entry can then take this one's place.
    pub is_tick: bool,
}

/// Accepted rows in time order, with the records that they came from. Rows count from 0.
pub struct Batch {
    pub(crate) rows: Rows,
    pub(crate) withdrawals: Vec<Withdrawal>,
    pub(crate) query: Arc<Query>,
    /// What was known of the table when the batch was complete.
    pub(crate) learnt: Learnt,
    pub(crate) table: usize,
    pub(crate) block: Option<Block>,
    /// The rows that were held back from earlier batches.
    pub(crate) carried: Vec<Held>,
    pub(crate) journal_entry: JournalEntry,
}

impl Batch {
    /// The number of rows.
    pub fn len(&self) -> usize {
        self.rows.records.len()
    }

    /// Whether the batch has no rows. An empty batch may still have withdrawals.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// A row's values, one for each column of the query's relation.
    #[inline]
    pub fn values(&self, row: usize) -> &[f64] {
        &self.rows.values[row * self.query.width()..][..self.query.relation.width()]
    }

    /// A row's values, and then its constraints.
    #[inline]
    fn all_values(&self, row: usize) -> &[f64] {
        &self.rows.values[row * self.query.width()..][..self.query.width()]
    }

    /// A row's [violation](skyline_core::violation). It is 0 if the query has no constraints.
    #[inline]
    pub fn violation(&self, row: usize) -> f64 {
        match self.query.has_constraints() {
            true => skyline_core::violation(&self.all_values(row)[self.query.relation.width()..]),
            false => 0.0,
        }
    }

    /// A row's time in nanoseconds, if the query has a time column.
    #[inline]
    pub fn time(&self, row: usize) -> Option<Tick> {
        self.rows.times.get(row).copied()
    }

    /// A row's own expiry, which may be `NEVER`, if the query has an expiry column.
    #[inline]
    pub fn until(&self, row: usize) -> Option<Tick> {
        self.rows.expiries.get(row).copied()
    }

    /// The key of a row's group. It is empty only if the query has no groups.
    #[inline]
    pub fn group(&self, row: usize) -> &[u8] {
        self.groups().get(row)
    }

    #[inline]
    fn groups(&self) -> &Labels {
        self.rows.groups.get_or_init(|| {
            let (mut labels, columns) = (Labels::default(), self.group_columns());
            let has_groups = !self.query.question.by.is_empty();
            for &record in self.rows.records.iter().take_while(|_| has_groups) {
                match self.held(record) {
                    Some(held) => labels.push(&held.group),
                    None => labels.read(columns, record as usize),
                }
            }
            labels
        })
    }

    pub(crate) fn group_columns(&self) -> &[Column] {
        let columns = self.block.as_ref().map(|it| &it.columns);
        columns.and_then(|it| it.get(self.query.group_columns())).unwrap_or_default()
    }

    /// Where a row's record is in its table.
    #[inline]
    pub(crate) fn place(&self, row: usize) -> Place {
        let record = self.rows.records[row];
        match &self.block {
            Some(block) if (record as usize) < block.len => block.records.place(record as usize),
            _ => self.carried[(record - self.first_carried()) as usize].place,
        }
    }

    /// Fails if a row's record is doubtful.
    pub(crate) fn check_doubt(&self, row: usize) -> Result<(), Error> {
        let record = self.rows.records[row];
        match (self.held(record), &self.block) {
            (Some(held), _) => held.record.check(),
            (None, Some(block)) if block.records.doubt(record as usize).is_some() => {
                self.copy_records(&[row])?[0].check()
            }
            _ => Ok(()),
        }
    }

    fn held(&self, record: u32) -> Option<&Held> {
        record.checked_sub(self.first_carried()).map(|number| &self.carried[number as usize])
    }

    /// Frees all but what it takes to copy the records, and the values and groups if they are `kept`.
    pub(crate) fn strip(&mut self, keeps_values: bool) {
        if keeps_values {
            self.groups();
        } else {
            let (records, values) = (take(&mut self.rows.records), take(&mut self.rows.values));
            // A row's violation comes from its values.
            let values = if self.query.has_constraints() { values } else { Vec::new() };
            self.rows = Rows { records, values, ..Rows::default() };
        }
        (self.withdrawals, self.journal_entry) = Default::default();
        self.block.iter_mut().for_each(|block| block.columns = Arc::default());
    }

    /// A row's own key. It is empty only if the query has no keys.
    #[inline]
    pub fn key(&self, row: usize) -> &[u8] {
        self.rows.keys.get(row)
    }

    /// The batch's withdrawals, in order. A withdrawal with no key is listed only if it comes last,
    /// since whatever follows would move the clock anyway.
    pub fn withdrawals(&self) -> &[Withdrawal] {
        &self.withdrawals
    }

    /// The whole batch in order: each stretch of rows, with the withdrawal that ends it, if any.
    pub(crate) fn stretches(&self) -> impl Iterator<Item = (Range<usize>, Option<&Withdrawal>)> {
        self.withdrawals.iter().map(Some).chain([None]).scan(0, |start, withdrawal| {
            let end = withdrawal.map_or(self.len(), |withdrawal| withdrawal.after);
            Some((std::mem::replace(start, end)..end, withdrawal))
        })
    }

    /// Takes what [`Intake::replay`](crate::Intake::replay) needs to make this batch again. The
    /// entry is empty unless the intake [keeps a journal](crate::Intake::keep_journal).
    pub fn take_journal_entry(&mut self) -> JournalEntry {
        take(&mut self.journal_entry)
    }

    /// How the table writes its times, once a row has shown that.
    pub fn time_style(&self) -> Option<Style> {
        self.learnt.time_style
    }

    /// Roughly the bytes needed to hold the batch, or to copy all its records if that is more.
    pub fn size(&self) -> usize {
        let Rows { values, times, expiries, groups, keys, records, .. } = &self.rows;
        let words = values.capacity() + times.len() + expiries.len();
        let carried: usize = self.carried.iter().map(|held| held.record.bytes.len()).sum();
        let own = self.block.as_ref().map_or(0, |block| block.records.size());
        let labels = groups.get().map_or(0, Labels::size) + keys.size();
        OVERHEAD + 8 * words + labels + 4 * records.len() + carried + own
    }

    /// Copies the records of `rows`, in the order given. No row may be listed twice.
    ///
    /// # Errors
    /// The table could not supply the records.
    pub fn copy_records(&self, rows: &[usize]) -> Result<Vec<Record>, Error> {
        let mut copies = vec![Record::default(); rows.len()];
        let mut wanted: Vec<(u32, usize)> =
            rows.iter().map(|&row| self.rows.records[row]).zip(0..).collect();
        wanted.sort_unstable();
        let first_carried = self.first_carried();
        let (own, carried) = wanted.split_at(wanted.partition_point(|it| it.0 < first_carried));
        if let Some(Block { records, .. }) = self.block.as_ref().filter(|_| !own.is_empty()) {
            let (numbers, places): (Vec<u32>, Vec<usize>) = own.iter().copied().unzip();
            let mut places = places.into_iter().zip(&numbers);
            let mut keep = |bytes: &[u8]| {
                if let Some((place, &number)) = places.next() {
                    let doubt = records.doubt(number as usize).map(Box::new);
                    copies[place] = Record { table: self.table, bytes: bytes.into(), doubt };
                }
            };
            records.copy(&numbers, &mut keep).map_err(Error::Records)?;
        }
        for &(number, place) in carried {
            copies[place] = self.carried[(number - first_carried) as usize].record.clone();
        }
        Ok(copies)
    }

    pub(crate) fn first_carried(&self) -> u32 {
        self.block.as_ref().map_or(0, |block| block.len as u32)
    }

    pub(crate) fn row(&self, row: usize) -> RowParts<'_> {
        let (time, expiry) = (self.time(row), self.until(row));
        let (group, key, arrives) =
            (self.group(row), self.key(row), self.rows.arrives.get(row).copied());
        let is_sought = self.rows.is_sought.get(row).copied();
        RowParts { values: self.all_values(row), time, expiry, group, key, arrives, is_sought }
    }

    /// A range of the rows as a batch of their own, given the withdrawals that lie among them.
    pub(crate) fn part(&self, rows: Range<usize>, withdrawals: &[Withdrawal]) -> Self {
        let (mut own, mut carried, first_carried) =
            (Rows::default(), Vec::new(), self.first_carried());
        for row in rows.clone() {
            let mut record = self.rows.records[row];
            if let Some(number) = record.checked_sub(first_carried) {
                record = first_carried + carried.len() as u32;
                carried.push(self.carried[number as usize].clone());
            }
            own.push(self.row(row), record);
        }
        let moved = |it: &Withdrawal| Withdrawal { after: it.after - rows.start, ..it.clone() };
        Self {
            rows: own,
            withdrawals: withdrawals.iter().map(moved).collect(),
            query: self.query.clone(),
            learnt: self.learnt.clone(),
            block: self.block.clone(),
            carried,
            journal_entry: JournalEntry::default(),
            ..*self
        }
    }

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

    /// Moves the withdrawals from among the rows to their own list.
    pub(crate) fn set_withdrawals_aside(&mut self) {
        if self.rows.arrives.iter().fold(true, |all, &arrives| all & arrives) {
            return;
        }
        let (mut arrivals, mut withdrawals) = (Rows::default(), Vec::new());
        for number in 0..self.len() {
            let row @ RowParts { time, key, .. } = self.row(number);
            if row.arrives == Some(true) {
                arrivals.push(row, self.rows.records[number]);
            } else if !key.is_empty() || number + 1 == self.len() {
                let after = arrivals.records.len();
                withdrawals.push(Withdrawal { after, time, key: key.into() });
            }
        }
        (self.rows, self.withdrawals) = (arrivals, withdrawals);
    }
}

impl fmt::Debug for Batch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Batch({} rows)", self.len())
    }
}
