//! `skyline front`: the skyline when the input ends.

use std::path::PathBuf;

use clap::Args;
use skyline_flags::Failure;
use skyline_io::{Input, Plot, Printer, Printing};
use skyline_table::{self as table, FrontSettings, Member};

use super::job::Job;
use crate::progress::Progress;

const EXAMPLES: &str = "\
Examples:
  The hotels that no other beats on both price and stars, with a picture:
    skyline front hotels.csv --min price --max stars --plot hotels.svg
  Window and aisle seats both beat middle ones, but not each other:
    skyline front seats.csv --min price --prefer seat=window,middle --prefer seat=aisle,middle
  The buyers for whom a car at 9000 with 60000 km is among the nearest to their wishes:
    skyline front wishes.csv --reverse price=9000,km=60000
  The best flights of each route, among those of the file's last week:
    skyline front flights.csv --min delay,air_time --by route --window 7d --time ts
  The same, among each route's last 100 flights that took under six hours:
    skyline front flights.csv --min delay --by route --window 100 --per-group --where 'air_time<360'
  The best of several runs, as Parquet:
    skyline front monday.csv tuesday.csv --min price,km --output best.parquet";

/// Print the skyline when the input ends: the header, then its rows in input order
#[derive(Debug, Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Front {
    /// Of rows that are equal in every query and group column, print only the first
    #[arg(long)]
    distinct: bool,

    /// Also draw it as SVG: a scatter for two columns, parallel coordinates for more
    #[arg(long, value_name = "FILE")]
    plot: Option<PathBuf>,

    #[command(flatten)]
    job: Job,
}

impl Front {
    pub(super) fn run(self) -> Result<(), Failure> {
        let (job, output) = (&self.job, self.job.output.output());
        let mut reading = job.reading();
        reading.defers_columns = true;
        let (mut input, run) = job.start(reading, &[("--plot", self.plot.as_deref())])?;

        let mut settings = FrontSettings::default();
        settings.keeps_values = self.distinct || self.plot.is_some();
        settings.keeps_tally = job.stats;
        settings.threads = reading.threads;
        let mut front = table::Front::new(input.query(), run.algorithm, settings)?;
        let mut plot = self.plot.as_ref().map(|_| Plot::new(input.query().window()));
        let progress = Progress::new(&mut input, true);
        while let Some(batch) = progress.next_batch(&mut input, usize::MAX)? {
            plot.iter_mut().for_each(|plot| plot.note(&batch));
            front.push(batch)?;
        }
        let (tally, mut members) = (front.tally(), front.finish()?);
        plot.iter_mut().for_each(|plot| plot.exclude(&members));
        if self.distinct {
            Member::keep_distinct(&mut members);
        }
        input.complete(&mut members)?;
        drop(progress);
        self.draw(plot, &input, &members)?;

        // Only now is an earlier output replaced, so bad data does not cost it.
        let mut printer = Printer::new(&output, &input.layouts()[0], Printing::Rows)?;
        printer.learn(input.layouts())?;
        job.report(&run, &input, &output, tally);
        members.iter().try_for_each(|member| printer.row(&member.record))?;
        Ok(printer.finish(input.decimal_mark())?)
    }

    fn draw(&self, plot: Option<Plot>, input: &Input, members: &[Member]) -> Result<(), Failure> {
        let Some((plot, path)) = plot.zip(self.plot.as_ref()) else { return Ok(()) };
        std::fs::write(path, plot.draw(input.intake(), members))
            .map_err(|cause| Failure::Data(format!("cannot write {}: {cause}", path.display())))
    }
}
