//! Prints hypervolumes in any format.

use std::sync::Arc;

use skyline_core::RowId;
use skyline_table::{Header, Record};

use super::destination::Output;
use super::format::Printing;
use super::printer::Printer;
use super::text::csv_line;
use crate::error::Error;
use crate::layout::{Layout, Syntax, Use};

const COLUMN: &str = "hypervolume";
const ROW_COLUMN: &str = "_row";

/// Writes rows of a group's fields and then `hypervolume`, perhaps with `_row` in front.
#[derive(Debug)]
pub struct VolumePrinter(Printer);

impl VolumePrinter {
    /// Opens the output, as [`Printer::new`] does for rows.
    ///
    /// # Errors
    /// The output cannot be written, or it is not CSV and a group column has the name of an added one.
    pub fn new(output: &Output, group_columns: &[String], has_row: bool) -> Result<Self, Error> {
        let is_added = |name: &&String| *name == COLUMN || (has_row && *name == ROW_COLUMN);
        if let Some(name) =
            group_columns.iter().find(is_added).filter(|_| output.format.delimiter().is_none())
        {
            return Err(Error::ColumnOfOutput { column: name.clone() });
        }
        let groups = group_columns.iter().map(|name| (name.clone(), Use::Label));
        let row = has_row.then(|| (ROW_COLUMN.into(), Use::Value));
        let (names, uses): (Vec<_>, _) =
            row.into_iter().chain(groups).chain([(COLUMN.into(), Use::Value)]).unzip();
        let (header_text, header) = (csv_line(&names)?, Header::new(names));
        let layout = Layout {
            uses,
            ..Layout::new(COLUMN.into(), Syntax::Delimited(b','), header, header_text)
        };
        Printer::of_layout(output, &Arc::new(layout), Printing::Rows).map(Self)
    }

    /// Prints a volume.
    ///
    /// # Errors
    /// The output cannot be written.
    pub fn print(
        &mut self,
        row: Option<RowId>,
        group: Vec<String>,
        volume: f64,
    ) -> Result<(), Error> {
        // `{:?}` prints a decimal point even in a whole number, so the column's type is always
        // inferred as float.
        let fields =
            row.map(|row| row.to_string()).into_iter().chain(group).chain([format!("{volume:?}")]);
        self.0.row(&Record::new(0, csv_line(&Vec::from_iter(fields))?))
    }

    /// As [`Printer::flush`].
    ///
    /// # Errors
    /// The output cannot be written.
    pub fn flush(&mut self) -> Result<(), Error> {
        if self.0.has_printed() { self.0.flush() } else { Ok(()) }
    }

    /// As [`Printer::finish`].
    ///
    /// # Errors
    /// The output cannot be written.
    pub fn finish(self) -> Result<(), Error> {
        self.0.finish()
    }
}
