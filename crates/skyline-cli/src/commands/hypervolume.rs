//! `skyline hypervolume`: one number for each group's skyline.

use std::num::NonZeroUsize;

use clap::{Arg, Args};
use skyline_flags::{Failure, targets, tell};
use skyline_io::{Input, Output, VolumePrinter};
use skyline_table::{self as table, ChosenReference, FrontSettings, Growth, Step, Target};

use super::flags::hide_if_picking;
use super::job::{Job, Run};
use crate::progress::Progress;

const EXAMPLES: &str = "\
Examples:
  How much of the space up to a price of 500 and no stars the hotels cover:
    skyline hypervolume hotels.csv --min price --max stars --reference price=500,stars=0
  Which route has the better flights, by one reference that is chosen for all:
    skyline hypervolume flights.csv --min delay,air_time --by route
  How an optimiser's front improved, trial by trial:
    skyline hypervolume trials.csv --min a,b --reference a=10,b=10 --running";

/// Print the volume of all that the skyline beats, up to a reference point; more is better
#[derive(Debug, Args)]
#[command(after_help = EXAMPLES, mut_args = hide_if_refused)]
pub(crate) struct Hypervolume {
    #[command(flatten)]
    job: Job,

    /// The worst value that counts in each compared column, as in price=500,stars=0 [default: the
    /// skyline's worst plus a tenth of its range, which is printed]
    #[arg(long, value_name = "POINT", value_parser = targets, help_heading = "Query")]
    reference: Vec<Vec<(String, Target)>>,

    /// Print _row and the volume of the rows so far, whenever that grows
    #[arg(long, conflicts_with_all = ["samples", "stats"], help_heading = "Output")]
    running: bool,

    /// Estimate the volume from this many samples, such as 100000, for a skyline past the exact limits
    #[arg(long, value_name = "N", help_heading = "Query")]
    samples: Option<NonZeroUsize>,
}

fn hide_if_refused(flag: Arg) -> Arg {
    match flag.get_long() {
        Some("prefer" | "prefer-file" | "reverse") => flag.hide(true),
        _ => hide_if_picking(flag),
    }
}

impl Hypervolume {
    pub(super) fn run(self) -> Result<(), Failure> {
        let (job, output) = (&self.job, self.job.output.output());
        job.question.refuse_picking("hypervolume", &[], |flag| {
            format!("pipe the rows of `skyline front {flag}` into it")
        })?;
        output.check_name()?;
        let mut reading = job.reading_to_the_end();
        reading.is_patient = !self.running || self.reference.is_empty();
        let (mut input, run) = job.start(&job.query(&[])?, reading)?;
        let hypervolume = table::Hypervolume::new(input.query(), &self.reference.concat())?;
        match self.running {
            true => self.print_growth(hypervolume, (&mut input, &run), &output),
            false => self.print_volumes(&hypervolume, (&mut input, &run), &output),
        }
    }

    fn print_volumes(
        &self,
        hypervolume: &table::Hypervolume,
        (input, run): (&mut Input, &Run),
        output: &Output,
    ) -> Result<(), Failure> {
        let mut settings = FrontSettings::default();
        settings.keeps_values = true;
        let progress = Progress::new(input, true);
        let front = self.job.front((input, run), &progress, settings, |_| {})?;
        let (tally, points) =
            (front.tally(), front.finish_points().map_err(|error| input.named(error))?);
        drop(progress);
        let measuring = hypervolume.of(input.intake(), &points)?;
        let volumes = measuring.volumes(self.samples.map(usize::from))?;
        self.job.report(run, input, output, tally);
        points
            .infeasibility()
            .into_iter()
            .for_each(|it| tell(format_args!("{it}, and only feasible rows count")));
        remark(
            &measuring.chosen_reference,
            !points.is_empty() && volumes.iter().all(|it| it.value == 0.0),
        );
        let mut printer = VolumePrinter::new(output, input.intake().group_columns(), false)?;
        volumes.into_iter().try_for_each(|it| printer.print(None, it.group, it.value))?;
        Ok(printer.finish()?)
    }

    fn print_growth(
        &self,
        hypervolume: table::Hypervolume,
        (input, run): (&mut Input, &Run),
        output: &Output,
    ) -> Result<(), Failure> {
        let mut growth = Growth::new(input.query(), hypervolume, self.job.can_fall_silent())?;
        let mut printer = VolumePrinter::new(output, input.intake().group_columns(), true)?;
        let (progress, mut steps) = (Progress::new(input, false), Vec::new());
        let (mut has_rows, mut has_feasible, mut has_grown) = (false, false, false);
        let mut print = |growth: &Growth, steps: &mut Vec<Step>| {
            steps.drain(..).try_for_each(|step| {
                printer.print(Some(step.id), growth.group(&step), step.volume)
            })?;
            printer.flush()
        };
        while let Some(batch) = progress.next_batch(input, usize::MAX)? {
            has_rows |= !batch.is_empty();
            has_feasible |= (0..batch.len()).any(|row| batch.violation(row) == 0.0);
            let outcome = growth.push(&batch, input.intake(), &mut steps);
            has_grown |= !steps.is_empty();
            print(&growth, &mut steps)?;
            outcome.map_err(|error| input.named(error))?;
        }
        let chosen = growth.finish(input.intake(), &mut steps)?;
        self.job.report(run, input, output, None);
        if has_rows && !has_feasible {
            tell("no row is feasible, and only feasible rows count");
        }
        remark(&chosen, has_feasible && !has_grown && steps.is_empty());
        print(&growth, &mut steps)?;
        Ok(printer.finish()?)
    }
}

/// Says which reference was chosen, and whether all the rows lie beyond it.
fn remark(chosen: &ChosenReference, is_beyond: bool) {
    if !chosen.is_empty() {
        let values: Vec<_> =
            chosen.iter().map(|(column, value)| format!("{column}={value}")).collect();
        tell(format_args!("reference: {}", values.join(",")));
    }
    if is_beyond {
        tell(
            "no row is better than the reference in every column; give a worse one with --reference",
        );
    }
}
