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
//! For rows that are all at hand, there is [`skyline`]. The `rayon` feature adds `par_skyline`.

mod backward;
mod chunks;
mod epoch;
mod guards;
mod index;
mod live;
mod roster;
mod table;
#[cfg(test)]
mod tests;
mod threads;
mod tuning;
mod whole;

#[doc(no_inline)]
pub use skyline_core::*;
#[cfg(feature = "rayon")]
pub use whole::par_skyline;
pub use whole::skyline;

use algorithm::{Algorithm, State, Support, Task};
use tuning::{Tuning, WIDEST};

/// The SIMD engine.
///
/// Only the skyline is indexed. Most arrivals are turned away by a few strong rows, in some
/// nanoseconds each; the others cost a few searches of the index. Beside the rows that can still
/// enter the skyline, it holds a few times as many that it has not yet looked at again, and a
/// buffer of up to 32,768 arrivals (128 in a group).
///
/// Its worst case needs per-row expiry: many long-lived rows behind a succession of short-lived
/// leaders. Each leader's expiry then costs a search for every one of those rows.
#[derive(Clone, Copy, Debug)]
pub struct Engine {
    tuning: Tuning,
}

impl Engine {
    /// An engine for the best instructions that this processor has.
    pub fn new() -> Self {
        Self { tuning: Tuning::detect() }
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
        let tuning = if task.grouped { self.tuning.for_group() } else { self.tuning };
        Box::new(live::Live::new(task, tuning))
    }
}

#[cfg(doctest)]
#[doc = include_str!("../../../README.md")]
struct Readme;
