//! Plots each measure against the window, the dimension or a setting.

mod axis;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::ops::Range;

use anyhow::Result;
use html_escape::encode_safe as escape;
use plotters::prelude::*;
use plotters::style::Color;

use crate::columns::{Column, Unit};
use crate::outcome::Outcome;
use crate::summary::algorithms;
use axis::{Axis, Place, Tick};

/// The width and the height of one plot, in pixels.
const SIZE: (u32, u32) = (380, 270);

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

/// Past the palette, hues go round by the golden angle and so never repeat.
fn colour(number: usize) -> RGBColor {
    COLOURS.get(number).copied().unwrap_or_else(|| {
        let (hue, lightness) = ((number as f64 * 0.381_966 + 0.7).fract(), [0.3, 0.55][number % 2]);
        let (red, green, blue) = HSLColor(hue, 0.8, lightness).rgb();
        RGBColor(red, green, blue)
    })
}

#[derive(Clone, Copy)]
struct Point {
    x: f64,
    y: f64,
    /// The least and the greatest `y` over the seeds.
    range: (f64, f64),
}

/// The points of each algorithm, by its number in the report.
type Lines = BTreeMap<usize, Vec<Point>>;

/// Plots that share their axes.
pub(crate) struct Section {
    pub(crate) title: String,
    /// The algorithms that are drawn, with their colours in CSS.
    pub(crate) legend: Vec<(String, String)>,
    /// Each plot's caption and SVG.
    pub(crate) plots: Vec<(String, String)>,
}

impl Section {
    /// The whole section as one picture: the title, the plots three abreast, and the legend on
    /// their right.
    pub(crate) fn to_svg(&self, title: &str) -> Result<String> {
        const LINE: usize = 24;
        let (cell_width, cell_height) = (SIZE.0 as usize, SIZE.1 as usize + LINE);
        let legend_left = cell_width * self.plots.len().min(3);
        let longest_name = self.legend.iter().map(|(name, _)| name.len()).max().unwrap_or(0);
        let width = legend_left + 2 * LINE + 8 * longest_name;
        let height = 2 * LINE
            + (cell_height * self.plots.len().div_ceil(3)).max(LINE * (self.legend.len() + 2));
        let mut svg = format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" \
             font-family=\"sans-serif\" font-size=\"14\">\n\
             <rect width=\"100%\" height=\"100%\" fill=\"white\"/>\n\
             <text x=\"12\" y=\"{LINE}\" font-weight=\"bold\">{}: {}</text>\n",
            escape(title),
            escape(&self.title)
        );
        for (number, (caption, plot)) in self.plots.iter().enumerate() {
            let (x, y) = (number % 3 * cell_width, number / 3 * cell_height + 3 * LINE);
            let (middle, caption) = (cell_width / 2 + LINE, escape(caption));
            writeln!(
                svg,
                "<g transform=\"translate({x} {y})\">\
                 <text x=\"{middle}\" text-anchor=\"middle\">{caption}</text>{plot}</g>"
            )?;
        }
        for (line, (name, colour)) in (4..).zip(&self.legend) {
            writeln!(
                svg,
                "<text x=\"{legend_left}\" y=\"{}\"><tspan fill=\"{colour}\">&#9679;</tspan> {}</text>",
                line * LINE,
                escape(name)
            )?;
        }
        Ok(svg + "</svg>\n")
    }
}

/// One section for each measure and axis, if some line is long enough.
pub(crate) fn sections(columns: &[&Column], outcomes: &[Outcome]) -> Result<Vec<Section>> {
    let axes: BTreeSet<Axis<'_>> = outcomes.iter().flat_map(|it| Axis::of(&it.job)).collect();
    let mut names = Vec::from_iter(algorithms(outcomes).into_iter().map(String::from));
    let mut sections = Vec::new();
    for column in columns.iter().filter(|column| column.is_worth_a_plot()) {
        for &axis in &axes {
            let placed =
                Vec::from_iter(outcomes.iter().filter_map(|it| Some((it, axis.place(&it.job)?))));
            let mut ticks = axis.ticks(placed.iter().map(|(_, place)| &*place.value));
            let mut plots = gather(placed, &ticks, &mut names, column);
            let is_long = |line: &Vec<Point>| {
                line.chunk_by(|a, b| a.x == b.x).count() >= axis.fewest_points()
            };
            plots.retain(|_, lines| lines.values().any(is_long));
            if let Axis::Setting(_) = axis {
                add_baselines(&mut plots, outcomes, column);
            }
            let points: Vec<Point> =
                plots.values().flat_map(|it| it.values().flatten()).copied().collect();
            if points.is_empty() {
                continue;
            }
            ticks.retain(|tick| points.iter().any(|point| point.x == tick.x));
            let numbers: BTreeSet<usize> =
                plots.values().flat_map(|lines| lines.keys()).copied().collect();
            let entry = |number: usize| {
                let RGBColor(red, green, blue) = colour(number);
                (names[number].clone(), format!("rgb({red},{green},{blue})"))
            };
            let drawn = |(caption, lines): (String, Lines)| {
                Ok((caption, draw(&lines, (axis, &ticks), (column.unit, decades(&points)))?))
            };
            sections.push(Section {
                title: format!("{}, against {}", column.heading(), axis.name()),
                legend: numbers.into_iter().map(entry).collect(),
                plots: plots.into_iter().map(drawn).collect::<Result<_>>()?,
            });
        }
    }
    Ok(sections)
}

