//! Where the output's bytes go.

use std::fs::{File, OpenOptions, TryLockError};
use std::io::{self, Read, Seek, Write};
use std::path::Path;

use crate::error::Error;
use crate::prefix::Prefix;

/// Standard output or a file, with a checksum of all that has gone to it.
#[derive(Debug, Default)]
pub(crate) struct Sink {
    file: Option<File>,
    pub(crate) written: Prefix,
    /// Whether the file continues past what has been `written`. An earlier run printed that stale
    /// end after its last checkpoint, and this run will mostly print the same bytes again. The file
    /// is truncated only where the two differ, so a reader that tails it sees no line twice.
    has_stale_end: bool,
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
    /// Creates or truncates a file. With no path, the sink is standard output.
    pub(crate) fn create(path: Option<&Path>) -> Result<Self, Error> {
        let Some(path) = path else { return Ok(Self::default()) };
        Ok(Self::resume(path, Prefix::default(), false)?.expect("every file starts with nothing"))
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

    /// Opens a file to continue after the prefix that a checkpoint has recorded. If the file does
    /// not start with that prefix, returns `None` and leaves the file unchanged.
    pub(crate) fn resume(
        path: &Path,
        known: Prefix,
        is_read_back: bool,
    ) -> Result<Option<Self>, Error> {
        let cannot = |cause| Error::creating(path, cause);
        let file = match OpenOptions::new()
            .read(is_read_back || known.length > 0)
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
        let has_stale_end = about.is_file() && about.len() > known.length;
        let mut sink = Self { file: Some(file), written, has_stale_end };
        if known.length == 0 {
            sink.cut_stale_end().map_err(cannot)?;
        }
        Ok(Some(sink))
    }

    /// Whether the sink is a regular file, which a later run can truncate to retract what is
    /// written.
    pub(crate) fn is_file(&self) -> bool {
        self.file.as_ref().is_some_and(|file| file.metadata().is_ok_and(|about| about.is_file()))
    }

    pub(super) fn cut_stale_end(&mut self) -> io::Result<()> {
        if let (Some(file), true) = (&mut self.file, std::mem::take(&mut self.has_stale_end))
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
        let (Some(file), true) = (&mut self.file, self.has_stale_end) else { return Ok(0) };
        let mut stale = Vec::new();
        file.take(bytes.len() as u64).read_to_end(&mut stale)?;
        let same = stale.iter().zip(bytes).take_while(|(old, new)| old == new).count();
        self.written.extend(&bytes[..same]);
        if same < bytes.len() {
            self.cut_stale_end()?;
        }
        Ok(same)
    }

    pub(super) fn into_file(self) -> Option<File> {
        self.file
    }

    /// Makes sure that a crash of the machine cannot lose what has been written.
    pub(crate) fn sync(&self) -> io::Result<()> {
        self.file.as_ref().filter(|_| self.is_file()).map_or(Ok(()), File::sync_data)
    }
}

impl Write for Sink {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if let passed @ 1.. = self.pass_stale(bytes)? {
            return Ok(passed);
        }
        let count = self
            .file
            .as_mut()
            .map_or_else(|| io::stdout().write(bytes), |file| file.write(bytes))?;
        self.written.extend(&bytes[..count]);
        Ok(count)
    }

    fn flush(&mut self) -> io::Result<()> {
        if self.file.is_none() { io::stdout().flush() } else { Ok(()) }
    }
}
