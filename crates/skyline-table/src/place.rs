//! Where a record is in its table.

use std::fmt;

/// Where a record is. Both kinds count from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize, serde::Serialize)]
pub enum Place {
    /// The line of text on which the record starts.
    Line(u64),
    /// The record's row number, in a table that has no lines.
    Row(u64),
}

impl Place {
    /// The number of the line or the row.
    #[inline]
    pub fn number(self) -> u64 {
        let (Self::Line(number) | Self::Row(number)) = self;
        number
    }

    /// Another place in the same table.
    pub(crate) fn with_number(self, number: u64) -> Self {
        match self {
            Self::Line(_) => Self::Line(number),
            Self::Row(_) => Self::Row(number),
        }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Line(line) => write!(f, "line {line}"),
            Self::Row(row) => write!(f, "row {row}"),
        }
    }
}
