//! Where the output's bytes go.

use std::fs::{File, OpenOptions, TryLockError};
use std::io::{self, IsTerminal, Read, Seek, Write};
use std::path::{Path, PathBuf};

use super::compression::{Compression, Frame};
use crate::error::Error;
use crate::prefix::Prefix;

/// Standard output or a file, with a checksum of all that has gone to it.
#[derive(Debug, Default)]
pub(crate) struct Sink {
    file: Option<File>,
    pub(crate) written: Prefix,
    old_end: Option<OldEnd>,
    /// The file's path, if the file was not there before.
    created: Option<PathBuf>,
    compression: Option<Compression>,
    frame: Option<Frame>,
}

/// What a file holds past the bytes that have been written.
#[derive(Clone, Copy, Debug, PartialEq)]
enum OldEnd {
    /// What an earlier run printed after its last checkpoint. This run will mostly print the same
    /// bytes again. The file is cut only where the two differ, so a reader that tails it sees no
    /// line twice.
    Stale,
    /// An earlier output, which is cut at the first write.
    Foreign,
}

/// Locks a file against other runs for as long as it is open, on file systems that have locks.
pub(crate) fn lock(file: &File, path: &Path) -> Result<(), Error> {
    match file.try_lock() {
        Err(TryLockError::WouldBlock) => Err(Error::Busy { path: path.into() }),
        _ => Ok(()),
    }
}

/// As [`lock`], except on Windows, where a lock would also keep users from reading the output.
pub(super) fn lock_output(file: &File, path: &Path) -> Result<(), Error> {
    if cfg!(windows) { Ok(()) } else { lock(file, path) }
}

impl Sink {
    /// Opens a file to be written from its start. Its old content stays until then. With no path,
    /// the sink is standard output.
    pub(crate) fn create(path: Option<&Path>) -> Result<Self, Error> {
        let Some(path) = path else { return Ok(Self::default()) };
        let sink =
            Self::resume(path, Prefix::default(), false)?.expect("every file starts with nothing");
        Ok(Self { old_end: sink.old_end.and(Some(OldEnd::Foreign)), ..sink })
    }

    pub(super) fn compressing(self, compression: Option<Compression>) -> Self {
        Self { compression, ..self }
    }

    pub(super) fn of_file(empty: File) -> Self {
        Self { file: Some(empty), ..Self::default() }
    }

    /// An anonymous temporary file, which can be read back.
    pub(super) fn temporary() -> Result<Self, Error> {
        let file = tempfile::tempfile();
        file.map(Self::of_file).map_err(|cause| Error::creating(&std::env::temp_dir(), cause))
    }

    /// Checks that a file can be created, by creating and removing it. Whatever is already at the
    /// path is left alone, even a link that leads nowhere yet.
    pub(crate) fn check_creatable(path: &Path) -> Result<(), Error> {
        if path.symlink_metadata().is_ok() {
            return Ok(());
        }
        let tried = File::create(path).and_then(|_| std::fs::remove_file(path));
        tried.map_err(|cause| Error::creating(path, cause))
    }

    /// Opens a file, which is read only if it `is_read_back`, to continue after the prefix that a checkpoint has recorded. If the file does
    /// not start with that prefix, returns `None` and leaves the file unchanged.
    pub(crate) fn resume(
        path: &Path,
        known: Prefix,
        is_read_back: bool,
    ) -> Result<Option<Self>, Error> {
        let cannot = |cause| Error::creating(path, cause);
        let created = path.symlink_metadata().is_err().then(|| path.into());
        let file = match OpenOptions::new()
            .read(is_read_back && (path.is_file() || created.is_some()))
            .write(true)
            .create(known.length == 0)
            .truncate(false)
            .open(path)
        {
            Err(error) if error.kind() == io::ErrorKind::NotFound && known.length > 0 => {
                return Ok(None);
            }
            outcome => outcome.map_err(cannot)?,
        };
        let about = file.metadata().map_err(cannot)?;
        let mut written = Prefix::default();
        if about.is_file() {
            lock_output(&file, path)?;
            let (mut start, mut block) = ((&file).take(known.length), vec![0; 1 << 16]);
            while let read @ 1.. = start.read(&mut block).map_err(cannot)? {
                written.extend(&block[..read]);
            }
            if written != known {
                return Ok(None);
            }
        }
        let old_end = (about.is_file() && about.len() > known.length).then_some(OldEnd::Stale);
        Ok(Some(Self { file: Some(file), written, old_end, created, ..Self::default() }))
    }

