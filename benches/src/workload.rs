//! What one job runs on.

use std::fmt;
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde::Deserialize;
use skyline_core::{Column, PartialOrder, Relation, Window};
use skyline_flags::Failure;
use skyline_io::{Dialect, column_names};
use skyline_table::{Length, Query};
use skyline_testkit::Distribution;

use crate::failure::usage;
use crate::options::Options;
use crate::settings::bare;

/// One algorithm on one workload.
#[derive(Clone, Debug)]
pub(crate) struct Job {
    pub(crate) workload: Workload,
    pub(crate) algo: String,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Kind {
    /// Every change of the skyline.
    #[default]
    Stream,
    /// One answer for all the rows.
    Static,
    /// The rank of every row.
    Ranks,
    /// The hypervolume of all the rows.
    Hypervolume,
    /// A stream in frames, from Rust and from Python.
    Frames,
    /// Rows with keys: once every key has a row, each row replaces a random one.
    Reprice,
    /// All the rows go in, and then nine in ten are removed, best first.
    Drain,
    /// One leader dominates all the rows. Once they are in, the leader is replaced once for each
    /// row.
    Leader,
    /// n-of-N queries, once all the rows are in.
    LastN,
    /// (n1, n2)-of-N queries, once all the rows are in.
    Between,
    /// `skyline watch` in a window, and otherwise `skyline front`.
    Program,
    /// `skyline cluster watch` on two CSV shards. Rows are a second apart, and alternate between
    /// the shards.
    Cluster,
    /// Messages for a sum with an error bound.
    Incoherency,
    /// Aggregate nearest neighbours.
    Cann,
}

impl Kind {
    /// Whether this kind takes all its rows at once, with no window.
    pub(crate) fn is_static(self) -> bool {
        matches!(self, Self::Static | Self::Ranks | Self::Hypervolume)
    }
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Pass {
    /// Time for the whole stream, with nothing else measured.
    Speed,
    /// Latency, rows retained, heap and counters, step by step. For the program, its peak memory.
    Steps,
    /// A stream's time with its rows pushed one by one.
    Single,
    /// A stream's dominance tests and node visits.
    Work,
}

/// How the program gets its rows.
#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Medium {
    #[default]
    Csv,
    Parquet,
    /// CSV on standard input.
    Pipe,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Source {
    /// A distribution, and the number of columns.
    Synthetic(Distribution, usize),
    /// Categorical columns: a distribution, the name of the set of domains, and one partial order
    /// for each column, from the first domains of that set.
    Categories(Distribution, String, Vec<PartialOrder>),
    File(PathBuf),
    Scenario(toml::Table),
}

impl Source {
    pub(crate) fn file(path: PathBuf) -> Result<Self> {
        let about = path.metadata().with_context(|| format!("cannot open {}", path.display()))?;
        if !about.is_file() {
            return Err(usage(format!(
                "{} is read once for each algorithm, so it must be a file",
                path.display()
            )));
        }
        Ok(Self::File(path))
    }

    pub(crate) fn is_anti_correlated(&self) -> bool {
        matches!(
            self,
            Self::Synthetic(Distribution::AntiCorrelated, _)
                | Self::Categories(Distribution::AntiCorrelated, ..)
        )
    }

    pub(crate) fn is_synthetic(&self) -> bool {
        !matches!(self, Self::File(_))
    }

