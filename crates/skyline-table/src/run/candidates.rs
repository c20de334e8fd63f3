//! Rows at rest that a query may pick, a column at a time.

use foldhash::HashSet;
use skyline_core::{Relation, RowId};
use skyline_engine::{Dataset, Depth};
use skyline_select::Constrained;

use super::store::Member;
use crate::batch::Batch;
use crate::error::Error;
use crate::groups::GroupCodes;
use crate::pool::{MANY_ROWS, Pool};
use crate::query::Query;
use crate::remarks::Infeasibility;

/// The rows are in arrival order. A list is empty if the query has no use for it.
#[derive(Debug, Default)]
pub(super) struct Candidates {
    pub(super) ids: Vec<RowId>,
    /// The number of each row's line or row in its table.
    pub(super) places: Vec<u64>,
    pub(super) values: Vec<f64>,
    pub(super) violations: Vec<f64>,
    pub(super) groups: Vec<u32>,
    pub(super) codes: GroupCodes,
    /// Each row's rank in its group, as the last [`reduce`](Self::reduce) found it.
    pub(super) ranks: Vec<u32>,
    /// The ids of the exact skyline, if a choice has changed the ranks.
    pub(super) skyline: Option<Vec<RowId>>,
}

impl Candidates {
    pub(super) fn len(&self) -> usize {
        self.ids.len()
    }

    /// Adds a batch whose first row has the id `first`. With no groups or constraints, it may be `only` some of the rows.
    pub(super) fn add(&mut self, batch: &Batch, first: RowId, only: Option<&[usize]>) {
        if let Some(rows) = only.filter(|rows| rows.len() < batch.len()) {
            self.ids.extend(rows.iter().map(|&row| first + row as u64));
            self.places.extend(rows.iter().map(|&row| batch.place(row).number()));
            return rows.iter().for_each(|&row| self.values.extend_from_slice(batch.values(row)));
        }
        self.ids.extend(first..first + batch.len() as u64);
        match batch.block.as_ref().filter(|_| batch.carried.is_empty()) {
            Some(block) => block.records.extend_places(&batch.rows.records, &mut self.places),
            None => self.places.extend((0..batch.len()).map(|row| batch.place(row).number())),
        }
        if batch.query.has_constraints() {
            (0..batch.len()).for_each(|row| self.values.extend_from_slice(batch.values(row)));
            self.violations.extend((0..batch.len()).map(|row| batch.violation(row)));
        } else {
            self.values.extend_from_slice(&batch.rows.values);
        }
        if !batch.query.question.by.is_empty() {
            self.codes.read(batch, &mut self.groups);
        }
    }

    /// Adds a member, as a row of the first rank.
    pub(super) fn add_member(&mut self, member: &Member, query: &Query) {
        self.violations.extend(query.has_constraints().then_some(member.violation));
        self.ids.push(member.id);
        self.places.push(member.place);
        self.values.extend_from_slice(&member.values);
        self.groups.extend((!member.group.is_empty()).then(|| self.codes.of_label(&member.group)));
        self.ranks.push(1);
    }

    pub(super) fn values_of(&self, position: usize) -> &[f64] {
        let width = self.values.len() / self.len();
        &self.values[position * width..][..width]
    }

    /// Gives a member the values, the violation and the group of the row at a position.
    pub(super) fn describe(&self, position: usize, member: &mut Member) {
        // Adding zero turns -0.0 into 0.0.
        member.values = self.values_of(position).iter().map(|value| value + 0.0).collect();
        member.violation = self.violations.get(position).copied().unwrap_or(0.0);
        member.group = self.label(position).into();
    }

    fn label(&self, position: usize) -> &[u8] {
        self.groups.get(position).map_or(&[], |&code| self.codes.labels.get(code as usize))
    }

    /// The violations of the rows at some positions, or none if the query has no constraints.
    pub(super) fn violations_of(&self, positions: &[usize]) -> Vec<f64> {
        positions.iter().map_while(|&row| self.violations.get(row).copied()).collect()
    }

    pub(super) fn infeasibility(&self) -> Option<Infeasibility> {
        Infeasibility::of(
            self.violations.iter().enumerate().map(|(row, &it)| (self.label(row), it)),
        )
    }

