//! The ways in which a cluster fails.

use crate::{Error, ShardRowId};

/// An error from your own code: from a [`Shard`](crate::Shard), or from the callback for changes.
pub type BoxError = Box<dyn std::error::Error + Send + Sync>;

/// Why a cluster could not be created, or why its run failed. A failed run has no complete answer.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each field is explained by its variant")]
pub enum ClusterError {
    /// The engine does not support the query.
    #[error(transparent)]
    Query(#[from] Error),
    /// A count window was asked for.
    #[error("shards have no common order, so there are no last N rows; use a window of time")]
    CountWindow,
    /// A reverse skyline was asked for.
    #[error(
        "reverse skylines of shards cannot be merged, since a row that is on none may still exclude others; use one process"
    )]
    Reverse,
    /// The process's number is not a position in the list of hosts.
    #[error("process {process} is not in the list of hosts; they are counted from 0")]
    #[non_exhaustive]
    NoSuchProcess { process: usize },
    /// This process cannot listen on its own address.
    #[error("cannot listen on {address}: {cause}")]
    #[non_exhaustive]
    Listen { address: String, cause: std::io::Error },
    /// The shard with this number, in this process, failed.
    #[error("shard {shard}: {cause}")]
    #[non_exhaustive]
    Shard { shard: usize, cause: BoxError },
    /// A shard of this process gave a row that was refused.
    #[error("row {row}: {cause}")]
    #[non_exhaustive]
    Row { row: ShardRowId, cause: Error },
    /// The processes disagree on the query or the set-up, or their shards on how values are
    /// written.
    #[error("{problem}")]
    #[non_exhaustive]
    Mismatch { problem: String },
    /// Another process failed, or could not be reached.
    #[error("{problem}")]
    #[non_exhaustive]
    Peer { problem: String },
    /// The callback for changes failed.
    #[error("{cause}")]
    #[non_exhaustive]
    Output { cause: BoxError },
    /// A thread of this process panicked, or could not be started.
    #[error("{problem}")]
    #[non_exhaustive]
    Thread { problem: String },
}
