//! The subcommands.

mod front;
mod generate;
mod watch;

use std::io::{self, BufWriter, StdoutLock};
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser};
use skyline_catalog::Listing;
use skyline_core::SkylineOf;
use skyline_core::algorithm::Algorithm;

use crate::{Failure, Input, Length, Query, QueryFlags, TimeFlags};

const EXAMPLES: &str = "\
Examples:
  skyline front hotels.csv --min price --max stars
  skyline watch flights.csv --min delay,air_time --by route --window 7d --time ts
  skyline gen --dist anti --dims 3 --rows 100000 | skyline front --min a1,a2,a3 --window 1000

Exit status: 0 on success, 1 on bad data or I/O, 2 on bad usage.";

/// Finds the rows that no other row beats in every respect: the skyline, or Pareto front.
#[derive(Debug, Parser)]
#[command(name = "skyline", version, after_help = EXAMPLES)]
pub(crate) enum Program {
    Front(front::Front),
    Watch(watch::Watch),
    Gen(generate::Generate),
}

impl Program {
    pub(crate) fn run(self) -> Result<(), Failure> {
        match self {
            Self::Front(command) => command.run(),
            Self::Watch(command) => command.run(),
            Self::Gen(command) => command.run(),
        }
    }
}

/// What `front` and `watch` share.
#[derive(Debug, Args)]
struct Job {
    /// A CSV file with a header. Without one, or with -, standard input
    file: Option<PathBuf>,

    /// The algorithm; all give the same answer [default: the fastest that fits the query]
    #[arg(long, value_name = "NAME", value_parser = algorithms())]
    algo: Option<Listing>,

    #[command(flatten)]
    query: QueryFlags,

    /// Only the last so many rows (1000), or the last stretch of --time (7d; ns, us, ms, s, m, h, d, w)
    #[arg(long, value_name = "LENGTH", allow_hyphen_values = true, help_heading = "Window")]
    window: Option<Length>,

    #[command(flatten)]
    time: TimeFlags,
}

impl Job {
    /// Bad flags are refused before any input is waited for.
    fn start<T>(&self) -> Result<(SkylineOf<T>, Input), Failure> {
        let query = Query::new(&self.query, self.window, &self.time)?;
        Ok((query.start(self.algo)?, Input::open(self.file.as_deref(), &query)?))
    }
}

fn algorithms() -> impl TypedValueParser<Value = Listing> {
    PossibleValuesParser::new(skyline_catalog::ALL.iter().map(Listing::name))
        .try_map(|name| skyline_catalog::find(&name).ok_or("it is not in the catalog"))
}

fn output() -> BufWriter<StdoutLock<'static>> {
    BufWriter::with_capacity(64 << 10, io::stdout().lock())
}
