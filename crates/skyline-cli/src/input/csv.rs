//! The syntax of delimited text.
//!
//! The `csv` crate is not used for reading, because it lets an unclosed or stray quote swallow
//! rows without a word, and takes a quote after a space as text. The tests compare the two.

use std::ops::Range;

use memchr::{memchr, memchr2, memchr3};

/// Finds where a record ends. It goes on from where it stopped as more bytes come.
#[derive(Debug, Default)]
pub(super) struct Framer {
    scanned: usize,
    in_quotes: bool,
    /// Just past the last closing quote. A quote there makes the two one quote of the text.
    closed_at: Option<usize>,
    pub(super) has_quotes: bool,
}

impl Framer {
    #[inline]
    pub(super) fn end(&mut self, bytes: &[u8], delimiter: Option<u8>) -> Option<usize> {
        loop {
            let rest = &bytes[self.scanned..];
            let found = match delimiter {
                None => memchr2(b'\n', b'\r', rest),
                Some(_) if self.in_quotes => memchr(b'"', rest),
                Some(_) => memchr3(b'\n', b'\r', b'"', rest),
            };
            let Some(at) = found.map(|found| self.scanned + found) else {
                self.scanned = bytes.len();
                return None;
            };
            if bytes[at] != b'"' {
                return Some(at);
            }
            (self.scanned, self.has_quotes) = (at + 1, true);
            if self.in_quotes {
                (self.in_quotes, self.closed_at) = (false, Some(at + 1));
            } else {
                let before = bytes[..at].iter().rev().find(|&&byte| byte != b' ');
                self.in_quotes = self.closed_at == Some(at)
                    || before.is_none_or(|&byte| Some(byte) == delimiter);
            }
        }
    }
}

/// The fields of one record.
#[derive(Debug, Default)]
pub(crate) struct Fields {
    /// They lie here if `copied`, and otherwise in the record itself.
    pub(super) bytes: Vec<u8>,
    pub(super) copied: bool,
    pub(super) spans: Vec<Range<usize>>,
}

impl Fields {
    pub(crate) fn len(&self) -> usize {
        self.spans.len()
    }

    #[inline]
    pub(crate) fn get<'a>(&'a self, record: &'a [u8], index: usize) -> &'a [u8] {
        &(if self.copied { &self.bytes } else { record })[self.spans[index].clone()]
    }

    pub(crate) fn all<'a>(&'a self, record: &'a [u8]) -> impl Iterator<Item = &'a [u8]> {
        (0..self.len()).map(move |index| self.get(record, index))
    }

    /// `has_quotes` may be true of a record that has none.
    #[inline]
    pub(crate) fn split(
        &mut self,
        record: &[u8],
        delimiter: u8,
        has_quotes: bool,
    ) -> Result<(), &'static str> {
        self.spans.clear();
        self.copied = has_quotes;
        if has_quotes {
            return self.split_quoted(record, delimiter);
        }
        let mut start = 0;
        // Fields are short, and eight bytes at a time beats a call to search each of them.
        let (words, rest) = record.as_chunks::<8>();
        let mut last = [!delimiter; 8];
        last.iter_mut().zip(rest).for_each(|(padding, byte)| *padding = *byte);
        for (number, word) in words.iter().chain([&last]).enumerate() {
            let mut found = matching_bytes(*word, delimiter);
            while found != 0 {
                let end = 8 * number + found.trailing_zeros() as usize / 8;
                self.spans.push(start..end);
                (start, found) = (end + 1, found & (found - 1));
            }
        }
        self.spans.push(start..record.len());
        Ok(())
    }

    fn split_quoted(&mut self, mut rest: &[u8], delimiter: u8) -> Result<(), &'static str> {
        let after_spaces = |bytes: &[u8]| bytes.iter().take_while(|&&byte| byte == b' ').count();
        self.bytes.clear();
        loop {
            let start = self.bytes.len();
            if rest.get(after_spaces(rest)) == Some(&b'"') {
                rest = &rest[after_spaces(rest)..];
                while let Some(inside) = rest.strip_prefix(b"\"") {
                    let end = memchr(b'"', inside)
                        .ok_or("a quote opens here and never closes; close it, or remove it")?;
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
                _ => {
                    return Err(
                        "text follows a closing quote; write a quote inside a quoted field as \"\"",
                    );
                }
            }
        }
    }
}

