//! One grid of a suite, and the workloads that it stands for.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Parser;
use serde::Deserialize;
use skyline_core::{PartialOrder, Relation, Window};
use skyline_table::Length;

use crate::failure::usage;
use crate::options::{Domain, Options};
use crate::settings::combinations;
use crate::workload::{Kind, Medium, Pass, Source, Workload};

const FEWEST_ROWS: u64 = 30_000;

/// One `[[grid]]` table of a suite. Every combination of values from its lists is one workload.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Grid {
    pub(crate) kind: Kind,
    /// The algorithms to run: names, or tables of settings to sweep.
    pub(crate) algos: Vec<toml::Value>,
    dists: Vec<String>,
    dims: Vec<u16>,
    /// Strengths of the anti-correlation, in place of the usual generator's.
    pub(crate) strengths: Vec<f64>,
    /// Sets of domains, which make the synthetic columns categories.
    sets: Vec<Set>,
    /// Lists of settings to sweep, for the kinds that are not skylines: `incoherency` and `cann`.
    settings: toml::Table,
    /// An input file, relative to the suite's own folder, in place of `dists` and `dims`.
    pub(crate) input: Option<PathBuf>,
    /// Query flags, in place of those on the command line.
    query: Option<String>,
    /// Makes the query a reverse skyline, whose query point has this value in every column.
    reverse: Option<f64>,
    windows: Vec<u64>,
    /// The stream has at least `rows` rows, and at least `fills` windows' worth plus `extra`.
    rows: Option<u64>,
    fills: Option<u64>,
    extra: u64,
    /// Sizes of the calls into which a static workload's rows are cut.
    calls: Vec<NonZeroUsize>,
    passes: Vec<Pass>,
    single: bool,
    /// Each synthetic row goes to one of this many groups, at random.
    groups: u64,
    /// How many keys the rows of a `reprice` share.
    keys: u64,
    /// Each synthetic row has its own expiry, up to two windows away.
    own_expiries: bool,
    /// Offsets to add to the run's seed. Each offset makes a workload of its own.
    seeds: Vec<u64>,
    threads: Option<u16>,
    pub(crate) medium: Medium,
    padding: usize,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Set {
    name: String,
    domains: Vec<Domain>,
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
        let order = |(domain, column): (&Domain, u64)| {
            Ok(domain.dag().order(seed.wrapping_add(column << 32))?)
        };
        self.domains.get(..width).ok_or_else(too_wide)?.iter().zip(1..).map(order).collect()
    }
}

impl Grid {
    /// The grid for a run without `--suite`. It holds defaults, which the workload flags override.
    pub(crate) fn custom(options: &Options) -> Self {
        Self {
            kind: if options.whole { Kind::Static } else { Kind::Stream },
            dists: vec![if options.strength.is_empty() { "indep" } else { "anti" }.into()],
            dims: vec![4],
            windows: if options.whole || options.input.is_some() { vec![] } else { vec![10_000] },
            ..Self::default()
        }
    }

    /// Rejects values and combinations of keys that deserialise but make no sense.
    pub(crate) fn check(&self) -> Result<()> {
        let is_scenario = matches!(self.kind, Kind::Incoherency | Kind::Cann);
        ensure!(
            is_scenario != self.settings.is_empty(),
            "the kinds incoherency and cann need settings, and no other takes them"
        );
        let is_synthetic = !(self.dists.is_empty() || self.dims.is_empty());
        ensure!(
            is_scenario || is_synthetic || self.input.is_some(),
            "give dists and dims, or an input"
        );
        ensure!(
            !self.dims.contains(&0) && self.rows != Some(0) && self.threads != Some(0),
            "dims, rows and threads must be 1 or more"
        );
        ensure!(
            self.strengths.iter().all(|it| (0.0..=1.0).contains(it)),
            "strengths are from 0 to 1"
        );
        ensure!(self.kind != Kind::Reprice || self.keys > 0, "a reprice needs keys");
        ensure!(
            self.kind == Kind::Static || self.calls.is_empty(),
            "only the kind static has calls"
        );
        let is_stream = self.kind == Kind::Stream;
        ensure!(
            is_stream || !(self.groups > 0 || self.own_expiries),
            "only a stream has groups or own_expiries"
        );
        ensure!(!self.own_expiries || !self.windows.is_empty(), "own_expiries needs windows");
        ensure!(
            self.reverse.is_none() || self.query.is_none(),
            "give reverse or a query, but not both"
        );
        let is_reverse = self.reverse.is_some() || self.query.is_some();
        ensure!(
            is_reverse || !matches!(self.kind, Kind::LastN | Kind::Between),
            "last-n and between need reverse"
        );
        Ok(())
    }

