//! The subcommands.

#[cfg(feature = "cluster")]
mod cluster;
mod compare;
mod flags;
mod front;
mod generate;
mod hypervolume;
mod job;
mod plotting;
mod typed;
mod watch;

use std::io::{self, Write};

use clap::{CommandFactory, FromArgMatches, Parser};
use clap_complete::Shell;
use skyline_flags::Failure;
use skyline_io::Error;

use typed::Typed;

const EXAMPLES: &str = "\
Examples:
  skyline front hotels.csv --min price --max stars
  skyline watch flights.csv --min delay,air_time --by route --window 7d --time ts
  skyline gen --dist anti --dims 3 --rows 100000 | skyline front --min a1,a2,a3 --window 1000

Exit status: 0 on success, 1 on bad data or I/O, 2 on bad usage, 3 if `compare --check` fails.";

/// Finds the rows that no other row beats in every respect: the skyline, or Pareto front.
#[derive(Debug, Parser)]
#[command(name = "skyline", version, after_help = EXAMPLES)]
enum Program {
    Front(front::Front),
    Watch(watch::Watch),
    Compare(compare::Compare),
    Hypervolume(hypervolume::Hypervolume),
    /// `front` and `watch` on several files at once, with several threads or machines
    #[cfg(feature = "cluster")]
    #[command(subcommand)]
    Cluster(cluster::Sharded),
    Gen(generate::Generate),
    /// Print a script that completes the program's flags in a shell
    #[command(after_help = "Example:\n  source <(skyline completions bash)")]
    Completions {
        /// The shell
        shell: Shell,
    },
}

pub(crate) fn run() -> Result<(), Failure> {
    let mut definition = Program::command();
    let matches = definition.get_matches_mut();
    let program = Program::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    let typed = matches
        .subcommand()
        .and_then(|(name, own)| Some(Typed::new(definition.find_subcommand(name)?, own)));
    program.run(&typed.unwrap_or_default())
}

impl Program {
    fn run(self, typed: &Typed) -> Result<(), Failure> {
        match self {
            Self::Front(command) => command.run(typed),
            Self::Watch(command) => command.run(typed),
            Self::Compare(command) => command.run(typed),
            Self::Hypervolume(command) => command.run(),
            #[cfg(feature = "cluster")]
            Self::Cluster(command) => command.run(),
            Self::Gen(command) => command.run(),
            Self::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Self::command(), "skyline", &mut script);
                Ok(io::stdout().write_all(&script).map_err(Error::Write)?)
            }
        }
    }
}
