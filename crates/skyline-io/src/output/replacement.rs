//! Replaces a file only once its new content has been written in full.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use super::sink::{Sink, lock_output};
use crate::error::Error;

/// A temporary file beside the file that it will replace. Dropping this without a commit deletes
/// the temporary file and leaves the target untouched.
#[derive(Debug)]
pub(super) struct Replacement {
    draft: NamedTempFile,
    target: PathBuf,
    /// The file that is replaced, whose lock keeps other runs from writing it meanwhile.
    _locked: Option<File>,
}

impl Replacement {
    /// Opens a sink for a whole output. Standard output, devices, pipes, and files in folders where
    /// no new file can be created are written in place, and have no replacement to
    /// [commit](Self::commit).
    pub(super) fn begin(path: Option<&Path>) -> Result<(Sink, Option<Self>), Error> {
        let Some((path, target)) = path.and_then(|path| Some((path, replaceable(path)?))) else {
            return Ok((Sink::create(path)?, None));
        };
        let cannot = |cause| Error::creating(path, cause);
        let old = match OpenOptions::new().write(true).open(&target) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            outcome => Some(outcome.map_err(cannot)?),
        };
        old.iter().try_for_each(|old| lock_output(old, path))?;
        let folder = target.parent().unwrap_or(&target);
        let draft =
            tempfile::Builder::new().prefix(".skyline-").make_in(folder, |it| File::create_new(it));
        let draft = match draft {
            Err(error) if error.kind() != io::ErrorKind::StorageFull => {
                drop(old);
                return Ok((Sink::create(Some(path))?, None));
            }
            outcome => outcome.map_err(|_| cannot(io::ErrorKind::StorageFull.into()))?,
        };
        if let Some(about) = old.as_ref().and_then(|old| old.metadata().ok()) {
            // Not every file system keeps permissions.
            let _ = draft.as_file().set_permissions(about.permissions());
        }
        let sink = Sink::of_file(draft.as_file().try_clone().map_err(cannot)?);
        // Windows cannot rename over a file that is open.
        Ok((sink, Some(Self { draft, target, _locked: old.filter(|_| !cfg!(windows)) })))
    }

    pub(super) fn commit(self) -> io::Result<()> {
        self.draft.as_file().sync_data()?;
        match self.draft.persist(&self.target) {
            // A file that is mounted on its own, as in a container, cannot be renamed over.
            Err(failure) => fs::copy(failure.file.path(), &self.target).map(drop),
            Ok(_) => Ok(()),
        }
    }
}

/// The absolute path to rename over, with links resolved. `None` unless the path leads to a regular
/// file or does not exist yet.
fn replaceable(path: &Path) -> Option<PathBuf> {
    let absolute = std::path::absolute(path).ok()?;
    // Paths such as `/dev/stdout` name a file that is already open, and whoever opened it would not
    // see a replacement.
    let is_descriptor = absolute.parent()? == Path::new("/dev")
        || absolute.starts_with("/dev/fd")
        || absolute.starts_with("/proc");
    match path.symlink_metadata() {
        _ if is_descriptor => None,
        Ok(_) => path.canonicalize().ok().filter(|target| target.is_file()),
        Err(_) => Some(absolute),
    }
}

/// Writes a file, and leaves any earlier one as it was if that fails.
///
/// # Errors
/// The file cannot be written.
pub fn replace_file(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    let (mut sink, replacement) = Replacement::begin(Some(path))?;
    let outcome =
        sink.write_all(bytes).and_then(|()| replacement.map_or(Ok(()), Replacement::commit));
    outcome.map_err(|cause| Error::creating(path, cause))
}
