//! One file or pipe of text, as blocks of records.

use std::sync::Arc;

use skyline_table::{Header, Intake, Mark, Notation, Query};

use super::block::Block;
use super::buffer::{Buffer, Point};
use super::charset::Charset;
use super::heading;
use super::splitter::Splitter;
use crate::ahead::Task;
use crate::error::Error;
use crate::feed::{Blocks, Feed, Taken};
use crate::layout::{Layout, Syntax};
use crate::notice::Notice;
use crate::prefix::Prefix;
use crate::reading::Reading;
use crate::source::Source;

/// A chunk of a file stays in one core's cache from its reading to its decoding.
const CHUNK: usize = 256 << 10;

pub(crate) struct TextReader {
    pub(crate) layout: Layout,
    reading: Reading,
    is_file: bool,
    /// The positions of the query's columns.
    columns: Vec<usize>,
    /// The feed takes it over at the first record.
    buffer: Option<Buffer>,
    feed: Option<Feed<Block>>,
    /// Where the feed started, or will.
    start: Point,
    /// How many of the current block's notices have been passed on.
    noticed: usize,
    /// The positions of the wanted keys that no JSON object has had so far.
    unseen: Vec<usize>,
    /// A key of some JSON object that the first did not have.
    pub(crate) unknown_key: Option<String>,
}

impl TextReader {
    /// Reads up to the first record.
    pub(crate) fn open(
        source: Source,
        query: &Query,
        reading: &Reading,
        notices: &mut Vec<Notice>,
    ) -> Result<Self, Error> {
        let (is_file, name) = (source.is_file, source.name.clone());
        let mut buffer = heading::open(source, reading.dialect.encoding, reading.resumable);
        let wanted: Vec<&str> = query.names().map(|(name, _)| name).collect();
        let mut unseen = Vec::new();
        let layout = if heading::starts_with_json(&mut buffer)? {
            let (header, present) = heading::keys_as_header(&mut buffer, &wanted)?;
            if reading.dialect.decimal == Some(Mark::Comma) {
                return Err(Error::CommaInJson);
            } else if !is_file {
                notices.extend(header.names()[present..].iter().cloned().map(Notice::AbsentKey));
            }
            unseen.extend(present..header.names().len());
            Layout { name, syntax: Syntax::JsonLines, header, header_text: Vec::new() }
        } else {
            let (delimiter, header) =
                heading::find_header(&mut buffer, &wanted, reading.dialect.delimiter)?;
            let (line, header_text) = buffer.next_record(delimiter)?.unwrap_or_default();
            notices.extend(
                (buffer.point.charset == Charset::Windows1252).then_some(Notice::Windows1252(line)),
            );
            Layout { name, syntax: Syntax::Delimited(delimiter), header, header_text }
        };
        Ok(Self {
            layout,
            reading: *reading,
            is_file,
            columns: Vec::new(),
            start: buffer.point,
            buffer: Some(buffer),
            feed: None,
            noticed: 0,
            unseen,
            unknown_key: None,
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

    /// A pipe's block is whatever has arrived, so a live row is answered at once.
    fn blocks(&self, mut buffer: Buffer) -> Blocks<Block> {
        let delimiter =
            if let Syntax::Delimited(byte) = self.layout.syntax { Some(byte) } else { None };
        let (header, columns) = (self.layout.header.clone(), self.columns.clone());
        let splitter = Arc::new(Splitter { delimiter, header, columns });
        let (least, mut has_failed) = (if self.is_file { CHUNK } else { 1 }, false);
        Box::new(std::iter::from_fn(move || {
            let chunk = (!has_failed).then(|| buffer.next_chunk(delimiter, least))?.transpose()?;
            has_failed = chunk.is_err();
            let splitter = splitter.clone();
            Some(Box::new(move || chunk.map(|chunk| splitter.split(chunk))) as Task<_>)
        }))
    }

    /// Takes at most `most` records. `None` at the end.
    pub(crate) fn take(
        &mut self,
        intake: &mut Intake,
        most: usize,
        notices: &mut Vec<Notice>,
    ) -> Result<Option<Taken>, Error> {
        if let Some(buffer) = self.buffer.take() {
            let threads = if self.is_file { self.reading.threads } else { 1 };
            self.feed = Some(Feed::new(self.blocks(buffer), threads, intake));
        }
        let Some(current) = self.feed.as_mut().map_or(Ok(None), |feed| feed.advance(intake))?
        else {
            return self.check_all_seen().map(|()| None);
        };
        let (batch, mut outcome) = current.take(intake, most);
        let (block, is_done) = (&current.block, current.left.is_empty());

        let reached = current.left.start + usize::from(is_done || outcome.is_err());
        let due = block.notices.partition_point(|&(record, _)| record < reached).max(self.noticed);
        notices.extend(block.notices[self.noticed..due].iter().map(|(_, notice)| notice.clone()));
        self.noticed = if is_done { 0 } else { due };
        self.unknown_key = self.unknown_key.take().or_else(|| block.unknown_key.clone());
        for (column, _) in self.columns.iter().zip(&block.seen).filter(|(_, seen)| **seen) {
            self.unseen.retain(|unseen| unseen != column);
        }
        if let Some((line, fault)) = block.fault.clone().filter(|_| is_done) {
            outcome = outcome.and(Err(fault.at(line)));
        }
        Ok(Some((batch, outcome)))
    }

    /// A wanted key that no object has is a mistyped name, and no run of missing values.
    fn check_all_seen(&self) -> Result<(), Error> {
        let (names, Some(&first)) = (self.layout.names(), self.unseen.first()) else {
            return Ok(());
        };
        let seen = (0..names.len()).filter(|column| !self.unseen.contains(column));
        let seen = seen.map(|column| names[column].clone()).chain(self.unknown_key.clone());
        Ok(Header::new(seen.collect()).position(&names[first]).map(drop)?)
    }

    /// Searches a second reader of the same file for a value that can be read in only one way, and
    /// returns whether that settled anything.
    pub(crate) fn look_ahead(&self, mut second: Self, intake: &mut Intake) -> bool {
        let Some(buffer) = second.buffer.take() else { return false };
        self.blocks(buffer).map_while(|split| split().ok()).any(|block| intake.study(&block))
    }

    /// The text that has been taken, if that is tracked, and its character set.
    pub(crate) fn position(&self) -> (Option<Prefix>, Charset) {
        match self.feed.as_ref().and_then(|feed| feed.current.as_ref()) {
            Some(current) => current.block.position(current.left.start),
            None => (self.start.prefix, self.start.charset),
        }
    }

    /// The first object of this run need not have the keys of the very first.
    pub(crate) fn adopt_keys(&mut self, keys: Vec<String>) {
        self.layout.header = Header::new(keys);
        self.unseen.clear();
    }

    /// Goes on from a [position](Self::position), before any record is taken. Returns whether the
    /// text up to there is the same.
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
