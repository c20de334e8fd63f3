//! The command-line flags of a skyline query, and errors worded in their terms.
//!
//! The `skyline` program and the benchmark runner both take these flags. What a query means is
//! decided in `skyline-table`.
//!
//! This crate is a part of those two programs, and offers no API: its items may change in any release.

#![doc(hidden)]

mod choice;
mod dialect;
mod failure;
mod picking;
mod query;
mod time;
mod wording;

pub use choice::format_parser;
pub use dialect::DialectFlags;
pub use failure::Failure;
pub use picking::PickFlags;
pub use query::{QueryFlags, targets};
pub use time::{TimeFlags, duration};
pub use wording::{tell, warn};
