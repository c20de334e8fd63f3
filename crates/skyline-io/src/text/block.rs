//! A chunk of text that has been split into records and fields.

use std::ops::{AddAssign, Range};

use skyline_table::{BoxError, Field, Mark, Notation, Place, Records};

use super::buffer::Point;
use super::charset::Charset;
use super::decimals::read_decimals;
use crate::error::Malformed;
use crate::notice::Notice;
use crate::prefix::Prefix;

/// A range of a block's bytes, as two 32-bit offsets. No chunk comes near 4 GiB, even with copies
/// of its fields appended.
///
/// Both offsets share one word, since storing two words and at once loading them as one defeats
/// store forwarding and stalls the processor.
#[derive(Clone, Copy, Debug)]
pub(super) struct Span(u64);

impl Span {
    #[inline]
    pub(super) fn new(range: Range<usize>) -> Self {
        Self(range.start as u64 | (range.end as u64) << 32)
    }

    #[inline]
    pub(super) fn of(self, bytes: &[u8]) -> &[u8] {
        &bytes[self.range()]
    }

    #[inline]
    fn range(self) -> Range<usize> {
        self.0 as u32 as usize..(self.0 >> 32) as usize
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Entry {
    /// The record in UTF-8, without its line end.
    pub(super) text: Span,
    /// The offset in the chunk just past this record and the first byte of its line end.
    pub(super) taken: u32,
    /// How many lines of the chunk come before this record.
    pub(super) line: u32,
}

/// How many records never reached the intake.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct LeftOut {
    /// Records whose fields were all blank.
    pub(crate) blank: u64,
    /// Malformed records that were skipped.
    pub(crate) malformed: u64,
}

impl AddAssign for LeftOut {
    fn add_assign(&mut self, more: Self) {
        self.blank += more.blank;
        self.malformed += more.malformed;
    }
}

#[derive(Debug)]
pub(super) struct Block {
    pub(super) start: Point,
    /// The chunk, and after it any text that had to be unquoted or recoded.
    pub(super) bytes: Vec<u8>,
    pub(super) chunk_length: usize,
    pub(super) records: Vec<Entry>,
    /// For each record, the fields of the query's `width` columns.
    pub(super) fields: Vec<Span>,
    pub(super) width: usize,
    /// The line and the fault of the malformed record that ended the block early, if one did.
    pub(super) fault: Option<(u64, Malformed)>,
    /// Warnings, each with the index of the record that it is about.
    pub(super) notices: Vec<(usize, Notice)>,
    pub(super) left_out: LeftOut,
    /// As [`Chunk::is_unfinished`](super::buffer::Chunk::is_unfinished).
    pub(super) is_unfinished: bool,
    /// The index of the record that settled the character set, if one did, and that character set.
    pub(super) charset: Option<(usize, Charset)>,
    /// For each of the query's columns, whether some JSON object had its key.
    pub(super) seen: Vec<bool>,
    /// A key that some JSON object in the block has and the table's header lacks.
    pub(super) unknown_key: Option<String>,
}

impl Block {
    /// The length and checksum of the text read, and the character set, once `taken` records of
    /// this block have been taken. An unfinished record never counts, since the next run must read
    /// it again.
    pub(super) fn position(&self, taken: usize) -> (Option<Prefix>, Charset) {
        if self.is_unfinished {
            return (self.start.prefix, self.start.charset);
        }
        let is_done = taken == self.records.len();
        let length = match taken.checked_sub(1) {
            _ if is_done => self.chunk_length,
            last => last.map_or(0, |last| self.records[last].taken as usize),
        };
        let mut prefix = self.start.prefix;
        prefix.iter_mut().for_each(|prefix| prefix.extend(&self.bytes[..length]));
        let settled = self.charset.filter(|&(record, _)| is_done || record < taken);
        (prefix, settled.map_or(self.start.charset, |(_, charset)| charset))
    }
}

impl Records for Block {
    fn len(&self) -> usize {
        self.records.len()
    }

    fn size(&self) -> usize {
        self.bytes.capacity() + size_of_val(&*self.records) + size_of_val(&*self.fields)
    }

    #[inline]
    fn place(&self, record: usize) -> Place {
        Place::Line(self.start.line + u64::from(self.records[record].line))
    }

    #[inline(always)]
    fn field(&self, record: usize, column: usize) -> Field<'_> {
        Field::Text(self.fields[record * self.width + column].of(&self.bytes))
    }

    fn read_numbers(&self, column: usize, first: usize, notation: &Notation, numbers: &mut [f64]) {
        let fields = self.fields[first * self.width..]
            .chunks_exact(self.width)
            .map(|row| row[column].range());
        read_decimals(&self.bytes, fields, notation.decimal == Some(Mark::Point), numbers);
    }

    fn copy(&self, records: &[u32], keep: &mut dyn FnMut(&[u8])) -> Result<(), BoxError> {
        records.iter().for_each(|&record| keep(self.records[record as usize].text.of(&self.bytes)));
        Ok(())
    }
}
