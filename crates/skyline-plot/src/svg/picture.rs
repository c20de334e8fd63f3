//! All that a plot shows, and the frame that its axes lie in.

use std::cmp::Reverse;

use skyline_table::Status;

use super::axis::Axis;
use super::dot::Dot;
use super::legend::Legend;
use crate::scene::Scene;

/// The y coordinate of the top of the axes. `BOTTOM` is their other end.
pub(super) const TOP: f64 = 72.0;
pub(super) const BOTTOM: f64 = 452.0;

/// The blank space around everything.
pub(super) const MARGIN: f64 = 14.0;

pub(super) struct Picture<'a> {
    pub(super) scene: &'a Scene<'a>,
    pub(super) axes: Vec<Axis<'a>>,
    pub(super) legend: Legend<'a>,
    /// The rows of the answer, deepest rank first, so that the skyline is drawn on top.
    pub(super) picked: Vec<Dot<'a>>,
    /// How many rows should be in colour, of which some may not be drawn.
    pub(super) count: usize,
    pub(super) others: Vec<Dot<'a>>,
    /// How many rows lie beyond the axes.
    pub(super) beyond: usize,
}

/// The axes and the rows, drawn from the left edge.
pub(super) struct Chart {
    pub(super) svg: String,
    pub(super) width: f64,
    /// How many labels had no room.
    pub(super) unlabelled: usize,
}

/// The y coordinate of a position from 0 (bottom) to 1 (top) on a vertical axis.
pub(super) fn y_at(share: f64) -> f64 {
    BOTTOM - share * (BOTTOM - TOP)
}

impl<'a> Picture<'a> {
    pub(super) fn new(
        scene: &'a Scene<'a>,
        axes: Vec<Axis<'a>>,
        [mut picked, others]: [Vec<Dot<'a>>; 2],
        (count, beyond): (usize, usize),
    ) -> Self {
        picked.sort_by_key(|dot| {
            (Reverse(dot.rank), matches!(dot.role.status, Some((_, Status::Lost))))
        });
        let legend = Legend::new(&scene.intake.query().question().by, &picked);
        Self { scene, axes, legend, picked, count, others, beyond }
    }
}
