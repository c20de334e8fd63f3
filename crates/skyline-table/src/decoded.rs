//! The result of decoding a range of records.

use crate::counts::Counts;
use crate::problem::Problem;
use crate::rows::Rows;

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
    pub(crate) counts: Counts,
    /// The first record that each rule left out, and what was wrong with it.
    pub(crate) skipped: Option<(usize, Fault)>,
    pub(crate) dropped: Option<(usize, Fault)>,
    pub(crate) bad: Option<(usize, Fault)>,
    /// The first row whose time the gate could not judge yet. It waits, and so do the rows after it.
    pub(crate) first_waiting: Option<usize>,
}

impl Decoded {
    pub(crate) fn skip(&mut self, record: usize, fault: Fault) {
        self.counts.skipped += 1;
        self.skipped.get_or_insert((record, fault));
    }

    pub(crate) fn drop(&mut self, record: usize, fault: Fault, is_stray: bool) {
        self.counts.dropped += 1;
        self.counts.strays += u64::from(is_stray);
        self.dropped.get_or_insert((record, fault));
    }
}
