//! Accepted rows on their way to an algorithm.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use skyline_core::{Change, Skyline, Tick, Window};

use crate::error::Error;
use crate::records::{Record, Records};
use crate::time::Style;

/// What a batch costs even with one row, as it has on a slow pipe.
const OVERHEAD: usize = 512;

/// The parts of rows that a query reads. A list is empty if the query has no use for it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Rows {
    pub(crate) values: Vec<f64>,
    pub(crate) times: Vec<Tick>,
    pub(crate) expiries: Vec<Tick>,
    /// The keys of the rows' groups, end to end.
    pub(crate) group_bytes: Vec<u8>,
    pub(crate) group_ends: Vec<usize>,
    /// The number of each row's record. Those past the batch's own records are carried ones.
    pub(crate) records: Vec<u32>,
}

/// One of [`Rows`].
#[derive(Clone, Copy, Debug)]
pub(crate) struct RowParts<'a> {
    pub(crate) values: &'a [f64],
    pub(crate) time: Option<Tick>,
    pub(crate) expiry: Option<Tick>,
    pub(crate) group: &'a [u8],
}

impl Rows {
    pub(crate) fn push(&mut self, row: RowParts<'_>, record: u32) {
        self.values.extend_from_slice(row.values);
        self.times.extend(row.time);
        self.expiries.extend(row.expiry);
        if !row.group.is_empty() {
            self.group_bytes.extend_from_slice(row.group);
            self.group_ends.push(self.group_bytes.len());
        }
        self.records.push(record);
    }
}

/// Accepted rows in time order, with the records that they came from. Rows count from 0.
pub struct Batch {
    pub(crate) rows: Rows,
    pub(crate) width: usize,
    pub(crate) time_style: Option<Style>,
    pub(crate) table: usize,
    pub(crate) records: Option<Arc<dyn Records>>,
    /// The records of rows that were held back from earlier batches.
    pub(crate) carried: Vec<Record>,
}

impl Batch {
    /// The number of rows.
    pub fn len(&self) -> usize {
        self.rows.records.len()
    }

    /// Whether it has no rows.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// A row's values, one for each column of the query's relation.
    #[inline]
    pub fn values(&self, row: usize) -> &[f64] {
        &self.rows.values[row * self.width..][..self.width]
    }

    /// A row's time in nanoseconds, if the query has a time column.
    #[inline]
    pub fn time(&self, row: usize) -> Option<Tick> {
        self.rows.times.get(row).copied()
    }

    /// A row's own expiry, if the query has a column for that. It may be `NEVER`.
    #[inline]
    pub fn until(&self, row: usize) -> Option<Tick> {
        self.rows.expiries.get(row).copied()
    }

    /// The key of a row's group. It is empty only if the query has no groups.
    #[inline]
    pub fn group(&self, row: usize) -> &[u8] {
        let Rows { group_bytes, group_ends, .. } = &self.rows;
        let Some(&end) = group_ends.get(row) else { return &[] };
        &group_bytes[row.checked_sub(1).map_or(0, |before| group_ends[before])..end]
    }

    /// How the table writes its times, once a row has shown that.
    pub fn time_style(&self) -> Option<Style> {
        self.time_style
    }

    /// About how many bytes it takes to hold it, or to copy all its records if that is more.
    pub fn size(&self) -> usize {
        let Rows { values, times, expiries, group_bytes, group_ends, records } = &self.rows;
        let words = values.capacity() + times.len() + expiries.len() + group_ends.len();
        let carried: usize = self.carried.iter().map(|record| record.bytes.len()).sum();
        let own = self.records.as_ref().map_or(0, |records| records.size());
        OVERHEAD + 8 * words + group_bytes.len() + 4 * records.len() + carried + own
    }

    /// The records of some rows, none of which is listed twice, in the order asked for.
    ///
    /// # Errors
    /// The table could not give them.
    pub fn copy_records(&self, rows: &[usize]) -> Result<Vec<Record>, Error> {
        let mut copies = vec![Record::default(); rows.len()];
        let mut wanted: Vec<(u32, usize)> =
            rows.iter().map(|&row| self.rows.records[row]).zip(0..).collect();
        wanted.sort_unstable();
        let first_carried = self.first_carried();
        let (own, carried) = wanted.split_at(wanted.partition_point(|it| it.0 < first_carried));
        if let Some(records) = self.records.as_ref().filter(|_| !own.is_empty()) {
            let (numbers, places): (Vec<u32>, Vec<usize>) = own.iter().copied().unzip();
            let mut places = places.into_iter();
            let mut keep = |bytes: &[u8]| {
                if let Some(place) = places.next() {
                    copies[place] = Record { table: self.table, bytes: bytes.into() };
                }
            };
            records.copy(&numbers, &mut keep).map_err(Error::Records)?;
        }
        for &(number, place) in carried {
            copies[place] = self.carried[(number - first_carried) as usize].clone();
        }
        Ok(copies)
    }

    pub(crate) fn first_carried(&self) -> u32 {
        self.records.as_ref().map_or(0, |records| records.len() as u32)
    }

    pub(crate) fn row(&self, row: usize) -> RowParts<'_> {
        let (time, expiry) = (self.time(row), self.until(row));
        RowParts { values: self.values(row), time, expiry, group: self.group(row) }
    }

    pub(crate) fn push_onto<'a>(
        &self,
        skyline: &'a mut Skyline,
        rows: Range<usize>,
    ) -> Result<&'a [Change], Error> {
        let (mut batch, groups);
        batch = skyline_core::Batch::new(
            &self.rows.values[rows.start * self.width..rows.end * self.width],
        );
        if skyline.window().is_timed() {
            batch = batch.at(self.rows.times.get(rows.clone()).unwrap_or_default());
        }
        if skyline.window() == Window::PerRow {
            batch = batch.until(self.rows.expiries.get(rows.clone()).unwrap_or_default());
        }
        if !self.rows.group_ends.is_empty() {
            groups = rows.map(|row| self.group(row)).collect::<Vec<_>>();
            batch = batch.group(&groups);
        }
        Ok(skyline.push_batch(batch)?)
    }
}

impl fmt::Debug for Batch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Batch({} rows)", self.len())
    }
}
