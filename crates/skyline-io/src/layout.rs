//! How the records of one table are written.

use arrow_schema::SchemaRef;
use skyline_table::Header;

use crate::shape::Shape;

/// A table's columns, and what it takes to find them in its records.
#[derive(Clone, Debug)]
pub struct Layout {
    /// The table's name in errors.
    pub(crate) name: String,
    pub(crate) syntax: Syntax,
    pub(crate) header: Header,
    /// The header line of delimited text as the file has it, or empty if there is none.
    pub(crate) header_text: Vec<u8>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Syntax {
    Delimited(u8),
    JsonLines,
    /// A record is one [item](crate::item) for each column.
    Typed(SchemaRef, Vec<Shape>),
}

impl Layout {
    /// The names of the columns.
    pub fn names(&self) -> &[String] {
        self.header.names()
    }

    /// A string that is equal for two tables if the records of either can be printed with the
    /// other's layout.
    #[doc(hidden)]
    pub fn signature(&self) -> String {
        let mut names: Vec<_> = self.names().iter().collect();
        match &self.syntax {
            Syntax::Delimited(delimiter) => format!("{delimiter} {names:?}"),
            Syntax::Typed(_, shapes) => format!("{shapes:?} {names:?}"),
            Syntax::JsonLines => {
                // The keys of an object have no order.
                names.sort();
                format!("JSON {names:?}")
            }
        }
    }

    /// For each column of the first table, the position of this table's column of that name.
    pub(crate) fn positions_of(&self, first: &Self) -> Vec<Option<usize>> {
        let mut positions = vec![None; first.names().len()];
        let mut is_free = vec![true; self.names().len()];
        // Exact matches are paired first, and then names that differ only in case.
        for exactly in [true, false] {
            for (position, name) in positions.iter_mut().zip(first.names()) {
                let fits = |&own: &usize| is_free[own] && (!exactly || self.names()[own] == *name);
                if position.is_none() {
                    *position = self.header.matches(name).iter().copied().find(fits);
                    position.iter().for_each(|&own| is_free[own] = false);
                }
            }
        }
        positions
    }
}
