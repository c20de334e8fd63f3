//! Everything that can be wrong with a query or a row.

use crate::Tick;

/// A query or a row was refused. The skyline is exactly as it was before the call.
///
/// Columns, and rows within a batch, are counted from 0.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each field is explained by the message that prints it")]
pub enum Error {
    /// The query has no columns.
    #[error("a skyline needs at least one column")]
    NoColumns,

    /// The window has length zero.
    #[error("a window of length 0 holds no rows; give a length of 1 or more")]
    ZeroWindow,

    /// The algorithm cannot run this query. [`Naive`](crate::Naive) takes any.
    #[error("{algorithm} cannot take {what}")]
    #[non_exhaustive]
    Unsupported { algorithm: &'static str, what: String },

    /// A row has the wrong number of values.
    #[error("the row has {found} values, but the query has {expected} columns")]
    #[non_exhaustive]
    Width { expected: usize, found: usize },

    /// A row holds NaN.
    #[error(
        "column {column} is NaN; leave the row out, or give a number (outside reverse skylines, an infinity will do)"
    )]
    #[non_exhaustive]
    NotANumber { column: usize },

    /// A row of a reverse skyline holds an infinity.
    #[error(
        "column {column} is infinite, and a reverse skyline needs distances; leave the row out"
    )]
    #[non_exhaustive]
    Infinite { column: usize },

    /// The value that distances are measured from is NaN or infinite.
    #[error("the query's value for column {column} is not finite; give a finite number")]
    #[non_exhaustive]
    QueryNotFinite { column: usize },

    /// A row holds something other than a rank in a column of categories.
    #[error("column {column} holds {value}, which is no rank of its order; use PartialOrder::rank")]
    #[non_exhaustive]
    NotARank { column: usize, value: f64 },

    /// A partial order has no value of this name.
    #[error("{value:?} is not a declared value; the nearest is {nearest:?}")]
    #[non_exhaustive]
    UnknownValue { value: String, nearest: String },

    /// Preferences go round in a circle. The first value is listed again at the end.
    #[error("the preferences form a cycle: {}; drop one of them", arrows(values))]
    #[non_exhaustive]
    Cycle { values: Vec<String> },

    /// A partial order has no values.
    #[error("an order needs at least one value")]
    NoValues,

    /// A partial order has too many values.
    #[error("an order can have at most 20,000 values; merge some, or give them scores")]
    TooManyValues,

    /// A time is before the clock.
    #[error("time {time} is before the clock, which is at {now}; give rows in time order")]
    #[non_exhaustive]
    TimeBackwards { time: Tick, now: Tick },

    /// A row would expire before it is live.
    #[error("expiry {expiry} is not after the row's time {time}; give a later one, or none")]
    #[non_exhaustive]
    ExpiryNotAfterArrival { time: Tick, expiry: Tick },

    /// A row's expiry is past the end of the clock.
    #[error("{time} plus the window's {length} overflows the clock; use a shorter window")]
    #[non_exhaustive]
    TickOverflow { time: Tick, length: u64 },

    /// The window needs a time, and the row has none.
    #[error("this window measures time, so each row needs one; set it with `at`")]
    MissingTime,

    /// A time was given to a window that counts rows.
    #[error("this window counts rows and has no time; use Window::Time or Window::PerRow")]
    UnexpectedTime,

    /// An expiry was given to a window that sets its own.
    #[error("this window sets each row's expiry itself; use Window::PerRow")]
    UnexpectedExpiry,

    /// The parts of a batch differ in length.
    #[error("the batch has {rows} rows but {found} {what}; give one for each row")]
    #[non_exhaustive]
    BatchLength { rows: usize, found: usize, what: &'static str },

    /// The bytes do not start as a checkpoint does.
    #[error("this is not a checkpoint")]
    NotACheckpoint,

    /// A checkpoint is cut short, or is not as it was written.
    #[error("the checkpoint is damaged or cut short")]
    DamagedCheckpoint,

    /// A checkpoint is in a format that came after this version.
    #[error("the checkpoint is in format {version}, which needs a newer version to read")]
    #[non_exhaustive]
    NewerCheckpoint { version: u32 },

    /// A checkpoint was made with another relation or window.
    #[error(
        "the checkpoint is of another query; give the columns and window that it was made with"
    )]
    CheckpointOfAnotherQuery,

    /// One row of a batch was refused, so none was taken.
    #[error("row {index} of the batch: {cause}")]
    #[non_exhaustive]
    InBatch { index: usize, cause: Box<Error> },

    /// Duplicates can be refused only where no beaten row returns, or where every live row is kept.
    #[error(
        "this skyline forgets rows, so in a window it cannot tell duplicates; use SkylineMap, or Window::Unbounded"
    )]
    DuplicatesInWindow,

    /// An integer would be rounded, and might then tie with its neighbours.
    #[error(
        "column {column} holds {value}, which f64 cannot hold exactly; subtract a common origin from the column, or round it yourself"
    )]
    #[non_exhaustive]
    InexactInteger { column: usize, value: String },

    /// Columns differ in length.
    #[error(
        "column {column} has {found} values, but column 0 has {expected}; give one for each row"
    )]
    #[non_exhaustive]
    ColumnLength { column: usize, expected: usize, found: usize },
}

fn arrows(values: &[String]) -> String {
    values.iter().map(|value| format!("{value:?}")).collect::<Vec<_>>().join(" > ")
}

impl Error {
    /// A [`BatchLength`](Self::BatchLength), for an algorithm's own functions on many rows. `what` is a plural.
    pub fn batch_length(rows: usize, found: usize, what: &'static str) -> Self {
        Self::BatchLength { rows, found, what }
    }

    /// An [`Unsupported`](Self::Unsupported), for what a [`Support`](crate::algorithm::Support) cannot say.
    pub fn unsupported(algorithm: &'static str, what: impl Into<String>) -> Self {
        Self::Unsupported { algorithm, what: what.into() }
    }

    pub(crate) fn in_batch(self, index: usize) -> Self {
        Self::InBatch { index, cause: Box::new(self) }
    }
}
