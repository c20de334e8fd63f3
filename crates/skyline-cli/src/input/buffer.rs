//! Cuts bytes into records, without ever waiting for more than the next one.

use std::fmt;
use std::io::{self, Read};

use serde::{Deserialize, Serialize};

use super::csv::Framer;
use super::source::Bytes;
use crate::failure::Failure;

const FIRST_SIZE: usize = 64 << 10;

/// An unclosed quote makes one record of all that follows. This bounds the memory it can take.
const LONGEST_RECORD: usize = 64 << 20;

/// Called before each read that could block.
pub(super) type Wait<'a> = &'a mut dyn FnMut() -> Result<(), Failure>;

/// How many bytes have gone by, and their checksum.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
pub(crate) struct Prefix {
    pub(crate) length: u64,
    checksum: u32,
}

impl Prefix {
    pub(crate) fn extend(&mut self, bytes: &[u8]) {
        let mut hasher = crc32fast::Hasher::new_with_initial(self.checksum);
        hasher.update(bytes);
        (self.length, self.checksum) = (self.length + bytes.len() as u64, hasher.finalize());
    }
}

pub(super) struct Buffer {
    source: Bytes,
    pub(super) name: String,
    bytes: Vec<u8>,
    /// What lies before it has been taken.
    start: usize,
    filled: usize,
    ended: bool,
    /// Whether the last byte read was other than a line end.
    in_line: bool,
    /// What has been dropped from the front, if that is tracked.
    dropped: Option<Prefix>,
    /// The line at `start`. LF, CR and CRLF count alike.
    pub(super) line: u64,
    after_return: bool,
}

impl Buffer {
    pub(super) fn new(source: Bytes, name: String, tracked: bool) -> Self {
        let (bytes, dropped) = (vec![0; FIRST_SIZE], tracked.then(Prefix::default));
        Self {
            source,
            name,
            bytes,
            start: 0,
            filled: 0,
            ended: false,
            in_line: false,
            dropped,
            line: 1,
            after_return: false,
        }
    }

    /// What has been read and not yet taken.
    #[inline]
    pub(super) fn ahead(&self) -> &[u8] {
        &self.bytes[self.start..self.filled]
    }

    /// The record that was taken last, given its length.
    #[inline]
    pub(super) fn behind(&self, length: usize) -> &[u8] {
        &self.bytes[self.start - 1 - length..self.start - 1]
    }

    /// Passes over empty lines, and finds the length of the next record and whether it has quotes.
    /// With no delimiter, a record is a line.
    #[inline]
    pub(super) fn frame(
        &mut self,
        delimiter: Option<u8>,
        wait: Wait<'_>,
    ) -> Result<Option<(usize, bool)>, Failure> {
        let mut framer = Framer::default();
        loop {
            match framer.end(self.ahead(), delimiter) {
                Some(0) => self.skip(1),
                Some(length) => return Ok(Some((length, framer.has_quotes))),
                None if self.fill(wait)? => {}
                None if self.ahead().is_empty() => return Ok(None),
                None => {
                    return Err(
                        self.fault("a quote opens here and never closes; close it, or remove it")
                    );
                }
            }
        }
    }

    /// Takes a record and the first byte of its line end.
    #[inline]
    pub(super) fn take(&mut self, (length, has_quotes): (usize, bool)) {
        let plain = if has_quotes { 0 } else { length };
        (self.start, self.after_return) = (self.start + plain, false);
        self.skip(length - plain + 1);
    }

    #[inline]
    pub(super) fn skip(&mut self, length: usize) {
        for &byte in &self.bytes[self.start..self.start + length] {
            self.line += u64::from(byte == b'\r' || (byte == b'\n' && !self.after_return));
            self.after_return = byte == b'\r';
        }
        self.start += length;
    }

    /// All that has been taken.
    pub(super) fn position(&self) -> Prefix {
        let mut position = self.dropped.unwrap_or_default();
        position.extend(&self.bytes[..self.start]);
        position
    }

    /// Goes on to a position, and returns whether the input up to there is the same.
    pub(super) fn seek(&mut self, position: Prefix) -> Result<bool, Failure> {
        loop {
            let to_go = position
                .length
                .saturating_sub(self.dropped.unwrap_or_default().length + self.start as u64);
            self.skip(self.ahead().len().min(to_go as usize));
            if to_go == 0 || (self.ahead().is_empty() && !self.fill(&mut || Ok(()))?) {
                return Ok(self.position() == position);
            }
        }
    }

    /// Reads more, and returns whether there was any. A last line with no end is given one.
    fn fill(&mut self, wait: Wait<'_>) -> Result<bool, Failure> {
        if self.ended {
            return Ok(false);
        }
        if self.start > 0 {
            self.dropped.iter_mut().for_each(|dropped| dropped.extend(&self.bytes[..self.start]));
            self.bytes.copy_within(self.start..self.filled, 0);
            (self.start, self.filled) = (0, self.filled - self.start);
        }
        if self.filled >= LONGEST_RECORD {
            return Err(self
                .fault("the record is longer than 64 MiB; look for a quote that is never closed"));
        } else if self.filled == self.bytes.len() {
            self.bytes.resize(2 * self.filled, 0);
        }
        wait()?;
        let read = loop {
            match self.source.read(&mut self.bytes[self.filled..]) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                outcome => break outcome.map_err(|error| Failure::reading(&self.name, &error))?,
            }
        };
        self.ended = read == 0;
        if self.ended && self.in_line {
            self.bytes[self.filled] = b'\n';
            self.filled += 1;
        }
        self.filled += read;
        self.in_line = !matches!(self.bytes[..self.filled].last(), None | Some(b'\n' | b'\r'));
        Ok(self.filled > 0)
    }

    fn fault(&self, problem: &str) -> Failure {
        Failure::at_line(self.line, problem)
    }
}

impl fmt::Debug for Buffer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Buffer({}, line {})", self.name, self.line)
    }
}
