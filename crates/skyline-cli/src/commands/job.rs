//! What `front`, `compare`, `hypervolume` and `watch` share.

use std::path::{Path, PathBuf};
use std::thread::available_parallelism;
use std::time::Instant;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, value_parser};
use skyline_catalog::{ALL, Listing};
use skyline_flags::{Failure, tell, warn};
use skyline_io::{Format, Input, Output, Reading};
use skyline_table::{Batch, Counts, Front, FrontSettings, Query, Question, Tally};

use super::flags::{OutputFlags, QuestionFlags};
use crate::progress::Progress;
use crate::signals;

#[derive(Debug, Args)]
pub(super) struct Job {
    /// CSV, TSV, JSON Lines, Parquet, Arrow, .npy or .xlsx, perhaps in gzip or zstd. Several files, or those
    /// of a folder, are one input. With none, or with -, standard input
    #[arg(value_name = "FILE")]
    pub(super) files: Vec<PathBuf>,

    #[command(flatten)]
    pub(super) question: QuestionFlags,

    #[command(flatten)]
    pub(super) output: OutputFlags,

    /// All give the same answer [default: the fastest that fits]
    #[arg(long, value_name = "NAME", value_parser = algorithms(), help_heading = "Running")]
    algo: Option<Listing>,

    /// The most threads to use [default: one for each core]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=1024))]
    #[arg(help_heading = "Running")]
    threads: Option<u16>,

    /// Print counts and speed on standard error, also on Ctrl-C
    #[arg(long, help_heading = "Running")]
    pub(super) stats: bool,
}

#[derive(Debug)]
pub(super) struct Run {
    pub(super) algorithm: Listing,
    threads: usize,
    began: Instant,
}

fn algorithms() -> impl TypedValueParser<Value = Listing> {
    PossibleValuesParser::new(ALL.iter().map(Listing::name))
        .try_map(|name| skyline_catalog::find(&name).ok_or("it is not in the catalog"))
}

impl Job {
    pub(super) fn reading(&self) -> Reading {
        let mut reading = Reading::default();
        reading.dialect = self.question.dialect();
        reading.threads = match self.threads {
            Some(threads) => threads.into(),
            None => available_parallelism().map_or(1, usize::from),
        };
        if self.stats {
            reading.open_pipe = Some(signals::interruptible);
        }
        reading
    }

    /// How `front` and `hypervolume` read, since they print nothing before the input ends.
    pub(super) fn reading_to_the_end(&self) -> Reading {
        let mut reading = self.reading();
        (reading.defers_columns, reading.is_patient) = (true, true);
        reading
    }

    fn paths(&self) -> Vec<&Path> {
        let files = self.files.iter().map(PathBuf::as_path);
        files.chain(self.files.is_empty().then_some(Path::new("-"))).collect()
    }

    /// Whether any input can fall silent, as a pipe can. Standard input cannot if it is redirected from
    /// a file.
    pub(super) fn can_fall_silent(&self) -> bool {
        let is_file = |path: &&Path| {
            if *path == "-" {
                Path::new("/dev/stdin").is_file()
            } else {
                path.is_file() || path.is_dir()
            }
        };
        !self.paths().iter().all(is_file)
    }

    /// Checks all that can be checked without waiting for a pipe.
    pub(super) fn query(&self, also_written: &[(&str, Option<&Path>)]) -> Result<Query, Failure> {
        self.checked(self.question(also_written)?)
    }

    pub(super) fn question(
        &self,
        also_written: &[(&str, Option<&Path>)],
    ) -> Result<Question, Failure> {
        let written = [&[("--output", self.output.file.as_deref())], also_written].concat();
        self.question.question(&self.paths(), &written)
    }

