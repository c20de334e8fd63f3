//! Saves and resumes a run of a [`Watch`]. docs/checkpoints.md has the rules.
//!
//! The file is the library's checkpoint with a note of ours (`note.rs`), and for a pipe a journal after it
//! (`journal.rs`). The note's version 5 is written, and versions 1 to 4 are migrated when they are opened.

mod journal;
mod lock;
mod migration;
mod note;
mod resuming;
mod v1;
mod v2;
mod v4;
mod v5;

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use skyline_core::Tick;
use skyline_table::{Batch, Snapshots, Watch};

use crate::draft::Draft;
use crate::error::{Error, Unfit};
use crate::input::Input;
use crate::notice::Notice;
use crate::output::{Output, Printer};
use crate::prefix::Prefix;
use journal::{Journal, Logged};
use lock::Lock;
use resuming::Stored;
use v5::{Note, UsualOpening};

/// A file that holds the state of a watch, its position in its input and the length of its output.
///
/// A run goes through these steps: [`open`](Self::open), open the input, [`resume`](Self::resume),
/// [`replay`](Self::replay), and [`save`](Self::save). Then each batch is [logged](Self::log) before
/// it is pushed, and [committed](Self::commit) before its changes are printed.
#[derive(Debug)]
pub struct Checkpoint {
    path: PathBuf,
    output: Output,
    _lock: Option<Lock>,
    /// What the last run left, until `resume` restores it.
    stored: Option<Box<Stored>>,
    is_new: bool,
    /// The file and the line at which this run has taken up a log.
    place: Option<(PathBuf, u64)>,
    /// The batches that the last run logged after its last save.
    logged: std::vec::IntoIter<Logged>,
    /// Only a pipe has a journal, from the first save on.
    journal: Option<Journal>,
    /// Whether the output is a regular file, so that the next run can retract what this run prints
    /// after its last save.
    can_take_back: bool,
    /// The run's progress at the last save or restore. A save is skipped if nothing has moved
    /// since.
    saved_at: Option<Stage>,
}

/// A batch that the last run took from a pipe after its last save.
#[derive(Debug)]
#[non_exhaustive]
pub struct Replayed {
    /// The batch, to be pushed again.
    pub batch: Batch,
    /// Whether the batch's changes must be printed. If not, the output's reader has had them.
    pub must_print: bool,
}

/// A run's progress. A wall clock or a rotation can move it without any record being read.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Stage {
    read: u64,
    held: usize,
    changes: u64,
    /// The time that snapshots have reached.
    latest: Option<Tick>,
    turns: u64,
}

fn stage(watch: &Watch, snapshots: Option<&Snapshots>, input: &Input) -> Stage {
    Stage {
        read: input.intake.counts().read,
        held: input.intake.held(),
        changes: watch.tally().changes,
        latest: snapshots.and_then(|snapshots| snapshots.latest),
        turns: input.turns(),
    }
}

impl Checkpoint {
    /// A checkpoint at this path, for a run that prints to `output`. No file is touched yet.
    pub fn new(path: &Path, output: &Output) -> Self {
        Self {
            path: path.into(),
            output: output.clone(),
            _lock: None,
            stored: None,
            is_new: true,
            place: None,
            logged: Default::default(),
            journal: None,
            can_take_back: false,
            saved_at: None,
        }
    }

    /// The path of the file that a run holds its lock on.
    pub fn lock_file(&self) -> PathBuf {
        self.path.with_added_extension("lock")
    }

    /// The spool file that holds the changes so far, if the output is a Parquet or Arrow file.
    /// Those formats cannot be appended to, so each run rebuilds the output from the spool.
    pub fn spool(&self) -> Option<PathBuf> {
        let is_needed = self.output.format.is_typed() && self.output.path.is_some();
        is_needed.then(|| self.path.with_added_extension("rows"))
    }

    /// The output that the run prints to. Once resumed, it has the format that it began in.
    pub fn output(&self) -> &Output {
        &self.output
    }

    fn refusal(&self, why: Unfit) -> Error {
        Error::Resume { path: self.path.clone(), why }
    }

    fn failure(&self, cause: io::Error) -> Error {
        Error::Save { path: self.path.clone(), cause }
    }

    /// The next batch that the last run logged after its last save. Push them all before any new one.
    ///
    /// # Errors
    /// The journal is damaged, or its rows have another notation than the input has been given.
    pub fn replay(&mut self, input: &mut Input) -> Result<Option<Replayed>, Error> {
        let Some(Logged { entry, was_printed }) = self.logged.next() else { return Ok(None) };
        let batch = input.intake.replay(&entry).ok_or_else(|| self.refusal(Unfit::damaged()))?;
        self.check_notation(input)?;
        Ok(Some(Replayed { batch, must_print: !was_printed }))
    }

