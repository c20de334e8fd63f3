//! From the command line to the report.
//!
//! The runner expands a suite into jobs and starts its own executable once for each, with the same
//! arguments and the job's number. So every job has its own heap, and can be stopped at its time
//! limit.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::Parser;
use skyline_core::algorithm::Algorithm;
use skyline_flags::{Failure, tell};

use crate::contender::{GUESTS, Guest};
use crate::failure::usage;
use crate::options::Options;
use crate::settings::Settings;
use crate::suite::Suite;
use crate::workload::{Job, Kind};
use crate::{measure, outcome, process, program, report, summary, table};

/// A complete command-line program that compares algorithms.
#[derive(Debug, Default)]
#[must_use]
pub struct Runner {
    guests: Vec<Guest>,
}

impl Runner {
    /// Creates a runner with only the workspace's own algorithms.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds an algorithm, which then runs on every streaming workload that it
    /// [supports](Algorithm::support).
    ///
    /// `make` gets the settings that follow the algorithm's name, as in `--algo mine:size=8`, and
    /// the number of columns.
    pub fn algorithm<A: Algorithm>(mut self, make: fn(&Settings, usize) -> A) -> Self {
        let make = move |settings: &Settings, width| Box::new(make(settings, width)) as Box<_>;
        self.guests.push(Guest::new(Box::new(make)));
        self
    }

    /// Does what the command line says. Call it at the start of `main`, since the program starts
    /// itself again for each run.
    pub fn main(self) -> ExitCode {
        skyline_io::silence_caught_panics();
        GUESTS.get_or_init(|| self.guests);
        let Err(error) = run(&Options::parse()) else { return ExitCode::SUCCESS };
        if error.downcast_ref().is_some_and(|it: &io::Error| it.kind() == io::ErrorKind::BrokenPipe)
        {
            return ExitCode::SUCCESS;
        }
        format!("error: {error:#}").lines().for_each(tell);
        ExitCode::from(error.downcast_ref().map_or(1, Failure::exit_code))
    }
}

fn run(options: &Options) -> Result<()> {
    let mut out = io::stdout();
    if options.list {
        for suite in Suite::all() {
            writeln!(out, "{:20}{}", suite.name, suite.about)?;
        }
        return Ok(());
    }
    if BTreeSet::from_iter(&options.seed).len() < options.seed.len() {
        return Err(usage("a seed is given twice; give each once"));
    }
    let suite = Suite::chosen(options)?;
    // All of one seed's jobs come before the next seed's, so that a slow spell of the machine does
    // not hit every seed of one algorithm.
    let by_seed = options.seed.iter().map(|&seed| suite.jobs(options, seed));
    let jobs: Vec<Job> = by_seed.collect::<Result<Vec<_>>>()?.concat();
    if let Some(number) = options.job {
        let job = jobs.get(number).context("there is no such job")?;
        return measure::run(job, options.program.as_deref());
    }

    let has_kind = |kind| jobs.iter().any(|job| job.workload.kind == kind);
    let needs_build =
        options.program.is_none() && (has_kind(Kind::Program) || has_kind(Kind::Cluster));
    let built = needs_build.then(|| program::build(has_kind(Kind::Cluster))).transpose()?;
    let mut runs = process::run_all(&jobs, suite.limit, built.as_deref())?;
    runs.chunks(jobs.len() / options.seed.len()).try_for_each(outcome::cross_check)?;
    let outcomes = outcome::over_seeds(&mut runs, options.seed.len());
    let page = report::write(&suite, &runs, &outcomes, options.out.as_deref())?;
    if options.json {
        runs.iter().try_for_each(|run| writeln!(out, "{}", run.to_json()))?;
    } else {
        writeln!(out, "{}", table::render(&suite.columns, &outcomes))?;
        summary::method(&outcomes).iter().try_for_each(|line| writeln!(out, "{line}"))?;
    }
    tell(format_args!("The report is in {}", page.display()));
    suite.check_metrics(&runs)
}
