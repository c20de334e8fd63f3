//! What all the files of a log have in common, and so where each one's rows start.

use memchr::memrchr2;
use skyline_table::Header;
use skyline_text::is_value;

use crate::error::Malformed;
use crate::reading::{Heading, Reading};
use crate::text::csv::{Fields, Framing, first_line_end};
use crate::text::first_rows::FirstRows;
use crate::text::heading::{DELIMITERS, MOST_TITLES};
use crate::text::opening::BYTE_ORDER_MARK;

pub(in crate::text) struct Form {
    pub(in crate::text) heading: Heading,
    pub(in crate::text) reading: Reading,
    pub(in crate::text) framing: Framing,
    pub(in crate::text) header: Header,
    pub(in crate::text) first_rows: Option<FirstRows>,
}

/// How a file starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Start {
    /// With this many bytes of titles and header.
    Header(usize),
    /// With no header, but perhaps with this many bytes of a byte order mark.
    Rows(usize),
    /// With what may yet become a header.
    Unclear,
    OtherHeader,
}

impl Form {
    pub(super) fn start_of(&self, text: &[u8]) -> Start {
        let Heading { preamble, header_text, .. } = &self.heading;
        let mark = if text.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 };
        let line_ended = |at: usize| {
            at + usize::from(text[..at].ends_with(b"\r") && text.get(at) == Some(&b'\n'))
        };
        if !preamble.trim_ascii().is_empty() && text.starts_with(preamble) {
            return Start::Header(line_ended(preamble.len()));
        } else if preamble.starts_with(text) {
            return Start::Unclear;
        }
        let Some(delimiter) = self.framing.delimiter.filter(|_| !header_text.is_empty()) else {
            return Start::Rows(mark);
        };
        let has_titles = self.has_titles();
        let (mut at, mut is_under_title) = (mark, false);
        for _ in 0..MOST_TITLES {
            let Some(length) = first_line_end(&text[at..]) else {
                return if is_under_title { Start::Unclear } else { Start::Rows(mark) };
            };
            let line = &text[at..at + length];
            at = line_ended(at + length + 1);
            if line.trim_ascii().is_empty() || self.framing.is_comment(line) {
                continue;
            } else if names_in(line, delimiter) == self.header.names() {
                return Start::Header(at);
            } else if DELIMITERS
                .iter()
                .chain([&delimiter])
                .any(|&it| self.are_names(names_in(line, it)))
            {
                return Start::OtherHeader;
            } else if !has_titles || self.is_whole(line) {
                break;
            }
            is_under_title = true;
        }
        Start::Rows(mark)
    }

    fn has_titles(&self) -> bool {
        let Heading { preamble, header_text, .. } = &self.heading;
        let text = preamble.strip_prefix(BYTE_ORDER_MARK).unwrap_or(preamble);
        text.trim_ascii().len() > header_text.len()
    }

    /// Whether a line's fields hold at least half of the header's names, as no row would.
    fn are_names(&self, fields: Vec<String>) -> bool {
        let fields = Header::new(fields);
        let is_there = |name: &&String| {
            !is_value(name) && !name.is_empty() && !fields.matches(name).is_empty()
        };
        let found = self.header.names().iter().filter(is_there).count();
        found > 1 && 2 * found >= self.header.names().len()
            || found == 1 && self.header.names().len() == 1
    }

    fn widest(&self) -> usize {
        self.header.names().len() + self.first_rows.map_or(0, |it| it.extra_fields)
    }

    /// Whether a line has all the fields of a record, and no more.
    fn is_whole(&self, line: &[u8]) -> bool {
        let mut fields = Fields::default();
        match self.framing.delimiter {
            Some(delimiter) => {
                fields.split(line, delimiter).is_ok()
                    && (self.header.names().len()..=self.widest()).contains(&fields.len())
            }
            None => fields.fill_from_json(line, &self.header).is_ok(),
        }
    }

    /// Whether a record that has not ended has a whole row for its latest line, as it has after a stray quote.
    pub(super) fn hides_rows(&self, unended: &[u8]) -> bool {
        let whole_lines = &unended[..memrchr2(b'\n', b'\r', unended).unwrap_or(0)];
        let mut lines = whole_lines.trim_ascii().rsplit(|byte| matches!(byte, b'\n' | b'\r'));
        lines.next().zip(lines.next()).is_some_and(|(last, _)| self.is_whole(last))
    }

    /// Whether the first line of a file that has this `start` is the `rest` of the last file's last line.
    /// A rotation may fall between two writes of one line, but a last line may also just lack its end.
    pub(super) fn continues(&self, torn: &[u8], rest: &[u8], start: Start) -> bool {
        if rest.is_empty() || self.framing.is_comment(rest) {
            return false;
        }
        match self.framing.delimiter {
            _ if self.framing.is_comment(torn) => !self.is_whole(rest),
            None => !self.is_whole(torn) && !self.is_whole(rest),
            Some(_) if matches!(start, Start::Header(_)) && self.is_whole(rest) => false,
            Some(delimiter) => {
                let mut fields = Fields::default();
                match fields.split(&[torn, rest].concat(), delimiter) {
                    Ok(()) => fields.len() <= self.widest(),
                    Err(fault) => fault == Malformed::UnclosedQuote,
                }
            }
        }
    }
}

fn names_in(line: &[u8], delimiter: u8) -> Vec<String> {
    crate::text::heading::names_in(line, delimiter).unwrap_or_default()
}
