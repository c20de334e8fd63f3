//! The skyline of a stream that comes in shards, on several threads or machines.
//!
//! The global skyline is a subset of the union of the shards' local skylines. So each shard keeps
//! its local skyline, and forwards only the rows that enter it. Timely dataflow routes those rows
//! by group to merging engines, and tells the engines when every shard has passed a given time.
//!
//! ```
//! use skyline_cluster::{Cluster, Relation, Shard, BoxError, ShardRow, Window};
//!
//! struct Prices(std::vec::IntoIter<(i64, f64)>, [f64; 1]);
//!
//! impl Shard for Prices {
//!     fn next_row(&mut self, _: &mut dyn FnMut()) -> Result<Option<ShardRow<'_>>, BoxError> {
//!         let Some((time, price)) = self.0.next() else { return Ok(None) };
//!         self.1 = [price];
//!         Ok(Some(ShardRow::new(&self.1, time)))
//!     }
//! }
//!
//! let shards = [vec![(0, 5.0), (20, 9.0)], vec![(15, 7.0)]].map(|rows| Prices(rows.into_iter(), [0.0]));
//! let outcome = Cluster::new(Relation::minimize(1), Window::Time(10))?.threads(2).front(shards)?;
//! assert_eq!(outcome.members[0].row().to_string(), "1:1");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Processes admit each other by a shared [`Secret`], and encrypt what they send. There is no recovery, so
//! after a failure run every process again. Timely cannot be stopped halfway, so a run that fails
//! leaves its threads asleep until the process ends.

mod channel;
mod conventions;
mod error;
mod link;
mod merger;
mod network;
mod news;
mod reader;
mod rows;
mod run;
mod worker;

use std::time::Duration;

pub use channel::Secret;
pub use error::{BoxError, ClusterError};
pub use rows::{Member, Shard, ShardChange, ShardRow, ShardRowId};
#[doc(no_inline)]
pub use skyline_core::*;
use skyline_engine::Engine;

/// One process's part in a sharded skyline.
#[derive(Clone, Debug)]
#[must_use]
pub struct Cluster {
    relation: Relation,
    window: Window,
    threads: usize,
    hosts: Vec<String>,
    process: usize,
    /// There is one if there are hosts.
    secret: Option<Secret>,
    agreement: Vec<u8>,
    timeout: Duration,
}

/// The result of a completed run.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Outcome {
    /// The skyline at the latest time of any shard, sorted by id. It is empty except in process 0.
    pub members: Vec<Member>,
    /// The number of rows read from this process's shards.
    pub rows_read: u64,
    /// How many of the rows read were forwarded to a merging engine.
    pub rows_exchanged: u64,
}

impl Cluster {
    /// Creates a cluster of one process with one worker, which opens no socket.
    ///
    /// # Errors
    /// The window is a count window, the relation is a reverse skyline, or the engine does not
    /// support the query.
    pub fn new(relation: impl Into<Relation>, window: Window) -> Result<Self, ClusterError> {
        let relation = relation.into();
        if matches!(window, Window::Count(_) | Window::CountPerGroup(_)) {
            return Err(ClusterError::CountWindow);
        } else if relation.reverse_point().is_some() {
            return Err(ClusterError::Reverse);
        }
        Skyline::new(Engine::new(), relation.clone(), window)?;
        Ok(Self {
            relation,
            window,
            threads: 1,
            hosts: vec![],
            process: 0,
            secret: None,
            agreement: vec![],
            timeout: Duration::from_secs(20),
        })
    }

    /// Sets the number of worker threads, from 1 to 1,024. It must be the same in every process.
    /// The workers divide their process's shards among them.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads: threads.clamp(1, 1024), ..self }
    }

    /// Sets the `host:port` addresses of all the processes, and the position of this one among
    /// them. A process listens only on its own address. Shards are numbered from 0, through the
    /// processes in order. All must have the same secret, and any other caller is turned away.
    pub fn hosts(
        self,
        hosts: impl IntoIterator<Item: Into<String>>,
        process: usize,
        secret: Secret,
    ) -> Self {
        Self {
            hosts: hosts.into_iter().map(Into::into).collect(),
            process,
            secret: Some(secret),
            ..self
        }
    }

    /// Sets extra bytes that must be the same in every process, such as the names of the columns.
    /// The processes compare them when they connect.
    pub fn agreement(self, agreement: impl Into<Vec<u8>>) -> Self {
        Self { agreement: agreement.into(), ..self }
    }

    /// Sets how long a peer may take to come up, or stay silent, from 1 s to a day. The default is
    /// 20 s. A peer that exits or fails is noticed at once.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout: timeout.clamp(Duration::from_secs(1), Duration::from_secs(86_400)), ..self }
    }

    /// Reads the shards to their ends, and returns the final skyline. Each row costs a step of its
    /// shard's engine. A row that enters its shard's skyline also costs a message, and a step of a
    /// merging engine.
    ///
    /// # Errors
    /// Any shard or process failed, the processes disagree, or this one is not among the hosts or
    /// cannot listen.
    pub fn front(&self, shards: impl IntoIterator<Item: Shard>) -> Result<Outcome, ClusterError> {
        run::run(self, boxed(shards), None)
    }

    /// Like `front`, but in process 0 also calls `show` with the changes. The changes at each time
    /// are netted, and shown once every shard has passed that time. They are ordered by time, then
    /// leaves before enters, then by id. Shards wait while `show` runs. The cost is that of
    /// [`Self::front`], plus a message for each change.
    ///
    /// # Errors
    /// As [`Self::front`], or `show` failed. The changes shown before a failure are correct.
    pub fn watch(
        &self,
        shards: impl IntoIterator<Item: Shard>,
        mut show: impl FnMut(&[ShardChange]) -> Result<(), BoxError>,
    ) -> Result<Outcome, ClusterError> {
        run::run(self, boxed(shards), Some(&mut show))
    }
}

fn boxed(shards: impl IntoIterator<Item: Shard>) -> Vec<Box<dyn Shard>> {
    shards.into_iter().map(|shard| Box::new(shard) as _).collect()
}
