//! The one reading layer: bytes to records, records to cells, cells to rows.

mod cell;
mod csv;
mod decoder;
mod header;
mod numbers;
mod pairs;
pub(crate) mod time;

use std::io;
use std::path::Path;

use skyline_core::{Row, Tick, Window};

pub(crate) use self::cell::Cell;
pub(crate) use self::csv::split_list;
pub(crate) use self::pairs::read_pairs;
use crate::failure::Failure;
use crate::query::Query;
use decoder::Decoder;

/// The rows of one file or pipe, as a query sees them.
#[derive(Debug)]
pub struct Input {
    reader: csv::Reader,
    decoder: Decoder,
    header: Vec<u8>,
    window: Window,
    skipped: u64,
}

/// One accepted row.
#[derive(Clone, Copy, Debug)]
pub struct InputRow<'a> {
    /// One value for each column of the query's relation.
    pub values: &'a [f64],
    /// Its time in nanoseconds, if the query has a time column.
    pub time: Option<Tick>,
    /// Its own expiry, if it has one.
    pub until: Option<Tick>,
    /// The key of its group.
    pub group: &'a [u8],
    /// The record as it was typed, without its line end.
    pub text: &'a [u8],
    line: u64,
    window: Window,
}

impl Input {
    /// Opens a file, or standard input if there is no path or it is `-`, and reads the header.
    ///
    /// # Errors
    /// It cannot be read, is empty, or lacks a column of the query.
    pub fn open(path: Option<&Path>, query: &Query) -> Result<Self, Failure> {
        let mut reader = match path.filter(|path| *path != "-") {
            Some(path) => csv::Reader::open(path)?,
            None => csv::Reader::new(Box::new(io::stdin()), "standard input".into()),
        };
        if !reader.advance(&mut || Ok(()))? {
            let name = reader.name;
            return Err(Failure::Data(format!("{name} is empty; it needs at least a header")));
        }
        let decoder = Decoder::new(query, header::Header::new(&reader.record()))?;
        let header = reader.record().text.to_vec();
        Ok(Self { reader, decoder, header, window: query.window, skipped: 0 })
    }

    /// The next accepted row. `before_waiting` is called before each read that could block.
    ///
    /// # Errors
    /// The input cannot be read or holds bad data, or `before_waiting` failed.
    pub fn next_row(
        &mut self,
        before_waiting: &mut dyn FnMut() -> Result<(), Failure>,
    ) -> Result<Option<InputRow<'_>>, Failure> {
        while self.reader.advance(before_waiting)? {
            if self.decoder.decode(&self.reader.record())? {
                let (record, row) = (self.reader.record(), &self.decoder.row);
                return Ok(Some(InputRow {
                    values: &row.values,
                    time: row.time,
                    until: row.until,
                    group: &row.group,
                    text: record.text,
                    line: record.line,
                    window: self.window,
                }));
            }
            self.skipped += 1;
        }
        Ok(None)
    }

    /// The header as it was typed.
    pub(crate) fn header(&self) -> &[u8] {
        &self.header
    }

    /// How to print times, once a row with one has been read.
    pub(crate) fn time_style(&self) -> Option<time::Style> {
        self.decoder.time_style()
    }

    /// Says on standard error how many rows were skipped, if any were.
    pub fn report_skipped(&self) {
        match self.skipped {
            0 => {}
            1 => crate::tell("skipped 1 row with a missing value"),
            rows => crate::tell(format_args!("skipped {rows} rows with a missing value")),
        }
    }
}

impl<'a> InputRow<'a> {
    /// The row for the library, which takes a time only in a window that measures it.
    #[inline]
    pub fn row(&self) -> Row<'a> {
        let row = Row::new(self.values).group(self.group);
        let row = self.time.filter(|_| self.window.is_timed()).map_or(row, |time| row.at(time));
        self.until.map_or(row, |until| row.until(until))
    }

    /// The decoder refuses bad rows first, in the file's own terms, so this is a last resort.
    pub(crate) fn refused(&self, error: skyline_core::Error) -> Failure {
        Failure::Data(format!("line {}: {error}", self.line))
    }
}

#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config {
        cases: 2000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}
