//! Two columns as a scatter plot, with the staircase that bounds the region that the skyline beats.

use std::collections::BTreeMap;
use std::fmt;

use skyline_table::Pick;

use super::dot::Dot;
use super::legend::SIDES;
use super::picture::{BOTTOM, Chart, MARGIN, Picture, TOP, y_at};
use super::shapes::{self, LINE, Point, Style};

const WIDTH: f64 = 620.0;
const GRID: Style = Style::plain(0x000000, (1.0, 0.08));
const LEADER: Style = Style::plain(0x000000, (0.8, 0.5));
const OTHER: Style = Style::plain(0xbbbbbb, (1.0, 1.0));

/// More labels than this never fit, so a longer list is thinned before any label is placed.
const MOST_LABELS: usize = 300;

/// More staircases than this make a mesh.
const MOST_STAIRCASES: usize = 12;

/// A label this near its dot needs no line to it.
const TOUCHING: f64 = 4.5;

pub(super) fn draw(picture: &Picture<'_>) -> Result<Chart, fmt::Error> {
    let (x, y, mut svg) = (&picture.axes[0], &picture.axes[1], String::new());
    let (y_ticks, x_ticks) = (y.ticks(8), x.ticks_across(WIDTH));
    let widest = |ticks: &[(f64, String)]| {
        ticks.iter().map(|tick| shapes::width_of(&tick.1)).fold(0.0, f64::max)
    };
    let left = MARGIN + (widest(&y_ticks) + 8.0).max(widest(&x_ticks) / 2.0);
    let width = left + WIDTH + MARGIN + widest(&x_ticks) / 2.0;
    let x_at = |share: f64| left + share * WIDTH;
    for (share, label) in x_ticks {
        shapes::line(&mut svg, [(x_at(share), TOP), (x_at(share), BOTTOM)], GRID, &[])?;
        shapes::text(&mut svg, (x_at(share), BOTTOM + 14.0), "middle", &label)?;
    }
    for (share, label) in y_ticks {
        shapes::line(&mut svg, [(left, y_at(share)), (left + WIDTH, y_at(share))], GRID, &[])?;
        shapes::text(&mut svg, (left - 8.0, y_at(share)), "end", &label)?;
    }
    shapes::text(&mut svg, (x_at(0.5), BOTTOM + 40.0), "middle", &x.title(WIDTH))?;
    shapes::text(&mut svg, (MARGIN, TOP - 20.0), "start", &y.title(WIDTH))?;

    let place =
        |dot: &Dot<'_>| (x_at(x.share(dot.row.values[0])), y_at(y.share(dot.row.values[1])));
    picture
        .others
        .iter()
        .try_for_each(|dot| shapes::dot(&mut svg, place(dot), 1.8, OTHER, &dot.tooltip))?;
    let is_whole_skyline =
        matches!(picture.scene.intake.query().question().pick, Pick::Skyline | Pick::Layers(_));
    if let Some(worst) = x.worse_end().zip(y.worse_end()).filter(|_| is_whole_skyline) {
        let mut groups = BTreeMap::<_, Vec<&Dot<'_>>>::new();
        let skyline = picture.picked.iter().filter(|dot| dot.rank == 1);
        skyline.for_each(|dot| {
            groups.entry((dot.role.status.map(|it| it.0), &dot.row.group)).or_default().push(dot)
        });
        let is_legible = groups.len() <= MOST_STAIRCASES;
        for ((side, _), dots) in groups.into_iter().filter(|_| is_legible) {
            let steps =
                steps(dots.iter().map(|dot| place(dot)).collect(), (x_at(worst.0), y_at(worst.1)));
            shapes::line(
                &mut svg,
                steps,
                Style {
                    stroke: (1.3, 0.7),
                    ..side.map_or_else(|| picture.legend.style(dots[0]), |it| SIDES[it])
                },
                &[],
            )?;
        }
    }
    for dot in &picture.picked {
        // An old row must show from under a new one that matches it.
        let radius = if matches!(dot.role.status, Some((0, _))) { 6.0 } else { 3.5 };
        shapes::dot(&mut svg, place(dot), radius, picture.legend.style(dot), &dot.tooltip)?;
    }

    let labels: Vec<_> =
        picture.picked.iter().filter_map(|dot| Some((place(dot), dot.short_label()?))).collect();
    let (edges, dots) =
        (((left, TOP - 10.0), (width, BOTTOM + 6.0)), labels.iter().map(|label| label.0).collect());
    let mut room = Room { edges, dots, taken: Vec::new() };
    let better =
        (1.0 - 2.0 * x.worse_end().unwrap_or(0.0), 2.0 * y.worse_end().unwrap_or(0.0) - 1.0);
    let mut unlabelled = labels.len();
    for (dot, label) in labels.iter().step_by(labels.len() / MOST_LABELS + 1) {
        let Some((middle, leader)) = room.take(*dot, shapes::width_of(label), better) else {
            continue;
        };
        leader.into_iter().try_for_each(|end| shapes::line(&mut svg, [*dot, end], LEADER, &[]))?;
        shapes::text(&mut svg, middle, "middle", label)?;
        unlabelled -= 1;
    }
    Ok(Chart { svg, width, unlabelled })
}

