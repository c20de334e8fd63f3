//! Warnings: problems that a user should hear of, but that do not stop the run.

use std::fmt;
use std::path::PathBuf;

use skyline_table::quoted;

/// A warning about the input.
///
/// If a setting would help, the message does not name it. Each front end adds that advice in its
/// own terms.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Notice {
    /// This line looks like a row of totals.
    Totals(u64),
    /// This line is the first that is not UTF-8.
    Windows1252(u64),
    /// The first JSON object of a pipe lacks this key of the query.
    AbsentKey(String),
    /// This many rows had a missing value.
    Skipped(u64),
    /// This many rows came too late.
    Dropped(u64),
    /// This many rows wait for a later run.
    HeldBack(u64),
    /// This line had begun to arrive when the reading stopped.
    Incomplete(u64),
    /// A JSON object has this key, which the first object lacks, so the key is not printed.
    UnprintedKey(String),
    /// A later file has this column, which the first file lacks, so the column is not printed.
    UnprintedColumn(String),
    /// The files differ in their decimal marks, or in the order of day and month.
    MixedNotations,
    /// No row met the filters, and this many failed.
    AllFiltered(u64),
    /// This line is the first that starts with `#` and is taken as a row.
    MayBeComment(u64),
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
        std::mem::discriminant(self) == std::mem::discriminant(other)
            && matches!(
                self,
                MayBeComment(_)
                    | MayBeRowName(_)
                    | Replaced(..)
                    | FirstBad(_)
                    | FirstSkipped(_)
                    | FirstDropped(_)
            )
    }
}

impl fmt::Display for Notice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rows = |count: &u64| if *count == 1 { "1 row".into() } else { format!("{count} rows") };
        match self {
            Self::Totals(line) => write!(
                f,
                "line {line} looks like a row of totals, and is taken as data; remove it if it is not"
            ),
            Self::Windows1252(line) => {
                write!(f, "line {line} is not UTF-8, so it is read as Windows-1252")
            }
            Self::AbsentKey(key) => {
                write!(
                    f,
                    "the first object has no key {}; it is taken as missing there",
                    quoted(key)
                )
            }
            Self::Skipped(count) => write!(f, "skipped {} with a missing value", rows(count)),
            Self::Dropped(count) => write!(f, "dropped {} that came too late", rows(count)),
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
            Self::MixedNotations => f.write_str(
                "the files write numbers or dates in different ways, and the output keeps each \
                 field as it was written; give them one notation before you read it back",
            ),
            Self::AllFiltered(count) => {
                write!(f, "no row met the filters, which left out {}", rows(count))
            }
            Self::MayBeComment(line) => {
                write!(f, "line {line} starts with #, and is taken as a row")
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
