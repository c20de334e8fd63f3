//! The values of a table's rows, by group, for the indicators that need no records.

use skyline_core::Relation;
use skyline_select::Dataset;

use crate::error::Error;
use crate::intake::Intake;
use crate::labels::{self, Labels};
use crate::remarks::Infeasibility;

/// The values of the rows that a query picks, and perhaps of other live rows that those beat. The rows
/// are in arrival order. [`Front::finish_points`](crate::Front::finish_points) gives them.
#[derive(Clone, Debug)]
pub struct Points {
    pub(crate) relation: Relation,
    pub(crate) values: Vec<f64>,
    /// Each row's violation, or none if the query has no constraints. Only the feasible rows are measured.
    pub(crate) violations: Vec<f64>,
    pub(crate) places: Vec<u64>,
    /// The code of each row's group, and each code's label. They are empty if the query has no groups.
    pub(crate) codes: Vec<u32>,
    pub(crate) labels: Labels,
}

/// One number for a group of rows.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Figure {
    /// The fields that name the group. There are none if the query has no groups.
    pub group: Vec<String>,
    /// The [place](crate::Member::place) of one of the group's rows, or 0 if it has none.
    pub place: u64,
    /// The number.
    pub value: f64,
}

/// The feasible rows of one group.
pub(crate) struct Group<'a> {
    /// The place of the group's first row, feasible or not, or 0 if it has none.
    place: u64,
    pub(crate) label: &'a [u8],
    pub(crate) rows: Dataset<'a>,
    pub(crate) places: &'a [u64],
}

impl Group<'_> {
    pub(crate) fn figure(&self, value: f64) -> Figure {
        Figure { group: labels::fields(self.label), place: self.place, value }
    }
}

impl Points {
    /// Whether there are no feasible rows.
    pub fn is_empty(&self) -> bool {
        !(0..self.places.len()).any(|row| self.is_feasible(row))
    }

    /// The groups that have no feasible row, if there are any.
    pub fn infeasibility(&self) -> Option<Infeasibility> {
        Infeasibility::of(
            self.violations.iter().enumerate().map(|(row, &it)| (self.label(row), it)),
        )
    }

    fn is_feasible(&self, row: usize) -> bool {
        self.violations.get(row).is_none_or(|&violation| violation == 0.0)
    }

    fn label(&self, row: usize) -> &[u8] {
        self.codes.get(row).map_or(&[], |&code| self.labels.get(code as usize))
    }

    fn dataset(&self, rows: &[usize]) -> Result<Dataset<'static>, Error> {
        let width = self.relation.width();
        let values = rows.iter().flat_map(|&row| &self.values[row * width..][..width]);
        Ok(Dataset::from_flat(self.relation.clone(), Vec::from_iter(values.copied()))?)
    }

    /// Visits each group, in the order of their first rows. A query with no groups has one, even with no rows.
    pub(crate) fn each_group(
        &self,
        intake: &Intake,
        mut visit: impl FnMut(Group<'_>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        if intake.query().question.by.is_empty() && self.violations.is_empty() {
            let (rows, places) =
                (Dataset::from_flat(self.relation.clone(), &self.values)?, &self.places);
            return visit(Group {
                place: places.first().copied().unwrap_or(0),
                label: &[],
                rows,
                places,
            });
        }
        let mut firsts = vec![usize::MAX; self.labels.len()];
        (0..self.codes.len()).rev().for_each(|row| firsts[self.codes[row] as usize] = row);
        let mut by_group = Vec::from_iter(0..self.places.len());
        by_group.sort_by_key(|&row| self.codes.get(row).map(|&code| firsts[code as usize]));
        for all in by_group.chunk_by(|&a, &b| self.codes.get(a) == self.codes.get(b)) {
            let feasible = Vec::from_iter(all.iter().copied().filter(|&row| self.is_feasible(row)));
            let places = &Vec::from_iter(feasible.iter().map(|&row| self.places[row]));
            let (place, label) = (self.places[all[0]], self.label(all[0]));
            visit(Group { place, label, rows: self.dataset(&feasible)?, places })?;
        }
        Ok(())
    }

    /// The feasible rows that are on their groups' skylines.
    pub(crate) fn skylines(&self) -> Result<Dataset<'static>, Error> {
        let feasible = Vec::from_iter((0..self.places.len()).filter(|&row| self.is_feasible(row)));
        let codes = Vec::from_iter(feasible.iter().map_while(|&row| self.codes.get(row).copied()));
        let rows = self.dataset(&feasible)?;
        Ok(rows.subset(if codes.is_empty() {
            rows.skyline()
        } else {
            rows.grouped(&codes)?.skyline()
        }))
    }
}
