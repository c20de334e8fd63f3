//! One file or pipe of text, as blocks of records.

use std::sync::Arc;

use encoding_rs::Encoding;
use skyline_table::{Header, Intake, Mark, Notation, Query};

use super::block::{Block, LeftOut};
use super::buffer::{Buffer, Point};
use super::charset::Charset;
use super::csv::Framing;
use super::keys::Keys;
use super::splitter::Splitter;
use super::{heading, opening};
use crate::ahead::Task;
use crate::error::Error;
use crate::feed::{Blocks, Feed, Taken};
use crate::layout::{Layout, Syntax};
use crate::notice::Notice;
use crate::prefix::Prefix;
use crate::reading::Reading;
use crate::source::Source;

/// The size in bytes at which a file is cut into chunks. It is small enough for a chunk to stay in
/// one core's cache from reading to decoding.
const CHUNK: usize = 256 << 10;

pub(crate) struct TextReader {
    pub(crate) layout: Layout,
    reading: Reading,
    is_file: bool,
    /// The positions of the query's columns.
    columns: Vec<usize>,
    /// The text, until `start_feed` moves it into `feed` for the first record.
    buffer: Option<Buffer>,
    feed: Option<Feed<Block>>,
    /// The position at which the feed started, or will start.
    start: Point,
    /// How many of the current block's notices have been passed on.
    noticed: usize,
    transcoded: Option<&'static Encoding>,
    keys: Keys,
    pub(crate) left_out: LeftOut,
    /// The line number of an unterminated last record that has not been taken.
    pub(crate) unfinished: Option<u64>,
    /// Whether an unterminated last record is taken if it is valid, instead of being left for the
    /// next run.
    pub(crate) takes_unfinished: bool,
}

impl TextReader {
    /// Reads up to the first record.
    pub(crate) fn open(
        source: Source,
        query: &Query,
        reading: &Reading,
        notices: &mut Vec<Notice>,
    ) -> Result<Self, Error> {
        let (is_file, name, dialect) = (source.is_file, source.name.clone(), reading.dialect);
        let (mut buffer, transcoded) = opening::open(source, reading);
        let wanted: Vec<&str> = query.names().map(|(name, _)| name).collect();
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
            let (delimiter, header) = heading::number_columns(&mut buffer, dialect)?;
            (Syntax::Delimited(delimiter), header)
        } else {
            let (delimiter, header) =
                heading::find_header(&mut buffer, &wanted, dialect.delimiter)?;
            let line;
            (line, header_text) = buffer.next_record(delimiter)?.unwrap_or_default();
            notices.extend(
                (buffer.point.charset == Charset::Windows1252).then_some(Notice::Windows1252(line)),
            );
            (Syntax::Delimited(delimiter), header)
        };
        Ok(Self {
            layout: Layout { name, syntax, header, header_text },
            reading: *reading,
            is_file,
            columns: Vec::new(),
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

    pub(crate) fn begin(&mut self, intake: &mut Intake) -> Result<(), Error> {
        let (syntax, mut notation) = (&self.layout.syntax, Notation::default());
        let in_json = (*syntax == Syntax::JsonLines).then_some(Mark::Point);
        notation.decimal = self.reading.dialect.decimal.or(in_json);
        notation.date_order = self.reading.dialect.date_order;
        notation.doubts_points = *syntax == Syntax::Delimited(b';');
        self.columns = intake.begin(&self.layout.header, notation)?;
        Ok(())
    }

    /// Cuts the text into chunks, with a task to split each. A pipe's chunk is whatever has
    /// arrived, so a live row is answered at once.
    fn blocks(&self, mut buffer: Buffer, query: &Query) -> Blocks<Block> {
        let delimiter =
            if let Syntax::Delimited(byte) = self.layout.syntax { Some(byte) } else { None };
        let skips_malformed = query.question().skip_bad_lines;
        let framing = Framing { skips_malformed, ..buffer.framing(delimiter) };
        let splitter = Arc::new(Splitter {
            framing,
            header: self.layout.header.clone(),
            has_quoted_header: self.layout.header_text.starts_with(b"\""),
            columns: self.columns.clone(),
            transcoded: self.transcoded,
        });
        let (least, mut has_failed) = (if self.is_file { CHUNK } else { 1 }, false);
        Box::new(std::iter::from_fn(move || {
            let chunk = (!has_failed).then(|| buffer.next_chunk(framing, least))?.transpose()?;
            has_failed = chunk.is_err();
            let splitter = splitter.clone();
            Some(Box::new(move || chunk.map(|chunk| splitter.split(chunk))) as Task<_>)
        }))
    }

    fn start_feed(&mut self, intake: &Intake) {
        if let Some(buffer) = self.buffer.take() {
            let blocks = self.blocks(buffer, intake.query());
            self.feed = Some(Feed::new(blocks, &self.reading, self.is_file, intake));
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
        self.keys.unknown = self.keys.unknown.take().or_else(|| block.unknown_key.clone());
        for (column, _) in self.columns.iter().zip(&block.seen).filter(|(_, seen)| **seen) {
            self.keys.unseen.retain(|(unseen, _)| unseen != column);
        }
        if block.is_unfinished && !self.takes_unfinished {
            let has_content = block.fault.is_some() || !current.left.is_empty();
            self.unfinished = has_content.then_some(block.start.line);
            return self.keys.check_all_seen().map(|()| None);
        }
        // Stop before the first record that the splitter skipped. The intake may find an earlier
        // bad record, and only the earliest is reported.
        let malformed = block.notices.iter().find(|(_, it)| matches!(it, Notice::FirstBad(_)));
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
        blocks.any(|block| !block.is_unfinished && intake.study(&block))
    }

    /// The length and checksum of the text taken so far, if the input is resumable, and the text's
    /// character set.
    pub(crate) fn position(&self) -> (Option<Prefix>, Charset) {
        match self.feed.as_ref().and_then(|feed| feed.current.as_ref()) {
            Some(current) => current.block.position(current.left.start),
            None => (self.start.prefix, self.start.charset),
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
    pub(crate) fn seek(
        &mut self,
        position: Option<Prefix>,
        charset: Charset,
    ) -> Result<bool, Error> {
        let Some(buffer) = &mut self.buffer else { return Ok(false) };
        let is_same = position.map_or(Ok(true), |position| buffer.seek(position))?;
        buffer.point.charset = charset;
        self.start = buffer.point;
        Ok(is_same)
    }
}
