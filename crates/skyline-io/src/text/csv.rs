//! The syntax of delimited text.
//!
//! The `csv` and `simd-csv` crates are not used for reading, because they let an unclosed or stray
//! quote swallow rows without a word, and take a quote after a space as text. The splitter's tests
//! compare this syntax with that of `csv`.

use std::ops::Range;

use memchr::{memchr, memchr2, memchr3, memrchr2};
use skyline_text::unescaped;

use super::marks::Marks;
use crate::error::Malformed;
use crate::reading::CommentMark;

/// The delimiter that stands for any run of spaces and tabs.
pub(super) const BLANKS: u8 = b' ';

/// The most fields in a record. Each field costs far more memory than its one byte of input, so a
/// limit on a record's length is not enough.
pub(super) const MOST_FIELDS: usize = 250_000;

/// How many lines a quote may stay open before it counts as unclosed. This applies only when
/// malformed records are skipped, or at the end of a file that may grow.
pub(super) const MOST_OPEN_LINES: usize = 100;

fn is_blank(byte: &u8) -> bool {
    matches!(byte, b' ' | b'\t')
}

#[inline]
fn after_spaces(bytes: &[u8]) -> &[u8] {
    &bytes[bytes.iter().take_while(|&&byte| byte == b' ').count()..]
}

pub(super) fn check_utf8(record: &[u8]) -> Result<&str, Malformed> {
    str::from_utf8(record).map_err(|_| Malformed::NotUtf8 { text: record.into() })
}

pub(super) fn first_line_end(bytes: &[u8]) -> Option<usize> {
    memchr2(b'\n', b'\r', bytes)
}

/// The settings that decide where a record ends.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Framing {
    /// With `None`, quotes mean nothing and each line is a record.
    pub(super) delimiter: Option<u8>,
    pub(super) comment: Option<CommentMark>,
    /// Whether malformed records are skipped. A line with an unclosed or stray quote is then a
    /// record of its own, so that the lines after it are not lost.
    pub(super) skips_malformed: bool,
}

impl Framing {
    /// Whether the line at the start of some bytes is a comment. That must not depend on the
    /// delimiter, which is unknown until the header has been found.
    #[inline]
    pub(super) fn is_comment(self, bytes: &[u8]) -> bool {
        self.comment.is_some_and(|mark| after_spaces(bytes).starts_with(mark.as_bytes()))
    }

    /// The end of the first record of a chunk. A quote that is open at the chunk's end never
    /// closes.
    pub(super) fn end_in_chunk(self, bytes: &[u8]) -> Option<usize> {
        let end = Framer::new(self).first_end(bytes);
        end.or_else(|| first_line_end(bytes).filter(|_| self.skips_malformed))
    }
}

/// Finds where records end. It is incremental: as more bytes arrive, each call resumes where the
/// last one stopped.
#[derive(Debug, Default)]
pub(super) struct Framer {
    framing: Framing,
    scanned: usize,
    record_start: usize,
    in_quotes: bool,
    /// The offset just past the last closing quote. Another quote there makes the pair an escaped
    /// quote (`""`), and reopens the field.
    closed_at: Option<usize>,
    quoted_lines: usize,
}

impl Framer {
    pub(super) fn new(framing: Framing) -> Self {
        Self { framing, ..Self::default() }
    }

    /// The position of the first line end that is not quoted.
    pub(super) fn first_end(&mut self, bytes: &[u8]) -> Option<usize> {
        while let Some(found) = memchr3(b'\n', b'\r', b'"', &bytes[self.scanned..]) {
            let at = self.scanned + found;
            if self.ends_record(bytes, at) {
                return if self.has_stray_quote(&bytes[..at]) {
                    first_line_end(bytes)
                } else {
                    Some(at)
                };
            } else if bytes[at] != b'"' && !bytes[..=at].ends_with(b"\r\n") {
                self.quoted_lines += 1;
                if self.framing.skips_malformed && self.quoted_lines > MOST_OPEN_LINES {
                    return first_line_end(bytes);
                }
            }
            self.scanned = at + 1;
        }
        self.scanned = bytes.len();
        None
    }

    fn has_stray_quote(&self, record: &[u8]) -> bool {
        let is_malformed = |delimiter| Fields::default().split(record, delimiter).is_err();
        self.framing.skips_malformed
            && self.quoted_lines > 0
            && self.framing.delimiter.is_some_and(is_malformed)
    }

    /// The position of the last line end that is not quoted, among the bytes added since the last
    /// call.
    pub(super) fn last_end(&mut self, bytes: &[u8]) -> Option<usize> {
        let start = std::mem::replace(&mut self.scanned, bytes.len());
        let new = &bytes[start..];
        if self.framing.delimiter.is_none() || (!self.in_quotes && memchr(b'"', new).is_none()) {
            return memrchr2(b'\n', b'\r', new).map(|found| start + found);
        }
        let mut last = None;
        if self.framing.skips_malformed {
            while let Some(length) = Self::new(self.framing).first_end(&bytes[self.record_start..])
            {
                last = Some(self.record_start + length);
                self.record_start += length + 1;
            }
            // This branch does not track quotes, and one may still be open, so keep later calls off
            // the fast path above.
            self.in_quotes = true;
            return last;
        }
        for at in Marks::new(new, b'"').positions().map(|found| start + found) {
            if self.ends_record(bytes, at) {
                (last, self.record_start) = (Some(at), at + 1);
            }
        }
        last
    }

