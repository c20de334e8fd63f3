//! Where the output goes, and in which format.

use std::path::{Path, PathBuf};

use same_file::Handle;
use skyline_text::{Formulas, Respeller};

use super::compression::Compression;
use super::format::{Format, Printing};
use super::name::Name;
use crate::error::Error;
use crate::layout::Layout;

/// Where the output goes, and its format.
#[derive(Clone, Debug)]
pub struct Output {
    /// `None` is standard output.
    pub(crate) path: Option<PathBuf>,
    pub(crate) format: Format,
    pub(crate) compression: Option<Compression>,
    /// The format that was asked for, as opposed to one that the path's name says.
    pub(crate) given_format: Option<Format>,
    /// How numbers and dates are spelled, as far as an earlier run on this output has decided.
    pub(crate) respeller: Respeller,
    /// Whether the file may not be written in place, even where it cannot be replaced.
    pub(crate) must_be_renamed: bool,
    /// Which text is kept from being run by a spreadsheet.
    pub formulas: Formulas,
}

impl Output {
    /// With no path, or `-`, the output is standard output. With no format, the path's extension
    /// decides, and the default is CSV. A further `.gz` or `.zst` compresses the output.
    pub fn new(path: Option<&Path>, format: Option<Format>) -> Self {
        let name = path.map(Name::of).unwrap_or_default();
        Self {
            path: path.filter(|path| *path != "-").map(Path::to_owned),
            format: match (format, name.format()) {
                (Some(Format::Csv), Some(Format::Tsv)) => Format::Tsv,
                (given, named) => given.or(named).unwrap_or(Format::Csv),
            },
            compression: name.compression,
            given_format: format,
            respeller: Respeller::default(),
            must_be_renamed: false,
            formulas: Formulas::default(),
        }
    }

    /// Checks that the file's name does not promise another format than the output has.
    ///
    /// # Errors
    /// The name would mislead.
    pub fn check_name(&self) -> Result<(), Error> {
        match self.path.as_ref().filter(|path| Name::of(path).misleads(self.format)) {
            Some(path) => {
                Err(Error::MisleadingName { path: path.clone(), content: self.format.name() })
            }
            None => Ok(()),
        }
    }

    /// The output's format.
    pub fn format(&self) -> Format {
        self.format
    }

    /// Whether the output cannot be read unless it is [finished](crate::Printer::finish).
    pub fn needs_ending(&self) -> bool {
        self.format.is_typed() || self.compression.is_some()
    }

    /// Checks that no column of a table has the name of a column that each change adds: `_at`,
    /// `_diff`, `_reason` or `_row`.
    ///
    /// # Errors
    /// A name clashes. CSV allows that, since the added columns come first and are known by
    /// position.
    pub fn check_room_for_changes(&self, layout: &Layout) -> Result<(), Error> {
        self.check_room(layout, Printing::Changes)
    }

    pub(crate) fn check_room(&self, layout: &Layout, printing: Printing) -> Result<(), Error> {
        match layout.names().iter().find(|name| printing.leading_columns().contains(&name.as_str()))
        {
            Some(_) if self.format.delimiter().is_some() => Ok(()),
            Some(name) => Err(Error::ColumnOfOutput { column: name.clone() }),
            None => Ok(()),
        }
    }

    pub(super) fn is_arrow_stream(&self) -> bool {
        self.format == Format::Arrow
            && match &self.path {
                Some(path) => {
                    Name::of(path).extension == "arrows"
                        || path.metadata().is_ok_and(|about| !about.is_file())
                }
                None => !Handle::stdout()
                    .and_then(|out| out.as_file().metadata())
                    .is_ok_and(|it| it.is_file()),
            }
    }
}
