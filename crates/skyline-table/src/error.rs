//! Everything that can be wrong with a question or a table.

use skyline_text::quoted;

use crate::doubt::DoubtfulRow;
use crate::place::Place;
use crate::problem::Problem;

/// An error lists at most this many of a table's columns.
const LISTED: usize = 12;

/// Whatever went wrong in an implementation of [`Records`](crate::Records).
pub type BoxError = Box<dyn std::error::Error + Send + Sync>;

/// A question or a table was refused.
///
/// Where the remedy is a setting, the message leaves the remedy out, and each front end adds it in
/// terms of its own flags or arguments.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant is explained by its message")]
pub enum Error {
    #[error("no column to compare rows by")]
    NoCriteria,
    #[error(
        "the settings disagree on what is better in column {}; name it only once",
        quoted(column)
    )]
    Conflict { column: String },
    #[error("column {}: {cause}", quoted(column))]
    Preferences { column: String, cause: skyline_core::Error },
    #[error("a reverse skyline takes no other columns to compare by")]
    ReverseWithOthers,
    #[error("no value is worst in a reverse skyline")]
    WorstInReverse,
    #[error("a window of time, an expiry or lateness needs a column with each row's time")]
    NoTime,
    #[error("rows that have their own expiry take no window")]
    WindowWithExpiry,
    #[error("a window for each group needs groups, and a length that counts rows")]
    PerGroupWithoutCount,

    #[error(
        "no column is called {}; the nearest is {}. The header has {}",
        quoted(name),
        quoted(nearest),
        listed(columns)
    )]
    NoSuchColumn { name: String, nearest: String, columns: Vec<String> },
    /// The positions count from 0.
    #[error(
        "columns {} and {} are both called {}; rename one",
        positions[0] + 1, positions[1] + 1, quoted(name)
    )]
    TwoColumns { name: String, positions: [usize; 2] },

    #[error(
        "the filter on column {} compares it with the text {}, but that names a column too, and a filter \
         cannot compare two columns; put the value in quotes if it is text",
        quoted(column),
        quoted(value)
    )]
    FilterOfColumns { column: String, value: String },
    #[error(transparent)]
    Field(Box<FieldError>),
    #[error(transparent)]
    Doubtful(Box<DoubtfulRow>),
    /// The algorithm refused the query or a checkpoint.
    #[error(transparent)]
    Skyline(#[from] skyline_core::Error),
    /// A table could not give the records that were asked of it.
    #[error(transparent)]
    Records(BoxError),

    #[error("a count of ranks or rows must be at least 1")]
    ZeroCount,
    #[error(
        "a reverse skyline has no ranks, top rows, tolerance, rows that beat a row, or hypervolume, and takes no priority, weights, constraints or comparison"
    )]
    ChoiceInReverse,
    #[error("only the skyline itself can be watched, with no tolerance")]
    ChoiceInWatch,
    #[error(
        "rows are not compared by a column called {}, but by {}",
        quoted(name),
        listed(columns)
    )]
    NotCompared { name: String, columns: Vec<String> },
    #[error("column {} is given two values; give it one", quoted(column))]
    NamedTwice { column: String },
    /// `wanted` names what needs numbers, such as a tolerance or a hypervolume, and `found` is what
    /// the column holds.
    #[error(
        "{wanted} needs numbers, but column {} holds {found}; leave that column out of it",
        quoted(column)
    )]
    NotNumbers { column: String, wanted: &'static str, found: &'static str },
    #[error(
        "the tolerance of column {} is too small for its values; make it larger, or leave it out",
        quoted(column)
    )]
    ToleranceTooFine { column: String },
    #[error(
        "the tolerance of column {} must be a positive number; leave the column out to count every difference",
        quoted(column)
    )]
    ZeroTolerance { column: String },
    #[error("column {} holds {found}, so its slack or tolerance must be {wanted}", quoted(column))]
    UnlikeSlack { column: String, found: &'static str, wanted: &'static str },
    #[error("the weight of column {} must be a finite number, 0 or more", quoted(column))]
    Weight { column: String },
    #[error(
        "the categories of column {} are not one chain, so they have no scale to weigh; give that column the weight 0",
        quoted(column)
    )]
    WeightOfPartialOrder { column: String },
    #[error(
        "the old and the new values of column {} cannot be compared, since they differ in kind, unit or currency, or have too \
         many digits between them; write the column in one way on both sides",
        quoted(column)
    )]
    UnlikeSides { column: String },
    #[error("only whole skylines can be compared")]
    ChoiceInComparison,
    #[error("that row is not live")]
    NoRowThere,
    #[error(
        "only fronts of one query with no window, no key and no row to ask about can be merged, and only if they search at rest"
    )]
    CannotMerge,
    /// Two tables differ in the kind, the unit or the scale of a column.
    #[error("column {}: a value of the later table {problem}", quoted(column))]
    UnlikeTables { column: String, problem: Box<Problem> },
    #[error("no live row has that value in column {}", quoted(column))]
    NoSuchRow { column: String },
    #[error(
        "the reference has no value for column {}; give one for every compared column",
        quoted(column)
    )]
    NoReference { column: String },
    #[error("the reference of column {} {problem}", quoted(column))]
    Reference { column: String, problem: Box<Problem> },
    #[error(
        "a row is infinitely good in column {}, so the hypervolume is infinite; filter that row out",
        quoted(column)
    )]
    InfiniteVolume { column: String },
    #[error(
        "a running hypervolume counts every row so far, so it takes no window, expiry, key or tolerance"
    )]
    ShrinkingVolume,
    #[error(
        "the rows to measure against have none of the group {}; add some, or leave that group out",
        quoted(group)
    )]
    NoTargets { group: String },
    /// A hypervolume is too large, or would take too long.
    #[error(transparent)]
    Select(#[from] skyline_select::Error),
    #[error("the rows lack their values; set `keeps_values` in the `FrontSettings`")]
    NoValues,
}

/// A field that was refused, and where it is.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{place}, column {}: {} {problem}", quoted(column), quoted(value))]
#[non_exhaustive]
pub struct FieldError {
    /// Which table the field is from, as in [`Record::table`](crate::Record::table).
    pub table: usize,
    /// Where the field's record is in its table.
    pub place: Place,
    /// The name of the field's column, as the table spells it.
    pub column: String,
    /// The field as text.
    pub value: String,
    /// What is wrong with the field.
    pub problem: Problem,
}

impl Error {
    /// Which table holds the record that the error is about, if it is about one.
    pub fn table(&self) -> Option<usize> {
        match self {
            Self::Field(field) => Some(field.table),
            Self::Doubtful(row) => Some(row.table),
            _ => None,
        }
    }
}

impl From<FieldError> for Error {
    fn from(error: FieldError) -> Self {
        Self::Field(Box::new(error))
    }
}

fn listed(columns: &[String]) -> String {
    let first: Vec<String> = columns.iter().take(LISTED).map(quoted).collect();
    first.join(", ") + if columns.len() > LISTED { ", ..." } else { "" }
}
