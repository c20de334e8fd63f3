//! Threads that start only when a search is large enough for them.

use std::sync::OnceLock;

use rayon::{ThreadPool, ThreadPoolBuilder};
use skyline_engine::Dataset;

/// From this many rows on, a search is worth more than one thread.
pub(crate) const MANY_ROWS: usize = 20_000;

#[derive(Debug)]
pub(crate) struct Pool {
    threads: usize,
    started: OnceLock<Option<ThreadPool>>,
}

impl Pool {
    pub(crate) fn new(threads: usize) -> Self {
        Self { threads, started: OnceLock::new() }
    }

    /// The thread pool, which starts on first use. It is `None` if the caller's thread should do
    /// the work: the work is small, only one thread is allowed, or the pool could not start.
    pub(crate) fn start_if(&self, is_large: bool) -> Option<&ThreadPool> {
        let start = || ThreadPoolBuilder::new().num_threads(self.threads).build().ok();
        (is_large && self.threads > 1).then(|| self.started.get_or_init(start))?.as_ref()
    }

    /// Runs two pieces of work, side by side if they are large.
    pub(crate) fn join<A: Send, B: Send>(
        &self,
        is_large: bool,
        a: impl FnOnce() -> A + Send,
        b: impl FnOnce() -> B + Send,
    ) -> (A, B) {
        match self.start_if(is_large) {
            Some(pool) => pool.join(a, b),
            None => (a(), b()),
        }
    }

    /// Runs `ask` on a dataset: in parallel on the pool if the work `is_large`, and otherwise on
    /// the caller's thread.
    pub(crate) fn ask<T: Send>(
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
