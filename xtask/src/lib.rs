//! What `cargo xtask` shares with its tests, and the manual's Rust examples as doctests.
//!
//! The examples are here because no published crate may include a file from outside its own archive.

use std::path::{Path, PathBuf};
use std::{fs, io};

/// Every file in a folder or its subfolders.
///
/// # Errors
/// A folder cannot be read.
pub fn files_below(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        files.extend(if path.is_dir() { files_below(&path)? } else { vec![path] });
    }
    Ok(files)
}

#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
struct Readme;

#[cfg(doctest)]
#[doc = include_str!("../../docs/rust.md")]
struct RustPage;
