//! Opens bytes as text, and tells from their start which kind of text they are, if any.

use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::buffer::Buffer;

use crate::error::{Error, Malformed};
use crate::reading::Reading;
use crate::source::Source;

pub(super) const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// Opens a source as a buffer of text. The encoding that the dialect or a byte order mark names is
/// transcoded to UTF-8 on its way in. Returns the original encoding too, if the text is transcoded.
pub(super) fn open(source: Source, reading: &Reading) -> (Buffer, Option<&'static Encoding>) {
    let dialect = &reading.dialect;
    let encoding = dialect.encoding.or(Encoding::for_bom(&source.start).map(|found| found.0));
    let encoding = encoding.or(reading.heading.as_ref().and_then(|heading| heading.transcoded));
    let transcoded = encoding.filter(|&encoding| encoding != UTF_8);
    let bytes = match transcoded {
        Some(_) => {
            let mut decoder = DecodeReaderBytesBuilder::new();
            Box::new(decoder.encoding(transcoded).bom_override(true).build(source.bytes))
        }
        None => source.bytes,
    };
    let mut buffer = Buffer::new(bytes, source.name, reading.is_of_log());
    buffer.comment = dialect.comment_mark();

    (buffer, transcoded)
}

/// Reads up to the first line that is not blank, and returns whether it is JSON.
pub(super) fn starts_with_json(buffer: &mut Buffer) -> Result<bool, Error> {
    loop {
        let name = buffer.name.clone();
        let Some(length) = buffer.frame(None)? else { return Err(Error::Empty { name }) };
        if let Some((kind, way_out)) = unsupported(buffer.ahead()) {
            return Err(Error::Unsupported { name, kind, way_out });
        } else if let [0, ..] | [_, 0, ..] = buffer.ahead() {
            return Err(Malformed::Zeros.at(buffer.point.line));
        }
        match buffer.ahead()[..length].trim_ascii() {
            _ if buffer.ahead().starts_with(BYTE_ORDER_MARK) => {
                buffer.skip(BYTE_ORDER_MARK.len());
            }
            [] => buffer.skip(length),
            [b'{', rest @ ..]
                if !matches!(rest.trim_ascii().first(), Some(b'A'..=b'z' | b'0'..=b'9')) =>
            {
                return Ok(true);
            }
            [b'[', rest @ ..] if matches!(rest.trim_ascii(), [] | [b'{' | b'[', ..]) => {
                return Err(Malformed::JsonArray.at(buffer.point.line));
            }
            _ => return Ok(false),
        }
    }
}

/// Recognises an unsupported format by its first bytes. Returns what the file is and what the user
/// can do about it, for the error message.
pub(super) fn unsupported(start: &[u8]) -> Option<(&'static str, &'static str)> {
    const EXPORT: &str = "save its table as CSV or Parquet";
    Some(match start {
        [0xd0, 0xcf, 0x11, 0xe0, ..] => {
            ("an .xls workbook, or one with a password", "save it as .xlsx with none, or as CSV")
        }
        [0xfd, b'7', b'z', b'X', b'Z', ..] => ("compressed with xz", "pipe it through `xz -dc`"),
        [b'B', b'Z', b'h', b'1'..=b'9', 0x31, 0x41, 0x59, ..] => {
            ("compressed with bzip2", "pipe it through `bzip2 -dc`")
        }
        [0x04, 0x22, 0x4d, 0x18, ..] => ("compressed with lz4", "pipe it through `lz4 -dc`"),
        [b'7', b'z', 0xbc, 0xaf, ..] => ("a 7z archive", "unpack it"),
        [0x89, b'H', b'D', b'F', ..] => ("an HDF5 file", EXPORT),
        [0x80, 4 | 5, 0x95, ..] => ("a Python pickle", EXPORT),
        _ if start.starts_with(b"SQLite format 3\0") => ("an SQLite database", EXPORT),
        _ => return None,
    })
}
