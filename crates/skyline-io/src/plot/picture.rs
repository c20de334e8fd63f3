//! Draws rows as SVG: a scatter for two columns, and parallel coordinates for others.

use std::fmt::{self, Write};

use super::axis::Axis;

const WIDTH: f64 = 760.0;
const HEIGHT: f64 = 460.0;
const LEFT: f64 = 110.0;
const RIGHT: f64 = WIDTH - 50.0;
const TOP: f64 = 60.0;
const BOTTOM: f64 = HEIGHT - 60.0;

/// Groups take these in turn. Colour-blind readers can tell them apart.
const COLOURS: [&str; 6] = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"];

pub(super) struct Picture<'a> {
    pub(super) axes: Vec<Axis<'a>>,
    pub(super) is_reverse: bool,
    pub(super) beaten: Vec<&'a [f64]>,
    pub(super) groups: Vec<Vec<&'a [f64]>>,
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
