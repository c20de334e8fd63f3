//! What a process's workers and links tell the thread that started them.

use crate::{ClusterError, Outcome, ShardChange};

pub(crate) enum News {
    Changes(Vec<ShardChange>),
    WorkerDone(Outcome),
    PeerDone,
    Failed(ClusterError),
}
