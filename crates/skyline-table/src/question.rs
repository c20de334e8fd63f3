//! A query as it is asked, before any check.

use std::fmt;
use std::str::FromStr;

use skyline_text::{DurationError, Unit, counted, exact_duration, parse_duration};

use crate::filter::Filter;
use crate::target::Target;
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
    /// The query point of a reverse skyline. It takes the place of `min`, `max`, `prefer` and
    /// `near`.
    pub reverse: Vec<(String, Target)>,
    /// Columns of constraints. The row with less [violation](skyline_core::violation) beats the other, and rows
    /// with the same violation compare as usual.
    pub violation: Vec<String>,
    /// Columns whose values name a group.
    pub by: Vec<String>,
    /// How a missing value is handled.
    pub missing: Missing,
    /// The window, which says which rows are live. With neither a window nor `until`, no row
    /// expires.
    pub window: Option<Length>,
    /// The column with each row's time.
    pub time: Option<String>,
    /// The unit of times that are numbers. The default is seconds, and then times above 1e11 are
    /// refused.
    pub time_unit: Option<Unit>,
    /// The column with each row's own expiry.
    pub until: Option<String>,
    /// Rows are held this many nanoseconds, to put late ones back in time order.
    pub lateness: u64,
    /// How a row that is later than `lateness` allows is handled, and a row with a stray time.
    pub late: Late,
    /// Conditions that a row must meet to be an arrival, as in `--where`. A row that fails one still
    /// moves the clock, and withdraws its key's live row.
    pub filters: Vec<Filter>,
    /// Columns whose values make a key. A row replaces the live row with the same key.
    pub key: Vec<String>,
    /// Whether a window of N rows counts the rows of each group separately.
    pub per_group: bool,
    /// Which of the live rows are wanted. A [`Watch`](crate::Watch) takes only the skyline.
    pub pick: Pick,
    /// Columns in which small differences do not count, by the rule of [`skyline_select::Boxes`]. A
    /// [`Watch`](crate::Watch) takes no tolerances.
    pub tolerance: Vec<(String, Tolerance)>,
    /// Further spellings of a missing value, in upper or lower case. A number matches by value, so
    /// `-999` also matches `-999.0`.
    pub na: Vec<String>,
    /// Whether a record that cannot be read is counted and skipped, instead of being an error.
    pub skip_bad_lines: bool,
    /// Whether a record of delimited text that leaves off its last fields gets blanks for them.
    pub pad_short_rows: bool,
    /// How a record of text that looks commented out, or like a row of totals, is handled.
    pub doubtful: Doubtful,
}

/// How a record with a [`Doubt`](crate::Doubt) is handled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Doubtful {
    /// The record is an error if it enters a skyline or is picked.
    #[default]
    Error,
    /// The record is a row like any other.
    Keep,
    /// The record is counted, and otherwise ignored.
    Skip,
}

/// Which rows of each group a [`Front`](crate::Front) returns.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Pick {
    /// The rows that no other row beats.
    #[default]
    Skyline,
    /// The rows of the first N ranks. `u32::MAX` means every rank.
    Layers(u32),
    /// The [top](skyline_select::top()) K rows.
    Top(usize),
    /// The skyline rows that are left [by priority](skyline_select::by_priority). Each step is a column, with
    /// or without a slack.
    Priority(Vec<(String, Option<Tolerance>)>),
    /// The skyline row that is best [by weights](skyline_select::by_weights). A column that is not named weighs 1.
    Weights(Vec<(String, f64)>),
    /// The skyline rows that beat the *sought* row, which is the last live row to pass this filter.
    Why(Filter),
    /// As `Why`, for the last live row whose [place](crate::Place) has one of these numbers, which ascend.
    WhyAt(Vec<u64>),
}

impl Pick {
    /// Whether each picked row has a [rank](crate::Member::rank).
    pub fn has_ranks(&self) -> bool {
        matches!(self, Self::Layers(_) | Self::Top(_))
    }
}

/// How a missing value in a compared, time or key column is handled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Missing {
    /// A missing value is an error.
    #[default]
    Error,
    /// The row is counted as skipped, and otherwise ignored. With a key, it withdraws that key's
    /// live row.
    Skip,
    /// A missing value is worse than any other. A missing time or key is still an error.
    Worst,
}

/// How a row that comes too late is handled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Late {
    /// A late row is an error.
    #[default]
    Error,
    /// A late row is counted as dropped, and otherwise ignored.
    Drop,
}

/// The length of a window. It parses from a bare number of rows, or a duration such as `7d`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Length {
    /// A number of arrivals.
    Rows(u64),
    /// A span of time, measured on the time column.
    Nanoseconds(u64),
}

/// Such as `1000 rows` or `90m`.
impl fmt::Display for Length {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Rows(rows) => f.write_str(&counted(rows as usize, "row")),
            Self::Nanoseconds(length) => f.write_str(&exact_duration(length)),
        }
    }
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
