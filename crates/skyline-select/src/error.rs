//! Why a choice or an indicator is refused.

use skyline_engine::{Column, Relation};

/// A choice or an indicator was refused. Rows and columns count from 0.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant is explained by its message")]
pub enum Error {
    #[error(
        "there are {expected} columns, but {found} tolerances, weights or reference values; give one for each"
    )]
    #[non_exhaustive]
    Width { expected: usize, found: usize },
    #[error(
        "column {column} holds categories, which have no distances; leave it out, or make it numbers"
    )]
    #[non_exhaustive]
    Categories { column: usize },

    #[error("the tolerance of column {column} must be positive and finite")]
    #[non_exhaustive]
    Tolerance { column: usize },
    #[error(
        "row {row} is not positive in column {column}, as a relative tolerance needs; use an absolute one"
    )]
    #[non_exhaustive]
    NotPositive { row: usize, column: usize },
    #[error(
        "the tolerance of column {column} is too small for f64 to tell row {row} from the next box; make the column exact"
    )]
    #[non_exhaustive]
    TooFine { row: usize, column: usize },

    #[error("there is no column {column}; columns count from 0")]
    #[non_exhaustive]
    NoSuchColumn { column: usize },
    #[error("the slack of column {column} must be finite, and 0 or more")]
    #[non_exhaustive]
    Slack { column: usize },
    #[error("the weight of column {column} must be finite, and 0 or more")]
    #[non_exhaustive]
    Weight { column: usize },
    #[error("there are {expected} rows, but {found} violations; give one for each")]
    #[non_exhaustive]
    ViolationCount { expected: usize, found: usize },
    #[error(
        "the violation of row {row} must be 0 or more; `violation` gives it from the row's constraints"
    )]
    #[non_exhaustive]
    Violation { row: usize },

    #[error("the reference must be finite in column {column}")]
    #[non_exhaustive]
    Reference { column: usize },
    #[error(
        "row {row} is infinitely good in column {column}, so the hypervolume is infinite; leave the row out"
    )]
    #[non_exhaustive]
    InfiniteVolume { row: usize, column: usize },
    #[error("the hypervolume is too large for a 64-bit float; scale the columns down")]
    Overflow,
    #[error(
        "the skyline has {rows} distinct rows within the reference, but with {columns} columns exact hypervolume \
         takes at most {limit}, since its time grows exponentially; use fewer columns or rows"
    )]
    #[non_exhaustive]
    TooManyRows { rows: usize, columns: usize, limit: usize },
    #[error("an estimate needs at least one sample")]
    NoSamples,
    #[error(transparent)]
    Row(#[from] skyline_engine::Error),

    #[error("there are no rows to measure distances from; give at least one")]
    NoTargets,
    #[error("the two sets of rows have different columns; give both the same")]
    OtherColumns,
}

impl Error {
    /// Whether the rows are too many for an exact answer, so that only
    /// [`estimate_hypervolume`](crate::estimate_hypervolume) will take them.
    pub fn is_past_the_limit(&self) -> bool {
        matches!(self, Self::TooManyRows { .. })
    }
}

pub(crate) fn check_numbers(relation: &Relation) -> Result<(), Error> {
    match relation.columns().iter().position(|column| matches!(column, Column::Order(_))) {
        Some(column) => Err(Error::Categories { column }),
        None => Ok(()),
    }
}

pub(crate) fn check_width(expected: usize, found: usize) -> Result<(), Error> {
    if expected == found { Ok(()) } else { Err(Error::Width { expected, found }) }
}
