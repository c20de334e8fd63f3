//! Lays out a plot: its caption, its legend, and a scatter for two columns or parallel coordinates
//! for others.

use std::fmt;

use skyline_table::{Pick, Status};

use crate::axis::Axis;
use crate::picture::{BOTTOM, MARGIN, Picture, TOP};
use crate::{parallel, scatter, svg};

impl fmt::Display for Picture<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let chart = if self.axes.len() == 2 { scatter::draw(self)? } else { parallel::draw(self)? };
        let mut notes: Vec<String> = self.axes.iter().filter_map(Axis::note).collect();
        notes.extend((chart.unlabelled > 0).then(|| {
            format!("Labels with no room: {}. Point at a row to read it.", chart.unlabelled)
        }));

        let (caption, legend, foot) = (self.caption(), self.legend.size(), BOTTOM + 56.0);
        let texts = notes.iter().chain([&caption]).map(|text| svg::width_of(text) + 2.0 * MARGIN);
        let width = texts.fold(chart.width + legend.0, f64::max);
        svg::open(
            f,
            (width, MARGIN + (foot + notes.len() as f64 * svg::LINE).max(TOP + legend.1)),
        )?;
        svg::text(f, (width / 2.0, 20.0), "middle", &caption)?;
        f.write_str(&chart.svg)?;
        self.legend.draw(f, (chart.width, TOP))?;
        for (number, note) in notes.iter().enumerate() {
            svg::text(f, (MARGIN, foot + (number as f64 + 0.6) * svg::LINE), "start", note)?;
        }
        writeln!(f, "</svg>")
    }
}

impl Picture<'_> {
    fn caption(&self) -> String {
        let question = self.query.question();
        let rows = |count: usize, kind: &str| {
            format!("{count} {kind}row{}", if count == 1 { "" } else { "s" })
        };
        let (picked, is_exact) = (rows(self.count, ""), question.tolerance.is_empty());
        let count = |status| {
            self.picked.iter().filter(|dot| dot.status.is_some_and(|it| it.1 == status)).count()
        };
        let subject = match question.pick {
            _ if self.picked.iter().any(|dot| dot.status.is_some()) => {
                format!(
                    "The old and the new skyline: {} lost, {} gained",
                    count(Status::Lost),
                    count(Status::Gained)
                )
            }
            Pick::Priority(_) => format!("{picked} that the priority leaves"),
            Pick::Weights(_) => format!("The best {picked} by weights"),
            Pick::Layers(_) => format!("{picked} by rank"),
            Pick::Top(_) => format!("The top {picked}"),
            Pick::Why(_) => format!("The row in question is beaten by {picked} of the skyline"),
            _ if is_exact => format!("The skyline's {picked}"),
            _ => format!("{picked} that the tolerance leaves"),
        };
        let kind = if question.pick == Pick::Skyline && is_exact { "beaten " } else { "other " };
        let drawn =
            (self.picked.len() < self.count).then(|| format!(" ({} drawn)", self.picked.len()));
        let others = (!self.others.is_empty())
            .then(|| format!(", over a sample of {} in grey", rows(self.others.len(), kind)));
        [Some(subject), drawn, others].into_iter().flatten().collect()
    }
}
