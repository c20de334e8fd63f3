//! Leaves out the marks that others would cover.

use std::collections::HashSet;

use super::axis::Axis;
use super::dot::Dot;

/// The most dots of a scatter, and the most lines of parallel coordinates, in colour or in grey.
const MOST_DOTS: usize = 2500;
const MOST_LINES: usize = 1000;

/// The cells along each axis of the finest grid. They are smaller than a pixel.
const FINEST_GRID: f64 = 1024.0;

pub(super) fn thinned<'a>(mut dots: Vec<Dot<'a>>, axes: &[Axis<'_>]) -> Vec<Dot<'a>> {
    let [x, y] = axes else { return evenly(dots, axes.len()) };
    let mut cells = FINEST_GRID;
    while dots.len() > MOST_DOTS {
        let (mut taken, cell) =
            (HashSet::new(), |axis: &Axis<'_>, value| (axis.share(value) * cells) as u32);
        // A lost row must not vanish under a matched one, nor the skyline under a deeper rank.
        dots.retain(|dot| {
            let kind = (dot.role.status, dot.role.is_sought, dot.row.is_on_skyline);
            taken.insert((cell(x, dot.row.values[0]), cell(y, dot.row.values[1]), kind))
        });
        cells *= 0.75;
    }
    dots
}

/// Every Nth line, and those with each column's extremes.
fn evenly(dots: Vec<Dot<'_>>, width: usize) -> Vec<Dot<'_>> {
    let mut extremes = HashSet::new();
    for column in 0..width {
        let order =
            |a: &&Dot<'_>, b: &&Dot<'_>| a.row.values[column].total_cmp(&b.row.values[column]);
        extremes.extend(
            [dots.iter().min_by(order), dots.iter().max_by(order)]
                .into_iter()
                .flatten()
                .map(|it| it.number),
        );
    }
    let step = dots.len().div_ceil(MOST_LINES);
    let is_kept = |(at, dot): &(usize, Dot<'_>)| {
        at % step == 0 || dot.role.is_sought || extremes.contains(&dot.number)
    };
    dots.into_iter().enumerate().filter(is_kept).map(|(_, dot)| dot).collect()
}
