//! What an archive must hold, once it is unpacked.

use std::fs;
use std::path::{Path, PathBuf};

use xtask::files_below;

use crate::Outcome;

/// Each file, and words that show it to be the real text and not a broken link.
const REQUIRED: [(&[&str], &str); 3] = [
    (&["LICENSE-MIT"], "Permission is hereby granted"),
    (&["LICENSE-APACHE"], "Apache License"),
    // A wheel carries its README inside its metadata.
    (&["README.md", "METADATA"], "Pareto"),
];

/// Checks that the archive has the licences and a README, and that its Rust includes only files
/// which are in the archive too.
pub(crate) fn check(folder: &Path) -> Outcome<()> {
    let files = files_below(folder)?;
    for (names, words) in REQUIRED {
        let is_it = |file: &PathBuf| {
            names.iter().any(|name| file.ends_with(name))
                && fs::read_to_string(file).is_ok_and(|text| text.contains(words))
        };
        if !files.iter().any(is_it) {
            return Err(format!("{} lacks {}", folder.display(), names[0]).into());
        }
    }
    let folder = folder.canonicalize()?;
    for source in files.iter().filter(|file| file.extension() == Some("rs".as_ref())) {
        let text = fs::read_to_string(source)?;
        let calls = ["include_str!(\"", "include_bytes!(\""].map(|call| text.split(call).skip(1));
        for name in calls.into_iter().flatten().filter_map(|rest| rest.split('"').next()) {
            let included = source.with_file_name(name).canonicalize();
            if !included.is_ok_and(|path| path.starts_with(&folder)) {
                return Err(format!("{} includes {name}, from outside", source.display()).into());
            }
        }
    }
    Ok(())
}
