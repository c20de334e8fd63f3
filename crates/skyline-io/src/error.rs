//! Everything that can go wrong with a file.

use std::io;
use std::path::{Path, PathBuf};

use skyline_table::{Lookalike, Place, Role};
use skyline_text::quoted;

/// A file could not be read or written. A `name` is a path, or "standard input".
///
/// If a setting would fix the problem, the message does not name it. Each front end adds that
/// advice in its own terms.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant is explained by its message")]
pub enum Error {
    #[error("cannot open {name}: {cause}")]
    Open { name: String, cause: io::Error },
    /// `incomplete_line` is the number of a line that had only partly arrived when the read failed.
    #[error("cannot read {name}: {cause}")]
    Read { name: String, cause: io::Error, incomplete_line: Option<u64> },
    #[error("{name} is empty; it needs at least a header or a row")]
    Empty { name: String },
    #[error("{name} has no header; check its quotes")]
    NoHeader { name: String },
    #[error("{name} is {kind}; {way_out}")]
    Unsupported { name: String, kind: &'static str, way_out: &'static str },
    #[error(
        "cannot read {name} as {format}: it is cut short or damaged, or uses what this version \
         lacks ({}); write it again",
        one_line(cause)
    )]
    Damaged { name: String, format: &'static str, cause: String },
    #[error("{name} has shape {shape:?}; save a 2-D array with one row for each point")]
    ArrayShape { name: String, shape: Vec<u64> },
    #[error("{name} has several sheets with data: {}", Vec::from_iter(sheets.iter().map(quoted)).join(", "))]
    SeveralSheets { name: String, sheets: Vec<String> },
    #[error("{name} has no such sheet, but {}", Vec::from_iter(sheets.iter().map(quoted)).join(", "))]
    NoSuchSheet { name: String, sheets: Vec<String> },
    #[error("standard input can be read only once; name it once")]
    StandardInputTwice,

    #[error("line {line}: {fault}")]
    Syntax { line: u64, fault: Malformed },
    #[error("numbers in JSON have decimal points")]
    CommaInJson,
    #[error(
        "column {} holds {}, which cannot be read; cast it, or leave it out",
        quoted(column),
        one_line(kind)
    )]
    UnreadableType { column: String, kind: String },
    #[error("column {} holds {}, which cannot {}", quoted(column), one_line(kind), purpose(*role))]
    UnusableType { column: String, kind: String, role: Role },
    #[error(transparent)]
    Table(#[from] skyline_table::Error),
    /// One of several files has a fault whose message does not name the file.
    #[error("{}, {cause}", path.display())]
    InFile { path: PathBuf, cause: Box<Error> },

    #[error("cannot write {}: {cause}", path.display())]
    Create { path: PathBuf, cause: io::Error },
    #[error("cannot write the output: {0}")]
    Write(io::Error),
    #[error("another run is writing {}; wait for it to end", path.display())]
    Busy { path: PathBuf },
    /// `writer` and `other` are the labels that [`check_overwrites`](crate::check_overwrites) was
    /// given.
    #[error("{writer} {} would overwrite {other}; name another file", path.display())]
    Overwrite { writer: String, path: PathBuf, other: String },
    #[error("two columns are called {}, which readers of Parquet and Arrow refuse", quoted(column))]
    ColumnTwice { column: String },
    #[error(
        "column {} holds {} in {name}, but {} in the first input, whose types the output keeps",
        quoted(column),
        one_line(found),
        one_line(expected)
    )]
    OtherType { name: String, column: String, found: String, expected: String },

    #[error("cannot follow {what}")]
    Unfollowable { what: &'static str },
    #[error("rows of {} may be missing: {gap}", log.display())]
    Gap { log: PathBuf, gap: Gap },
    #[error("{} has another header than the log had before; give it the same columns, or start anew", path.display())]
    OtherHeader { path: PathBuf },
    #[error("{} cannot be replaced by a rename; name an ordinary file", path.display())]
    NotReplaceable { path: PathBuf },
    #[error("a checkpoint follows one file or pipe; name only one")]
    CheckpointOfSeveral,
    #[error(
        "a checkpoint cannot follow an optimiser's runs; leave out the checkpoint, or the column _run"
    )]
    CheckpointOfRuns,
    #[error("{} has rows, but there is no checkpoint {} that they belong to, so they would be lost; put that checkpoint back, or move the rows away, or name other files", rows.display(), checkpoint.display())]
    NotOurOutput { rows: PathBuf, checkpoint: PathBuf },
    #[error("{} would hold {content}, which its name does not say; end the name in .csv, .tsv, .jsonl, .parquet or .arrow to match, perhaps with .gz or .zst after it", path.display())]
    MisleadingName { path: PathBuf, content: &'static str },
    #[error(
        "Parquet and Arrow are not written to a terminal; name a file for the output, or pipe it"
    )]
    BinaryOnTerminal,
    #[error("cannot go on from {}: {why}. The checkpoint has not been changed; to start anew, name other files for it and for the output", path.display())]
    Resume { path: PathBuf, why: Unfit },
    #[error("cannot write {}: {cause}. Any earlier checkpoint is still good", path.display())]
    Save { path: PathBuf, cause: io::Error },

    #[error("the input has a column {}, and the output adds one of that name", quoted(column))]
    ColumnOfOutput { column: String },
    #[error(
        "{place}: no object so far has the key {}; the nearest is {}",
        quoted(key),
        quoted(nearest)
    )]
    AbsentKey { place: Place, key: String, nearest: String },
}

