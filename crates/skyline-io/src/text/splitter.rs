//! Splits a chunk into records and fields.
//!
//! There are three paths. Regular records, with no quote and the header's number of fields, take
//! the tight loop of `split_regular_records`. Most others take `split_quickly`, which also visits
//! only the marked bytes and copies nothing. The rest take `split_carefully`, the only path that
//! implements every rule.

mod checks;

use std::ops::Range;

use encoding_rs::Encoding;
use memchr::{memchr2, memmem};
use skyline_table::{Doubtful, Header};
use skyline_text::Span;

use super::block::{Block, Entry, LeftOut};
use super::buffer::{Chunk, Point};
use super::csv::{BLANKS, Fields, Framing, MOST_FIELDS, check_utf8};
use super::first_rows::{FirstRows, Opening, later_total};
use super::json::ABSENT;
use super::marks::{Marks, Positions};
use crate::error::Malformed;
use crate::workbook::Sheet;

/// What a decoder puts in the place of bytes that its encoding lacks.
const REPLACEMENT: &str = "\u{fffd}";

/// The settings for splitting, which are the same for all the chunks of a table.
#[derive(Clone, Debug, Default)]
pub(super) struct Splitter {
    /// How records end. Its delimiter is `None` for JSON Lines.
    pub(super) framing: Framing,
    pub(super) header: Header,
    /// The header as it was written, if it has a name that no row would hold.
    pub(super) header_text: Vec<u8>,
    pub(super) first_rows: FirstRows,
    pub(super) pads_short_rows: bool,
    pub(super) is_encoding_named: bool,
    pub(super) doubtful: Doubtful,
    /// Whether a doubtful record is refused at once, since it would change the answer even if it
    /// were beaten.
    pub(super) refuses_doubts: bool,
    /// The positions of the query's columns.
    pub(super) columns: Vec<usize>,
    /// The original encoding, if the text was transcoded to UTF-8.
    pub(super) transcoded: Option<&'static Encoding>,
    pub(super) sheet: Option<Sheet>,
}

struct Splitting<'a> {
    splitter: &'a Splitter,
    chunk: &'a [u8],
    point: Point,
    fields: Fields,
    /// The current record's fields, in the chunk or else among the bytes of `fields`.
    spans: Vec<Span>,
    /// The block being built. Until the split ends, its `bytes` holds only the unquoted text,
    /// which is then appended to the chunk.
    block: Block,
}

impl Splitter {
    pub(super) fn split(&self, chunk: Chunk) -> Block {
        let Chunk { start, mut bytes, lines, is_unfinished, extent } = chunk;
        let block = Block {
            start,
            bytes: Default::default(),
            chunk_length: bytes.len(),
            records: Vec::with_capacity(lines),
            fields: Vec::with_capacity(bytes.len().min(lines * self.columns.len())),
            width: self.columns.len(),
            fault: None,
            notices: Vec::new(),
            left_out: LeftOut::default(),
            is_unfinished,
            extent,
            is_delimited: self.framing.delimiter.is_some(),
            doubts: Vec::new(),
            gaps: Vec::new(),
            seen: vec![false; self.columns.len()],
            unknown_key: None,
            sheet: self.sheet.clone(),
        };
        let (splitter, (fields, spans)) = (self, Default::default());
        let mut splitting =
            Splitting { splitter, chunk: &bytes, point: start, fields, spans, block };
        let fault = splitting.run().err().map(|fault| (splitting.point.line, fault));
        let block = splitting.block;
        bytes.reserve_exact(block.bytes.len());
        bytes.extend_from_slice(&block.bytes);
        Block { bytes: bytes.into(), fault, ..block }
    }
}

