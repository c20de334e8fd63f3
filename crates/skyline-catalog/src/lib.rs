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

pub use sdrs::{History, QueryError, between, last_n};

use algorithm::{Algorithm, State, Support, Task};
use lookout::LookOut;
use sdrs::{Dcrs, Sdrs};
use skyline_engine::Engine;
use stars::Stars;
use tao_papadias::{Eager, Lazy};

/// Evaluates an expression with the least R-tree dimension `D` that holds the width. Each costs
/// build time and code, so wide rows are padded a little.
macro_rules! with_dimension {
    ($width:expr, |$D:ident| $make:expr) => {
        with_dimension!($width, $D, $make; 2 3 4 5 6 8 12; 16)
    };
    ($width:expr, $D:ident, $make:expr; $($dimension:literal)*; $widest:literal) => {
        match $width {
            $(width if width <= $dimension => {
                const $D: usize = $dimension;
                $make
            })*
            _ => {
                const $D: usize = $widest;
                $make
            }
        }
    };
}

/// One algorithm, with its default settings, for every width that it takes.
#[derive(Clone, Copy, Debug)]
pub struct Listing {
    /// Makes the algorithm for rows of a given width. Past its limit, it makes the widest.
    make: fn(usize) -> Box<dyn Algorithm>,
}

/// Every algorithm, in the order in which [`fastest_for`] prefers them.
pub const ALL: &[Listing] = &[
    Listing { make: |_| Box::new(Engine::new()) },
    Listing { make: |width| with_dimension!(width, |D| Box::new(Eager::<D>)) },
    Listing { make: |width| with_dimension!(width, |D| Box::new(Lazy::<D>)) },
    Listing { make: |width| with_dimension!(width, |D| Box::new(LookOut::<D>)) },
    Listing { make: |_| Box::new(Stars::new()) },
    Listing { make: |width| sdrs(width, History::None) },
    Listing { make: |_| Box::new(Dcrs) },
    Listing { make: |_| Box::new(Naive) },
];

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

/// [`skyline_rtree::bbs`], for a width of up to 16 that is known only at run time.
///
/// # Errors
/// There are no columns or more than 16, or a row is short or holds NaN.
pub fn bbs(relation: impl Into<Relation>, rows: &[f64]) -> Result<Vec<usize>, Error> {
    let relation = relation.into();
    with_dimension!(relation.width(), |D| skyline_rtree::bbs::<D>(relation, rows))
}

/// [`Sdrs`], for a width of up to 16 that is known only at run time. The listing called `sdrs`
/// keeps no history.
pub fn sdrs(width: usize, history: History) -> Box<dyn Algorithm> {
    with_dimension!(width, |D| Box::new(Sdrs::<D>::new().history(history)))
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
