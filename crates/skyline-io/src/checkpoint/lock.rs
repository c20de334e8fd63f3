//! Keeps two runs from resuming one checkpoint at the same time.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use same_file::Handle;

use crate::error::Error;
use crate::output::lock;

/// A locked file beside the checkpoint. The checkpoint itself is replaced at each save, so it
/// cannot hold the lock. The system releases the lock however a run ends, so a lock file that is
/// left behind blocks nobody.
#[derive(Debug)]
pub(super) struct Lock {
    path: PathBuf,
    _file: Handle,
}

impl Lock {
    pub(super) fn take(path: PathBuf, checkpoint: &Path) -> Result<Self, Error> {
        loop {
            let cannot = |cause| Error::creating(&path, cause);
            let file = File::options().write(true).create(true).truncate(false).open(&path);
            let file = file.and_then(Handle::from_file).map_err(cannot)?;
            lock(file.as_file(), checkpoint)?;
            // The previous run may have removed the file after we opened it and before we locked
            // it. If so, try again.
            match Handle::from_path(&path) {
                Ok(named) if named == file => return Ok(Self { path, _file: file }),
                Err(error) if path.exists() => return Err(cannot(error)),
                _ => {}
            }
        }
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}
