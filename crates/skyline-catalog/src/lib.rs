//! Every algorithm of the workspace, by name, for programs that choose one at run time.
//!
//! ```
//! use skyline_catalog::{Relation, Skyline, Window};
//!
//! let algorithm = skyline_catalog::find("naive").expect("it is in the catalog");
//! let skyline = Skyline::new(algorithm, Relation::minimize(3), Window::Count(100))?;
//! # Ok::<(), skyline_catalog::Error>(())
//! ```

#[doc(no_inline)]
pub use skyline_core::*;

use algorithm::{Algorithm, State, Support, Task};
use skyline_engine::Engine;

/// One algorithm, with its default settings, for every width that it takes.
#[derive(Clone, Copy, Debug)]
pub struct Listing {
    /// Makes the algorithm for rows of a given width. Past its limit, it makes the widest.
    make: fn(usize) -> Box<dyn Algorithm>,
}

/// Every algorithm, in the order in which [`fastest_for`] prefers them.
pub const ALL: &[Listing] =
    &[Listing { make: |_| Box::new(Engine::new()) }, Listing { make: |_| Box::new(Naive) }];

/// The algorithm with this [name](Algorithm::name).
pub fn find(name: &str) -> Option<Listing> {
    ALL.iter().copied().find(|listing| listing.name() == name)
}

/// The fastest algorithm that takes this query. Brute force takes any.
pub fn fastest_for(relation: &Relation, window: Window) -> Listing {
    let takes =
        |listing: &&Listing| listing.support().check(listing.name(), relation, window).is_ok();
    *ALL.iter().find(takes).expect("brute force takes every query")
}

impl Algorithm for Listing {
    fn name(&self) -> &'static str {
        (self.make)(usize::MAX).name()
    }

    fn support(&self) -> Support {
        (self.make)(usize::MAX).support()
    }

    fn start(&self, task: &Task) -> Box<dyn State> {
        (self.make)(task.relation.width()).start(task)
    }
}
