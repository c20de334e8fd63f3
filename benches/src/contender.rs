//! The algorithms that can run a workload.

use std::fmt;
use std::sync::{LazyLock, OnceLock};
use std::time::Instant;

use anyhow::Result;
use skyline_core::Skyline;
use skyline_core::algorithm::{Algorithm, Meter, State, Support, Task};
use skyline_engine::Engine;
use stars::{Mapping, Stars};

use crate::failure::usage;
use crate::settings::Settings;
use crate::solvers::{self, Answer, Calls, Solver};
use crate::workload::{Kind, Workload};
use crate::{choosing, data, frames, keyed, program, python, recent, scenario};

/// The guests: algorithms that the caller has added with `Runner::algorithm`.
pub(crate) static GUESTS: OnceLock<Vec<Guest>> = OnceLock::new();

type Make = Box<dyn Fn(&Settings, usize) -> Box<dyn Algorithm> + Send + Sync>;

pub(crate) struct Guest {
    name: &'static str,
    make: Make,
}

impl Guest {
    pub(crate) fn new(make: Make) -> Self {
        let name = make(&Settings::default(), 2).name();
        assert!(
            skyline_catalog::find(name).is_none(),
            "{name} is taken; give your algorithm another name"
        );
        Self { name, make }
    }
}

impl fmt::Debug for Guest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}

fn guests() -> impl Iterator<Item = &'static Guest> {
    GUESTS.get().into_iter().flatten()
}

/// The instrumentation that a pass attaches to an algorithm, besides timing the pass as a whole.
#[derive(Clone, Copy)]
pub(crate) enum Probe<'a> {
    None,
    /// Gives STARS a clock with which to time its own operations. Other algorithms ignore it.
    Stopwatch,
    Meter(&'a Meter),
}

/// Wraps an algorithm so that its states count dominance tests and node visits in a `Meter`.
#[derive(Debug)]
struct Metered(Box<dyn Algorithm>, Meter);

