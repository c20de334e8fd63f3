//! Folders of files, and the columns that a file's folders give its rows, as in
//! `sales/year=2024/part.parquet`.

use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;
use skyline_core::{Window, fold_name};
use skyline_table::{Column, Header, Query, Role, Scalar};
use walkdir::{DirEntry, WalkDir};

use crate::error::Error;

/// What Hive, Spark and pyarrow call the folder of the rows that have no value.
const NULL: &str = "__HIVE_DEFAULT_PARTITION__";

/// The extensions, or the whole names, of files that lie beside tables and are none. Any other file is
/// read, so that no table is passed over in silence.
const NOT_TABLES: &str = "bak crc doc docx gif htm html ini ipynb jpeg jpg licence license lock md pdf \
    png py r readme rst sh sql svg tmp toml xml yaml yml";

fn may_be_a_table(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let extension = name.rsplit('.').next().unwrap_or_default();
    !(NOT_TABLES.split(' ').any(|it| it == extension)
        || name.starts_with("readme.")
        || name.ends_with('~'))
}

/// The name and the value of each folder `key=value` in a file's path. Of two folders with one key,
/// the inner one counts.
pub(crate) fn columns_of(path: &Path) -> Vec<(String, String)> {
    let decoded = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
    let folders = path.parent().into_iter().flatten().filter_map(|folder| folder.to_str());
    let mut columns: Vec<(String, String)> = Vec::new();
    for (key, value) in folders.filter_map(|it| it.split_once('=')).filter(|it| !it.0.is_empty()) {
        columns.retain(|(earlier, _)| *earlier != decoded(key));
        columns.push((decoded(key), if value == NULL { String::new() } else { decoded(value) }));
    }
    columns
}

/// A folder's value in every row. Its decimal mark is a point, whatever the file's is.
pub(crate) fn column_of(value: &str, role: Role) -> Column {
    match value.parse::<f64>() {
        Ok(number) if role != Role::Label && value.contains('.') => {
            Column::of_strided(number.to_le_bytes().into(), Scalar::Float(64), 8, 0)
        }
        _ => Column::of_constant(value),
    }
}

/// The paths, with each folder replaced by the data files under it, in order of path. Names that start
/// with `.` or `_` are left out, and so are empty files, notes, pictures and the like.
///
/// # Errors
/// A folder cannot be read, or has no data file.
pub fn data_files(paths: &[impl AsRef<Path>]) -> Result<Vec<PathBuf>, Error> {
    let is_shown = |it: &DirEntry| {
        it.depth() == 0
            || !matches!(it.file_name().as_encoded_bytes(), [b'.' | b'_', ..] | [b'~', b'$', ..])
    };
    let mut files = Vec::new();
    for path in paths.iter().map(AsRef::as_ref) {
        let earlier = files.len();
        if path == "-" || !path.is_dir() {
            files.push(path.into());
            continue;
        }
        let entries = WalkDir::new(path).follow_links(true).sort_by_file_name();
        for entry in entries.into_iter().filter_entry(is_shown) {
            let entry = entry.map_err(|cause| Error::Open {
                name: cause.path().unwrap_or(path).display().to_string(),
                cause: cause.into(),
            })?;
            // Spark leaves empty files for the partitions that have no rows.
            let has_bytes = entry.metadata().is_ok_and(|about| about.is_file() && about.len() > 0);
            let is_table = has_bytes && may_be_a_table(entry.path());
            files.extend(is_table.then(|| entry.into_path()));
        }
        if files.len() == earlier {
            let (name, way_out) = (path.display().to_string(), "name the files that hold the rows");
            return Err(Error::Unsupported { name, kind: "a folder with no data file", way_out });
        }
    }
    Ok(files)
}

/// The files whose folders fail no filter, or else the first, for its header. A folder has no say in
/// a column that the files have of their `own`.
pub(crate) fn pruned(files: &[PathBuf], query: &Query, own: &Header) -> Vec<PathBuf> {
    // A row that fails a filter still moves the clock, and withdraws its key.
    let question = query.question();
    if matches!(query.window(), Window::Time(_) | Window::PerRow) || !question.key.is_empty() {
        return files.into();
    }
    let is_ruled_out = |(key, value): &(String, String)| {
        let mut filters =
            question.filters.iter().filter(|it| fold_name(it.column()) == fold_name(key));
        own.matches(key).is_empty() && filters.any(|it| it.rules_out(value))
    };
    let kept = files.iter().filter(|file| !columns_of(file).iter().any(is_ruled_out));
    let kept = Vec::from_iter(kept.cloned());
    if kept.is_empty() { files[..1].into() } else { kept }
}
