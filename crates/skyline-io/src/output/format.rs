//! What is printed, and in which format.

use skyline_core::RowId;
use skyline_table::{Event, Snapshot, Status};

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

    pub(super) fn name(self) -> &'static str {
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
    /// The rows of two skylines, each with `_side` and `_status` in front.
    Comparison,
}

impl Printing {
    /// The columns in front of a row's own.
    pub(super) fn leading_columns(self) -> &'static [&'static str] {
        match self {
            Self::Rows => &[],
            Self::Changes => &["_at", "_diff", "_reason", "_row"],
            Self::Ranks => &["_rank"],
            Self::Snapshots => &["_at", "_row"],
            Self::Comparison => &["_side", "_status"],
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
    /// The name of a side, and the row's status.
    Compared(&'static str, Status),
}

impl<Id> Lead<'_, Id> {
    pub(super) fn printing(&self) -> Printing {
        match self {
            Self::Nothing => Printing::Rows,
            Self::Change(_) => Printing::Changes,
            Self::Rank(_) => Printing::Ranks,
            Self::Snapshot(_) => Printing::Snapshots,
            Self::Compared(..) => Printing::Comparison,
        }
    }
}
