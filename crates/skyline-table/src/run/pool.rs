//! Threads that start only when a search is large enough for them.

use std::sync::OnceLock;

use rayon::{ThreadPool, ThreadPoolBuilder};
use skyline_engine::Dataset;

#[derive(Debug)]
pub(super) struct Pool {
    threads: usize,
    started: OnceLock<Option<ThreadPool>>,
}

impl Pool {
    pub(super) fn new(threads: usize) -> Self {
        Self { threads, started: OnceLock::new() }
    }

    /// `None` if the caller's thread is to do the work: that is small, or no other can be started.
    pub(super) fn start_if(&self, is_large: bool) -> Option<&ThreadPool> {
        let start = || ThreadPoolBuilder::new().num_threads(self.threads).build().ok();
        (is_large && self.threads > 1).then(|| self.started.get_or_init(start))?.as_ref()
    }

    /// Asks a question of some rows, on these threads if the work `is_large`.
    pub(super) fn ask<T: Send>(
        &self,
        rows: Dataset<'_>,
        is_large: bool,
        ask: impl FnOnce(&Dataset<'_>) -> T + Send,
    ) -> T {
        match self.start_if(is_large) {
            Some(pool) => pool.install(|| ask(&rows.parallel())),
            None => ask(&rows),
        }
    }
}
