//! `skyline watch`: every change as it happens.

use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::time::{SystemTime, UNIX_EPOCH};

use clap::{Args, value_parser};
use skyline_flags::Failure;
use skyline_io::{Checkpoint, Input, Printer, Printing};
use skyline_table::{self as table, Length, Query, Snapshots};

use super::flags::hide_if_picking;
use super::job::Job;
use crate::progress::Progress;
use crate::signals;

const EXAMPLES: &str = "\
Output columns, before the row's own:
  _at      the number of rows accepted so far or, with --time, the time
  _diff    1 if the row enters the skyline, -1 if it leaves
  _reason  arrived, promoted, expired or dominated; with --key also replaced or removed
  _row     the row's arrival number, from 1
With --snapshot there are only _at and _row.

Examples:
  The best flights of the last three days:
    skyline watch flights.csv --min delay,air_time --window 3d --time ts --missing skip
  The best standing offers in a growing log:
    tail -n +1 -f offers.csv | skyline watch --min price --max size --time ts --until expires
  The best offers of a feed of listings, new prices and sales:
    skyline watch feed.csv --min price,km --key id --where 'op!=sold'
  The best rows of the last hour, once a minute, even while none comes:
    tail -n +1 -f log.csv | skyline watch --min a --time ts --window 1h --clock wall --snapshot 1m
  A long run that can be killed, and then started again with the same command:
    skyline watch log.csv.gz --min a,b --window 100000 --output out.csv --checkpoint state";

/// Print every change of the skyline as it happens
#[derive(Debug, Args)]
#[command(after_help = EXAMPLES, mut_args = hide_if_picking)]
pub(crate) struct Watch {
    #[command(flatten)]
    job: Job,

    /// Save the state here, and resume from it if it exists
    #[arg(long, value_name = "FILE", help_heading = "Running")]
    checkpoint: Option<PathBuf>,

    /// Save after this many rows, and at the end
    #[arg(long, value_name = "ROWS", default_value_t = 1_000_000, requires = "checkpoint")]
    #[arg(value_parser = value_parser!(u64).range(1..), help_heading = "Running")]
    checkpoint_every: u64,

    /// Print the whole skyline at each multiple of a time (1m) or count (1000)
    #[arg(long, value_name = "EVERY", value_parser = interval, help_heading = "Output")]
    snapshot: Option<Length>,

    /// While no row comes, let time follow the system clock
    #[arg(long, value_name = "wall", requires = "time", value_parser = ["wall"])]
    #[arg(help_heading = "Window", hide_possible_values = true)]
    clock: Option<String>,
}

struct Watching {
    watch: table::Watch,
    snapshots: Option<Snapshots>,
    input: Input,
    printer: Printer,
    progress: Progress,
}

/// Why rows stopped being taken.
enum Pause {
    /// A checkpoint is due.
    Quota,
    End,
    /// The input is bad, or a signal has come.
    Failed(Failure),
}

impl Watch {
    pub(super) fn run(self) -> Result<(), Failure> {
        let (job, state) = (&self.job, self.checkpoint.as_deref());
        job.question.refuse_picking("watch", |flag| format!("it follows the exact skyline, so use `skyline front {flag}` for the rows that are live at the end"))?;
        let mut checkpoint = state.map(|path| Checkpoint::new(path, &job.output.output()));
        let [draft, lock, spool] = match &checkpoint {
            Some(it) => [Some(it.draft()), Some(it.lock_file()), it.spool()],
            None => Default::default(),
        };
        let query = job.query(&[
            ("--checkpoint", state),
            ("the checkpoint's draft", draft.as_deref()),
            ("the checkpoint's lock", lock.as_deref()),
            ("the checkpoint's rows", spool.as_deref()),
        ])?;
        let mut snapshots = self.snapshot.map(|every| snapshots(&query, every)).transpose()?;
        checkpoint.iter_mut().try_for_each(Checkpoint::lock)?;

        let (mut output, mut reading) = (job.output.output(), job.reading());
        reading.resumable = state.is_some();
        if self.clock.is_some() {
            reading.clock = Some(wall_clock);
        }
        // A signal must not cost the state, or leave a Parquet or Arrow file without its footer.
        let must_end_well = reading.resumable || output.format().is_typed();
        if must_end_well {
            reading.open_pipe = Some(signals::interruptible);
        }
        let (mut input, run) = match job.start(&query, reading) {
            Err(Failure::Stopped) if must_end_well => return Ok(()),
            started => started?,
        };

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
            None => Printer::new(&output, &input.layouts()[0], printing)?,
        };
        if must_end_well || job.stats {
            signals::catch();
        }
        let mut watching = Watching { watch, snapshots, input, printer, progress };
        let outcome = watching.take_all(checkpoint.as_mut(), self.checkpoint_every)?;

