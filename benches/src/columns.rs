//! The columns of the results table, which the terminal and the report share.

use serde::Deserialize;

use crate::outcome::Outcome;

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Column {
    pub(crate) title: String,
    metric: String,
    /// A second metric to divide by.
    per: Option<String>,
    #[serde(default)]
    unit: Unit,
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

impl Column {
    pub(crate) fn standard() -> Vec<Self> {
        [
            ("rows/s", "rows_per_second", Unit::Count),
            ("a row", "ns_per_row", Unit::Nanoseconds),
            ("to best", "ratio_to_best", Unit::Ratio),
            ("p99.9", "p999_ns", Unit::Nanoseconds),
            ("worst", "worst_ns", Unit::Nanoseconds),
            ("retained", "retained", Unit::Count),
            ("heap", "heap_bytes", Unit::Bytes),
            ("skyline", "skyline", Unit::Count),
        ]
        .map(|(title, metric, unit)| Self {
            title: title.into(),
            metric: metric.into(),
            per: None,
            unit,
        })
        .into()
    }

    fn value(&self, outcome: &Outcome) -> Option<f64> {
        let divisor = self.per.as_ref().map_or(Some(1.0), |per| outcome.figures.get(per))?;
        Some(outcome.figures.get(&self.metric)? / divisor).filter(|value| value.is_finite())
    }
}

/// The columns that any outcome has a value for.
pub(crate) fn in_use<'a>(columns: &'a [Column], outcomes: &[Outcome]) -> Vec<&'a Column> {
    columns
        .iter()
        .filter(|column| outcomes.iter().any(|outcome| column.value(outcome).is_some()))
        .collect()
}

/// One outcome's line: its algorithm, its values, and a last cell that says if it was stopped.
pub(crate) fn cells(columns: &[&Column], outcome: &Outcome) -> Vec<String> {
    let values = columns
        .iter()
        .map(|column| column.value(outcome).map_or("-".into(), |value| column.unit.show(value)));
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
