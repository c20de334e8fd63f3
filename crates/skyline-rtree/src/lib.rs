//! What the R-tree skyline algorithms share: region queries, the search for the youngest
//! dominator, best-first traversal, and [`bbs`], the static algorithm built on it.
//!
//! The tree is an R*-tree from `rstar`, whose dimension `D` is a constant of at least 2. Narrower
//! rows are padded with zeros, at some cost in speed.
//!
//! ```
//! use skyline_rtree::{Column::{Max, Min}, bbs};
//!
//! let hotels = [[80.0, 3.0], [90.0, 3.0], [120.0, 5.0]]; // price, stars
//! assert_eq!(bbs::<2>([Min, Max], hotels.as_flattened())?, [0, 2]);
//! # Ok::<(), skyline_rtree::Error>(())
//! ```
//!
//! # Departures from the papers
//!
//! - BBS takes nodes by their distance from the origin. That is no valid order for negative
//!   values, and in `f64` the sums of (1e16, 0) and (1e16, 1) are equal. The traversal orders by
//!   the sum, and breaks ties column by column.
//! - A dominance region is drawn as a closed box, which holds the point's own copies. The
//!   regions here leave them out, since equal rows do not beat each other.

mod audit;
mod bbs;
mod best_first;
mod envelope;
mod published;
mod region;
mod tree;

pub use bbs::bbs;
pub use best_first::{BestFirst, Branch, Visit};
pub use region::{AntiDominanceRegion, DominanceRegion, Everywhere, Region};
#[doc(no_inline)]
pub use skyline_core::*;
pub use tree::{Point, Tree};
