//! A place in a log, by which it can be found again after any number of rotations.

use std::path::PathBuf;
use std::sync::Arc;

use skyline_core::Tick;

use crate::notice::Notice;
use crate::prefix::Prefix;

/// What is known of a log's files while one of them is read. A file is known by its *head*, which is
/// the start of its rows.
#[derive(Clone, Debug, Default)]
pub(crate) struct Trail {
    /// The head of the file that is read, as far as it had been written when reading began.
    pub(crate) head: Option<Prefix>,
    /// The heads of the older files that were beside the log then.
    pub(crate) finished: Vec<Prefix>,
    /// The least and the greatest counter in the names of the files that were beside the log then.
    pub(crate) counters: Option<(u64, u64)>,
    /// Once the file has been rotated and read to its end: its last line, if that has no line end.
    /// The file is then no longer needed.
    pub(crate) leftover: Option<Vec<u8>>,
    /// The file's path when it was opened, for messages.
    pub(crate) path: PathBuf,
}

/// A place between two records.
#[derive(Clone, Debug, Default)]
pub(crate) struct Bookmark {
    pub(crate) trail: Arc<Trail>,
    /// The file's text up to the place. It is empty before the log's first row.
    pub(crate) read: Prefix,
    /// How often this run has left or entered a file. The state is saved each time.
    pub(crate) turns: u64,
}

/// A place that a checkpoint has saved.
pub(crate) struct Saved {
    pub(crate) read: Prefix,
    /// An old checkpoint has none.
    pub(crate) trail: Option<Trail>,
    /// Whether the log is known to have had the name that it has now.
    pub(crate) is_same_name: bool,
}

/// Where a chunk lies in its log.
#[derive(Clone, Debug)]
pub(super) struct Extent {
    pub(super) before: Bookmark,
    pub(super) after: Bookmark,
    /// If the chunk is empty because the log had nothing more: the time at which that was so.
    pub(super) idle_at: Option<Tick>,
    /// How many bytes of its file have been read, before any decompression.
    pub(super) progress: u64,
    pub(super) notices: Vec<Notice>,
}
