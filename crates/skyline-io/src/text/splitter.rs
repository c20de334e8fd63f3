//! Splits a chunk into records and fields.
//!
//! There are three paths. Regular records, with no quote and the header's number of fields, take
//! the tight loop of `split_regular_records`. Most others take `split_quickly`, which also visits
//! only the marked bytes and copies nothing. The rest take `split_carefully`, the only path that
//! implements every rule.

use std::borrow::Cow;
use std::ops::Range;

use encoding_rs::Encoding;
use memchr::{memchr_iter, memchr2, memmem};
use skyline_table::Header;

use super::block::{Block, Entry, LeftOut, Span};
use super::buffer::{Chunk, Point};
use super::charset::Charset;
use super::csv::{BLANKS, Fields, Framing, MOST_FIELDS, first_line_end};
use super::json::ABSENT;
use super::marks::{Marks, Positions};
use crate::error::Malformed;
use crate::notice::Notice;

/// What a decoder puts in the place of bytes that its encoding lacks.
const REPLACEMENT: &str = "\u{fffd}";

/// The settings for splitting, which are the same for all the chunks of a table.
#[derive(Debug, Default)]
pub(super) struct Splitter {
    /// How records end. Its delimiter is `None` for JSON Lines.
    pub(super) framing: Framing,
    pub(super) header: Header,
    pub(super) has_quoted_header: bool,
    /// The positions of the query's columns.
    pub(super) columns: Vec<usize>,
    /// The original encoding, if the text was transcoded to UTF-8.
    pub(super) transcoded: Option<&'static Encoding>,
}

struct Splitting<'a> {
    splitter: &'a Splitter,
    chunk: &'a [u8],
    point: Point,
    fields: Fields,
    /// The current record's fields, in the chunk or else among the bytes of `fields`.
    spans: Vec<Span>,
    /// The block being built. Until the split ends, its `bytes` holds only the unquoted or recoded
    /// text, which is then appended to the chunk.
    block: Block,
}

