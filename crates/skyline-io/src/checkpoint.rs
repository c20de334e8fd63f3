//! Saves and resumes a run of a [`Watch`]. docs/checkpoints.md specifies the format.

mod lock;
mod note;
mod v1;
mod v2;
mod v4;

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use skyline_core::Tick;
use skyline_table::{Snapshots, Watch};

use crate::error::{Error, Unfit};
use crate::input::Input;
use crate::output::{Format, Output, Printer, Printing, Sink};
use crate::prefix::Prefix;
use lock::Lock;
use note::Note;

/// A file that holds the state of a watch, its position in its input and the length of its output.
///
/// The input must be [resumable](crate::Reading::resumable).
#[derive(Debug)]
pub struct Checkpoint {
    path: PathBuf,
    output: Output,
    lock: Option<Lock>,
    /// Whether the output is a regular file, so that the next run can retract what this run prints
    /// after its last save.
    can_take_back: bool,
    /// The run's progress at the last save or restore. A save is skipped if nothing has moved
    /// since.
    saved_at: Option<Stage>,
}

/// A run's progress: the records read, the rows held back, the changes made, and the time that
/// snapshots have reached. A wall clock can move the last three without any record being read.
type Stage = (u64, usize, u64, Option<Tick>);

fn stage(watch: &Watch, snapshots: Option<&Snapshots>, input: &Input) -> Stage {
    let latest = snapshots.and_then(|snapshots| snapshots.latest);
    (input.intake.counts().read, input.intake.held(), watch.tally().changes, latest)
}

impl Checkpoint {
    /// A checkpoint at this path, for a run that prints to `output`.
    pub fn new(path: &Path, output: &Output) -> Self {
        let (path, output) = (path.into(), output.clone());
        Self { path, output, lock: None, can_take_back: false, saved_at: None }
    }

    /// The path of the lock file that [`lock`](Self::lock) creates.
    #[doc(hidden)]
    pub fn lock_file(&self) -> PathBuf {
        self.path.with_added_extension("lock")
    }

    /// Locks out other runs until this `Checkpoint` is dropped. [`resume`](Self::resume) also takes
    /// the lock, but call this before opening the input, so that a run that will be refused does
    /// not first consume rows from a pipe.
    ///
    /// # Errors
    /// Another run holds the lock, or the checkpoint's folder cannot be written.
    pub fn lock(&mut self) -> Result<(), Error> {
        if self.lock.is_none() {
            self.lock = Some(Lock::take(self.lock_file(), &self.path)?);
        }
        Ok(())
    }

    /// The temporary file that a save writes and then renames to the checkpoint's path.
    #[doc(hidden)]
    pub fn draft(&self) -> PathBuf {
        self.path.with_added_extension("tmp")
    }

    /// The spool file that holds the changes so far, if the output is a Parquet or Arrow file.
    /// Those formats cannot be appended to, so each run rebuilds the output from the spool.
    #[doc(hidden)]
    pub fn spool(&self) -> Option<PathBuf> {
        let is_needed = self.output.format.is_typed() && self.output.path.is_some();
        is_needed.then(|| self.path.with_added_extension("rows"))
    }

    /// The output that the run prints to. Resuming may switch its format to CSV, if the checkpoint
    /// was written with CSV and no format was given.
    pub fn output(&self) -> &Output {
        &self.output
    }

    fn refusal(&self, why: Unfit) -> Error {
        Error::Resume { path: self.path.clone(), why }
    }

