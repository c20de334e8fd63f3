//! The skyline of a stream that comes in shards, on several threads or machines.
//!
//! A global skyline lies within the union of the local ones. So each shard keeps its own, and
//! forwards only the rows that enter it. Timely dataflow routes those by group to merging engines,
//! and tells them when every shard has passed a time.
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
//! There is no authentication, encryption or recovery: use it on a trusted network, and after a
//! failure run every process again. Timely cannot be stopped halfway, so a run that fails leaves
//! its threads asleep until the process ends.

mod conventions;
mod error;
mod link;
mod merger;
mod network;
mod reader;
mod rows;
mod run;
mod worker;

use std::time::Duration;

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
    agreement: Vec<u8>,
    timeout: Duration,
}

/// What a run that completed has found.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Outcome {
    /// The skyline at the latest time of any shard, by id. Only process 0 has it.
    pub members: Vec<Member>,
    /// The rows that this process's shards gave.
    pub rows_read: u64,
    /// Those of them that were forwarded to be merged.
    pub rows_exchanged: u64,
}

impl Cluster {
    /// One process with one worker, which opens no socket.
    ///
    /// # Errors
    /// It is a count window or a reverse skyline, or the engine does not take it.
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
            agreement: vec![],
            timeout: Duration::from_secs(20),
        })
    }

    /// Sets the number of workers, from 1 to 1,024, which every process must share. They divide
    /// the process's shards among them.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads: threads.clamp(1, 1024), ..self }
    }

    /// Makes this the process at a position in a list of `host:port` addresses. It listens only on
    /// its own. Shards are numbered from 0, through the processes in order.
    pub fn hosts(self, hosts: impl IntoIterator<Item: Into<String>>, process: usize) -> Self {
        Self { hosts: hosts.into_iter().map(Into::into).collect(), process, ..self }
    }

    /// Sets anything else that the processes must agree on, such as the names of the columns.
    pub fn agreement(self, agreement: impl Into<Vec<u8>>) -> Self {
        Self { agreement: agreement.into(), ..self }
    }

    /// Sets how long a peer may take to come up, or stay silent, from 1 s to a day. The default is
    /// 20 s. A peer that exits or fails is noticed at once.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout: timeout.clamp(Duration::from_secs(1), Duration::from_secs(86_400)), ..self }
    }

    /// Reads the shards to their ends, and gives the final skyline. Each row costs a step of its
    /// shard's engine, and one that enters there also a message and a step of a merging engine.
    ///
    /// # Errors
    /// Any shard or process failed, the processes disagree, or this one is not among the hosts or
    /// cannot listen.
    pub fn front(&self, shards: impl IntoIterator<Item: Shard>) -> Result<Outcome, ClusterError> {
        run::run(self, boxed(shards), None)
    }

    /// Also shows process 0 the changes, netted for each time, once every shard has passed it. They
    /// come by time, then leaves before enters, then by id. Shards wait while `show` runs. It costs
    /// what [`Self::front`] does, and a message for each change.
    ///
    /// # Errors
    /// As [`Self::front`], or `show` failed. The changes shown before that are right.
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