impl Splitter {
    pub(super) fn split(&self, Chunk { start, mut bytes, lines, is_unfinished }: Chunk) -> Block {
        let block = Block {
            start,
            bytes: Vec::new(),
            chunk_length: bytes.len(),
            records: Vec::with_capacity(lines),
            fields: Vec::with_capacity(bytes.len().min(lines * self.columns.len())),
            width: self.columns.len(),
            fault: None,
            notices: Vec::new(),
            left_out: LeftOut::default(),
            is_unfinished,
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
        let (chunk, Splitter { framing, transcoded, .. }) = (self.chunk, self.splitter);
        let needs_no_recoding = chunk.is_ascii()
            || (self.point.charset == Charset::Utf8
                && str::from_utf8(chunk).is_ok()
                && !(transcoded.is_some() && has_replacement(chunk)));
        // With `BLANKS`, the quick path splits at every space and drops the empty fields. That is
        // wrong if the chunk has tabs or quotes, so such a chunk takes the careful path.
        let delimiter =
            framing.delimiter.filter(|&it| it != BLANKS || memchr2(b'\t', b'"', chunk).is_none());
        let all_marks = Marks::new(chunk, delimiter.unwrap_or(b'"'));
        let (mut marks, mut start) = (all_marks.positions(), 0);
        // The tight loop is not re-entered once it stops, since a table that has one irregular
        // record tends to have many.
        if let Some(delimiter) = delimiter.filter(|&it| needs_no_recoding && it != BLANKS) {
            start = self.split_regular_records(&all_marks, delimiter);
            marks.seek(start);
        }
        while let Some(&first) = chunk.get(start) {
            if matches!(first, b'\n' | b'\r') {
                self.point.pass_byte(first);
                marks.next();
                start += 1;
                continue;
            } else if first == b'#' && framing.comment.is_none() {
                self.notice_once(Notice::MayBeComment(self.point.line));
            }
            let is_comment = framing.is_comment(&chunk[start..]);
            if let Some(delimiter) = delimiter.filter(|_| !is_comment)
                && let Some(end) =
                    split_quickly(chunk, start, delimiter, &mut marks, &mut self.spans)
                && (needs_no_recoding || chunk[start..end].is_ascii())
            {
                if delimiter == BLANKS {
                    self.spans.retain(|span| !span.of(chunk).is_empty());
                }
                match self.is_a_row(&chunk[start..end], chunk) {
                    Ok(true) => self.add(Span::new(start..end), end, 0),
                    Ok(false) => {}
                    Err(fault) => self.skip_or_fail(fault, start..end)?,
                }
                self.point.pass_line(chunk[end]);
                start = end + 1;
            } else {
                let length = framing.end_in_chunk(&chunk[start..]);
                let end = start + length.ok_or(Malformed::UnclosedQuote)?;
                if !is_comment && let Err(fault) = self.split_carefully(start..end) {
                    self.skip_or_fail(fault, start..end)?;
                }
                self.point.pass_lines(&chunk[start..=end]);
                start = end + 1;
                marks.seek(start);
            }
        }
        Ok(())
    }

    #[cold]
    fn skip_or_fail(&mut self, fault: Malformed, record: Range<usize>) -> Result<(), Malformed> {
        let is_stray = match fault {
            Malformed::RowNames => false,
            // Valid UTF-8 is rarely an accident. If it follows Windows-1252, the earlier line was
            // the bad one, so this record must not be skipped.
            Malformed::OtherEncoding { .. } => self.point.charset == Charset::Utf8,
            // Never skip a record of several lines: two stray quotes may have made it out of many
            // good rows.
            _ => first_line_end(&self.chunk[record]).is_none(),
        };
        if !(self.splitter.framing.skips_malformed && is_stray) || self.block.is_unfinished {
            return Err(fault);
        }
        self.block.left_out.malformed += 1;
        self.notice_once(Notice::FirstBad(fault.at(self.point.line).to_string()));
        Ok(())
    }

    #[cold]
    fn notice_once(&mut self, notice: Notice) {
        let notices = &mut self.block.notices;
        if !notices.iter().any(|(_, earlier)| earlier.is_like(&notice)) {
            notices.push((self.block.records.len(), notice));
        }
    }

    /// Adds the chunk's records up to the first irregular one: a record with a quote or the wrong
    /// number of fields, or one that may be blank, a comment or a row of totals. Returns the offset
    /// at which that record starts.
    #[inline(never)]
    fn split_regular_records(&mut self, marks: &Marks, delimiter: u8) -> usize {
        let (chunk, columns) = (self.chunk, &self.splitter.columns[..]);
        let (mut marks, mut point, mut start) = (marks.positions(), self.point, 0);
        let Block { fields, records, start: Point { line: first_line, .. }, .. } = &mut self.block;
        let spans = &mut vec![Span::new(0..0); self.splitter.header.names().len()][..];
        let comment = self.splitter.framing.comment.unwrap_or(b'#');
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
            let starts_oddly = first == delimiter || first == comment || first <= b' ';
            if !is_regular || starts_oddly || is_totals(spans[0].of(chunk)) {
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
        let (before, number) = (self.point.charset, self.block.records.len());
        let text = self.point.charset.recode(&self.chunk[start..end])?;
        if self.point.charset != before {
            self.block.charset = Some((number, self.point.charset));
            if self.point.charset == Charset::Windows1252 {
                self.block.notices.push((number, Notice::Windows1252(self.point.line)));
            }
        }
        let mut unknown_key = None;
        match framing.delimiter {
            Some(delimiter) => self.fields.split(&text, delimiter)?,
            None if text.trim_ascii().is_empty() => self.fields.spans.clear(),
            None => unknown_key = self.fields.fill_from_json(&text, header)?,
        }
        self.block.unknown_key = self.block.unknown_key.take().or(unknown_key);
        self.check_decoding(&text)?;

        self.spans.clear();
        self.spans.extend(self.fields.spans.iter().cloned().map(Span::new));
        let unquoted = std::mem::take(&mut self.fields.bytes);
        if self.is_a_row(&text, &unquoted)? {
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
        Ok(())
    }

    /// Refuses a record with undecodable bytes in one of the query's columns, and warns of those in
    /// other columns. They all become U+FFFD, which could make two different labels equal.
    fn check_decoding(&mut self, record: &[u8]) -> Result<(), Malformed> {
        let Some(encoding) = self.splitter.transcoded.filter(|_| has_replacement(record)) else {
            return Ok(());
        };
        // If the encoding can represent U+FFFD, as UTF-16 can, the character may really be in the
        // file, so only warn.
        let (.., is_never_written) = encoding.encode(REPLACEMENT);
        let Fields { bytes, spans } = &self.fields;
        let mut queried = self.splitter.columns.iter().filter_map(|&column| spans.get(column));
        if is_never_written && queried.any(|span| has_replacement(&bytes[span.clone()])) {
            return Err(Malformed::Undecodable { encoding: encoding.name() });
        }
        self.notice_once(Notice::Replaced(self.point.line, encoding.name()));
        Ok(())
    }

    /// Checks the current `spans` of a `record`, which point into `bytes`. Returns false if all the
    /// fields are blank, and fails if their number is wrong.
    #[inline(always)]
    fn is_a_row(&mut self, record: &[u8], bytes: &[u8]) -> Result<bool, Malformed> {
        let (spans, expected) = (&self.spans, self.splitter.header.names().len());
        let is_blank = |span: &Span| span.of(bytes).iter().all(u8::is_ascii_whitespace);
        let is_delimited = self.splitter.framing.delimiter.is_some();
        if spans.is_empty() || (is_delimited && spans.iter().all(is_blank)) {
            self.block.left_out.blank += u64::from(spans.len() > 1 || record.starts_with(b"\""));
            return Ok(false);
        } else if spans.len() < expected || !spans[expected..].iter().all(is_blank) {
            return Err(Malformed::Width { expected, found: spans.len() });
        }
        let first = spans[0].of(bytes);
        if spans.len() == expected + 1 {
            self.check_row_name(record, first)?;
        }
        if is_totals(first) {
            self.block.notices.push((self.block.records.len(), Notice::Totals(self.point.line)));
        }
        Ok(true)
    }

    /// Checks a record with one extra, blank field. The cause is either a trailing delimiter, or a
    /// row name that R has put in front. Only R quotes a row's number and leaves its other numbers
    /// bare, so that pattern is an error, and any other is a warning.
    #[cold]
    fn check_row_name(&mut self, record: &[u8], first: &[u8]) -> Result<(), Malformed> {
        let is_all_quoted = memchr_iter(b'"', record).count() >= 2 * (self.spans.len() - 1);
        let is_number = !first.is_empty() && first.iter().all(u8::is_ascii_digit);
        if self.splitter.has_quoted_header && record[0] == b'"' && is_number && !is_all_quoted {
            return Err(Malformed::RowNames);
        }
        self.notice_once(Notice::MayBeRowName(self.point.line));
        Ok(())
    }

    /// Adds the current record to the block. Its first `added` fields are in the block already.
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

fn has_replacement(text: &[u8]) -> bool {
    memmem::find(text, REPLACEMENT.as_bytes()).is_some()
}

fn append(bytes: &mut Vec<u8>, more: &[u8]) -> Range<usize> {
    bytes.extend_from_slice(more);
    bytes.len() - more.len()..bytes.len()
}

fn after(chunk: &[u8], range: Range<usize>) -> Span {
    Span::new(chunk.len() + range.start..chunk.len() + range.end)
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
