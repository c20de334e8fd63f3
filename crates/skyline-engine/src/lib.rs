//! The fastest of this workspace's skyline algorithms, and the one to use unless you are
//! comparing them.
//!
//! It takes every window and 1 to 64 columns, in any mix of numbers and partially ordered
//! categories, and picks its SIMD instructions at run time.
//!
//! ```
//! use skyline_engine::{Column::Min, Engine, SkylineOf, Window};
//!
//! let mut best = SkylineOf::new(Engine::new(), [Min, Min], Window::Count(1000))?;
//! for (flight, delay, minutes) in [("UA 15", 12.0, 330.0), ("B6 23", 0.0, 325.0)] {
//!     for (change, flight) in best.push(&[delay, minutes], flight)? {
//!         println!("{flight} {}", change.reason());
//!     }
//! }
//! assert_eq!(best.members(), [&"B6 23"]);
//! # Ok::<(), skyline_engine::Error>(())
//! ```
//!
//! For rows that are replaced or removed there is [`SkylineMap`], and for an optimiser's best solutions [`Archive`].
//! For a static set of rows there
//! are [`skyline`] and [`ranks()`], and [`Dataset`] takes such rows from structs, arrays or
//! columns, and [in groups](Dataset::grouped). The `serde` feature covers the plain types. The `rayon` feature adds `par_skyline`,
//! `par_ranks`, `Dataset::parallel` and `Engine::parallel`.

mod archive;
mod at_rest;
mod guards;
mod index;
mod kernel;
mod keyed;
mod stream;
#[cfg(test)]
mod tests;

pub use archive::{Archive, Neighbourhood, Objective};
pub use at_rest::dataset::Dataset;
pub use at_rest::groups::Grouped;
#[cfg(feature = "rayon")]
pub use at_rest::ranks::par_ranks;
pub use at_rest::ranks::{Depth, ranks};
pub use at_rest::sieve::Sieve;
#[cfg(feature = "rayon")]
pub use at_rest::skyline::par_skyline;
pub use at_rest::skyline::skyline;
#[doc(no_inline)]
pub use skyline_core::*;

use algorithm::{Algorithm, Removable, Starter, State, Support, Task};
use kernel::keys::Space;
use kernel::threads::Threads;
use kernel::tuning::{Tuning, WIDEST};
use keyed::Forest;
use stream::context::Context;
use stream::state::Live;

/// The SIMD engine.
///
/// Most arrivals are beaten by one of a few strong rows, which takes some nanoseconds each. The
/// rest are looked up in an index of the rows that may still enter the skyline, together if they
/// come in a batch. Besides the indexed rows, the engine holds a buffer of up to 32,768 arrivals
/// (in a group, about three for each row that may enter).
///
/// The worst case needs per-row expiry: many long-lived rows, and a succession of short-lived rows
/// that together beat them all, though no single row beats most of them. Each expiry then costs
/// many searches.
#[derive(Clone, Copy, Debug)]
pub struct Engine {
    tuning: Tuning,
    threads: Threads,
}

impl Engine {
    /// An engine that uses the best SIMD instructions that this processor has.
    pub fn new() -> Self {
        Self { tuning: Tuning::detect(), threads: Threads::One }
    }

    /// An engine that processes long batches on two threads of the current rayon pool. It reports
    /// the same changes as on one thread. This needs the `rayon` feature.
    ///
    /// The second thread helps where the skyline is large, in batches of tens of thousands of rows.
    /// Batches of up to 8,192 rows, light streams and per-row expiry stay on the calling thread.
    #[cfg(feature = "rayon")]
    pub fn parallel() -> Self {
        Self { threads: Threads::Pool, ..Self::new() }
    }

    /// The key layout for a static set of rows, or an error if the engine does not support their
    /// relation.
    fn space_at_hand(self, relation: &Relation) -> Result<Space, Error> {
        self.support().check(self.name(), relation, Window::Unbounded)?;
        relation.keys(&[], &mut Vec::new())?;
        Ok(Space::new(relation, self.tuning))
    }
}

impl Default for Engine {
    fn default() -> Self {
        Self::new()
    }
}

impl Algorithm for Engine {
    fn name(&self) -> &'static str {
        "engine"
    }

    fn support(&self) -> Support {
        Support::pareto(WIDEST).with_per_row_expiry().with_partial_orders()
    }

    fn start(&self, task: &Task) -> Box<dyn State> {
        Box::new(Live::new(Context::new(task, self.tuning, self.threads), task.grouped))
    }

    fn start_removable(&self, relation: &Relation) -> Option<Box<dyn Removable>> {
        Some(Box::new(Forest::new(Space::new(relation, self.tuning))))
    }

    fn starter(&self, task: &Task) -> Option<Starter> {
        let context = Context::new(task, self.tuning, self.threads);
        Some(Box::new(move || Box::new(Live::new(context.clone(), true))))
    }

    #[cfg(feature = "rayon")]
    fn on_two_threads(&self) -> Option<Box<dyn Algorithm>> {
        Some(Box::new(Self { threads: Threads::Pool, ..*self }))
    }

    fn yields_to_search_at_rest(&self) -> bool {
        true
    }
}
