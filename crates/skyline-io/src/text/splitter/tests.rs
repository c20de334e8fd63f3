//! The buffer and the splitter together, against the `csv` crate and against reading record by
//! record.

use std::io::{self, Read};

use proptest::collection::vec;
use proptest::prelude::*;
use skyline_table::{Place, Records};

use super::*;
use crate::error::Error;
use crate::feed::Queried;
use crate::reading::CommentMark;
use crate::text::buffer::Buffer;

/// Hands over a few bytes at a time, as a slow pipe does.
struct Drip(io::Cursor<Vec<u8>>, usize);

impl Read for Drip {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let most = buffer.len().min(self.1);
        self.0.read(&mut buffer[..most])
    }
}

/// Each row's line and fields, and then the error, if there is one.
type Table = (Vec<(Place, Vec<Vec<u8>>)>, Option<String>);

fn buffer(bytes: &[u8], drip: usize) -> Buffer {
    let source = Box::new(Drip(io::Cursor::new(bytes.to_vec()), drip));
    let mut buffer = Buffer::new(source, String::new(), false);
    buffer.comment = Some(CommentMark::HASH);
    buffer
}

fn by_chunks(bytes: &[u8], delimiter: u8, width: usize, drip: usize) -> Table {
    framed_by(
        Framing {
            delimiter: Some(delimiter),
            comment: Some(CommentMark::HASH),
            skips_malformed: false,
        },
        bytes,
        width,
        drip,
    )
}

fn framed_by(framing: Framing, bytes: &[u8], width: usize, drip: usize) -> Table {
    let header = Header::new(vec![String::new(); width]);
    let (mut buffer, mut rows) = (buffer(bytes, drip), Vec::new());
    let columns = (0..width).collect();
    let splitter =
        Splitter { framing, header, columns, doubtful: Doubtful::Keep, ..Splitter::default() };
    let mut read = || -> Result<(), Error> {
        while let Some(chunk) = buffer.next_chunk(framing, 1)? {
            let mut block = splitter.split(chunk);
            let (columns, len) = block.take_columns();
            for record in 0..len {
                let fields = columns.iter().map(|column| column.field(record).text().into());
                rows.push((block.place(record), fields.collect()));
            }
            block.fault.map_or(Ok(()), |(line, fault)| Err(fault.at(line)))?;
        }
        Ok(())
    };
    let error = read().err().map(|error| error.to_string());
    (rows, error)
}

fn by_records(bytes: &[u8], delimiter: u8, width: usize) -> Table {
    let (mut buffer, mut rows, mut fields) = (buffer(bytes, 1), Vec::new(), Fields::default());
    let mut read = || -> Result<(), Error> {
        while let Some((line, text)) = buffer.next_record(delimiter)? {
            fields.split(&text, delimiter).map_err(|fault| fault.at(line))?;
            let all: Vec<Vec<u8>> = fields.all().map(Vec::from).collect();
            let used = all.iter().rposition(|field| !field.trim_ascii().is_empty());
            match used {
                None => {}
                Some(_) if all.len() == width => {
                    rows.push((Place::Line(line), all[..width].into()));
                }
                _ => return Err(Malformed::Width { expected: width, found: all.len() }.at(line)),
            }
        }
        Ok(())
    };
    let error = read().err().map(|error| error.to_string());
    (rows, error)
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn what_the_csv_crate_writes_reads_back_with_its_lines(
        table in vec(vec("[a,;\t\"\né ]{0,4}", 3), 0..12),
        delimiter in proptest::sample::select(&b",;\t|"[..]),
        line_end in proptest::sample::select(vec![csv::Terminator::CRLF, csv::Terminator::Any(b'\n'), csv::Terminator::Any(b'\r')]),
        drip in proptest::sample::select(vec![1, 3, 8, 1000]),
    ) {
        let mut builder = csv::WriterBuilder::new();
        let mut writer = builder.delimiter(delimiter).terminator(line_end).from_writer(Vec::new());
        let (mut rows, mut line) = (Vec::new(), 1);
        for fields in table {
            writer.write_record(&fields).unwrap();
            if !fields.concat().trim().is_empty() {
                rows.push((Place::Line(line), fields.iter().map(|field| field.clone().into_bytes()).collect()));
            }
            line += 1 + fields.concat().matches('\n').count() as u64;
        }
        let (text, expected) = (String::from_utf8(writer.into_inner().unwrap()).unwrap(), (rows, None));
        prop_assert_eq!(&by_chunks(text.as_bytes(), delimiter, 3, drip), &expected);
        prop_assert_eq!(by_chunks(text.trim_end_matches(['\r', '\n']).as_bytes(), delimiter, 3, drip), expected);
    }

    #[test]
    fn any_bytes_read_the_same_however_they_are_cut(
        pieces in vec(proptest::sample::select(vec![&b"a"[..], b"a", b",", b"\"", b"\"a\"", b"\r", b"\n", b"\n", b" ", b" ", b"\t", b"#", b"\xc3\xa9", b"\xe9"]), 0..30),
        delimiter in proptest::sample::select(&b", "[..]),
        width in 1..3usize,
    ) {
        let bytes = pieces.concat();
        let expected = by_records(&bytes, delimiter, width);
        let skipping = Framing { delimiter: Some(delimiter), comment: Some(CommentMark::HASH), skips_malformed: true };
        for drip in [1, 5, 1000] {
            prop_assert_eq!(framed_by(skipping, &bytes, width, drip), framed_by(skipping, &bytes, width, 2));
            prop_assert_eq!(&by_chunks(&bytes, delimiter, width, drip), &expected);
        }
    }

    #[test]
    fn records_that_are_taken_have_the_fields_that_the_csv_crate_finds(bytes in vec(proptest::sample::select(&b"a,\"\r\n"[..]), 0..20)) {
        let (mut buffer, mut fields) = (buffer(&bytes, 100), Fields::default());
        let mut theirs = csv::ReaderBuilder::new().has_headers(false).flexible(true).from_reader(&bytes[..]).into_byte_records();
        loop {
            match buffer.next_record(b',') {
                Ok(Some((_, text))) if fields.split(&text, b',').is_ok() => prop_assert!(fields.all().eq(&theirs.next().unwrap().unwrap())),
                Ok(None) => break prop_assert!(theirs.next().is_none()),
                _ => break,
            }
        }
    }
}
