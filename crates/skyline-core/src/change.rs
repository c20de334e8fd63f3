//! What a step did to the skyline.

use std::fmt;

use crate::{RowId, Tick};

/// One row entering or leaving the skyline.
///
/// A *step* is one arrival (in a count window, with the expiry that it causes), one moment at
/// which rows expire, or one removal. A step's changes are netted and sorted: leaves first, then
/// enters, each by arrival number. So every algorithm reports the very same changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Change {
    pub(crate) step: u64,
    pub(crate) at: Tick,
    pub(crate) row: RowId,
    pub(crate) reason: Reason,
}

impl Change {
    /// Which step this belongs to. Steps that change the skyline are numbered from 1.
    pub fn step(&self) -> u64 {
        self.step
    }

    /// The clock at that step.
    pub fn at(&self) -> Tick {
        self.at
    }

    /// The row that entered or left.
    pub fn row(&self) -> RowId {
        self.row
    }

    /// Why the row entered or left.
    pub fn reason(&self) -> Reason {
        self.reason
    }

    /// `1` if the row entered, `-1` if it left.
    pub fn diff(&self) -> i8 {
        self.reason.diff()
    }

    pub(crate) fn is_arrival_of(&self, row: RowId) -> bool {
        (self.row, self.reason) == (row, Reason::Arrived)
    }
}

/// Why a row entered or left. It displays as its name in lower case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum Reason {
    /// The row entered in its own step.
    Arrived,
    /// The row entered later, when the last row that beat it was no longer live.
    Promoted,
    /// The row left because its window no longer holds it.
    Expired,
    /// The row left because an arrival beats it.
    Dominated,
    /// The row left because an arrival has its key.
    Replaced,
    /// The row left because its key was removed.
    Removed,
}

impl Reason {
    /// Why a row enters, given whether this is the moment of its arrival.
    #[inline]
    pub(crate) fn of_entering(on_arrival: bool) -> Self {
        if on_arrival { Self::Arrived } else { Self::Promoted }
    }

    /// `1` if the row entered, `-1` if it left.
    pub fn diff(self) -> i8 {
        match self {
            Self::Arrived | Self::Promoted => 1,
            Self::Expired | Self::Dominated | Self::Replaced | Self::Removed => -1,
        }
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Arrived => "arrived",
            Self::Promoted => "promoted",
            Self::Expired => "expired",
            Self::Dominated => "dominated",
            Self::Replaced => "replaced",
            Self::Removed => "removed",
        })
    }
}
