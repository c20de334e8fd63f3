//! The names that rotation gives to a log's older files, and the files that have such names.

use std::fs;
use std::path::{Path, PathBuf};

const COMPRESSIONS: [&str; 7] = [".gz", ".zst", ".xz", ".bz2", ".lz4", ".zip", ".Z"];
/// A number with more digits is a date or a time.
const LONGEST_COUNTER: usize = 5;

/// The part of a name that tells one rotated file from another: `.2` in `log.csv.2.gz`, or
/// `-2025-03-01` in `log-2025-03-01.csv`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Suffix {
    /// The whole name, with a 0 for each of the suffix's numbers.
    pub(super) pattern: String,
    pub(super) numbers: Vec<u64>,
    /// The number, if the suffix counts rotations and is no date.
    pub(super) counter: Option<u64>,
    /// Whether the name could as well be another log's, as `app-2.csv` could beside `app.csv`.
    pub(super) is_ambiguous: bool,
}

pub(super) fn without_compression(name: &str) -> &str {
    COMPRESSIONS.iter().find_map(|ending| name.strip_suffix(ending)).unwrap_or(name)
}

fn pattern_of(text: &str) -> String {
    let mut letters: Vec<char> =
        text.chars().map(|it| if it.is_ascii_digit() { '0' } else { it }).collect();
    letters.dedup_by(|next, last| (*next, *last) == ('0', '0'));
    letters.into_iter().collect()
}

impl Suffix {
    pub(super) fn of(name: &str, log: &str) -> Option<Self> {
        let (name, log) = (without_compression(name), without_compression(log));
        let cut = if name.starts_with(log) { log.len() } else { log.rfind('.')? };
        let (start, end) = log.split_at(cut);
        let suffix = name.strip_prefix(start)?.strip_suffix(end)?;
        let digits = suffix.strip_prefix(['.', '-', '_'])?;
        let is_of_a_date = |letter: char| letter.is_ascii_digit() || ".-_:TZ+".contains(letter);
        if !digits.starts_with(|it: char| it.is_ascii_digit()) || !digits.chars().all(is_of_a_date)
        {
            return None;
        }
        let numbers =
            digits.split(|it: char| !it.is_ascii_digit()).filter_map(|it| it.parse().ok());
        let counter = digits.parse().ok().filter(|_| digits.len() <= LONGEST_COUNTER);
        Some(Self {
            pattern: format!("{start}{}{end}", pattern_of(suffix)),
            numbers: numbers.collect(),
            counter,
            is_ambiguous: counter.is_some() && !end.is_empty() && !suffix.starts_with('.'),
        })
    }
}

/// A file in the log's folder.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Neighbour {
    pub(super) suffix: Option<Suffix>,
    pub(super) path: PathBuf,
    /// With this, two listings differ if names have moved from file to file in between.
    inode: u64,
}

pub(super) fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into()
}

/// Whether a name with no [`Suffix`] may be that of a rotated file, given that `example` is.
pub(super) fn is_named_like(name: &str, example: &str, log: &str) -> bool {
    let pattern = |name| pattern_of(without_compression(name));
    pattern(name) == pattern(example) || (example.starts_with(log) && name.starts_with(log))
}

/// The other files in the log's folder that are `wanted`, in order of their suffixes.
pub(super) fn neighbours(log: &Path, wanted: impl Fn(&Neighbour) -> bool) -> Vec<Neighbour> {
    let own = name_of(log);
    let entries = fs::read_dir(log.with_file_name(".")).into_iter().flatten().flatten();
    let neighbour = |entry: fs::DirEntry| {
        #[cfg(unix)]
        let inode = std::os::unix::fs::DirEntryExt::ino(&entry);
        #[cfg(not(unix))]
        let inode = 0;
        let path = log.with_file_name(entry.file_name());
        Neighbour { suffix: Suffix::of(&name_of(&path), &own), path, inode }
    };
    let mut all: Vec<_> =
        entries.map(neighbour).filter(|it| it.path != log && wanted(it)).collect();
    // Opening a named pipe would wait for its writer.
    all.retain(|it| it.path.metadata().ok().is_none_or(|about| about.is_file()));
    all.sort();
    all
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rotated_names_are_told_from_others() {
        let numbers = |name| Suffix::of(name, "app1.csv").map(|it| (it.numbers, it.counter));
        assert_eq!(numbers("app1.csv.12.gz"), Some((vec![12], Some(12))));
        assert_eq!(numbers("app1.3.csv"), Some((vec![3], Some(3))));
        assert_eq!(numbers("app1.csv-20250301.zst"), Some((vec![20250301], None)));
        assert_eq!(numbers("app1-2025-03-01T09.csv"), Some((vec![2025, 3, 1, 9], None)));
        for other in ["app2.csv.1", "app12.csv", "app1.csv.bak", "app1-best.csv", "app1.csv.gz"] {
            assert_eq!(numbers(other), None, "{other}");
        }
        assert!(Suffix::of("app1-2.csv", "app1.csv").unwrap().is_ambiguous);
    }
}
