//! `skyline front`: the skyline when the input ends.

use std::path::{Path, PathBuf};

use clap::Args;
use skyline_flags::{Failure, PickFlags, tell};
use skyline_io::{Input, Printer, Printing, replace_file, split_list};
use skyline_plot::Plot;
use skyline_table::{FrontSettings, Member, Pick};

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
  Five different good hotels, where prices within 5% count as the same:
    skyline front hotels.csv --min price --max stars --top 5 --tolerance price=5%
  The hotels that keep one off the skyline:
    skyline front hotels.csv --min price --max stars --why id=7
  The best of several runs, as Parquet:
    skyline front monday.csv tuesday.csv --min price,km --output best.parquet";

/// Print the skyline when the input ends: the header, then its rows in input order
#[derive(Debug, Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Front {
    #[command(flatten)]
    job: Job,

    /// Of rows equal in every query and group column, only the first
    #[arg(long, help_heading = PickFlags::HEADING)]
    distinct: bool,

    /// Also draw the rows, as SVG
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    plot: Option<PathBuf>,

    /// In the plot, name the skyline's rows by this column
    #[arg(long, value_name = "COLUMN", requires = "plot", help_heading = "Output")]
    label: Option<String>,

    /// In the plot, give these columns logarithmic axes
    #[arg(long, value_name = "COLUMNS", value_parser = split_list, requires = "plot", help_heading = "Output")]
    log: Vec<Vec<String>>,
    /// In the plot, show these columns beside those that other flags name
    #[arg(long, value_name = "COLUMNS", value_parser = split_list, requires = "plot", help_heading = "Output")]
    show: Vec<Vec<String>>,
}

/// A viewer would fail on SVG in a file that is named otherwise.
fn check_plot_name(path: &Path) -> Result<(), Failure> {
    let is_svg = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("svg"));
    if !is_svg && !path.starts_with("/dev") {
        return Err(Failure::Usage(
            "plots are SVG, so end the name of --plot in .svg; a tool such as rsvg-convert makes other kinds".into(),
        ));
    }
    Ok(())
}

impl Front {
    pub(super) fn run(self) -> Result<(), Failure> {
        let (job, output) = (&self.job, self.job.output.output());
        self.plot.iter().try_for_each(|path| check_plot_name(path))?;
        output.check_name()?;
        let reading = job.reading_to_the_end();
        let query = job.query(&[("--plot", self.plot.as_deref())])?;
        let (mut input, run) = job.start(&query, reading)?;

        let (header, log, show) =
            (input.layouts()[0].header(), self.log.concat(), self.show.concat());
        let new_plot = |_| Plot::new(input.intake(), header, self.label.as_deref(), &log, &show);
        let mut plot = self.plot.as_ref().map(new_plot).transpose()?;
        let mut settings = FrontSettings::default();
        (settings.keeps_values, settings.distinct) = (plot.is_some(), self.distinct);
        let progress = Progress::new(&mut input, true);
        let front = job.front((&mut input, &run), &progress, settings, |batch| {
            plot.iter_mut().for_each(|plot| plot.note(batch));
        })?;
        plot.iter_mut().zip(front.sought()).for_each(|(plot, sought)| plot.mark(sought));
        let (tally, mut members) =
            (front.tally(), front.finish().map_err(|error| input.named(error))?);
        input.complete(&mut members)?;
        drop(progress);
        self.draw(plot, &input, &members)?;

        // Only now is an earlier output replaced, so bad data never destroys that output.
        let pick = &input.query().question().pick;
        let printing = if pick.has_ranks() { Printing::Ranks } else { Printing::Rows };
        let mut printer = Printer::new(&output, &input, printing)?;
        printer.foresee(members.iter().map(|member| &member.record))?;
        job.report(&run, &input, &output, tally);
        if members.is_empty() && matches!(pick, Pick::Why(_)) {
            tell("no row beats that row: it is on the skyline");
        }
        members.iter().try_for_each(|member| match member.rank {
            Some(rank) => printer.ranked_row(rank, &member.record),
            None => printer.row(&member.record),
        })?;
        Ok(printer.finish()?)
    }

    fn draw(&self, plot: Option<Plot>, input: &Input, members: &[Member]) -> Result<(), Failure> {
        let Some((plot, path)) = plot.zip(self.plot.as_ref()) else { return Ok(()) };
        plot.check(input.intake(), members)?;
        let (mut background, mut texts) = (plot.background(members), input.texts());
        input.complete(&mut background)?;
        let names = input.layouts()[0].names();
        let svg =
            plot.draw(input.intake(), [members, &background], names, |row| texts(&row.record))?;
        Ok(replace_file(path, svg.as_bytes())?)
    }
}
