//! Test data for skyline algorithms, and the one suite that holds them all to brute force.
//!
//! [`Stream`] makes seeded rows that are the same on every machine. The `conformance` feature,
//! which is on by default, adds the suite.

#[cfg(feature = "conformance")]
mod conformance;
mod stream;

#[cfg(feature = "conformance")]
pub use conformance::{Failure, Suite, members_after};
pub use stream::{Distribution, Stream, UnknownDistribution};
