//! Finds names as people type them: exactly if possible, and else whatever their case and spaces.

use std::collections::HashMap;

use crate::failure::{Failure, quoted};

/// An error lists at most this many of the file's columns.
const LISTED: usize = 12;

/// The columns of a file, or the categories of one.
#[derive(Clone, Debug)]
pub(crate) struct Header {
    pub(crate) names: Vec<String>,
    exact: HashMap<String, Vec<usize>>,
    folded: HashMap<String, Vec<usize>>,
}

fn fold(name: &str) -> String {
    name.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase()
}

impl Header {
    pub(crate) fn new(names: Vec<String>) -> Self {
        let (mut exact, mut folded) = (HashMap::<_, Vec<_>>::new(), HashMap::<_, Vec<_>>::new());
        for (index, name) in names.iter().enumerate() {
            exact.entry(name.clone()).or_default().push(index);
            folded.entry(fold(name)).or_default().push(index);
        }
        Self { names, exact, folded }
    }

    pub(super) fn exact_matches(&self, wanted: &str) -> &[usize] {
        self.exact.get(wanted).map_or(&[], Vec::as_slice)
    }

    pub(crate) fn matches(&self, wanted: &str) -> &[usize] {
        self.exact.get(wanted).or_else(|| self.folded.get(&fold(wanted))).map_or(&[], Vec::as_slice)
    }

    pub(super) fn position(&self, wanted: &str) -> Result<usize, Failure> {
        match *self.matches(wanted) {
            [index] => Ok(index),
            [first, second, ..] => Err(Failure::Data(format!(
                "columns {} and {} are both called {}; rename one",
                first + 1,
                second + 1,
                quoted(wanted)
            ))),
            [] => {
                let listed: Vec<String> = self.names.iter().take(LISTED).map(quoted).collect();
                let more = if self.names.len() > LISTED { ", ..." } else { "" };
                let (nearest, wanted) = (quoted(self.nearest(wanted).0), quoted(wanted));
                Err(Failure::Usage(format!(
                    "no column is called {wanted}; the nearest is {nearest}. The header has {}{more}",
                    listed.join(", ")
                )))
            }
        }
    }

    /// With how alike they are, from 0 to 1.
    pub(super) fn nearest(&self, wanted: &str) -> (&str, f64) {
        let start = |name: &str| fold(&name[..name.floor_char_boundary(64)]);
        let likeness = self.names.iter().map(|name| {
            (&**name, strsim::normalized_damerau_levenshtein(&start(name), &start(wanted)))
        });
        likeness.rev().max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default()
    }
}