impl Splitting<'_> {
    fn run(&mut self) -> Result<(), Malformed> {
        let (chunk, Splitter { framing, transcoded, .. }) = (self.chunk, self.splitter);
        let is_well_encoded = chunk.is_ascii()
            || (str::from_utf8(chunk).is_ok() && !(transcoded.is_some() && has_replacement(chunk)));
        // With `BLANKS`, the quick path splits at every space and drops the empty fields. That is
        // wrong if the chunk has tabs or quotes, so such a chunk takes the careful path.
        let delimiter =
            framing.delimiter.filter(|&it| it != BLANKS || memchr2(b'\t', b'"', chunk).is_none());
        let all_marks = Marks::new(chunk, delimiter.unwrap_or(b'"'));
        let (mut marks, mut start) = (all_marks.positions(), 0);
        // The tight loop is not re-entered once it stops, since a table that has one irregular
        // record tends to have many.
        if let Some(delimiter) = delimiter.filter(|&it| is_well_encoded && it != BLANKS) {
            start = self.split_regular_records(&all_marks, delimiter);
            marks.seek(start);
        }
        while let Some(&first) = chunk.get(start) {
            if matches!(first, b'\n' | b'\r') {
                self.block
                    .gaps
                    .extend(self.point.pass_byte(first).then_some(self.block.records.len()));
                marks.next();
                start += 1;
                continue;
            }
            let is_comment = framing.is_comment(&chunk[start..]);
            if let Some(delimiter) = delimiter.filter(|_| !is_comment)
                && let Some(end) =
                    split_quickly(chunk, start, delimiter, &mut marks, &mut self.spans)
                && (is_well_encoded || chunk[start..end].is_ascii())
            {
                if delimiter == BLANKS {
                    self.spans.retain(|span| !span.of(chunk).is_empty());
                }
                match self.is_a_row(&chunk[start..end], chunk) {
                    Ok(true) => self.add(start..end, 0),
                    Ok(false) => {}
                    Err(fault) => self.skip_or_fail(fault, start..end)?,
                }
                self.point.pass_line(chunk[end]);
                start = end + 1;
            } else {
                let length = framing.end_in_chunk(&chunk[start..]);
                let end = start + length.ok_or(Malformed::UnclosedQuote)?;
                if is_comment {
                    self.block.gaps.push(self.block.records.len());
                } else if let Err(fault) = self.split_carefully(start..end) {
                    self.skip_or_fail(fault, start..end)?;
                }
                self.point.pass_lines(&chunk[start..=end]);
                start = end + 1;
                marks.seek(start);
            }
        }
        Ok(())
    }

    /// Adds the chunk's records up to the first irregular one: a record with a quote or the wrong
    /// number of fields, or one that may be blank, doubtful or the header again. Returns the
    /// offset at which that record starts.
    #[inline(never)]
    fn split_regular_records(&mut self, marks: &Marks, delimiter: u8) -> usize {
        let (chunk, columns) = (self.chunk, &self.splitter.columns[..]);
        let (mut marks, mut point, mut start) = (marks.positions(), self.point, 0);
        let Block { fields, records, gaps, start: Point { line: first_line, .. }, .. } =
            &mut self.block;
        let spans = &mut vec![Span::new(0..0); self.splitter.header.names().len()][..];
        let Splitter { framing, header_text, first_rows, .. } = self.splitter;
        let comment = framing.comment.map_or(delimiter, |mark| mark.as_bytes()[0]);
        while let Some(&first) = chunk.get(start) {
            if matches!(first, b'\n' | b'\r') {
                gaps.extend(point.pass_byte(first).then_some(records.len()));
                marks.next();
                start += 1;
                continue;
            }
            let (mut next, mut delimiters) = (start, 0);
            for span in &mut *spans {
                let end = marks.next().unwrap_or(start);
                delimiters += usize::from(chunk[end] == delimiter);
                (*span, next) = (Span::new(next..end), end + 1);
            }
            let end = next - 1;
            let is_regular = delimiters + 1 == spans.len() && matches!(chunk[end], b'\n' | b'\r');
            let starts_oddly = first == delimiter || first == comment || first <= b' ';
            if !is_regular || starts_oddly {
                break;
            }
            let (record, label) = (&chunk[start..end], spans[0].of(chunk));
            let is_doubtful = || {
                let opening = Opening::may_start(label).then(|| Opening::of(record, label));
                opening.flatten().is_some_and(|it| Some(it) != first_rows.opening)
                    || later_total(spans[1..].iter().map(|span| span.of(chunk))).is_some()
            };
            // Many tables start with numbers, which are no labels of comments or totals.
            let start_of =
                |field: usize| spans.get(field).map_or(0, |span| chunk[span.range().start]);
            let has_numbers = matches!(first, b'0'..=b'9' | b'-')
                & (start_of(1).max(start_of(2)) <= b'9')
                & label.last().is_some_and(u8::is_ascii_digit);
            if (!has_numbers && is_doubtful()) || checks::is_header(record, header_text) {
                break;
            }
            fields.extend(columns.iter().map(|&column| spans[column]));
            let line = (point.line - *first_line) as u32;
            records.push(Entry { text: Span::new(start..end), taken: next as u32, line });
            point.pass_line(chunk[end]);
            start = next;
        }
        self.point = point;
        start
    }

    #[inline(never)]
    fn split_carefully(&mut self, Range { start, end }: Range<usize>) -> Result<(), Malformed> {
        let Splitter { framing, header, columns, .. } = self.splitter;
        let text = check_utf8(&self.chunk[start..end])?.as_bytes();
        let mut unknown_key = None;
        match framing.delimiter {
            Some(delimiter) => self.fields.split(text, delimiter)?,
            None if text.trim_ascii().is_empty() => self.fields.spans.clear(),
            None => unknown_key = self.fields.fill_from_json(text, header)?,
        }
        self.block.unknown_key = self.block.unknown_key.take().or(unknown_key);
        self.check_decoding(text)?;

        self.spans.clear();
        self.spans.extend(self.fields.spans.iter().cloned().map(Span::new));
        let unquoted = std::mem::take(&mut self.fields.bytes);
        let is_a_row = self.is_a_row(text, &unquoted);
        if is_a_row == Ok(true) {
            for (position, &column) in columns.iter().enumerate() {
                let span = self.fields.spans.get(column).cloned().unwrap_or(ABSENT);
                self.block.seen[position] |= span != ABSENT;
                let is_quoted = self.fields.quoted.get(column) == Some(&true);
                let field = self.block.append_field(&unquoted[span], is_quoted).range();
                self.block
                    .fields
                    .push(Span::new(self.chunk.len() + field.start..self.chunk.len() + field.end));
            }
            self.add(start..end, columns.len());
        }
        self.fields.bytes = unquoted;
        is_a_row.map(drop)
    }

    /// Adds the current record to the block. Its first `added` fields are in the block already.
    #[inline(always)]
    fn add(&mut self, record: Range<usize>, added: usize) {
        for &column in &self.splitter.columns[added..] {
            self.block.fields.push(self.spans[column]);
        }
        let line = (self.point.line - self.block.start.line) as u32;
        self.block.records.push(Entry {
            taken: record.end as u32 + 1,
            text: Span::new(record),
            line,
        });
    }
}

fn has_replacement(text: &[u8]) -> bool {
    memmem::find(text, REPLACEMENT.as_bytes()).is_some()
}

/// Finds the fields of the record at `start`, and returns where it ends. Returns `None` for too
/// many fields, and for any quote except those around a whole field that has no quote or line end
/// inside.
#[inline(always)]
fn split_quickly(
    chunk: &[u8],
    mut start: usize,
    delimiter: u8,
    marks: &mut Positions<'_>,
    spans: &mut Vec<Span>,
) -> Option<usize> {
    spans.clear();
    loop {
        let mut end = marks.next()?;
        if chunk[end] != b'"' {
            spans.push(Span::new(start..end));
        } else if end == start {
            let closing =
                marks.find(|&mark| chunk[mark] != delimiter).filter(|&mark| chunk[mark] == b'"')?;
            end = marks.next().filter(|&mark| mark == closing + 1 && chunk[mark] != b'"')?;
            spans.push(Span::new(start + 1..closing));
        } else {
            return None;
        }
        if chunk[end] != delimiter {
            return Some(end);
        } else if spans.len() == MOST_FIELDS {
            return None;
        }
        start = end + 1;
    }
}

#[cfg(test)]
mod tests;
