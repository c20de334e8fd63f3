//! One file or pipe of text, as blocks of records.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::SystemTime;

use encoding_rs::Encoding;
use skyline_core::Tick;
use skyline_table::{Doubtful, Header, Intake, Mark, Notation, Query, Records, Role};
use skyline_text::is_value;

use super::block::{Block, LeftOut};
use super::bookmark::{Bookmark, Extent, Saved};
use super::buffer::{Buffer, Chunk, End};
use super::csv::Framing;
use super::first_rows::{FirstRows, Opening};
use super::keys::Keys;
use super::log::{Form, Log};
use super::runs::{RUN_COLUMN, Runs};
use super::splitter::Splitter;
use super::{heading, opening};
use crate::ahead::{Task, lock};
use crate::error::Error;
use crate::feed::{Blocks, Current, Feed, Taken};
use crate::layout::{Columns, Layout, Syntax};
use crate::notice::Notice;
use crate::prefix::Prefix;
use crate::reading::{Heading, Reading};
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
    /// What a log's files start with. A log's rows come from `log`, and not from `buffer`.
    heading: Option<Heading>,
    /// Whether the heading was read from a last line that may yet grow.
    pub(crate) has_torn_heading: bool,
    log: Option<Arc<Mutex<Log>>>,
    /// When the wait for a log's first line began, if there was one.
    pub(crate) awaited_since: Option<SystemTime>,
    /// Whether a log that is followed has so much to read that several threads pay.
    has_backlog: bool,
    feed: Option<Feed<Block>>,
    /// The place at which the feed started, or will start.
    start: Bookmark,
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
        let is_log = is_file && sheet.is_none() && reading.is_of_log();
        let (mut buffer, transcoded) = opening::open(source, &reading);
        if is_log {
            buffer.end = if reading.follows { End::AfterWholeLines } else { End::MayGrow };
            buffer.taken = Some(Vec::new());
        }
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
        let heading = buffer.taken.take().map(|preamble| Heading {
            delimiter: syntax.delimiter(),
            names: header.names().into(),
            header_text: header_text.clone(),
            preamble,
            transcoded,
            is_provisional: true,
        });
        let read = buffer.point.prefix.filter(|_| !is_log).unwrap_or_default();
        Ok(Self {
            numbers_runs: numbers_runs && syntax != Syntax::JsonLines,
            sheet,
            is_file,
            heading,
            has_torn_heading: buffer.has_made_up_end,
            start: Bookmark { read, ..Bookmark::default() },
            buffer: Some(buffer),
            transcoded,
            keys,
            ..Self::of_layout(Layout::new(name, syntax, header, header_text), reading)
        })
    }

    /// A reader of a log whose heading is known. The log's own file may have none, or may not be there.
    pub(crate) fn of_heading(name: String, heading: &Heading, reading: &Reading) -> Self {
        let syntax = heading.delimiter.map_or(Syntax::JsonLines, Syntax::Delimited);
        let (header, text) = (Header::new(heading.names.clone()), heading.header_text.clone());
        Self {
            heading: Some(heading.clone()),
            transcoded: heading.transcoded,
            ..Self::of_layout(Layout::new(name, syntax, header, text), reading.clone())
        }
    }

    fn of_layout(layout: Layout, reading: Reading) -> Self {
        Self {
            layout,
            is_file: true,
            columns: Columns::default(),
            first_rows: None,
            usual_opening: Arc::default(),
            runs: Runs::after(0),
            numbers_runs: false,
            has_rows: false,
            shown_mark: None,
            buffer: None,
            heading: None,
            has_torn_heading: false,
            log: None,
            awaited_since: None,
            has_backlog: !reading.follows,
            feed: None,
            start: Bookmark::default(),
            noticed: 0,
            transcoded: None,
            sheet: None,
            keys: Keys::default(),
            left_out: LeftOut::default(),
            unfinished: None,
            takes_unfinished: false,
            reading,
        }
    }

    /// What is known of the notation before any record is read.
    pub(crate) fn notation(&self) -> Notation {
        let (syntax, given) = (&self.layout.syntax, self.reading.dialect.notation());
        let decimal = given.decimal.or((*syntax == Syntax::JsonLines).then_some(Mark::Point));
        Notation { decimal, doubts_points: *syntax == Syntax::Delimited(b';'), ..given }
    }

    pub(crate) fn begin(
        &mut self,
        columns: Columns,
        query: &Query,
        path: &Path,
    ) -> Result<(), Error> {
        self.columns = columns;
        let Splitter { framing, header, doubtful, .. } = self.splitter(query);
        if let Some(buffer) = self.buffer.as_mut().filter(|_| self.is_file) {
            self.first_rows = FirstRows::survey(buffer, (framing, &header), usize::MAX, None);
        }
        if let Some(heading) = self.heading.clone() {
            let reading = Reading { heading: Some(heading.clone()), ..self.reading.clone() };
            let first_rows = self.first_rows.filter(|it| it.is_settled);
            let mut log =
                Log::new(path, Form { heading, reading, framing, header, first_rows }, doubtful);
            if self.reading.heading.is_none() {
                log.begin(self.awaited_since)?;
            }
            (self.start, self.log) = (log.bookmark.clone(), Some(Arc::new(Mutex::new(log))));
        }
        Ok(())
    }

    /// Numbers this table's runs on from those of the table before it.
    pub(crate) fn follow(&mut self, earlier: &Self) {
        self.runs = Runs::after(earlier.runs.latest);
    }

    fn splitter(&self, query: &Query) -> Splitter {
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
    fn blocks_of_text(&self, mut buffer: Buffer, query: &Query) -> Blocks<Block> {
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
    fn blocks_of_log(&self, log: Arc<Mutex<Log>>, query: &Query) -> Blocks<Block> {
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

    fn start_feed(&mut self, intake: &Intake) {
        let blocks = match (self.buffer.take(), &self.log) {
            (_, Some(log)) if self.feed.is_none() => {
                self.blocks_of_log(log.clone(), intake.query())
            }
            (Some(buffer), None) => self.blocks_of_text(buffer, intake.query()),
            _ => return,
        };
        // Threads read ahead, so they would keep asking a log that has nothing more.
        let threads = if self.has_backlog { self.reading.threads } else { 1 };
        let (constants, reading) =
            (self.columns.constants.clone(), Reading { threads, ..self.reading.clone() });
        self.feed = Some(Feed::new(blocks, constants, &reading, self.is_file, intake));
    }

    /// Moves on to the next block if the current one has no records left. Returns false at the end.
    fn advance(&mut self, intake: &Intake, notices: &mut Vec<Notice>) -> Result<bool, Error> {
        loop {
            self.start_feed(intake);
            let Some(feed) = &mut self.feed else { return Ok(false) };
            if feed.has_records() {
                return Ok(true);
            } else if let Some(current) = feed.advance(intake)? {
                notices.extend(current.block.extent.iter().flat_map(|it| it.notices.clone()));
                return Ok(true);
            } else if !self.reading.follows {
                return Ok(false);
            }
            (self.start, self.feed, self.has_backlog) = (self.bookmark(), None, !self.has_backlog);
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
        let has_block = self.advance(intake, notices)?;
        if let Some(now) = self.idle_at() {
            intake.set_present(Some(now));
        }
        let Some(current) =
            self.feed.as_mut().filter(|_| has_block).and_then(|feed| feed.current.as_mut())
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
        let Some(mut buffer) = second.buffer.take() else { return false };
        if self.log.is_some() {
            buffer.end = End::AfterWholeLines;
        }
        let mut blocks =
            self.blocks_of_text(buffer, intake.query()).map_while(|split| split().ok());
        blocks.any(|it| intake.study(&Current::new(it, &self.columns.constants).queried))
    }

    fn current(&self) -> Option<&Current<Block>> {
        self.feed.as_ref()?.current.as_ref()
    }

    fn extent(&self) -> Option<&Extent> {
        self.current()?.block.extent.as_ref()
    }

    /// The place after the records that have been taken. It means nothing unless the input is resumable.
    pub(crate) fn bookmark(&self) -> Bookmark {
        self.current().map_or_else(|| self.start.clone(), |it| it.block.bookmark(it.left.start))
    }

    /// How often a log has been seen to turn from one file to the next.
    pub(crate) fn turns(&self) -> u64 {
        let turns = |it: &Current<Block>| {
            let Extent { before, after, .. } = it.block.extent.as_ref()?;
            Some(if it.left.start > 0 || it.left.is_empty() { after.turns } else { before.turns })
        };
        self.current().and_then(turns).unwrap_or(self.start.turns)
    }

    /// If a log had nothing more when the current block was read, the time of that.
    pub(crate) fn idle_at(&self) -> Option<Tick> {
        self.extent()?.idle_at
    }

    /// The file of a log that the current block is from, and how many of its bytes have been read.
    pub(crate) fn file_of_log(&self) -> Option<(&Path, u64)> {
        self.extent().map(|it| (&*it.after.trail.path, it.progress))
    }

    /// If the text is a log's: its heading, and what its first rows have shown.
    pub(crate) fn form_of_log(&self) -> Option<(&Heading, Option<FirstRows>)> {
        let first_rows = lock(self.log.as_ref()?).form.first_rows.filter(|it| it.is_settled);
        Some((self.heading.as_ref()?, first_rows))
    }

    /// Replaces the JSON header with the keys that a checkpoint has saved. The first object of a
    /// resumed run may have different keys from the first object of the original run.
    pub(crate) fn adopt_keys(&mut self, keys: Vec<String>) {
        self.heading.iter_mut().for_each(|heading| heading.names.clone_from(&keys));
        self.layout.header = Header::new(keys);
        self.keys.unseen.clear();
    }

    /// Skips the text of a workbook that has been `read`, and returns whether it starts with that. Call
    /// it before any record is taken.
    pub(crate) fn seek(&mut self, read: Prefix) -> Result<bool, Error> {
        self.start.read = read;
        self.buffer.as_mut().map_or(Ok(false), |buffer| buffer.seek(read))
    }

    /// As [`Log::resume`]. Call it before any record is taken.
    pub(crate) fn resume_log(
        &mut self,
        saved: Saved,
        first_rows: Option<FirstRows>,
    ) -> Result<Option<(PathBuf, u64)>, Error> {
        let Some(mut log) = self.log.as_deref().map(lock) else { return Ok(None) };
        log.form.first_rows = first_rows.or(log.form.first_rows);
        let place = log.resume(saved)?;
        self.start = log.bookmark.clone();
        Ok(place)
    }
}
