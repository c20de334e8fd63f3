//! Warnings: problems that a user should hear of, but that do not stop the run.

use std::path::PathBuf;

use skyline_table::Place;
use skyline_text::quoted;

use crate::error::{Gap, Malformed};

/// A warning about the input.
///
/// If a setting would help, the message does not name it. Each front end adds that advice in its
/// own terms.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant is explained by its message")]
pub enum Notice {
    #[error(
        "{0} follows a blank or comment line, so it may start another run; the runs are merged"
    )]
    Runs(Place),
    #[error("skipped {} that looked commented out, or like totals", rows(.0))]
    Doubtful(u64),
    #[error("ignored {} that repeated the header", rows(.0))]
    Headers(u64),
    #[error("the filters left out {} for a missing value", rows(.0))]
    BlanksFiltered(u64),
    #[error("skipping bad rows, and the first is line {0}: {1}")]
    FirstMalformed(u64, Malformed),
    #[error("the first object has no key {}; it is taken as missing there", quoted(.0))]
    AbsentKey(String),
    #[error("skipped {} with a missing value", rows(.0))]
    Skipped(u64),
    #[error("dropped {} that came too late", rows(.0))]
    Dropped(u64),
    #[error("dropped {} with a stray time", rows(.0))]
    Strays(u64),
    #[error("the checkpoint holds back {} in case earlier ones come", rows(.0))]
    HeldBack(u64),
    #[error("line {0} was not complete, and was not taken")]
    Incomplete(u64),
    #[error("keys that the first object lacks, such as {}, are not printed", quoted(.0))]
    UnprintedKey(String),
    #[error("columns that the first file lacks, such as {}, are not printed", quoted(.0))]
    UnprintedColumn(String),
    #[error("no row met the filters, which left out {}", rows(.0))]
    AllFiltered(u64),
    #[error(
        "line {0} has a field more than the header, and its blank last one is ignored; if \
         the rows start with R's row names, the columns are shifted, so give those a name"
    )]
    MayBeRowName(u64),
    #[error("line {0} may have bytes that are not valid in {1}, which are read as U+FFFD")]
    Replaced(u64, &'static str),
    #[error("ignored {} with only blank fields", rows(.0))]
    Blank(u64),
    #[error("skipped {} that could not be read", rows(.0))]
    Bad(u64),
    #[error("skipping bad rows, and the first is {0}")]
    FirstBad(String),
    #[error("skipping incomplete rows, and the first is {0}")]
    FirstSkipped(String),
    #[error("dropping late rows, and the first is {0}")]
    FirstDropped(String),
    #[error("line {0} has no end yet, so it is left for the next run; if it is whole, end it")]
    Unfinished(u64),
    #[error("left out {} still held for late ones", rows(.0))]
    Unreleased(u64),
    #[error("going on without some rows of {}: {}", .0.display(), .1)]
    Gap(PathBuf, Gap),
    #[error("{} was emptied, and no copy has all its rows; any that came in its last moment are lost", .0.display())]
    Cut(PathBuf),
    #[error("the file that was {} got rows after the next one had begun, and those are not read", .0.display())]
    WrittenLate(PathBuf),
    #[error("the file of {} that was read last is gone; if any later one has gone too, its rows are not read", .0.display())]
    Unseen(PathBuf),
    #[error("{} is not read, since the log's rotated files are named in another way", .0.display())]
    NotRotated(PathBuf),
    /// `place` is a file and a line.
    #[error("going on from {}, after {}{}", checkpoint.display(), rows(read), at(place.as_ref()))]
    Resumed { checkpoint: PathBuf, read: u64, place: Option<(PathBuf, u64)> },
    #[error("{}: {}", .0.display(), .1)]
    InFile(PathBuf, Box<Notice>),
}

fn rows(count: &u64) -> String {
    if *count == 1 { "1 row".into() } else { format!("{count} rows") }
}

fn at(place: Option<&(PathBuf, u64)>) -> String {
    place.map(|(path, line)| format!(", at line {line} of {}", path.display())).unwrap_or_default()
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
