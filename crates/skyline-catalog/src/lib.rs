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

pub use sdrs::{History, SubWindowError, between, last_n};

use algorithm::{Algorithm, Removable, Starter, State, Support, Task};
use lookout::LookOut;
use sdrs::{Dcrs, Sdrs};
use skyline_engine::Engine;
use stars::Stars;
use tao_papadias::{Eager, Lazy};

/// Evaluates an expression with the least R-tree dimension `D` that holds the width. Each dimension
/// costs build time and code, so wide rows are padded a little.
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

/// Every algorithm. The order may change.
// `fastest_for` takes the first that fits.
pub const ALL: &[Listing] = &[
    Listing { make: |_| Box::new(Engine::new()) },
    Listing { make: |width| with_dimension!(width, |D| Box::new(Eager::<D>::new())) },
    Listing { make: |width| lazy_for(width, false) },
    Listing { make: |width| with_dimension!(width, |D| Box::new(LookOut::<D>::new())) },
    Listing { make: |_| Box::new(Stars::new()) },
    Listing { make: |_| Box::new(sdrs(History::None)) },
    Listing { make: |_| Box::new(Dcrs::new()) },
    Listing { make: |_| Box::new(Naive::new()) },
];

/// The algorithm with this [name](Listing::name).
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
/// As [`skyline_rtree::bbs`].
pub fn bbs(relation: impl Into<Relation>, rows: &[f64]) -> Result<Vec<usize>, Error> {
    let relation = relation.into();
    with_dimension!(relation.width(), |D| skyline_rtree::bbs::<D>(relation, rows))
}

/// [`Sdrs`] with the history of your choice, for any width up to 16. The listing called `sdrs`
/// keeps none, so use this one for [`last_n`] and [`between`].
pub fn sdrs(history: History) -> impl Algorithm + Copy {
    AnyWidthSdrs(history)
}

/// [`Lazy`] for rows of this width, [as published](Lazy::as_published) or not.
#[doc(hidden)]
pub fn lazy_for(width: usize, as_published: bool) -> Box<dyn Algorithm> {
    with_dimension!(width, |D| Box::new(Lazy::<D>::new().as_published(as_published)))
}

/// The listing called `sdrs` for rows of this width, [as published](Sdrs::as_published) or not, and
/// perhaps with another number of [recent](Sdrs::recent) points.
#[doc(hidden)]
pub fn sdrs_for(width: usize, as_published: bool, recent: Option<usize>) -> Box<dyn Algorithm> {
    with_dimension!(width, |D| {
        let sdrs = Sdrs::<D>::new().history(History::None).as_published(as_published);
        Box::new(recent.map_or(sdrs, |points| sdrs.recent(points)))
    })
}

#[derive(Clone, Copy, Debug)]
struct AnyWidthSdrs(History);

impl Algorithm for AnyWidthSdrs {
    fn name(&self) -> &'static str {
        Sdrs::<16>::new().name()
    }

    fn support(&self) -> Support {
        Sdrs::<16>::new().support()
    }

    fn start(&self, task: &Task) -> Box<dyn State> {
        with_dimension!(task.relation.width(), |D| Sdrs::<D>::new().history(self.0).start(task))
    }
}

impl Listing {
    /// Its name, as [`find`] and the command line take it.
    pub fn name(&self) -> &'static str {
        (self.make)(usize::MAX).name()
    }
}

impl Algorithm for Listing {
    fn name(&self) -> &'static str {
        Listing::name(self)
    }

    fn support(&self) -> Support {
        (self.make)(usize::MAX).support()
    }

    fn start(&self, task: &Task) -> Box<dyn State> {
        (self.make)(task.relation.width()).start(task)
    }

    fn start_removable(&self, relation: &Relation) -> Option<Box<dyn Removable>> {
        (self.make)(relation.width()).start_removable(relation)
    }

    fn starter(&self, task: &Task) -> Option<Starter> {
        (self.make)(task.relation.width()).starter(task)
    }

    fn on_two_threads(&self) -> Option<Box<dyn Algorithm>> {
        (self.make)(usize::MAX).on_two_threads()
    }

    fn yields_to_search_at_rest(&self) -> bool {
        (self.make)(usize::MAX).yields_to_search_at_rest()
    }
}
