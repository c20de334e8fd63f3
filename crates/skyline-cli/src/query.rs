//! The flags, checked against each other.

use skyline_catalog::Listing;
use skyline_core::{Column, Relation, SkylineOf, Window};

use crate::failure::{Failure, quoted};
use crate::flags::{Length, Missing, QueryFlags, TimeFlags};
use crate::input::time::Unit;

/// A whole query. Its columns are still names, since no header has been read.
#[derive(Clone, Debug)]
pub struct Query {
    /// Who beats whom.
    pub relation: Relation,
    /// Which rows are live. Times are in nanoseconds.
    pub window: Window,
    /// One for each column of the relation.
    pub(crate) criteria: Vec<Criterion>,
    pub(crate) by: Vec<String>,
    pub(crate) missing: Missing,
    pub(crate) time: Option<String>,
    pub(crate) until: Option<String>,
    pub(crate) unit: Option<Unit>,
}

#[derive(Clone, Debug)]
pub(crate) struct Criterion {
    pub(crate) name: String,
    pub(crate) column: Column,
}

impl Query {
    /// Checks the flags.
    ///
    /// # Errors
    /// They name no column, or contradict each other.
    pub fn new(
        query: &QueryFlags,
        length: Option<Length>,
        time: &TimeFlags,
    ) -> Result<Self, Failure> {
        let criteria = criteria(query)?;
        Ok(Self {
            relation: Relation::pareto(criteria.iter().map(|criterion| criterion.column.clone())),
            window: window(length, time)?,
            criteria,
            by: query.by.concat(),
            missing: query.missing,
            time: time.time.clone(),
            until: time.until.clone(),
            unit: time.time_unit,
        })
    }

    /// The names of the relation's columns.
    pub fn columns(&self) -> impl Iterator<Item = &str> {
        self.criteria.iter().map(|criterion| &*criterion.name)
    }

    pub(crate) fn start<T>(&self, algorithm: Option<Listing>) -> Result<SkylineOf<T>, Failure> {
        let fastest = || skyline_catalog::fastest_for(&self.relation, self.window);
        SkylineOf::new(algorithm.unwrap_or_else(fastest), self.relation.clone(), self.window)
            .map_err(|error| Failure::Usage(error.to_string()))
    }
}

fn criteria(flags: &QueryFlags) -> Result<Vec<Criterion>, Failure> {
    let mut criteria: Vec<Criterion> = Vec::new();
    for (lists, column) in [(&flags.min, Column::Min), (&flags.max, Column::Max)] {
        for name in lists.concat() {
            match criteria.iter().find(|earlier| earlier.name == name) {
                None => criteria.push(Criterion { name, column: column.clone() }),
                Some(earlier) if earlier.column == column => {}
                Some(_) => {
                    let name = quoted(name);
                    return Err(Failure::Usage(format!(
                        "the flags disagree on what is better in column {name}; name it only once"
                    )));
                }
            }
        }
    }
    if criteria.is_empty() {
        let message = "no column to compare rows by; name at least one with --min or --max";
        return Err(Failure::Usage(message.into()));
    }
    Ok(criteria)
}

fn window(length: Option<Length>, flags: &TimeFlags) -> Result<Window, Failure> {
    match length {
        Some(Length::Rows(rows)) => Ok(Window::Count(rows)),
        Some(Length::Nanoseconds(length)) if flags.time.is_some() => Ok(Window::Time(length)),
        Some(Length::Nanoseconds(_)) => Err(Failure::Usage(
            "a --window that measures time needs --time, to name the column with each row's time"
                .into(),
        )),
        None if flags.until.is_some() => Ok(Window::PerRow),
        None => Ok(Window::Unbounded),
    }
}
