//! `skyline front`: the skyline when the input ends.

use std::path::PathBuf;

use clap::Args;
use skyline_flags::{Failure, PickFlags, tell};
use skyline_io::{Printer, Printing};

use skyline_table::{Answer, FrontSettings, Member, Pick, Remarks, Tolerance};

use super::job::Job;
use super::plotting::{self, PlotFlags};
use super::typed::Typed;
use crate::progress::Progress;

const EXAMPLES: &str = "\
Examples:
  The hotels that no other beats on both price and stars, with a page to explore them in:
    skyline front hotels.csv --min price --max stars --plot hotels.html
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
  The cheapest of the hotels that are within a star of the best:
    skyline front hotels.csv --min price --max stars --priority stars=1,price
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

    /// Also draw the rows: as a page to explore (.html), or a picture (.svg)
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    plot: Option<PathBuf>,

    #[command(flatten)]
    plotting: PlotFlags,
}

impl Front {
    pub(super) fn run(self, typed: &Typed) -> Result<(), Failure> {
        let (job, output) = (&self.job, self.job.output.output());
        self.plot.iter().try_for_each(|path| plotting::check_name(path))?;
        output.check_name()?;
        let reading = job.reading_to_the_end();
        let query = job.query(&[("--plot", self.plot.as_deref())])?;
        let (mut input, run) = job.start(&query, reading)?;

        let mut plot = self.plot.as_ref().map(|_| self.plotting.plot(&input)).transpose()?;
        let mut settings = FrontSettings::default();
        (settings.keeps_values, settings.distinct) = (plot.is_some(), self.distinct);
        let progress = Progress::new(&mut input, true);
        let front = job.front((&mut input, &run), &progress, settings, |batch| {
            plot.iter_mut().for_each(|plot| plot.note(batch));
        })?;
        let (tally, sought) = (front.tally(), front.sought().cloned());
        let answer = front.finish_answer().map_err(|error| input.named(error))?;
        if let Some((plot, path)) = plot.as_ref().zip(self.plot.as_ref()) {
            let figure = plotting::figure(plot, &input, &answer, sought.as_ref())?;
            plotting::write(path, &figure, &typed.on(&job.files, &input))?;
        }
        let Answer { picked: mut members, remarks, .. } = answer;
        input.complete(&mut members)?;
        drop(progress);

        // Only now is an earlier output replaced, so bad data never destroys that output.
        let pick = &input.query().question().pick;
        let printing = if pick.has_ranks() { Printing::Ranks } else { Printing::Rows };
        let mut printer = Printer::new(&output, &input, printing)?;
        printer.foresee(members.iter().map(|member| &member.record))?;
        job.report(&run, &input, &output, tally);
        remark(pick, &members, &remarks);
        members.iter().try_for_each(|member| match member.rank {
            Some(rank) => printer.ranked_row(rank, &member.record),
            None => printer.row(&member.record),
        })?;
        Ok(printer.finish()?)
    }
}

/// Says what the printed rows do not show.
fn remark(pick: &Pick, members: &[Member], remarks: &Remarks) {
    if let Some(infeasibility) = &remarks.infeasibility {
        tell(format_args!("{infeasibility}, so the skyline has the least violating rows"));
    }
    match (pick, &*remarks.counts) {
        (Pick::Why(_), _) if members.is_empty() => {
            tell("no row beats that row: it is on the skyline")
        }
        (Pick::Priority(steps), [all, left @ ..]) => {
            let step = |((column, slack), left): (&(String, Option<Tolerance>), _)| match slack {
                Some(slack) => format!(", then {left} within {slack} of the best {column}"),
                None => format!(", then {left} with the best {column}"),
            };
            let steps: String = steps.iter().zip(left).map(step).collect();
            tell(format_args!("rows left: {all} on the skyline{steps}"));
        }
        _ => {}
    }
}
