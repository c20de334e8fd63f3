//! What comes of decoding some records.

use crate::batch::Rows;
use crate::problem::Problem;

/// What is wrong, and in which of the query's columns.
#[derive(Debug)]
pub(crate) struct Fault(pub(crate) usize, pub(crate) Problem);

pub(crate) fn in_column(column: usize) -> impl Fn(Problem) -> Fault {
    move |problem| Fault(column, problem)
}

/// The rows of some records, and how many of the records gave none.
#[derive(Debug, Default)]
pub(crate) struct Decoded {
    pub(crate) rows: Rows,
    pub(crate) skipped: Omitted,
    pub(crate) dropped: Omitted,
    pub(crate) bad: Omitted,
    pub(crate) filtered: u64,
    /// How late the latest of the dropped rows came.
    pub(crate) most_late: u64,
}

/// The records that one rule has left out.
#[derive(Debug, Default)]
pub(crate) struct Omitted {
    pub(crate) count: u64,
    /// The number of the first, and what was wrong with it.
    pub(crate) first: Option<(usize, Fault)>,
}

impl Omitted {
    #[inline]
    pub(crate) fn add(&mut self, record: usize, fault: Fault) {
        self.count += 1;
        self.first.get_or_insert((record, fault));
    }
}
