//! Cuts bytes into records and chunks of records, without ever waiting for more than it needs.

use std::io::{self, Read};

use memchr::{memchr, memchr_iter, memrchr2};

use super::bookmark::Extent;
use super::csv::{Framer, Framing, MOST_OPEN_LINES, check_utf8, first_line_end};
use crate::error::{Error, Malformed};
use crate::prefix::Prefix;
use crate::reading::{CommentMark, Pipe};

const FIRST_SIZE: usize = 64 << 10;

/// The most bytes in a record. An unclosed quote makes one record of all that follows, so this
/// bounds the memory that it can take.
const LONGEST_RECORD: usize = 64 << 20;

/// A position between records, with all the state that is needed to parse the text after it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Point {
    /// The line number, from 1. LF, CR and CRLF each count as one line end.
    pub(super) line: u64,
    after_return: bool,

    /// The length and checksum of all the text before this point, if the input is resumable.
    pub(super) prefix: Option<Prefix>,
}

impl Point {
    pub(super) const START: Self = Self { line: 1, after_return: false, prefix: None };

    /// Advances past a byte, and returns whether it ends a line, as the LF of a CRLF does not.
    #[inline]
    pub(super) fn pass_byte(&mut self, byte: u8) -> bool {
        let ends_line = byte == b'\r' || (byte == b'\n' && !self.after_return);
        (self.line, self.after_return) = (self.line + u64::from(ends_line), byte == b'\r');
        ends_line
    }

    /// Advances past a record that has no line end within it, and past the byte `end` that ends it.
    #[inline]
    pub(super) fn pass_line(&mut self, end: u8) {
        (self.line, self.after_return) = (self.line + 1, end == b'\r');
    }

    pub(super) fn pass_lines(&mut self, bytes: &[u8]) {
        let Some((&first, rest)) = bytes.split_first() else { return };
        self.pass_byte(first);
        let ends = match memchr(b'\r', bytes) {
            None => memchr_iter(b'\n', rest).count(),
            Some(_) => {
                let lone_returns =
                    memchr_iter(b'\r', bytes).filter(|&at| rest.get(at) != Some(&b'\n'));
                memchr_iter(b'\n', rest).count() + lone_returns.count()
                    - usize::from(first == b'\r')
            }
        };
        (self.line, self.after_return) = (self.line + ends as u64, bytes.ends_with(b"\r"));
    }
}

/// Whole records, each with at least the first byte of its line end.
#[derive(Debug)]
pub(super) struct Chunk {
    pub(super) start: Point,
    pub(super) bytes: Vec<u8>,
    pub(super) lines: usize,
    /// Whether the chunk is the last record of a file that may grow, and that record is still
    /// unterminated.
    pub(super) is_unfinished: bool,
    /// `None` unless the text is a log's.
    pub(super) extent: Option<Extent>,
}

impl Chunk {
    pub(super) fn of(start: Point, bytes: Vec<u8>) -> Self {
        Self { start, lines: 0, bytes, is_unfinished: false, extent: None }
    }
}

/// What it means that the source has no more bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum End {
    /// The text has ended, and so has its last line.
    Final,
    /// The text has ended for this run, but a later one may find that its last line goes on.
    MayGrow,
    /// The text has ended, and a last line with no line end is no part of it.
    AfterWholeLines,
    /// The next read may give more.
    Pause,
}

pub(super) struct Buffer {
    source: Pipe,
    pub(super) name: String,
    pub(super) comment: Option<CommentMark>,
    pub(super) end: End,
    /// The text that has been taken, if it is being kept.
    pub(super) taken: Option<Vec<u8>>,
    bytes: Vec<u8>,
    /// The offset in `bytes` of the first byte that has not been taken.
    start: usize,
    /// Where `start` is in the text.
    pub(super) point: Point,
    filled: usize,
    ended: bool,
    /// Whether the last read found a [pause](End::Pause).
    is_paused: bool,
    /// The error of a failed read. It is held until the records before it have been handed out.
    pub(super) failure: Option<Error>,
    /// Whether the bytes read so far stop in the middle of a line.
    in_line: bool,
    /// Whether the last line was unterminated, so that `fill` appended a line feed.
    pub(super) has_made_up_end: bool,
}

