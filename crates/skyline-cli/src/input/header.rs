//! Finds columns by name.

use super::csv::Record;
use crate::failure::{Failure, quoted};

/// An error lists at most this many of the file's columns.
const LISTED: usize = 12;

#[derive(Debug)]
pub(super) struct Header {
    pub(super) names: Vec<String>,
}

impl Header {
    pub(super) fn new(record: &Record<'_>) -> Self {
        Self {
            names: record
                .fields()
                .map(|name| String::from_utf8_lossy(name).trim().to_owned())
                .collect(),
        }
    }

    pub(super) fn position(&self, wanted: &str) -> Result<usize, Failure> {
        let mut matches = (0..self.names.len()).filter(|&index| self.names[index] == wanted);
        match (matches.next(), matches.next()) {
            (Some(index), None) => Ok(index),
            (Some(first), Some(second)) => Err(Failure::Data(format!(
                "columns {} and {} are both called {}; rename one",
                first + 1,
                second + 1,
                quoted(wanted)
            ))),
            (None, _) => Err(Failure::Usage(self.unknown(wanted))),
        }
    }

    fn unknown(&self, wanted: &str) -> String {
        let likeness = |name: &&String| {
            strsim::normalized_damerau_levenshtein(
                &quoted(name).to_lowercase(),
                &quoted(wanted).to_lowercase(),
            )
        };
        let nearest = self.names.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
        let listed: Vec<String> = self.names.iter().take(LISTED).map(quoted).collect();
        let more = if self.names.len() > LISTED { ", ..." } else { "" };
        format!(
            "no column is called {}; the nearest is {}. The header has {}{more}",
            quoted(wanted),
            nearest.map(quoted).unwrap_or_default(),
            listed.join(", "),
        )
    }
}