/// The corners of the staircase that bounds the region that `points` beat, from the best x to the
/// worst.
fn steps(mut points: Vec<Point>, worst: Point) -> Vec<Point> {
    points.sort_by(|a, b| (b.0 - worst.0).abs().total_cmp(&(a.0 - worst.0).abs()));
    let levels = [worst.1].into_iter().chain(points.iter().map(|point| point.1));
    let steps = points.iter().zip(levels).flat_map(|(&point, before)| [(point.0, before), point]);
    steps.chain(points.last().map(|last| (worst.0, last.1))).collect()
}

/// The top left corner and the bottom right one.
type Rectangle = (Point, Point);

/// Where labels can still go.
struct Room {
    edges: Rectangle,
    dots: Vec<Point>,
    taken: Vec<Rectangle>,
}

impl Room {
    /// Finds the nearest free place for a dot's label. Returns the label's centre and, unless the
    /// label touches the dot, the end of a leader line to it. The `better` direction is tried
    /// first, since neither the staircase nor another dot lies there.
    fn take(&mut self, dot: Point, width: f64, better: Point) -> Option<(Point, Option<Point>)> {
        let diagonals = [(1.0, 1.0), (-1.0, -1.0), (1.0, -1.0), (-1.0, 1.0)];
        let directions = [diagonals, [(1.0, 0.0), (0.0, 1.0), (-1.0, 0.0), (0.0, -1.0)]].concat();
        let (half, (low, high)) = ((width / 2.0, LINE / 2.0), self.edges);
        let turned = |gap| {
            directions.iter().map(move |&(across, down)| (gap, across * better.0, down * better.1))
        };
        for (gap, across, down) in [TOUCHING, 16.0, 30.0].into_iter().flat_map(turned) {
            let near = (dot.0 + across * gap, dot.1 + down * gap);
            let middle = (near.0 + across * half.0, near.1 + down * half.1);
            let (from, to) =
                ((middle.0 - half.0, middle.1 - half.1), (middle.0 + half.0, middle.1 + half.1));
            let overlaps = |(start, end): &Rectangle| {
                from.0 < end.0 && start.0 < to.0 && from.1 < end.1 && start.1 < to.1
            };
            let distance =
                |&(x, y): &Point| (x - x.clamp(from.0, to.0)).hypot(y - y.clamp(from.1, to.1));
            // With no leader line, a label must be clearly nearer to its own dot than to any other.
            let clearance = if gap > TOUCHING { 0.0 } else { distance(&dot) } + 4.0;
            if low.0 <= from.0
                && low.1 <= from.1
                && to.0 <= high.0
                && to.1 <= high.1
                && !self.taken.iter().any(overlaps)
                && self.dots.iter().all(|other| *other == dot || distance(other) >= clearance)
            {
                self.taken.push((from, to));
                return Some((middle, (gap > TOUCHING).then_some(near)));
            }
        }
        None
    }
}
