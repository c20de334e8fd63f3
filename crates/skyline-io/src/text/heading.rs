//! Finds the delimiter and the columns of delimited text.

use skyline_core::nearest_name;
use skyline_table::{Header, Mark};
use skyline_text::{is_number, is_value};

use super::buffer::Buffer;
use super::csv::{BLANKS, Fields, check_utf8};
use super::first_rows::Opening;
use crate::error::{Error, Malformed};
use crate::reading::Dialect;

pub(super) const DELIMITERS: &[u8] = b",;\t|";

/// The delimiters for text with no header. With no names to go by, the one that is least likely to
/// be part of a value is tried first.
const DELIMITERS_OF_ROWS: &[u8] = b"\t;|, ";

/// How many non-empty lines are searched for the header, since titles may come before it.
pub(super) const MOST_TITLES: usize = 100;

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
        check_utf8(&buffer.ahead()[..length]).map_err(|fault| fault.at(buffer.point.line))?;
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

/// For text with no header: the delimiter of the first row, and a number for each of its fields.
/// Titles above that row are skipped. `compared` has the positions of the columns of values.
pub(super) fn number_columns(
    buffer: &mut Buffer,
    dialect: &Dialect,
    compared: &[usize],
) -> Result<(u8, Header), Error> {
    let mut titles = 0;
    loop {
        let length = buffer.frame(None)?.unwrap_or(0);
        let delimiter = match dialect.delimiter {
            Some(delimiter) => delimiter,
            None => delimiter_of(&buffer.ahead()[..length], dialect),
        };
        let length = buffer.frame(Some(delimiter))?.unwrap_or(0);
        let fields = names_in(&buffer.ahead()[..length], delimiter);
        let fields = fields.map_err(|fault| fault.at(buffer.point.line))?;
        if titles == MOST_TITLES || !is_title(buffer, &fields, dialect, compared)? {
            let numbers = (1..=fields.len()).map(|number| number.to_string());
            return Ok((delimiter, Header::new(numbers.collect())));
        }
        buffer.skip(length + 1);
        titles += 1;
    }
}

fn delimiter_of(line: &[u8], dialect: &Dialect) -> u8 {
    let separates = |&delimiter: &u8| {
        let fields = names_in(line, delimiter);
        match delimiter {
            b',' if dialect.decimal == Some(Mark::Comma) => false,
            // A tab may be mere padding among spaces.
            b'\t' => fields.is_ok_and(|it| it.iter().filter(|field| !field.is_empty()).count() > 1),
            // A quoted field may go on past the end of the line.
            _ if fields == Err(Malformed::UnclosedQuote) => line.contains(&delimiter),
            _ => fields.is_ok_and(|fields| fields.len() > 1),
        }
    };
    DELIMITERS_OF_ROWS.iter().copied().find(separates).unwrap_or(b'\t')
}

/// Whether the first line of a file with no header is a title. A title has words, lacks a value that
/// a row must have, and either starts as a comment does or has another width than the first row.
fn is_title(
    buffer: &mut Buffer,
    fields: &[String],
    dialect: &Dialect,
    compared: &[usize],
) -> Result<bool, Error> {
    let is_row = |fields: &[String]| {
        compared.iter().all(|&column| fields.get(column).is_some_and(|field| is_value(field)))
    };
    if is_row(fields) || fields.iter().all(|field| is_value(field)) {
        return Ok(false);
    } else if Opening::of(buffer.ahead(), &[]).is_some() {
        return Ok(true);
    }
    for count in 2..MOST_TITLES {
        buffer.wait_for_lines(count)?;
        let Some(line) = buffer.lines_ahead().nth(count - 1) else { break };
        let delimiter = dialect.delimiter.unwrap_or_else(|| delimiter_of(line, dialect));
        let next = names_in(line, delimiter).unwrap_or_default();
        if is_row(&next) || next.iter().any(|field| is_number(field)) {
            return Ok(is_row(&next) && next.len() != fields.len());
        }
    }
    Ok(false)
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

pub(super) fn names_in(record: &[u8], delimiter: u8) -> Result<Vec<String>, Malformed> {
    let mut fields = Fields::default();
    fields.split(record, delimiter).map(|()| fields.names())
}
