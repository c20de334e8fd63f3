//! One row of a plot.

use skyline_table::{Member, Status};

use crate::svg;

const WIDEST_LABEL: f64 = 200.0;

/// A row that is drawn, as a dot or as a line.
pub(crate) struct Dot<'a> {
    pub(crate) row: &'a Member,
    pub(crate) rank: u32,
    /// Whether this is the row that [`Pick::Why`](skyline_table::Pick::Why) asks about.
    pub(crate) is_sought: bool,
    /// In a comparison, the number of the row's side, and its status.
    pub(crate) status: Option<(usize, Status)>,
    pub(crate) label: Option<String>,
    pub(crate) tooltip: Vec<String>,
}

impl<'a> Dot<'a> {
    pub(crate) fn new(row: &'a Member) -> Self {
        Self {
            row,
            rank: row.rank.unwrap_or(1),
            is_sought: false,
            status: None,
            label: None,
            tooltip: Vec::new(),
        }
    }

    pub(crate) fn short_label(&self) -> Option<String> {
        self.label.as_deref().map(|label| svg::shortened(label, WIDEST_LABEL))
    }
}
