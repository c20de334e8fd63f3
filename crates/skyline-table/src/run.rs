//! Runs a query over batches.

mod candidates;
mod choice;
mod front;
mod live;
mod pool;
mod snapshots;
mod store;
mod tracker;
mod watch;

pub use front::{Front, FrontSettings};
pub use live::LiveRows;
pub use snapshots::{Snapshot, Snapshots};
pub use store::Member;
pub use watch::{Event, Tally, Watch};
