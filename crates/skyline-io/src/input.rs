//! One or more files or pipes, as one stream of batches.

mod notices;
mod table;

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use skyline_core::Tick;
use skyline_table::{
    Batch, Header, Intake, Late, Mark, Member, Missing, Notation, Problem, Query, Taken,
};

use crate::columnar::Completion;
use crate::error::Error;
use crate::feed::SILENCE;
use crate::folder;
use crate::layout::Layout;
use crate::notice::Notice;
use crate::reading::{Reading, system_clock};
use crate::text::TextReader;
use notices::Notices;
pub use table::column_names;
pub(crate) use table::{Reader, Table};

/// With more files than this, no columns are deferred. A file with deferred columns stays open, and
/// the system limits a process's open files.
const MOST_DEFERRED_FILES: usize = 100;

/// The rows of some files, one file after another, as a query sees them.
///
/// A file's content tells its format, and the files need not share one. Columns match by name.
pub struct Input {
    pub(crate) paths: Vec<PathBuf>,
    pub(crate) reading: Reading,
    pub(crate) intake: Intake,
    pub(crate) table: Table,
    /// One for each file that has been opened.
    pub(crate) layouts: Vec<Arc<Layout>>,
    completions: Vec<Option<Completion>>,
    /// The notation of each file that has been read to its end.
    notations: Vec<Notation>,
    /// The size of each file in bytes, or 0 for a pipe.
    sizes: Vec<u64>,
    /// The error that cut the last batch short. The next call returns it, so the rows before it are
    /// handled first.
    failure: Option<Error>,
    has_ended: bool,
    is_cut_short: bool,
    /// Whether no run will resume this one, so that rows held back for late rows are released at
    /// the end.
    is_last_run: bool,
    /// The clock's time when a pipe began to give only records that are skipped, dropped or bad.
    /// Such a pipe counts as silent.
    rowless_since: Option<Tick>,
    /// The time at which a file that is followed was last found silent, until the clock has moved there.
    silent_at: Option<Tick>,
    notices: Notices,
}

impl Input {
    /// Reads the first file's header. With no paths, or the path `-`, it is standard input. A folder
    /// stands for its [data files](crate::data_files).
    ///
    /// # Errors
    /// A file does not exist, or the first cannot be read or does not fit the query.
    pub fn open(
        paths: &[impl AsRef<Path>],
        query: &Query,
        mut reading: Reading,
    ) -> Result<Self, Error> {
        let is_one_file = paths.len() < 2 && !paths.iter().any(|it| it.as_ref().is_dir());
        let mut paths = folder::data_files(paths)?;
        paths.extend(paths.is_empty().then(|| "-".into()));
        if paths.iter().filter(|path| **path == *"-").count() > 1 {
            return Err(Error::StandardInputTwice);
        } else if reading.resumable && !is_one_file {
            return Err(Error::CheckpointOfSeveral);
        } else if reading.follows && !is_one_file {
            return Err(Error::Unfollowable { what: "several files, or a folder" });
        }
        reading.is_partition |= !is_one_file;
        let kept = folder::pruned(&paths, query, &Header::default());
        if !is_one_file && kept.len() < paths.len() {
            // The first file that would be kept shows which columns the files have of their own.
            let first =
                kept[0].is_file().then(|| Table::open(&kept[0], query, &reading, &mut Vec::new()));
            let own = first.and_then(|it| Some(it.ok()?.layout().header.clone()));
            paths = folder::pruned(&paths, query, &own.unwrap_or_default());
        }
        reading.defers_columns &= paths.len() <= MOST_DEFERRED_FILES;
        // A log is missing for a moment while it is rotated.
        let size = |path: &PathBuf| {
            size_of_file(path).or_else(|error| if reading.is_of_log() { Ok(0) } else { Err(error) })
        };
        let sizes = paths.iter().map(size).collect::<Result<_, _>>()?;
        let is_named = !is_one_file || reading.names_file;
        let named = |error: Error| if is_named { error.in_file(&paths[0]) } else { error };

        let mut notices = Vec::new();
        let table = Table::open(&paths[0], query, &reading, &mut notices).map_err(named)?;
        let query = query.resolve(&table.queryable()).map_err(|error| named(error.into()))?;
        let mut input = Self {
            paths,
            is_last_run: !reading.resumable,
            reading,
            intake: Intake::new(&query),
            table,
            layouts: Vec::new(),
            completions: Vec::new(),
            notations: Vec::new(),
            sizes,
            failure: None,
            has_ended: false,
            is_cut_short: false,

            rowless_since: None,
            silent_at: None,
            notices: Notices::default(),
        };
        if input.reading.measures_from_zero {
            input.intake.measure_from_zero();
        }
        input.begin_table(notices).map_err(|error| input.named(error))?;
        Ok(input)
    }

    pub(crate) fn begin_table(&mut self, notices: Vec<Notice>) -> Result<(), Error> {
        let layout = self.table.layout().for_query(&self.table.partition, self.intake.query());
        self.layouts.push(Arc::new(layout));
        self.notice(notices);
        self.completions
            .push(self.table.begin(&mut self.intake, &self.paths[self.layouts.len() - 1])?);
        self.notice_unprinted_column();
        Ok(())
    }

