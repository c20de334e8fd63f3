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

/// The state of a watch, its place in its input and the length of its output, in a file.
///
/// The input must be [resumable](crate::Reading::resumable).
#[derive(Debug)]
pub struct Checkpoint {
    path: PathBuf,
    output: Output,
    lock: Option<Lock>,
    /// Whether the next run can take back what this one prints after its last save.
    can_take_back: bool,
    /// Where the run was when it was last saved or loaded.
    saved_at: Option<Stage>,
}

/// The records read, the rows held back, the changes made, and how far snapshots have got. A clock
/// moves all but the first with no record at all.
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

    /// The file that is [locked](Self::lock).
    pub fn lock_file(&self) -> PathBuf {
        self.path.with_added_extension("lock")
    }

    /// Keeps other runs from this checkpoint until it is dropped. [`resume`](Self::resume) does that
    /// too, but a run that will be refused should not first take rows from a pipe.
    ///
    /// # Errors
    /// Another run has it, or its folder cannot be written.
    pub fn lock(&mut self) -> Result<(), Error> {
        if self.lock.is_none() {
            self.lock = Some(Lock::take(self.lock_file(), &self.path)?);
        }
        Ok(())
    }

    /// Where it is written before it is renamed.
    pub fn draft(&self) -> PathBuf {
        self.path.with_added_extension("tmp")
    }

    /// Where the changes so far are kept, if the output is a file of Parquet or Arrow. Such a file
    /// cannot be added to, so each run makes it anew from these.
    pub fn spool(&self) -> Option<PathBuf> {
        let is_needed = self.output.format.is_typed() && self.output.path.is_some();
        is_needed.then(|| self.path.with_added_extension("rows"))
    }

    /// The output that the run goes on with.
    pub fn output(&self) -> &Output {
        &self.output
    }

    fn refusal(&self, why: Unfit) -> Error {
        Error::Resume { path: self.path.clone(), why }
    }

    /// Brings a new watch, any snapshots that are printed in place of its changes, and a new input
    /// to where the last run stopped, if there was one, and opens the output there. Nothing is
    /// written unless all of them fit.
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
        // A checkpoint must not outlive a crash that the output's name does not.
        sync_folder(path);
        Printer::onto(sink, spool.is_some(), &self.output, first, printing)
    }

    /// Returns what the last run had printed.
    fn restore(
        &mut self,
        bytes: &[u8],
        watch: &mut Watch,
        mut snapshots: Option<&mut Snapshots>,
        input: &mut Input,
    ) -> Result<Prefix, Error> {
        let note = watch.restore(bytes).map_err(|error| self.refusal(Unfit::Refused(error)))?;
        let (note, rest) = Note::read(&note).ok_or_else(|| self.refusal(Unfit::OtherProgram))?;
        // The first release wrote CSV whatever the output's extension, and such a run goes on in CSV.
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
        // Before a file's first whole row, even its header may be only half written.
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

    /// After the save at the end of a file, lets the input give what waits for more to come: a last
    /// line with no end, and rows that are held for late ones. The output is then whole if the file
    /// is, and the next run takes that part back. Nothing may be saved afterwards.
    ///
    /// Returns false, and does nothing, if the input is a pipe or the output cannot be taken back.
    pub fn read_on(&self, input: &mut Input) -> bool {
        let can = self.can_take_back && input.is_file();
        if can {
            input.read_on();
        }
        can
    }
}

/// A rename is all or nothing, so a crash or a full disk leaves the last good checkpoint.
fn replace(path: &Path, draft: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut file = File::create(draft)?;
    file.write_all(bytes)?;
    file.sync_all()?;
    fs::rename(draft, path)?;
    sync_folder(path);
    Ok(())
}

/// Does what it can, since not every system lets a folder be synced.
fn sync_folder(of_file: &Path) {
    if let Some(folder) = of_file.canonicalize().ok().as_deref().and_then(Path::parent) {
        let _ = File::open(folder).and_then(|folder| folder.sync_all());
    }
}
