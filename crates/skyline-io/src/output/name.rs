//! What the name of a file promises of its content.

use std::path::Path;

use super::compression::Compression;
use super::format::Format;

/// The extensions of well-known formats that are never written.
const NEVER_WRITTEN: &str = "7z avro br bz2 db doc docx duckdb gif h5 hdf5 htm html jpeg jpg json lz4 \
    lzma mat md npy npz ods orc pdf pickle pkl png rar rds snappy sql sqlite sqlite3 svg tar tgz toml \
    xls xlsb xlsm xlsx xml xz yaml yml z zip";

#[derive(Debug, Default)]
pub(crate) struct Name {
    pub(super) compression: Option<Compression>,
    /// The extension before that of any compression, in lower case.
    pub(super) extension: String,
}

impl Name {
    pub(crate) fn of(path: &Path) -> Self {
        let extension =
            |path: &Path| path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let compression = match &*extension(path) {
            "gz" | "gzip" => Compression::Gzip,
            "zst" | "zstd" => Compression::Zstd,
            own => return Self { compression: None, extension: own.into() },
        };
        Self { compression: Some(compression), extension: extension(&path.with_extension("")) }
    }

    pub(super) fn format(&self) -> Option<Format> {
        Some(match &*self.extension {
            "csv" => Format::Csv,
            "tsv" | "tab" => Format::Tsv,
            "jsonl" | "ndjson" => Format::Jsonl,
            "parquet" | "pq" => Format::Parquet,
            "arrow" | "arrows" | "feather" | "ipc" => Format::Arrow,
            _ => return None,
        })
    }

    /// Whether the name promises something other than this format.
    pub(super) fn misleads(&self, format: Format) -> bool {
        match self.format() {
            Some(promised) => promised != format,
            // Many programs keep JSON Lines under this name.
            None if self.extension == "json" => format != Format::Jsonl,
            None => ["gz", "zst"]
                .into_iter()
                .chain(NEVER_WRITTEN.split_whitespace())
                .any(|it| it == self.extension),
        }
    }
}
