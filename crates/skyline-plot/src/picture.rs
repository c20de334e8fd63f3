//! All that a plot shows, and the frame that its axes lie in.

use std::cmp::Reverse;

use skyline_table::{Query, Status};

use crate::axis::Axis;
use crate::dot::Dot;
use crate::legend::Legend;

/// The y coordinate of the top of the axes. `BOTTOM` is their other end.
pub(crate) const TOP: f64 = 72.0;
pub(crate) const BOTTOM: f64 = 452.0;

/// The blank space around everything.
pub(crate) const MARGIN: f64 = 14.0;

pub(crate) struct Picture<'a> {
    pub(crate) query: &'a Query,
    pub(crate) axes: Vec<Axis<'a>>,
    pub(crate) legend: Legend<'a>,
    /// The rows of the answer, deepest rank first, so that the skyline is drawn on top.
    pub(crate) picked: Vec<Dot<'a>>,
    /// How many rows were picked, of which some may not be drawn.
    pub(crate) count: usize,
    pub(crate) others: Vec<Dot<'a>>,
}

/// The axes and the rows, drawn from the left edge.
pub(crate) struct Chart {
    pub(crate) svg: String,
    pub(crate) width: f64,
    /// How many labels had no room.
    pub(crate) unlabelled: usize,
}

/// The y coordinate of a position from 0 (bottom) to 1 (top) on a vertical axis.
pub(crate) fn y_at(share: f64) -> f64 {
    BOTTOM - share * (BOTTOM - TOP)
}

impl<'a> Picture<'a> {
    pub(crate) fn new(
        query: &'a Query,
        axes: Vec<Axis<'a>>,
        count: usize,
        mut picked: Vec<Dot<'a>>,
        others: Vec<Dot<'a>>,
    ) -> Self {
        picked
            .sort_by_key(|dot| (Reverse(dot.rank), matches!(dot.status, Some((_, Status::Lost)))));
        let legend = Legend::new(&query.question().by, &picked);
        Self { query, axes, legend, picked, count, others }
    }
}
