//! Writes records as CSV or JSON Lines, with text fields as they were typed.

use std::fmt::Display;
use std::io::{self, Write};

use memchr::{memchr, memchr_iter};
use skyline_core::Tick;
use skyline_table::{Event, Record, Snapshot, Style, is_number};

use super::cells::{Cell, Tables};
use super::format::{Format, Lead, Output, Printing};
use crate::layout::Syntax;

pub(super) fn write_csv_header(
    out: &mut Vec<u8>,
    output: &Output,
    tables: &mut Tables,
    printing: Printing,
) -> io::Result<()> {
    let first = tables.first().clone();
    let is_delimited = matches!(first.syntax, Syntax::Delimited(_));
    if is_delimited && first.header_text.is_empty() && !printing.is_running() {
        return Ok(());
    }
    printing.leading_columns().iter().try_for_each(|name| write!(out, "{name},"))?;
    if first.header_text.is_empty() {
        let names = first.names().iter().map(|name| Cell::Text(name.as_bytes()));
        return write_csv_cells(out, names, output.escape_formulas);
    }
    let header = Record { table: 0, bytes: first.header_text.clone().into() };
    write_csv(out, tables, &header, output.escape_formulas)
}

/// The text of `_at`.
pub(super) fn moment(at: Tick, style: Option<Style>) -> String {
    style.map_or_else(|| at.to_string(), |style| style.format(at))
}

pub(super) fn write_line(
    out: &mut Vec<u8>,
    output: &Output,
    tables: &mut Tables,
    lead: Lead<'_, impl Display>,
    record: &Record,
) -> io::Result<()> {
    match (&lead, output.format) {
        (Lead::Nothing, _) => {}
        (Lead::Rank(rank), Format::Csv) => write!(out, "{rank},")?,
        (Lead::Rank(rank), _) => write!(out, "{{\"_rank\":{rank}")?,
        (Lead::Change(Event { at, style, reason, row }), Format::Csv) => {
            write!(out, "{},{},{reason},{row},", moment(*at, *style), reason.diff())?;
        }
        (Lead::Change(Event { at, style, reason, row }), _) => {
            out.write_all(b"{\"_at\":")?;
            write_json_text(out, moment(*at, *style).as_bytes())?;
            write!(out, ",\"_diff\":{},\"_reason\":\"{reason}\",\"_row\":", reason.diff())?;
            write_json_text(out, row.to_string().as_bytes())?;
        }
        (Lead::Snapshot(Snapshot { at, style, row, .. }), Format::Csv) => {
            write!(out, "{},{row},", moment(*at, *style))?;
        }
        (Lead::Snapshot(Snapshot { at, style, row, .. }), _) => {
            out.write_all(b"{\"_at\":")?;
            write_json_text(out, moment(*at, *style).as_bytes())?;
            write!(out, ",\"_row\":{row}")?;
        }
    }
    match output.format {
        Format::Csv => write_csv(out, tables, record, output.escape_formulas),
        _ => {
            write_json(out, tables, record, if matches!(lead, Lead::Nothing) { b'{' } else { b',' })
        }
    }
}

fn write_csv(
    out: &mut Vec<u8>,
    tables: &mut Tables,
    record: &Record,
    escape_formulas: bool,
) -> io::Result<()> {
    let (table, text) = (&tables.all[record.table], &*record.bytes);
    let (is_ours, width) = (
        table.layout.syntax == Syntax::Delimited(b',') && table.is_in_order && !escape_formulas,
        table.positions.len(),
    );
    let is_plain =
        is_ours && memchr(b'"', text).is_none() && memchr_iter(b',', text).count() + 1 == width;
    if !is_plain {
        let (cells, fields) = tables.cells(record)?;
        // Rewrite the record unless it is already CSV in the output's columns. Other CSV readers do
        // not accept a space beside a quote, so that is rewritten too.
        if !is_ours
            || fields != width
            || text.windows(2).any(|pair| pair == b" \"" || pair == b"\" ")
        {
            return write_csv_cells(out, cells.into_iter(), escape_formulas);
        }
    }
    out.write_all(text)?;
    out.write_all(b"\n")
}

pub(super) fn write_csv_cells<'a>(
    out: &mut Vec<u8>,
    cells: impl Iterator<Item = Cell<'a>>,
    escape_formulas: bool,
) -> io::Result<()> {
    for (index, cell) in cells.enumerate() {
        out.extend((index > 0).then_some(b','));
        let start = out.len();
        cell.write_text(out)?;
        if escape_formulas && is_formula(&out[start..]) {
            out.insert(start, b'\'');
        }
        let text = &out[start..];
        if text.iter().any(|byte| matches!(byte, b',' | b'"' | b'\r' | b'\n')) {
            let escaped = String::from_utf8_lossy(text).replace('"', "\"\"");
            out.truncate(start);
            write!(out, "\"{escaped}\"")?;
        }
    }
    out.write_all(b"\n")
}

fn is_formula(text: &[u8]) -> bool {
    matches!(text.first(), Some(b'=' | b'+' | b'-' | b'@' | b'\t' | b'\r'))
        && !str::from_utf8(text).is_ok_and(|text| is_number(text) || text.parse::<f64>().is_ok())
}

/// `opening` is a comma if leading columns have begun the object.
fn write_json(
    out: &mut Vec<u8>,
    tables: &mut Tables,
    record: &Record,
    opening: u8,
) -> io::Result<()> {
    if tables.all[record.table].layout.syntax == Syntax::JsonLines {
        let members = record.bytes.trim_ascii().get(1..).unwrap_or_default().trim_ascii_start();
        out.extend((opening == b'{' || members != b"}").then_some(opening));
        out.write_all(members)?;
        return out.write_all(b"\n");
    }
    let first = tables.first().clone();
    for (index, (name, cell)) in first.names().iter().zip(tables.cells(record)?.0).enumerate() {
        out.push(if index == 0 { opening } else { b',' });
        serde_json::to_writer(&mut *out, name)?;
        out.push(b':');
        match cell {
            Cell::Text(text) => write_json_text(out, text)?,
            Cell::Typed(shape, item) => shape.write_json(item, out)?,
            Cell::Absent => out.write_all(b"null")?,
        }
    }
    out.write_all(b"}\n")
}

/// Writes text that is a valid JSON number as a number, and anything else, such as 007, as a
/// string.
fn write_json_text(out: &mut Vec<u8>, text: &[u8]) -> io::Result<()> {
    match serde_json::from_slice::<serde_json::Number>(text) {
        Ok(_) if text.trim_ascii() == text => out.write_all(text),
        _ => Ok(serde_json::to_writer(out, &String::from_utf8_lossy(text))?),
    }
}
