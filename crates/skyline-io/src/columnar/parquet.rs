//! Parquet. The query's columns are read in blocks, each a part of a row group. The other columns
//! are read only for the rows whose whole records are needed.

mod types;

use std::fs::File;
use std::ops::Range;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex};

use arrow_array::Array;
use arrow_schema::SchemaRef;
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{
    ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReader,
    ParquetRecordBatchReaderBuilder, RowSelection, RowSelectionPolicy,
};
use parquet::file::reader::Length;
use skyline_table::BoxError;

use super::block::{BLOCK_ROWS, Block, Rest, Unread};
use super::items::Items;
use super::paths::Path;
use super::shared_file::SharedFile;
use crate::ahead::{Ahead, Task, lock};
use crate::error::Error;
use crate::feed::Blocks;
use crate::item;
use crate::origin::Origin;
use crate::source::Progress;

/// About how many bytes of the query's columns a block holds. Each block decodes its columns'
/// dictionaries and its first pages anew, so smaller ones would waste time.
const BLOCK_BYTES: usize = 9 << 20;

/// Unread columns may be large, so they are decoded this many rows at a time.
const COMPLETED_AT_ONCE: usize = 256;

const FEWER_ROWS: &str = "it has fewer rows than its footer says";

#[derive(Clone)]
pub(super) struct Parquet {
    origin: Origin,
    file: SharedFile,
    metadata: ArrowReaderMetadata,
    /// The first row of each row group, followed by the total number of rows.
    starts: Vec<u64>,
    /// For each column, whether blocks hold it.
    is_read: Vec<bool>,
}

impl Parquet {
    pub(super) fn open(file: File, origin: Origin) -> Result<Self, Error> {
        let parquet = origin.read(|| {
            let file = SharedFile::new(file)?;
            let metadata = ArrowReaderMetadata::load(&file, ArrowReaderOptions::new())?;

            let mut starts = vec![0u64];
            for group in metadata.metadata().row_groups() {
                let end = starts[starts.len() - 1].checked_add(group.num_rows().try_into()?);
                starts.push(end.ok_or(FEWER_ROWS)?);
            }
            let is_read = vec![false; metadata.schema().fields().len()];
            if is_read.len() != metadata.parquet_schema().root_schema().get_fields().len() {
                return Err("a column is a struct with no fields".into());
            }
            Ok(Self { origin: origin.clone(), file, metadata, starts, is_read })
        })?;
        parquet.with_true_types()
    }

    pub(super) fn schema(&self) -> SchemaRef {
        self.metadata.schema().clone()
    }

    /// Chooses the columns that blocks hold, and returns whether that leaves any unread.
    pub(super) fn choose(&mut self, columns: &[Path]) -> bool {
        columns.iter().for_each(|path| self.is_read[path[0]] = true);
        self.is_read.contains(&false)
    }

    /// A reader for some rows of a row group, `at_once` rows to a batch. It reads the columns that
    /// blocks hold if `is_read`, and otherwise the remaining columns.
    fn rows(
        &self,
        group: usize,
        rows: impl Iterator<Item = Range<usize>>,
        is_read: bool,
        at_once: usize,
    ) -> Result<ParquetRecordBatchReader, BoxError> {
        let columns = (0..self.is_read.len()).filter(|&column| self.is_read[column] == is_read);
        let builder = ParquetRecordBatchReaderBuilder::new_with_metadata(
            self.file.clone(),
            self.metadata.clone(),
        );
        Ok(builder
            .with_projection(ProjectionMask::roots(self.metadata.parquet_schema(), columns))
            .with_row_groups(vec![group])
            .with_row_selection(RowSelection::from_consecutive_ranges(rows, self.rows_in(group)))
            .with_row_selection_policy(RowSelectionPolicy::Selectors)
            .with_batch_size(at_once)
            .build()?)
    }

    fn rows_in(&self, group: usize) -> usize {
        (self.starts[group + 1] - self.starts[group]) as usize
    }

    /// About how many bytes a row of a row group takes: in the columns that blocks hold if
    /// `is_read`, and otherwise in the remaining columns.
    fn row_size(&self, group: usize, is_read: bool) -> usize {
        let (leaves, rows) = (self.metadata.parquet_schema(), self.rows_in(group).max(1));
        let chunks = self.metadata.metadata().row_group(group).columns().iter().enumerate();
        chunks
            .filter(|&(leaf, _)| self.is_read[leaves.get_column_root_idx(leaf)] == is_read)
            .map(|(_, chunk)| {
                chunk.unencoded_byte_array_data_bytes().unwrap_or(0).max(chunk.uncompressed_size())
            })
            .map(|bytes| (bytes as usize / rows).clamp(8, 1 << 30))
            .sum()
    }

