//! Splits a chunk into records and fields.
//!
//! Regular records, with no quote and the header's number of fields, take a tight loop. Most others
//! take the quick way, which also visits only the marked bytes and copies nothing. The rest take the
//! careful way, which alone knows every rule.

use std::borrow::Cow;
use std::ops::Range;

use skyline_table::Header;

use super::block::{Block, Entry, Span};
use super::buffer::{Chunk, Point};
use super::charset::Charset;
use super::csv::{Fields, Framer};
use super::json::ABSENT;
use super::marks::{Marks, Positions};
use crate::error::Malformed;
use crate::notice::Notice;

/// What is the same for all the chunks of a table.
#[derive(Debug)]
pub(super) struct Splitter {
    /// JSON Lines has none.
    pub(super) delimiter: Option<u8>,
    pub(super) header: Header,
    /// The positions of the query's columns.
    pub(super) columns: Vec<usize>,
}

struct Splitting<'a> {
    splitter: &'a Splitter,
    chunk: &'a [u8],
    point: Point,
    fields: Fields,
    /// The current record's fields, in the chunk or else among the bytes of `fields`.
    spans: Vec<Span>,
    /// Its bytes are those that will follow the chunk's.
    block: Block,
}

impl Splitter {
    pub(super) fn split(&self, Chunk { start, mut bytes, lines }: Chunk) -> Block {
        let block = Block {
            start,
            bytes: Vec::new(),
            chunk_length: bytes.len(),
            records: Vec::with_capacity(lines),
            fields: Vec::with_capacity(bytes.len().min(lines * self.columns.len())),
            width: self.columns.len(),
            fault: None,
            notices: Vec::new(),
            charset: None,
            seen: vec![false; self.columns.len()],
            unknown_key: None,
        };
        let fields = Fields::default();
        let mut splitting = Splitting {
            splitter: self,
            chunk: &bytes,
            point: start,
            fields,
            spans: Vec::new(),
            block,
        };
        let fault = splitting.run().err().map(|fault| (splitting.point.line, fault));
        let block = splitting.block;
        bytes.reserve_exact(block.bytes.len());
        bytes.extend_from_slice(&block.bytes);
        Block { bytes, fault, ..block }
    }
}

