//! A file that always holds a watch's whole skyline.

use std::path::Path;

use skyline_table::{Record, Watch};

use super::destination::Output;
use super::format::Printing;
use super::name::Name;
use super::printer::Printer;
use super::replacement::Replacement;
use crate::error::Error;
use crate::input::Input;

/// A file that is only ever replaced by a rename, so that its readers never see half of it.
#[derive(Debug)]
pub struct Current(Output);

impl Current {
    /// A file in the format that its name says, or else in that of a run's `output`. It is not touched yet.
    ///
    /// # Errors
    /// The name would mislead, or the file cannot be replaced by a rename.
    pub fn new(path: &Path, output: &Output) -> Result<Self, Error> {
        let format = Name::of(path).format().or(output.given_format);
        let own = Output {
            must_be_renamed: true,
            formulas: output.formulas,
            ..Output::new(Some(path), format)
        };
        own.check_name()?;
        Replacement::begin_by_rename(path).map(|_| Self(own))
    }

    /// Replaces the file's content with the rows on the skyline.
    ///
    /// # Errors
    /// The file cannot be written, or a doubtful row is on the skyline. The file is then as it was.
    pub fn publish(&self, watch: &mut Watch, input: &Input) -> Result<(), Error> {
        let records: Vec<&Record> = watch.member_records()?.collect();
        records.iter().try_for_each(|record| record.check())?;
        let print = || {
            let mut printer = Printer::new(&self.0, input, Printing::Rows)?;
            printer.foresee(records.iter().copied())?;
            records.iter().try_for_each(|record| printer.row(record))?;
            printer.finish()
        };
        print().map_err(|error| match (error, &self.0.path) {
            (Error::Write(cause), Some(path)) => Error::creating(path, cause),
            (error, _) => error,
        })
    }
}