/// The lines of each plot, by its caption. A line whose name is new joins the `names`.
fn gather(
    placed: Vec<(&Outcome, Place)>,
    ticks: &[Tick],
    names: &mut Vec<String>,
    column: &Column,
) -> BTreeMap<String, Lines> {
    let mut plots = BTreeMap::<String, Lines>::new();
    for (outcome, Place { value, caption, line }) in placed {
        if let Some(y) = column.value(&outcome.figures).filter(|&y| y > 0.0)
            && let Some(&Tick { x, .. }) = ticks.iter().find(|tick| tick.value == value)
        {
            let number = names.iter().position(|name| *name == line).unwrap_or(names.len());
            names.extend((number == names.len()).then_some(line));
            let range = outcome
                .range(|figures| column.value(figures).filter(|&y| y > 0.0))
                .unwrap_or((y, y));
            let points = plots.entry(caption).or_default().entry(number).or_default();
            points.insert(points.partition_point(|point| point.x < x), Point { x, y, range });
        }
    }
    plots
}

/// Draws each algorithm that a plot does not sweep as a level line across it.
fn add_baselines(plots: &mut BTreeMap<String, Lines>, outcomes: &[Outcome], column: &Column) {
    let names = algorithms(outcomes);
    for outcome in outcomes.iter().filter(|it| !it.job.algo.contains('=')) {
        if let Some(lines) = plots.get_mut(&axis::caption(&outcome.job.workload))
            && let Some(y) = column.value(&outcome.figures).filter(|&y| y > 0.0)
            && let Some(number) = names.iter().position(|name| *name == outcome.job.algo)
        {
            let xs = || lines.values().flatten().map(|point| point.x);
            let ends = [xs().fold(f64::MAX, f64::min), xs().fold(0.0, f64::max)];
            lines.entry(number).or_insert(ends.map(|x| Point { x, y, range: (y, y) }).into());
        }
    }
}

/// Powers of ten, with 2 and 5 times each if there are few.
fn round_heights(heights: &Range<f64>) -> Vec<f64> {
    let [first, last] = [heights.start, heights.end].map(|it| it.log10().round() as i32);
    let factors: &[f64] = if last - first > 2 { &[1.0] } else { &[1.0, 2.0, 5.0] };
    let within =
        (first..last).flat_map(|power| factors.iter().map(move |it| it * 10f64.powi(power)));
    within.chain([heights.end]).collect()
}

/// The smallest range of whole decades that holds `points` with their ranges over the seeds.
fn decades(points: &[Point]) -> Range<f64> {
    let bottom = points.iter().map(|point| point.range.0).fold(f64::MAX, f64::min);
    let top = points.iter().map(|point| point.range.1).fold(f64::MIN, f64::max);
    10f64.powf(bottom.log10().floor())..10f64.powf(top.log10().floor() + 1.0)
}

/// Draws one plot as SVG.
fn draw(
    lines: &Lines,
    (axis, ticks): (Axis<'_>, &[Tick]),
    (unit, heights): (Unit, Range<f64>),
) -> Result<String> {
    let xs = Vec::from_iter(ticks.iter().map(|tick| tick.x));
    let label = |x: &f64| {
        ticks.iter().find(|tick| tick.x == *x).map_or_else(String::new, |it| it.label.clone())
    };

    let mut svg = String::new();
    {
        let area = SVGBackend::with_string(&mut svg, SIZE).into_drawing_area();
        let x_range = (xs[0] / 1.15..xs[xs.len() - 1] * 1.15).log_scale().with_key_points(xs);
        let y_range = heights.clone().log_scale().with_key_points(round_heights(&heights));
        let mut chart = ChartBuilder::on(&area)
            .margin(10)
            .margin_right(30)
            .x_label_area_size(38)
            .y_label_area_size(68)
            .build_cartesian_2d(x_range, y_range)?;
        chart
            .configure_mesh()
            .light_line_style(TRANSPARENT)
            .bold_line_style(BLACK.mix(0.1))
            .label_style(("sans-serif", 14))
            .x_desc(axis.name())
            .x_label_formatter(&label)
            .y_label_formatter(&|&y| unit.show_round(y))
            .draw()?;
        for (&number, points) in lines {
            let style = colour(number).filled().stroke_width(2);
            chart.draw_series(
                LineSeries::new(points.iter().map(|it| (it.x, it.y)), style).point_size(3),
            )?;
            let whisker =
                |it: &Point| PathElement::new([(it.x, it.range.0), (it.x, it.range.1)], style);
            chart.draw_series(points.iter().filter(|it| it.range.0 < it.range.1).map(whisker))?;
        }
        area.present()?;
    }
    Ok(svg)
}

#[test]
fn no_colour_comes_twice() {
    assert_eq!(BTreeSet::from_iter((0..100).map(|number| colour(number).rgb())).len(), 100);
}
