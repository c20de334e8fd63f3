//! Runs a query over batches.

mod candidates;
mod front;
mod store;
mod tracker;
mod watch;

pub use front::{Front, FrontSettings};
pub use store::Member;
pub use watch::{Event, Tally, Watch};
