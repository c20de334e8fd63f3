//! Replaces a file only once its new content has been written in full.

use std::fs::{File, OpenOptions};
use std::io::{self, Seek, Write};
use std::path::Path;

use super::destination::Output;
use super::sink::{Sink, lock_output};
use crate::draft::Draft;
use crate::error::Error;

/// Dropping this without a commit leaves the file that it would replace untouched.
#[derive(Debug)]
pub(super) struct Replacement {
    draft: Draft,
    /// The file that is replaced, whose lock keeps other runs from writing it meanwhile.
    _locked: Option<File>,
    must_be_renamed: bool,
}

impl Replacement {
    /// Opens a sink for a whole output. Standard output, devices, pipes, and files in folders where
    /// no new file can be created are written in place, and have no replacement to
    /// [commit](Self::commit).
    pub(super) fn begin(path: Option<&Path>) -> Result<(Sink, Option<Self>), Error> {
        let Some(path) = path.filter(|path| is_replaceable(path)) else {
            return Ok((Sink::create(path)?, None));
        };
        let cannot = |cause| Error::creating(path, cause);
        let old = match OpenOptions::new().write(true).open(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            outcome => Some(outcome.map_err(cannot)?),
        };
        old.iter().try_for_each(|old| lock_output(old, path))?;
        let draft = match Draft::of(path) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {
                return Err(Error::Busy { path: path.into() });
            }
            Err(error) if error.kind() != io::ErrorKind::StorageFull => {
                drop(old);
                return Ok((Sink::create(Some(path))?, None));
            }
            outcome => outcome.map_err(cannot)?,
        };
        let sink = Sink::of_file(draft.file().try_clone().map_err(cannot)?);
        // Windows cannot rename over a file that is open.
        Ok((
            sink,
            Some(Self { draft, _locked: old.filter(|_| !cfg!(windows)), must_be_renamed: false }),
        ))
    }

    /// As [`begin`](Self::begin), but the file is never written in place, and a reader's lock on it
    /// is no obstacle.
    pub(super) fn begin_by_rename(path: &Path) -> Result<(Sink, Option<Self>), Error> {
        if path == "-" || !is_replaceable(path) {
            return Err(Error::NotReplaceable { path: path.into() });
        }
        let cannot = |cause| Error::creating(path, cause);
        let draft = Draft::of(path).map_err(cannot)?;
        let sink = Sink::of_file(draft.file().try_clone().map_err(cannot)?);
        Ok((sink, Some(Self { draft, _locked: None, must_be_renamed: true })))
    }

    /// Begins in the way that an output asks for.
    pub(super) fn of(output: &Output) -> Result<(Sink, Option<Self>), Error> {
        match output.path.as_deref() {
            Some(path) if output.must_be_renamed => Self::begin_by_rename(path),
            path => Self::begin(path),
        }
    }

    pub(super) fn commit(mut self) -> io::Result<()> {
        match self.draft.commit() {
            // A file cannot be renamed over if it is mounted on its own, as in a container, or is another
            // user's in a shared folder.
            Err(error)
                if !self.must_be_renamed
                    && matches!(
                        error.kind(),
                        io::ErrorKind::ResourceBusy | io::ErrorKind::PermissionDenied
                    ) =>
            {
                let mut content = self.draft.file();
                content.rewind()?;
                io::copy(&mut content, &mut File::create(self.draft.target())?).map(drop)
            }
            outcome => outcome,
        }
    }
}

/// Whether a path leads to a regular file, or does not exist yet.
fn is_replaceable(path: &Path) -> bool {
    // Paths such as `/dev/stdout` name a file that is already open, and whoever opened it would not
    // see a replacement.
    let is_descriptor = std::path::absolute(path).is_ok_and(|absolute| {
        absolute.parent() == Some(Path::new("/dev"))
            || absolute.starts_with("/dev/fd")
            || absolute.starts_with("/proc")
    });
    !is_descriptor && (path.is_file() || path.symlink_metadata().is_err())
}

/// Writes a file, and leaves any earlier one as it was if that fails.
///
/// # Errors
/// The file cannot be written.
pub fn replace_file(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    write_whole(path, Replacement::begin(Some(path))?, bytes)
}

/// As [`replace_file`], but only ever by a rename, so that the file's readers never see half of it. With no
/// bytes, it only checks that this can be done.
///
/// # Errors
/// The file cannot be written, or cannot be replaced by a rename.
pub fn publish_file(path: &Path, bytes: Option<&[u8]>) -> Result<(), Error> {
    let begun = Replacement::begin_by_rename(path)?;
    bytes.map_or(Ok(()), |bytes| write_whole(path, begun, bytes))
}

fn write_whole(
    path: &Path,
    (mut sink, replacement): (Sink, Option<Replacement>),
    bytes: &[u8],
) -> Result<(), Error> {
    let outcome = sink
        .write_all(bytes)
        .and_then(|()| sink.finish())
        .and_then(|()| replacement.map_or(Ok(()), Replacement::commit));
    outcome.map_err(|cause| Error::creating(path, cause))
}
