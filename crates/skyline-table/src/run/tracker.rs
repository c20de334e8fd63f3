//! The skyline that a watch keeps: a plain one, or a map if rows have keys.

use std::ops::Range;

use skyline_core::algorithm::Algorithm;
use skyline_core::{Change, ConstraintsFirst, Relation, RowId, Skyline, SkylineMap, Tick, Window};
use smallvec::SmallVec;

use crate::batch::{Batch, Withdrawal};
use crate::error::Error;
use crate::query::Query;
use crate::stored::KeyedRow;

/// A row's key. A short key is stored inline, which saves each row an allocation and a cache miss.
type Key = SmallVec<[u8; 16]>;

/// A map's payloads are its rows' ids.
type Map = SkylineMap<Key, RowId>;

#[derive(Debug)]
pub(super) struct Tracker {
    kind: Kind,
    window: Window,
    width: usize,
    /// Whether the rows' groups are kept apart.
    pub(super) has_groups: bool,
}

#[derive(Debug)]
enum Kind {
    Plain(Skyline),
    Keyed(Map),
}

impl Query {
    /// The first of `algorithms` that supports this query, including its keys if it has any.
    pub fn first_to_take<A: Algorithm + Copy>(&self, algorithms: &[A]) -> Option<A> {
        let takes = |&algorithm: &A| Tracker::of_skyline(self, algorithm).is_ok();
        algorithms.iter().copied().find(takes)
    }

    /// The relation with a column for each constraint too.
    pub(super) fn with_constraints(&self) -> Relation {
        match self.has_constraints() {
            true => Relation::pareto(self.of_values().map(|it| it.column.clone())),
            false => self.relation.clone(),
        }
    }
}

impl Tracker {
    pub(super) fn of_skyline(query: &Query, algorithm: impl Algorithm) -> Result<Self, Error> {
        match query.constraints.len() {
            0 => Self::new(query, query.with_constraints(), algorithm),
            count => {
                Self::new(query, query.with_constraints(), ConstraintsFirst::new(algorithm, count))
            }
        }
    }

    pub(super) fn new(
        query: &Query,
        relation: Relation,
        algorithm: impl Algorithm,
    ) -> Result<Self, Error> {
        let (window, width) = (query.window, relation.width());
        let kind = match query.question.key.is_empty() {
            true => Kind::Plain(Skyline::new(algorithm, relation, window)?),
            false => Kind::Keyed(SkylineMap::new(algorithm, relation, window)?),
        };
        Ok(Self { kind, window, width, has_groups: !query.question.by.is_empty() })
    }

    /// Pushes a range of a batch's rows, which have these `values`. If the window is not timed but the
    /// table has times, each change is reported with the time of the row that caused it.
    pub(super) fn push(
        &mut self,
        batch: &Batch,
        values: &[f64],
        rows: Range<usize>,
        report: &mut impl FnMut(Change, Option<Tick>),
    ) -> Result<(), Error> {
        let (window, first) = (self.window, self.arrivals() + 1);
        // Where the clock counts rows, a change comes at the time of the row that causes it.
        let cause = |change: Change| rows.start + (change.at() as u64 - first) as usize;
        let mut report = |change: Change| {
            report(change, if window.is_timed() { None } else { batch.time(cause(change)) });
        };
        let mut own =
            skyline_core::Batch::new(&values[rows.start * self.width..rows.end * self.width]);
        if window.is_timed() {
            own = own.at(batch.rows.times.get(rows.clone()).unwrap_or_default());
        }
        if window == Window::PerRow {
            own = own.until(batch.rows.expiries.get(rows.clone()).unwrap_or_default());
        }
        let groups =
            self.has_groups.then(|| Vec::from_iter(rows.clone().map(|row| batch.group(row))));
        if let Some(groups) = &groups {
            own = own.group(groups);
        }
        match &mut self.kind {
            Kind::Plain(skyline) => skyline.push_batch(own)?.iter().copied().for_each(report),
            Kind::Keyed(map) => {
                let keys = rows.clone().map(|row| Key::from_slice(batch.key(row)));
                let changes = map.insert_batch(keys, own, first..)?;
                changes.for_each(|(change, ..)| report(change));
            }
        }
        Ok(())
    }

