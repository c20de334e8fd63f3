//! What is printed, where, and in which format.

use std::path::{Path, PathBuf};

use same_file::Handle;
use skyline_core::RowId;
use skyline_table::{Event, Snapshot};

use crate::error::Error;
use crate::layout::Layout;

/// A format of output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// Comma-separated text, with a header.
    Csv,
    /// One JSON object a line.
    Jsonl,
    /// Parquet, compressed with Snappy.
    Parquet,
    /// Arrow IPC: a stream into a pipe or a path that ends in `.arrows`, and otherwise a file.
    Arrow,
}

impl Format {
    fn of_extension(path: &Path) -> Option<Self> {
        match path.extension()?.to_ascii_lowercase().to_str()? {
            "jsonl" | "ndjson" => Some(Self::Jsonl),
            "parquet" => Some(Self::Parquet),
            "arrow" | "arrows" | "feather" | "ipc" => Some(Self::Arrow),
            _ => None,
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
    pub(crate) is_format_given: bool,
    /// Whether CSV gets a `'` in front of text that a spreadsheet would run as a formula.
    pub escape_formulas: bool,
}

impl Output {
    /// With no path, or `-`, the output is standard output. With no format, the path's extension
    /// decides, and the default is CSV.
    pub fn new(path: Option<&Path>, format: Option<Format>) -> Self {
        Self {
            path: path.filter(|path| *path != "-").map(Path::to_owned),
            format: format.or_else(|| Format::of_extension(path?)).unwrap_or(Format::Csv),
            is_format_given: format.is_some(),
            escape_formulas: false,
        }
    }

    /// The output's format.
    pub fn format(&self) -> Format {
        self.format
    }

    /// Checks that no column of a table has the name of a column that each change adds: `_at`,
    /// `_diff`, `_reason` or `_row`.
    ///
    /// # Errors
    /// A name clashes. CSV allows that, since the added columns come first and are known by
    /// position.
    #[doc(hidden)]
    pub fn check_room_for_changes(&self, layout: &Layout) -> Result<(), Error> {
        self.check_room(layout, Printing::Changes)
    }

    pub(crate) fn check_room(&self, layout: &Layout, printing: Printing) -> Result<(), Error> {
        match layout.names().iter().find(|name| printing.leading_columns().contains(&name.as_str()))
        {
            Some(_) if self.format == Format::Csv => Ok(()),
            Some(name) => Err(Error::ColumnOfOutput { column: name.clone() }),
            None => Ok(()),
        }
    }

    pub(super) fn is_arrow_stream(&self) -> bool {
        self.format == Format::Arrow
            && match &self.path {
                Some(path) => {
                    path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("arrows"))
                        || path.metadata().is_ok_and(|about| !about.is_file())
                }
                None => !Handle::stdout()
                    .and_then(|out| out.as_file().metadata())
                    .is_ok_and(|it| it.is_file()),
            }
    }
}