impl Algorithm for Metered {
    fn name(&self) -> &'static str {
        self.0.name()
    }

    fn support(&self) -> Support {
        self.0.support()
    }

    fn start(&self, task: &Task) -> Box<dyn State> {
        let mut task = task.clone();
        task.meter = self.1.clone();
        self.0.start(&task)
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Contender<'a> {
    /// A streaming algorithm, by its name with any settings, such as `sdrs:recent=0`.
    Streaming(&'a str),
    Static(Solver),
}

impl<'a> Contender<'a> {
    pub(crate) fn named(name: &'a str, kind: Kind) -> Result<Self> {
        let solver = solvers::ALL.iter().find(|(known, _)| *known == name);
        match (solver, streaming(name, 2, Probe::None)?) {
            (Some(&(_, solver)), _) if kind.is_static() => Ok(Self::Static(solver)),
            (_, Some(_)) => Ok(Self::Streaming(name)),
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

    /// The names of the caller's own algorithms that can run `workload`. They join only
    /// single-threaded streams.
    pub(crate) fn guests_for(workload: &Workload) -> impl Iterator<Item = String> {
        let is_open = workload.kind == Kind::Stream && workload.threads == 1;
        let fits = move |name: &&str| is_open && Contender::Streaming(name).check(workload).is_ok();
        guests().map(|guest| guest.name).filter(fits).map(String::from)
    }

    /// The algorithms to run on `workload`: those in `asked`, or every one that supports it if
    /// `asked` is empty. On a single-threaded stream or static workload, asking for an algorithm
    /// that does not support it is an error.
    pub(crate) fn names_for(workload: &Workload, asked: &[String]) -> Result<Vec<String>> {
        let check =
            |name: &String| Contender::named(name, workload.kind)?.check(workload).map_err(usage);
        if !matches!(workload.kind, Kind::Stream | Kind::Static) {
            // The other kinds have fixed lists of algorithms, which --algo can only narrow down.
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
            let Err(refusal) = names.iter().try_for_each(check) else { return Ok(names) };
            let is_known = names.iter().all(|name| Contender::named(name, workload.kind).is_ok());
            let other = all(workload.kind).into_iter().find(|name| is_known && check(name).is_ok());
            return Err(other
                .map_or_else(|| usage(&refusal), |name| usage(format!("{refusal}; use {name}"))));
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
            _ => self.start(workload, Probe::None).map(drop),
        }
    }

    pub(crate) fn start(self, workload: &Workload, probe: Probe<'_>) -> Result<Skyline> {
        let Self::Streaming(name) = self else { unreachable!("only static workloads get solvers") };
        let (relation, window) = (workload.relation.clone(), workload.window);
        let algorithm =
            streaming(name, relation.width(), probe)?.expect("the name has been checked");
        Ok(match probe {
            _ if workload.threads > 1 => Skyline::new(Engine::parallel(), relation, window),
            Probe::Meter(meter) => {
                Skyline::new(Metered(algorithm, meter.clone()), relation, window)
            }
            _ => Skyline::new(algorithm, relation, window),
        }?)
    }

    pub(crate) fn solve(self, workload: &Workload, rows: &[f64]) -> Result<Answer> {
        let width = workload.relation.width();
        let calls = Calls { rows, width, size: workload.call.unwrap_or(rows.len() / width).max(1) };
        match self {
            Self::Static(_) if workload.threads > 1 => {
                solvers::with_threads(workload.threads, &workload.relation, calls)
            }
            Self::Static(solve) => solve(&workload.relation, calls),
            _ => {
                calls.timed(|rows| solvers::by_streaming(self.start(workload, Probe::None)?, rows))
            }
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
            let ours = skyline_catalog::ALL.iter().map(|listing| listing.name());
            ours.chain(guests().map(|guest| guest.name)).map(String::from).collect()
        }
    }
}

/// Builds the streaming algorithm called `name`, with the settings in that name. Returns `None` if
/// there is no such algorithm.
fn streaming(name: &str, width: usize, probe: Probe<'_>) -> Result<Option<Box<dyn Algorithm>>> {
    let (bare, settings) = Settings::of(name);
    let is_as_published = || settings.get("as_published").unwrap_or(false);
    let algorithm: Option<Box<dyn Algorithm>> = match bare {
        _ if let Some(guest) = guests().find(|guest| guest.name == bare) => {
            Some((guest.make)(&settings, width))
        }
        "lazy" => Some(skyline_catalog::lazy_for(width, is_as_published())),
        "sdrs" => Some(skyline_catalog::sdrs_for(width, is_as_published(), settings.get("recent"))),
        _ if let Some(stars) = stars(bare, &settings, probe) => Some(Box::new(stars)),
        _ => skyline_catalog::find(bare).map(|listing| Box::new(listing) as _),
    };
    algorithm.map(|algorithm| settings.check(bare).map(|()| algorithm)).transpose()
}

/// Builds STARS if `name` is one of its variants. `stars-minmax` is short for
/// `stars:mapping=minmax`, and `stars-scan` scans the skyline in place of the line arrangement.
fn stars(name: &str, settings: &Settings, probe: Probe<'_>) -> Option<Stars> {
    static BEGAN: LazyLock<Instant> = LazyLock::new(Instant::now);
    let mut stars = match name.strip_prefix("stars")? {
        "" => Stars::new(),
        "-scan" => Stars::new().mapping(Mapping::MinMax).edge_budget(0),
        short => Stars::new().mapping(mapping(short.strip_prefix('-')?)?),
    };
    stars = settings.read("mapping", mapping).map_or(stars, |it| stars.mapping(it));
    stars = settings.get("granularity").map_or(stars, |it| stars.granularity(it));
    stars = settings.get("cell_budget").map_or(stars, |it| stars.cell_budget(it));
    stars = settings.get("edge_budget").map_or(stars, |it| stars.edge_budget(it));
    Some(match probe {
        Probe::Stopwatch => stars.stopwatch(|| BEGAN.elapsed().as_nanos() as u64),
        _ => stars,
    })
}

/// Parses a STARS mapping: `auto`, `minmax`, or a pair of columns such as `0-2`.
fn mapping(name: &str) -> Option<Mapping> {
    match name {
        "auto" => Some(Mapping::Auto),
        "minmax" => Some(Mapping::MinMax),
        pair => pair
            .split_once('-')
            .and_then(|(a, b)| Some(Mapping::Pair(a.parse().ok()?, b.parse().ok()?))),
    }
}

/// Expands `stars-pairs` into one name for each pair of columns. Any other name stands for itself.
fn spelled_out(name: &str, width: usize) -> Vec<String> {
    let pairs = (0..width).flat_map(|a| (a + 1..width).map(move |b| format!("stars-{a}-{b}")));
    if name == "stars-pairs" { pairs.collect() } else { vec![name.to_owned()] }
}
