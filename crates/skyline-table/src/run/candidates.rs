//! Rows at rest that a query may pick, a column at a time.

use foldhash::HashSet;
use skyline_core::{Relation, RowId};
use skyline_engine::{Dataset, Depth};

use super::pool::Pool;
use super::store::Member;
use crate::batch::Batch;
use crate::error::Error;
use crate::groups::GroupCodes;

/// From this many rows on, a search is worth more than one thread.
pub(super) const MANY_ROWS: usize = 20_000;

/// The rows are in arrival order. A list is empty if the query has no use for it.
#[derive(Debug, Default)]
pub(super) struct Candidates {
    pub(super) ids: Vec<RowId>,
    /// The number of each row's line or row in its table.
    pub(super) places: Vec<u64>,
    pub(super) values: Vec<f64>,
    pub(super) groups: Vec<u32>,
    pub(super) codes: GroupCodes,
    /// Each row's rank in its group, as the last [`reduce`](Self::reduce) found it.
    pub(super) ranks: Vec<u32>,
}

impl Candidates {
    pub(super) fn len(&self) -> usize {
        self.ids.len()
    }

    /// Adds a batch whose first row has the id `first`. With no groups, it may be `only` some of the rows.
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
        self.values.extend_from_slice(&batch.rows.values);
        if !batch.query.question.by.is_empty() {
            self.codes.read(batch, &mut self.groups);
        }
    }

    /// Adds a member, as a row of the first rank.
    pub(super) fn add_member(&mut self, member: &Member) {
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

    /// Gives a member the values and the group of the row at a position.
    pub(super) fn describe(&self, position: usize, member: &mut Member) {
        // Adding zero turns -0.0 into 0.0.
        member.values = self.values_of(position).iter().map(|value| value + 0.0).collect();
        let label = self.groups.get(position).map(|&code| self.codes.labels.get(code as usize));
        member.group = label.unwrap_or_default().into();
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

    /// Keeps only the first of rows that are equal in their values and group.
    pub(super) fn keep_distinct(&mut self) {
        let bits: Vec<u64> = self.values.iter().map(|value| (value + 0.0).to_bits()).collect();
        let (mut seen, width) = (HashSet::default(), bits.len() / self.len().max(1));
        let is_first =
            |&row: &usize| seen.insert((&bits[row * width..][..width], self.groups.get(row)));
        self.keep(&Vec::from_iter((0..self.len()).filter(is_first)));
    }
}
