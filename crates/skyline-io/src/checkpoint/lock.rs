//! Keeps two runs from resuming one checkpoint at the same time.

use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};

use same_file::Handle;

use crate::error::Error;
use crate::output::lock;

/// What a lock file holds if a run made it. Any other file of that name is locked too, but is never
/// changed or removed.
const OURS: &[u8] = b"skyline holds this lock while it runs\n";

/// A locked file beside the checkpoint. The checkpoint itself is replaced at each save, so it
/// cannot hold the lock. The system releases the lock however a run ends, so a lock file that is
/// left behind blocks nobody.
#[derive(Debug)]
pub(super) struct Lock {
    path: PathBuf,
    file: Handle,
}

impl Lock {
    pub(super) fn take(path: PathBuf, checkpoint: &Path) -> Result<Self, Error> {
        loop {
            let cannot = |cause| Error::creating(&path, cause);
            let file = match File::options().read(true).write(true).create_new(true).open(&path) {
                // On a full disk, an empty file would stay for good, as someone else's.
                Ok(mut file) => {
                    file.write_all(OURS).map(|()| file).inspect_err(|_| _ = fs::remove_file(&path))
                }
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {
                    match File::open(&path) {
                        Err(error)
                            if error.kind() == io::ErrorKind::NotFound && !path.is_symlink() =>
                        {
                            continue;
                        }
                        opened => opened,
                    }
                }
                Err(error) => Err(error),
            };
            let file = file.and_then(Handle::from_file).map_err(cannot)?;
            lock(file.as_file(), checkpoint)?;
            // The previous run may have removed the file after we opened it and before we locked
            // it. If so, try again.
            match Handle::from_path(&path) {
                Ok(named) if named == file => return Ok(Self { path, file }),
                Err(error) if path.exists() => return Err(cannot(error)),
                _ => {}
            }
        }
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        let (mut file, mut content) = (self.file.as_file(), Vec::new());
        let read =
            file.rewind().and_then(|()| file.take(OURS.len() as u64 + 1).read_to_end(&mut content));
        if read.is_ok() && content == OURS {
            let _ = fs::remove_file(&self.path);
        }
    }
}