    /// The query, if the algorithm takes it.
    pub(super) fn checked(&self, question: Question) -> Result<Query, Failure> {
        let query = Query::new(question)?;
        match (
            Front::new(&query, self.algorithm(&query), FrontSettings::default()),
            query.first_to_take(ALL),
        ) {
            (Ok(_), _) => Ok(query),
            (Err(refusal), Some(other)) => {
                Err(Failure::Usage(format!("{refusal}; use {}", other.name())))
            }
            (Err(refusal), None) => Err(refusal.into()),
        }
    }

    /// Opens the input.
    pub(super) fn start(&self, query: &Query, reading: Reading) -> Result<(Input, Run), Failure> {
        self.start_on(&self.paths(), query, reading)
    }

    pub(super) fn start_on(
        &self,
        paths: &[&Path],
        query: &Query,
        reading: Reading,
    ) -> Result<(Input, Run), Failure> {
        let (began, threads) = (Instant::now(), reading.threads);
        let input = Input::open(paths, query, reading);
        let input = input.map_err(|error| self.question.explain(error))?;
        let algorithm = self.algorithm(input.query());
        if self.algo.is_none() && algorithm.name() == "naive" {
            tell(
                "only brute force takes this query, so it will be slow with many live rows; \
                 --algo naive hides this warning",
            );
        }
        Ok((input, Run { algorithm, threads, began }))
    }

    /// Reads all the input, and shows each batch to `note` on the way.
    pub(super) fn front(
        &self,
        (input, run): (&mut Input, &Run),
        progress: &Progress,
        mut settings: FrontSettings,
        mut note: impl FnMut(&Batch),
    ) -> Result<Front, Failure> {
        (settings.keeps_tally, settings.threads) = (self.stats, run.threads);
        let mut front = Front::new(input.query(), run.algorithm, settings)?;
        if self.stats {
            signals::catch();
        }
        loop {
            match progress.next_batch(input, usize::MAX) {
                Ok(Some(batch)) => {
                    note(&batch);
                    front.push(batch)?;
                }
                Ok(None) if !signals::has_caught() => break,
                Ok(None) | Err(Failure::Stopped) => {
                    progress.clear();
                    self.report(run, input, &self.output.output(), front.tally());
                    return Err(Failure::Stopped);
                }
                Err(failure) => return Err(failure),
            }
        }
        signals::release();
        Ok(front)
    }

    fn algorithm(&self, query: &Query) -> Listing {
        // If no algorithm takes the query, the first one's refusal says why.
        self.algo.or_else(|| query.first_to_take(ALL)).unwrap_or(ALL[0])
    }

    /// Says what was left out, and gives the statistics if they were asked for.
    pub(super) fn report(&self, run: &Run, input: &Input, output: &Output, tally: Option<Tally>) {
        input.summary(output.format() == Format::Jsonl).iter().for_each(warn);
        self.report_statistics(run, input, tally);
    }

    pub(super) fn report_statistics(&self, run: &Run, input: &Input, tally: Option<Tally>) {
        let Some(tally) = tally.filter(|_| self.stats) else { return };
        let Tally { pushed, arrivals, members, changes, most_retained, unknown_keys, .. } = tally;
        let Counts { read, skipped, dropped, filtered, .. } = input.intake().counts();
        let (algorithm, seconds) = (run.algorithm.name(), run.began.elapsed().as_secs_f64());
        let question = input.query().question();
        let withdrawals = [
            (!question.filters.is_empty()).then(|| format!("rows filtered out: {filtered}\n")),
            (!question.key.is_empty())
                .then(|| format!("removals of unknown keys: {unknown_keys}\n")),
        ];
        let withdrawals: String = withdrawals.into_iter().flatten().collect();
        let stats = format!(
            "algorithm: {algorithm}\nrows read: {read}\nrows accepted: {arrivals}\n\
             rows skipped: {skipped}\nrows dropped: {dropped}\n{withdrawals}skyline: {members}\n\
             changes: {changes}\npeak rows retained: {most_retained}\nseconds: {seconds:.3}\n\
             rows a second: {:.0}",
            pushed as f64 / seconds,
        );
        stats.lines().for_each(tell);
    }
}
