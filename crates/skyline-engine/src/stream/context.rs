//! What all the groups of one skyline share, so that each of them stays small.

use std::sync::{Arc, Mutex, PoisonError};

use skyline_core::algorithm::Task;

use crate::kernel::keys::Space;
use crate::kernel::threads::Threads;
use crate::kernel::tuning::Tuning;
use crate::stream::join::Join;

#[derive(Debug)]
pub(crate) struct Context {
    pub(crate) space: Space,
    pub(crate) expires_in_order: bool,
    /// The scratch memory for joins. The lock is never contended, since groups take turns.
    join: Mutex<Option<Box<Join>>>,
    pub(crate) threads: Threads,
}

impl Context {
    pub(crate) fn new(task: &Task, tuning: Tuning, threads: Threads) -> Arc<Self> {
        Arc::new(Self {
            space: Space::new(&task.relation, tuning),
            expires_in_order: task.window.expires_in_order(),
            join: Mutex::new(None),
            threads,
        })
    }

    /// Lends out the memory that joins work in.
    pub(crate) fn with_join<T>(&self, work: impl FnOnce(&mut Join) -> T) -> T {
        let mut join = self.join.lock().unwrap_or_else(PoisonError::into_inner);
        work(join.get_or_insert_with(|| Box::new(Join::new(&self.space))))
    }
}
