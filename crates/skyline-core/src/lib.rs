//! What every streaming skyline algorithm shares: who beats whom, windows, changes and groups.
//!
//! A row *dominates* another when it is at least as good in every column and better in one. The
//! *skyline* is the live rows that no other live row dominates. [`Skyline`] keeps it exact as
//! rows come and go, and [`SkylineOf`] also keeps a payload of yours beside each row. In a
//! [`SkylineMap`], rows have keys by which they are replaced and removed. The `serde` feature
//! covers changes, members, windows and relations.
//!
//! Every algorithm crate re-exports this one, so you rarely depend on it yourself. To write an
//! algorithm, see [`algorithm`]. A function that names no cost takes constant time, or time in
//! proportion to the size of its arguments.
//!
//! ```
//! use skyline_core::{Column::{Max, Min}, Naive, Reason, Skyline, Window};
//!
//! let mut hotels = Skyline::new(Naive::new(), [Min, Max], Window::Count(2))?; // price, stars
//! hotels.push(&[80.0, 4.0])?;
//! assert!(hotels.push(&[90.0, 3.0])?.is_empty());
//!
//! let changes = hotels.push(&[95.0, 2.0])?;
//! let seen: Vec<_> = changes.iter().map(|change| (change.row(), change.reason())).collect();
//! assert_eq!(seen, [(1, Reason::Expired), (2, Reason::Promoted)]);
//! # Ok::<(), skyline_core::Error>(())
//! ```

pub mod algorithm;
mod change;
mod checkpoint;
mod clock;
mod constraints;
mod error;
mod groups;
mod map;
mod member;
mod naive;
mod names;
mod order;
mod own_clock;
mod partition;
mod queue;
mod relation;
mod row;
mod skyline;
mod skyline_of;
mod values;
mod window;
#[cfg(feature = "serde")]
mod wire;

pub use change::{Change, Reason};
pub use checkpoint::Checkpoint;
pub use constraints::{ConstraintsFirst, violation};
pub use error::Error;
pub use map::{MapChanges, SkylineMap};
pub use member::Member;
pub use naive::Naive;
// These serve the error messages of the crates that read tables. No algorithm needs them.
#[doc(hidden)]
pub use names::{fold_name, nearest_name};
pub use order::PartialOrder;
pub use relation::{Column, Relation};
pub use row::{Batch, Row, RowId};
pub use skyline::Skyline;
pub use skyline_of::{Changes, SkylineOf};
pub use values::Values;
pub use window::{NEVER, Tick, Window, is_live};