    pub(crate) fn name(&self) -> String {
        match self {
            Self::Synthetic(distribution, _) => distribution.to_string(),
            Self::Scenario(settings) => {
                let setting = |(key, value)| format!("{key} {}", bare(value));
                settings.iter().map(setting).collect::<Vec<_>>().join(", ")
            }
            Self::Categories(distribution, set, _) => format!("{distribution}, set {set}"),
            Self::File(path) => {
                let name = path.file_name().unwrap_or_default().to_string_lossy();
                name.replace(char::is_control, "\u{fffd}")
            }
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Workload {
    pub(crate) kind: Kind,
    pub(crate) source: Source,
    /// The window's length, as the user typed it.
    pub(crate) length: Option<String>,
    pub(crate) window: Window,
    pub(crate) relation: Relation,
    /// The query, if flags or a file's own columns state one. Otherwise every column is minimised.
    pub(crate) query: Option<Query>,
    pub(crate) dialect: Dialect,
    /// The number of rows to use. `None` means all the rows of a file.
    pub(crate) rows: Option<u64>,
    /// The rows in each call of a static workload, if they are not all in one.
    pub(crate) call: Option<usize>,
    /// How strongly anti-correlated rows are so, if not as the usual generator makes them.
    pub(crate) strength: Option<f64>,
    pub(crate) seed: u64,
    /// The entry of the grid's `seeds` that this workload was made from, if the grid has any.
    pub(crate) stream: Option<u64>,
    /// How many groups the synthetic rows fall into, or 0 for no grouping.
    pub(crate) groups: u64,
    /// How many keys the rows share, or 0 if each row has its own.
    pub(crate) keys: u64,
    /// If synthetic rows have their own expiries, half the longest lifetime, in ticks.
    pub(crate) life: Option<u64>,
    pub(crate) single: bool,
    pub(crate) threads: usize,
    pub(crate) medium: Medium,
    /// The length in bytes of an extra, unused field in each row that the program gets, or 0 for no
    /// such field.
    pub(crate) padding: usize,
    pub(crate) passes: Vec<Pass>,
}

impl Workload {
    pub(crate) fn new(
        kind: Kind,
        source: Source,
        (typed, length): (Option<String>, Option<Length>),
        flags: &Options,
    ) -> Result<Self> {
        if source.is_synthetic()
            && (flags.query.needs_text()
                || flags.time.has_time()
                || matches!(length, Some(Length::Nanoseconds(_))))
        {
            return Err(usage(
                "groups, categories, filters and times need a CSV file or another table; give one with --input",
            ));
        }
        let query = match &source {
            Source::File(path) => {
                let columns = column_names(path).map_err(Failure::from)?.unwrap_or_default();
                Some(flags.query.clone().or_minimizing(columns).query(length, &flags.time)?)
            }
            _ if flags.query.is_empty() => None,
            _ => Some(flags.query.query(length, &flags.time)?),
        };
        let relation = match (&source, &query) {
            (Source::Categories(.., orders), None) => {
                Relation::pareto(orders.iter().cloned().map(Column::Order))
            }
            (Source::Synthetic(_, width), None) => Relation::minimize(*width),
            (Source::Scenario(_), None) => Relation::minimize(1),
            (Source::Categories(..) | Source::Scenario(_), _) | (_, None) => {
                return Err(usage("this suite has its own query"));
            }
            (_, Some(query)) => query.relation().clone(),
        };
        let window = match (&query, length) {
            (Some(query), _) => query.window(),
            (None, Some(Length::Rows(rows))) => Window::Count(rows),
            (None, _) => Window::Unbounded,
        };
        Ok(Self {
            kind,
            source,
            length: typed,
            window,
            relation,
            query,
            dialect: flags.dialect.dialect(),
            rows: None,
            call: None,
            strength: None,
            seed: 0,
            stream: None,
            groups: 0,
            keys: 0,
            life: None,
            single: false,
            threads: 1,
            medium: Medium::default(),
            padding: 0,
            passes: vec![],
        })
    }

    /// The part of the workload's title that does not depend on the width, the window or the number
    /// of rows. Plots group workloads by it.
    pub(crate) fn family(&self) -> String {
        let kind = match self.kind {
            Kind::Reprice => ", repriced",
            Kind::Drain => ", drained",
            Kind::Frames => ", in frames",
            Kind::Leader => ", behind a leader",
            Kind::LastN => ", n-of-N",
            Kind::Between => ", (n1,n2)-of-N",
            Kind::Program if self.medium == Medium::Parquet => ", Parquet",
            Kind::Program if self.medium == Medium::Pipe => ", from a pipe",
            _ if self.relation.reverse_point().is_some() => ", reverse",
            _ => "",
        };
        let single = if self.single { ", single pushes" } else { "" };
        let threads =
            if self.threads > 1 { format!(", {} threads", self.threads) } else { String::new() };
        let padding = match self.padding {
            0 => String::new(),
            bytes => format!(", {bytes} more bytes a row"),
        };
        let stream = self.stream.map_or(String::new(), |number| format!(" {number}"));
        let groups =
            if self.groups > 0 { format!(", {} groups", self.groups) } else { String::new() };
        let expiries = if self.life.is_some() { ", own expiries" } else { "" };
        let calls = self.call.map_or(String::new(), |rows| format!(", calls of {rows}"));
        let strength = self.strength.map_or(String::new(), |it| format!(", strength {it}"));
        let name = self.source.name();
        format!("{name}{stream}{strength}{kind}{calls}{groups}{expiries}{padding}{single}{threads}")
    }

    pub(crate) fn window_rows(&self) -> Option<u64> {
        if let Window::Count(rows) = self.window { Some(rows) } else { None }
    }
}

impl PartialEq for Workload {
    fn eq(&self, other: &Self) -> bool {
        (self.kind, &self.source, self.window, &self.relation)
            == (other.kind, &other.source, other.window, &other.relation)
            && (self.rows, self.single, self.threads, &self.passes)
                == (other.rows, other.single, other.threads, &other.passes)
            && self.query.as_ref().map(Query::question) == other.query.as_ref().map(Query::question)
            && (self.medium, self.padding, self.call, self.strength)
                == (other.medium, other.padding, other.call, other.strength)
            && (self.stream, self.groups, self.keys, self.life)
                == (other.stream, other.groups, other.keys, other.life)
    }
}

impl fmt::Display for Workload {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Source::Scenario(_) = self.source {
            return f.write_str(&self.source.name());
        }
        write!(f, "{}, d={}", self.family(), self.relation.width())?;
        match (&self.length, self.kind, self.window) {
            (Some(length), ..) => write!(f, ", window {length}")?,
            _ if self.keys > 0 => write!(f, ", {} keys", self.keys)?,
            (_, Kind::Static, _) => write!(f, ", static")?,
            (_, Kind::Ranks, _) => write!(f, ", ranks")?,
            (_, Kind::Hypervolume, _) => write!(f, ", hypervolume")?,
            (_, _, Window::PerRow) => write!(f, ", per-row expiry")?,
            _ => write!(f, ", no window")?,
        }
        if let Some(rows) = self.rows {
            write!(f, ", {rows} rows")?;
        }
        Ok(())
    }
}
