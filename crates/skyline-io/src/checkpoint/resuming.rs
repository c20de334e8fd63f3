//! Takes a run up where the last one stopped, or starts the first.

use std::path::Path;
use std::{fmt, fs, io};

use encoding_rs::Encoding;
use skyline_core::Checkpoint as Rows;
use skyline_table::{Doubtful, Snapshots, Watch};

use super::journal::{self, Logged};
use super::lock::Lock;
use super::migration::OldNote;
use super::v5::{Note, UsualOpening};
use super::{Checkpoint, stage};
use crate::draft::sync_folder;
use crate::error::{Error, Unfit};
use crate::input::Input;
use crate::output::{Printer, Printing, Sink};
use crate::prefix::Prefix;
use crate::reading::Reading;

/// The parts of a checkpoint's file.
pub(super) struct Stored {
    rows: Rows,
    note: AnyNote,
    logged: Vec<Logged>,
    usual_opening: UsualOpening,
}

enum AnyNote {
    Newest(Box<Note>),
    Old(Box<OldNote>),
}

impl Stored {
    fn read(bytes: &[u8]) -> Result<Self, Unfit> {
        let (rows, rest) = Rows::take_from(bytes).map_err(|error| Unfit::Refused(error.into()))?;
        let note = Note::from_bytes(rows.note()).map(|it| AnyNote::Newest(it.into()));
        let note =
            note.or_else(|| OldNote::from_bytes(rows.note()).map(|it| AnyNote::Old(it.into())));
        let (logged, usual_opening) = journal::read(rest).ok_or_else(Unfit::damaged)?;
        Ok(Self { rows, note: note.ok_or(Unfit::OtherProgram)?, logged, usual_opening })
    }

    fn encoding(&self) -> Option<&'static Encoding> {
        match &self.note {
            AnyNote::Newest(note) => Encoding::for_label(note.encoding.as_ref()?.as_bytes()),
            AnyNote::Old(note) => note.guessed_encoding(),
        }
    }
}

impl fmt::Debug for Stored {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Stored({} batches logged)", self.logged.len())
    }
}