    /// Handles the quote or line end at `at`, and returns whether it ends a record. A quote opens a
    /// quoted field only at the start of the field, or after spaces there.
    #[inline]
    fn ends_record(&mut self, bytes: &[u8], at: usize) -> bool {
        if bytes[at] != b'"' {
            return !self.in_quotes;
        } else if self.in_quotes {
            (self.in_quotes, self.closed_at) = (false, Some(at + 1));
        } else if let Some(delimiter) = self.framing.delimiter {
            let before = &bytes[self.record_start..at];
            let starts_field = match delimiter {
                BLANKS => before.last().is_none_or(is_blank),
                _ => before.iter().rfind(|&&byte| byte != b' ').is_none_or(|&it| it == delimiter),
            };
            self.in_quotes =
                (starts_field || self.closed_at == Some(at)) && !self.framing.is_comment(before);
        }
        false
    }
}

/// The fields of one record, unquoted.
#[derive(Debug, Default)]
pub(crate) struct Fields {
    pub(super) bytes: Vec<u8>,
    pub(super) spans: Vec<Range<usize>>,
    /// For each field, whether it was in quotes.
    pub(super) quoted: Vec<bool>,
}

impl Fields {
    pub(crate) fn len(&self) -> usize {
        self.spans.len()
    }

    pub(crate) fn all(&self) -> impl Iterator<Item = &[u8]> {
        self.spans.iter().map(|span| &self.bytes[span.clone()])
    }

    /// The fields as names, with no spaces around them.
    pub(super) fn names(&self) -> Vec<String> {
        self.all()
            .map(|name| String::from_utf8_lossy(unescaped(name).unwrap_or(name)).trim().to_owned())
            .collect()
    }

    pub(crate) fn split(&mut self, mut rest: &[u8], delimiter: u8) -> Result<(), Malformed> {
        self.bytes.clear();
        self.spans.clear();
        self.quoted.clear();
        if delimiter == BLANKS {
            return self.split_at_blanks(rest);
        }
        loop {
            rest = match after_spaces(rest) {
                quoted @ [b'"', ..] => after_spaces(self.push_quoted(quoted)?),
                _ => self.push_bare(rest, memchr(delimiter, rest))?,
            };
            match rest {
                [] => return Ok(()),
                [next, after @ ..] if *next == delimiter => rest = after,
                _ => return Err(Malformed::TextAfterQuote),
            }
        }
    }

    fn split_at_blanks(&mut self, mut rest: &[u8]) -> Result<(), Malformed> {
        while let Some(start) = rest.iter().position(|byte| !is_blank(byte)) {
            rest = match &rest[start..] {
                quoted @ [b'"', ..] => self.push_quoted(quoted)?,
                bare => self.push_bare(bare, memchr2(b' ', b'\t', bare))?,
            };
            if !rest.first().is_none_or(is_blank) {
                return Err(Malformed::TextAfterQuote);
            }
        }
        Ok(())
    }

    /// Adds the quoted field at the start of `rest`, unquoted. Returns what follows the closing
    /// quote.
    fn push_quoted<'a>(&mut self, mut rest: &'a [u8]) -> Result<&'a [u8], Malformed> {
        let start = self.bytes.len();
        while let Some(inside) = rest.strip_prefix(b"\"") {
            let end = memchr(b'"', inside).ok_or(Malformed::UnclosedQuote)?;
            rest = &inside[end + 1..];
            self.bytes.extend(&inside[..end + usize::from(rest.starts_with(b"\""))]);
        }
        self.end_field(start, true).map(|()| rest)
    }

    /// Adds the unquoted field that ends at `end`, or all of `rest` if `end` is `None`. Returns
    /// what follows the field.
    fn push_bare<'a>(&mut self, rest: &'a [u8], end: Option<usize>) -> Result<&'a [u8], Malformed> {
        let (start, (field, after)) = (self.bytes.len(), rest.split_at(end.unwrap_or(rest.len())));
        self.bytes.extend(field);
        self.end_field(start, false).map(|()| after)
    }

    fn end_field(&mut self, start: usize, is_quoted: bool) -> Result<(), Malformed> {
        self.spans.push(start..self.bytes.len());
        self.quoted.push(is_quoted);
        if self.spans.len() > MOST_FIELDS { Err(Malformed::TooWide) } else { Ok(()) }
    }
}

/// Splits a list as one CSV record, so that an item with a comma can be quoted.
///
/// # Errors
/// The list's quotes are malformed.
pub fn split_list(text: &str) -> Result<Vec<String>, Malformed> {
    let mut fields = Fields::default();
    fields.split(text.as_bytes(), b',').map(|()| fields.names())
}
