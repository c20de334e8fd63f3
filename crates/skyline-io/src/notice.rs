//! What a user should hear of, though it stops nothing.

use std::fmt;
use std::path::PathBuf;

use skyline_table::quoted;

/// A warning about the input.
///
/// Where a setting would help, the message stops short of it, and each front end adds its own.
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
    /// A JSON object has this key, and the first did not.
    UnprintedKey(String),
    /// A later file has this column, and the first does not.
    UnprintedColumn(String),
    /// The files differ in their decimal marks, or in the order of day and month.
    MixedNotations,
    /// No row met the filters, and this many failed.
    AllFiltered(u64),
    /// The notice is about one of several files.
    InFile(PathBuf, Box<Notice>),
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
            Self::InFile(path, notice) => write!(f, "{}: {notice}", path.display()),
        }
    }
}
