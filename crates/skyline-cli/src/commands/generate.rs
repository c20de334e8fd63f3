//! `skyline gen`: a synthetic stream.

use std::io::{self, Write};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, value_parser};
use skyline_flags::Failure;
use skyline_io::Error;
use skyline_testkit::{Distribution, Stream};

const EXAMPLES: &str = "\
indep, corr, anti and clustered are the usual test data. The others are awkward on purpose.

Example:
  skyline gen --dist anti --dims 3 --rows 100000 | skyline watch --min a1,a2,a3 --window 1000";

/// Print a synthetic CSV stream, with columns a1 to aN in which less is better
#[derive(Debug, Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Generate {
    /// How the values are distributed
    #[arg(long, value_name = "NAME", value_parser = distributions())]
    dist: Distribution,

    /// The number of columns
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..))]
    dims: u16,

    /// The number of rows
    #[arg(long, value_name = "N")]
    rows: u64,

    /// The same seed gives the same rows
    #[arg(long, value_name = "S", default_value_t = 1)]
    seed: u64,
}

fn distributions() -> impl TypedValueParser<Value = Distribution> {
    PossibleValuesParser::new(Distribution::ALL.iter().map(|distribution| distribution.name()))
        .try_map(|name| name.parse::<Distribution>())
}

impl Generate {
    pub(super) fn run(self) -> Result<(), Failure> {
        let mut out = io::BufWriter::with_capacity(64 << 10, io::stdout().lock());
        Ok(self.write(&mut out).map_err(Error::Write)?)
    }

    fn write(&self, out: &mut impl Write) -> io::Result<()> {
        let names: Vec<String> = (1..=self.dims).map(|column| format!("a{column}")).collect();
        writeln!(out, "{}", names.join(","))?;
        let mut stream = Stream::new(self.dist, self.dims.into(), self.seed);
        for _ in 0..self.rows {
            let mut separator = "";
            for value in stream.rows(1) {
                write!(out, "{separator}{value}")?;
                separator = ",";
            }
            writeln!(out)?;
        }
        out.flush()
    }
}
