//! A file or pipe as one shard.

use std::path::PathBuf;

use skyline_cluster::{BoxError, Shard, ShardRow};
use skyline_flags::{Failure, warn};
use skyline_io::{Error, Input, Notice, Reading};
use skyline_table::{Batch, Query, Record};

use super::payload::Payload;
use crate::commands::flags::QuestionFlags;

/// Records are copied out of a batch in slices of about this many bytes.
const COPIED_AT_ONCE: usize = 32 << 20;

pub(super) struct FileShard {
    pub(super) input: Input,
    path: PathBuf,
    keeps_every_key: bool,
    batch: Option<Batch>,
    next_row: usize,
    /// The records of the batch's next rows.
    records: std::vec::IntoIter<Record>,
    /// The time of a record after the batch's last row that failed a filter.
    later_time: Option<i64>,
    conventions: Vec<(String, String)>,
    are_conventions_new: bool,
    arrivals: i64,
    payload: Vec<u8>,
}

pub(super) fn open(
    files: &[PathBuf],
    (query, reading): (&Query, Reading),
    flags: &QuestionFlags,
    keeps_every_key: bool,
) -> Result<Vec<FileShard>, Failure> {
    let signature = |input: &Input| input.layouts()[0].signature();
    let mut shards: Vec<FileShard> = Vec::new();
    for path in files {
        let input = Input::open(&[path], query, reading.clone())
            .map_err(|error| flags.explain(error.in_file(path)))?;
        if let Some(first) = shards.first().filter(|it| signature(&it.input) != signature(&input)) {
            let (one, other) = (first.path.display(), path.display());
            return Err(Failure::Data(format!(
                "{one} and {other} differ in their columns, their order, their types or the \
                 delimiter; give all shards the same"
            )));
        }
        let mut shard = FileShard {
            input,
            path: path.clone(),
            keeps_every_key,
            batch: None,
            next_row: 0,
            records: Default::default(),
            later_time: None,
            conventions: Vec::new(),
            are_conventions_new: false,
            arrivals: 0,
            payload: Vec::new(),
        };
        shard.pass_on_notices();
        shards.push(shard);
    }
    Ok(shards)
}

impl FileShard {
    fn warn(&self, notice: Notice) {
        warn(&Notice::InFile(self.path.clone(), Box::new(notice)));
    }

    fn pass_on_notices(&mut self) {
        self.input.take_notices().into_iter().for_each(|notice| self.warn(notice));
    }

    /// The record of the batch's next row, from a new batch if this one is used up. `None` at the end, and
    /// where the `later_time` comes next.
    fn next_record(&mut self, before_waiting: &mut dyn FnMut()) -> Result<Option<Record>, Error> {
        loop {
            if let Some(record) = self.records.next() {
                return Ok(Some(record));
            } else if let Some(batch) = self.batch.as_ref().filter(|it| self.next_row < it.len()) {
                let count = batch.len().div_ceil(batch.size().div_ceil(COPIED_AT_ONCE));
                let rows: Vec<usize> = (self.next_row..batch.len()).take(count).collect();
                self.records = batch.copy_records(&rows)?.into_iter();
                continue;
            } else if self.later_time.is_some() {
                return Ok(None);
            }
            if !self.input.is_file() {
                before_waiting();
            }
            let batch = self.input.next_batch(usize::MAX);
            self.pass_on_notices();
            (self.batch, self.next_row) = (batch?, 0);
            let Some(batch) = &self.batch else { return Ok(None) };
            self.later_time = batch.withdrawals().last().and_then(|last| last.time);
            let conventions = self.input.intake().conventions();
            self.are_conventions_new |= conventions != self.conventions;
            self.conventions = conventions;
        }
    }
}

impl Shard for FileShard {
    fn next_row(
        &mut self,
        before_waiting: &mut dyn FnMut(),
    ) -> Result<Option<ShardRow<'_>>, BoxError> {
        let record = self.next_record(before_waiting);
        let record = record.map_err(|error| Failure::from(error.in_file(&self.path)))?;
        let Some((record, batch)) = record.zip(self.batch.as_ref()) else {
            if let Some(time) = self.later_time.take() {
                return Ok(Some(ShardRow::clock(time)));
            }
            self.input.summary(self.keeps_every_key).into_iter().for_each(|it| self.warn(it));
            return Ok(None);
        };
        let (row, notation) = (self.next_row, self.input.intake().notation());
        let partition = self.input.layouts()[0].partition().into();
        self.next_row += 1;
        self.arrivals += 1;
        self.payload.clear();
        Payload { time_style: batch.time_style(), notation, partition, record }
            .write(&mut self.payload);

        let is_news = std::mem::take(&mut self.are_conventions_new);
        let shard_row = ShardRow::new(batch.values(row), batch.time(row).unwrap_or(self.arrivals))
            .group(batch.group(row))
            .payload(&self.payload)
            .conventions(if is_news { &self.conventions } else { &[] });
        Ok(Some(batch.until(row).map_or(shard_row, |until| shard_row.until(until))))
    }
}
