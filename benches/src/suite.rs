//! Suites are data: grids of workloads and algorithms, in `suites.toml` or in a user's own file.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use serde::Deserialize;

use crate::columns::Column;
use crate::contender::Contender;
use crate::failure::usage;
use crate::grid::Grid;
use crate::options::{Options, seconds};
use crate::outcome::Outcome;
use crate::workload::{Job, Kind, Medium};
use crate::{python, settings};

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Suite {
    pub(crate) name: String,
    pub(crate) about: String,
    /// Seconds for one run of one algorithm on one workload.
    pub(crate) limit: f64,
    pub(crate) columns: Vec<Column>,
    grid: Vec<Grid>,
}

impl Default for Suite {
    fn default() -> Self {
        let (name, about) = ("custom".into(), "A workload of your own".into());
        Self { name, about, limit: 60.0, columns: Vec::new(), grid: Vec::new() }
    }
}

impl Suite {
    pub(crate) fn all() -> Vec<Self> {
        let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
        Self::parse(include_str!("../suites.toml"), &root).expect("suites.toml is valid")
    }

    /// Parses one suite, or a list of suites under `[[suite]]`. Input paths are relative to
    /// `folder`.
    fn parse(text: &str, folder: &Path) -> Result<Vec<Self>> {
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        struct List {
            suite: Vec<Suite>,
        }
        let mut suites = match text.parse::<toml::Table>()?.contains_key("suite") {
            true => toml::from_str::<List>(text)?.suite,
            false => vec![toml::from_str(text)?],
        };
        for suite in &mut suites {
            seconds(&suite.limit.to_string()).map_err(|way_out| anyhow!("bad limit; {way_out}"))?;
            ensure!(!suite.grid.is_empty(), "there is no [[grid]]");
            for (grid, number) in suite.grid.iter_mut().zip(1..) {
                grid.check().with_context(|| format!("grid {number}"))?;
                grid.input = grid.input.take().map(|path| folder.join(path));
            }
        }
        Ok(suites)
    }

    fn read(path: &Path) -> Result<Self> {
        let text =
            fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?;
        let only = Self::parse(&text, path.parent().unwrap_or(path)).and_then(|mut suites| {
            suites.pop().filter(|_| suites.is_empty()).context("keep one suite in a file")
        });
        only.map_err(|error| usage(format!("{}: {error:#}", path.display())))
    }

    pub(crate) fn chosen(options: &Options) -> Result<Self> {
        let mut suite = match options.suite.as_deref() {
            None if options.has_workload() => {
                Self { grid: vec![Grid::custom(options)], ..Self::default() }
            }
            Some(path) if path.ends_with(".toml") => Self::read(path.as_ref())?,
            name => {
                let name = name.unwrap_or("default");
                let found = Self::all().into_iter().find(|suite| suite.name == name);
                found.ok_or_else(|| usage(format!("no suite is called {name:?}; --list names them, and a file's name ends in .toml")))?
            }
        };
        if suite.columns.is_empty() {
            suite.columns = suite.usual_columns();
        }
        suite.limit = options.limit.unwrap_or(suite.limit);
        Ok(suite)
    }

    /// The columns for a suite that names none: the standard columns, plus those of every built-in
    /// suite that shares with it a kind of workload other than a stream.
    fn usual_columns(&self) -> Vec<Column> {
        let is_own = |grid: &Grid| {
            grid.kind != Kind::Stream && self.grid.iter().any(|it| it.kind == grid.kind)
        };
        let mut columns = Column::standard();
        for column in Self::all()
            .into_iter()
            .filter(|it| it.grid.iter().any(is_own))
            .flat_map(|it| it.columns)
        {
            if !columns.iter().any(|known| known.shows_the_same(&column)) {
                columns.push(column);
            }
        }
        columns
    }

