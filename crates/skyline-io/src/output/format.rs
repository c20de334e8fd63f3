//! What is printed, where, and in which format.

use std::path::{Path, PathBuf};

use same_file::Handle;
use skyline_core::RowId;
use skyline_table::{Event, Snapshot};
use skyline_text::{Formulas, Respeller};

use super::compression::Compression;
use super::name::Name;
use crate::error::Error;
use crate::layout::Layout;

/// A format of output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// Comma-separated text, with a header.
    Csv,
    /// Tab-separated text, with a header.
    Tsv,
    /// One JSON object a line.
    Jsonl,
    /// Parquet, compressed with Snappy.
    Parquet,
    /// Arrow IPC: a stream into a pipe or a path that ends in `.arrows`, and otherwise a file.
    Arrow,
}

impl Format {
    /// The byte between fields, if the format is delimited text.
    pub(super) fn delimiter(self) -> Option<u8> {
        match self {
            Self::Csv => Some(b','),
            Self::Tsv => Some(b'\t'),
            _ => None,
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Csv => "CSV",
            Self::Tsv => "TSV",
            Self::Jsonl => "JSON Lines",
            Self::Parquet => "Parquet",
            Self::Arrow => "Arrow",
        }
    }

    /// Whether the format is Parquet or Arrow. Such output is complete only once it has been
    /// [finished](crate::Printer::finish).
    pub fn is_typed(self) -> bool {
        matches!(self, Self::Parquet | Self::Arrow)
    }
}

/// What a [`Printer`](crate::Printer) prints.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Printing {
    /// Rows.
    Rows,
    /// Changes, each with `_at`, `_diff`, `_reason` and `_row` in front of its row.
    Changes,
    /// Rows, each with `_rank` in front.
    Ranks,
    /// The rows of snapshots, each with `_at` and `_row` in front.
    Snapshots,
}

impl Printing {
    /// The columns in front of a row's own.
    pub(super) fn leading_columns(self) -> &'static [&'static str] {
        match self {
            Self::Rows => &[],
            Self::Changes => &["_at", "_diff", "_reason", "_row"],
            Self::Ranks => &["_rank"],
            Self::Snapshots => &["_at", "_row"],
        }
    }

    /// Whether the output is incremental, so that what has been printed stays valid if the run then
    /// fails.
    pub(super) fn is_running(self) -> bool {
        matches!(self, Self::Changes | Self::Snapshots)
    }
}

/// What one row has in its leading columns.
#[derive(Clone, Copy)]
pub(super) enum Lead<'a, Id = RowId> {
    Nothing,
    Change(&'a Event<Id>),
    Rank(u32),
    Snapshot(Snapshot),
}

impl<Id> Lead<'_, Id> {
    pub(super) fn printing(&self) -> Printing {
        match self {
            Self::Nothing => Printing::Rows,
            Self::Change(_) => Printing::Changes,
            Self::Rank(_) => Printing::Ranks,
            Self::Snapshot(_) => Printing::Snapshots,
        }
    }
}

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
