//! Runs a query over batches.

mod candidates;
mod choice;
mod front;
mod live;
mod pool;
mod store;
mod tracker;
mod watch;

pub use front::{Front, FrontSettings};
pub use live::LiveRows;
pub use store::Member;
pub use watch::{Event, Tally, Watch};
