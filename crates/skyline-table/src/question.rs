//! A query as it is asked, before any check.

use std::str::FromStr;

use crate::cell::Target;
use crate::duration::{DurationError, parse_duration};
use crate::filter::Filter;
use crate::time::Unit;
use crate::tolerance::Tolerance;

/// What to compute, by column name. Start from the default, and check it with
/// [`Query::new`](crate::Query::new).
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Question {
    /// Columns in which less is better.
    pub min: Vec<String>,
    /// Columns in which more is better.
    pub max: Vec<String>,
    /// Columns with chains of categories, best first. A column's chains add up to a partial order.
    pub prefer: Vec<(String, Vec<String>)>,
    /// Columns in which nearer to a value is better.
    pub near: Vec<(String, Target)>,
    /// The point of a reverse skyline, in place of all the above.
    pub reverse: Vec<(String, Target)>,
    /// Columns whose values name a group.
    pub by: Vec<String>,
    /// What a missing value does.
    pub missing: Missing,
    /// Which rows are live. Without it or `until`, all are.
    pub window: Option<Length>,
    /// The column with each row's time.
    pub time: Option<String>,
    /// What a time that is a number counts. Without it, seconds up to 1e11.
    pub time_unit: Option<Unit>,
    /// The column with each row's own expiry.
    pub until: Option<String>,
    /// Rows are held this many nanoseconds, to put late ones back in time order.
    pub lateness: u64,
    /// What a row that is later still does.
    pub late: Late,
    /// What a row must meet to be an arrival. One that fails still moves the clock, and withdraws
    /// its key's live row.
    pub filters: Vec<Filter>,
    /// Columns whose values make a key. A row replaces the live row with the same key.
    pub key: Vec<String>,
    /// Whether a window of rows counts those of each group apart.
    pub per_group: bool,
    /// Which of the live rows are wanted. A [`Watch`](crate::Watch) takes only the skyline.
    pub pick: Pick,
    /// Columns in which small differences do not count, by the rule of [`skyline_select::Boxes`].
    /// A [`Watch`](crate::Watch) takes none.
    pub tolerances: Vec<(String, Tolerance)>,
    /// Further spellings of a missing value, in any case. A number stands for all that equal it.
    pub missing_words: Vec<String>,
    /// Whether a record that cannot be read is counted and passed over, where it would be refused.
    pub skips_bad_records: bool,
}

/// Which rows of each group a [`Front`](crate::Front) returns.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Pick {
    /// Those that no other beats.
    #[default]
    Skyline,
    /// Those of the ranks up to this one. `u32::MAX` is every rank.
    Ranks(u32),
    /// A [shortlist](skyline_select::shortlist()) of this many.
    Top(usize),
    /// Those on the skyline that beat the last live row which passes this filter.
    Why(Filter),
}

impl Pick {
    /// Whether each row that it picks has a [rank](crate::Member::rank).
    pub fn has_ranks(&self) -> bool {
        matches!(self, Self::Ranks(_) | Self::Top(_))
    }
}

/// What a missing value in a query or time column does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Missing {
    /// It is refused.
    #[default]
    Error,
    /// Its row is counted, and otherwise never existed. With a key, it withdraws that key's live row.
    Skip,
    /// It is the worst value there is. A missing time or key is still refused.
    Worst,
}

/// What a row that comes too late does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Late {
    /// It is refused.
    #[default]
    Error,
    /// It is counted, and otherwise never existed.
    Drop,
}

/// The length of a window. It parses from a bare number of rows, or a duration such as `7d`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Length {
    /// A number of arrivals.
    Rows(u64),
    /// A stretch of the time column.
    Nanoseconds(u64),
}

impl FromStr for Length {
    type Err = DurationError;

    fn from_str(text: &str) -> Result<Self, DurationError> {
        let length = if !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit()) {
            let rows = text.parse().ok().filter(|&rows| rows <= 1 << 62);
            Self::Rows(rows.ok_or(DurationError::TooManyRows)?)
        } else {
            Self::Nanoseconds(parse_duration(text)?)
        };
        match length {
            Self::Rows(0) | Self::Nanoseconds(0) => Err(DurationError::Zero),
            _ => Ok(length),
        }
    }
}
