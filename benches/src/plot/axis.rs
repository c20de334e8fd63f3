//! What a plot has across, and where each outcome lies along it.

use crate::columns::Unit;
use crate::settings::bare;
use crate::workload::{Job, Source, Workload};

/// In the order of the report, which starts with what a suite sweeps.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Axis<'a> {
    /// A setting of an algorithm.
    Setting(&'a str),
    Strength,
    Window,
    Dimension,
    /// A setting of a scenario.
    Scenario(&'a str),
}

/// Where a job lies. Jobs that differ only along the axis share a caption and a line.
pub(super) struct Place {
    pub(super) value: String,
    pub(super) caption: String,
    pub(super) line: String,
}

impl<'a> Axis<'a> {
    pub(super) fn of(job: &'a Job) -> Vec<Self> {
        let settings =
            job.algo.split(':').filter_map(|it| Some(Self::Setting(it.split_once('=')?.0)));
        match &job.workload.source {
            Source::Scenario(settings) => settings.keys().map(|key| Self::Scenario(key)).collect(),
            _ => settings.chain([Self::Strength, Self::Window, Self::Dimension]).collect(),
        }
    }

    pub(super) fn name(self) -> &'a str {
        match self {
            Self::Strength => "strength",
            Self::Window => "window",
            Self::Dimension => "dimension",
            Self::Setting(key) | Self::Scenario(key) => key,
        }
    }

    /// The fewest points of a line that are worth a plot. A scenario has many settings, so it needs more.
    pub(super) fn fewest_points(self) -> usize {
        if let Self::Scenario(_) = self { 3 } else { 2 }
    }

    pub(super) fn place(self, Job { workload, algo }: &Job) -> Option<Place> {
        let (name, width, mut line) = (workload.family(), workload.relation.width(), algo.clone());

        let (value, caption) = match (self, &workload.source) {
            (Self::Scenario(key), Source::Scenario(settings)) => {
                let mut others = settings.clone();
                (bare(&others.remove(key)?), Source::Scenario(others).name())
            }
            (Self::Scenario(_), _) | (_, Source::Scenario(_)) => return None,
            (Self::Setting(key), _) => {
                let value =
                    algo.split(':').find_map(|it| it.strip_prefix(key)?.strip_prefix('='))?;
                line = algo.replacen(&format!(":{key}={value}"), "", 1);
                (value.into(), caption(workload))
            }
            (Self::Strength, _) => {
                let others = Workload { strength: None, ..workload.clone() };
                (workload.strength?.to_string(), caption(&others))
            }
            (Self::Window, _) => {
                (workload.window_rows()?.to_string(), format!("{name}, d={width}"))
            }
            (Self::Dimension, _) => (width.to_string(), with_window(name, workload)),
        };
        Some(Place { value, caption, line })
    }

    /// The ticks for some values, in order. Settings may be zero or words, so they lie evenly spaced.
    pub(super) fn ticks<'b>(self, values: impl Iterator<Item = &'b str>) -> Vec<Tick> {
        let mut distinct: Vec<&str> = Vec::new();
        values.for_each(|value| distinct.extend((!distinct.contains(&value)).then_some(value)));
        let number = |value: &str| value.parse().unwrap_or(f64::INFINITY);
        distinct.sort_by(|a, b| number(a).total_cmp(&number(b)));
        let tick = |(value, step): (&str, i32)| {
            let (x, label) = match self {
                Self::Window | Self::Dimension => (number(value), Unit::Count.show(number(value))),
                _ => (2f64.powi(step), value.into()),
            };
            Tick { value: value.into(), x, label }
        };
        distinct.into_iter().zip(0..).map(tick).collect()
    }
}

/// The caption of a plot whose jobs all have this workload.
pub(super) fn caption(workload: &Workload) -> String {
    with_window(format!("{}, d={}", workload.family(), workload.relation.width()), workload)
}

fn with_window(name: String, workload: &Workload) -> String {
    match &workload.length {
        Some(length) => format!("{name}, window {length}"),
        None => name,
    }
}

pub(super) struct Tick {
    pub(super) value: String,
    /// The position on a logarithmic scale.
    pub(super) x: f64,
    pub(super) label: String,
}
