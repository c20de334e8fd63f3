//! Writes records as CSV or JSON Lines, with text fields as they were typed.

use std::fmt::Display;
use std::io::{self, Write};

use memchr::{memchr, memchr_iter};
use skyline_table::{Event, Record};

use super::cells::{Cell, Tables};
use super::format::{Format, Lead, Printing};
use crate::layout::Syntax;

pub(super) fn write_csv_header(
    out: &mut Vec<u8>,
    tables: &mut Tables,
    printing: Printing,
) -> io::Result<()> {
    printing.leading_columns().iter().try_for_each(|name| write!(out, "{name},"))?;
    let first = tables.first().clone();
    if let Syntax::Delimited(_) = first.syntax {
        return write_csv(
            out,
            tables,
            &Record { table: 0, bytes: first.header_text.clone().into() },
        );
    }
    write_csv_cells(out, first.names().iter().map(|name| Cell::Text(name.as_bytes())))
}

pub(super) fn at(event: &Event<impl Display>) -> String {
    event.style.map_or_else(|| event.at.to_string(), |style| style.format(event.at))
}

pub(super) fn write_line(
    out: &mut Vec<u8>,
    format: Format,
    tables: &mut Tables,
    lead: Lead<'_, impl Display>,
    record: &Record,
) -> io::Result<()> {
    match (&lead, format) {
        (Lead::Nothing, _) => {}
        (Lead::Rank(rank), Format::Csv) => write!(out, "{rank},")?,
        (Lead::Rank(rank), _) => write!(out, "{{\"_rank\":{rank}")?,
        (Lead::Change(event @ Event { reason, row, .. }), Format::Csv) => {
            write!(out, "{},{},{reason},{row},", at(event), reason.diff())?;
        }
        (Lead::Change(event @ Event { reason, row, .. }), _) => {
            out.write_all(b"{\"_at\":")?;
            write_json_text(out, at(event).as_bytes())?;
            write!(out, ",\"_diff\":{},\"_reason\":\"{reason}\",\"_row\":", reason.diff())?;
            write_json_text(out, row.to_string().as_bytes())?;
        }
    }
    match format {
        Format::Csv => write_csv(out, tables, record),
        _ => {
            write_json(out, tables, record, if matches!(lead, Lead::Nothing) { b'{' } else { b',' })
        }
    }
}

fn write_csv(out: &mut Vec<u8>, tables: &mut Tables, record: &Record) -> io::Result<()> {
    let (table, text) = (&tables.all[record.table], &*record.bytes);
    let (is_ours, width) = (
        table.layout.syntax == Syntax::Delimited(b',') && table.is_in_order,
        table.positions.len(),
    );
    let is_plain =
        is_ours && memchr(b'"', text).is_none() && memchr_iter(b',', text).count() + 1 == width;
    if !is_plain {
        let (cells, fields) = tables.cells(record)?;
        // A space beside a quote is more than other readers of CSV will take.
        if !is_ours
            || fields != width
            || text.windows(2).any(|pair| pair == b" \"" || pair == b"\" ")
        {
            return write_csv_cells(out, cells.into_iter());
        }
    }
    out.write_all(text)?;
    out.write_all(b"\n")
}

pub(super) fn write_csv_cells<'a>(
    out: &mut Vec<u8>,
    cells: impl Iterator<Item = Cell<'a>>,
) -> io::Result<()> {
    for (index, cell) in cells.enumerate() {
        out.extend((index > 0).then_some(b','));
        let start = out.len();
        cell.write_text(out)?;
        let text = &out[start..];
        if text.iter().any(|byte| matches!(byte, b',' | b'"' | b'\r' | b'\n')) {
            let escaped = String::from_utf8_lossy(text).replace('"', "\"\"");
            out.truncate(start);
            write!(out, "\"{escaped}\"")?;
        }
    }
    out.write_all(b"\n")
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

/// Text that is a JSON number stays one. Anything else, such as 007, is a string.
fn write_json_text(out: &mut Vec<u8>, text: &[u8]) -> io::Result<()> {
    match serde_json::from_slice::<serde_json::Number>(text) {
        Ok(_) if text.trim_ascii() == text => out.write_all(text),
        _ => Ok(serde_json::to_writer(out, &String::from_utf8_lossy(text))?),
    }
}