/// What is wrong with a record of text.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant is explained by its message")]
pub enum Malformed {
    #[error("a quote opens here and never closes; close it, or remove it")]
    UnclosedQuote,
    #[error("text follows a closing quote; write a quote inside a quoted field as \"\"")]
    TextAfterQuote,
    #[error("the record is longer than 64 MiB; look for a quote that is never closed")]
    TooLong,
    #[error(
        "expected {expected} fields as in the header, found {found}; give each row that many, and \
         quote any field that holds the delimiter"
    )]
    Width { expected: usize, found: usize },
    #[error("{} is not UTF-8", quoted(text))]
    NotUtf8 { text: Vec<u8> },
    #[error(
        "there are zero bytes, as in UTF-16 with no byte order mark, UTF-32 or a file that is not text"
    )]
    Zeros,
    #[error("{} is no row, and looks like {lookalike}", quoted(text))]
    NoRow { text: Vec<u8>, lookalike: Lookalike },
    #[error("{} looks like {lookalike}, and would change the answer", quoted(text))]
    Doubtful { text: Vec<u8>, lookalike: Lookalike },
    #[error("this is a JSON array; give one object on each line, as `jq -c '.[]'` does")]
    JsonArray,
    #[error("{}; give one JSON object on each line", one_line(cause))]
    Json { cause: String },
    #[error("{cause}; correct the string")]
    JsonString { cause: String },
    #[error("the JSON is nested more than 128 deep; flatten it")]
    TooDeep,
    #[error("the key {} comes twice; keep one", quoted(key))]
    KeyTwice { key: String },
    #[error("give the better value, a comma and the worse one")]
    NotAPair,
    #[error("the record has more than 250,000 fields; check its delimiter and its line ends")]
    TooWide,
    #[error(
        "the JSON does not end on this line; give one object on each line. For an indented \
         document, `jq -c .` does that, or `jq -c '.results[]'` if the rows are under \"results\""
    )]
    JsonGoesOn,
    #[error("there are bytes that are not valid in {encoding}")]
    Undecodable { encoding: &'static str },
    #[error(
        "the row starts with a field that the header lacks, as R writes row names; write the file \
         with row.names = FALSE, or give that column a name"
    )]
    RowNames,
}

/// Why a log cannot be read on from where it was left.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant is explained by its message")]
pub enum Gap {
    #[error(
        "no file in its folder starts with the text that has been read, so that file is gone or \
         was changed, or this is another input"
    )]
    Lost,
    #[error("the file that was rotated next after {} is gone", .0.display())]
    After(PathBuf),
    #[error("the file that was read last is gone, as any may be between it and {}", .0.display())]
    Before(PathBuf),
    #[error("{} is damaged, or may not be read, or is neither text, gzip nor zstd", .0.display())]
    Unreadable(PathBuf),
}

/// Why a checkpoint does not fit a run.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant is explained by its message")]
pub enum Unfit {
    #[error(transparent)]
    Unreadable(io::Error),
    #[error(transparent)]
    Refused(skyline_table::Error),
    #[error("it was written by another program, or by a newer version")]
    OtherProgram,
    #[error("it is of another query; give the settings that it was made with")]
    OtherQuery,
    #[error("it is of another input")]
    OtherInput,
    #[error("the output file is not the one that it was written with")]
    OtherOutput,
    #[error("the changes so far, which it keeps in {}, are missing or have been altered", .0.display())]
    OtherSpool(PathBuf),
}

impl Unfit {
    pub(crate) fn damaged() -> Self {
        Self::Refused(skyline_core::Error::DamagedCheckpoint.into())
    }
}

/// Escapes a message and cuts it to 200 characters, since other libraries' messages may quote the
/// file's bytes.
fn one_line(text: &str) -> String {
    format!("{:.200}", text.escape_debug().to_string())
}

fn purpose(role: Role) -> &'static str {
    match role {
        Role::Value | Role::Filtered => "be compared as numbers or dates",
        Role::Time => "be a time",
        _ => "name a group or a category, or be a key",
    }
}

impl Error {
    pub(crate) fn reading(name: &str, cause: io::Error) -> Self {
        Self::Read { name: name.into(), cause, incomplete_line: None }
    }

    pub(crate) fn creating(path: &Path, cause: io::Error) -> Self {
        Self::Create { path: path.into(), cause }
    }

    /// Adds the file's path, unless the message already names it. Use it when there are several
    /// files that the error could be about.
    pub fn in_file(self, path: &Path) -> Self {
        match self {
            Self::Syntax { .. }
            | Self::AbsentKey { .. }
            | Self::CommaInJson
            | Self::UnreadableType { .. }
            | Self::UnusableType { .. }
            | Self::Table(_) => Self::InFile { path: path.into(), cause: Box::new(self) },
            named => named,
        }
    }
}

impl Malformed {
    pub(crate) fn at(self, line: u64) -> Error {
        Error::Syntax { line, fault: self }
    }
}
