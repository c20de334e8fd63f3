//! A question whose parts have been checked against each other, and then against a header.

mod choosing;

use std::collections::BTreeMap;
use std::sync::Arc;

use skyline_core::{Column, PartialOrder, Relation, Window};

use crate::error::Error;
use crate::filter::Filter;
use crate::header::Header;
use crate::numbers::Numbers;
use crate::question::{Length, Missing, Pick, Question};
use crate::target::Target;
use crate::tolerance::Tolerance;

/// A [`Question`] that has been checked. Its columns are still names. It is cheap to clone.
#[derive(Clone, Debug)]
pub struct Query {
    pub(crate) question: Arc<Question>,
    pub(crate) relation: Relation,
    pub(crate) window: Window,
    /// One criterion for each column of the relation.
    pub(crate) criteria: Arc<[Criterion]>,
    /// One criterion for each constraint. In a row's values, the constraints follow the relation's columns.
    pub(crate) constraints: Arc<[Criterion]>,
    /// The columns of the relation that have a tolerance.
    pub(crate) tolerances: Vec<(usize, Tolerance)>,
}

#[derive(Clone, Debug)]
pub(crate) struct Criterion {
    pub(crate) name: String,
    pub(crate) column: Column,
    /// What a near column or a reverse skyline measures from.
    pub(crate) target: Option<Target>,
}

impl Criterion {
    fn agrees_with(&self, other: &Self) -> bool {
        (&self.column, self.target) == (&other.column, other.target)
    }
}

/// What a query takes from one of its columns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Role {
    /// Numbers or dates to compare.
    Value,
    /// The name of a category or a group, a key, or text for a filter.
    Label,
    /// A time or an expiry.
    Time,
    /// Numbers, dates or durations for a filter, which may be written as text.
    Filtered,
}

impl Query {
    /// Checks a question.
    ///
    /// # Errors
    /// The question names no column to compare by, or contradicts itself.
    pub fn new(question: Question) -> Result<Self, Error> {
        let criteria = criteria(&question)?;
        let (relation, window) = (relation(&criteria, &question)?, window(&question)?);
        let (constraints, criteria) = (constraints(&question)?.into(), criteria.into());
        let (question, tolerances) = (question.into(), Vec::new());
        let mut query = Self { question, relation, window, criteria, constraints, tolerances };
        query.tolerances = query.by_column(&query.question.tolerance)?;
        query.check_choice().map(|()| query)
    }

    /// The criterion of each of a row's values.
    pub(crate) fn of_values(&self) -> impl Iterator<Item = &Criterion> {
        self.criteria.iter().chain(&*self.constraints)
    }

    /// How many values a row has.
    #[inline]
    pub(crate) fn width(&self) -> usize {
        self.criteria.len() + self.constraints.len()
    }

    pub(crate) fn has_constraints(&self) -> bool {
        !self.constraints.is_empty()
    }

    /// The position in the relation of a column that rows are compared by.
    ///
    /// # Errors
    /// No compared column has that name.
    pub fn compared_column(&self, name: &str) -> Result<usize, Error> {
        let compared = Header::new(self.criteria.iter().map(|it| it.name.clone()).collect());
        let missing =
            || Error::NotCompared { name: name.into(), columns: compared.names().to_vec() };
        compared.matches(name).first().copied().ok_or_else(missing)
    }

    /// Replaces the column name of each setting by its position in the relation, and sorts the
    /// settings by position.
    pub(crate) fn by_column<T: Copy>(
        &self,
        named: &[(String, T)],
    ) -> Result<Vec<(usize, T)>, Error> {
        let mut placed = BTreeMap::new();
        for (name, setting) in named {
            if placed.insert(self.compared_column(name)?, *setting).is_some() {
                return Err(Error::NamedTwice { column: name.clone() });
            }
        }
        Ok(placed.into_iter().collect())
    }

    /// Checks that the columns have distances, as far as the query shows. `wanted` names what needs them.
    pub(crate) fn check_measurable(&self, wanted: &'static str) -> Result<(), Error> {
        match self.criteria.iter().position(|it| matches!(it.column, Column::Order(_))) {
            _ if self.relation.reverse_point().is_some() => Err(Error::ChoiceInReverse),
            Some(column) => Err(self.not_numbers(column, wanted, "categories")),
            None => Ok(()),
        }
    }

