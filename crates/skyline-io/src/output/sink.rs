//! Where the output's bytes go.

use std::fs::{File, OpenOptions};
use std::io::{self, Read, Seek, Write};
use std::path::Path;

use crate::error::Error;
use crate::prefix::Prefix;

/// Standard output or a file, with a checksum of all that has gone to it.
#[derive(Debug)]
pub(crate) struct Sink {
    file: Option<File>,
    pub(crate) written: Prefix,
}

impl Sink {
    /// A file is emptied. With no path, it is standard output.
    pub(crate) fn create(path: Option<&Path>) -> Result<Self, Error> {
        let Some(path) = path else { return Ok(Self { file: None, written: Prefix::default() }) };
        Ok(Self::resume(path, Prefix::default(), false)?.expect("every file starts with nothing"))
    }

    /// A file with no name, which can be read back.
    pub(super) fn temporary() -> Result<Self, Error> {
        let file =
            tempfile::tempfile().map_err(|cause| Error::creating(&std::env::temp_dir(), cause))?;
        Ok(Self { file: Some(file), written: Prefix::default() })
    }

    /// Tries a path at which there is nothing yet, and leaves nothing there.
    pub(crate) fn check_creatable(path: &Path) -> Result<(), Error> {
        let tried = File::create(path).and_then(|_| std::fs::remove_file(path));
        tried.map_err(|cause| Error::creating(path, cause))
    }

    /// Cuts a file back to what a checkpoint knows of. If it does not start with that, it is left
    /// as it is, and the answer is `None`.
    pub(crate) fn resume(
        path: &Path,
        known: Prefix,
        is_read_back: bool,
    ) -> Result<Option<Self>, Error> {
        let cannot = |cause| Error::creating(path, cause);
        let mut file = match OpenOptions::new()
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
            if let Err(std::fs::TryLockError::WouldBlock) = file.try_lock() {
                return Err(Error::Busy { path: path.into() });
            }
            let (mut start, mut block) = ((&file).take(known.length), vec![0; 1 << 16]);
            while let read @ 1.. = start.read(&mut block).map_err(cannot)? {
                written.extend(&block[..read]);
            }
            if written != known {
                return Ok(None);
            } else if about.len() > known.length {
                file.set_len(known.length).map_err(cannot)?;
            }
            file.seek(io::SeekFrom::End(0)).map_err(cannot)?;
        }
        Ok(Some(Self { file: Some(file), written }))
    }

    pub(super) fn into_file(self) -> Option<File> {
        self.file
    }

    /// Makes sure that a crash of the machine cannot lose what has been written.
    pub(crate) fn sync(&self) -> io::Result<()> {
        match &self.file {
            Some(file) if file.metadata()?.is_file() => file.sync_data(),
            _ => Ok(()),
        }
    }
}

impl Write for Sink {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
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
