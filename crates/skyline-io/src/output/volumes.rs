//! Prints hypervolumes in any format.

use std::sync::Arc;

use skyline_table::{Header, Record, Volumes};

use super::destination::Output;
use super::format::Printing;
use super::printer::Printer;
use super::text::csv_line;
use crate::error::Error;
use crate::layout::{Layout, Syntax, Use};

const COLUMN: &str = "hypervolume";

/// Writes a row for each group: its fields, and then `hypervolume`.
///
/// # Errors
/// The output cannot be written, or it is not CSV and a group column is also called `hypervolume`.
pub fn print_volumes(output: &Output, volumes: &Volumes) -> Result<(), Error> {
    if output.format.delimiter().is_none()
        && volumes.group_columns.iter().any(|name| name == COLUMN)
    {
        return Err(Error::ColumnOfOutput { column: COLUMN.into() });
    }
    let names = [&volumes.group_columns[..], &[COLUMN.into()]].concat();
    let (header_text, header) = (csv_line(&names)?, Header::new(names));
    let mut layout = Layout::new(COLUMN.into(), Syntax::Delimited(b','), header, header_text);
    layout.uses = [vec![Use::Label; volumes.group_columns.len()], vec![Use::Value]].concat();
    let mut printer = Printer::of_layout(output, &Arc::new(layout), Printing::Rows)?;
    for (fields, volume) in &volumes.groups {
        // `{:?}` prints a decimal point even in a whole number, so the column's type is always
        // inferred as float.
        let bytes = csv_line(&[&fields[..], &[format!("{volume:?}")]].concat())?;
        printer.row(&Record::new(0, bytes))?;
    }
    printer.finish()
}