    /// Measures some rows' values from the origins of `own`, in place of those of `others`. Each row has
    /// `width` values, so it may lack the constraints, whose origin is always zero.
    pub(crate) fn rebase(
        &self,
        own: &mut [Numbers],
        others: &[Numbers],
        (values, width): (&mut [f64], usize),
    ) -> Result<(), Error> {
        for (column, ((own, other), criterion)) in
            own.iter_mut().zip(others).zip(self.of_values()).enumerate()
        {
            if let Err(problem) = own.rebase(other, values.iter_mut().skip(column).step_by(width)) {
                let column = criterion.name.clone();
                return Err(Error::UnlikeTables { column, problem: problem.into() });
            }
        }
        Ok(())
    }

    pub(crate) fn not_numbers(
        &self,
        column: usize,
        wanted: &'static str,
        found: &'static str,
    ) -> Error {
        Error::NotNumbers { column: self.criteria[column].name.clone(), wanted, found }
    }

    /// Whether the query asks why a row is beaten.
    pub(crate) fn seeks(&self) -> bool {
        matches!(self.question.pick, Pick::Why(_) | Pick::WhyAt(_))
    }

    /// The filter of [`Pick::Why`].
    pub(crate) fn sought(&self) -> Option<&Filter> {
        if let Pick::Why(filter) = &self.question.pick { Some(filter) } else { None }
    }

    /// The question that this query was made from.
    pub fn question(&self) -> &Question {
        &self.question
    }

    /// The dominance relation, which says who beats whom. Its columns come first in
    /// [`Self::names`].
    pub fn relation(&self) -> &Relation {
        &self.relation
    }

    /// The window, which says which rows are live. Times are in nanoseconds.
    pub fn window(&self) -> Window {
        self.window
    }

    /// Every column that the query reads, in this order: the relation's columns, the constraints, the groups, the
    /// time, the expiry, the key, one for each filter and one for [`Pick::Why`].
    pub fn names(&self) -> impl Iterator<Item = (&str, Role)> {
        let compared = self.of_values().map(|Criterion { name, column, .. }| {
            (name, if matches!(column, Column::Order(_)) { Role::Label } else { Role::Value })
        });
        let Question { by, time, until, key, filters, .. } = self.question();
        compared
            .chain(by.iter().map(|name| (name, Role::Label)))
            .chain(time.iter().chain(until).map(|name| (name, Role::Time)))
            .chain(key.iter().map(|name| (name, Role::Label)))
            .map(|(name, role)| (name.as_str(), role))
            .chain(filters.iter().chain(self.sought()).map(|filter| {
                (filter.column(), if filter.is_of_text() { Role::Label } else { Role::Filtered })
            }))
    }

    /// Adapts the query to a header, in which two spellings such as `cut` and `Cut` may name one
    /// column. The preferences for that column are then merged, as they are under one spelling.
    ///
    /// # Errors
    /// The table lacks a column, or the spellings disagree on what is better.
    pub fn resolve(&self, header: &Header) -> Result<Self, Error> {
        let mut question = self.question().clone();
        for (first, later) in self.clashes(&self.positions(header)?) {
            let chains = question.prefer.iter_mut().filter(|(name, _)| *name == later.name);
            chains.for_each(|(name, _)| name.clone_from(&first.name));
        }
        let query = if question == *self.question { self.clone() } else { Self::new(question)? };
        query.locate(header).map(|_| query)
    }

    /// The position in a table of each of [`Self::names`].
    pub(crate) fn locate(&self, header: &Header) -> Result<Vec<usize>, Error> {
        let positions = self.positions(header)?;
        for filter in &self.question.filters {
            let (column, Some(value)) = (filter.column(), filter.bare_text()) else { continue };
            if !header.matches(value).is_empty() && header.matches(value) != header.matches(column)
            {
                return Err(Error::FilterOfColumns { column: column.into(), value: value.into() });
            }
        }
        match self.clashes(&positions).first() {
            Some((first, _)) => Err(Error::Conflict { column: first.name.clone() }),
            None => Ok(positions),
        }
    }

    fn positions(&self, header: &Header) -> Result<Vec<usize>, Error> {
        self.names().map(|(name, _)| header.position(name)).collect()
    }

    /// Pairs `(first, later)` of criteria that name the same column of the table but disagree.
    /// `first` is the earliest criterion for that column.
    fn clashes(&self, positions: &[usize]) -> Vec<(&Criterion, &Criterion)> {
        let mut firsts = BTreeMap::new();
        let pairs = self.criteria.iter().zip(positions);
        pairs
            .map(|(criterion, position)| (*firsts.entry(position).or_insert(criterion), criterion))
            .filter(|(first, later)| !first.agrees_with(later))
            .collect()
    }