impl Splitting<'_> {
    fn run(&mut self) -> Result<(), Malformed> {
        let (chunk, delimiter) = (self.chunk, self.splitter.delimiter);
        let needs_no_recoding = chunk.is_ascii()
            || (self.point.charset == Charset::Utf8 && str::from_utf8(chunk).is_ok());
        let all_marks = Marks::new(chunk, delimiter.unwrap_or(b'"'));
        let (mut marks, mut start) = (all_marks.positions(), 0);
        // One try is enough, since a table that has an irregular record tends to have many.
        if let Some(delimiter) = delimiter.filter(|_| needs_no_recoding) {
            start = self.split_regular_records(&all_marks, delimiter);
            marks.seek(start);
        }
        while let Some(&first) = chunk.get(start) {
            if matches!(first, b'\n' | b'\r') {
                self.point.pass_byte(first);
                marks.next();
                start += 1;
            } else if let Some(delimiter) = delimiter
                && let Some(end) =
                    split_quickly(chunk, start, delimiter, &mut marks, &mut self.spans)
                && (needs_no_recoding || chunk[start..end].is_ascii())
            {
                if self.is_a_row(chunk)? {
                    self.add(Span::new(start..end), end, 0);
                }
                self.point.pass_line(chunk[end]);
                start = end + 1;
            } else {
                start = self.split_carefully(start)? + 1;
                marks.seek(start);
            }
        }
        Ok(())
    }

    /// Adds the chunk's records up to the first that has a quote, a field too many or too few, or a
    /// first field that needs a closer look. Returns where that one starts.
    #[inline(never)]
    fn split_regular_records(&mut self, marks: &Marks, delimiter: u8) -> usize {
        let (chunk, columns) = (self.chunk, &self.splitter.columns[..]);
        let (mut marks, mut point, mut start) = (marks.positions(), self.point, 0);
        let Block { fields, records, start: Point { line: first_line, .. }, .. } = &mut self.block;
        let spans = &mut vec![Span::new(0..0); self.splitter.header.names().len()][..];
        while let Some(&first) = chunk.get(start) {
            if matches!(first, b'\n' | b'\r') {
                point.pass_byte(first);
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
            if !is_regular || first == delimiter || first <= b' ' || is_totals(spans[0].of(chunk)) {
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

    /// Returns where the record ends.
    #[inline(never)]
    fn split_carefully(&mut self, start: usize) -> Result<usize, Malformed> {
        let Splitter { delimiter, header, columns } = self.splitter;
        let length = Framer::default().first_end(&self.chunk[start..], *delimiter);
        let end = start + length.ok_or(Malformed::UnclosedQuote)?;
        let (before, number) = (self.point.charset, self.block.records.len());
        let text = self.point.charset.recode(&self.chunk[start..end])?;
        if self.point.charset != before {
            self.block.charset = Some((number, self.point.charset));
            if self.point.charset == Charset::Windows1252 {
                self.block.notices.push((number, Notice::Windows1252(self.point.line)));
            }
        }
        let mut unknown_key = None;
        match delimiter {
            Some(delimiter) => self.fields.split(&text, *delimiter)?,
            None if text.trim_ascii().is_empty() => self.fields.spans.clear(),
            None => unknown_key = self.fields.fill_from_json(&text, header)?,
        }
        self.block.unknown_key = self.block.unknown_key.take().or(unknown_key);

        self.spans.clear();
        self.spans.extend(self.fields.spans.iter().cloned().map(Span::new));
        let unquoted = std::mem::take(&mut self.fields.bytes);
        if self.is_a_row(&unquoted)? {
            for (seen, &column) in self.block.seen.iter_mut().zip(columns) {
                let span = &mut self.fields.spans[column];
                *seen |= *span != ABSENT;
                let field = append(&mut self.block.bytes, &unquoted[span.clone()]);
                self.block.fields.push(after(self.chunk, field));
            }
            let text = match text {
                Cow::Borrowed(_) => Span::new(start..end),
                Cow::Owned(text) => after(self.chunk, append(&mut self.block.bytes, &text)),
            };
            self.add(text, end, columns.len());
        }
        self.fields.bytes = unquoted;
        self.point.pass_lines(&self.chunk[start..=end]);
        Ok(end)
    }

    /// Checks the current fields, which lie in `bytes`. A record of blank fields is no row.
    #[inline(always)]
    fn is_a_row(&mut self, bytes: &[u8]) -> Result<bool, Malformed> {
        let (spans, expected) = (&self.spans, self.splitter.header.names().len());
        let is_blank = |span: &Span| span.of(bytes).iter().all(u8::is_ascii_whitespace);
        if spans.is_empty() || (self.splitter.delimiter.is_some() && spans.iter().all(is_blank)) {
            return Ok(false);
        } else if spans.len() < expected || !spans[expected..].iter().all(is_blank) {
            return Err(Malformed::Width { expected, found: spans.len() });
        }
        if is_totals(spans[0].of(bytes)) {
            self.block.notices.push((self.block.records.len(), Notice::Totals(self.point.line)));
        }
        Ok(true)
    }

    /// Adds the current record, of whose fields the first `added` are in the block already.
    #[inline(always)]
    fn add(&mut self, text: Span, end: usize, added: usize) {
        for &column in &self.splitter.columns[added..] {
            self.block.fields.push(self.spans[column]);
        }
        let line = (self.point.line - self.block.start.line) as u32;
        self.block.records.push(Entry { text, taken: end as u32 + 1, line });
    }
}

#[inline(always)]
fn is_totals(label: &[u8]) -> bool {
    let is = |word: &[u8]| label.eq_ignore_ascii_case(word);
    is(b"total") || is(b"totals") || is(b"grand total")
}

fn append(bytes: &mut Vec<u8>, more: &[u8]) -> Range<usize> {
    bytes.extend_from_slice(more);
    bytes.len() - more.len()..bytes.len()
}

fn after(chunk: &[u8], range: Range<usize>) -> Span {
    Span::new(chunk.len() + range.start..chunk.len() + range.end)
}

/// Finds the fields of the record at `start`, and returns where it ends. It gives up at any quote
/// but those of a field that is wholly quoted, with no quote or line end inside.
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
        }
        start = end + 1;
    }
}

#[cfg(test)]
mod tests;