    /// Gives `visit` the positions of each group's rows, in order.
    pub(super) fn each_group(
        &self,
        visit: impl FnMut(&[usize]) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let mut by_group = Vec::from_iter(0..self.len());
        by_group.sort_by_key(|&row| self.groups.get(row));
        by_group.chunk_by(|&a, &b| self.groups.get(a) == self.groups.get(b)).try_for_each(visit)
    }

    /// Keeps only the rows that have a rank among these, of which there is one for each row.
    pub(super) fn keep_ranked(&mut self, ranks: Vec<Option<u32>>) {
        self.ranks.clear();
        self.keep(&Vec::from_iter((0..self.len()).filter(|&row| ranks[row].is_some())));
        self.ranks = ranks.into_iter().flatten().collect();
    }

    /// Keeps only the rows at these positions, which ascend.
    pub(super) fn keep(&mut self, positions: &[usize]) {
        fn keep<T: Copy>(list: &mut Vec<T>, positions: &[usize], rows: usize) {
            let width = list.len() / rows;
            for offset in 0..width {
                for (to, &from) in positions.iter().enumerate() {
                    list[to * width + offset] = list[from * width + offset];
                }
            }
            list.truncate(positions.len() * width);
        }
        let rows = self.len();
        if positions.len() < rows {
            keep(&mut self.ids, positions, rows);
            keep(&mut self.places, positions, rows);
            keep(&mut self.values, positions, rows);
            keep(&mut self.violations, positions, rows);
            keep(&mut self.groups, positions, rows);
            keep(&mut self.ranks, positions, rows);
        }
    }

    /// Keeps only the rows of each group down to `depth`, and finds their ranks.
    pub(super) fn reduce(
        &mut self,
        relation: &Relation,
        depth: Depth,
        pool: &Pool,
    ) -> Result<(), Error> {
        let (rows, codes) = (Dataset::from_flat(relation.clone(), &self.values)?, &self.groups);
        if !self.violations.is_empty() {
            let mut ranks = vec![None; self.len()];
            self.each_group(|group| {
                let (own, violations) =
                    (rows.subset(group.iter().copied()), self.violations_of(group));
                let ranked = pool.ask(own, group.len() >= MANY_ROWS, |own| {
                    Constrained::new(own, &violations).map(|it| it.layers(depth))
                })?;
                ranked.into_iter().for_each(|(row, rank)| ranks[group[row]] = Some(rank));
                Ok(())
            })?;
            self.keep_ranked(ranks);
            return Ok(());
        }
        let (positions, ranks) = pool.ask(rows, self.len() >= MANY_ROWS, |rows| {
            let grouped = (!codes.is_empty()).then(|| rows.grouped(codes)).transpose()?;
            Ok::<_, Error>(match depth {
                Depth::Layers(1) => {
                    let skyline = grouped.map_or_else(|| rows.skyline(), |it| it.skyline());
                    let ranks = vec![1; skyline.len()];
                    (Some(skyline), ranks)
                }
                Depth::Layers(u32::MAX) => {
                    (None, grouped.map_or_else(|| rows.ranks(), |it| it.ranks()))
                }
                _ => {
                    let ranked = grouped.map_or_else(|| rows.layers(depth), |it| it.layers(depth));
                    let (positions, ranks) = ranked.into_iter().unzip();
                    (Some(positions), ranks)
                }
            })
        })?;
        self.ranks.clear();
        positions.iter().for_each(|positions| self.keep(positions));
        self.ranks = ranks;
        Ok(())
    }

    /// Keeps only the first of rows that are equal in their values, violation and group.
    pub(super) fn keep_distinct(&mut self) {
        let bits: Vec<u64> = self.values.iter().map(|value| (value + 0.0).to_bits()).collect();
        let (mut seen, width) = (HashSet::default(), bits.len() / self.len().max(1));
        let is_first = |&row: &usize| {
            let violation = self.violations.get(row).map(|violation| violation.to_bits());
            seen.insert((&bits[row * width..][..width], self.groups.get(row), violation))
        };
        self.keep(&Vec::from_iter((0..self.len()).filter(is_first)));
    }
}
