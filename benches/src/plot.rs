//! Time and memory against window and dimension, on log axes.

use std::collections::BTreeMap;

use anyhow::Result;
use plotters::prelude::*;

use crate::columns::Unit;
use crate::outcome::Outcome;
use crate::workload::Workload;

/// The palette of Okabe and Ito, which colour-blind readers can tell apart.
const COLOURS: [RGBColor; 8] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
    RGBColor(0, 0, 0),
    RGBColor(150, 150, 150),
];

#[derive(Clone, Copy)]
enum Axis {
    Window,
    Dimension,
}

impl Axis {
    fn name(self) -> &'static str {
        match self {
            Self::Window => "window",
            Self::Dimension => "dimension",
        }
    }

    /// Where a workload lies on the axis, and what it shares with the others in its plot.
    fn place(self, workload: &Workload) -> Option<(f64, String)> {
        let (name, width) = (workload.family(), workload.relation.width());
        Some(match (self, &workload.length) {
            (Self::Window, _) => (workload.window_rows()? as f64, format!("{name}, d={width}")),
            (Self::Dimension, Some(length)) => (width as f64, format!("{name}, window {length}")),
            (Self::Dimension, None) => (width as f64, name),
        })
    }
}

/// The points of each algorithm, by its number in the legend.
type Lines = BTreeMap<usize, Vec<(f64, f64)>>;

pub(crate) struct Section {
    pub(crate) title: String,
    /// Each plot's caption and SVG. Only the caption holds text from a user.
    pub(crate) plots: Vec<(String, String)>,
}

/// The algorithms, with their colours in CSS.
pub(crate) fn legend(outcomes: &[Outcome]) -> Vec<(&str, String)> {
    let mut names: Vec<&str> = Vec::new();
    for outcome in outcomes {
        if !names.contains(&&*outcome.job.algo) {
            names.push(&outcome.job.algo);
        }
    }
    let colours = COLOURS.iter().cycle().map(|RGBColor(r, g, b)| format!("rgb({r},{g},{b})"));
    names.into_iter().zip(colours).collect()
}

/// A plot is drawn only where some line has two points.
pub(crate) fn sections(outcomes: &[Outcome]) -> Result<Vec<Section>> {
    let mut sections = Vec::new();
    for (quantity, metric, unit) in
        [("Time a row", "ns_per_row", Unit::Nanoseconds), ("Peak heap", "heap_bytes", Unit::Bytes)]
    {
        for axis in [Axis::Window, Axis::Dimension] {
            let mut plots = Vec::new();
            for (caption, lines) in gather(outcomes, metric, axis) {
                if lines.values().any(|points| points.iter().any(|point| point.0 != points[0].0)) {
                    plots.push((caption, draw(&lines, axis, unit)?));
                }
            }
            if !plots.is_empty() {
                sections
                    .push(Section { title: format!("{quantity} against {}", axis.name()), plots });
            }
        }
    }
    Ok(sections)
}

fn gather(outcomes: &[Outcome], metric: &str, axis: Axis) -> BTreeMap<String, Lines> {
    let (legend, mut plots) = (legend(outcomes), BTreeMap::<String, Lines>::new());
    for outcome in outcomes {
        if let Some(y) = outcome.figures.get(metric).filter(|&y| y > 0.0)
            && let Some((x, caption)) = axis.place(&outcome.job.workload)
            && let Some(number) = legend.iter().position(|(name, _)| *name == outcome.job.algo)
        {
            let points = plots.entry(caption).or_default().entry(number).or_default();
            points.insert(points.partition_point(|point| point.0 < x), (x, y));
        }
    }
    plots
}

fn draw(lines: &Lines, axis: Axis, unit: Unit) -> Result<String> {
    let points = || lines.values().flatten();
    let mut xs: Vec<f64> = points().map(|point| point.0).collect();
    xs.sort_by(f64::total_cmp);
    xs.dedup();
    let decades = || points().map(|point| point.1.log10());
    let (bottom, top) = (
        decades().fold(f64::MAX, f64::min).floor(),
        decades().fold(f64::MIN, f64::max).floor() + 1.0,
    );

    let mut svg = String::new();
    {
        let area = SVGBackend::with_string(&mut svg, (380, 270)).into_drawing_area();
        let x_range = (xs[0] / 1.15..xs[xs.len() - 1] * 1.15).log_scale().with_key_points(xs);
        let mut chart = ChartBuilder::on(&area)
            .margin(10)
            .margin_right(30)
            .x_label_area_size(38)
            .y_label_area_size(62)
            .build_cartesian_2d(x_range, (10f64.powf(bottom)..10f64.powf(top)).log_scale())?;
        chart
            .configure_mesh()
            .light_line_style(TRANSPARENT)
            .bold_line_style(BLACK.mix(0.1))
            .label_style(("sans-serif", 14))
            .x_desc(axis.name())
            .x_label_formatter(&|&x| Unit::Count.show(x))
            .y_label_formatter(&|&y| unit.show(y).replace(".00 ", " ").replace(".0 ", " "))
            .draw()?;
        for (number, points) in lines {
            let style = COLOURS[number % COLOURS.len()].filled().stroke_width(2);
            chart.draw_series(LineSeries::new(points.iter().copied(), style).point_size(3))?;
        }
        area.present()?;
    }
    Ok(svg)
}
