//! `skyline watch`: every change as it happens.

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use clap::{Args, value_parser};
use skyline_flags::Failure;
use skyline_io::{Checkpoint, Input, Printer, Printing};
use skyline_table as table;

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

Examples:
  The best flights of the last three days:
    skyline watch flights.csv --min delay,air_time --window 3d --time ts --missing skip
  The best standing offers in a growing log:
    tail -n +1 -f offers.csv | skyline watch --min price --max size --time ts --until expires
  The best offers of a feed of listings, new prices and sales:
    skyline watch feed.csv --min price,km --key id --where 'op!=sold'
  A long run that can be killed, and then started again with the same command:
    skyline watch log.csv.gz --min a,b --window 100000 --output out.csv --checkpoint state";

/// Print every change of the skyline as it happens
#[derive(Debug, Args)]
#[command(after_help = EXAMPLES, mut_args = hide_if_picking)]
pub(crate) struct Watch {
    /// Save the state here, and go on from it if it is there already
    #[arg(long, value_name = "STATE")]
    checkpoint: Option<PathBuf>,

    /// Save after this many rows, as well as at the end
    #[arg(long, value_name = "ROWS", default_value_t = 1_000_000, requires = "checkpoint", value_parser = value_parser!(u64).range(1..))]
    checkpoint_every: u64,

    #[command(flatten)]
    job: Job,
}

struct Watching {
    watch: table::Watch,
    input: Input,
    printer: Printer,
    progress: Progress,
}

/// Why rows stopped being taken.
enum Pause {
    /// A checkpoint is due.
    Quota,
    End,
    BadInput(Failure),
}

impl Watch {
    pub(super) fn run(self) -> Result<(), Failure> {
        let (job, state) = (&self.job, self.checkpoint.as_deref());
        job.question.refuse_picking("watch", |flag| format!("it follows the exact skyline, so use `skyline front {flag}` for the rows that are live at the end"))?;
        let mut output = job.output.output();
        let mut checkpoint = state.map(|path| Checkpoint::new(path, &output));
        let (draft, spool) =
            checkpoint.as_ref().map_or((None, None), |it| (Some(it.draft()), it.spool()));
        let written = [
            ("--checkpoint", state),
            ("the checkpoint's draft", draft.as_deref()),
            ("the checkpoint's rows", spool.as_deref()),
        ];
        let mut reading = job.reading();
        reading.resumable = state.is_some();
        // A signal must not cost the state, or leave a Parquet or Arrow file without its footer.
        if reading.resumable || output.format().is_typed() {
            reading.open_pipe = Some(signals::interruptible);
        }
        let (mut input, run) = job.start(reading, &written)?;

        let mut watch = table::Watch::with_threads(input.query(), run.algorithm, reading.threads)?;
        let progress =
            Progress::new(&mut input, job.output.file.is_some() || !io::stdout().is_terminal());
        let printer = match &mut checkpoint {
            Some(checkpoint) => {
                let printer = checkpoint.resume(&mut watch, &mut input)?;
                output.clone_from(checkpoint.output());
                printer
            }
            None => Printer::new(&output, &input.layouts()[0], Printing::Changes)?,
        };
        let mut watching = Watching { watch, input, printer, progress };
        let outcome = watching.take_all(checkpoint, self.checkpoint_every)?;

        // The changes before a bad row stand, so the output gets its end whatever the outcome.
        let Watching { watch, input, printer, progress } = watching;
        drop(progress);
        printer.finish(input.decimal_mark())?;
        outcome.map(|()| job.report(&run, &input, &output, Some(watch.tally())))
    }
}

impl Watching {
    /// The outer failure is the output's or the checkpoint's, and the inner one the input's.
    fn take_all(
        &mut self,
        mut checkpoint: Option<Checkpoint>,
        every: u64,
    ) -> Result<Result<(), Failure>, Failure> {
        loop {
            let pause = self.take(if checkpoint.is_some() { every } else { u64::MAX })?;
            // The rows of a pipe cannot be read again, so they are saved whatever ended it.
            let is_worth_saving = !matches!(pause, Pause::BadInput(_)) || !self.input.is_file();
            if let Some(checkpoint) = checkpoint.as_mut().filter(|_| is_worth_saving) {
                checkpoint.save(&mut self.watch, &self.input, &mut self.printer)?;
            }
            match pause {
                Pause::Quota => {}
                Pause::End | Pause::BadInput(Failure::Stopped) => return Ok(Ok(())),
                Pause::BadInput(failure) => return Ok(Err(failure)),
            }
        }
    }

    /// Prints the changes that the next `quota` records cause.
    fn take(&mut self, quota: u64) -> Result<Pause, Failure> {
        let Self { watch, input, printer, progress } = self;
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
                Err(failure) => return Ok(Pause::BadInput(failure)),
            };
            if let Err(unfit_table) = printer.learn(input.layouts()) {
                return Ok(Pause::BadInput(unfit_table.into()));
            }
            watch.push(batch)?.try_for_each(|(event, record)| printer.change(&event, record))?;
        }
    }
}
