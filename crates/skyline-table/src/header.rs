//! Finds names as people type them: by an exact match, or else ignoring case and spaces.

use foldhash::HashMap;
use skyline_core::{fold_name, nearest_name};

use crate::error::Error;

/// The names of a table's columns, or of one column's categories.
#[derive(Clone, Debug, Default)]
pub struct Header {
    names: Vec<String>,
    exact: HashMap<Box<[u8]>, Vec<usize>>,
    folded: HashMap<String, Vec<usize>>,
}

impl Header {
    /// Indexes a list of names. A repeated name is an error only for a query that uses it.
    pub fn new(names: Vec<String>) -> Self {
        let mut header = Self::default();
        for (index, name) in names.iter().enumerate() {
            header.exact.entry(name.as_bytes().into()).or_default().push(index);
            header.folded.entry(fold_name(name)).or_default().push(index);
        }
        Self { names, ..header }
    }

    /// The names, in order.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    #[inline]
    pub(crate) fn exact_matches(&self, wanted: &[u8]) -> &[usize] {
        self.exact.get(wanted).map_or(&[], Vec::as_slice)
    }

    /// The positions of the names that equal `wanted` or, if none does, that differ from it only in
    /// case and spaces.
    pub fn matches(&self, wanted: &str) -> &[usize] {
        match self.exact_matches(wanted.as_bytes()) {
            [] => self.folded.get(&fold_name(wanted)).map_or(&[], Vec::as_slice),
            exact => exact,
        }
    }

    /// The position of the one name that [matches](Self::matches).
    ///
    /// # Errors
    /// No name matches, or several do.
    pub fn position(&self, wanted: &str) -> Result<usize, Error> {
        match *self.matches(wanted) {
            [index] => Ok(index),
            [first, second, ..] => {
                Err(Error::TwoColumns { name: wanted.into(), positions: [first, second] })
            }
            [] => Err(Error::NoSuchColumn {
                name: wanted.into(),
                nearest: nearest_name(wanted, &self.names).0.into(),
                columns: self.names.clone(),
            }),
        }
    }
}