/// The top bit of each byte that equals `wanted`.
#[inline(always)]
fn matching_bytes(word: [u8; 8], wanted: u8) -> u64 {
    const LOW_BITS: u64 = u64::from_le_bytes([0x7f; 8]);
    let difference = u64::from_le_bytes(word) ^ u64::from_le_bytes([wanted; 8]);
    !(((difference & LOW_BITS) + LOW_BITS) | difference | LOW_BITS)
}

/// Splits a flag's value as one CSV record, so that an item with a comma can be quoted.
pub(crate) fn split_list(text: &str) -> Result<Vec<String>, String> {
    let mut fields = Fields::default();
    match fields.split(text.as_bytes(), b',', true) {
        Ok(()) => Ok(fields
            .all(text.as_bytes())
            .map(|item| String::from_utf8_lossy(item).trim().to_owned())
            .collect()),
        Err(_) => {
            Err("give names with commas between, and \"quote\" any that holds a comma".into())
        }
    }
}

#[cfg(test)]
mod tests {
    use std::io::{self, Read};

    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;
    use crate::input::buffer::Buffer;

    /// Hands over a few bytes at a time, as a slow pipe does.
    struct Drip(io::Cursor<Vec<u8>>, usize);

    impl Read for Drip {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            let most = buffer.len().min(self.1);
            self.0.read(&mut buffer[..most])
        }
    }

    type Records = Vec<(u64, Vec<Vec<u8>>)>;

    fn read_all(bytes: &[u8], delimiter: u8, drip: usize) -> Result<Records, String> {
        let source = Box::new(Drip(io::Cursor::new(bytes.to_vec()), drip));
        let (mut buffer, mut fields, mut records) =
            (Buffer::new(source, String::new(), false), Fields::default(), Vec::new());
        while let Some(frame) =
            buffer.frame(Some(delimiter), &mut || Ok(())).map_err(|failure| failure.to_string())?
        {
            let line = buffer.line;
            buffer.take(frame);
            fields.split(buffer.behind(frame.0), delimiter, frame.1)?;
            records.push((line, fields.all(buffer.behind(frame.0)).map(Vec::from).collect()));
        }
        Ok(records)
    }

    proptest! {
        #![proptest_config(crate::input::seeded())]

        #[test]
        fn what_the_csv_crate_writes_reads_back_with_its_lines(
            table in vec(vec("[a,;\t\"\né ]{0,4}", 3), 0..6),
            delimiter in proptest::sample::select(&b",;\t|"[..]),
            line_end in proptest::sample::select(vec![csv::Terminator::CRLF, csv::Terminator::Any(b'\n'), csv::Terminator::Any(b'\r')]),
            drip in 1..9usize,
        ) {
            let mut builder = csv::WriterBuilder::new();
            let mut writer = builder.delimiter(delimiter).terminator(line_end).from_writer(Vec::new());
            let (mut expected, mut line) = (Vec::new(), 1);
            for fields in table {
                writer.write_record(&fields).unwrap();
                expected.push((line, fields.iter().map(|field| field.clone().into_bytes()).collect()));
                line += 1 + fields.concat().matches('\n').count() as u64;
            }
            let text = String::from_utf8(writer.into_inner().unwrap()).unwrap();
            prop_assert_eq!(&read_all(text.as_bytes(), delimiter, drip).unwrap(), &expected);
            prop_assert_eq!(read_all(text.trim_end_matches(['\r', '\n']).as_bytes(), delimiter, drip).unwrap(), expected);
        }

        #[test]
        fn any_bytes_read_the_same_however_they_arrive(bytes in vec(proptest::sample::select(&b"a,\"\r\n "[..]), 0..20)) {
            let outcome = read_all(&bytes, b',', 100);
            prop_assert_eq!(&read_all(&bytes, b',', 1), &outcome);
            if let (Ok(records), false) = (outcome, bytes.contains(&b' ')) {
                let mut builder = csv::ReaderBuilder::new();
                let theirs = builder.has_headers(false).flexible(true).from_reader(&bytes[..]).into_byte_records();
                let theirs = theirs.map(|record| record.unwrap().iter().map(Vec::from).collect::<Vec<_>>());
                prop_assert!(theirs.eq(records.into_iter().map(|(_, fields)| fields)));
            }
        }
    }
}
