//! Version 4 of the note, for a run that prints snapshots. These types must never change.
//!
//! The note is this version's byte, a [`Head`], and then a whole note of an earlier version.

use serde::{Deserialize, Serialize};

pub(super) const VERSION: u8 = 4;

#[derive(Deserialize, Serialize)]
pub(super) struct Head {
    pub(super) every: Every,
    /// The time up to which snapshots have been printed.
    pub(super) latest: Option<i64>,
}

#[derive(Deserialize, PartialEq, Serialize)]
pub(super) enum Every {
    Rows(u64),
    Nanoseconds(u64),
}
