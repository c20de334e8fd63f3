//! Records that may not be rows at all.

use std::fmt;

use skyline_text::quoted;

use crate::place::Place;

/// What a record looks like, if not like a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize, serde::Serialize)]
pub enum Lookalike {
    /// A row that has been commented out.
    Comment,
    /// A row of totals.
    Total,
}

impl fmt::Display for Lookalike {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Comment => "a comment",
            Self::Total => "a row of totals",
        })
    }
}

/// Why a record is *doubtful*, and where it is. Such a record is a row for as long as it is beaten,
/// and an error if it enters a skyline or is picked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize, serde::Serialize)]
pub struct Doubt {
    /// Where the record is in its table.
    pub place: Place,
    /// What the record looks like.
    pub lookalike: Lookalike,
}

/// A doubtful record would be part of the answer.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{}: {} looks like {}, and would be in the answer", doubt.place, quoted(text), doubt.lookalike)]
#[non_exhaustive]
pub struct DoubtfulRow {
    /// Why the record is doubtful.
    pub doubt: Doubt,
    /// Which table the record is from, as in [`Record::table`](crate::Record::table).
    pub table: usize,
    /// The record's bytes.
    pub text: Box<[u8]>,
}
