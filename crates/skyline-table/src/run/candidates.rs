//! The static skyline of more rows than fit in memory.
//!
//! With no window, a beaten row never returns. So new rows are appended to the skyline so far, and
//! from time to time one static search reduces them all to the next skyline. The same holds for the
//! first few ranks, since a row's rank can only grow.

use foldhash::HashMap;
use skyline_core::{Relation, RowId};
use skyline_engine::{Dataset, Depth};

use super::pool::Pool;
use super::store::{Member, Store};
use crate::batch::Batch;
use crate::error::Error;

/// Each search goes over the skyline so far again, and a member costs as much as about ten new
/// rows. So a search waits until the new rows take this many times the skyline's bytes, within the
/// bounds of `RECENT_BYTES`.
const GROWTH: usize = 64;
const RECENT_BYTES: (usize, usize) = (8 << 20, 192 << 20);

/// Replaces `RECENT_BYTES` for a query with groups. The upper bound is lower because groups have
/// small skylines, which cost less to search again however many there are.
const RECENT_BYTES_OF_GROUPS: (usize, usize) = (8 << 20, 64 << 20);

/// A search uses several threads from this many members on. A smaller skyline is found faster than
/// its rows are read, so threads are better spent on reading.
const LARGE_SKYLINE: usize = 2000;

#[derive(Debug)]
pub(super) struct Candidates {
    relation: Relation,
    store: Store,
    /// The skyline so far. The rows that have arrived since follow it in `values` and `groups`.
    members: Vec<RowId>,
    values: Vec<f64>,
    groups: Vec<usize>,
    group_numbers: HashMap<Box<[u8]>, usize>,
    arrivals: u64,
    /// The ranks that are kept. 1 is the skyline.
    depth: Depth,
    pool: Pool,
}

impl Candidates {
    pub(super) fn new(relation: Relation, store: Store, depth: Depth, threads: usize) -> Self {
        let (members, values, groups, group_numbers) = Default::default();
        let pool = Pool::new(threads);
        Self { relation, store, members, values, groups, group_numbers, arrivals: 0, depth, pool }
    }

    pub(super) fn push(&mut self, batch: Batch) -> Result<(), Error> {
        if batch.is_empty() {
            return Ok(());
        }
        self.values.extend_from_slice(&batch.rows.values);
        for key in (0..batch.rows.groups.len()).map(|row| batch.group(row)) {
            let next = self.group_numbers.len();
            self.groups.push(match self.group_numbers.get(key) {
                Some(&number) => number,
                None => *self.group_numbers.entry(key.into()).or_insert(next),
            });
        }
        let first = self.arrivals + 1;
        self.arrivals += batch.len() as u64;
        self.store.hold(first, batch);

        // However large the skyline is, it is not searched again until the new rows take more bytes
        // than it does.
        let kept = self.store.copied_bytes;
        let (least, most) =
            if self.groups.is_empty() { RECENT_BYTES } else { RECENT_BYTES_OF_GROUPS };
        if self.store.recent_bytes > kept.saturating_mul(GROWTH).clamp(least, most).max(kept) {
            self.reduce()?;
            self.store.sweep(&self.members, 0)?;
        }
        Ok(())
    }

    /// Returns the rows down to `depth`, and perhaps some deeper ones. With no more rows to come,
    /// `depth` may be less than the depth that was kept so far.
    pub(super) fn finish(mut self, depth: Depth) -> Result<Vec<Member>, Error> {
        self.depth = depth;
        if self.store.recent_rows > 0 {
            self.reduce()?;
        }
        self.store.take(&self.members)
    }

    fn reduce(&mut self) -> Result<(), Error> {
        let winners =
            if self.groups.is_empty() { self.search(&self.values)? } else { self.search_groups()? };

        let (width, last_before) =
            (self.relation.width(), self.arrivals - self.store.recent_rows as u64);
        let id = |&position: &usize| match position.checked_sub(self.members.len()) {
            Some(recent) => last_before + 1 + recent as u64,
            None => self.members[position],
        };
        self.members = winners.iter().map(id).collect();
        for (to, &from) in winners.iter().enumerate() {
            self.values.copy_within(from * width..(from + 1) * width, to * width);
            if let Some(&group) = self.groups.get(from) {
                self.groups[to] = group;
            }
        }
        self.values.truncate(winners.len() * width);
        self.groups.truncate(winners.len());
        Ok(())
    }

    fn search(&self, rows: &[f64]) -> Result<Vec<usize>, Error> {
        let (relation, depth) = (self.relation.clone(), self.depth);
        let count = rows.len() / relation.width();
        let is_large = count.min(self.members.len()) >= LARGE_SKYLINE;
        Ok(match depth {
            Depth::Layers(1) => match self.pool.start_if(is_large) {
                Some(pool) => pool.install(|| skyline_engine::par_skyline(relation, rows))?,
                None => skyline_engine::skyline(relation, rows)?,
            },
            Depth::Layers(u32::MAX) => (0..count).collect(),
            _ => {
                let ranked = self
                    .pool
                    .ask(Dataset::from_flat(relation, rows)?, is_large, |rows| rows.layers(depth));
                ranked.into_iter().map(|(position, _)| position).collect()
            }
        })
    }

    /// Searches each group that has a new row.
    fn search_groups(&self) -> Result<Vec<usize>, Error> {
        let mut ends = vec![0; self.group_numbers.len() + 1];
        self.groups.iter().for_each(|&group| ends[group + 1] += 1);
        (1..ends.len()).for_each(|group| ends[group] += ends[group - 1]);
        let mut by_group = vec![0; self.groups.len()];
        for (position, &group) in self.groups.iter().enumerate() {
            by_group[ends[group]] = position;
            ends[group] += 1;
        }

        let (width, mut start) = (self.relation.width(), 0);
        let (mut winners, mut rows) = (Vec::new(), Vec::new());
        for &end in &ends[..self.group_numbers.len()] {
            let positions = &by_group[std::mem::replace(&mut start, end)..end];
            if positions.len() == 1
                || positions.last().is_some_and(|&last| last < self.members.len())
            {
                winners.extend(positions);
                continue;
            }
            rows.clear();
            positions
                .iter()
                .for_each(|&at| rows.extend_from_slice(&self.values[at * width..][..width]));
            winners.extend(self.search(&rows)?.into_iter().map(|winner| positions[winner]));
        }
        winners.sort_unstable();
        Ok(winners)
    }
}