    pub(super) fn blocks(
        self: Arc<Self>,
        columns: &[Path],
        rest: Rest,
        threads: usize,
        progress: Progress,
    ) -> Blocks<Block> {
        let among_held = |path: &Path| {
            let held_before = self.is_read[..path[0]].iter().filter(|&&is_read| is_read).count();
            [&[held_before], &path[1..]].concat()
        };
        let (queried, file): (Arc<[Path]>, _) =
            (columns.iter().map(among_held).collect(), self.clone());
        // One thread takes a row group's blocks in turn from one reader, so they can be small enough for
        // the cache. But each block whose records are completed costs a pass over the unread columns.
        let is_in_turn = threads <= 1 && !matches!(rest, Rest::OnCopy(_));
        let parts = (0..self.starts.len() - 1).flat_map(move |group| {
            let rows = file.rows_in(group);
            let parts = rows.saturating_mul(file.row_size(group, true)).div_ceil(BLOCK_BYTES);
            let most = if is_in_turn { BLOCK_ROWS } else { usize::MAX };
            let step = rows.div_ceil(parts.max(1)).clamp(1, most);
            let shared = is_in_turn.then(Arc::<Mutex<Option<_>>>::default);
            (0..rows)
                .step_by(step)
                .map(move |start| (group, start..rows.min(start + step), shared.clone()))
        });
        Box::new(parts.map(move |(group, rows, reader)| {
            let first_row = self.starts[group] + rows.start as u64;
            let share = first_row as f64 / self.starts[self.starts.len() - 1] as f64;
            progress.store((share * self.file.len() as f64) as u64, Ordering::Relaxed);
            let (file, queried, rest) = (self.clone(), queried.clone(), rest.clone());
            Box::new(move || {
                file.origin.read(|| {
                    let end = if reader.is_some() { file.rows_in(group) } else { rows.end };
                    let reader = reader.unwrap_or_default();
                    let reader = &mut *lock(&reader);
                    if reader.is_none() {
                        let all = std::iter::once(rows.start..end);
                        *reader = Some(file.rows(group, all, true, rows.len())?);
                    }
                    let batch = reader.iter_mut().flatten().next().transpose()?;
                    let batch = batch.filter(|it| it.num_rows() == rows.len());
                    let batch = file.with_unsigned_intervals(batch.ok_or(FEWER_ROWS)?)?;

                    let completes = matches!(rest, Rest::OnCopy(_));
                    let unread = if completes { file.row_size(group, false) } else { 0 };
                    let held: usize =
                        batch.columns().iter().map(|it| it.get_buffer_memory_size()).sum();
                    Ok(Block::new(&batch, queried, rest, first_row, held + unread * rows.len()))
                })
            }) as Task<_>
        }))
    }

    fn group_of(&self, partial: &[u8]) -> usize {
        self.starts.partition_point(|&start| start <= row_of(partial)) - 1
    }

    /// Makes partial records whole, with the row groups divided among threads.
    pub(super) fn complete_all(
        self: Arc<Self>,
        mut records: Vec<&mut Box<[u8]>>,
        threads: usize,
    ) -> Result<(), Error> {
        records.sort_by_key(|partial| row_of(partial));
        let shares = records.chunk_by_mut(|a, b| self.group_of(a) == self.group_of(b));
        let tasks = shares.map(|share| {
            let partials: Vec<_> =
                share.iter_mut().map(|it| std::mem::take(*it).into_vec()).collect();
            let (file, mut whole) = (self.clone(), Vec::<Box<[u8]>>::new());
            Box::new(move || {
                file.complete(&partials, &mut |it| whole.push(it.into())).map(|()| whole)
            }) as Task<Result<Vec<_>, Error>>
        });
        let (tasks, mut records) = (tasks.collect::<Vec<_>>(), records.into_iter());
        for whole in Ahead::new(Box::new(tasks.into_iter()), threads) {
            whole?.into_iter().zip(&mut records).for_each(|(whole, record)| *record = whole);
        }
        Ok(())
    }
}

fn row_of(partial: &[u8]) -> u64 {
    partial.first_chunk().map_or(0, |&bytes| u64::from_le_bytes(bytes))
}

impl Unread for Parquet {
    /// The rows must all be in one row group, as a block's rows are.
    fn complete(&self, partials: &[Vec<u8>], keep: &mut dyn FnMut(&[u8])) -> Result<(), Error> {
        let Some(group) = partials.first().map(|first| self.group_of(first)) else { return Ok(()) };
        let rows = partials.iter().map(|partial| (row_of(partial) - self.starts[group]) as usize);
        let (mut left, mut record) = (partials.iter(), Vec::new());
        self.origin.read(|| {
            for batch in self.rows(group, rows.map(|row| row..row + 1), false, COMPLETED_AT_ONCE)? {
                let batch = self.with_unsigned_intervals(batch?)?;
                let columns: Vec<Items> = batch.columns().iter().map(|it| Items::new(it)).collect();
                for (row, partial) in (0..batch.num_rows()).zip(&mut left) {
                    let (mut read, mut unread) = (item::split(&partial[8..]), columns.iter());
                    record.clear();
                    for &is_read in &self.is_read {
                        match is_read {
                            true => item::push(&mut record, read.next().flatten()),
                            false => unread
                                .next()
                                .ok_or("it lacks a column")?
                                .push_item(row, &mut record),
                        }
                    }
                    keep(&record);
                }
            }
            if left.len() == 0 { Ok(()) } else { Err(FEWER_ROWS.into()) }
        })
    }
}
