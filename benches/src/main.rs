//! The runner behind `cargo xtask bench`.
//!
//! It expands a suite into jobs and starts itself once for each, with the same arguments and the
//! job's number. So every run has its own heap, and can be stopped at its time limit.

mod columns;
mod contender;
mod data;
mod heap;
mod machine;
mod measure;
mod npy;
mod options;
mod outcome;
mod plot;
mod process;
mod program;
mod recent;
mod report;
mod scenario;
mod solvers;
mod suite;
mod table;
mod workload;

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::Parser;
use skyline_cli::Failure;

use options::Options;
use suite::Suite;

fn main() -> ExitCode {
    if std::env::var_os(program::AS_PROGRAM).is_some() {
        return skyline_cli::main();
    }
    let Err(error) = run(&Options::parse()) else { return ExitCode::SUCCESS };
    if error
        .downcast_ref::<io::Error>()
        .is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
    {
        return ExitCode::SUCCESS;
    }
    eprintln!("error: {error:#}");
    ExitCode::from(error.downcast_ref().map_or(1, Failure::exit_code))
}

fn usage(message: impl ToString) -> anyhow::Error {
    Failure::Usage(message.to_string()).into()
}

fn run(options: &Options) -> Result<()> {
    let mut out = io::stdout();
    if options.list {
        for suite in Suite::all() {
            writeln!(out, "{:20}{}", suite.name, suite.about)?;
        }
        return Ok(());
    }
    let suite = Suite::chosen(options)?;
    let jobs = suite.jobs(options)?;
    if let Some(number) = options.job {
        return measure::run(jobs.get(number).context("there is no such job")?);
    }

    let mut outcomes = process::run_all(&jobs, suite.limit)?;
    outcome::compare(&mut outcomes)?;
    let page = report::write(&suite, &outcomes, options.out.as_deref())?;
    if options.json {
        for outcome in &outcomes {
            writeln!(out, "{}", outcome.to_json())?;
        }
    } else {
        write!(out, "{}", table::render(&suite.columns, &outcomes))?;
    }
    eprintln!("The report is in {}", page.display());
    Ok(())
}
