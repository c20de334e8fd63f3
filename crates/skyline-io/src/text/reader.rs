//! One file or pipe of text, as blocks of records.

mod blocks;
mod place;

use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::SystemTime;

use encoding_rs::Encoding;
use skyline_table::{Header, Intake, Mark, Notation, Query, Records, Role};

use super::block::{Block, LeftOut};
use super::bookmark::Bookmark;
use super::buffer::{Buffer, End};
use super::first_rows::{FirstRows, Opening};
use super::keys::Keys;
use super::log::{Form, Log};
use super::runs::{RUN_COLUMN, Runs};
use super::splitter::Splitter;
use super::{heading, opening};
use crate::error::Error;
use crate::feed::{Current, Feed, Taken};
use crate::layout::{Columns, Layout, Syntax};
use crate::notice::Notice;
use crate::reading::{Heading, Reading};
use crate::source::Source;
use crate::workbook::Sheet;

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

    /// Replaces the JSON header with the keys that a checkpoint has saved. The first object of a
    /// resumed run may have different keys from the first object of the original run.
    pub(crate) fn adopt_keys(&mut self, keys: Vec<String>) {
        self.heading.iter_mut().for_each(|heading| heading.names.clone_from(&keys));
        self.layout.header = Header::new(keys);
        self.keys.unseen.clear();
    }
}
