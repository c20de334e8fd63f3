//! A figure as SVG, which is zoomed to the skyline and has a bounded number of marks.

mod axis;
mod dot;
mod layout;
mod legend;
mod parallel;
mod picture;
mod scatter;
mod shapes;
mod thinning;

use skyline_table::{Pick, Side, Status};

use crate::figure::Figure;
use axis::Axis;
use dot::Dot;
use picture::Picture;

/// The most columns in a tooltip, and the width in pixels to which each line is cut.
const TOOLTIP: (usize, f64) = (40, 600.0);

impl Figure<'_> {
    /// The figure as SVG, with labels and tooltips.
    pub fn svg(&self) -> String {
        let (scene, query) = (&self.scene, self.scene.intake.query());
        let dots = Vec::from_iter(
            (0..scene.members.len()).map(|it| Dot::new(it, &scene.members[it], scene.roles[it])),
        );
        let shows_ranks = matches!(query.question().pick, Pick::Layers(_));
        let is_in_focus = |dot: &&Dot<'_>| {
            dot.row.is_on_skyline || dot.role.is_sought || (dot.role.is_picked && !shows_ranks)
        };
        let axis = |column: usize| {
            let (value, is_logarithmic) = (
                |dot: &Dot<'_>| dot.row.values[column],
                scene.columns.logarithmic.contains(&column),
            );
            let focus = dots.iter().filter(is_in_focus).map(value).collect();
            Axis::new(scene.intake, column, is_logarithmic, focus, dots.iter().map(value).collect())
        };
        let axes = Vec::from_iter((0..query.relation().width()).map(axis));
        let count = dots.iter().filter(|dot| dot.is_coloured()).count() + scene.words.undrawn;
        let (seen, beyond): (Vec<_>, Vec<_>) = dots.into_iter().partition(|dot| {
            axes.iter().zip(&dot.row.values).all(|(axis, &value)| axis.holds(value))
        });
        let (picked, others) = seen.into_iter().partition(Dot::is_coloured);
        let [picked, others] = [picked, others].map(|dots| {
            thinning::thinned(dots, &axes).into_iter().map(|dot| self.described(dot)).collect()
        });
        Picture::new(scene, axes, [picked, others], (count, beyond.len())).to_string()
    }

    fn described<'a>(&self, mut dot: Dot<'a>) -> Dot<'a> {
        let lines =
            self.texts.iter().map(|column| format!("{}: {}", column.name, column.rows[dot.number]));
        dot.tooltip.extend(
            dot.role.status.map(|(side, status)| format!("{}, {status}", Side::NAMES[side])),
        );
        dot.tooltip.extend(dot.row.rank.map(|rank| format!("rank {rank}")));
        dot.tooltip.extend(lines.take(TOOLTIP.0).map(|line| shapes::shortened(&line, TOOLTIP.1)));
        let is_named = match dot.role.status {
            Some((_, status)) => matches!(status, Status::Lost | Status::Gained),
            None => {
                dot.rank == 1 || matches!(self.scene.intake.query().question().pick, Pick::Top(_))
            }
        };
        let label = self.scene.columns.label.filter(|_| is_named);
        dot.label = label.map(|column| self.texts[column].rows[dot.number].trim().into());
        dot
    }
}