    /// The columns of [`Self::names`] that name a group.
    pub(crate) fn group_columns(&self) -> std::ops::Range<usize> {
        self.width()..self.width() + self.question.by.len()
    }

    /// The column of [`Self::names`] that holds the time. The expiry column, if any, follows it.
    pub(crate) fn time_column(&self) -> Option<usize> {
        self.question.time.as_ref().map(|_| self.group_columns().end)
    }

    /// The columns of [`Self::names`] that make a key. The filters' columns follow them.
    pub fn key_columns(&self) -> std::ops::Range<usize> {
        let Question { time, until, key, .. } = self.question();
        let start = self.group_columns().end + time.iter().chain(until).count();
        start..start + key.len()
    }

    /// Whether the query has a filter or a key, so that a record may be a
    /// [`Withdrawal`](crate::Withdrawal).
    pub fn has_withdrawals(&self) -> bool {
        !(self.question.filters.is_empty() && self.question.key.is_empty())
    }
}

fn criteria(question: &Question) -> Result<Vec<Criterion>, Error> {
    let min = question.min.iter().map(|name| (name.clone(), Column::Min));
    let max = question.max.iter().map(|name| (name.clone(), Column::Max));
    let plain = min.chain(max).chain(orders(question)?);
    let plain = plain.map(|(name, column)| Criterion { name, column, target: None });
    let measured = question.near.iter().chain(&question.reverse).map(|(name, target)| Criterion {
        name: name.clone(),
        column: Column::Near(target.origin()),
        target: Some(*target),
    });
    let mut criteria: Vec<Criterion> = Vec::new();
    for criterion in plain.chain(measured) {
        match criteria.iter().find(|earlier| earlier.name == criterion.name) {
            None => criteria.push(criterion),
            Some(earlier) if earlier.agrees_with(&criterion) => {}
            Some(_) => return Err(Error::Conflict { column: criterion.name }),
        }
    }
    if criteria.is_empty() { Err(Error::NoCriteria) } else { Ok(criteria) }
}

fn constraints(question: &Question) -> Result<Vec<Criterion>, Error> {
    let names = &question.violation;
    if !names.is_empty() && !question.reverse.is_empty() {
        return Err(Error::ChoiceInReverse);
    }
    let distinct = names.iter().enumerate().filter(|&(at, name)| !names[..at].contains(name));
    // A constraint is measured from zero, as a distance from a target is.
    let criterion = |(_, name): (_, &String)| Criterion {
        name: name.clone(),
        column: Column::Min,
        target: Target::of_number(0.0),
    };
    Ok(distinct.map(criterion).collect())
}

/// One order for each column that has preferences, from all its chains.
fn orders(question: &Question) -> Result<Vec<(String, Column)>, Error> {
    let mut chains: BTreeMap<&String, Vec<&Vec<String>>> = BTreeMap::new();
    for (name, chain) in &question.prefer {
        chains.entry(name).or_default().push(chain);
    }
    let order = |(name, chains): (&String, _)| match PartialOrder::from_chains(chains) {
        Ok(order) => Ok((name.clone(), Column::Order(order))),
        Err(cause) => Err(Error::Preferences { column: name.clone(), cause }),
    };
    chains.into_iter().map(order).collect()
}

fn relation(criteria: &[Criterion], question: &Question) -> Result<Relation, Error> {
    let Question { min, max, prefer, near, reverse, missing, .. } = question;
    if reverse.is_empty() {
        Ok(Relation::pareto(criteria.iter().map(|criterion| criterion.column.clone())))
    } else if min.len() + max.len() + prefer.len() + near.len() > 0 {
        Err(Error::ReverseWithOthers)
    } else if *missing == Missing::Worst {
        Err(Error::WorstInReverse)
    } else {
        Ok(Relation::reverse(criteria.iter().filter_map(|it| it.target.map(Target::origin))))
    }
}

fn window(question: &Question) -> Result<Window, Error> {
    let window = match (question.window, &question.until) {
        (Some(_), Some(_)) => return Err(Error::WindowWithExpiry),
        (Some(Length::Rows(rows)), None) if question.per_group && !question.by.is_empty() => {
            Window::CountPerGroup(rows)
        }
        _ if question.per_group => return Err(Error::PerGroupWithoutCount),
        (Some(Length::Rows(rows)), None) => Window::Count(rows),
        (Some(Length::Nanoseconds(length)), None) => Window::Time(length),
        (None, Some(_)) => Window::PerRow,
        (None, None) => Window::Unbounded,
    };
    let needs_time = window.is_timed() || question.lateness > 0;
    if needs_time && question.time.is_none() { Err(Error::NoTime) } else { Ok(window) }
}