    /// The rows of at most `most` further records, or `None` at the end. A batch may be empty.
    ///
    /// It waits for a pipe only while no whole record has come. If a record is bad, the rows before
    /// it come as a batch, and the next call fails.
    ///
    /// # Errors
    /// A file cannot be read, holds bad data or does not fit the query. No more batches follow.
    pub fn next_batch(&mut self, most: usize) -> Result<Option<Batch>, Error> {
        let outcome = match self.failure.take() {
            Some(failure) => Err(failure),
            None if self.has_ended => Ok(None),
            None if self.is_cut_short => {
                self.has_ended = true;
                let taken = self.intake.finish();
                Ok(Some(self.hand_over(taken)))
            }
            None => self.read(most.max(1)),
        };
        outcome.map_err(|mut error| {
            match &mut error {
                Error::Read { incomplete_line, .. } => {
                    self.notices.incomplete_line = *incomplete_line
                }
                Error::Table(skyline_table::Error::Field(field)) => {
                    if let Problem::Late { by, .. } = &mut field.problem {
                        *by = self.lateness_of_files().unwrap_or(0).max(*by);
                    }
                }
                _ => {}
            }
            self.has_ended = true;
            self.named(error)
        })
    }

    fn read(&mut self, most: usize) -> Result<Option<Batch>, Error> {
        let clock = self.reading.clock.filter(|_| !self.is_file());
        if let Some(taken) = self.pass_silence(clock) {
            return Ok(Some(self.hand_over(taken)));
        }
        let is_live = !self.is_file() && !self.reading.is_patient;
        self.intake.set_present(is_live.then(self.reading.clock.unwrap_or(system_clock)));
        let (mut notices, rows_before) = (Vec::new(), self.timely_rows());
        if let Some((batch, outcome)) = self.table.take(&mut self.intake, most, &mut notices)? {
            let is_rowless = self.timely_rows() == rows_before;
            self.rowless_since =
                self.rowless_since.or(clock.map(|now| now())).filter(|_| is_rowless);
            if let Some(now) = self.idle_at().filter(|_| self.reading.clock.is_some()) {
                self.rowless_since.get_or_insert(now);
                self.silent_at =
                    self.rowless_since.take_if(|since| is_long(*since, now)).and(Some(now));
            }
            self.notice(notices);
            self.notice_omissions();
            self.failure = outcome.err().filter(|error| !self.settles(error));
            return Ok(Some(batch));
        }
        let Some(path) = self.paths.get(self.layouts.len()).cloned() else {
            self.has_ended = true;
            let taken = if self.is_last_run { self.intake.finish() } else { self.intake.idle() };
            return Ok(Some(self.hand_over(taken)));
        };
        let table = Table::open(&path, self.intake.query(), &self.reading, &mut notices);
        let mut table = table.map_err(|error| error.in_file(&path))?;
        table.follow(&self.table);
        self.notice_end_of_table();
        self.notations.push(self.current_notation());
        self.table = table;
        self.begin_table(notices).map(|()| Some(self.intake.idle().0))
    }

    /// The batch that stands for a silence, if there has been one. `clock` is that of a pipe.
    fn pass_silence(&mut self, clock: Option<fn() -> Tick>) -> Option<Taken> {
        let is_rowless =
            |clock: fn() -> Tick| self.rowless_since.take_if(|since| is_long(*since, clock()));
        if let Some(now) = self.silent_at.take() {
            Some(self.intake.advance(now))
        } else if clock.and_then(is_rowless).is_some() || self.table.is_silent(&self.intake) {
            Some(match clock {
                Some(now) => self.intake.advance(now()),
                None => self.intake.idle(),
            })
        } else {
            None
        }
    }

    fn idle_at(&self) -> Option<Tick> {
        self.table.text().and_then(TextReader::idle_at)
    }

    /// As [`TextReader::turns`].
    pub(crate) fn turns(&self) -> u64 {
        self.table.text().map_or(0, TextReader::turns)
    }

    fn hand_over(&mut self, (batch, outcome): Taken) -> Batch {
        self.notice_omissions();
        self.failure = outcome.err().map(Error::from);
        batch
    }

    /// Ends an input whose read was interrupted. The next batch has the rows that were held back.
    pub fn end_early(&mut self) {
        self.is_cut_short = true;
        self.has_ended = false;
    }

    /// How many records so far were not skipped, dropped or bad, and so could advance time.
    fn timely_rows(&self) -> u64 {
        let counts = self.intake.counts();
        counts.read.saturating_sub(counts.skipped + counts.dropped + counts.bad)
    }

    /// At the end of a file that may grow, continues as if the file were complete: takes an
    /// unterminated last record, and releases the rows that are held back.
    pub(crate) fn read_on(&mut self) {
        (self.has_ended, self.is_last_run) = (false, true);
        if let Reader::Text(reader) = &mut self.table.reader {
            reader.takes_unfinished = true;
        }
    }