    /// Adds a pipe's batch to the journal, since its rows could not be read again.
    ///
    /// # Errors
    /// The file cannot be written.
    pub fn log(&mut self, batch: &mut Batch, input: &Input) -> Result<(), Error> {
        let Some(journal) = &mut self.journal else { return Ok(()) };
        let outcome = journal.add(&batch.take_journal_entry(), UsualOpening::of(input));
        outcome.map_err(|cause| self.failure(cause))
    }

    /// Makes sure that the logged batches outlive the run. Call it before printing any change.
    ///
    /// # Errors
    /// The file cannot be written.
    #[inline]
    pub fn commit(&mut self) -> Result<(), Error> {
        self.journal.as_mut().map_or(Ok(()), Journal::commit).map_err(|cause| self.failure(cause))
    }

    /// Flushes the printer. An output that cannot be taken back has then had the logged batches'
    /// changes, so the next run must not print them again.
    ///
    /// # Errors
    /// A file cannot be written.
    pub fn flush(&mut self, printer: &mut Printer) -> Result<(), Error> {
        printer.flush()?;
        let journal =
            self.journal.as_mut().filter(|_| !self.can_take_back && !printer.is_spooled());
        journal.map_or(Ok(()), Journal::mark_printed).map_err(|cause| self.failure(cause))
    }

    /// Whether the state should be saved now, since the journal has grown long or the input has been
    /// rotated.
    pub fn is_due(&self, input: &Input) -> bool {
        self.journal.as_ref().is_some_and(Journal::is_full)
            || self.saved_at.is_some_and(|stage| stage.turns != input.turns())
    }

    /// Where this run goes on from, once it has been resumed and replayed. `None` for a first run.
    pub fn resumption(&self, input: &Input) -> Option<Notice> {
        let (checkpoint, read) = (self.path.clone(), input.intake.counts().read);
        (!self.is_new).then(|| Notice::Resumed { checkpoint, read, place: self.place.clone() })
    }

    /// Saves the state, once every batch so far has been pushed and printed. The output reaches the
    /// disk first, so a checkpoint never speaks of lines that are not there.
    ///
    /// # Errors
    /// A file cannot be written. Any earlier checkpoint is still good.
    pub fn save(
        &mut self,
        watch: &mut Watch,
        snapshots: Option<&Snapshots>,
        input: &mut Input,
        printer: &mut Printer,
    ) -> Result<(), Error> {
        let now = Some(stage(watch, snapshots, input));
        if self.saved_at == now && !self.is_due(input) {
            return Ok(());
        }
        if self.is_new && self.saved_at.is_none() && self.output.path.is_some() {
            // Without this, a run that ended here would leave an output that no checkpoint claims.
            self.write(watch, snapshots, input, Prefix::default())?;
        }
        let written = printer.settle()?;
        self.output.respeller = printer.respeller();
        self.write(watch, snapshots, input, written)?;
        self.saved_at = now;
        Ok(())
    }

    /// Replaces the checkpoint. `written` is what the output holds.
    fn write(
        &mut self,
        watch: &mut Watch,
        snapshots: Option<&Snapshots>,
        input: &mut Input,
        written: Prefix,
    ) -> Result<(), Error> {
        let note = Note::of(input, &watch.doubts()?, snapshots, (&self.output, written));
        let bytes = watch.checkpoint(&note.to_bytes())?;
        // Windows cannot rename over a file that is open.
        self.journal = None;
        let saved = Draft::of(&self.path).and_then(|mut draft| {
            draft.file().write_all(&bytes)?;
            draft.commit()?;
            draft.file().try_clone()
        });
        let file = saved.map_err(|cause| self.failure(cause))?;
        if !input.is_file() {
            input.intake.keep_journal();
            self.journal = Some(Journal::after(file, bytes.len()));
        }
        Ok(())
    }

    /// Whether no run has taken a record under this checkpoint.
    pub fn is_unused(&self, input: &Input) -> bool {
        self.is_new && input.intake.counts().read == 0
    }

    /// Removes an [unused](Self::is_unused) checkpoint, after its run has failed.
    pub fn abandon(mut self) {
        self.journal = None;
        let _ = fs::remove_file(&self.path);
    }

    /// Call this after the final save at the end of a file. The input then yields what it was
    /// holding for the next run: an unterminated last line, and rows held back in case late rows
    /// come. So the output is complete if the file is, and the next run retracts the extra part.
    /// Nothing may be saved afterwards.
    ///
    /// Returns false, and does nothing, if the input is a pipe or the output is not a regular file,
    /// since only a file's output can be retracted.
    pub fn read_on(&self, input: &mut Input) -> bool {
        let can = self.can_take_back && input.is_file();
        if can {
            input.read_on();
        }
        can
    }
}