    pub(crate) fn workloads(&self, options: &Options, seed: u64) -> Result<Vec<Workload>> {
        let flags = match &self.query {
            Some(query) => {
                Options::try_parse_from(["bench"].into_iter().chain(query.split_whitespace()))?
            }
            None => options.clone(),
        };
        let passes = if self.passes.is_empty() {
            vec![Pass::Speed, Pass::Steps, Pass::Work]
        } else {
            self.passes.clone()
        };
        let mut workloads = Vec::new();
        for source in self.sources(options, seed)? {
            for window in self.windows(options) {
                let length = window.as_deref().map(str::parse).transpose();
                let length = length.map_err(|problem| usage(format!("bad --window: {problem}")))?;
                let rows =
                    options.rows.or_else(|| source.is_synthetic().then(|| self.rows(length)));
                let mut workload =
                    Workload::new(self.kind, source.clone(), (window, length), &flags)?;
                (workload.rows, workload.seed, workload.single) =
                    (rows, seed, options.single || self.single);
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
                    seed: seed.wrapping_add(number),
                    stream: Some(number),
                    ..workload.clone()
                });
                workloads.extend(streams);
                workloads.extend(self.seeds.is_empty().then_some(workload));
            }
        }
        let strengths =
            if options.strength.is_empty() { &self.strengths } else { &options.strength };
        let workloads = varied(workloads, strengths, |workload, strength| {
            workload.strength = workload.source.is_anti_correlated().then_some(strength);
        });
        Ok(varied(workloads, &self.calls, |workload, size| workload.call = Some(size.get())))
    }

    fn sources(&self, options: &Options, seed: u64) -> Result<Vec<Source>> {
        if !self.settings.is_empty() {
            return Ok(combinations(&self.settings).into_iter().map(Source::Scenario).collect());
        }
        if let Some(path) = options.input.clone().or(self.input.clone()) {
            // Flags that ask for synthetic data narrow a suite to its synthetic part.
            let wanted =
                options.dist.is_empty() && options.dims.is_empty() && options.categories.is_none();
            return Ok(if wanted { vec![Source::file(path)?] } else { vec![] });
        }
        let own = self.dists.iter().map(|name| name.parse()).collect::<Result<_, _>>()?;
        let dists = if options.dist.is_empty() { &own } else { &options.dist };
        let dims = if options.dims.is_empty() { &self.dims } else { &options.dims };
        let mut sources = Vec::new();
        for (dist, width) in
            dists.iter().flat_map(|&dist| dims.iter().map(move |&width| (dist, width.into())))
        {
            let given = options
                .categories
                .map(|it| Set { name: "of categories".into(), domains: vec![it; width] });
            let sets = given.as_ref().map_or(&self.sets[..], std::slice::from_ref);
            sources.extend(sets.is_empty().then_some(Source::Synthetic(dist, width)));
            for set in
                sets.iter().filter(|set| options.set.is_empty() || options.set.contains(&set.name))
            {
                sources.push(Source::Categories(dist, set.name.clone(), set.orders(width, seed)?));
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

/// Each workload with each of some values, or as it is if there are none.
fn varied<T: Copy>(
    workloads: Vec<Workload>,
    values: &[T],
    set: impl Fn(&mut Workload, T),
) -> Vec<Workload> {
    if values.is_empty() {
        return workloads;
    }
    let with = |(workload, &value): (&Workload, &T)| {
        let mut own = workload.clone();
        set(&mut own, value);
        own
    };
    workloads
        .iter()
        .flat_map(|workload| values.iter().map(move |value| (workload, value)))
        .map(with)
        .collect()
}
