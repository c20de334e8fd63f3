//! The runner's flags.

use std::path::PathBuf;

use clap::{Parser, value_parser};
use serde::Deserialize;
use skyline_flags::{DialectFlags, QueryFlags, TimeFlags};
use skyline_testkit::{Dag, Distribution};

const EXAMPLES: &str = "\
Examples:
  cargo xtask bench
  cargo xtask bench --suite lazy-eager-lookout --dims 2
  cargo xtask bench --algo engine,eager --dist anti --dims 4 --window 100000 --rows 300000
  cargo xtask bench --algo lazy,lazy:as_published --dims 4 --seed 1,2,3
  cargo xtask bench --categories 500,8,0.3,tree --dims 3 --window 1000
  cargo xtask bench --input rows.npy --static --json
  cargo xtask bench --input data/flights.csv --min dep_delay,air_time --missing skip --window 1000

With --suite, the workload flags replace the suite's own values. The columns of synthetic data and
of .npy files are called a1, a2 and so on; without a query, less is better in all of them.";

/// Compares skyline algorithms side by side, and writes a table, results.json, results.csv, report.html and plot.svg.
#[derive(Clone, Debug, Parser)]
#[command(bin_name = "cargo xtask bench", after_help = EXAMPLES)]
pub(crate) struct Options {
    /// Run a named suite, or your own from a .toml file, in place of the short comparison
    #[arg(long, value_name = "NAME|FILE")]
    pub(crate) suite: Option<String>,

    /// Name the suites
    #[arg(long)]
    pub(crate) list: bool,

    /// Print one JSON object a line in place of the table
    #[arg(long)]
    pub(crate) json: bool,

    /// Stop a run that takes longer, and show it as timed out [default: the suite's, or 60]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub(crate) limit: Option<f64>,

    /// The folder for the results and the report [default: target/bench]
    #[arg(long, value_name = "FOLDER")]
    pub(crate) out: Option<PathBuf>,

    /// The build of `skyline` that its suites time [default: a new release build]
    #[arg(long, value_name = "FILE")]
    pub(crate) program: Option<PathBuf>,

    /// The algorithms, perhaps with settings, as in sdrs:recent=0 [default: all that fit]
    #[arg(long, value_name = "NAMES", value_delimiter = ',', help_heading = "Workload")]
    pub(crate) algo: Vec<String>,

    /// Your own rows: any file that the program reads. Text needs a query
    #[arg(long, value_name = "FILE", conflicts_with_all = ["dist", "dims", "suite"], help_heading = "Workload")]
    pub(crate) input: Option<PathBuf>,

    /// Synthetic distributions, as in `skyline gen` [default: indep]
    #[arg(long, value_name = "NAMES", value_delimiter = ',', help_heading = "Workload")]
    pub(crate) dist: Vec<Distribution>,

    /// Strengths of the anti-correlation of anti, from 0 to 1, in two random columns of each row
    #[arg(long, value_name = "SHARES", value_delimiter = ',', value_parser = share, conflicts_with = "input", help_heading = "Workload")]
    pub(crate) strength: Vec<f64>,

    /// Only these of a suite's sets of categories, such as IV
    #[arg(
        long,
        value_name = "NAMES",
        value_delimiter = ',',
        requires = "suite",
        help_heading = "Workload"
    )]
    pub(crate) set: Vec<String>,

    /// Numbers of synthetic columns [default: 4]
    #[arg(long, value_name = "N", value_delimiter = ',', value_parser = value_parser!(u16).range(1..), help_heading = "Workload")]
    pub(crate) dims: Vec<u16>,

    /// The number of rows [default: three windows or 30000 if that is more, or the whole file]
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..), help_heading = "Workload")]
    pub(crate) rows: Option<u64>,

    /// Make each synthetic column a random partial order: values, levels, connectivity, and tree or wall
    #[arg(long, value_name = "M,H,C,SHAPE", value_parser = domain, conflicts_with_all = ["input", "set"], help_heading = "Workload")]
    pub(crate) categories: Option<Domain>,

    /// Seeds of synthetic data. With several, figures are medians and show their spread
    #[arg(
        long,
        value_name = "S",
        value_delimiter = ',',
        default_value = "1",
        help_heading = "Workload"
    )]
    pub(crate) seed: Vec<u64>,

    /// Find one answer for all the rows, with no changes and no window
    #[arg(long = "static", conflicts_with_all = ["window", "single", "time", "by"], help_heading = "Workload")]
    pub(crate) whole: bool,

    /// Push rows one by one, not in batches
    #[arg(long, help_heading = "Workload")]
    pub(crate) single: bool,

    /// Threads for the engine, or for the program
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=1024), help_heading = "Workload")]
    pub(crate) threads: Option<u16>,

    #[command(flatten)]
    pub(crate) query: QueryFlags,

    /// Numbers of rows, or durations of --time [default: 10000, or none for a file]
    #[arg(long, value_name = "LENGTHS", value_delimiter = ',', help_heading = "Window")]
    pub(crate) window: Vec<String>,

    #[command(flatten)]
    pub(crate) time: TimeFlags,

    #[command(flatten)]
    pub(crate) dialect: DialectFlags,

    /// Run only this job, in this process.
    #[arg(long, hide = true)]
    pub(crate) job: Option<usize>,
}

/// The values, height, connectivity and shape of a random partial order.
#[derive(Clone, Copy, Debug, Deserialize)]
pub(crate) struct Domain(usize, usize, f64, Shape);

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Shape {
    Tree,
    Wall,
}

impl Domain {
    pub(crate) fn dag(self) -> Dag {
        match self {
            Self(values, height, connectivity, Shape::Tree) => {
                Dag::tree(values, height, connectivity)
            }
            Self(values, height, connectivity, Shape::Wall) => {
                Dag::wall(values, height, connectivity)
            }
        }
    }
}

fn share(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|it| (0.0..=1.0).contains(it)).ok_or("give a number from 0 to 1")
}

fn domain(text: &str) -> Result<Domain, &'static str> {
    let parse = || {
        let [values, height, connectivity, shape] = text.split(',').collect::<Vec<_>>()[..] else {
            return None;
        };
        let shape = toml::Value::from(shape).try_into().ok()?;
        let connectivity = share(connectivity).ok()?;
        Some(Domain(values.parse().ok()?, height.parse().ok()?, connectivity, shape))
    };
    parse().ok_or("give values, levels, connectivity and a shape, as in 500,8,0.3,tree")
}

impl Options {
    /// Whether the flags describe a workload of their own.
    pub(crate) fn has_workload(&self) -> bool {
        let synthetic = !(self.dist.is_empty() && self.dims.is_empty() && self.window.is_empty());
        synthetic
            || self.input.is_some()
            || self.categories.is_some()
            || !self.strength.is_empty()
            || self.rows.is_some()
            || self.whole
            || !self.query.is_empty()
    }
}

pub(crate) fn seconds(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|limit| *limit > 0.0 && *limit < 1e9)
        .ok_or("give a positive number of seconds")
}
