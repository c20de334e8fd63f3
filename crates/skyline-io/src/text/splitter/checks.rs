//! Decides whether a record that has been split is a row, and what becomes of it if it is not.

use std::ops::Range;

use memchr::memchr_iter;
use skyline_table::Doubtful;
use skyline_text::Span;

use super::{REPLACEMENT, Splitting, has_replacement};
use crate::error::Malformed;
use crate::notice::Notice;
use crate::text::csv::first_line_end;
use crate::text::first_rows::{Opening, label_of};
use crate::text::opening::BYTE_ORDER_MARK;

/// Whether a record repeats the header, as it does where two files have been joined.
#[inline(always)]
pub(super) fn is_header(record: &[u8], header_text: &[u8]) -> bool {
    record.strip_prefix(BYTE_ORDER_MARK).unwrap_or(record) == header_text
}

impl Splitting<'_> {
    /// Checks the current `spans` of a `record`, which point into `bytes`. Returns false if the
    /// record is to be left out, and fails if it has the wrong number of fields.
    #[inline(always)]
    pub(super) fn is_a_row(&mut self, record: &[u8], bytes: &[u8]) -> Result<bool, Malformed> {
        let (splitter, found) = (self.splitter, self.spans.len());
        let is_blank = |span: &Span| span.of(bytes).iter().all(u8::is_ascii_whitespace);
        let label = label_of(self.spans.iter().map(|span| span.of(bytes)));
        if found == 0 || (label.is_none() && self.block.is_delimited) {
            match found > 1 || record.starts_with(b"\"") {
                true => self.block.left_out.blank += 1,
                false => self.block.gaps.push(self.block.records.len()),
            }
            return Ok(false);
        } else if is_header(record, &splitter.header_text) {
            self.block.left_out.headers += 1;
            self.block.gaps.push(self.block.records.len());
            return Ok(false);
        }

        let doubt = self.doubt_about(record, label.unwrap_or_default());
        if doubt.is_some() && splitter.doubtful == Doubtful::Skip {
            self.block.left_out.doubtful += 1;
            return Ok(false);
        }
        let expected = splitter.header.names().len();
        if found < expected && splitter.pads_short_rows {
            self.spans.resize(expected, Span::new(0..0));
        } else if found < expected || !self.spans[expected..].iter().all(is_blank) {
            return Err(Malformed::Width { expected, found });
        } else if found > expected {
            self.check_extra_fields(record, self.spans[0].of(bytes))?;
        }
        match doubt.map(Opening::lookalike) {
            Some(lookalike) if splitter.refuses_doubts => {
                return Err(Malformed::Doubtful { text: record.into(), lookalike });
            }
            Some(lookalike) => self.block.doubts.push((self.block.records.len(), lookalike)),
            None => {}
        }
        Ok(true)
    }

    #[inline(always)]
    fn doubt_about(&self, record: &[u8], label: &[u8]) -> Option<Opening> {
        let may_be_one =
            record.first().is_some_and(|&first| first <= b' ') || Opening::may_start(label);
        let opening = (may_be_one && self.splitter.doubtful != Doubtful::Keep)
            .then(|| Opening::of(record, label));
        opening.flatten().filter(|&opening| Some(opening) != self.splitter.first_rows.opening)
    }

    /// Checks a record that has blank fields after the header's last column. They are harmless if
    /// every row ends in a delimiter. Otherwise a delimiter within a field has shifted the row.
    ///
    /// R shifts every row, by putting a row name in front. Only R quotes a row's number and leaves
    /// its other numbers bare, so that pattern is an error, and any other is a warning.
    #[cold]
    fn check_extra_fields(&mut self, record: &[u8], first: &[u8]) -> Result<(), Malformed> {
        let (expected, found) = (self.splitter.header.names().len(), self.spans.len());
        let is_all_quoted = memchr_iter(b'"', record).count() >= 2 * (found - 1);
        let is_number = !first.is_empty() && first.iter().all(u8::is_ascii_digit);
        let is_quoted = self.splitter.header_text.starts_with(b"\"") && record[0] == b'"';
        if found == expected + 1 && is_quoted && is_number && !is_all_quoted {
            return Err(Malformed::RowNames);
        } else if found > expected + self.splitter.first_rows.extra_fields {
            return Err(Malformed::Width { expected, found });
        } else if found == expected + 1 {
            self.notice_once(Notice::MayBeRowName(self.point.line));
        }
        Ok(())
    }

    /// Refuses a record with bytes that its encoding lacks, which the decoder has made U+FFFD.
    pub(super) fn check_decoding(&mut self, record: &[u8]) -> Result<(), Malformed> {
        let Some(encoding) = self.splitter.transcoded.filter(|_| has_replacement(record)) else {
            return Ok(());
        };
        // If the encoding can represent U+FFFD, as UTF-16 can, the character may really be in the
        // file, so only warn.
        let (.., is_never_written) = encoding.encode(REPLACEMENT);
        if is_never_written {
            return Err(Malformed::Undecodable { encoding: encoding.name() });
        }
        self.notice_once(Notice::Replaced(self.point.line, encoding.name()));
        Ok(())
    }

    #[cold]
    pub(super) fn skip_or_fail(
        &mut self,
        fault: Malformed,
        record: Range<usize>,
    ) -> Result<(), Malformed> {
        let text = &self.chunk[record];
        // A record of several lines is never skipped: two stray quotes may have made it out of many
        // good rows.
        let is_stray = first_line_end(text).is_none()
            && match fault {
                Malformed::RowNames | Malformed::Doubtful { .. } => false,
                // Unless the encoding was named, it is more likely to be wrong than the line is.
                Malformed::NotUtf8 { .. } => self.splitter.is_encoding_named,
                _ => true,
            };
        let fault = match self.doubt_about(text, text).filter(|_| is_stray) {
            Some(_) if self.splitter.doubtful == Doubtful::Skip => {
                self.block.left_out.doubtful += 1;
                return Ok(());
            }
            Some(opening) => Malformed::NoRow { text: text.into(), lookalike: opening.lookalike() },
            None => fault,
        };
        if !(self.splitter.framing.skips_malformed && is_stray) || self.block.is_unfinished {
            return Err(fault);
        }
        self.block.left_out.malformed += 1;
        self.notice_once(Notice::FirstMalformed(self.point.line, fault));
        Ok(())
    }

    #[cold]
    fn notice_once(&mut self, notice: Notice) {
        let notices = &mut self.block.notices;
        if !notices.iter().any(|(_, earlier)| earlier.is_like(&notice)) {
            notices.push((self.block.records.len(), notice));
        }
    }
}