impl Checkpoint {
    /// Locks out other runs until this `Checkpoint` is dropped, and reads what the last run left. It
    /// makes `reading` resumable, in the last run's encoding unless it names one.
    ///
    /// This comes before the input is opened, so that a run that is refused here takes no rows from
    /// a pipe.
    ///
    /// # Errors
    /// Another run holds the lock, or the checkpoint is damaged, or its folder cannot be written. Or
    /// there is no checkpoint yet, and the output's name would mislead.
    pub fn open(&mut self, reading: &mut Reading) -> Result<(), Error> {
        self._lock = Some(Lock::take(self.lock_file(), &self.path)?);
        reading.resumable = true;
        let stored = match fs::read(&self.path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                return self.output.check_name();
            }
            Err(error) => Err(Unfit::Unreadable(error)),
            Ok(bytes) => Stored::read(&bytes),
        };
        let stored = stored.map_err(|why| self.refusal(why))?;
        reading.dialect.encoding = reading.dialect.encoding.or(stored.encoding());
        if let AnyNote::Newest(note) = &stored.note {
            reading.heading = note.heading();
        }
        (self.stored, self.is_new) = (Some(stored.into()), false);
        Ok(())
    }

    /// Restores a new `watch` and a new `input` to the last run's last save, if there was one, and
    /// opens the output at that point. Pass `snapshots` if the run prints those instead of changes.
    /// Nothing is written.
    ///
    /// # Errors
    /// The checkpoint does not fit, or a file cannot be read or written. Or there is no checkpoint,
    /// but the output has rows.
    pub fn resume(
        &mut self,
        watch: &mut Watch,
        snapshots: Option<&mut Snapshots>,
        input: &mut Input,
    ) -> Result<Printer, Error> {
        let printing = if snapshots.is_some() { Printing::Snapshots } else { Printing::Changes };
        let (written, starts_over) = match self.stored.take() {
            Some(stored) => self.restore(*stored, watch, snapshots, input)?,
            None => (Prefix::default(), false),
        };
        let (first, spool) = (&input.layouts[0], self.spool());
        self.output.check_room(first, printing)?;
        let Some(path) = spool.as_deref().or(self.output.path.as_deref()) else {
            return Printer::new(&self.output, input, printing);
        };
        if let Some(output) = self.output.path.as_deref().filter(|_| spool.is_some()) {
            self.check_unclaimed(output, &[])?;
        }
        let mut sink = Sink::resume(path, written, true)?.ok_or_else(|| {
            self.refusal(spool.clone().map_or(Unfit::OtherOutput, Unfit::OtherSpool))
        })?;
        if starts_over {
            sink.rewind().map_err(Error::Write)?;
        }
        self.can_take_back = sink.is_file();
        // Sync the output's directory entry, so that a crash cannot keep the checkpoint but lose
        // the output file.
        sync_folder(path);
        let mut printer = Printer::onto(sink, spool.is_some(), &self.output, first, printing)?;
        self.check_unclaimed(path, printer.unwritten())?;
        printer.learn(input).map(|()| printer)
    }

    /// The first save comes before any row is printed. So with no checkpoint, a file that holds more
    /// than this run's `header` holds the rows of another.
    fn check_unclaimed(&self, path: &Path, header: &[u8]) -> Result<(), Error> {
        let length = path.metadata().ok().filter(|it| it.is_file()).map_or(0, |it| it.len());
        let is_header =
            || length == header.len() as u64 && fs::read(path).is_ok_and(|it| it == header);
        if self.is_new && length > 0 && !is_header() {
            return Err(Error::NotOurOutput { rows: path.into(), checkpoint: self.path.clone() });
        }
        Ok(())
    }

    /// Refuses a given decimal mark or order of dates if the restored rows were read with another.
    pub(super) fn check_notation(&self, input: &Input) -> Result<(), Error> {
        let (given, restored) = (input.reading.dialect.notation(), input.intake.notation());
        let agrees = given.decimal.or(restored.decimal) == restored.decimal
            && given.date_order.or(restored.date_order) == restored.date_order;
        if agrees { Ok(()) } else { Err(self.refusal(Unfit::OtherQuery)) }
    }

    /// Restores the watch, snapshots and input. Returns the length and checksum of what the last run
    /// had printed, and whether this run starts over from the input's first row.
    fn restore(
        &mut self,
        Stored { mut rows, note, logged, usual_opening }: Stored,
        watch: &mut Watch,
        snapshots: Option<&mut Snapshots>,
        input: &mut Input,
    ) -> Result<(Prefix, bool), Error> {
        let note = match note {
            AnyNote::Newest(note) => *note,
            AnyNote::Old(note) => {
                note.migrate(&mut rows, input).map_err(|why| self.refusal(why))?
            }
        };
        let empty = watch.checkpoint(&[])?;
        watch.restore(&rows.to_bytes()).map_err(|error| self.refusal(Unfit::Refused(error)))?;
        let output =
            note.continued(&self.output).filter(|_| note.is_of(input, snapshots.as_deref()));
        self.output = output.ok_or_else(|| self.refusal(Unfit::OtherQuery))?;
        let written = note.output.written.map(Prefix::from).unwrap_or_default();

        let mut intake = input.intake.clone();
        intake.restore(&note.intake).ok_or_else(|| self.refusal(Unfit::OtherProgram))?;
        // Before its first row, even a file's header may have been only half written.
        if (intake.counts().read == 0 && logged.is_empty()) || note.has_other_times(input) {
            watch.restore(&empty)?;
            if note.log.is_some() {
                note.resume_log(input, Prefix::default())?;
            }
            return Ok((written, true));
        } else if !note.seek(input)? {
            return Err(self.refusal(Unfit::OtherInput));
        }
        self.place = note.resume_log(input, note.position.map(Prefix::from).unwrap_or_default())?;
        input.intake.restore(&note.intake).ok_or_else(|| self.refusal(Unfit::OtherProgram))?;
        self.check_notation(input)?;
        usual_opening.restore(input);
        if input.query().question().doubtful != Doubtful::Keep {
            watch.restore_doubts(note.doubts());
        }
        let snapshots = snapshots.map(|snapshots| {
            snapshots.latest = note.snapshots.and_then(|stored| stored.latest);
            &*snapshots
        });
        // A pipe's run always saves first, which starts its journal.
        self.saved_at = input.is_file().then(|| stage(watch, snapshots, input));
        self.logged = logged.into_iter();
        Ok((written, false))
    }
}
