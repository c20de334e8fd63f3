//! Wire types of the note, version 5, which takes the place of all the earlier ones, and of the
//! journal. As with those, nothing here may change.
//!
//! A note is its version as one byte, and then a [`Note`].

use serde::{Deserialize, Serialize};

use super::{v1, v2, v4};

pub(super) const VERSION: u8 = 5;

#[derive(Deserialize, Serialize)]
pub(super) struct Note {
    /// What `Query::fingerprint` gives.
    pub(super) fingerprint: Vec<u8>,
    pub(super) dialect: Dialect,
    /// The encoding's name in the WHATWG Encoding Standard, if one was given.
    pub(super) encoding: Option<String>,
    /// `None` for a pipe. For typed input, the length is in rows, and the checksum covers the items
    /// of the query's columns.
    pub(super) position: Option<v1::Prefix>,
    /// `None` unless the input is a file of text. `position` is then in one of the files of a log.
    pub(super) log: Option<Log>,
    pub(super) syntax: v2::Syntax,
    pub(super) names: Vec<String>,
    pub(super) usual_opening: UsualOpening,
    /// What `Intake::save` gives.
    pub(super) intake: Vec<u8>,
    /// The retained rows that are doubtful: each one's id, its line, and whether it looks like a
    /// total and not a comment.
    pub(super) doubts: Vec<(u64, u64, bool)>,
    pub(super) snapshots: Option<v4::Head>,
    pub(super) output: Output,
}

#[derive(Deserialize, Serialize)]
pub(super) struct Dialect {
    pub(super) delimiter: Option<u8>,
    pub(super) has_decimal_comma: Option<bool>,
    pub(super) has_month_first: Option<bool>,
}

#[derive(Clone, Deserialize, Serialize)]
pub(super) struct Log {
    /// The log's own name, without its folder.
    pub(super) name: Vec<u8>,
    /// `None` while the header may have been only half written.
    pub(super) heading: Option<Heading>,
    /// How the first rows all started, and how many blank fields they had after the last column.
    pub(super) first_rows: Option<(UsualOpening, u64)>,
    pub(super) head: Option<v1::Prefix>,
    pub(super) finished: Vec<v1::Prefix>,
    pub(super) counters: Option<(u64, u64)>,
    pub(super) leftover: Option<Vec<u8>>,
}

#[derive(Clone, Deserialize, Serialize)]
pub(super) struct Heading {
    pub(super) header_text: Vec<u8>,
    pub(super) preamble: Vec<u8>,
    /// The encoding's name, if it is not UTF-8.
    pub(super) transcoded: Option<String>,
}

/// How the first rows all started.
#[derive(Clone, Copy, Deserialize, Serialize)]
pub(super) enum UsualOpening {
    Unknown,
    None,
    Hash,
    Slashes,
    Percent,
    Total,
}

#[derive(Deserialize, Serialize)]
pub(super) struct Output {
    pub(super) format: Format,
    pub(super) compression: Option<Compression>,
    /// Whether the output shows its decimal mark, and its order of day and month, before any value
    /// that needs them. `None` until a printed value has decided that.
    pub(super) shows_notation: [Option<bool>; 2],
    /// `None` for standard output. For Parquet and Arrow it describes the spool.
    pub(super) written: Option<v1::Prefix>,
}

#[derive(Clone, Copy, Deserialize, Serialize)]
pub(super) enum Format {
    Csv,
    Tsv,
    Jsonl,
    Parquet,
    Arrow,
}

#[derive(Clone, Copy, Deserialize, Serialize)]
pub(super) enum Compression {
    Gzip,
    Zstd,
}

/// The start of a journal's frame.
#[derive(Deserialize, Serialize)]
pub(super) enum Frame {
    /// The rest of the frame is the bytes of a `JournalEntry`.
    Batch(UsualOpening),
    /// All that the batches so far have caused has been printed.
    Printed,
}
