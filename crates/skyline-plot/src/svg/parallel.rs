//! Any number of columns as parallel coordinates: a row is a line across one axis for each column.

use std::fmt;

use super::dot::Dot;
use super::legend::COLOURS;
use super::picture::{BOTTOM, Chart, MARGIN, Picture, TOP, y_at};
use super::shapes::{self, Colour, LINE, Style};

/// The least width that the axes span together. `SPACING` is the least gap between two axes.
const SPAN: f64 = 560.0;
const SPACING: f64 = 140.0;

/// The room between the last axis and the labels.
const LEADER: f64 = 36.0;

const AXIS: Style = Style::plain(0x222222, (1.0, 1.0));

/// If there are more lines than [`COLOURS`], they are coloured along this gradient, from the top of
/// the first axis down.
const GRADIENT: [u32; 5] = [0x440154, 0x0072b2, 0x009e73, 0xe69f00, 0xc01c28];

pub(super) fn draw(picture: &Picture<'_>) -> Result<Chart, fmt::Error> {
    let (axes, mut svg) = (&picture.axes, String::new());
    let spacing = (SPAN / (axes.len() as f64 - 1.0).max(1.0)).max(SPACING);
    // Neighbours' titles lie on different lines, so each has the room of two axes.
    let titles: Vec<String> = axes.iter().map(|axis| axis.title(2.0 * spacing - MARGIN)).collect();
    let ticks = axes[0].ticks(8).into_iter().map(|tick| shapes::width_of(&tick.1) + 9.0);
    let left = MARGIN + ticks.fold(shapes::width_of(&titles[0]) / 2.0, f64::max);
    let x_at = |column: usize| left + column as f64 * spacing;
    // Every axis has its better end at the top, so lines cross only where rows trade one thing for
    // another.
    let y_on = |column: usize, share: f64| {
        y_at(if axes[column].worse_end() == Some(1.0) { 1.0 - share } else { share })
    };
    let point = |dot: &Dot<'_>, column: usize| {
        (x_at(column), y_on(column, axes[column].share(dot.row.values[column])))
    };
    // Each line starts with a short stub, so that a row is visible even if there is only one axis.
    let path = |dot| {
        [(left - 6.0, point(dot, 0).1)]
            .into_iter()
            .chain((0..axes.len()).map(move |column| point(dot, column)))
    };

    let other =
        Style::plain(0x999999, (1.0, (20.0 / picture.others.len() as f64).clamp(0.03, 0.35)));
    picture
        .others
        .iter()
        .try_for_each(|dot| shapes::line(&mut svg, path(dot), other, &dot.tooltip))?;
    let styles = styles(picture, |dot| point(dot, 0).1);
    for (dot, &style) in picture.picked.iter().zip(&styles) {
        shapes::line(&mut svg, path(dot), style, &dot.tooltip)?;
    }
    for (column, (axis, title)) in axes.iter().zip(&titles).enumerate() {
        let x = x_at(column);
        shapes::line(&mut svg, [(x, TOP), (x, BOTTOM)], AXIS, &[])?;
        shapes::text(&mut svg, (x, BOTTOM + 18.0 + (column % 2) as f64 * 20.0), "middle", title)?;
        for (share, label) in axis.ticks(8) {
            let label = if column == 0 { label } else { shapes::shortened(&label, spacing - 12.0) };
            shapes::text(&mut svg, (x - 9.0, y_on(column, share)), "end", &label)?;
        }
    }

    let last = axes.len() - 1;
    let labelled = picture.picked.iter().zip(styles);
    let mut labels: Vec<_> = labelled
        .filter_map(|(dot, style)| Some((point(dot, last), dot.short_label()?, style)))
        .collect();
    labels.sort_by(|a, b| a.0.1.total_cmp(&b.0.1));
    let most = ((BOTTOM - TOP) / LINE) as usize;
    let shown: Vec<_> = labels.iter().step_by(labels.len().div_ceil(most).max(1)).collect();
    let (mut right, mut y) = (x_at(last) + shapes::width_of(&titles[last]) / 2.0, TOP - LINE);
    for (number, (end, label, style)) in shown.iter().enumerate() {
        // A label lies level with its line, unless those above or below need the room.
        y = end.1.max(y + LINE).min(BOTTOM - (shown.len() - 1 - number) as f64 * LINE);
        shapes::line(
            &mut svg,
            [*end, (end.0 + LEADER - 4.0, y)],
            Style { stroke: (1.0, 1.0), ..*style },
            &[],
        )?;
        shapes::text(&mut svg, (end.0 + LEADER, y), "start", label)?;
        right = right.max(end.0 + LEADER + shapes::width_of(label));
    }
    Ok(Chart { svg, width: right + MARGIN, unlabelled: labels.len() - shown.len() })
}

/// The style of each picked row's line. Unless colours stand for groups or ranks, each line has its
/// own colour, so that the eye can follow it.
fn styles(picture: &Picture<'_>, start: impl Fn(&Dot<'_>) -> f64) -> Vec<Style> {
    let (dots, count) = (&picture.picked, picture.picked.len());
    let stroke = match count {
        ..=12 => (2.2, 0.95),
        13..=100 => (1.4, 0.8),
        _ => (1.0, (150.0 / count as f64).clamp(0.25, 0.6)),
    };
    let mut styles: Vec<Style> =
        dots.iter().map(|dot| Style { stroke, ..picture.legend.style(dot) }).collect();
    if picture.legend.is_empty() {
        let mut from_the_top = Vec::from_iter(0..count);
        from_the_top.sort_by(|&a, &b| start(&dots[a]).total_cmp(&start(&dots[b])));
        for (turn, line) in from_the_top.into_iter().enumerate() {
            let place = (turn * (GRADIENT.len() - 1)) as f64 / count as f64;
            let [from, to] = [0, 1].map(|step| Colour(GRADIENT[place as usize + step]));
            styles[line].colour = if count <= COLOURS.len() {
                Colour(COLOURS[turn])
            } else {
                from.towards(to, place.fract())
            };
        }
    }
    styles
}
