//! Lays out a plot: its caption, its legend, and a scatter for two columns or parallel coordinates
//! for others.

use std::cmp::Reverse;
use std::fmt;

use skyline_table::{Member, Pick, Query};

use super::axis::Axis;
use super::legend::Legend;
use super::{parallel, scatter, svg};

/// The edges of the axes.
pub(super) const TOP: f64 = 72.0;
pub(super) const BOTTOM: f64 = 452.0;

/// The blank space around everything.
pub(super) const MARGIN: f64 = 14.0;

const WIDEST_LABEL: f64 = 200.0;

/// A row that is drawn, as a dot or as a line.
pub(super) struct Dot<'a> {
    pub(super) row: &'a Member,
    pub(super) rank: u32,
    pub(super) label: Option<String>,
    pub(super) tooltip: Vec<String>,
}

impl<'a> Dot<'a> {
    pub(super) fn new(row: &'a Member) -> Self {
        Self { row, rank: row.rank.unwrap_or(1), label: None, tooltip: Vec::new() }
    }

    pub(super) fn short_label(&self) -> Option<String> {
        self.label.as_deref().map(|label| svg::shortened(label, WIDEST_LABEL))
    }
}

pub(super) struct Picture<'a> {
    pub(super) query: &'a Query,
    pub(super) axes: Vec<Axis<'a>>,
    pub(super) legend: Legend<'a>,
    /// The deepest come first, so that the skyline is drawn on top.
    pub(super) picked: Vec<Dot<'a>>,
    /// How many rows were picked, of which some may not be drawn.
    count: usize,
    pub(super) others: Vec<Dot<'a>>,
}

/// The axes and the rows, drawn from the left edge.
pub(super) struct Chart {
    pub(super) svg: String,
    pub(super) width: f64,
    /// How many labels had no room.
    pub(super) unlabelled: usize,
}

/// The height at which a share of an axis lies.
pub(super) fn y_at(share: f64) -> f64 {
    BOTTOM - share * (BOTTOM - TOP)
}

impl<'a> Picture<'a> {
    pub(super) fn new(
        query: &'a Query,
        axes: Vec<Axis<'a>>,
        count: usize,
        mut picked: Vec<Dot<'a>>,
        others: Vec<Dot<'a>>,
    ) -> Self {
        picked.sort_by_key(|dot| Reverse(dot.rank));
        let legend = Legend::new(&query.question().by, picked.iter().map(|dot| dot.row));
        Self { query, axes, legend, picked, count, others }
    }

    fn caption(&self) -> String {
        let (question, rows) = (
            self.query.question(),
            format!("{} row{}", self.count, if self.count == 1 { "" } else { "s" }),
        );
        let subject = match question.pick {
            Pick::Ranks(_) => format!("{rows} by rank"),
            Pick::Top(_) => format!("A shortlist of {rows}"),
            Pick::Why(_) => format!("The skyline's {rows} that beat the one in question"),
            _ => format!("The skyline's {rows}"),
        };
        let kind = if question.pick == Pick::Skyline && question.tolerances.is_empty() {
            "beaten"
        } else {
            "other"
        };
        let drawn =
            (self.picked.len() < self.count).then(|| format!(" ({} drawn)", self.picked.len()));
        let others = (!self.others.is_empty())
            .then(|| format!(", over a sample of {} {kind} ones in grey", self.others.len()));
        [Some(subject), drawn, others].into_iter().flatten().collect()
    }
}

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
