//! Cuts a reader's text into chunks, with a task to split each into a block.

use std::sync::{Arc, Mutex};

use skyline_table::{Doubtful, Header, Query};
use skyline_text::is_value;

use super::TextReader;
use crate::ahead::{Task, lock};
use crate::error::Error;
use crate::feed::Blocks;
use crate::text::block::Block;
use crate::text::buffer::{Buffer, Chunk};
use crate::text::csv::Framing;
use crate::text::first_rows::FirstRows;
use crate::text::log::Log;
use crate::text::splitter::Splitter;

/// The size in bytes at which a file is cut into chunks. It is small enough for a chunk to stay in
/// one core's cache from reading to decoding.
const CHUNK: usize = 256 << 10;

impl TextReader {
    pub(super) fn splitter(&self, query: &Query) -> Splitter {
        let (question, names) = (query.question(), self.layout.names());
        let own = &names[..names.len() - usize::from(self.numbers_runs)];
        let columns = self.columns.positions.iter().map(|&at| if at < own.len() { at } else { 0 });
        // A commented row that keeps its key would replace the live row of that key.
        let key_positions = &self.columns.positions[query.key_columns()];
        let may_replace = !key_positions.is_empty() && !key_positions.contains(&0);
        let has_words = !names.iter().all(|name| is_value(name));
        Splitter {
            framing: Framing {
                delimiter: self.layout.syntax.delimiter(),
                comment: self.reading.dialect.comment_mark(),
                skips_malformed: question.skip_bad_lines,
            },
            header: Header::new(own.into()),
            header_text: if has_words { self.layout.header_text.clone() } else { Vec::new() },
            first_rows: self.first_rows.unwrap_or_default(),
            pads_short_rows: question.pad_short_rows,
            is_encoding_named: self.reading.dialect.encoding.is_some(),
            doubtful: question.doubtful,
            refuses_doubts: may_replace || !question.reverse.is_empty(),
            columns: columns.collect(),
            transcoded: self.transcoded,
            sheet: self.sheet.clone(),
        }
    }

    /// Cuts a file or a pipe into chunks. A pipe's chunk is whatever has arrived, so a live row is
    /// answered at once.
    pub(super) fn blocks_of_text(&self, mut buffer: Buffer, query: &Query) -> Blocks<Block> {
        let (least, usual_opening) =
            (if self.is_file { CHUNK } else { 1 }, self.usual_opening.clone());
        // One row cannot show what is usual, so a live pipe's unusual first row waits for a second.
        let mut awaited =
            (!self.is_file).then_some(if self.reading.is_patient { usize::MAX } else { 2 });
        self.blocks(query, move |splitter| {
            let known = || match splitter.doubtful {
                Doubtful::Keep => Some(None),
                _ => usual_opening.get().copied(),
            };
            if let Some(awaited) = awaited.take()
                && let Some(first_rows) = FirstRows::survey(
                    &mut buffer,
                    (splitter.framing, &splitter.header),
                    awaited,
                    known(),
                )
            {
                if splitter.doubtful != Doubtful::Keep {
                    usual_opening.get_or_init(|| first_rows.opening);
                }
                Arc::make_mut(splitter).first_rows = first_rows;
            }
            buffer.next_chunk(splitter.framing, least)
        })
    }

    /// The blocks of a log that is followed end when a backlog builds up or runs out.
    pub(super) fn blocks_of_log(&self, log: Arc<Mutex<Log>>, query: &Query) -> Blocks<Block> {
        let (follows, had_backlog, mut has_ended) = (self.reading.follows, self.has_backlog, false);
        self.blocks(query, move |splitter| {
            let mut log = lock(&log);
            let chunk = if has_ended { None } else { log.next_chunk(CHUNK)? };
            let is_long = chunk.as_ref().is_some_and(|chunk| chunk.bytes.len() > CHUNK / 2);
            has_ended |= follows && is_long != had_backlog;
            if let Some(first_rows) = log.form.first_rows.filter(|it| *it != splitter.first_rows) {
                Arc::make_mut(splitter).first_rows = first_rows;
            }
            Ok(chunk)
        })
    }

    /// A task to split each chunk.
    fn blocks(
        &self,
        query: &Query,
        mut next_chunk: impl FnMut(&mut Arc<Splitter>) -> Result<Option<Chunk>, Error> + Send + 'static,
    ) -> Blocks<Block> {
        let (mut splitter, mut has_failed) = (Arc::new(self.splitter(query)), false);
        let width = splitter.header.names().len();
        let mut runs = self.numbers_runs.then_some(self.runs);
        let run_columns: Vec<usize> = (0..self.columns.positions.len())
            .filter(|&it| self.columns.positions[it] == width)
            .collect();
        Box::new(std::iter::from_fn(move || {
            let chunk = (!has_failed).then(|| next_chunk(&mut splitter))?.transpose()?;
            has_failed = chunk.is_err();
            let (delimiter, splitter) = (splitter.framing.delimiter, splitter.clone());
            let split = move || Ok(splitter.split(chunk?));
            let Some((runs, delimiter)) = runs.as_mut().zip(delimiter) else {
                return Some(Box::new(split) as Task<_>);
            };
            // A run's number depends on all the blocks before it, so these are split in turn.
            let mut block = split();
            block.iter_mut().for_each(|block| runs.number(block, delimiter, width, &run_columns));
            Some(Box::new(move || block))
        }))
    }
}