    /// Fails if a column names a metric that no run gave and no built-in column shows. Each kind of job names its own
    /// metrics as it runs, so this cannot be known sooner.
    pub(crate) fn check_metrics(&self, runs: &[Outcome]) -> Result<()> {
        let given: BTreeSet<&str> =
            runs.iter().flat_map(|it| it.figures.metrics.keys()).map(String::as_str).collect();
        let built_in = Vec::from_iter(
            Self::all().into_iter().flat_map(|it| it.columns).chain(Column::standard()),
        );
        let is_known = |name: &&String| {
            given.contains(name.as_str())
                || built_in.iter().flat_map(Column::metrics).any(|it| it == *name)
        };
        let unknown = self.columns.iter().flat_map(Column::metrics).filter(|name| !is_known(name));
        let unknown = Vec::from_iter(unknown.map(|name| format!("{name:?}")));
        if unknown.is_empty() {
            return Ok(());
        }
        Err(usage(format!(
            "no run has the metric {}, so its column is left out; choose from {}",
            unknown.join(" or "),
            Vec::from_iter(given).join(", ")
        )))
    }

    /// Whether strengths are asked for. `--dist` may replace the distribution of a suite's own.
    fn has_strengths(&self, options: &Options) -> bool {
        !options.strength.is_empty()
            || (options.dist.is_empty() && self.grid.iter().any(|grid| !grid.strengths.is_empty()))
    }

    /// Expands the suite into jobs for one seed. Every seed gives the same jobs in the same order,
    /// and the jobs of one workload are adjacent.
    pub(crate) fn jobs(&self, options: &Options, seed: u64) -> Result<Vec<Job>> {
        if options.whole && self.grid.iter().any(|grid| grid.kind != Kind::Static) {
            return Err(usage("this suite is not static; leave out --static or --suite"));
        }
        let mut jobs: Vec<Job> = Vec::new();
        for grid in &self.grid {
            // Parquet inputs are written by Polars, so skip the grid if Polars is not installed.
            if grid.medium == Medium::Parquet && !python::can_import("polars") {
                continue;
            }
            let mut names = options.algo.clone();
            if names.is_empty() {
                names =
                    grid.algos.iter().map(settings::swept).collect::<Result<Vec<_>>>()?.concat();
                names.retain(|name| python::is_installed(name));
            }
            for workload in grid.workloads(options, seed)? {
                let mut algos = Contender::names_for(&workload, &names)?;
                // Flags may narrow a suite down. Otherwise it is an error for a grid to name an
                // algorithm that cannot run the workload.
                let is_lost = |name: &&String| *name != "stars-pairs" && !algos.contains(name);
                if let Some(name) = names.iter().find(is_lost)
                    && options.algo.is_empty()
                    && options.threads.is_none()
                {
                    return Err(usage(format!(
                        "{name} cannot run {workload}; leave out algos to get all that can"
                    )));
                }
                algos.extend(Contender::guests_for(&workload).filter(|_| options.algo.is_empty()));
                for algo in algos {
                    // Flags can make two grids coincide.
                    if !jobs.iter().any(|job| job.algo == algo && job.workload == workload) {
                        let last = jobs.iter().rposition(|job| job.workload == workload);
                        jobs.insert(
                            last.map_or(jobs.len(), |last| last + 1),
                            Job { workload: workload.clone(), algo },
                        );
                    }
                }
            }
        }
        if jobs.is_empty() {
            Err(usage("these flags leave nothing of the suite to run"))
        } else if self.has_strengths(options)
            && jobs.iter().all(|it| it.workload.strength.is_none())
        {
            Err(usage("only anti has a strength; add it to the distributions, or give no strength"))
        } else {
            Ok(jobs)
        }
    }
}

#[cfg(test)]
mod tests {
    use clap::Parser;

    use super::*;

    #[test]
    fn every_suite_expands_to_jobs_that_its_algorithms_take_and_defines_its_columns() {
        for suite in Suite::all() {
            assert!(suite.jobs(&Options::parse_from(["bench"]), 1).is_ok(), "{}", suite.name);
            for column in &suite.columns {
                assert!(column.definition().is_some(), "{}: {}", suite.name, column.title);
            }
        }
    }
}
