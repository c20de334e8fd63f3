//! Suites are data: grids of workloads and algorithms, in `suites.toml`.

use std::path::Path;

use anyhow::Result;
use clap::Parser;
use serde::Deserialize;
use skyline_core::{PartialOrder, Relation, Window};
use skyline_table::Length;
use skyline_testkit::Dag;

use crate::columns::Column;
use crate::contender::Contender;
use crate::options::Options;
use crate::workload::{Job, Kind, Medium, Pass, Source, Workload};
use crate::{python, scenario, usage};

const CUSTOM_LIMIT: f64 = 60.0;
const FEWEST_ROWS: u64 = 30_000;

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Suite {
    pub(crate) name: String,
    pub(crate) about: String,
    /// Seconds for one run of one algorithm on one workload.
    pub(crate) limit: f64,
    #[serde(default = "Column::standard")]
    pub(crate) columns: Vec<Column>,
    grid: Vec<Grid>,
}

/// Every combination of its lists is one workload.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Grid {
    kind: Kind,
    algos: Vec<String>,
    dists: Vec<String>,
    dims: Vec<u16>,
    /// Sets of domains, which make the synthetic columns categories.
    sets: Vec<Set>,
    /// Lists of settings, for a kind that is no skyline.
    settings: toml::Table,
    /// A file, from the workspace's root, in place of `dists` and `dims`.
    input: Option<String>,
    /// Query flags, in place of those on the command line.
    query: Option<String>,
    /// Makes it the reverse skyline of the point with this value in every column.
    reverse: Option<f64>,
    windows: Vec<u64>,
    /// The stream has at least `rows` rows, and at least `fills` windows' worth plus `extra`.
    rows: Option<u64>,
    fills: Option<u64>,
    extra: u64,
    passes: Vec<Pass>,
    single: bool,
    /// Each synthetic row goes to one of this many groups, at random.
    groups: u64,
    /// How many keys the rows of a `reprice` share.
    keys: u64,
    /// Each synthetic row has its own expiry, up to two windows away.
    own_expiries: bool,
    /// Each is added to the seed, and makes a workload of its own.
    seeds: Vec<u64>,
    threads: Option<u16>,
    medium: Medium,
    padding: usize,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Set {
    name: String,
    /// Values, height, connectivity and shape.
    domains: Vec<(usize, usize, f64, Shape)>,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Shape {
    Tree,
    Wall,
}

impl Set {
    fn orders(&self, width: usize, seed: u64) -> Result<Vec<PartialOrder>> {
        let too_wide = || {
            usage(format!(
                "set {} has only {} columns; give smaller --dims",
                self.name,
                self.domains.len()
            ))
        };
        let order = |(&(values, height, connectivity, shape), column): (_, u64)| {
            let dag = match shape {
                Shape::Tree => Dag::tree(values, height, connectivity),
                Shape::Wall => Dag::wall(values, height, connectivity),
            };
            Ok(dag.order(seed.wrapping_add(column << 32))?)
        };
        self.domains.get(..width).ok_or_else(too_wide)?.iter().zip(1..).map(order).collect()
    }
}

impl Suite {
    pub(crate) fn all() -> Vec<Self> {
        #[derive(Deserialize)]
        struct File {
            suite: Vec<Suite>,
        }
        toml::from_str::<File>(include_str!("../suites.toml")).expect("suites.toml is valid").suite
    }

    pub(crate) fn chosen(options: &Options) -> Result<Self> {
        let mut suite = if options.suite.is_none() && options.has_workload() {
            Self::custom(options)
        } else {
            let name = options.suite.as_deref().unwrap_or("default");
            let found = Self::all().into_iter().find(|suite| suite.name == name);
            found.ok_or_else(|| usage(format!("no suite is called {name:?}; --list names them")))?
        };
        suite.limit = options.limit.unwrap_or(suite.limit);
        Ok(suite)
    }

    fn custom(options: &Options) -> Self {
        let grid = Grid {
            kind: if options.whole { Kind::Static } else { Kind::Stream },
            dists: vec!["indep".into()],
            dims: vec![4],
            windows: if options.whole || options.input.is_some() { vec![] } else { vec![10_000] },
            ..Grid::default()
        };
        let (name, about) = ("custom".into(), "The workload given by the flags".into());
        Self { name, about, limit: CUSTOM_LIMIT, columns: Column::standard(), grid: vec![grid] }
    }

    pub(crate) fn jobs(&self, options: &Options) -> Result<Vec<Job>> {
        if options.whole && self.grid.iter().any(|grid| grid.kind != Kind::Static) {
            return Err(usage("this suite is not static; leave out --static or --suite"));
        }
        let mut jobs: Vec<Job> = Vec::new();
        for grid in &self.grid {
            // A suite goes on without a rival that is not installed. Polars also writes the Parquet.
            if grid.medium == Medium::Parquet && !*python::HAS_POLARS {
                continue;
            }
            let available = grid.algos.iter().filter(|name| python::is_installed(name));
            let names = &if options.algo.is_empty() {
                available.cloned().collect()
            } else {
                options.algo.clone()
            };
            for workload in grid.workloads(options)? {
                for algo in Contender::names_for(&workload, names)? {
                    // Flags can make two grids coincide.
                    if !jobs.iter().any(|job| job.algo == algo && job.workload == workload) {
                        jobs.push(Job { workload: workload.clone(), algo });
                    }
                }
            }
        }
        if jobs.is_empty() {
            Err(usage("these flags leave nothing of the suite to run"))
        } else {
            Ok(jobs)
        }
    }
}

impl Grid {
    fn workloads(&self, options: &Options) -> Result<Vec<Workload>> {
        let flags = match &self.query {
            Some(query) => {
                Options::try_parse_from(["bench"].into_iter().chain(query.split_whitespace()))?
            }
            None => options.clone(),
        };
        let passes = if self.passes.is_empty() {
            vec![Pass::Speed, Pass::Steps]
        } else {
            self.passes.clone()
        };
        let mut workloads = Vec::new();
        for source in self.sources(options)? {
            for window in self.windows(options) {
                let length = window.as_deref().map(str::parse).transpose();
                let length = length.map_err(|problem| usage(format!("bad --window: {problem}")))?;
                let rows =
                    options.rows.or_else(|| source.is_synthetic().then(|| self.rows(length)));
                let mut workload =
                    Workload::new(self.kind, source.clone(), (window, length), &flags)?;
                (workload.rows, workload.seed, workload.single) =
                    (rows, options.seed, options.single || self.single);
                workload.threads = options.threads.or(self.threads).map_or(1, usize::from);
                (workload.medium, workload.padding) = (self.medium, self.padding);
                workload.passes.clone_from(&passes);
                if let (Some(value), None) = (self.reverse, &workload.query) {
                    workload.relation = Relation::reverse(vec![value; workload.relation.width()]);
                }
                (workload.groups, workload.keys) = (self.groups, self.keys);
                if self.own_expiries {
                    workload.life = workload.window_rows();
                    workload.window = Window::PerRow;
                }
                let streams = self.seeds.iter().map(|&number| Workload {
                    seed: options.seed.wrapping_add(number),
                    stream: Some(number),
                    ..workload.clone()
                });
                workloads.extend(streams);
                workloads.extend(self.seeds.is_empty().then_some(workload));
            }
        }
        Ok(workloads)
    }

    fn sources(&self, options: &Options) -> Result<Vec<Source>> {
        if !self.settings.is_empty() {
            return Ok(scenario::combinations(&self.settings)
                .into_iter()
                .map(Source::Scenario)
                .collect());
        }
        let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
        if let Some(path) =
            options.input.clone().or(self.input.as_ref().map(|path| root.join(path)))
        {
            // Flags that ask for synthetic data narrow a suite to its synthetic part.
            let wanted = options.dist.is_empty() && options.dims.is_empty();
            return Ok(if wanted { vec![Source::file(path)?] } else { vec![] });
        }
        let own = self.dists.iter().map(|name| name.parse()).collect::<Result<_, _>>()?;
        let dists = if options.dist.is_empty() { &own } else { &options.dist };
        let dims = if options.dims.is_empty() { &self.dims } else { &options.dims };
        let mut sources = Vec::new();
        for (dist, width) in
            dists.iter().flat_map(|&dist| dims.iter().map(move |&width| (dist, width.into())))
        {
            sources.extend(self.sets.is_empty().then_some(Source::Synthetic(dist, width)));
            for set in self
                .sets
                .iter()
                .filter(|set| options.set.is_empty() || options.set.contains(&set.name))
            {
                sources.push(Source::Categories(
                    dist,
                    set.name.clone(),
                    set.orders(width, options.seed)?,
                ));
            }
        }
        Ok(sources)
    }

    fn windows(&self, options: &Options) -> Vec<Option<String>> {
        match (&options.window[..], &self.windows[..]) {
            _ if self.kind.is_static()
                || matches!(self.kind, Kind::Reprice | Kind::Drain | Kind::Leader) =>
            {
                vec![None]
            }
            ([], []) => vec![None],
            ([], own) => own.iter().map(|rows| Some(rows.to_string())).collect(),
            (given, _) => given.iter().cloned().map(Some).collect(),
        }
    }

    fn rows(&self, length: Option<Length>) -> u64 {
        let window = if let Some(Length::Rows(rows)) = length { rows } else { 0 };
        let fills = self.fills.unwrap_or(if self.rows.is_some() { 0 } else { 3 });
        self.rows
            .unwrap_or(FEWEST_ROWS)
            .max(window.saturating_mul(fills).saturating_add(self.extra))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_suite_expands_to_jobs_that_its_algorithms_take() {
        for suite in Suite::all() {
            assert!(
                !suite.jobs(&Options::parse_from(["bench"])).unwrap().is_empty(),
                "{}",
                suite.name
            );
        }
    }
}
