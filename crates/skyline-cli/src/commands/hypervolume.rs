//! `skyline hypervolume`: one number for each group's skyline.

use clap::{Arg, Args};
use skyline_flags::{Failure, targets, tell};
use skyline_io::print_volumes;
use skyline_table::{self as table, FrontSettings, Target};

use super::flags::hide_if_picking;
use super::job::Job;
use crate::progress::Progress;

const EXAMPLES: &str = "\
Examples:
  How much of the space up to a price of 500 and no stars the hotels cover:
    skyline hypervolume hotels.csv --min price --max stars --reference price=500,stars=0
  Which route has the better flights, by one reference that is chosen for all:
    skyline hypervolume flights.csv --min delay,air_time --by route";

/// Print the exact volume of all that the skyline beats, up to a reference point; more is better
#[derive(Debug, Args)]
#[command(after_help = EXAMPLES, mut_args = hide_if_refused)]
pub(crate) struct Hypervolume {
    #[command(flatten)]
    job: Job,

    /// The worst value that counts in each compared column, as in price=500,stars=0 [default: the
    /// skyline's worst plus a tenth of its range, which is printed]
    #[arg(long, value_name = "POINT", value_parser = targets, help_heading = "Query")]
    reference: Vec<Vec<(String, Target)>>,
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
        job.question.refuse_picking("hypervolume", |flag| {
            format!("pipe the rows of `skyline front {flag}` into it")
        })?;
        output.check_name()?;
        let reading = job.reading_to_the_end();
        let (mut input, run) = job.start(&job.query(&[])?, reading)?;
        let hypervolume = table::Hypervolume::new(input.query(), &self.reference.concat())?;

        let mut settings = FrontSettings::default();
        settings.keeps_values = true;
        let progress = Progress::new(&mut input, true);
        let front = job.front((&mut input, &run), &progress, settings, |_| {})?;
        let (tally, members) = (front.tally(), front.finish().map_err(|error| input.named(error))?);
        drop(progress);
        let volumes = hypervolume.measure(input.intake(), &members)?;
        job.report(&run, &input, &output, tally);
        if !volumes.chosen_reference.is_empty() {
            let values: Vec<_> = volumes
                .chosen_reference
                .iter()
                .map(|(column, value)| format!("{column}={value}"))
                .collect();
            tell(format_args!("reference: {}", values.join(",")));
        }
        if !members.is_empty() && volumes.groups.iter().all(|group| group.1 == 0.0) {
            tell(
                "no row is better than the reference in every column; give a worse one with --reference",
            );
        }
        Ok(print_volumes(&output, &volumes)?)
    }
}
