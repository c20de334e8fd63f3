//! Test data for skyline algorithms, and the conformance suite that checks them against brute
//! force.
//!
//! [`Stream`] makes seeded rows, and [`Dag`] seeded partial orders. The `conformance` feature,
//! which is on by default, adds the suite.
//!
//! ```
//! use skyline_testkit::{Distribution, Stream};
//!
//! let rows = |seed| Stream::new(Distribution::Ties, 2, seed).rows(50);
//! assert_eq!(rows(7), rows(7));
//! assert_ne!(rows(7), rows(8));
//! ```

#[cfg(feature = "conformance")]
mod conformance;
mod dag;
mod stream;

#[cfg(feature = "conformance")]
pub use conformance::{Failure, Suite, members_after};
pub use dag::Dag;
#[doc(no_inline)]
pub use skyline_core::*;
pub use stream::{Distribution, Stream, UnknownDistribution};
