//! One row of a plot.

use skyline_table::Member;

use super::svg;

const WIDEST_LABEL: f64 = 200.0;

/// A row that is drawn, as a dot or as a line.
pub(super) struct Dot<'a> {
    pub(super) row: &'a Member,
    pub(super) rank: u32,
    /// Whether this is the row that [`Pick::Why`](skyline_table::Pick::Why) asks about.
    pub(super) is_sought: bool,
    pub(super) label: Option<String>,
    pub(super) tooltip: Vec<String>,
}

impl<'a> Dot<'a> {
    pub(super) fn new(row: &'a Member) -> Self {
        Self {
            row,
            rank: row.rank.unwrap_or(1),
            is_sought: false,
            label: None,
            tooltip: Vec::new(),
        }
    }

    pub(super) fn short_label(&self) -> Option<String> {
        self.label.as_deref().map(|label| svg::shortened(label, WIDEST_LABEL))
    }
}
