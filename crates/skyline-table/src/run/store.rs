//! Keeps the records of the rows that may still be printed.
//!
//! Nearly every row is forgotten soon after it arrives, so copying each record would be wasted.
//! Instead, recent batches are held whole. A *sweep* copies out the few records that are still
//! needed from the oldest batches, and then frees those batches.

use std::collections::VecDeque;

use foldhash::HashMap;
use skyline_core::RowId;

use crate::batch::Batch;
use crate::doubt::Doubt;
use crate::error::Error;
use crate::labels;
use crate::records::Record;

/// A row on the skyline, or another that the query picks.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Member {
    /// The row's arrival number, from 1.
    pub id: RowId,
    /// The number of the row's [place](crate::Place) in its table. It is 0 after a checkpoint is restored.
    pub place: u64,
    /// The row's record.
    pub record: Record,
    /// The row's values, if [`keeps_values`](crate::FrontSettings::keeps_values) was set. They
    /// come in the order of the question's fields: `min`, `max`, `prefer`, and then `near`.
    pub values: Box<[f64]>,
    /// The row's [violation](skyline_core::violation). It is 0 after a checkpoint is restored.
    pub violation: f64,
    /// The key of the row's group, if `keeps_values` was set.
    pub group: Box<[u8]>,
    /// Whether the row is on the exact skyline, whatever the query picks.
    pub is_on_skyline: bool,
    /// The row's rank from 1, if the query picks [layers](crate::Pick::Layers) or the
    /// [top](crate::Pick::Top) rows.
    pub rank: Option<u32>,
}

impl Member {
    /// The fields that name the row's group. There are none unless `keeps_values` was set.
    pub fn group_fields(&self) -> Vec<String> {
        labels::fields(&self.group)
    }

    /// Checks that members have [kept their values](crate::FrontSettings::keeps_values).
    ///
    /// # Errors
    /// They have not.
    pub fn check_values(members: &[Self]) -> Result<(), Error> {
        if members.iter().any(|it| it.values.is_empty()) { Err(Error::NoValues) } else { Ok(()) }
    }

    /// The positions of each set of members that compare by their values: those with one group and one violation.
    pub fn rivals(members: &[Self]) -> impl Iterator<Item = Vec<usize>> {
        let mut sets = HashMap::<_, Vec<usize>>::default();
        for (position, member) in members.iter().enumerate() {
            sets.entry((&member.group, member.violation.to_bits())).or_default().push(position);
        }
        sets.into_values()
    }

    /// Copies some rows, which ascend, out of a batch whose first row has the id `first`.
    pub(super) fn copy(
        batch: &Batch,
        first: RowId,
        rows: &[usize],
        keeps_values: bool,
    ) -> Result<Vec<Self>, Error> {
        let copy = |(&row, record)| {
            let (id, place) = (first + row as u64, batch.place(row).number());
            let mut member =
                Self { id, place, record, violation: batch.violation(row), ..Self::default() };
            if keeps_values {
                // Adding zero turns -0.0 into 0.0.
                member.values = batch.values(row).iter().map(|value| value + 0.0).collect();
                member.group = batch.group(row).into();
            }
            member
        };
        Ok(rows.iter().zip(batch.copy_records(rows)?).map(copy).collect())
    }

    fn size(&self) -> usize {
        size_of::<Self>() + self.record.bytes.len() + 8 * self.values.len() + self.group.len()
    }
}

#[derive(Debug, Default)]
pub(super) struct Store {
    pub(super) keeps_values: bool,
    /// Whether a doubtful record has ever been copied.
    pub(super) has_doubts: bool,
    copies: HashMap<RowId, Member>,
    pub(super) copied_bytes: usize,
    /// The batches that no sweep has freed yet, oldest first, each with the id of its first row.
    recent: VecDeque<(RowId, Batch)>,
    pub(super) recent_rows: usize,
    pub(super) recent_bytes: usize,
}

impl Store {
    pub(super) fn hold(&mut self, first: RowId, mut batch: Batch) {
        batch.strip(self.keeps_values);
        self.recent_rows += batch.len();
        self.recent_bytes += batch.size();
        self.recent.push_back((first, batch));
    }

