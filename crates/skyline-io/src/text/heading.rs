//! Finds the delimiter and the columns of delimited text.

use std::borrow::Cow;

use encoding_rs::WINDOWS_1252;
use skyline_core::nearest_name;
use skyline_table::{Header, Mark, is_number};

use super::buffer::Buffer;
use super::csv::{BLANKS, Fields};
use crate::error::{Error, Malformed};
use crate::reading::Dialect;

pub(super) const DELIMITERS: &[u8] = b",;\t|";

/// The delimiters for text with no header. With no names to go by, the one that is least likely to
/// be part of a value is tried first.
const DELIMITERS_OF_ROWS: &[u8] = b"\t;|, ";

/// How many non-empty lines are searched for the header, since titles may come before it.
const MOST_TITLES: usize = 100;

fn width(header: &Header) -> usize {
    header.names().len()
}

fn holds(header: &Header, wanted: &[&str]) -> bool {
    wanted.iter().all(|name| !header.matches(name).is_empty())
}

/// Finds the header: the first line that holds all the `wanted` columns under some delimiter, so
/// title lines are skipped. Returns the delimiter and the header, and leaves the buffer at the
/// start of the header's line.
pub(super) fn find_header(
    buffer: &mut Buffer,
    wanted: &[&str],
    delimiter: Option<u8>,
) -> Result<(u8, Header), Error> {
    let likeness = |header: &Header| {
        wanted.iter().map(|name| nearest_name(name, header.names()).1).sum::<f64>()
    };
    let (mut best, mut last_width) = (None::<Header>, 0);
    for _ in 0..MOST_TITLES {
        let Some(length) = buffer.frame(None)? else { break };
        let mut readings: Vec<(u8, Header)> = Vec::new();
        for &delimiter in delimiter.as_ref().map_or(DELIMITERS, std::slice::from_ref) {
            readings.extend(peek(buffer, delimiter)?.map(|names| (delimiter, Header::new(names))));
        }
        // `max_by_key` takes the last of equally good readings, so reverse them to let the comma
        // win.
        readings.reverse();
        let complete = readings.iter().filter(|(_, header)| holds(header, wanted));
        if let Some((found, header)) = complete.max_by_key(|(_, header)| width(header)) {
            // With only one column, a comma in a row is part of a number, so split at tabs instead.
            let found = if width(header) == 1 { b'\t' } else { *found };
            return Ok((delimiter.unwrap_or(found), header.clone()));
        }
        let widest = readings.into_iter().map(|(_, header)| header).max_by_key(width);
        let mut words = None;
        if delimiter.is_none() && widest.as_ref().is_none_or(|header| width(header) == 1) {
            words = names_in(&buffer.ahead()[..length], BLANKS).ok().map(Header::new);
        }
        if let Some(header) = words.take_if(|header| holds(header, wanted))
            && is_header_with_blanks(buffer, &header, wanted)?
        {
            return Ok((BLANKS, header));
        }

        buffer.skip(length + 1);
        let Some(header) = words.as_ref().or(widest.as_ref()) else { continue };
        let is_data = width(header) == last_width
            && header.names().iter().any(|name| name.contains(|c: char| c.is_ascii_digit()));
        last_width = width(header);
        let is_numbers = header.names().iter().all(|name| is_number(name));
        let is_candidate = best.is_none() || !is_numbers;
        for header in widest.into_iter().chain(words).filter(|_| is_candidate) {
            best = best.filter(|best| likeness(best) >= likeness(&header)).or(Some(header));
        }
        // A mistyped name must not leave a live pipe waiting for a header that has gone by.
        if is_data && buffer.ahead().trim_ascii().is_empty() {
            break;
        }
    }
    let lacking = best.and_then(|best| wanted.iter().find_map(|name| best.position(name).err()));
    Err(lacking.map_or_else(|| Error::NoHeader { name: buffer.name.clone() }, Error::from))
}

/// Whether a line of space-separated `words` is the header. A title, or a row of small numbers, may
/// contain the wanted names too. So the next line must have a matching number of fields, and no
/// later line in the buffer may be a header under another delimiter.
fn is_header_with_blanks(
    buffer: &mut Buffer,
    words: &Header,
    wanted: &[&str],
) -> Result<bool, Error> {
    if words.names().iter().all(|name| is_number(name)) {
        return Ok(false);
    }
    buffer.wait_for_lines(2)?;
    let later = || buffer.lines_ahead().skip(1).take(MOST_TITLES);
    // Allow one extra field: R writes a name in front of each row, and that is refused later with
    // its own message.
    let fits = |names: Vec<String>| (width(words)..=width(words) + 1).contains(&names.len());
    let is_header = |line| {
        DELIMITERS
            .iter()
            .any(|&it| names_in(line, it).is_ok_and(|it| holds(&Header::new(it), wanted)))
    };
    let first_row = later().find(|line| !line.starts_with(b"#"));
    Ok(first_row.is_none_or(|line| names_in(line, BLANKS).is_ok_and(fits))
        && !later().any(is_header))
}

/// For text with no header: the delimiter of the first record, and a number for each of its fields.
pub(super) fn number_columns(buffer: &mut Buffer, dialect: Dialect) -> Result<(u8, Header), Error> {
    let is_possible = |&&delimiter: &&u8| delimiter != b',' || dialect.decimal != Some(Mark::Comma);
    let mut found = dialect.delimiter;
    for &delimiter in DELIMITERS_OF_ROWS.iter().filter(is_possible) {
        let has_several = |fields: Vec<String>| match delimiter {
            // A tab may be mere padding among spaces.
            b'\t' => fields.iter().filter(|field| !field.is_empty()).count() > 1,
            _ => fields.len() > 1,
        };
        if found.is_none() && peek(buffer, delimiter)?.is_some_and(has_several) {
            found = Some(delimiter);
        }
    }
    let delimiter = found.unwrap_or(b'\t');
    let length = buffer.frame(Some(delimiter))?.unwrap_or(0);
    let fields = names_in(&buffer.ahead()[..length], delimiter);
    let count = fields.map_err(|fault| fault.at(buffer.point.line))?.len();
    Ok((delimiter, Header::new((1..=count).map(|number| number.to_string()).collect())))
}

/// The next record's fields under one delimiter, unless its quotes are malformed.
fn peek(buffer: &mut Buffer, delimiter: u8) -> Result<Option<Vec<String>>, Error> {
    let length = match buffer.frame(Some(delimiter)) {
        Ok(Some(length)) => length,
        Ok(None) | Err(Error::Syntax { .. }) => return Ok(None),
        Err(error) => return Err(error),
    };
    match names_in(&buffer.ahead()[..length], delimiter) {
        Err(fault @ Malformed::TooWide) => Err(fault.at(buffer.point.line)),
        names => Ok(names.ok()),
    }
}

fn names_in(record: &[u8], delimiter: u8) -> Result<Vec<String>, Malformed> {
    let text = str::from_utf8(record).map_or_else(|_| WINDOWS_1252.decode(record).0, Cow::Borrowed);
    let mut fields = Fields::default();
    fields.split(text.as_bytes(), delimiter).map(|()| fields.names())
}
