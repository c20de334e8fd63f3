//! A chunk of text that has been split into records and fields.

use std::ops::AddAssign;
use std::sync::Arc;

use skyline_table::{BoxError, Column, Doubt, Lookalike, Notation, Place, Records};
use skyline_text::{Span, Texts};

use super::bookmark::{Bookmark, Extent};
use super::buffer::Point;
use super::csv::Fields;
use crate::error::Malformed;
use crate::feed::Queried;
use crate::notice::Notice;

use crate::workbook::Sheet;

const SURVEYED_FOR_MARK: usize = 100;

#[derive(Clone, Copy, Debug)]
pub(super) struct Entry {
    /// The record, without its line end.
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
    /// Doubtful records that were skipped.
    pub(crate) doubtful: u64,
    /// Lines that repeat the header, as in files that were joined.
    pub(crate) headers: u64,
}

impl AddAssign for LeftOut {
    fn add_assign(&mut self, more: Self) {
        self.blank += more.blank;
        self.malformed += more.malformed;
        self.doubtful += more.doubtful;
        self.headers += more.headers;
    }
}

#[derive(Debug)]
pub(super) struct Block {
    pub(super) start: Point,
    /// The chunk, and after it any text that had to be unquoted or added. It comes nowhere near
    /// the 4 GiB that a span can reach.
    pub(super) bytes: Arc<Vec<u8>>,
    pub(super) chunk_length: usize,
    pub(super) records: Vec<Entry>,
    /// For each record, the fields of the query's `width` columns.
    pub(super) fields: Vec<Span>,
    pub(super) width: usize,
    /// Whether the text is delimited, and so may have apostrophes that escape formulas.
    pub(super) is_delimited: bool,
    /// The doubtful records, in order.
    pub(super) doubts: Vec<(usize, Lookalike)>,
    /// For each blank or comment line, how many records come before it.
    pub(super) gaps: Vec<usize>,
    /// The line and the fault of the malformed record that ended the block early, if one did.
    pub(super) fault: Option<(u64, Malformed)>,
    /// Warnings, each with the index of the record that it is about.
    pub(super) notices: Vec<(usize, Notice)>,
    pub(super) left_out: LeftOut,
    /// As [`Chunk::is_unfinished`](super::buffer::Chunk::is_unfinished).
    pub(super) is_unfinished: bool,
    /// `None` unless the text is a log's.
    pub(super) extent: Option<Extent>,
    /// For each of the query's columns, whether some JSON object had its key.
    pub(super) seen: Vec<bool>,
    /// A key that some JSON object in the block has and the table's header lacks.
    pub(super) unknown_key: Option<String>,
    pub(super) sheet: Option<Sheet>,
}

impl Block {
    /// Adds text after the chunk.
    pub(super) fn append(&mut self, text: &[u8]) -> Span {
        Arc::make_mut(&mut self.bytes).extend_from_slice(text);
        Span::new(self.bytes.len() - text.len()..self.bytes.len())
    }

    /// Adds a field after the chunk. As in the chunk, the byte before a field is a quote only if
    /// the field was quoted.
    pub(super) fn append_field(&mut self, text: &[u8], is_quoted: bool) -> Span {
        self.append(if is_quoted { b"\"" } else { b"," });
        self.append(text)
    }

    /// Whether one of the first records has a decimal comma, in whatever column.
    pub(super) fn shows_decimal_comma(&self, delimiter: u8) -> bool {
        let mut fields = Fields::default();
        self.records.iter().take(SURVEYED_FOR_MARK).any(|record| {
            fields.split(record.text.of(&self.bytes), delimiter).is_ok()
                && fields
                    .all()
                    .any(|field| str::from_utf8(field).is_ok_and(Notation::needs_decimal_comma))
        })
    }

    /// The place in the text, once `taken` records of this block have been taken. An unfinished
    /// record never counts, since the next run must read it again.
    pub(super) fn bookmark(&self, taken: usize) -> Bookmark {
        let is_done = taken == self.records.len();
        let length = match taken.checked_sub(1) {
            _ if self.is_unfinished => 0,
            _ if is_done => self.chunk_length,
            last => last.map_or(0, |last| self.records[last].taken as usize),
        };
        let after = match &self.extent {
            Some(extent) if is_done => return extent.after.clone(),
            Some(extent) if length == 0 => return extent.before.clone(),
            extent => extent.as_ref().map(|it| it.after.clone()).unwrap_or_default(),
        };
        let mut read = self.start.prefix.unwrap_or_default();
        read.extend(&self.bytes[..length]);
        Bookmark { read, ..after }
    }
}

impl Queried for Block {
    fn take_columns(&mut self) -> (Vec<Column>, usize) {
        let (fields, width) = (Arc::new(std::mem::take(&mut self.fields)), self.width);
        let (bytes, has_escapes) = (self.bytes.clone(), self.is_delimited);
        let texts = Texts { bytes, fields, width, column: 0, has_escapes };
        let columns = (0..width).map(|column| Column::of_texts(Texts { column, ..texts.clone() }));
        (columns.collect(), self.records.len())
    }
}

impl Records for Block {
    fn size(&self) -> usize {
        self.bytes.capacity() + size_of_val(&*self.records)
    }

    #[inline]
    fn place(&self, record: usize) -> Place {
        let line = self.start.line + u64::from(self.records[record].line);
        self.sheet.as_ref().map_or(Place::Line(line), |sheet| Place::Row(sheet.row_at(line)))
    }

    #[inline]
    fn doubt(&self, record: usize) -> Option<Doubt> {
        let found = self.doubts.binary_search_by_key(&record, |doubt| doubt.0).ok()?;
        Some(Doubt { place: self.place(record), lookalike: self.doubts[found].1 })
    }

    fn copy(&self, records: &[u32], keep: &mut dyn FnMut(&[u8])) -> Result<(), BoxError> {
        records.iter().for_each(|&record| keep(self.records[record as usize].text.of(&self.bytes)));
        Ok(())
    }
}
