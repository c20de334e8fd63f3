//! Prints hypervolumes in any format.

use std::sync::Arc;

use skyline_table::{Header, Mark, Record, Volumes};

use super::cells::Cell;
use super::format::{Format, Output, Printing};
use super::printer::Printer;
use super::text::write_csv_cells;
use crate::error::Error;
use crate::layout::{Layout, Syntax};

const COLUMN: &str = "hypervolume";

/// Writes a row for each group: its fields, and then `hypervolume`.
///
/// # Errors
/// The output cannot be written, or it is not CSV and a group column is also called `hypervolume`.
pub fn print_volumes(output: &Output, volumes: &Volumes) -> Result<(), Error> {
    if output.format != Format::Csv && volumes.group_columns.iter().any(|name| name == COLUMN) {
        return Err(Error::ColumnOfOutput { column: COLUMN.into() });
    }
    let names = [&volumes.group_columns[..], &[COLUMN.into()]].concat();
    let (header_text, header) = (csv_line(&names)?, Header::new(names));
    let layout =
        Layout { name: COLUMN.into(), syntax: Syntax::Delimited(b','), header, header_text };
    let mut printer = Printer::new(output, &Arc::new(layout), Printing::Rows)?;
    for (fields, volume) in &volumes.groups {
        // `{:?}` prints a decimal point even in a whole number, so the column's type is always
        // inferred as float.
        let bytes = csv_line(&[&fields[..], &[format!("{volume:?}")]].concat())?.into();
        printer.row(&Record { table: 0, bytes })?;
    }
    printer.finish(Some(Mark::Point))
}

fn csv_line(fields: &[String]) -> Result<Vec<u8>, Error> {
    let mut line = Vec::new();
    write_csv_cells(&mut line, fields.iter().map(|field| Cell::Text(field.as_bytes())), false)
        .map_err(Error::Write)?;
    line.pop();
    Ok(line)
}