    /// Goes back to the start of a resumed file, all of which is then stale.
    pub(crate) fn rewind(&mut self) -> io::Result<()> {
        if self.is_file() {
            (self.written, self.old_end) = (Prefix::default(), Some(OldEnd::Stale));
            self.file.iter_mut().try_for_each(File::rewind)?;
        }
        Ok(())
    }

    /// Whether a write would destroy an earlier output.
    pub(super) fn holds_earlier_output(&self) -> bool {
        self.old_end == Some(OldEnd::Foreign)
    }

    /// Removes the file, if it was made for this sink.
    pub(super) fn abandon(self) {
        drop(self.file);
        self.created.iter().for_each(|path| _ = std::fs::remove_file(path));
    }

    pub(super) fn is_terminal(&self) -> bool {
        self.file.as_ref().map_or_else(|| io::stdout().is_terminal(), File::is_terminal)
    }

    /// Whether the sink is a regular file, which a later run can truncate to retract what is
    /// written.
    pub(crate) fn is_file(&self) -> bool {
        self.file.as_ref().is_some_and(|file| file.metadata().is_ok_and(|about| about.is_file()))
    }

    fn cut_old_end(&mut self) -> io::Result<()> {
        if let (Some(file), Some(_)) = (&mut self.file, self.old_end.take())
            && file.seek(io::SeekFrom::End(0))? > self.written.length
        {
            file.set_len(self.written.length)?;
            file.seek(io::SeekFrom::End(0))?;
        }
        Ok(())
    }

    /// Skips the leading bytes that the file's stale end already holds, and returns their count.
    /// The file is truncated at the first difference.
    fn pass_stale(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let (Some(file), Some(OldEnd::Stale)) = (&mut self.file, self.old_end) else {
            return self.cut_old_end().map(|()| 0);
        };
        let mut stale = Vec::new();
        file.take(bytes.len() as u64).read_to_end(&mut stale)?;
        let same = stale.iter().zip(bytes).take_while(|(old, new)| old == new).count();
        self.written.extend(&bytes[..same]);
        if same < bytes.len() {
            self.cut_old_end()?;
        }
        Ok(same)
    }

    fn write_as_it_is(&mut self, mut bytes: &[u8]) -> io::Result<()> {
        bytes = &bytes[self.pass_stale(bytes)?..];
        match &mut self.file {
            Some(file) => file.write_all(bytes)?,
            None => io::stdout().write_all(bytes)?,
        }
        self.written.extend(bytes);
        Ok(())
    }

    fn end_frame(&mut self) -> io::Result<()> {
        self.frame.take().map_or(Ok(()), |frame| self.write_as_it_is(&frame.finish()?))
    }

    /// Makes what has been written a whole file, and puts it where a crash of the machine cannot
    /// lose it.
    pub(super) fn settle(&mut self) -> io::Result<()> {
        self.end_frame()?;
        self.file.as_ref().filter(|_| self.is_file()).map_or(Ok(()), File::sync_data)
    }

    /// Ends the output where the writes have ended.
    pub(super) fn finish(&mut self) -> io::Result<()> {
        if self.written.length == 0 && self.frame.is_none() {
            // An empty file is no valid gzip or zstd.
            self.frame = self.compression.map(Frame::new).transpose()?;
        }
        self.end_frame()?;
        self.cut_old_end()?;
        self.flush()
    }

    pub(super) fn into_file(self) -> Option<File> {
        self.file
    }
}

impl Write for Sink {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.frame.is_none() {
            self.frame = self.compression.map(Frame::new).transpose()?;
        }
        match &mut self.frame {
            Some(frame) => {
                frame.encoder().write_all(bytes)?;
                let compressed = frame.take();
                self.write_as_it_is(&compressed)?;
            }
            None => self.write_as_it_is(bytes)?,
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        if let Some(frame) = &mut self.frame {
            frame.encoder().flush()?;
            let compressed = frame.take();
            self.write_as_it_is(&compressed)?;
        }
        if self.file.is_none() { io::stdout().flush() } else { Ok(()) }
    }
}
