//! The syntax of delimited text.
//!
//! The `csv` and `simd-csv` crates are not used for reading, because they let an unclosed or stray
//! quote swallow rows without a word, and take a quote after a space as text. The splitter's tests
//! compare this syntax with that of `csv`.

use std::ops::Range;

use memchr::{memchr, memchr3, memrchr2};

use super::marks::Marks;
use crate::error::Malformed;

/// Finds where records end. It goes on from where it stopped as more bytes come. With no delimiter,
/// quotes mean nothing.
#[derive(Debug, Default)]
pub(super) struct Framer {
    scanned: usize,
    in_quotes: bool,
    /// Just past the last closing quote. A quote there makes the two one quote of the text.
    closed_at: Option<usize>,
}

impl Framer {
    /// The position of the first line end that is not quoted.
    pub(super) fn first_end(&mut self, bytes: &[u8], delimiter: Option<u8>) -> Option<usize> {
        while let Some(found) = memchr3(b'\n', b'\r', b'"', &bytes[self.scanned..]) {
            let at = self.scanned + found;
            if self.ends_record(bytes, at, delimiter) {
                return Some(at);
            }
            self.scanned = at + 1;
        }
        self.scanned = bytes.len();
        None
    }

    /// The position of the last line end that is not quoted, among the bytes that are new.
    pub(super) fn last_end(&mut self, bytes: &[u8], delimiter: Option<u8>) -> Option<usize> {
        let start = std::mem::replace(&mut self.scanned, bytes.len());
        let new = &bytes[start..];
        if delimiter.is_none() || (!self.in_quotes && memchr(b'"', new).is_none()) {
            return memrchr2(b'\n', b'\r', new).map(|found| start + found);
        }
        let marks = Marks::new(new, b'"');
        marks
            .positions()
            .map(|found| start + found)
            .filter(|&at| self.ends_record(bytes, at, delimiter))
            .last()
    }

    /// Passes a quote or a line end. A quote opens only at the start of a field, or after spaces there.
    #[inline]
    fn ends_record(&mut self, bytes: &[u8], at: usize, delimiter: Option<u8>) -> bool {
        if bytes[at] != b'"' {
            return !self.in_quotes;
        } else if self.in_quotes {
            (self.in_quotes, self.closed_at) = (false, Some(at + 1));
        } else if let Some(delimiter) = delimiter {
            let before = bytes[..at].iter().rev().find(|&&byte| byte != b' ');
            self.in_quotes = self.closed_at == Some(at)
                || before.is_none_or(|byte| [delimiter, b'\n', b'\r'].contains(byte));
        }
        false
    }
}

/// The fields of one record, unquoted.
#[derive(Debug, Default)]
pub(crate) struct Fields {
    pub(super) bytes: Vec<u8>,
    pub(super) spans: Vec<Range<usize>>,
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
        self.all().map(|name| String::from_utf8_lossy(name).trim().to_owned()).collect()
    }

    pub(crate) fn split(&mut self, mut rest: &[u8], delimiter: u8) -> Result<(), Malformed> {
        let after_spaces = |bytes: &[u8]| bytes.iter().take_while(|&&byte| byte == b' ').count();
        self.bytes.clear();
        self.spans.clear();
        loop {
            let start = self.bytes.len();
            if rest.get(after_spaces(rest)) == Some(&b'"') {
                rest = &rest[after_spaces(rest)..];
                while let Some(inside) = rest.strip_prefix(b"\"") {
                    let end = memchr(b'"', inside).ok_or(Malformed::UnclosedQuote)?;
                    rest = &inside[end + 1..];
                    self.bytes.extend(&inside[..end + usize::from(rest.starts_with(b"\""))]);
                }
                rest = &rest[after_spaces(rest)..];
            } else {
                let (field, after) = rest.split_at(memchr(delimiter, rest).unwrap_or(rest.len()));
                self.bytes.extend(field);
                rest = after;
            }
            self.spans.push(start..self.bytes.len());
            match rest {
                [] => return Ok(()),
                [next, after @ ..] if *next == delimiter => rest = after,
                _ => return Err(Malformed::TextAfterQuote),
            }
        }
    }
}

/// Splits a list as one CSV record, so that an item with a comma can be quoted.
///
/// # Errors
/// Its quotes are malformed.
pub fn split_list(text: &str) -> Result<Vec<String>, Malformed> {
    let mut fields = Fields::default();
    fields.split(text.as_bytes(), b',').map(|()| fields.names())
}
