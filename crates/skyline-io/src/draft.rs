//! The next content of a file, which takes the file's place only once it is whole.
//!
//! On Linux a draft has no name until then, so a run that is killed leaves nothing behind. The name
//! that a draft has elsewhere, or for that last instant, follows from the target's. So the next run
//! removes any draft that was left.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

/// Dropping a draft that has not been committed deletes it, and leaves the target untouched.
#[derive(Debug)]
pub(crate) struct Draft {
    file: File,
    target: PathBuf,
    path: PathBuf,
    is_at_path: bool,
}

impl Draft {
    /// Starts a draft with the permissions of the file that it will replace. If `target` is a link,
    /// that is the file which it leads to.
    pub(crate) fn of(target: &Path) -> io::Result<Self> {
        let target = target.canonicalize().or_else(|_| std::path::absolute(target))?;
        let name = crc32fast::hash(target.file_name().unwrap_or_default().as_encoded_bytes());
        let path = target.with_file_name(format!(".skyline-{name:08x}.draft"));
        // A draft that is locked belongs to a run that is still going.
        if File::open(&path).is_ok_and(|left| left.try_lock().is_ok()) {
            fs::remove_file(&path)?;
        }
        let (file, is_at_path) = match unnamed::create(target.parent().unwrap_or(&target)) {
            Ok(file) => (file, false),
            Err(_) => (File::options().read(true).write(true).create_new(true).open(&path)?, true),
        };
        // Not every file system has locks, permissions and owners.
        let _ = file.try_lock();
        if let Ok(old) = target.metadata() {
            #[cfg(unix)]
            {
                use std::os::unix::fs::{MetadataExt, fchown};
                let _ = fchown(&file, Some(old.uid()), Some(old.gid()))
                    .or_else(|_| fchown(&file, None, Some(old.gid())));
            }
            let _ = file.set_permissions(old.permissions());
        }
        Ok(Self { file, target, path, is_at_path })
    }

    pub(crate) fn file(&self) -> &File {
        &self.file
    }

    pub(crate) fn target(&self) -> &Path {
        &self.target
    }

    /// Puts the draft on the disk, and then in the target's place. The rename is atomic, so a crash
    /// or a full disk leaves the target whole.
    pub(crate) fn commit(&mut self) -> io::Result<()> {
        self.file.sync_all()?;
        if !self.is_at_path {
            unnamed::link(&self.file, &self.path)?;
            self.is_at_path = true;
        }
        fs::rename(&self.path, &self.target)?;
        self.is_at_path = false;
        let _ = self.file.unlock();
        sync_folder(&self.target);
        Ok(())
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        if self.is_at_path {
            let _ = fs::remove_file(&self.path);
        }
    }
}

/// Syncs the folder that holds a file. Errors are ignored, since not every system lets a folder be
/// synced.
pub(crate) fn sync_folder(of_file: &Path) {
    if let Some(folder) = of_file.canonicalize().ok().as_deref().and_then(Path::parent) {
        let _ = File::open(folder).and_then(|folder| folder.sync_all());
    }
}

#[cfg(target_os = "linux")]
mod unnamed {
    use std::os::fd::AsRawFd;

    use rustix::fs::{AtFlags, CWD, Mode, OFlags, linkat, open};

    use super::{File, Path, fs, io};

    fn descriptor(file: &File) -> String {
        format!("/proc/self/fd/{}", file.as_raw_fd())
    }

    pub(super) fn create(folder: &Path) -> io::Result<File> {
        let flags = OFlags::TMPFILE | OFlags::RDWR | OFlags::CLOEXEC;
        let file = File::from(open(folder, flags, Mode::from_raw_mode(0o666))?);
        // Without `/proc`, the file could never be given a name.
        fs::metadata(descriptor(&file)).map(|_| file)
    }

    pub(super) fn link(file: &File, path: &Path) -> io::Result<()> {
        Ok(linkat(CWD, descriptor(file), CWD, path, AtFlags::SYMLINK_FOLLOW)?)
    }
}

#[cfg(not(target_os = "linux"))]
mod unnamed {
    use super::{File, Path, io};

    pub(super) fn create(_folder: &Path) -> io::Result<File> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub(super) fn link(_: &File, _: &Path) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }
}
