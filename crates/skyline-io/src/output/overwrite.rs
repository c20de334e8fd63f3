//! Keeps a run from writing over its own files.

use std::path::Path;

use same_file::Handle;

use crate::error::Error;

/// Checks that no file in `written` is also an input or another entry of `written`, even under a
/// different path. Each entry has a label, which names it in the error.
///
/// # Errors
/// [`Error::Overwrite`], if two of the paths are the same file.
pub fn check_overwrites(read: &[&Path], written: &[(&str, Option<&Path>)]) -> Result<(), Error> {
    let handle = |path: &Path| match path.metadata() {
        _ if path == "-" => Handle::stdin()
            .ok()
            .filter(|handle| handle.as_file().metadata().is_ok_and(|about| about.is_file())),
        Ok(about) if about.is_file() => Handle::from_path(path).ok(),
        _ => None,
    };
    // A file that is not there yet is known by its folder and its name.
    let place = |path: &Path| {
        Some(std::path::absolute(path).ok()?.parent()?.canonicalize().ok()?.join(path.file_name()?))
    };
    let same = |a: &Path, b: &Path| match handle(a) {
        Some(own) => Some(own) == handle(b),
        None => !a.exists() && place(a).is_some() && place(a) == place(b),
    };
    let mut taken: Vec<(&str, &Path)> = read.iter().map(|&path| ("the input", path)).collect();
    for (label, path) in
        written.iter().filter_map(|&(label, path)| Some((label, path.filter(|path| *path != "-")?)))
    {
        if let Some((other, _)) = taken.iter().find(|(_, other)| same(path, other)) {
            return Err(Error::Overwrite {
                writer: label.into(),
                path: path.into(),
                other: other.to_string(),
            });
        }
        taken.push((label, path));
    }
    Ok(())
}
