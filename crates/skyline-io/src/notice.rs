//! Warnings: problems that a user should hear of, but that do not stop the run.

use std::fmt;
use std::path::PathBuf;

use skyline_table::Place;
use skyline_text::quoted;

use crate::error::Malformed;

/// A warning about the input.
///
/// If a setting would help, the message does not name it. Each front end adds that advice in its
/// own terms.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Notice {
    /// In a table with no header, a blank or comment line comes before the row at this place.
    Runs(Place),
    /// This many rows looked commented out, or like totals, and were skipped.
    Doubtful(u64),
    /// This many lines repeated the header.
    Headers(u64),
    /// This many rows failed a filter only because its cell was missing.
    BlanksFiltered(u64),
    /// This line is the first that could not be split into a row, and what was wrong with it.
    FirstMalformed(u64, Malformed),
    /// The first JSON object of a pipe lacks this key of the query.
    AbsentKey(String),
    /// This many rows had a missing value.
    Skipped(u64),
    /// This many rows came too late.
    Dropped(u64),
    /// This many rows had a stray time, and were dropped.
    Strays(u64),
    /// This many rows wait for a later run.
    HeldBack(u64),
    /// This line had begun to arrive when the reading stopped.
    Incomplete(u64),
    /// A JSON object has this key, which the first object lacks, so the key is not printed.
    UnprintedKey(String),
    /// A later file has this column, which the first file lacks, so the column is not printed.
    UnprintedColumn(String),
    /// No row met the filters, and this many failed.
    AllFiltered(u64),
    /// This line is the first that may start with one of R's row names.
    MayBeRowName(u64),
    /// This line is the first with bytes that this encoding lacks.
    Replaced(u64, &'static str),
    /// This many rows had only blank fields.
    Blank(u64),
    /// This many records could not be read.
    Bad(u64),
    /// What was wrong with the first record that could not be read.
    FirstBad(String),
    /// What was missing in the first row of a pipe that was skipped.
    FirstSkipped(String),
    /// What was late in the first row of a pipe that was dropped.
    FirstDropped(String),
    /// The last record of a file starts on this line, has no end yet, and waits for a later run.
    Unfinished(u64),
    /// This many rows were still held back for late rows when reading stopped, and no later run
    /// will release them.
    Unreleased(u64),
    /// The notice is about one of several files.
    InFile(PathBuf, Box<Notice>),
}

impl Notice {
    /// Whether both notices are of the same kind, and that kind is reported only once. So
    /// `notice.is_like(&notice)` tests for such a kind.
    pub(crate) fn is_like(&self, other: &Self) -> bool {
        use Notice::*;
        match (self, other) {
            (FirstBad(_) | FirstMalformed(..), FirstBad(_) | FirstMalformed(..)) => true,
            (Runs(_) | MayBeRowName(_) | Replaced(..) | FirstSkipped(_) | FirstDropped(_), _) => {
                std::mem::discriminant(self) == std::mem::discriminant(other)
            }
            _ => false,
        }
    }
}

impl fmt::Display for Notice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rows = |count: &u64| if *count == 1 { "1 row".into() } else { format!("{count} rows") };
        match self {
            Self::Runs(place) => write!(
                f,
                "{place} follows a blank or comment line, so it may start another run; the runs are merged"
            ),
            Self::Doubtful(count) => {
                write!(f, "skipped {} that looked commented out, or like totals", rows(count))
            }
            Self::Headers(count) => write!(f, "ignored {} that repeated the header", rows(count)),
            Self::BlanksFiltered(count) => {
                write!(f, "the filters left out {} for a missing value", rows(count))
            }
            Self::FirstMalformed(line, fault) => {
                write!(f, "skipping bad rows, and the first is line {line}: {fault}")
            }
            Self::AbsentKey(key) => {
                write!(
                    f,
                    "the first object has no key {}; it is taken as missing there",
                    quoted(key)
                )
            }
            Self::Skipped(count) => write!(f, "skipped {} with a missing value", rows(count)),
            Self::Dropped(count) => {
                write!(f, "dropped {} that came too late", rows(count))
            }
            Self::Strays(count) => write!(f, "dropped {} with a stray time", rows(count)),
            Self::HeldBack(count) => {
                write!(f, "the checkpoint holds back {} in case earlier ones come", rows(count))
            }
            Self::Incomplete(line) => write!(f, "line {line} was not complete, and was not taken"),
            Self::UnprintedKey(key) => {
                write!(
                    f,
                    "keys that the first object lacks, such as {}, are not printed",
                    quoted(key)
                )
            }
            Self::UnprintedColumn(name) => {
                write!(
                    f,
                    "columns that the first file lacks, such as {}, are not printed",
                    quoted(name)
                )
            }
            Self::AllFiltered(count) => {
                write!(f, "no row met the filters, which left out {}", rows(count))
            }
            Self::MayBeRowName(line) => write!(
                f,
                "line {line} has a field more than the header, and its blank last one is ignored; if \
                 the rows start with R's row names, the columns are shifted, so give those a name"
            ),
            Self::Replaced(line, encoding) => write!(
                f,
                "line {line} may have bytes that are not valid in {encoding}, which are read as U+FFFD"
            ),
            Self::Blank(count) => write!(f, "ignored {} with only blank fields", rows(count)),
            Self::Bad(count) => write!(f, "skipped {} that could not be read", rows(count)),
            Self::FirstBad(why) => write!(f, "skipping bad rows, and the first is {why}"),
            Self::FirstSkipped(why) => {
                write!(f, "skipping incomplete rows, and the first is {why}")
            }
            Self::FirstDropped(why) => write!(f, "dropping late rows, and the first is {why}"),
            Self::Unfinished(line) => write!(
                f,
                "line {line} has no end yet, so it is left for the next run; if it is whole, end it"
            ),
            Self::Unreleased(count) => {
                write!(f, "left out {} still held for late ones", rows(count))
            }
            Self::InFile(path, notice) => write!(f, "{}: {notice}", path.display()),
        }
    }
}
