//! One file or pipe of text, as blocks of records.

use std::sync::{Arc, OnceLock};

use encoding_rs::Encoding;
use skyline_table::{Doubtful, Header, Intake, Mark, Notation, Query, Records, Role};
use skyline_text::is_value;

use super::block::{Block, LeftOut};
use super::buffer::{Buffer, Point};
use super::csv::Framing;
use super::first_rows::{FirstRows, Opening};
use super::keys::Keys;
use super::runs::{RUN_COLUMN, Runs};
use super::splitter::Splitter;
use super::{heading, opening};
use crate::ahead::Task;
use crate::error::Error;
use crate::feed::{Blocks, Current, Feed, Taken};
use crate::layout::{Columns, Layout, Syntax};
use crate::notice::Notice;
use crate::prefix::Prefix;
use crate::reading::Reading;
use crate::source::Source;
use crate::workbook::Sheet;

/// The size in bytes at which a file is cut into chunks. It is small enough for a chunk to stay in
/// one core's cache from reading to decoding.
const CHUNK: usize = 256 << 10;

pub(crate) struct TextReader {
    pub(crate) layout: Layout,
    reading: Reading,
    is_file: bool,
    columns: Columns,
    /// A file's first rows are surveyed at once, and a pipe's when they come.
    first_rows: Option<FirstRows>,
    /// The opening that all the first rows have, once that is known.
    pub(crate) usual_opening: Arc<OnceLock<Option<Opening>>>,
    /// The runs up to the current block, and whether the query numbers them.
    runs: Runs,
    numbers_runs: bool,
    has_rows: bool,
    /// A decimal comma, once any column has shown one in a table whose points are in doubt. It serves
    /// only to print the columns outside the query, while the query's own have shown none.
    pub(crate) shown_mark: Option<Mark>,
    /// The text, until `start_feed` moves it into `feed` for the first record.
    buffer: Option<Buffer>,
    feed: Option<Feed<Block>>,
    /// The position at which the feed started, or will start.
    start: Point,
    /// How many of the current block's notices have been passed on.
    noticed: usize,
    transcoded: Option<&'static Encoding>,
    sheet: Option<Sheet>,
    keys: Keys,
    pub(crate) left_out: LeftOut,
    /// The line number of an unterminated last record that has not been taken.
    pub(crate) unfinished: Option<u64>,
    /// Whether an unterminated last record is taken if it is valid, instead of being left for the
    /// next run.
    pub(crate) takes_unfinished: bool,
}

impl TextReader {
    /// Reads up to the first record. The table need not have the columns that are `supplied` to it.
    pub(crate) fn open(
        source: Source,
        (query, supplied): (&Query, &Header),
        reading: &Reading,
        notices: &mut Vec<Notice>,
    ) -> Result<Self, Error> {
        let (sheet, mut reading) = (source.sheet.clone(), reading.clone());
        if let Some(sheet) = &sheet {
            // The text is our own, so nothing that was said of other files' text holds for it.
            (reading.dialect.delimiter, reading.dialect.encoding) = (Some(b','), None);
            reading.dialect.decimal = sheet.mark;
        }
        let (is_file, name, dialect) = (source.is_file, source.name.clone(), &reading.dialect);
        let (mut buffer, transcoded) = opening::open(source, &reading);
        let mut wanted = Vec::from_iter(query.names().map(|(name, _)| name));
        wanted.retain(|name| supplied.matches(name).is_empty());
        let numbers_runs = dialect.no_header && wanted.contains(&RUN_COLUMN);
        if numbers_runs && reading.resumable {
            return Err(Error::CheckpointOfRuns);
        }
        let (mut keys, mut header_text) = (Keys::default(), Vec::new());
        let (syntax, header) = if opening::starts_with_json(&mut buffer)? {
            let header;
            (keys, header) = Keys::find(&mut buffer, &wanted)?;
            if dialect.decimal == Some(Mark::Comma) {
                return Err(Error::CommaInJson);
            } else if !is_file {
                notices.extend(keys.unseen.iter().map(|(_, key)| Notice::AbsentKey(key.clone())));
            }
            (Syntax::JsonLines, header)
        } else if dialect.no_header {
            let values = query.names().filter(|&(_, role)| role == Role::Value);
            let compared: Vec<usize> =
                values.filter_map(|(name, _)| name.parse::<usize>().ok()?.checked_sub(1)).collect();
            let (delimiter, header) = heading::number_columns(&mut buffer, dialect, &compared)?;
            let names =
                header.names().iter().cloned().chain(numbers_runs.then(|| RUN_COLUMN.into()));
            (Syntax::Delimited(delimiter), Header::new(names.collect()))
        } else {
            let (delimiter, header) =
                heading::find_header(&mut buffer, &wanted, dialect.delimiter)?;
            header_text = buffer.next_record(delimiter)?.unwrap_or_default().1;
            (Syntax::Delimited(delimiter), header)
        };
        Ok(Self {
            numbers_runs: numbers_runs && syntax != Syntax::JsonLines,
            layout: Layout::new(name, syntax, header, header_text),
            reading,
            sheet,
            is_file,
            columns: Columns::default(),
            first_rows: None,
            usual_opening: Arc::default(),
            runs: Runs::after(0),
            has_rows: false,
            shown_mark: None,
            start: buffer.point,
            buffer: Some(buffer),
            feed: None,
            noticed: 0,
            transcoded,
            keys,
            left_out: LeftOut::default(),
            unfinished: None,
            takes_unfinished: false,
        })
    }

