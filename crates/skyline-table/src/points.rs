//! The values of a table's rows, by group, for the indicators that need no records.

use skyline_core::Relation;
use skyline_select::Dataset;

use crate::error::Error;
use crate::intake::Intake;
use crate::labels::{self, Labels};

/// The values of the rows that a query picks, and perhaps of other live rows that those beat. The rows
/// are in arrival order. [`Front::finish_points`](crate::Front::finish_points) gives them.
#[derive(Clone, Debug)]
pub struct Points {
    pub(crate) relation: Relation,
    pub(crate) values: Vec<f64>,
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

/// The rows of one group.
pub(crate) struct Group<'a> {
    pub(crate) label: &'a [u8],
    pub(crate) rows: Dataset<'a>,
    pub(crate) places: &'a [u64],
}

impl Group<'_> {
    pub(crate) fn figure(&self, value: f64) -> Figure {
        Figure {
            group: labels::fields(self.label),
            place: self.places.first().copied().unwrap_or(0),
            value,
        }
    }
}

impl Points {
    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.places.is_empty()
    }

    /// Visits each group, in the order of their first rows. A query with no groups has one, even with no rows.
    pub(crate) fn each_group(
        &self,
        intake: &Intake,
        mut visit: impl FnMut(Group<'_>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let dataset = |values| Dataset::from_flat(self.relation.clone(), values);
        if intake.query().question.by.is_empty() {
            return visit(Group {
                label: &[],
                rows: dataset(&self.values[..])?,
                places: &self.places,
            });
        }
        let mut firsts = vec![usize::MAX; self.labels.len()];
        (0..self.codes.len()).rev().for_each(|row| firsts[self.codes[row] as usize] = row);
        let (mut by_group, width) = (Vec::from_iter(0..self.codes.len()), self.relation.width());
        by_group.sort_by_key(|&row| firsts[self.codes[row] as usize]);
        for rows in by_group.chunk_by(|&a, &b| self.codes[a] == self.codes[b]) {
            let values = Vec::from_iter(
                rows.iter().flat_map(|&row| &self.values[row * width..][..width]).copied(),
            );
            let places = Vec::from_iter(rows.iter().map(|&row| self.places[row]));
            let label = self.labels.get(self.codes[rows[0]] as usize);
            visit(Group {
                label,
                rows: Dataset::from_flat(self.relation.clone(), values)?,
                places: &places,
            })?;
        }
        Ok(())
    }

    /// The rows that are on their groups' skylines.
    pub(crate) fn skylines(&self) -> Result<Dataset<'static>, Error> {
        let rows = Dataset::from_flat(self.relation.clone(), &self.values)?;
        let positions = if self.codes.is_empty() {
            rows.skyline()
        } else {
            rows.grouped(&self.codes)?.skyline()
        };
        Ok(rows.subset(positions))
    }
}