    /// Moves the clock, and then removes the live row of the withdrawal's key, if it has a key.
    /// Returns false if that key had no live row.
    pub(super) fn withdraw(
        &mut self,
        withdrawal: &Withdrawal,
        report: &mut impl FnMut(Change, Option<Tick>),
    ) -> Result<bool, Error> {
        let time = withdrawal.time.filter(|_| self.window.is_timed());
        match (&mut self.kind, time) {
            (Kind::Plain(skyline), Some(time)) => {
                skyline.advance(time)?.iter().for_each(|&change| report(change, None))
            }
            (Kind::Keyed(map), Some(time)) => {
                map.advance(time)?.for_each(|(change, ..)| report(change, None))
            }
            (_, None) => {}
        }
        let (Kind::Keyed(map), false) = (&mut self.kind, withdrawal.key.is_empty()) else {
            return Ok(true);
        };
        let live = map.live_len();
        map.remove(&*withdrawal.key).for_each(|(change, ..)| report(change, withdrawal.time));
        Ok(map.live_len() < live)
    }

    pub(super) fn arrivals(&self) -> u64 {
        match &self.kind {
            Kind::Plain(skyline) => skyline.arrivals(),
            Kind::Keyed(map) => map.arrivals(),
        }
    }

    pub(super) fn len(&self) -> usize {
        match &self.kind {
            Kind::Plain(skyline) => skyline.len(),
            Kind::Keyed(map) => map.len(),
        }
    }

    /// The ids of the rows on the skyline, in arrival order.
    pub(super) fn members(&self) -> Vec<RowId> {
        match &self.kind {
            Kind::Plain(skyline) => skyline.members(),
            Kind::Keyed(map) => map.members().into_iter().map(|(_, &id)| id).collect(),
        }
    }

    /// The id, the group and the values of each row on the skyline, in arrival order. A near column has its distance.
    pub(super) fn rows(&self) -> Vec<(RowId, Vec<u8>, Vec<f64>)> {
        match &self.kind {
            Kind::Plain(skyline) => {
                skyline.iter().map(|it| (it.row, it.group, it.values)).collect()
            }
            Kind::Keyed(map) => map.iter().map(|it| (it.row, it.group, it.values)).collect(),
        }
    }

    /// The ids of the rows that a later change may be about, in arrival order. With keys, that is
    /// every live row.
    pub(super) fn retained(&self) -> Vec<RowId> {
        match &self.kind {
            Kind::Plain(skyline) => skyline.retained(),
            Kind::Keyed(map) => {
                let mut ids: Vec<RowId> = map.live().map(|(_, &id)| id).collect();
                ids.sort_unstable();
                ids
            }
        }
    }

    pub(super) fn retained_len(&self) -> usize {
        match &self.kind {
            Kind::Plain(skyline) => skyline.retained_len(),
            Kind::Keyed(map) => map.live_len(),
        }
    }

    pub(super) fn collect_garbage(&mut self) {
        if let Kind::Plain(skyline) = &mut self.kind {
            skyline.collect_garbage();
        }
    }

    pub(super) fn checkpoint<'a>(
        &self,
        note: &[u8],
        record: impl Fn(RowId) -> &'a [u8],
    ) -> Vec<u8> {
        match &self.kind {
            Kind::Plain(skyline) => skyline.checkpoint_with(note, |id| record(id).to_vec()),
            Kind::Keyed(map) => map.checkpoint(note, |key, &id| {
                let row = KeyedRow { id, key, record: record(id) };
                postcard::to_allocvec(&row).expect("a vector has room")
            }),
        }
    }

    /// Restores a checkpoint. Hands each stored record to `keep`, and returns the checkpoint's
    /// note.
    pub(super) fn restore(
        &mut self,
        checkpoint: &[u8],
        mut keep: impl FnMut(RowId, Box<[u8]>),
    ) -> Result<Vec<u8>, Error> {
        Ok(match &mut self.kind {
            Kind::Plain(skyline) => skyline.restore_with(checkpoint, |id, record| {
                keep(id, record.into());
                Some(())
            })?,
            Kind::Keyed(map) => {
                let note = map.restore(checkpoint, |bytes| {
                    let KeyedRow { id, key, record } = postcard::from_bytes(&bytes).ok()?;
                    keep(id, record.into());
                    Some((Key::from_slice(key), id))
                })?;
                // The map checks its own ids, but not the copies in its payloads, by which records
                // are looked up.
                let is_sound = map.live().all(|(key, &id)| map.id_of(key) == Some(id));
                is_sound.then_some(note).ok_or(skyline_core::Error::DamagedCheckpoint)?
            }
        })
    }
}
