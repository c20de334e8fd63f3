//! The skyline that a watch keeps: a plain one, or a map if rows have keys.

use std::ops::Range;

use skyline_core::algorithm::Algorithm;
use skyline_core::{Change, RowId, Skyline, SkylineMap, Tick, Window};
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
pub(super) enum Tracker {
    Plain(Skyline),
    Keyed(Map),
}

impl Query {
    /// The first of `algorithms` that supports this query, including its keys if it has any.
    pub fn first_to_take<A: Algorithm + Copy>(&self, algorithms: &[A]) -> Option<A> {
        algorithms.iter().copied().find(|&algorithm| Tracker::new(self, algorithm).is_ok())
    }
}

impl Tracker {
    pub(super) fn new(query: &Query, algorithm: impl Algorithm) -> Result<Self, Error> {
        let (relation, window) = (query.relation.clone(), query.window);
        Ok(if query.question.key.is_empty() {
            Self::Plain(Skyline::new(algorithm, relation, window)?)
        } else {
            Self::Keyed(SkylineMap::new(algorithm, relation, window)?)
        })
    }

    /// Pushes a range of a batch's rows. If the window is not timed but the table has times, each
    /// change is reported with the time of the row that caused it.
    pub(super) fn push(
        &mut self,
        batch: &Batch,
        rows: Range<usize>,
        report: &mut impl FnMut(Change, Option<Tick>),
    ) -> Result<(), Error> {
        let (window, first) = (self.window(), self.arrivals() + 1);
        // Where the clock counts rows, a change comes at the time of the row that causes it.
        let cause = |change: Change| rows.start + (change.at() as u64 - first) as usize;
        let mut report = |change: Change| {
            report(change, if window.is_timed() { None } else { batch.time(cause(change)) });
        };
        match self {
            Self::Plain(skyline) => batch
                .with_rows(rows.clone(), window, |rows| skyline.push_batch(rows))?
                .iter()
                .copied()
                .for_each(report),
            Self::Keyed(map) => {
                let keys = rows.clone().map(|row| Key::from_slice(batch.key(row)));
                let changes = batch.with_rows(rows.clone(), window, |rows| {
                    map.insert_batch(keys, rows, first..)
                })?;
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
        let time = withdrawal.time.filter(|_| self.window().is_timed());
        match (&mut *self, time) {
            (Self::Plain(skyline), Some(time)) => {
                skyline.advance(time)?.iter().for_each(|&change| report(change, None))
            }
            (Self::Keyed(map), Some(time)) => {
                map.advance(time)?.for_each(|(change, ..)| report(change, None))
            }
            (_, None) => {}
        }
        let (Self::Keyed(map), false) = (self, withdrawal.key.is_empty()) else { return Ok(true) };
        let live = map.live_len();
        map.remove(&*withdrawal.key).for_each(|(change, ..)| report(change, withdrawal.time));
        Ok(map.live_len() < live)
    }

    fn window(&self) -> Window {
        match self {
            Self::Plain(skyline) => skyline.window(),
            Self::Keyed(map) => map.window(),
        }
    }

    pub(super) fn arrivals(&self) -> u64 {
        match self {
            Self::Plain(skyline) => skyline.arrivals(),
            Self::Keyed(map) => map.arrivals(),
        }
    }

    pub(super) fn len(&self) -> usize {
        match self {
            Self::Plain(skyline) => skyline.len(),
            Self::Keyed(map) => map.len(),
        }
    }

    /// The ids of the rows on the skyline, in arrival order.
    pub(super) fn members(&self) -> Vec<RowId> {
        match self {
            Self::Plain(skyline) => skyline.members(),
            Self::Keyed(map) => map.members().into_iter().map(|(_, &id)| id).collect(),
        }
    }

    /// The ids of the rows that a later change may be about, in arrival order. With keys, that is
    /// every live row.
    pub(super) fn retained(&self) -> Vec<RowId> {
        match self {
            Self::Plain(skyline) => skyline.retained(),
            Self::Keyed(map) => {
                let mut ids: Vec<RowId> = map.live().map(|(_, &id)| id).collect();
                ids.sort_unstable();
                ids
            }
        }
    }

    pub(super) fn retained_len(&self) -> usize {
        match self {
            Self::Plain(skyline) => skyline.retained_len(),
            Self::Keyed(map) => map.live_len(),
        }
    }

    pub(super) fn collect_garbage(&mut self) {
        if let Self::Plain(skyline) = self {
            skyline.collect_garbage();
        }
    }

    pub(super) fn checkpoint<'a>(
        &self,
        note: &[u8],
        record: impl Fn(RowId) -> &'a [u8],
    ) -> Vec<u8> {
        match self {
            Self::Plain(skyline) => skyline.checkpoint_with(note, |id| record(id).to_vec()),
            Self::Keyed(map) => map.checkpoint(note, |key, &id| {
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
        Ok(match self {
            Self::Plain(skyline) => skyline.restore_with(checkpoint, |id, record| {
                keep(id, record.into());
                Some(())
            })?,
            Self::Keyed(map) => {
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
