//! Opens text, and searches it for its header.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};
use encoding_rs_io::DecodeReaderBytesBuilder;
use skyline_core::nearest_name;
use skyline_table::Header;

use super::buffer::Buffer;
use super::charset::Charset;
use super::csv::Fields;
use super::json;
use crate::error::{Error, Malformed};
use crate::source::Source;

pub(super) const DELIMITERS: &[u8] = b",;\t|";
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// The header must be among this many lines that are not empty.
const MOST_TITLES: usize = 100;

/// Text in UTF-16, or in a named encoding, becomes UTF-8 on its way into the buffer.
pub(super) fn open(source: Source, encoding: Option<&'static Encoding>, tracked: bool) -> Buffer {
    let encoding = encoding.or(match source.start[..] {
        [0xff, 0xfe, ..] | [1..=255, 0, ..] => Some(UTF_16LE),
        [0xfe, 0xff, ..] | [0, 1..=255, ..] => Some(UTF_16BE),
        _ => None,
    });
    let bytes = match encoding {
        Some(other) if other != UTF_8 => {
            let mut decoder = DecodeReaderBytesBuilder::new();
            Box::new(decoder.encoding(Some(other)).bom_override(true).build(source.bytes))
        }
        _ => source.bytes,
    };
    let charset = if encoding.is_some() { Charset::Utf8 } else { Charset::Unknown };
    Buffer::new(bytes, source.name, charset, tracked)
}

/// Reads up to the first line that is not blank, and returns whether it is JSON.
pub(super) fn starts_with_json(buffer: &mut Buffer) -> Result<bool, Error> {
    loop {
        let length =
            buffer.frame(None)?.ok_or_else(|| Error::Empty { name: buffer.name.clone() })?;
        match buffer.ahead()[..length].trim_ascii() {
            _ if buffer.ahead().starts_with(BYTE_ORDER_MARK) => {
                buffer.skip(BYTE_ORDER_MARK.len());
                buffer.point.charset = Charset::Utf8;
            }
            [] => buffer.skip(length),
            [b'{', rest @ ..]
                if !matches!(rest.trim_ascii().first(), Some(b'A'..=b'z' | b'0'..=b'9')) =>
            {
                return Ok(true);
            }
            [b'['] | [b'[', b'{', ..] => return Err(Malformed::JsonArray.at(buffer.point.line)),
            [b'P', b'K', 3, 4, ..] => return Err(Error::Workbook { name: buffer.name.clone() }),
            _ => return Ok(false),
        }
    }
}

/// The header is the first line that holds all the `wanted` columns under some delimiter. That
/// needs no look ahead, and passes over titles. Returns the delimiter too, and stops before the line.
pub(super) fn find_header(
    buffer: &mut Buffer,
    wanted: &[&str],
    delimiter: Option<u8>,
) -> Result<(u8, Header), Error> {
    let width = |header: &Header| header.names().len();
    let likeness = |header: &Header| {
        wanted.iter().map(|name| nearest_name(name, header.names()).1).sum::<f64>()
    };
    let (mut best, mut last_width) = (None::<Header>, 0);
    for _ in 0..MOST_TITLES {
        let Some(length) = buffer.frame(None)? else { break };
        let mut readings: Vec<(u8, Header)> = Vec::new();
        for &delimiter in delimiter.as_ref().map_or(DELIMITERS, std::slice::from_ref) {
            readings.extend(
                peek_names(buffer, delimiter)?.map(|names| (delimiter, Header::new(names))),
            );
        }
        // Of equally good readings the last is taken, and the comma should win.
        readings.reverse();
        let complete = readings
            .iter()
            .filter(|(_, header)| wanted.iter().all(|name| !header.matches(name).is_empty()));
        if let Some((found, header)) = complete.max_by_key(|(_, header)| width(header)) {
            // With one column, a comma in a row is part of its number.
            let found = if width(header) == 1 { b'\t' } else { *found };
            return Ok((delimiter.unwrap_or(found), header.clone()));
        }
        buffer.skip(length + 1);
        let Some((_, header)) = readings.into_iter().max_by_key(|(_, header)| width(header)) else {
            continue;
        };
        let is_data = width(&header) == last_width
            && header.names().iter().any(|name| name.contains(|c: char| c.is_ascii_digit()));
        last_width = width(&header);
        best = best.filter(|best| likeness(best) >= likeness(&header)).or(Some(header));
        // A mistyped name must not leave a live pipe waiting for a header that has gone by.
        if is_data && buffer.ahead().trim_ascii().is_empty() {
            break;
        }
    }
    let lacking = best.and_then(|best| wanted.iter().find_map(|name| best.position(name).err()));
    Err(lacking.map_or_else(|| Error::NoHeader { name: buffer.name.clone() }, Error::from))
}

/// The next record's fields under one delimiter, unless they are malformed.
fn peek_names(buffer: &mut Buffer, delimiter: u8) -> Result<Option<Vec<String>>, Error> {
    let length = match buffer.frame(Some(delimiter)) {
        Ok(Some(length)) => length,
        Ok(None) | Err(Error::Syntax { .. }) => return Ok(None),
        Err(error) => return Err(error),
    };
    let (bytes, mut fields) = (&buffer.ahead()[..length], Fields::default());
    let text = str::from_utf8(bytes).map_or_else(|_| WINDOWS_1252.decode(bytes).0, Cow::Borrowed);
    Ok(fields.split(text.as_bytes(), delimiter).ok().map(|()| fields.names()))
}

/// The columns of JSON Lines are the first object's keys, whose number comes back too, and then any
/// `wanted` ones that it lacks.
pub(super) fn keys_as_header(
    buffer: &mut Buffer,
    wanted: &[&str],
) -> Result<(Header, usize), Error> {
    let length = buffer.frame(None)?.unwrap_or(0);
    let mut names =
        json::keys(&buffer.ahead()[..length]).map_err(|fault| fault.at(buffer.point.line))?;
    let present = names.len();
    for name in wanted {
        names.extend(Header::new(names.clone()).matches(name).is_empty().then(|| name.to_string()));
    }
    Ok((Header::new(names), present))
}