    pub(super) fn insert(&mut self, row: Member) {
        self.has_doubts |= row.record.doubt.is_some();
        self.copied_bytes += row.size();
        self.copies.insert(row.id, row);
    }

    /// Copies the rows with these ids, which ascend, unless they have been copied already.
    pub(super) fn copy(&mut self, ids: &[RowId]) -> Result<(), Error> {
        let lacking: Vec<RowId> =
            ids.iter().copied().filter(|id| !self.copies.contains_key(id)).collect();
        self.copy_recent(&lacking)?.into_iter().for_each(|copy| self.insert(copy));
        Ok(())
    }

    /// Copies rows out of the recent batches. The ids must ascend.
    fn copy_recent(&self, ids: &[RowId]) -> Result<Vec<Member>, Error> {
        let (mut rest, mut copies) = (ids, Vec::with_capacity(ids.len()));
        while let Some(&next) = rest.first() {
            let (first, batch) = &self.recent[self.recent.partition_point(|it| it.0 <= next) - 1];
            let count = 1 + rest[1..].partition_point(|id| id - first < batch.len() as u64);
            let rows: Vec<usize> = rest[..count].iter().map(|id| (id - first) as usize).collect();
            copies.append(&mut Member::copy(batch, *first, &rows, self.keeps_values)?);
            rest = &rest[count..];
        }
        Ok(copies)
    }

    /// Frees everything but the rows in `needed`, whose ids ascend, and the latest batches that fit
    /// in `spared_bytes`.
    pub(super) fn sweep(&mut self, needed: &[RowId], spared_bytes: usize) -> Result<(), Error> {
        self.copies.retain(|id, _| needed.binary_search(id).is_ok());
        self.copied_bytes = self.copies.values().map(Member::size).sum();
        self.copies.reserve(needed.len() - self.copies.len());
        while let Some((first, oldest)) =
            self.recent.front().filter(|_| self.recent_bytes > spared_bytes)
        {
            let (rows, bytes) = (oldest.len(), oldest.size());
            let [start, end] =
                [*first, first + rows as u64].map(|bound| needed.partition_point(|&id| id < bound));
            self.copy(&needed[start..end])?;
            self.recent.pop_front();
            self.recent_rows -= rows;
            self.recent_bytes -= bytes;
        }
        self.copies.shrink_to(4 * needed.len());
        Ok(())
    }

    /// The doubts of the records that have been copied, by id.
    pub(super) fn doubts(&self) -> Vec<(RowId, Doubt)> {
        let doubt = |row: &Member| Some((row.id, **row.record.doubt.as_ref()?));
        let mut doubts: Vec<_> = self.copies.values().filter_map(doubt).collect();
        doubts.sort_unstable_by_key(|&(id, _)| id);
        doubts
    }

    pub(super) fn set_doubt(&mut self, id: RowId, doubt: Doubt) {
        if let Some(row) = self.copies.get_mut(&id) {
            (row.record.doubt, self.has_doubts) = (Some(Box::new(doubt)), true);
        }
    }

    /// Whether any of some rows, which have been copied, is infeasible.
    pub(super) fn has_infeasible(&self, ids: &[RowId]) -> bool {
        ids.iter().any(|id| self.copies[id].violation > 0.0)
    }

    /// The record of a row that has been copied.
    pub(super) fn record(&self, id: RowId) -> &Record {
        &self.copies[&id].record
    }

    /// Takes the rows with these ids, which ascend, out of the store.
    pub(super) fn take(&mut self, ids: &[RowId]) -> Result<Vec<Member>, Error> {
        let first_recent = self.recent.front().map_or(RowId::MAX, |&(first, _)| first);
        let (older, recent) = ids.split_at(ids.partition_point(|&id| id < first_recent));
        let mut members: Vec<_> = older.iter().filter_map(|id| self.copies.remove(id)).collect();
        members.append(&mut self.copy_recent(recent)?);
        Ok(members)
    }
}
