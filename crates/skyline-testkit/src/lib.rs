//! Test data for skyline algorithms, and the one suite that holds them all to brute force.
//!
//! [`Stream`] makes seeded rows, and [`Dag`] seeded partial orders. The `conformance` feature,
//! which is on by default, adds the suite.

#[cfg(feature = "conformance")]
mod conformance;
mod dag;
mod stream;

#[cfg(feature = "conformance")]
pub use conformance::{Failure, Suite, members_after};
pub use dag::Dag;
pub use stream::{Distribution, Stream, UnknownDistribution};