    /// Restores a new `watch` and a new `input` to where the last run stopped, if there was one,
    /// and opens the output at that point. Pass `snapshots` if the run prints those instead of
    /// changes. Nothing is written unless all of them match the checkpoint.
    ///
    /// # Errors
    /// The checkpoint is in use or does not fit, or a file cannot be read or written.
    pub fn resume(
        &mut self,
        watch: &mut Watch,
        snapshots: Option<&mut Snapshots>,
        input: &mut Input,
    ) -> Result<Printer, Error> {
        self.lock()?;
        let printing = if snapshots.is_some() { Printing::Snapshots } else { Printing::Changes };
        let written = match fs::read(&self.path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Prefix::default(),
            Err(error) => return Err(self.refusal(Unfit::Unreadable(error))),
            Ok(bytes) => self.restore(&bytes, watch, snapshots, input)?,
        };
        let (first, spool) = (&input.layouts[0], self.spool());
        self.output.check_room(first, printing)?;
        let Some(path) = spool.as_deref().or(self.output.path.as_deref()) else {
            return Printer::new(&self.output, first, printing);
        };
        let sink = Sink::resume(path, written, spool.is_some())?.ok_or_else(|| {
            self.refusal(spool.clone().map_or(Unfit::OtherOutput, Unfit::OtherSpool))
        })?;
        self.can_take_back = sink.is_file();
        // Sync the output's directory entry, so that a crash cannot keep the checkpoint but lose
        // the output file.
        sync_folder(path);
        Printer::onto(sink, spool.is_some(), &self.output, first, printing)
    }

    /// Restores the watch, snapshots and input from a checkpoint's bytes. Returns the length and
    /// checksum of what the last run had printed.
    fn restore(
        &mut self,
        bytes: &[u8],
        watch: &mut Watch,
        mut snapshots: Option<&mut Snapshots>,
        input: &mut Input,
    ) -> Result<Prefix, Error> {
        let note = watch.restore(bytes).map_err(|error| self.refusal(Unfit::Refused(error)))?;
        let (note, rest) = Note::read(&note).ok_or_else(|| self.refusal(Unfit::OtherProgram))?;
        // Some checkpoints record CSV although the output's extension names another format. Unless
        // a format was given, such a run continues in CSV.
        if !self.output.is_format_given && note.is_of(input, Format::Csv) {
            self.output.format = Format::Csv;
        }
        if !note.is_of(input, self.output.format)
            || !note.restore_snapshots(snapshots.as_deref_mut())
        {
            return Err(self.refusal(Unfit::OtherQuery));
        } else if !note.seek(input)? {
            return Err(self.refusal(Unfit::OtherInput));
        }
        let written = input.intake.restore(rest).and_then(note::read_output);
        let written = written.ok_or_else(|| self.refusal(Unfit::OtherProgram))?;
        if written.is_some() != self.output.path.is_some() {
            return Err(self.refusal(Unfit::OtherQuery));
        }
        self.saved_at = Some(stage(watch, snapshots.as_deref(), input));
        Ok(written.unwrap_or_default())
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
        input: &Input,
        printer: &mut Printer,
    ) -> Result<(), Error> {
        let (written, now) = (printer.settle()?, Some(stage(watch, snapshots, input)));
        // Skip the save if nothing has moved, or if a file has no complete row yet: even its header
        // may be only half written.
        if self.saved_at == now || (input.is_file() && input.intake.counts().read == 0) {
            return Ok(());
        }
        let written = self.output.path.as_ref().map(|_| written);
        let note = note::write(input, snapshots, self.output.format, written);
        let draft = self.draft();
        replace(&self.path, &draft, &watch.checkpoint(&note)?).map_err(|cause| {
            let _ = fs::remove_file(&draft);
            Error::Save { path: draft, cause }
        })?;
        self.saved_at = now;
        Ok(())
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

/// Writes `draft` and renames it to `path`. The rename is atomic, so a crash or a full disk leaves
/// the last good checkpoint.
fn replace(path: &Path, draft: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut file = File::create(draft)?;
    file.write_all(bytes)?;
    file.sync_all()?;
    fs::rename(draft, path)?;
    sync_folder(path);
    Ok(())
}

/// Syncs the folder that holds a file. Errors are ignored, since not every system lets a folder be
/// synced.
fn sync_folder(of_file: &Path) {
    if let Some(folder) = of_file.canonicalize().ok().as_deref().and_then(Path::parent) {
        let _ = File::open(folder).and_then(|folder| folder.sync_all());
    }
}