    /// What is known of the notation before any record is read.
    pub(crate) fn notation(&self) -> Notation {
        let (syntax, given) = (&self.layout.syntax, self.reading.dialect.notation());
        let decimal = given.decimal.or((*syntax == Syntax::JsonLines).then_some(Mark::Point));
        Notation { decimal, doubts_points: *syntax == Syntax::Delimited(b';'), ..given }
    }

    pub(crate) fn begin(&mut self, columns: Columns, query: &Query) {
        self.columns = columns;
        if self.is_file
            && self.first_rows.is_none()
            && let Some(mut buffer) = self.buffer.take()
        {
            let Splitter { framing, header, .. } = self.splitter(&buffer, query);
            self.first_rows = FirstRows::survey(&mut buffer, (framing, &header), usize::MAX, None);
            self.buffer = Some(buffer);
        }
    }

    /// Numbers this table's runs on from those of the table before it.
    pub(crate) fn follow(&mut self, earlier: &Self) {
        self.runs = Runs::after(earlier.runs.latest);
    }

    fn splitter(&self, buffer: &Buffer, query: &Query) -> Splitter {
        let delimiter =
            if let Syntax::Delimited(byte) = self.layout.syntax { Some(byte) } else { None };
        let (question, names) = (query.question(), self.layout.names());
        let own = &names[..names.len() - usize::from(self.numbers_runs)];
        let columns = self.columns.positions.iter().map(|&at| if at < own.len() { at } else { 0 });
        // A commented row that keeps its key would replace the live row of that key.
        let key_positions = &self.columns.positions[query.key_columns()];
        let may_replace = !key_positions.is_empty() && !key_positions.contains(&0);
        let has_words = !names.iter().all(|name| is_value(name));
        Splitter {
            framing: Framing {
                skips_malformed: question.skip_bad_lines,
                ..buffer.framing(delimiter)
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

    /// Cuts the text into chunks, with a task to split each. A pipe's chunk is whatever has
    /// arrived, so a live row is answered at once.
    fn blocks(&self, mut buffer: Buffer, query: &Query) -> Blocks<Block> {
        let mut splitter = Arc::new(self.splitter(&buffer, query));
        let (least, mut has_failed) = (if self.is_file { CHUNK } else { 1 }, false);
        let usual_opening = self.usual_opening.clone();
        // One row cannot show what is usual, so a live pipe's unusual first row waits for a second.
        let mut awaited =
            (!self.is_file).then_some(if self.reading.is_patient { usize::MAX } else { 2 });
        let width = splitter.header.names().len();
        let mut runs = self.numbers_runs.then_some(self.runs);
        let run_columns: Vec<usize> = (0..self.columns.positions.len())
            .filter(|&it| self.columns.positions[it] == width)
            .collect();
        Box::new(std::iter::from_fn(move || {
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
                Arc::make_mut(&mut splitter).first_rows = first_rows;
            }
            let chunk =
                (!has_failed).then(|| buffer.next_chunk(splitter.framing, least))?.transpose()?;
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

    fn start_feed(&mut self, intake: &Intake) {
        if let Some(buffer) = self.buffer.take() {
            let blocks = self.blocks(buffer, intake.query());
            let constants = self.columns.constants.clone();
            self.feed = Some(Feed::new(blocks, constants, &self.reading, self.is_file, intake));
        }
    }

    /// As [`Feed::is_silent`].
    pub(crate) fn is_silent(&mut self, intake: &Intake) -> bool {
        self.start_feed(intake);
        self.feed.as_mut().is_some_and(Feed::is_silent)
    }

    /// Takes at most `most` records. `None` at the end.
    pub(crate) fn take(
        &mut self,
        intake: &mut Intake,
        mut most: usize,
        notices: &mut Vec<Notice>,
    ) -> Result<Option<Taken>, Error> {
        self.start_feed(intake);
        let Some(current) = self.feed.as_mut().map_or(Ok(None), |feed| feed.advance(intake))?
        else {
            return self.keys.check_all_seen().map(|()| None);
        };
        let (block, first) = (current.block.clone(), current.left.start);
        let notation = intake.notation();
        if notation.doubts_points && notation.decimal.or(self.shown_mark).is_none() && first == 0 {
            self.shown_mark = block.shows_decimal_comma(b';').then_some(Mark::Comma);
        }
        self.keys.unknown = self.keys.unknown.take().or_else(|| block.unknown_key.clone());
        for (column, _) in self.columns.positions.iter().zip(&block.seen).filter(|(_, seen)| **seen)
        {
            self.keys.unseen.retain(|(unseen, _)| unseen != column);
        }
        if block.is_unfinished && !self.takes_unfinished {
            let has_content = block.fault.is_some() || !current.left.is_empty();
            self.unfinished = has_content.then_some(block.start.line);
            return self.keys.check_all_seen().map(|()| None);
        }
        // Stop before the first record that the splitter skipped. The intake may find an earlier
        // bad record, and only the earliest is reported.
        let malformed =
            block.notices.iter().find(|(_, it)| matches!(it, Notice::FirstMalformed(..)));
        if let Some((record, _)) = malformed.filter(|(record, _)| *record > first) {
            most = most.min(record - first);
        }

        let (batch, mut outcome) = current.take(intake, most);
        if block.is_unfinished {
            self.unfinished = self.unfinished.filter(|_| outcome.is_err());
            current.left.start = current.left.end;
            return Ok(Some((batch, Ok(()))));
        }
        let is_done = current.left.is_empty();
        let reached = current.left.start + usize::from(is_done || outcome.is_err());
        let due = block.notices.partition_point(|&(record, _)| record < reached).max(self.noticed);
        notices.extend(block.notices[self.noticed..due].iter().map(|(_, notice)| notice.clone()));
        self.noticed = if is_done { 0 } else { due };
        if is_done {
            self.left_out += block.left_out;
            if self.reading.dialect.no_header {
                let is_first = !self.has_rows;
                self.has_rows |= !block.records.is_empty();
                let second = self.runs.starts(&block).get(usize::from(is_first)).copied();
                notices.extend(
                    second.filter(|_| !self.numbers_runs).map(|it| Notice::Runs(block.place(it))),
                );
            }
            if let Some((line, fault)) = block.fault.clone() {
                outcome = outcome.and(Err(fault.at(line)));
            }
        }
        Ok(Some((batch, outcome.map_err(|error| self.keys.explain(error)))))
    }

    /// A key that some JSON object has and the header lacks.
    pub(crate) fn unknown_key(&self) -> Option<String> {
        self.keys.unknown.clone()
    }

    /// Searches `second`, another reader of the same file, for an unambiguous number or date.
    /// Returns whether that settled more of the notation.
    pub(crate) fn look_ahead(&self, mut second: Self, intake: &mut Intake) -> bool {
        let Some(buffer) = second.buffer.take() else { return false };
        let mut blocks = self.blocks(buffer, intake.query()).map_while(|split| split().ok());
        blocks.any(|it| {
            !it.is_unfinished && intake.study(&Current::new(it, &self.columns.constants).queried)
        })
    }

    /// The length and checksum of the text taken so far, if the input is resumable.
    pub(crate) fn position(&self) -> Option<Prefix> {
        match self.feed.as_ref().and_then(|feed| feed.current.as_ref()) {
            Some(current) => current.block.position(current.left.start),
            None => self.start.prefix,
        }
    }

    /// Replaces the JSON header with the keys that a checkpoint has saved. The first object of a
    /// resumed run may have different keys from the first object of the original run.
    pub(crate) fn adopt_keys(&mut self, keys: Vec<String>) {
        self.layout.header = Header::new(keys);
        self.keys.unseen.clear();
    }

    /// Skips to a saved [position](Self::position). Call it before any record is taken. Returns
    /// whether the text up to there matches the position's length and checksum.
    pub(crate) fn seek(&mut self, position: Prefix) -> Result<bool, Error> {
        let Some(buffer) = &mut self.buffer else { return Ok(false) };
        let is_same = buffer.seek(position)?;
        self.start = buffer.point;
        Ok(is_same)
    }
}
