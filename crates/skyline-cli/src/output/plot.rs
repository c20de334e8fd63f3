//! A picture of the skyline over a sample of the beaten rows, as SVG.

use std::collections::{BTreeMap, VecDeque};
use std::fmt::{self, Write};

use skyline_core::{Column, NEVER, RowId, Skyline, Tick, Window};

use crate::input::{InputRow, Numbers};
use crate::query::Query;

const SAMPLE: usize = 1500;
const WIDTH: f64 = 760.0;
const HEIGHT: f64 = 460.0;
const LEFT: f64 = 110.0;
const RIGHT: f64 = WIDTH - 50.0;
const TOP: f64 = 60.0;
const BOTTOM: f64 = HEIGHT - 60.0;

/// Groups take these in turn. Colour-blind readers can tell them apart.
const COLOURS: [&str; 6] = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"];

#[derive(Debug)]
struct Sampled {
    id: RowId,
    expiry: Tick,
    values: Vec<f64>,
}

/// Gathers an even sample of the live rows, in bounded memory.
#[derive(Debug, Default)]
pub(crate) struct Plot {
    sample: VecDeque<Sampled>,
    /// One row in 2 to this power is sampled.
    thinning: u32,
}

/// Scrambled, so that no rhythm in the rows lines up with the sample.
fn is_sampled(id: RowId, thinning: u32) -> bool {
    id.wrapping_mul(0x9e37_79b9_7f4a_7c15).leading_zeros() >= thinning
}

impl Plot {
    /// Notes the row that the skyline has just taken.
    pub(crate) fn note(&mut self, row: &InputRow<'_>, skyline: &Skyline) {
        let (id, now) = (skyline.arrivals(), skyline.now());
        if !is_sampled(id, self.thinning) {
            return;
        }
        let expiry = match skyline.window() {
            Window::Count(length) | Window::Time(length) => now.saturating_add_unsigned(length),
            _ => row.until.unwrap_or(NEVER),
        };
        self.sample.push_back(Sampled { id, expiry, values: row.values.to_vec() });
        if self.sample.len() > 2 * SAMPLE {
            self.sample.retain(|row| row.expiry > now);
            if self.sample.len() > SAMPLE {
                self.thinning += 1;
                self.sample.retain(|row| is_sampled(row.id, self.thinning));
            }
        }
    }

    /// `front` has each member's group and values.
    pub(crate) fn draw(
        &self,
        query: &Query,
        numbers: &[Numbers],
        skyline: &Skyline,
        front: &[(&[u8], Vec<f64>)],
    ) -> String {
        let members = skyline.members();
        let is_beaten =
            |row: &&Sampled| row.expiry > skyline.now() && members.binary_search(&row.id).is_err();
        let beaten: Vec<&[f64]> =
            self.sample.iter().filter(is_beaten).map(|row| &row.values[..]).collect();
        let mut groups: BTreeMap<&[u8], Vec<&[f64]>> = BTreeMap::new();
        front.iter().for_each(|(group, values)| groups.entry(group).or_default().push(values));
        let rows = || beaten.iter().copied().chain(front.iter().map(|(_, values)| &values[..]));
        let axis = |(index, (criterion, numbers)): (usize, (_, _))| {
            Axis::new(criterion, numbers, rows().map(|row| row[index]))
        };
        let picture = Picture {
            axes: query.criteria.iter().zip(numbers).enumerate().map(axis).collect(),
            is_reverse: query.relation.reverse_point().is_some(),
            beaten,
            groups: groups.into_values().collect(),
        };
        picture.to_string()
    }
}

struct Axis<'a> {
    name: &'a str,
    column: &'a Column,
    numbers: &'a Numbers,
    low: f64,
    high: f64,
}

impl<'a> Axis<'a> {
    fn new(
        criterion: &'a crate::query::Criterion,
        numbers: &'a Numbers,
        values: impl Iterator<Item = f64>,
    ) -> Self {
        let ends = values.filter(|value| value.is_finite()).map(|value| (value, value));
        let (low, high) = ends.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or_default();
        Self { name: &criterion.name, column: &criterion.column, numbers, low, high }
    }

