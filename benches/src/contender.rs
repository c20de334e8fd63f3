//! The algorithms that can run a workload.

use std::sync::LazyLock;
use std::time::Instant;

use anyhow::Result;
use skyline_catalog::Listing;
use skyline_core::{Error, Skyline};
use skyline_engine::Engine;
use stars::{Mapping, Stars};

use crate::solvers::{self, Answer, Solver};
use crate::workload::{Kind, Workload};
use crate::{choosing, data, frames, keyed, program, python, recent, scenario, usage};

#[derive(Clone, Copy, Debug)]
pub(crate) enum Contender {
    Streaming(Listing),
    /// STARS with settings other than the default.
    Stars(Stars),
    Static(Solver),
}

impl Contender {
    pub(crate) fn named(name: &str, kind: Kind) -> Result<Self> {
        if let Some(stars) = stars_variant(name) {
            return Ok(Self::Stars(stars));
        }
        let solver = solvers::ALL.iter().find(|(known, _)| *known == name);
        match (solver, skyline_catalog::find(name)) {
            (Some(&(_, solver)), _) if kind.is_static() => Ok(Self::Static(solver)),
            (_, Some(listing)) => Ok(Self::Streaming(listing)),
            (Some(_), None) => Err(usage(format!("{name} does not follow a stream; add --static"))),
            (None, None) => {
                let (streaming, whole) =
                    (all(Kind::Stream).join(", "), all(Kind::Static).join(", "));
                Err(usage(format!(
                    "no algorithm is called {name:?}; choose from {streaming}, or with --static from {whole}"
                )))
            }
        }
    }

    /// The names that were asked for, which must all fit, or else all that do.
    pub(crate) fn names_for(workload: &Workload, asked: &[String]) -> Result<Vec<String>> {
        let check =
            |name: &String| Self::named(name, workload.kind)?.check(workload).map_err(usage);
        if !matches!(workload.kind, Kind::Stream | Kind::Static) {
            // These have algorithms of their own, which --algo can only narrow down.
            let wanted = |name: &String| {
                (asked.is_empty() || asked.contains(name))
                    && (name != "recompute" || data::fits_in_memory(workload))
            };
            let own = match workload.kind {
                Kind::Program => vec![program::subcommand(workload).into()],
                Kind::Ranks | Kind::Hypervolume => choosing::algos(workload),
                kind => all(kind),
            };
            return Ok(own.into_iter().filter(wanted).collect());
        }
        if workload.threads > 1 {
            let wanted = asked.is_empty() || asked.iter().any(|name| name == "engine");
            return Ok(wanted.then(|| "engine".to_owned()).into_iter().collect());
        }
        if !asked.is_empty() {
            let names: Vec<String> = asked
                .iter()
                .flat_map(|name| spelled_out(name, workload.relation.width()))
                .collect();
            return names.iter().try_for_each(check).map(|()| names);
        }
        let names = all(workload.kind);
        let fitting: Vec<String> =
            names.iter().filter(|name| check(name).is_ok()).cloned().collect();
        if fitting.is_empty() {
            check(&names[0])?;
        }
        Ok(fitting)
    }

    fn check(self, workload: &Workload) -> Result<()> {
        match self {
            Self::Static(_) => self.solve(workload, &[]).map(drop),
            _ => Ok(self.start(workload).map(drop)?),
        }
    }

    pub(crate) fn start(self, workload: &Workload) -> Result<Skyline, Error> {
        let (relation, window) = (workload.relation.clone(), workload.window);
        match self {
            Self::Streaming(_) if workload.threads > 1 => {
                Skyline::new(Engine::parallel(), relation, window)
            }
            Self::Streaming(listing) => Skyline::new(listing, relation, window),
            Self::Stars(stars) => Skyline::new(stars, relation, window),
            Self::Static(_) => unreachable!("only static workloads get solvers"),
        }
    }

    /// The same, timing its own operations where it can.
    pub(crate) fn instrumented(self) -> Self {
        static BEGAN: LazyLock<Instant> = LazyLock::new(Instant::now);
        match self {
            Self::Stars(stars) => {
                Self::Stars(stars.stopwatch(|| BEGAN.elapsed().as_nanos() as u64))
            }
            other => other,
        }
    }

    pub(crate) fn solve(self, workload: &Workload, rows: &[f64]) -> Result<Answer> {
        match self {
            Self::Static(_) if workload.threads > 1 => {
                solvers::with_threads(workload.threads, &workload.relation, rows)
            }
            Self::Static(solve) => solve(&workload.relation, rows),
            _ => solvers::by_streaming(self.start(workload)?, rows),
        }
    }
}

fn all(kind: Kind) -> Vec<String> {
    match kind {
        Kind::LastN | Kind::Between => recent::ALGOS.map(String::from).into(),
        Kind::Reprice | Kind::Drain | Kind::Leader => keyed::ALGOS.map(String::from).into(),
        Kind::Incoherency | Kind::Cann => scenario::algos(kind),
        Kind::Frames => frames::ALGOS
            .into_iter()
            .filter(|algo| python::is_installed(algo))
            .map(String::from)
            .collect(),
        Kind::Cluster => program::cluster::WORKERS.map(String::from).into(),
        Kind::Program => ["front", "watch"].map(String::from).into(),
        Kind::Static | Kind::Ranks | Kind::Hypervolume => {
            solvers::ALL.iter().map(|(name, _)| name.to_string()).collect()
        }
        Kind::Stream => {
            skyline_catalog::ALL.iter().map(|listing| listing.name().to_owned()).collect()
        }
    }
}

/// `stars-auto`, `stars-minmax`, `stars-scan` (no arrangement), or a pair such as `stars-0-2`.
fn stars_variant(name: &str) -> Option<Stars> {
    Some(match name.strip_prefix("stars-")? {
        "auto" => Stars::new(),
        "minmax" => Stars::new().mapping(Mapping::MinMax),
        "scan" => Stars::new().mapping(Mapping::MinMax).edge_budget(0),
        pair => {
            let (a, b) = pair.split_once('-')?;
            Stars::new().mapping(Mapping::Pair(a.parse().ok()?, b.parse().ok()?))
        }
    })
}

/// `stars-pairs` stands for every pair of columns.
fn spelled_out(name: &str, width: usize) -> Vec<String> {
    let pairs = (0..width).flat_map(|a| (a + 1..width).map(move |b| format!("stars-{a}-{b}")));
    if name == "stars-pairs" { pairs.collect() } else { vec![name.to_owned()] }
}
