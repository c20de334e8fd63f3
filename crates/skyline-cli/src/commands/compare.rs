//! `skyline compare`: what a new skyline has lost and gained against an old one.

use std::path::{Path, PathBuf};

use clap::{Arg, Args};
use skyline_flags::{Failure, targets, tell, warn};
use skyline_io::{Format, Input, Notice, Output, Printer, Printing};
use skyline_table::{Comparer, Comparison, FrontSettings, Member, Side, Status, Target};

use super::flags::hide_if_picking;
use super::job::{Job, Run};
use super::plotting::{self, PlotFlags};
use super::typed::Typed;
use crate::progress::Progress;

const EXAMPLES: &str = "\
Output columns, before the row's own:
  _side    old or new
  _status  matched  the other skyline has a row that covers this row, and that this row covers
           beaten   otherwise, it has a row that covers this row
           lost     no new row covers this old row
           gained   no old row covers this new row
A row covers another if it is no worse in any column by more than --tolerance.

Examples:
  Fail, with exit status 3, if a trade-off of last night's has gone:
    skyline compare old.csv new.csv --min price --max stars --tolerance price=5% --check
  Both skylines on a page, with the lost rows marked:
    skyline compare old.csv new.csv --min price --max stars --plot change.html";

/// Print an old and a new skyline, and say what has been lost and gained
#[derive(Debug, Args)]
#[command(after_help = EXAMPLES, mut_args = as_compare_takes_it, override_usage = "skyline compare [OPTIONS] <OLD> <NEW>")]
pub(crate) struct Compare {
    #[command(flatten)]
    job: Job,

    /// Exit with status 3 if any old row is lost
    #[arg(long, help_heading = "Query")]
    check: bool,

    /// The reference of both hypervolumes, as in price=500,stars=0 [default: just past the worst of both skylines]
    #[arg(long, value_name = "POINT", value_parser = targets, help_heading = "Query")]
    reference: Vec<Vec<(String, Target)>>,

    /// Also draw the rows: as a page to explore (.html), or a picture (.svg)
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    plot: Option<PathBuf>,

    #[command(flatten)]
    plotting: PlotFlags,
}

fn as_compare_takes_it(flag: Arg) -> Arg {
    match flag.get_id().as_str() {
        "files" => flag
            .value_name("OLD> <NEW")
            .required(true)
            .help("Each a file or a folder that `front` reads. One may be -, for standard input"),
        "tolerance" => flag
            .help("A row may be worse by this and still cover, as in acc=0.01,latency=5%")
            .help_heading("Query"),
        "reverse" => flag.hide(true),
        _ => hide_if_picking(flag),
    }
}

impl Compare {
    pub(super) fn run(self, typed: &Typed) -> Result<(), Failure> {
        let (job, output) = (&self.job, self.job.output.output());
        job.question.refuse_picking("compare", &["--tolerance"], |flag| {
            format!("it compares whole skylines, so give it two outputs of `skyline front {flag}`")
        })?;
        let paths = self.paths()?;
        self.plot.iter().try_for_each(|path| plotting::check_name(path))?;
        output.check_name()?;
        let mut question = job.question(&[("--plot", self.plot.as_deref())])?;
        let tolerances = std::mem::take(&mut question.tolerance);

        let mut reading = job.reading_to_the_end();
        reading.names_file = true;
        let (mut old, old_run) =
            job.start_on(&paths[..1], &job.checked(question)?, reading.clone())?;
        let comparer = Comparer::new(old.query(), &tolerances, reading.threads)?
            .with_volumes(old.query(), self.reference.concat())?;
        let plot = self.plot.as_ref().map(|_| self.plotting.plot(&old)).transpose()?;
        let (mut new, new_run) = job.start_on(&paths[1..], old.query(), reading)?;
        let olds = self.skyline(paths[0], &mut old, &old_run, &output)?;
        let mut news = self.skyline(paths[1], &mut new, &new_run, &output)?;

        // Only now is an earlier output replaced, so bad data never destroys that output.
        let mut printer = Printer::new(&output, &old, Printing::Comparison)?;
        let first_table = printer.learn_second(&new)?;
        news.iter_mut().for_each(|member| member.record.table += first_table);
        new.unprinted_after(&old, output.format() == Format::Jsonl).iter().for_each(warn);
        let comparison = comparer.compare([(old.intake(), olds), (new.intake(), news)])?;
        let names = paths.map(|path| path.display().to_string());
        let names = [&*names[0], &*names[1]];
        if let Some((plot, path)) = plot.as_ref().zip(self.plot.as_ref()) {
            let figure = plotting::with_texts(
                plot.scene_of_comparison(&comparison, names)?,
                &old,
                Some(&new),
            )?;
            plotting::write(path, &figure, &typed.on(&job.files[1..], &new))?;
        }
        let printed = print(printer, &comparison);
        comparison.summary(names).iter().for_each(tell);
        match printed {
            // A reader that has had enough, as `head` has, must not make the check pass.
            Ok(()) | Err(Failure::OutputClosed)
                if self.check && comparison.sides[0].count(Status::Lost) > 0 =>
            {
                Err(Failure::Lost)
            }
            outcome => outcome,
        }
    }

    fn paths(&self) -> Result<[&Path; 2], Failure> {
        match &*self.job.files {
            [old, new] if old == "-" && new == "-" => {
                Err(Failure::Usage("standard input can be only one of OLD and NEW".into()))
            }
            [old, new] => Ok([old, new]),
            files => Err(Failure::Usage(format!(
                "`compare` takes two inputs, OLD and NEW, but was given {}; put each side's files in a folder if it has several",
                files.len()
            ))),
        }
    }

    /// Reads one side to its end, and says what was left out of it.
    fn skyline(
        &self,
        path: &Path,
        input: &mut Input,
        run: &Run,
        output: &Output,
    ) -> Result<Vec<Member>, Failure> {
        let mut settings = FrontSettings::default();
        settings.keeps_values = true;
        let progress = Progress::new(input, true);
        let front = self.job.front((input, run), &progress, settings, |_| {})?;
        let (tally, mut members) =
            (front.tally(), front.finish().map_err(|error| input.named(error))?);
        input.complete(&mut members)?;
        drop(progress);
        for notice in input.summary(output.format() == Format::Jsonl) {
            warn(&match notice {
                Notice::InFile(..) => notice,
                _ => Notice::InFile(path.into(), notice.into()),
            });
        }
        self.job.report_statistics(run, input, tally);
        Ok(members)
    }
}

fn print(mut printer: Printer, comparison: &Comparison) -> Result<(), Failure> {
    printer.foresee(comparison.sides.iter().flat_map(|side| &side.members).map(|it| &it.record))?;
    for (name, side) in Side::NAMES.into_iter().zip(&comparison.sides) {
        for (member, &status) in side.members.iter().zip(&side.statuses) {
            printer.compared_row(name, status, &member.record)?;
        }
    }
    Ok(printer.finish()?)
}
