//! Lays out a plot: its caption, its legend, and a scatter for two columns or parallel coordinates
//! for others.

use std::fmt;

use skyline_text::counted;

use super::axis::Axis;
use super::picture::{BOTTOM, MARGIN, Picture, TOP};
use super::{parallel, scatter, shapes};

const WIDEST_TITLE: f64 = 1000.0;

impl fmt::Display for Picture<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let chart = if self.axes.len() == 2 { scatter::draw(self)? } else { parallel::draw(self)? };
        let mut notes: Vec<String> = self.axes.iter().flat_map(Axis::notes).collect();
        notes.extend((self.beyond > 0).then(|| {
            format!("The axes are zoomed to the skyline. Beaten rows beyond them: {}.", self.beyond)
        }));
        notes.extend((chart.unlabelled > 0).then(|| {
            format!("Labels with no room: {}. Point at a row to read it.", chart.unlabelled)
        }));

        // A title takes the caption's place, which then leads the notes.
        let title =
            self.scene.words.given_title.as_ref().map(|it| shapes::shortened(it, WIDEST_TITLE));
        notes.splice(..0, title.is_some().then(|| self.caption() + "."));
        let (caption, legend, foot) =
            (title.unwrap_or_else(|| self.caption()), self.legend.size(), BOTTOM + 56.0);
        let texts =
            notes.iter().chain([&caption]).map(|text| shapes::width_of(text) + 2.0 * MARGIN);
        let width = texts.fold(chart.width + legend.0, f64::max);
        shapes::open(
            f,
            (width, MARGIN + (foot + notes.len() as f64 * shapes::LINE).max(TOP + legend.1)),
        )?;
        shapes::text(f, (width / 2.0, 20.0), "middle", &caption)?;
        f.write_str(&chart.svg)?;
        self.legend.draw(f, (chart.width, TOP))?;
        for (number, note) in notes.iter().enumerate() {
            shapes::text(f, (MARGIN, foot + (number as f64 + 0.6) * shapes::LINE), "start", note)?;
        }
        writeln!(f, "</svg>")
    }
}

impl Picture<'_> {
    fn caption(&self) -> String {
        let kind = match self.others.iter().any(|dot| dot.row.violation > 0.0) {
            _ if self.others.iter().any(|dot| dot.row.is_on_skyline) => "other row",
            true => "beaten or infeasible row",
            false => "beaten row",
        };
        let drawn =
            (self.picked.len() < self.count).then(|| format!(" ({} drawn)", self.picked.len()));
        let greys = self.scene.members.len() + self.scene.words.undrawn - self.count;
        let is_sample = self.scene.words.is_grey_a_sample || self.others.len() < greys;
        let sample = if is_sample { "a sample of " } else { "" };
        let others = (!self.others.is_empty())
            .then(|| format!(", over {sample}{} in grey", counted(self.others.len(), kind)));
        [Some(self.scene.words.subject.clone()), drawn, others].into_iter().flatten().collect()
    }
}
