//! Splits bytes into records, without ever reading further ahead than it must.

use std::fmt;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use csv_core::ReadRecordResult;

use crate::failure::Failure;

const BUFFER: usize = 64 << 10;

/// An unclosed quote makes one record of all that follows. This bounds the memory it can take.
const LONGEST_RECORD: usize = 64 << 20;

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

pub(super) struct Reader {
    source: Box<dyn Read>,
    pub(super) name: String,
    parser: csv_core::Reader,
    /// Holds the whole of the current record, so that it can be handed on as it was typed.
    buffer: Vec<u8>,
    start: usize,
    parsed: usize,
    filled: usize,
    ended: bool,
    /// The fields of the current record, unquoted and end to end, and where each ends.
    fields: Vec<u8>,
    ends: Vec<usize>,
    field_count: usize,
    lines: LineCounter,
    line: u64,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Record<'a> {
    /// The line on which it starts, from 1.
    pub(super) line: u64,
    pub(super) text: &'a [u8],
    fields: &'a [u8],
    ends: &'a [usize],
}

impl<'a> Record<'a> {
    pub(super) fn len(&self) -> usize {
        self.ends.len()
    }

    #[inline]
    pub(super) fn field(&self, index: usize) -> &'a [u8] {
        &self.fields[index.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[index]]
    }

    pub(super) fn fields(self) -> impl Iterator<Item = &'a [u8]> {
        (0..self.len()).map(move |index| self.field(index))
    }
}

impl Reader {
    pub(super) fn open(path: &Path) -> Result<Self, Failure> {
        let name = path.display().to_string();
        let file = File::open(path)
            .map_err(|error| Failure::Data(format!("cannot open {name}: {error}")))?;
        Ok(Self::new(Box::new(file), name))
    }

    pub(super) fn new(source: Box<dyn Read>, name: String) -> Self {
        Self {
            source,
            name,
            parser: csv_core::Reader::new(),
            buffer: vec![0; BUFFER],
            start: 0,
            parsed: 0,
            filled: 0,
            ended: false,
            fields: vec![0; 1024],
            ends: vec![0; 64],
            field_count: 0,
            lines: LineCounter::default(),
            line: 0,
        }
    }

    #[inline]
    pub(super) fn record(&self) -> Record<'_> {
        // The parser stops just after the first byte of the line end.
        let text = &self.buffer[self.start..self.parsed - 1];
        Record { line: self.line, text, fields: &self.fields, ends: &self.ends[..self.field_count] }
    }

    /// Moves to the next record, and returns whether there is one.
    pub(super) fn advance(
        &mut self,
        before_waiting: &mut dyn FnMut() -> Result<(), Failure>,
    ) -> Result<bool, Failure> {
        if !self.skip_to_record(before_waiting)? {
            return Ok(false);
        }
        self.line = self.lines.ended + 1;
        let (mut written, mut count) = (0, 0);
        loop {
            if self.parsed == self.filled && !self.fill(before_waiting)? {
                return Err(
                    self.fault("a quote opens here and never closes; close it, or remove it")
                );
            }
            let input = &self.buffer[self.parsed..self.filled];
            let (result, read, wrote, ended) = self.parser.read_record(
                input,
                &mut self.fields[written..],
                &mut self.ends[count..],
            );
            (self.parsed, written, count) = (self.parsed + read, written + wrote, count + ended);
            match result {
                ReadRecordResult::InputEmpty => {}
                ReadRecordResult::OutputFull => self.fields.resize(2 * self.fields.len(), 0),
                ReadRecordResult::OutputEndsFull => self.ends.resize(2 * self.ends.len(), 0),
                ReadRecordResult::Record | ReadRecordResult::End => break,
            }
        }
        self.field_count = count;
        let raw = &self.buffer[self.start..self.parsed];
        let has_quotes = raw.len() != written + count;
        self.lines.after_return = false;
        self.lines.count(if has_quotes { raw } else { &raw[raw.len() - 1..] });
        if has_quotes && has_text_after_quote(raw) {
            return Err(self.fault(
                "text follows a closing quote; write a quote inside a quoted field as \"\"",
            ));
        }
        if !raw.is_ascii() && str::from_utf8(raw).is_err() {
            return Err(self.fault("the text is not UTF-8; save the file as UTF-8"));
        }
        Ok(true)
    }

    /// Passes over empty lines, and a byte order mark at the very start.
    fn skip_to_record(
        &mut self,
        before_waiting: &mut dyn FnMut() -> Result<(), Failure>,
    ) -> Result<bool, Failure> {
        loop {
            self.start = self.parsed;
            let rest = &self.buffer[self.parsed..self.filled];
            match rest {
                [b'\r' | b'\n', ..] => {
                    self.lines.count(&rest[..1]);
                    self.parsed += 1;
                }
                _ if self.line == 0 && rest.starts_with(BYTE_ORDER_MARK) => {
                    self.parsed += BYTE_ORDER_MARK.len()
                }
                [_, ..] if self.line > 0 || !BYTE_ORDER_MARK.starts_with(rest) => return Ok(true),
                _ => {
                    if !self.fill(before_waiting)? {
                        return Ok(false);
                    }
                }
            }
        }
    }

    /// Reads more, and returns whether there was any. The end of the input reads as a line end.
    fn fill(
        &mut self,
        before_waiting: &mut dyn FnMut() -> Result<(), Failure>,
    ) -> Result<bool, Failure> {
        if self.ended {
            return Ok(false);
        }
        if self.start > 0 {
            self.buffer.copy_within(self.start..self.filled, 0);
            (self.parsed, self.filled) = (self.parsed - self.start, self.filled - self.start);
            self.start = 0;
        }
        if self.filled >= LONGEST_RECORD {
            return Err(self
                .fault("the record is longer than 64 MiB; look for a quote that is never closed"));
        }
        if self.filled == self.buffer.len() {
            self.buffer.resize(2 * self.filled, 0);
        }
        before_waiting()?;
        let read = loop {
            match self.source.read(&mut self.buffer[self.filled..]) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => {
                    return Err(Failure::Data(format!("cannot read {}: {error}", self.name)));
                }
                Ok(read) => break read,
            }
        };
        if read == 0 {
            self.ended = true;
            self.buffer[self.filled] = b'\n';
        }
        self.filled += read.max(1);
        Ok(true)
    }

    fn fault(&self, problem: &str) -> Failure {
        Failure::Data(format!("line {}: {problem}", self.line))
    }
}