        // The changes before a bad row stand, so the output is finished whatever the outcome.
        let Watching { watch, input, printer, progress, .. } = watching;
        drop(progress);
        printer.finish(input.decimal_mark())?;
        if let Ok(()) | Err(Failure::Stopped) = outcome {
            job.report(&run, &input, &output, Some(watch.tally()));
        }
        match outcome {
            // A pipe may have no end, so a signal is the usual way to end its watch.
            Err(Failure::Stopped) if must_end_well && !input.is_file() => Ok(()),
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

fn wall_clock() -> i64 {
    let since_1970 = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
    since_1970.as_nanos().try_into().unwrap_or(i64::MAX)
}

impl Watching {
    /// The outer failure is the output's or the checkpoint's, and the inner one the input's.
    fn take_all(
        &mut self,
        checkpoint: Option<&mut Checkpoint>,
        every: u64,
    ) -> Result<Result<(), Failure>, Failure> {
        let Some(checkpoint) = checkpoint else { return self.take_the_rest() };
        loop {
            let pause = self.take(every)?;
            // The rows of a pipe cannot be read again, so they are saved whatever ended it.
            let is_bad = matches!(&pause, Pause::Failed(why) if !matches!(why, Failure::Stopped));
            if !(is_bad && self.input.is_file()) {
                let Self { watch, snapshots, input, printer, .. } = self;
                checkpoint.save(watch, snapshots.as_ref(), input, printer)?;
            }
            match pause {
                Pause::Quota => {}
                Pause::End if checkpoint.read_on(&mut self.input) => return self.take_the_rest(),
                Pause::End => return Ok(Ok(())),
                Pause::Failed(failure) => return Ok(Err(failure)),
            }
        }
    }

    /// As [`take_all`](Self::take_all), when no later run will continue the input.
    fn take_the_rest(&mut self) -> Result<Result<(), Failure>, Failure> {
        if let Pause::Failed(failure) = self.take(u64::MAX)? {
            return Ok(Err(failure));
        }
        let Self { watch, snapshots, input, printer, .. } = self;
        if let Some(snapshots) = snapshots {
            let style = input.intake().time_style();
            snapshots
                .finish(watch, style, |snapshot, record| printer.snapshot(snapshot, record))?;
        }
        Ok(Ok(()))
    }

    /// Prints what the next `quota` records cause.
    fn take(&mut self, quota: u64) -> Result<Pause, Failure> {
        let Self { watch, snapshots, input, printer, progress } = self;
        let end = input.intake().counts().read.saturating_add(quota);
        loop {
            // The next read may wait for a pipe, and what has been printed must not wait with it.
            printer.flush()?;
            let most = match end.saturating_sub(input.intake().counts().read) {
                0 => return Ok(Pause::Quota),
                left => usize::try_from(left).unwrap_or(usize::MAX),
            };
            let batch = match progress.next_batch(input, most) {
                Ok(Some(batch)) => batch,
                Ok(None) => return Ok(Pause::End),
                Err(failure) => return Ok(Pause::Failed(failure)),
            };
            if let Err(unfit_table) = printer.learn(input.layouts()) {
                return Ok(Pause::Failed(unfit_table.into()));
            }
            match snapshots {
                Some(snapshots) => {
                    snapshots.push(watch, &batch, |at, record| printer.snapshot(at, record))?
                }
                None => watch
                    .push(batch)?
                    .try_for_each(|(event, record)| printer.change(&event, record))?,
            }
        }
    }
}