    /// From 0 to 1. Infinities lie at the very ends, beyond a margin.
    fn share(&self, value: f64) -> f64 {
        let share = (value / 2.0 - self.low / 2.0) / (self.high / 2.0 - self.low / 2.0);
        if share.is_nan() { 0.5 } else { (0.04 + 0.92 * share).clamp(0.0, 1.0) }
    }

    /// Round values, at most so many, with their labels.
    fn ticks(&self, most: usize) -> Vec<(f64, String)> {
        let rough = self.high / most as f64 - self.low / most as f64;
        let rough = if matches!(self.column, Column::Order(_)) { rough.max(1.0) } else { rough };
        let decade = 10f64.powf(rough.log10().floor());
        let step = [1.0, 2.0, 5.0]
            .map(|size| size * decade)
            .into_iter()
            .find(|&step| step >= rough)
            .unwrap_or(10.0 * decade);
        let rounded = (0..=most).map(|count| ((self.low / step).ceil() + count as f64) * step);
        let mut values: Vec<f64> =
            rounded.filter(|value| (self.low..=self.high).contains(value)).collect();
        values.extend(values.is_empty().then_some(self.low));
        let label = |value: f64| match self.column {
            Column::Order(order) => order.values()[value as usize].clone(),
            _ => self.numbers.label(value),
        };
        values.into_iter().map(|value| (self.share(value), label(value))).collect()
    }

    /// Which way along the axis is worse, if that holds all along it.
    fn worse_end(&self) -> Option<f64> {
        match self.column {
            Column::Min => Some(1.0),
            Column::Order(order) if order.is_chain() => Some(1.0),
            Column::Max => Some(0.0),
            _ => None,
        }
    }

    fn title(&self) -> String {
        match self.column {
            Column::Min => format!("{}: less is better", self.name),
            Column::Max => format!("{}: more is better", self.name),
            Column::Near(target) => format!("{}: near {}", self.name, self.numbers.label(*target)),
            _ => self.name.to_owned(),
        }
    }
}

struct Picture<'a> {
    axes: Vec<Axis<'a>>,
    is_reverse: bool,
    beaten: Vec<&'a [f64]>,
    groups: Vec<Vec<&'a [f64]>>,
}

fn x_at(share: f64) -> f64 {
    LEFT + share * (RIGHT - LEFT)
}

fn y_at(share: f64) -> f64 {
    BOTTOM - share * (BOTTOM - TOP)
}

fn text(f: &mut impl Write, (x, y): (f64, f64), anchor: &str, words: &str) -> fmt::Result {
    // XML cannot hold these even when they are escaped.
    let words =
        words.replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), " ");
    writeln!(
        f,
        r#"<text x="{x:.1}" y="{y:.1}" text-anchor="{anchor}">{}</text>"#,
        html_escape::encode_text(&words)
    )
}

fn line(
    f: &mut impl Write,
    points: impl IntoIterator<Item = (f64, f64)>,
    colour: &str,
    opacity: f64,
) -> fmt::Result {
    let points: String = points.into_iter().map(|(x, y)| format!("{x:.1},{y:.1} ")).collect();
    writeln!(
        f,
        r#"<polyline points="{points}" fill="none" stroke="{colour}" stroke-opacity="{opacity}" stroke-linecap="round" stroke-width="1.4"/>"#
    )
}

fn dot(f: &mut impl Write, (x, y): (f64, f64), radius: f64, colour: &str) -> fmt::Result {
    writeln!(f, r#"<circle cx="{x:.1}" cy="{y:.1}" r="{radius}" fill="{colour}"/>"#)
}

impl fmt::Display for Picture<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            r##"<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{HEIGHT}" font-family="sans-serif" font-size="13" fill="#222">"##
        )?;
        writeln!(
            f,
            r##"<style>text {{ paint-order: stroke; stroke: #fff; stroke-width: 3px }}</style><rect width="100%" height="100%" fill="#fff"/>"##
        )?;
        let (members, beaten) =
            (self.groups.iter().map(Vec::len).sum::<usize>(), self.beaten.len());
        text(
            f,
            (WIDTH / 2.0, 22.0),
            "middle",
            &format!("The skyline's {members} rows, over a sample of {beaten} beaten ones in grey"),
        )?;
        match &self.axes[..] {
            [x, y] => self.scatter(f, x, y)?,
            _ => self.parallel(f)?,
        }
        writeln!(f, "</svg>")
    }
}

