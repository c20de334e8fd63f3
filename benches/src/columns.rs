//! The columns of the results table, which the terminal and the report share.

use serde::Deserialize;

use crate::figures::Figures;
use crate::outcome::Outcome;

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Column {
    pub(crate) title: String,
    metric: String,
    /// A second metric to divide by.
    per: Option<String>,
    #[serde(default)]
    pub(crate) unit: Unit,
    /// The column's definition, for the report. It may be left out if a standard column has the
    /// same `metric` and `per`.
    about: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Unit {
    #[default]
    Count,
    Ratio,
    Percent,
    Nanoseconds,
    Bytes,
}

/// The title, the metric, the unit and the meaning of each standard column.
const STANDARD: [(&str, &str, Unit, &str); 13] = [
    ("rows/s", "rows_per_second", Unit::Count, "Rows a second."),
    (
        "a row",
        "ns_per_row",
        Unit::Nanoseconds,
        "The time of the best run, from an empty skyline, divided by its rows.",
    ),
    (
        "spread",
        "spread",
        Unit::Percent,
        "The slowest time less the fastest, as a share of the time shown: over the seeds, or with one seed over its runs.",
    ),
    (
        "to best",
        "ratio_to_best",
        Unit::Ratio,
        "The time, as a multiple of the fastest on the same workload.",
    ),
    (
        "one by one",
        "single_ns_per_row",
        Unit::Nanoseconds,
        "The time a row, when each is pushed in a call of its own.",
    ),
    (
        "to best single",
        "single_ratio_to_best",
        Unit::Ratio,
        "That time, as a multiple of the fastest.",
    ),
    (
        "tests",
        "tests",
        Unit::Count,
        "Dominance tests a row, against rows or the corners of boxes. They do not depend on the machine. The engine and brute force count none.",
    ),
    (
        "visits",
        "visits",
        Unit::Count,
        "Tree nodes that searches open for each row; for STARS, cells searched and lines crossed.",
    ),
    ("p99.9", "p999_ns", Unit::Nanoseconds, "The time that one single push in a thousand exceeds."),
    (
        "worst",
        "worst_ns",
        Unit::Nanoseconds,
        "The slowest single push, with whatever the system did meanwhile.",
    ),
    ("retained", "retained", Unit::Count, "The most rows that the algorithm held at once."),
    ("heap", "heap_bytes", Unit::Bytes, "The most bytes that it held on the heap."),
    ("skyline", "skyline", Unit::Count, "The rows in the answer at the end."),
];

impl Column {
    pub(crate) fn standard() -> Vec<Self> {
        let column = |(title, metric, unit, about): (&str, &str, _, &str)| Self {
            title: title.into(),
            metric: metric.into(),
            per: ["tests", "visits"].contains(&metric).then(|| "rows".into()),
            unit,
            about: Some(about.into()),
        };
        STANDARD.map(column).into()
    }

    /// The title for a plot or a summary, where no cell shows the unit. Times are labelled as such.
    pub(crate) fn heading(&self) -> String {
        if let Unit::Nanoseconds = self.unit {
            format!("{} (time)", self.title)
        } else {
            self.title.clone()
        }
    }

    pub(crate) fn definition(&self) -> Option<String> {
        self.about
            .clone()
            .or_else(|| Self::standard().into_iter().find(|it| it.shows_the_same(self))?.about)
    }

    pub(crate) fn metrics(&self) -> impl Iterator<Item = &String> {
        [&self.metric].into_iter().chain(&self.per)
    }

    pub(crate) fn shows_the_same(&self, other: &Self) -> bool {
        (&other.metric, &other.per) == (&self.metric, &self.per)
    }

    pub(crate) fn is_time_of_run(&self) -> bool {
        ["ns_per_row", "single_ns_per_row"].contains(&&*self.metric) && self.per.is_none()
    }

    /// Whether the report plots this column. Rates and ratios would repeat the plot of the time,
    /// and the spread and the worst latency would mostly show noise.
    pub(crate) fn is_worth_a_plot(&self) -> bool {
        !["rows_per_second", "ratio_to_best", "spread", "worst_ns"]
            .iter()
            .any(|it| self.metric.ends_with(it))
    }

    pub(crate) fn value(&self, figures: &Figures) -> Option<f64> {
        let divisor = self.per.as_ref().map_or(Some(1.0), |per| figures.get(per))?;
        Some(figures.get(&self.metric)? / divisor).filter(|value| value.is_finite())
    }

    fn show(&self, figures: &Figures) -> String {
        let mark =
            if figures.get(&format!("{}_is_unsure", self.metric)).is_some() { "~" } else { "" };
        self.value(figures).map_or("-".into(), |value| format!("{mark}{}", self.unit.show(value)))
    }
}

/// The columns for which at least one outcome has a value.
pub(crate) fn in_use<'a>(columns: &'a [Column], outcomes: &[Outcome]) -> Vec<&'a Column> {
    columns
        .iter()
        .filter(|column| outcomes.iter().any(|outcome| column.value(&outcome.figures).is_some()))
        .collect()
}

/// One outcome's table row: its algorithm, its values, and a last cell that says if it timed out.
pub(crate) fn cells(columns: &[&Column], outcome: &Outcome) -> Vec<String> {
    let values = columns.iter().map(|column| column.show(&outcome.figures));
    let remark = match outcome.timed_out {
        true if outcome.lost_speed() || outcome.figures.checksum.is_none() => "timed out",
        true => "later pass timed out",
        false => "",
    };
    [outcome.job.algo.clone()].into_iter().chain(values).chain([remark.into()]).collect()
}

impl Unit {
    pub(crate) fn show(self, value: f64) -> String {
        match self {
            Self::Count if value < 100.0 && value.fract() != 0.0 => three_figures(value),
            Self::Count => with_commas(value),
            Self::Ratio => format!("{}x", three_figures(value)),
            Self::Percent => format!("{}%", three_figures(100.0 * value)),
            Self::Nanoseconds => in_thousands(value, &["ns", "us", "ms", "s"]),
            Self::Bytes => in_thousands(value, &["B", "kB", "MB", "GB"]),
        }
    }

    /// Like `show`, but without trailing zeros in the fraction, for the ticks of an axis.
    pub(crate) fn show_round(self, value: f64) -> String {
        let text = self.show(value);
        let (number, unit) =
            text.split_at(text.rfind(|c: char| c.is_ascii_digit()).map_or(0, |at| at + 1));
        let number = if number.contains('.') {
            number.trim_end_matches('0').trim_end_matches('.')
        } else {
            number
        };
        format!("{number}{unit}")
    }
}

fn three_figures(value: f64) -> String {
    match value {
        ..0.1 => format!("{value:.3}"),
        ..9.995 => format!("{value:.2}"),
        ..99.95 => format!("{value:.1}"),
        _ => with_commas(value),
    }
}

fn in_thousands(value: f64, units: &[&str]) -> String {
    match units {
        [_, larger @ ..] if value >= 999.5 && !larger.is_empty() => {
            in_thousands(value / 1000.0, larger)
        }
        _ => format!("{} {}", three_figures(value), units[0]),
    }
}

fn with_commas(value: f64) -> String {
    indicatif::HumanCount(value.round() as u64).to_string()
}
