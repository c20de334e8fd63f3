//! The result of decoding a range of records.

use crate::batch::Rows;
use crate::problem::Problem;

/// The index of one of the query's columns, and the problem with a record's field there.
#[derive(Debug)]
pub(crate) struct Fault(pub(crate) usize, pub(crate) Problem);

pub(crate) fn in_column(column: usize) -> impl Fn(Problem) -> Fault {
    move |problem| Fault(column, problem)
}

/// The rows decoded from a range of records, and counts of the records that were left out.
#[derive(Debug, Default)]
pub(crate) struct Decoded {
    pub(crate) rows: Rows,
    pub(crate) skipped: Omitted,
    pub(crate) dropped: Omitted,
    /// How many of the `dropped` records had a stray time.
    pub(crate) strays: u64,
    pub(crate) bad: Omitted,
    pub(crate) filtered: u64,
    /// How many of the `filtered` records failed only because a cell was missing.
    pub(crate) blanks_filtered: u64,
    /// The first row whose time the gate could not judge yet. It waits, and so do the rows after it.
    pub(crate) first_waiting: Option<usize>,
    /// The greatest lateness of any dropped row, in nanoseconds.
    pub(crate) most_late: u64,
}

/// The records that one rule has left out.
#[derive(Debug, Default)]
pub(crate) struct Omitted {
    pub(crate) count: u64,
    /// The index of the first record left out, and what was wrong with it.
    pub(crate) first: Option<(usize, Fault)>,
}

impl Omitted {
    #[inline]
    pub(crate) fn add(&mut self, record: usize, fault: Fault) {
        self.count += 1;
        self.first.get_or_insert((record, fault));
    }
}