impl Buffer {
    pub(super) fn new(source: Pipe, name: String, tracked: bool) -> Self {
        Self {
            source,
            name,
            comment: None,
            end: End::Final,
            taken: None,
            is_paused: false,
            bytes: vec![0; FIRST_SIZE],
            start: 0,
            point: Point { prefix: tracked.then(Prefix::default), ..Point::START },
            filled: 0,
            ended: false,
            failure: None,
            in_line: false,
            has_made_up_end: false,
        }
    }

    /// What has been read and not yet taken.
    pub(super) fn ahead(&self) -> &[u8] {
        let ahead = &self.bytes[self.start..self.filled];
        match self.end {
            End::AfterWholeLines => &ahead[..memrchr2(b'\n', b'\r', ahead).map_or(0, |at| at + 1)],
            _ => ahead,
        }
    }

    /// As `ahead`, but without the line feed that `fill` appended to a file that may grow. A later
    /// run may find that the line continues.
    pub(super) fn lasting(&self) -> &[u8] {
        let ahead = self.ahead();
        &ahead[..ahead
            .len()
            .saturating_sub(usize::from(self.end == End::MayGrow && self.has_made_up_end))]
    }

    pub(super) fn framing(&self, delimiter: Option<u8>) -> Framing {
        Framing { delimiter, comment: self.comment, skips_malformed: false }
    }

    /// The whole lines that have been read and not yet taken, except blank lines and comments.
    pub(super) fn lines_ahead(&self) -> impl Iterator<Item = &[u8]> {
        let whole = &self.lasting()[..memrchr2(b'\n', b'\r', self.lasting()).unwrap_or(0)];
        whole
            .split(|byte| matches!(byte, b'\n' | b'\r'))
            .filter(|line| !line.trim_ascii().is_empty() && !self.framing(None).is_comment(line))
    }

    /// Reads until this many [lines are ahead](Self::lines_ahead), or the text ends.
    pub(super) fn wait_for_lines(&mut self, count: usize) -> Result<(), Error> {
        while !self.ended && self.lines_ahead().take(count).count() < count {
            self.fill()?;
        }
        Ok(())
    }

    /// Reads once more, and returns whether there was more to try for. If the read fails, the error
    /// waits for [`next_chunk`](Self::next_chunk).
    pub(super) fn read_more(&mut self) -> bool {
        let can = !self.ended && self.failure.is_none();
        if can {
            self.failure = self.fill().err();
        }
        can && !self.is_paused
    }

    pub(super) fn skip(&mut self, length: usize) {
        let bytes = &self.bytes[self.start..self.start + length];
        self.point.pass_lines(bytes);
        self.point.prefix.iter_mut().for_each(|prefix| prefix.extend(bytes));
        self.taken.iter_mut().for_each(|taken| taken.extend_from_slice(bytes));
        self.start += length;
    }

    /// Passes over empty lines and comments, and finds the length of the next record. With no
    /// delimiter, a record is a line.
    pub(super) fn frame(&mut self, delimiter: Option<u8>) -> Result<Option<usize>, Error> {
        let framing = self.framing(delimiter);
        let mut framer = Framer::new(framing);
        loop {
            match framer.first_end(self.ahead()) {
                Some(length) if length == 0 || framing.is_comment(self.ahead()) => {
                    self.skip(length + 1);
                    framer = Framer::new(framing);
                }
                Some(length) => return Ok(Some(length)),
                None if self.ended => return self.check_end().map(|()| None),
                None => self.fill()?,
            }
        }
    }

    /// Takes the next record. Returns its line number and its text.
    pub(super) fn next_record(&mut self, delimiter: u8) -> Result<Option<(u64, Vec<u8>)>, Error> {
        let Some(length) = self.frame(Some(delimiter))? else { return Ok(None) };
        let (line, record) = (self.point.line, &self.bytes[self.start..][..length]);
        let text = check_utf8(record).map_err(|fault| fault.at(line))?.into();
        self.skip(length + 1);
        Ok(Some((line, text)))
    }

