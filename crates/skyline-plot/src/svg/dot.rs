//! One row of a plot.

use skyline_table::Member;

use super::shapes;
use crate::scene::Role;

const WIDEST_LABEL: f64 = 200.0;

/// A row that is drawn, as a dot or as a line.
pub(super) struct Dot<'a> {
    /// The row's position in the scene.
    pub(super) number: usize,
    pub(super) row: &'a Member,
    pub(super) role: Role,
    pub(super) rank: u32,
    pub(super) label: Option<String>,
    pub(super) tooltip: Vec<String>,
}

impl<'a> Dot<'a> {
    pub(super) fn new(number: usize, row: &'a Member, role: Role) -> Self {
        Self { number, row, role, rank: row.rank.unwrap_or(1), label: None, tooltip: Vec::new() }
    }

    /// Whether the row is drawn in colour, and not in grey.
    pub(super) fn is_coloured(&self) -> bool {
        self.role.is_picked || self.role.is_sought
    }

    pub(super) fn short_label(&self) -> Option<String> {
        self.label.as_deref().map(|label| shapes::shortened(label, WIDEST_LABEL))
    }
}