impl fmt::Debug for Reader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Reader({}, line {})", self.name, self.line)
    }
}

/// The parser lets this pass. But it is how two stray quotes show, which would otherwise swallow
/// all the rows between them.
fn has_text_after_quote(record: &[u8]) -> bool {
    let (mut in_quotes, mut just_closed, mut field_start) = (false, false, true);
    for &byte in record {
        match byte {
            b'"' if in_quotes => (in_quotes, just_closed) = (false, true),
            b'"' if field_start || just_closed => (in_quotes, just_closed) = (true, false),
            b',' | b'\r' | b'\n' => just_closed = false,
            b' ' | b'\t' => {}
            _ if just_closed => return true,
            _ => {}
        }
        field_start = byte == b',' && !in_quotes;
    }
    false
}

/// Counts LF, CR and CRLF alike.
#[derive(Debug, Default)]
struct LineCounter {
    ended: u64,
    after_return: bool,
}

impl LineCounter {
    #[inline]
    fn count(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            self.ended += u64::from(byte == b'\r' || (byte == b'\n' && !self.after_return));
            self.after_return = byte == b'\r';
        }
    }
}

/// Splits a flag's value as one CSV record, so that an item with a comma can be quoted.
pub(crate) fn split_list(text: &str) -> Result<Vec<String>, String> {
    let mut reader = Reader::new(Box::new(io::Cursor::new(text.to_owned())), String::new());
    let malformed =
        || "give names with commas between, and \"quote\" any that holds a comma".to_owned();
    if !matches!(reader.advance(&mut || Ok(())), Ok(true)) {
        return Err(malformed());
    }
    let items = reader
        .record()
        .fields()
        .map(|item| String::from_utf8_lossy(item).trim().to_owned())
        .collect();
    if matches!(reader.advance(&mut || Ok(())), Ok(false)) { Ok(items) } else { Err(malformed()) }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;

    /// Hands over a few bytes at a time, as a slow pipe does.
    struct Drip(io::Cursor<Vec<u8>>, usize);

    impl Read for Drip {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            let most = buffer.len().min(self.1);
            self.0.read(&mut buffer[..most])
        }
    }

    fn read_all(bytes: &[u8], drip: usize) -> Result<Vec<(u64, Vec<String>)>, Failure> {
        let source = Drip(io::Cursor::new(bytes.to_vec()), drip);
        let (mut reader, mut records) = (Reader::new(Box::new(source), String::new()), Vec::new());
        while reader.advance(&mut || Ok(()))? {
            let fields =
                reader.record().fields().map(|field| String::from_utf8(field.to_vec()).unwrap());
            records.push((reader.record().line, fields.collect()));
        }
        Ok(records)
    }

    proptest! {
        #![proptest_config(crate::input::seeded())]

        #[test]
        fn written_records_read_back_with_their_lines(
            table in vec(vec("[a,\"\né ]{0,4}", 2..4), 0..6),
            line_end in "\n|\r|\r\n|\n\n",
            mark in "\u{feff}?",
            drip in 1..9usize,
        ) {
            let (mut text, mut expected, mut line) = (mark, Vec::new(), 1);
            for fields in table {
                let quote = |field: &String| match field.contains([',', '"', '\n']) {
                    true => format!("\"{}\"", field.replace('"', "\"\"")),
                    false => field.clone(),
                };
                let record = fields.iter().map(quote).collect::<Vec<_>>().join(",");
                expected.push((line, fields));
                line += (record.matches('\n').count() + line_end.matches('\n').count().max(1)) as u64;
                text += &(record + &line_end);
            }
            prop_assert_eq!(&read_all(text.as_bytes(), drip).unwrap(), &expected);
            prop_assert_eq!(read_all(text.trim_end_matches(['\r', '\n']).as_bytes(), drip).unwrap(), expected);
        }

        #[test]
        fn any_bytes_read_the_same_however_they_arrive(
            bytes in vec(proptest::sample::select(&b"a,\"\r\n \xef\xbb\xbf"[..]), 0..20),
        ) {
            let outcome = |drip| read_all(&bytes, drip).map_err(|failure| failure.to_string());
            prop_assert_eq!(outcome(1), outcome(100));
        }
    }
}
