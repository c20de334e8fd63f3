//! The flags, checked against each other.

use std::collections::BTreeMap;

use skyline_core::{Column, PartialOrder, Relation, Window};

use crate::failure::{Failure, quoted};
use crate::flags::{FormatFlags, Late, Length, List, Missing, QueryFlags, TimeFlags};
use crate::input::time::Unit;
use crate::input::{Cell, Marked, read_pairs};
use crate::output::Format;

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
    /// In nanoseconds.
    pub(crate) lateness: u64,
    pub(crate) late: Late,
    pub(crate) format: FormatFlags,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Criterion {
    pub(crate) name: String,
    pub(crate) column: Column,
    /// What `--near` or `--reverse` measures from.
    pub(crate) target: Option<Marked>,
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
        format: &FormatFlags,
    ) -> Result<Self, Failure> {
        let criteria = criteria(query)?;
        Ok(Self {
            relation: relation(&criteria, query)?,
            window: window(length, time)?,
            criteria,
            by: query.by.concat(),
            missing: query.missing,
            time: time.time.clone(),
            until: time.until.clone(),
            unit: time.time_unit,
            lateness: time.lateness.unwrap_or(0),
            late: time.late,
            format: format.clone(),
        })
    }

    /// The names of the relation's columns.
    pub fn columns(&self) -> impl Iterator<Item = &str> {
        self.criteria.iter().map(|criterion| &*criterion.name)
    }

    /// Every column that it needs.
    pub(crate) fn names(&self) -> Vec<&str> {
        self.columns()
            .chain(self.by.iter().chain(&self.time).chain(&self.until).map(String::as_str))
            .collect()
    }

    /// All that decides the output, beyond the relation and the window. It is part of the
    /// checkpoint format. Whether bad rows are errors or are left out may change between runs, since
    /// that is the way on after such an error.
    pub(crate) fn fingerprint(&self, output: Format) -> Vec<u8> {
        let criteria: Vec<_> =
            self.criteria.iter().map(|criterion| (&criterion.name, criterion.target)).collect();
        let FormatFlags { delimiter, decimal, date_order, encoding } = self.format;
        let times = (&self.time, &self.until, self.unit, self.lateness);
        let input = (delimiter, decimal, date_order, encoding.map(|encoding| encoding.name()));
        postcard::to_allocvec(&(
            criteria,
            &self.by,
            self.missing == Missing::Worst,
            times,
            input,
            output,
        ))
        .expect("a vector has room")
    }
}

fn criteria(flags: &QueryFlags) -> Result<Vec<Criterion>, Failure> {
    let mut criteria: Vec<Criterion> = Vec::new();
    let named = |lists: &[List], column: Column| {
        lists.concat().into_iter().map(move |name| (name, column.clone()))
    };
    let plain =
        named(&flags.min, Column::Min).chain(named(&flags.max, Column::Max)).chain(orders(flags)?);
    let measured =
        flags.near.iter().chain(&flags.reverse).flatten().map(|(name, target)| Criterion {
            name: name.clone(),
            column: Column::Near(origin(*target)),
            target: Some(*target),
        });
    for criterion in
        plain.map(|(name, column)| Criterion { name, column, target: None }).chain(measured)
    {
        match criteria.iter().find(|earlier| earlier.name == criterion.name) {
            None => criteria.push(criterion),
            Some(earlier) if *earlier == criterion => {}
            Some(_) => {
                let name = quoted(criterion.name);
                return Err(Failure::Usage(format!(
                    "the flags disagree on what is better in column {name}; name it only once"
                )));
            }
        }
    }
    if criteria.is_empty() {
        let message = "no column to compare rows by; name at least one with --min, --max, --prefer, --near or --reverse";
        return Err(Failure::Usage(message.into()));
    }
    Ok(criteria)
}

/// Dates and big integers are read as their distance from the target, which is then zero.
fn origin((target, _): Marked) -> f64 {
    if let Cell::Number(number) = target { number } else { 0.0 }
}

fn relation(criteria: &[Criterion], flags: &QueryFlags) -> Result<Relation, Failure> {
    if flags.reverse.is_empty() {
        Ok(Relation::pareto(criteria.iter().map(|criterion| criterion.column.clone())))
    } else if flags.missing == Missing::Worst {
        Err(Failure::Usage("no value is worst in a reverse skyline; use --missing skip".into()))
    } else {
        Ok(Relation::reverse(criteria.iter().filter_map(|criterion| criterion.target.map(origin))))
    }
}

/// One order for each column that has preferences, from all its chains and files.
fn orders(flags: &QueryFlags) -> Result<Vec<(String, Column)>, Failure> {
    let mut chains: BTreeMap<&String, Vec<List>> = BTreeMap::new();
    for (name, chain) in &flags.prefer {
        chains.entry(name).or_default().push(chain.clone());
    }
    for (name, path) in &flags.prefer_file {
        chains.entry(name).or_default().extend(read_pairs(path.as_ref())?);
    }
    let order = |(name, chains): (&String, _)| match PartialOrder::from_chains(chains) {
        Ok(order) => Ok((name.clone(), Column::Order(order))),
        Err(error) => Err(Failure::Usage(format!("column {}: {error}", quoted(name)))),
    };
    chains.into_iter().map(order).collect()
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
