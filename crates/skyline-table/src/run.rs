//! Runs a query over batches.

mod at_rest;
mod candidates;
mod choice;
mod front;
mod live;

mod snapshots;
mod store;
mod tracker;
mod watch;

pub use front::{Answer, Front, FrontSettings, Picked};
pub use live::LiveRows;
pub use snapshots::{Snapshot, Snapshots};
pub use store::Member;
pub use watch::{Event, Tally, Watch};
