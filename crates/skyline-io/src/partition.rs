//! The columns that a file's folders give its rows, as in `sales/year=2024/part.parquet`.

use std::path::Path;

use percent_encoding::percent_decode_str;

/// What Hive, Spark and pyarrow call the folder of the rows that have no value.
const NULL: &str = "__HIVE_DEFAULT_PARTITION__";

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