    /// Reads until at least one whole record and `least` bytes are buffered, or the text ends or
    /// pauses, and then takes all the whole records as one chunk.
    pub(super) fn next_chunk(
        &mut self,
        framing: Framing,
        least: usize,
    ) -> Result<Option<Chunk>, Error> {
        let mut framer = Framer::new(framing);
        self.is_paused = false;
        let (length, is_unfinished) = loop {
            let is_enough = self.ahead().len() >= least
                || self.ended
                || self.is_paused
                || self.failure.is_some();
            match is_enough.then(|| framer.last_end(self.lasting())).flatten() {
                Some(end) => break (end + 1, false),
                None if self.is_paused && self.may_become_a_record() => return Ok(None),
                None if self.ended && self.awaits_more() => break (self.ahead().len(), true),
                None if self.ended && framing.skips_malformed && !self.ahead().is_empty() => {
                    break (self.ahead().len(), false);
                }
                None if self.ended || self.is_paused => return self.check_end().map(|()| None),
                None => match self.failure.take() {
                    Some(failure) => return Err(self.noting_incomplete_line(failure)),
                    None => self.failure = self.fill().err(),
                },
            }
        };
        let (start, bytes) = (self.point, self.ahead()[..length].to_vec());
        self.skip(length);
        let lines = (self.point.line - start.line) as usize;
        Ok(Some(Chunk { start, bytes, lines, is_unfinished, extent: None }))
    }

    /// Takes the next line as a chunk, even if a quote in it is open.
    pub(super) fn next_line(&mut self) -> Chunk {
        let length = first_line_end(self.ahead()).map_or(0, |end| end + 1);
        let chunk = Chunk::of(self.point, self.ahead()[..length].into());
        self.skip(length);
        chunk
    }

    /// Whether the bytes left over at the end may be the start of a record that is still being
    /// written.
    fn awaits_more(&self) -> bool {
        self.end == End::MayGrow && !self.ahead().is_empty() && self.may_become_a_record()
    }

    fn may_become_a_record(&self) -> bool {
        let mut end = self.point;
        end.pass_lines(self.ahead());
        end.line - self.point.line <= MOST_OPEN_LINES as u64
    }

    fn noting_incomplete_line(&self, mut failure: Error) -> Error {
        if let Error::Read { incomplete_line, .. } = &mut failure {
            *incomplete_line = (!self.ahead().trim_ascii().is_empty()).then_some(self.point.line);
        }
        failure
    }

    /// Fails if bytes are left over at the end of the text. `fill` terminates the last line, so
    /// such bytes must lie inside an unclosed quote.
    fn check_end(&self) -> Result<(), Error> {
        if self.ahead().is_empty() {
            Ok(())
        } else {
            Err(Malformed::UnclosedQuote.at(self.point.line))
        }
    }

    /// Skips to a checkpoint's position, and returns whether the text up to there matches its
    /// length and checksum.
    pub(super) fn seek(&mut self, position: Prefix) -> Result<bool, Error> {
        self.is_paused = false;
        loop {
            let to_go =
                position.length.saturating_sub(self.point.prefix.unwrap_or_default().length);
            if to_go == 0 || (self.ahead().is_empty() && (self.ended || self.is_paused)) {
                return Ok(self.point.prefix == Some(position));
            } else if self.ahead().is_empty() {
                self.fill()?;
            }
            self.skip((self.ahead().len() as u64).min(to_go) as usize);
        }
    }

    /// Reads once from the source. At the end of the text, appends a line feed if the last line is
    /// unterminated.
    fn fill(&mut self) -> Result<(), Error> {
        if self.start > 0 {
            self.bytes.copy_within(self.start..self.filled, 0);
            (self.start, self.filled) = (0, self.filled - self.start);
        }
        if self.filled >= LONGEST_RECORD {
            return Err(Malformed::TooLong.at(self.point.line));
        } else if self.filled == self.bytes.len() {
            self.bytes.resize(2 * self.filled, 0);
        }
        let read = loop {
            match self.source.read(&mut self.bytes[self.filled..]) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error)
                    if error.kind() == io::ErrorKind::WouldBlock && self.end != End::Final =>
                {
                    break 0;
                }
                outcome => break outcome.map_err(|cause| Error::reading(&self.name, cause))?,
            }
        };
        self.is_paused = read == 0 && self.end == End::Pause;
        self.ended = read == 0 && !self.is_paused;
        if self.ended && self.in_line && self.end != End::AfterWholeLines {
            self.bytes[self.filled] = b'\n';
            (self.filled, self.has_made_up_end) = (self.filled + 1, true);
        }
        self.filled += read;
        self.in_line = !matches!(self.bytes[..self.filled].last(), None | Some(b'\n' | b'\r'));
        Ok(())
    }
}
