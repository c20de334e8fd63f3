//! `skyline watch`: every change as it happens.

mod publisher;
mod schedule;
mod watching;

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use clap::Args;
use skyline_flags::{Failure, tell};
use skyline_io::{Checkpoint, Current, Printer, Printing, publish_file, system_clock};
use skyline_table::{self as table, Length, Query, Snapshots};

use super::flags::hide_if_picking;
use super::job::Job;
use super::plotting::{self, PlotFlags};
use super::typed::Typed;
use crate::progress::Progress;
use crate::signals;
use publisher::{Content, Publisher};
use schedule::Reporter;
use watching::Watching;

const EXAMPLES: &str = "\
Output columns, before the row's own:
  _at      the number of rows accepted so far or, with --time, the time
  _diff    1 if the row enters the skyline, -1 if it leaves
  _reason  arrived, promoted, expired or dominated; with --key also replaced or removed
  _row     the row's arrival number, from 1
With --snapshot there are only _at and _row, and an empty skyline is a row with only _at.

Examples:
  The best flights of the last three days:
    skyline watch flights.csv --min delay,air_time --window 3d --time ts --missing skip
  The best standing offers in a growing log:
    skyline watch offers.csv --follow --min price --time ts --until expires --current best.csv
  The best offers of a feed of listings, new prices and sales:
    skyline watch feed.csv --min price,km --key id --where 'op!=sold'
  The best rows of the last hour, once a minute, even while none comes:
    skyline watch log.csv --follow --min a --time ts --window 1h --clock wall --snapshot 1m
  A long run that can be killed, and then started again with the same command:
    skyline watch log.csv.gz --min a,b --window 100000 --output out.csv --checkpoint state";

/// Print every change of the skyline as it happens
#[derive(Debug, Args)]
#[command(after_help = EXAMPLES, mut_args = hide_if_picking)]
pub(crate) struct Watch {
    #[command(flatten)]
    job: Job,

    /// At the file's end, wait for more, and go on when it is rotated
    #[arg(long, help_heading = "Running")]
    follow: bool,

    /// Go on although some rows of a rotated file cannot be found
    #[arg(long, help_heading = "Running")]
    skip_gap: bool,

    /// Save the state here, and resume from it if it exists
    #[arg(long, value_name = "FILE", help_heading = "Running")]
    checkpoint: Option<PathBuf>,

    /// Save after a time (10s) or a number of rows (1000), and at the end
    #[arg(long, value_name = "EVERY", default_value = "5s", requires = "checkpoint")]
    #[arg(value_parser = interval, help_heading = "Running")]
    checkpoint_every: Length,

    /// Keep the whole skyline in this file, or as a page (.html), within a second of a change
    #[arg(id = plotting::FILE, long = "current", value_name = "FILE", help_heading = "Output")]
    current: Option<PathBuf>,

    #[command(flatten)]
    plotting: PlotFlags,

    /// Print the whole skyline at each multiple of a time (1m) or count (1000)
    #[arg(long, value_name = "EVERY", value_parser = interval, help_heading = "Output")]
    snapshot: Option<Length>,

    /// While no row comes from a pipe or with --follow, let time follow the system clock
    #[arg(long, value_name = "wall", requires = "time", value_parser = ["wall"])]
    #[arg(help_heading = "Window", hide_possible_values = true)]
    clock: Option<String>,
}

