//! Writes records as CSV, TSV or JSON Lines, with text fields as they were typed wherever those
//! read back as the same values.

use std::fmt::Display;
use std::io::{self, Write};

use memchr::{memchr_iter, memchr2};
use skyline_core::Tick;
use skyline_table::{Event, Field, Mark, Record, Snapshot, Style};
use skyline_text::{Formulas, is_missing};

use super::cells::{Cell, Tables};
use super::destination::Output;
use super::format::{Lead, Printing};
use super::inference::is_plain_number;
use crate::error::Error;
use crate::layout::{Syntax, Use};

/// How delimited text is written.
#[derive(Clone, Copy)]
pub(super) struct Delimited {
    pub(super) delimiter: u8,
    pub(super) formulas: Formulas,
}

impl Delimited {
    pub(super) fn of(output: &Output) -> Option<Self> {
        Some(Self { delimiter: output.format.delimiter()?, formulas: output.formulas })
    }

    pub(super) fn write_header(
        self,
        out: &mut Vec<u8>,
        tables: &mut Tables,
        printing: Printing,
    ) -> io::Result<()> {
        let first = tables.first().clone();
        let is_delimited = matches!(first.syntax, Syntax::Delimited(_));
        if is_delimited && first.header_text.is_empty() && !printing.is_running() {
            return Ok(());
        }
        for name in printing.leading_columns() {
            write!(out, "{name}{}", char::from(self.delimiter))?;
        }
        if first.header_text.is_empty() || !first.partition.is_empty() {
            let names: Vec<_> =
                first.names().iter().map(|name| Cell::Text(name.as_bytes())).collect();
            return self.write_cells(out, &names, &[]);
        }
        let respeller = tables.respeller.take();
        let outcome = self.write_record(out, tables, &Record::new(0, &*first.header_text));
        tables.respeller = respeller;
        outcome
    }

    fn write_record(
        self,
        out: &mut Vec<u8>,
        tables: &mut Tables,
        record: &Record,
    ) -> io::Result<()> {
        let (table, text) = (&tables.all[record.table], &*record.bytes);
        // An opening that is usual in one table is doubtful among the rows of others, unless quoted.
        let needs_quotes = tables.all.len() > 1 && opens_like_a_comment(text);
        let is_ours = table.layout.syntax == Syntax::Delimited(self.delimiter)
            && table.is_in_order
            && !needs_quotes;
        let width = table.positions.len();
        let is_plain = is_ours
            && table.notation.is_usual()
            && self.delimiter == b','
            && text.is_ascii()
            && memchr2(b'"', b'$', text).is_none()
            && memchr_iter(b',', text).count() + 1 == width
            && !self.formulas.may_change(text);
        if !is_plain {
            let first = tables.first().clone();
            let (cells, fields) = tables.cells(record)?;
            let stays = |cell: &Cell<'_>| match cell {
                Cell::Text(text) => !self.formulas.escapes(text),
                Cell::Escaped(_) => self.formulas != Formulas::Keep,
                _ => false,
            };
            // Other readers do not accept a space beside a quote, so that is rewritten too.
            let has_padded_quote = text.windows(2).any(|pair| pair == b" \"" || pair == b"\" ");
            if !is_ours || fields != width || has_padded_quote || !cells.iter().all(stays) {
                return self.write_cells(out, &cells, &first.uses);
            }
        }
        out.write_all(text)?;
        out.write_all(b"\n")
    }

    pub(super) fn write_cells(
        self,
        out: &mut Vec<u8>,
        cells: &[Cell<'_>],
        uses: &[Use],
    ) -> io::Result<()> {
        for (column, cell) in cells.iter().enumerate() {
            let starts_line = column == 0 && out.last().is_none_or(|&last| last == b'\n');
            out.extend((column > 0).then_some(self.delimiter));
            let text = cell.text()?;
            let was_escaped = matches!(cell, Cell::Escaped(_)) && self.formulas != Formulas::Keep;
            let apostrophe = if was_escaped || self.formulas.escapes(&text) { "'" } else { "" };
            // Without quotes, such text would read back as a missing key, or as a comment.
            let would_mislead = (uses.get(column) == Some(&Use::Key)
                && is_missing(Field::Text(&text)))
                || (starts_line && opens_like_a_comment(&text));
            let is_special = |byte: &u8| [self.delimiter, b'"', b'\r', b'\n'].contains(byte);
            if would_mislead || text.iter().any(is_special) {
                write!(
                    out,
                    "\"{apostrophe}{}\"",
                    String::from_utf8_lossy(&text).replace('"', "\"\"")
                )?;
            } else {
                out.extend(apostrophe.as_bytes().iter().chain(&*text));
            }
        }
        out.write_all(b"\n")
    }

    pub(super) fn write_line(
        self,
        out: &mut Vec<u8>,
        tables: &mut Tables,
        lead: Lead<'_, impl Display>,
        record: &Record,
    ) -> io::Result<()> {
        let gap = char::from(self.delimiter);
        match lead {
            Lead::Nothing => {}
            Lead::Rank(rank) => write!(out, "{rank}{gap}")?,
            Lead::Compared(side, status) => write!(out, "{side}{gap}{status}{gap}")?,
            Lead::Change(Event { at, style, reason, row }) => {
                let (at, diff) = (moment(*at, *style), reason.diff());
                write!(out, "{at}{gap}{diff}{gap}{reason}{gap}{row}{gap}")?;
            }
            Lead::Snapshot(Snapshot { at, style, row, .. }) => {
                write!(out, "{}{gap}{row}{gap}", moment(at, style))?;
            }
        }
        self.write_record(out, tables, record)
    }
}

