//! The runner behind `cargo xtask bench`.
//!
//! It expands a suite into jobs and starts itself once for each, with the same arguments and the
//! job's number. So every run has its own heap, and can be stopped at its time limit.

mod checksum;
mod choosing;
mod columns;
mod contender;
mod data;
mod frames;
mod heap;
mod keyed;
mod machine;
mod measure;
mod options;
mod outcome;
mod plot;
mod process;
mod program;
mod python;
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
use skyline_flags::Failure;

use options::Options;
use suite::Suite;
use workload::Kind;

fn main() -> ExitCode {
    skyline_io::silence_caught_panics();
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
        return measure::run(
            jobs.get(number).context("there is no such job")?,
            options.program.as_deref(),
        );
    }

    let has_kind = |kind| jobs.iter().any(|job| job.workload.kind == kind);
    let needs_build =
        options.program.is_none() && (has_kind(Kind::Program) || has_kind(Kind::Cluster));
    let built = needs_build.then(|| program::build(has_kind(Kind::Cluster))).transpose()?;
    let mut outcomes = process::run_all(&jobs, suite.limit, built.as_deref())?;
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
