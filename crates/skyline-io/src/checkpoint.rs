//! Saves and resumes a run of a [`Watch`]. docs/checkpoints.md specifies the format.

mod note;
mod v1;
mod v2;

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use skyline_table::Watch;

use crate::error::{Error, Unfit};
use crate::input::Input;
use crate::output::{Format, Output, Printer, Printing, Sink};
use crate::prefix::Prefix;
use note::Note;

/// The state of a watch, its place in its input and the length of its output, in a file.
///
/// The input must be [resumable](crate::Reading::resumable).
#[derive(Debug)]
pub struct Checkpoint {
    path: PathBuf,
    output: Output,
    /// How many records had been read, and how many were held back, when it was last saved or loaded.
    saved_at: Option<(u64, usize)>,
}

impl Checkpoint {
    /// A checkpoint at this path, for a run that prints its changes to `output`.
    pub fn new(path: &Path, output: &Output) -> Self {
        Self { path: path.into(), output: output.clone(), saved_at: None }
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

    /// Brings a new watch and a new input to where the last run stopped, if there was one, and
    /// opens the output there. Nothing is written unless all three fit.
    ///
    /// # Errors
    /// The checkpoint does not fit, or a file cannot be read or written.
    pub fn resume(&mut self, watch: &mut Watch, input: &mut Input) -> Result<Printer, Error> {
        // A pipe's rows would be lost if this came out only at the first save.
        if !self.draft().exists() {
            Sink::check_creatable(&self.draft())?;
        }
        let written = match fs::read(&self.path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Prefix::default(),
            Err(error) => return Err(self.refusal(Unfit::Unreadable(error))),
            Ok(bytes) => self.restore(&bytes, watch, input)?,
        };
        let (first, spool) = (&input.layouts[0], self.spool());
        self.output.check_room_for_changes(first)?;
        let Some(path) = spool.as_deref().or(self.output.path.as_deref()) else {
            return Printer::new(&self.output, first, Printing::Changes);
        };
        let sink = Sink::resume(path, written, spool.is_some())?.ok_or_else(|| {
            self.refusal(spool.clone().map_or(Unfit::OtherOutput, Unfit::OtherSpool))
        })?;
        Printer::onto(sink, spool.is_some(), &self.output, first, Printing::Changes)
    }

    /// Returns what the last run had printed.
    fn restore(
        &mut self,
        bytes: &[u8],
        watch: &mut Watch,
        input: &mut Input,
    ) -> Result<Prefix, Error> {
        let note = watch.restore(bytes).map_err(|error| self.refusal(Unfit::Refused(error)))?;
        let (note, rest) = Note::read(&note).ok_or_else(|| self.refusal(Unfit::OtherProgram))?;
        // The first release wrote CSV whatever the output's extension, and such a run goes on in CSV.
        if !self.output.is_format_given && note.is_of(input, Format::Csv) {
            self.output.format = Format::Csv;
        }
        if !note.is_of(input, self.output.format) {
            return Err(self.refusal(Unfit::OtherQuery));
        } else if !note.seek(input)? {
            return Err(self.refusal(Unfit::OtherInput));
        }
        let written = input.intake.restore(rest).and_then(note::read_output);
        let written = written.ok_or_else(|| self.refusal(Unfit::OtherProgram))?;
        if written.is_some() != self.output.path.is_some() {
            return Err(self.refusal(Unfit::OtherQuery));
        }
        self.saved_at = Some((input.intake.counts().read, input.intake.held()));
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
        input: &Input,
        printer: &mut Printer,
    ) -> Result<(), Error> {
        let (written, now) =
            (printer.settle()?, Some((input.intake.counts().read, input.intake.held())));
        if self.saved_at == now {
            return Ok(());
        }
        let note =
            note::write(input, self.output.format, self.output.path.as_ref().map(|_| written));
        let draft = self.draft();
        replace(&self.path, &draft, &watch.checkpoint(&note)?).map_err(|cause| {
            let _ = fs::remove_file(&draft);
            Error::Save { path: draft, cause }
        })?;
        self.saved_at = now;
        Ok(())
    }
}

/// A rename is all or nothing, so a crash or a full disk leaves the last good checkpoint.
fn replace(path: &Path, draft: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut file = File::create(draft)?;
    file.write_all(bytes)?;
    file.sync_all()?;
    fs::rename(draft, path)?;
    // Not every system lets a folder be synced.
    let _ = std::path::absolute(path)?.parent().map(|folder| File::open(folder)?.sync_all());
    Ok(())
}