fn opens_like_a_comment(text: &[u8]) -> bool {
    matches!(text.trim_ascii_start(), [b'#' | b'%', ..] | [b'/', b'/', ..])
}

/// The text of `_at`.
pub(super) fn moment(at: Tick, style: Option<Style>) -> String {
    style.map_or_else(|| at.to_string(), |style| style.format(at))
}

pub(super) fn write_json_line(
    out: &mut Vec<u8>,
    tables: &mut Tables,
    lead: Lead<'_, impl Display>,
    record: &Record,
) -> io::Result<()> {
    out.push(b'{');
    match lead {
        Lead::Nothing => {}
        Lead::Rank(rank) => write!(out, "\"_rank\":{rank}")?,
        Lead::Compared(side, status) => {
            write!(out, "\"_side\":\"{side}\",\"_status\":\"{status}\"")?
        }
        Lead::Change(Event { at, style, reason, row }) => {
            write_member(out, "_at", moment(*at, *style).as_bytes(), Use::Value)?;
            write!(out, ",\"_diff\":{},\"_reason\":\"{reason}\"", reason.diff())?;
            write_member(out, "_row", row.to_string().as_bytes(), Use::Value)?;
        }
        Lead::Snapshot(Snapshot { at, style, row, .. }) => {
            write_member(out, "_at", moment(at, style).as_bytes(), Use::Value)?;
            write!(out, ",\"_row\":{row}")?;
        }
    }
    let table = &tables.all[record.table];
    if table.layout.syntax == Syntax::JsonLines {
        let object = record.bytes.trim_ascii();
        let members =
            object.get(1..object.len().saturating_sub(1)).unwrap_or_default().trim_ascii_start();
        out.extend((!members.is_empty() && !out.ends_with(b"{")).then_some(b','));
        out.write_all(members)?;
        let names = &table.layout.names()[table.layout.own_width()..];
        for (name, value) in names.iter().zip(&table.layout.partition) {
            write_member(out, name, value.as_bytes(), Use::None)?;
        }
        return out.write_all(b"}\n");
    }
    let (first, notation) = (tables.first().clone(), table.notation);
    for ((name, &usage), cell) in first.names().iter().zip(&first.uses).zip(tables.cells(record)?.0)
    {
        match &cell {
            Cell::Typed(shape, item) => shape.write_json(*item, write_key(out, name)?)?,
            Cell::Absent => write_key(out, name)?.write_all(b"null")?,
            // As a number, the point in 1.200 would be decimal, whatever it was in its table.
            Cell::Text(text)
                if notation.decimal != Some(Mark::Point)
                    && let Ok(text) = str::from_utf8(text)
                    && text.rsplit_once('.').is_some_and(|(_, places)| places.len() == 3)
                    && notation.digits(text).as_deref() != Some(text) =>
            {
                serde_json::to_writer(write_key(out, name)?, text)?;
            }
            _ => write_member(out, name, &cell.text()?, usage)?,
        }
    }
    out.write_all(b"}\n")
}

pub(super) fn write_empty_json_snapshot(out: &mut Vec<u8>, at: &str) -> io::Result<()> {
    out.push(b'{');
    write_member(out, "_at", at.as_bytes(), Use::Value)?;
    out.write_all(b",\"_row\":null}\n")
}

fn write_key<'a>(out: &'a mut Vec<u8>, name: &str) -> io::Result<&'a mut Vec<u8>> {
    out.extend((!out.ends_with(b"{")).then_some(b','));
    serde_json::to_writer(&mut *out, name)?;
    out.push(b':');
    Ok(out)
}

/// Writes text as a number if it is a plain one, and otherwise as a string.
fn write_member(out: &mut Vec<u8>, name: &str, text: &[u8], usage: Use) -> io::Result<()> {
    let (out, text) = (write_key(out, name)?, String::from_utf8_lossy(text));
    // Spaces around a value do not count.
    let number = if usage == Use::Value { text.trim() } else { &text };
    if is_plain_number(number, usage) {
        out.write_all(number.as_bytes())
    } else {
        Ok(serde_json::to_writer(out, &text)?)
    }
}

/// Some fields as a record of CSV, with no line end.
pub(crate) fn csv_line(fields: &[String]) -> Result<Vec<u8>, Error> {
    let mut line = Vec::new();
    let cells: Vec<_> = fields.iter().map(|field| Cell::Text(field.as_bytes())).collect();
    Delimited { delimiter: b',', formulas: Formulas::Keep }
        .write_cells(&mut line, &cells, &[])
        .map_err(Error::Write)?;
    line.pop();
    Ok(line)
}