impl Picture<'_> {
    fn scatter(&self, f: &mut impl Write, x: &Axis<'_>, y: &Axis<'_>) -> fmt::Result {
        for (share, label) in x.ticks(6) {
            line(f, [(x_at(share), TOP), (x_at(share), BOTTOM)], "#000", 0.07)?;
            text(f, (x_at(share), BOTTOM + 18.0), "middle", &label)?;
        }
        for (share, label) in y.ticks(8) {
            line(f, [(LEFT, y_at(share)), (RIGHT, y_at(share))], "#000", 0.07)?;
            text(f, (LEFT - 8.0, y_at(share) + 4.0), "end", &label)?;
        }
        text(f, (x_at(0.5), BOTTOM + 44.0), "middle", &x.title())?;
        text(f, (20.0, TOP - 10.0), "start", &y.title())?;

        let place = |row: &&[f64]| (x_at(x.share(row[0])), y_at(y.share(row[1])));
        self.beaten.iter().try_for_each(|row| dot(f, place(row), 1.8, "#bbb"))?;
        for (rows, colour) in self.groups.iter().zip(COLOURS.iter().cycle()) {
            let mut points: Vec<(f64, f64)> = rows.iter().map(place).collect();
            if let Some((worst_x, worst_y)) =
                x.worse_end().zip(y.worse_end()).filter(|_| !self.is_reverse)
            {
                // From the best x to the worst, the steps bound all that the members beat.
                points.sort_by(|a, b| {
                    (b.0 - x_at(worst_x)).abs().total_cmp(&(a.0 - x_at(worst_x)).abs())
                });
                let levels = [y_at(worst_y)].into_iter().chain(points.iter().map(|point| point.1));
                let steps = points
                    .iter()
                    .zip(levels)
                    .flat_map(|(&point, before)| [(point.0, before), point]);
                line(
                    f,
                    steps.chain(points.last().map(|last| (x_at(worst_x), last.1))),
                    colour,
                    0.8,
                )?;
            }
            points.into_iter().try_for_each(|point| dot(f, point, 3.5, colour))?;
        }
        Ok(())
    }

    fn parallel(&self, f: &mut impl Write) -> fmt::Result {
        let across = |index: usize| x_at((index as f64 + 0.1) / (self.axes.len() as f64 - 0.8));
        // The short stub shows a row even where there is one axis.
        let path = |row: &[f64]| {
            let points = self
                .axes
                .iter()
                .zip(row)
                .enumerate()
                .map(|(index, (axis, &value))| (across(index), y_at(axis.share(value))));
            points.clone().take(1).map(|(x, y)| (x - 6.0, y)).chain(points).collect::<Vec<_>>()
        };
        self.beaten.iter().try_for_each(|row| line(f, path(row), "#999", 0.08))?;
        for (rows, colour) in self.groups.iter().zip(COLOURS.iter().cycle()) {
            rows.iter().try_for_each(|row| line(f, path(row), colour, 0.6))?;
        }
        for (index, axis) in self.axes.iter().enumerate() {
            line(f, [(across(index), TOP), (across(index), BOTTOM)], "#222", 1.0)?;
            text(
                f,
                (
                    across(index),
                    BOTTOM + 22.0 + (index % 2 * usize::from(self.axes.len() > 3)) as f64 * 18.0,
                ),
                "middle",
                &axis.title(),
            )?;
            for (share, label) in axis.ticks(8) {
                text(f, (across(index) - 9.0, y_at(share) + 4.0), "end", &label)?;
            }
        }
        Ok(())
    }
}