impl Watch {
    pub(super) fn run(self, typed: &Typed) -> Result<(), Failure> {
        let (job, state) = (&self.job, self.checkpoint.as_deref());
        job.question.refuse_picking("watch", &[], |flag| format!("it follows the exact skyline, so use `skyline front {flag}` for the rows that are live at the end"))?;
        let (mut output, mut reading) = (job.output.output(), job.reading());
        let mut checkpoint = state.map(|path| Checkpoint::new(path, &output));
        let (lock, spool) = (
            checkpoint.as_ref().map(Checkpoint::lock_file),
            checkpoint.as_ref().and_then(Checkpoint::spool),
        );
        let also_written = [
            ("--current", self.current.as_deref()),
            ("--checkpoint", state),
            ("the checkpoint's lock", lock.as_deref()),
            ("the checkpoint's rows", spool.as_deref()),
        ];
        let query = job.query(&also_written)?;
        let written =
            also_written.iter().filter_map(|(_, path)| *path).chain(job.output.file.as_deref());
        reading.written = written.map(PathBuf::from).collect();
        let page = self.current.as_deref().filter(|path| plotting::is_page(path));
        page.map_or(Ok(()), |path| publish_file(path, None))?;
        if page.is_none() && !self.plotting.is_empty() {
            return Err(Failure::Usage("--title, --label, --log and --show are for a page, so end the name of --current in .html".into()));
        }
        let rows = self.current.as_deref().filter(|_| page.is_none());
        let mut content =
            rows.map(|path| Current::new(path, &output).map(Content::Rows)).transpose()?;
        let mut snapshots = self.snapshot.map(|every| snapshots(&query, every)).transpose()?;
        if self.clock.is_some() && !self.follow && !job.can_fall_silent() {
            return Err(Failure::Usage(
                "--clock wall moves time while the input is silent, and a file never is; leave it out, or add --follow".into(),
            ));
        }
        (reading.follows, reading.skips_gaps) = (self.follow, self.skip_gap);
        reading.reports_silence = state.is_some() || self.current.is_some() || job.stats;
        reading.clock = self.clock.as_ref().map(|_| system_clock as fn() -> i64);
        match &mut checkpoint {
            Some(checkpoint) => checkpoint.open(&mut reading)?,
            None => output.check_name()?,
        }
        // A signal must not cost the state or the last skyline, or leave a typed or compressed file without its end.
        let must_end_well = reading.resumable || output.needs_ending() || self.current.is_some();
        if must_end_well {
            reading.open_pipe = Some(signals::interruptible);
        }
        let (mut input, run) = match job.start(&query, reading.clone()) {
            Err(Failure::Stopped) if must_end_well => return Ok(()),
            started => started?,
        };

        if let Some(path) = page {
            let (plot, typed) = (self.plotting.plot(&input)?.into(), typed.clone());
            content =
                Some(Content::Page { path: path.into(), plot, typed, files: job.files.clone() });
        }
        let mut watch = table::Watch::with_threads(input.query(), run.algorithm, reading.threads)?;
        let progress =
            Progress::new(&mut input, job.output.file.is_some() || !io::stdout().is_terminal());
        let printing = if snapshots.is_some() { Printing::Snapshots } else { Printing::Changes };
        let printer = match &mut checkpoint {
            Some(checkpoint) => {
                let printer = checkpoint.resume(&mut watch, snapshots.as_mut(), &mut input)?;
                output.clone_from(checkpoint.output());
                printer
            }
            None => Printer::new(&output, &input, printing)?,
        };
        if must_end_well || job.stats {
            signals::catch();
        }
        let (publisher, reporter) = (content.map(Publisher::new), job.stats.then(Reporter::new));
        let mut watching = Watching {
            watch,
            snapshots,
            input,
            printer,
            progress,
            checkpoint,
            publisher,
            reporter,
        };
        let mut outcome = watching.take_all(self.checkpoint_every)?;
        let Watching { checkpoint, input, printer, .. } = &watching;
        let is_unused =
            checkpoint.as_ref().is_none_or(|it| it.is_unused(input)) && !printer.has_printed();
        let is_failure =
            |outcome: &Result<(), Failure>| !matches!(outcome, Ok(()) | Err(Failure::Stopped));
        if is_failure(&outcome) && is_unused {
            watching.printer.abandon();
            watching.checkpoint.into_iter().for_each(Checkpoint::abandon);
            return outcome;
        } else if let Some(failure) = watching.publish(Publisher::publish).unwrap_or_else(Some) {
            outcome = if is_failure(&outcome) { outcome } else { Err(failure) };
        }
        let Watching { watch, input, printer, progress, .. } = watching;
        drop(progress);
        // The changes before a bad row stand, so the output is finished whatever the outcome.
        printer.finish()?;
        if !is_failure(&outcome) {
            job.report(&run, &input, &output, Some(watch.tally()));
            watch.infeasibility().into_iter().for_each(|it| {
                tell(format_args!("at the end, {it}, so the skyline has the least violating rows"))
            });
        }
        match outcome {
            // A signal is the usual way to end the watch of an input that has no end.
            Err(Failure::Stopped) if must_end_well && input.is_endless() => Ok(()),
            outcome => outcome,
        }
    }
}

fn interval(text: &str) -> Result<Length, &'static str> {
    text.parse().map_err(|_| "give a number of rows (1000) or a duration (1m), above 0")
}

fn snapshots(query: &Query, every: Length) -> Result<Snapshots, Failure> {
    Snapshots::new(query, every).map_err(|error| match error {
        table::Error::NoTime => Failure::Usage(
            "a --snapshot that measures time needs --time, to name the column with each row's time"
                .into(),
        ),
        error => error.into(),
    })
}
