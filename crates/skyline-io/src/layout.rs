//! How the records of one table are written.

use arrow_schema::SchemaRef;
use skyline_table::{Header, Query, Role};

use crate::feed::Constants;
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
    /// The values of the header's last columns, which the file's folders give and its records lack.
    pub(crate) partition: Vec<String>,
    /// What the query makes of each column.
    pub(crate) uses: Vec<Use>,
}

/// What a query makes of a column. Where it has several uses for one, the greatest counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Use {
    None,
    /// A group, a category, or text for a filter.
    Label,
    Key,
    /// Numbers, dates or durations.
    Value,
}

/// Where a reader finds the query's columns.
#[derive(Clone, Debug, Default)]
pub(crate) struct Columns {
    /// The position of each in the reader's header, or 0 for one of the `constants`.
    pub(crate) positions: Vec<usize>,
    pub(crate) constants: Constants,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Syntax {
    Delimited(u8),
    JsonLines,
    /// A record is one [item](crate::item) for each column.
    Typed(SchemaRef, Vec<Shape>),
}

impl Syntax {
    pub(crate) fn delimiter(&self) -> Option<u8> {
        if let Self::Delimited(byte) = self { Some(*byte) } else { None }
    }
}

impl Layout {
    pub(crate) fn new(name: String, syntax: Syntax, header: Header, header_text: Vec<u8>) -> Self {
        let uses = vec![Use::None; header.names().len()];
        Self { name, syntax, header, header_text, partition: Vec::new(), uses }
    }

    /// This layout with the columns of a partition after its own, and with a query's uses for them.
    pub(crate) fn for_query(&self, partition: &[(String, String)], query: &Query) -> Self {
        let (names, partition): (Vec<_>, Vec<_>) = partition.iter().cloned().unzip();
        let header = Header::new([self.names(), &names].concat());
        let mut uses = vec![Use::None; header.names().len()];
        for (column, (name, role)) in query.names().enumerate() {
            let own = match role {
                _ if query.key_columns().contains(&column) => Use::Key,
                Role::Label => Use::Label,
                _ => Use::Value,
            };
            header.matches(name).iter().for_each(|&at| uses[at] = uses[at].max(own));
        }
        Self { header, partition, uses, ..self.clone() }
    }

    /// The values of the last columns, which the folders in the file's path give.
    pub fn partition(&self) -> &[String] {
        &self.partition
    }

    /// How many of the columns a record holds.
    pub(crate) fn own_width(&self) -> usize {
        self.names().len() - self.partition.len()
    }

    /// The columns.
    pub fn header(&self) -> &Header {
        &self.header
    }

    /// The names of the columns.
    pub fn names(&self) -> &[String] {
        self.header.names()
    }

    /// A string that is equal for two tables if the records of either can be printed with the
    /// other's layout.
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
