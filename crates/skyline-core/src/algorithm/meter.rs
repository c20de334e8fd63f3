//! A measure of work that does not depend on the machine.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

/// Counts dominance tests and node visits. Its clones add to the same totals.
///
/// The default meter is off. It counts nothing, but each call still costs a branch, so add up a
/// whole search and report it in one call.
#[derive(Clone, Debug, Default)]
pub struct Meter(Option<Arc<Totals>>);

#[derive(Debug, Default)]
struct Totals {
    tests: AtomicU64,
    visits: AtomicU64,
}

impl Meter {
    /// A meter that counts, from zero.
    pub fn on() -> Self {
        Self(Some(Arc::default()))
    }

    /// Whether this meter counts.
    #[inline]
    pub fn is_on(&self) -> bool {
        self.0.is_some()
    }

    /// Counts comparisons of a row with another row, or with the corner of a box.
    #[inline]
    pub fn add_tests(&self, count: usize) {
        self.0.iter().for_each(|totals| _ = totals.tests.fetch_add(count as u64, Relaxed));
    }

    /// Counts the nodes of a tree, cells of a grid or the like that a search has opened.
    #[inline]
    pub fn add_visits(&self, count: usize) {
        self.0.iter().for_each(|totals| _ = totals.visits.fetch_add(count as u64, Relaxed));
    }

    /// The tests so far.
    pub fn tests(&self) -> u64 {
        self.0.as_ref().map_or(0, |totals| totals.tests.load(Relaxed))
    }

    /// The visits so far.
    pub fn visits(&self) -> u64 {
        self.0.as_ref().map_or(0, |totals| totals.visits.load(Relaxed))
    }
}