    /// The least lateness that would admit every row, found by reading the files a second time.
    /// `None` if any input is a pipe, which cannot be read again.
    fn lateness_of_files(&self) -> Option<u64> {
        if self.sizes.contains(&0) {
            return None;
        }
        let (mut question, mut reading) = (self.query().question().clone(), self.reading.once());
        (question.late, question.skip_bad_lines) = (Late::Drop, true);
        if question.missing == Missing::Error {
            question.missing = Missing::Skip;
        }
        reading.defers_columns = true;
        let mut second = Self::open(&self.paths, &Query::new(question).ok()?, reading).ok()?;
        while let Ok(Some(_)) = second.next_batch(usize::MAX) {}
        Some(second.intake.counts().most_late)
    }

    /// If the error is an ambiguous number or date, searches the file for a value that settles the
    /// notation, and returns whether one did. A pipe cannot be searched without stalling it.
    fn settles(&mut self, error: &Error) -> bool {
        let Error::Table(skyline_table::Error::Field(field)) = error else { return false };
        let path = &self.paths[self.layouts.len() - 1];
        field.problem.is_ambiguity() && self.table.look_ahead(path, &self.reading, &mut self.intake)
    }

    /// The current file, if it is one of several or has been rotated.
    fn path_to_name(&self) -> Option<&Path> {
        let path = self.table.text().and_then(TextReader::file_of_log).map(|(path, _)| path);
        let rotated = path.filter(|path| path.file_name().is_some() && *path != self.paths[0]);
        let is_named = self.paths.len() > 1 || self.reading.names_file;
        rotated.or_else(|| is_named.then(|| &*self.paths[self.layouts.len() - 1]))
    }

    /// Adds the name of the file that an error is about, if that is one of several or has been rotated.
    pub fn named(&self, error: impl Into<Error>) -> Error {
        let error = error.into();
        let table = if let Error::Table(error) = &error { error.table() } else { None };
        match (self.reading.is_partition, self.path_to_name()) {
            (false, None) => error,
            (false, Some(path)) => error.in_file(path),
            (true, _) => error.in_file(&self.paths[table.unwrap_or(self.layouts.len() - 1)]),
        }
    }

    /// Reads the columns that [`Reading::defers_columns`] left unread, for these rows only. Call it
    /// once.
    ///
    /// # Errors
    /// A file cannot be read.
    pub fn complete(&self, members: &mut [Member]) -> Result<(), Error> {
        for (table, completion) in self.completions.iter().enumerate() {
            if let Some(complete) = completion {
                let records = members.iter_mut().map(|member| &mut member.record);
                complete(records.filter(|it| it.table == table).map(|it| &mut it.bytes).collect())?;
            }
        }
        Ok(())
    }

    /// The query, [resolved](Query::resolve) against the first file's header. Run this query, not
    /// the one that was passed to `open`.
    pub fn query(&self) -> &Query {
        self.intake.query()
    }

    /// What has been learnt and counted so far.
    pub fn intake(&self) -> &Intake {
        &self.intake
    }

    /// The layout of each file opened so far. There is always at least one.
    pub fn layouts(&self) -> &[Arc<Layout>] {
        &self.layouts
    }

    /// Whether the current file can be read again, as a pipe cannot.
    pub fn is_file(&self) -> bool {
        self.table.is_file
    }

    /// Whether the input may never end: it is a pipe, or a file that is followed.
    pub fn is_endless(&self) -> bool {
        !self.is_file() || self.reading.follows
    }

    /// Whether what has been read could not be taken later: the input is a pipe, or has been
    /// [ended early](Self::end_early).
    pub fn must_be_drained(&self) -> bool {
        !self.is_file() || self.is_cut_short
    }

    /// About how many of the files' bytes have been read, and how many there are.
    pub fn progress(&self) -> (u64, u64) {
        let (done, rest) = self.sizes.split_at(self.layouts.len() - 1);
        (done.iter().sum::<u64>() + self.table.progress().min(rest[0]), self.sizes.iter().sum())
    }

    /// The notation of each file opened so far, as far as it is settled.
    pub fn notations(&self) -> impl Iterator<Item = Notation> + Clone {
        self.notations.iter().copied().chain([self.current_notation()])
    }

    fn current_notation(&self) -> Notation {
        let mut notation = self.intake.notation();
        notation.decimal = notation.decimal.or(match &self.table.reader {
            Reader::Text(reader) => reader.shown_mark,
            Reader::Columns(_) => Some(Mark::Point),
        });
        notation
    }
}

fn is_long(since: Tick, now: Tick) -> bool {
    now.abs_diff(since) >= SILENCE.as_nanos() as u64
}

/// A file's size in bytes, or 0 for a pipe. Asking for every size up front also finds a mistyped
/// path before the earlier files are read.
fn size_of_file(path: &Path) -> Result<u64, Error> {
    if path == "-" {
        return Ok(0);
    }
    let about =
        path.metadata().map_err(|cause| Error::Open { name: path.display().to_string(), cause })?;
    Ok(if about.is_file() { about.len() } else { 0 })
}

impl fmt::Debug for Input {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Input({:?})", self.paths)
    }
}
