//! Every change of the skyline, batch by batch.

use skyline_core::algorithm::Algorithm;
use skyline_core::{Change, Reason, RowId, Tick};
use skyline_engine::Engine;

use super::pool::Pool;
use super::store::{Member, Store};
use super::tracker::Tracker;
use crate::batch::Batch;
use crate::error::Error;
use crate::query::Query;
use crate::records::Record;
use crate::time::Style;

/// An algorithm goes over its rows more than once, so they should stay in the cache meanwhile.
const PUSHED_AT_ONCE: usize = 8192;

/// From this size on, a skyline costs more than reading its rows, and is worth a second thread.
const LARGE_SKYLINE: usize = 1000;

/// A sweep lists the retained rows, so it waits until this many times as many are held.
const HELD_PER_RETAINED: usize = 16;

/// A sweep also starts when the recent batches take this many bytes, or as many as the copies do.
const RECENT_BYTES: usize = 32 << 20;

/// An algorithm may retain many rows that it has no use for, which is cheap unless their records
/// are large. Past this many bytes of records, it is asked to drop them.
const RETAINED_BYTES: usize = 16 << 20;

/// A row that enters or leaves the skyline.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Event<Id = RowId> {
    /// When it does: a time in nanoseconds if there is a `style`, and otherwise a count of rows.
    pub at: Tick,
    /// How the table writes its times.
    pub style: Option<Style>,
    /// Why it does.
    pub reason: Reason,
    /// Which row it is.
    pub row: Id,
}

/// Totals of one run. Only `arrivals`, `members` and `retained` include a run that it was restored from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Tally {
    /// The rows that were pushed.
    pub pushed: u64,
    /// The id of the latest row.
    pub arrivals: u64,
    /// The rows on the skyline.
    pub members: usize,
    /// The changes of the skyline.
    pub changes: u64,
    /// The rows that the algorithm retains now.
    pub retained: usize,
    /// The most rows that the algorithm retained at the end of a batch, or before a withdrawal.
    pub most_retained: usize,
    /// The withdrawals whose keys had no live row.
    pub unknown_keys: u64,
}

/// Keeps a query's skyline over batches, and reports each change with its record.
#[derive(Debug)]
pub struct Watch {
    skyline: Tracker,
    pub(super) store: Store,
    events: Vec<Event>,
    tally: Tally,
    retained_after_collection: usize,
    /// It has one thread unless the algorithm is the parallel engine.
    pool: Pool,
}

impl Watch {
    /// An empty skyline.
    ///
    /// # Errors
    /// The algorithm cannot take the query, or that asks for more than the exact skyline.
    pub fn new(query: &Query, algorithm: impl Algorithm) -> Result<Self, Error> {
        Self::with_threads(query, algorithm, 1)
    }

    /// As [`new`](Self::new), with leave to use this many threads. Only the engine uses more than
    /// one, and only for a large skyline. The changes are the same.
    ///
    /// # Errors
    /// As [`new`](Self::new).
    pub fn with_threads(
        query: &Query,
        algorithm: impl Algorithm,
        threads: usize,
    ) -> Result<Self, Error> {
        if query.chooses() {
            return Err(Error::ChoiceInWatch);
        }
        Self::of_skyline(query, algorithm, threads)
    }

    /// Watches the exact skyline, whatever the query picks.
    pub(super) fn of_skyline(
        query: &Query,
        algorithm: impl Algorithm,
        threads: usize,
    ) -> Result<Self, Error> {
        let is_parallel = threads > 1 && query.question.key.is_empty() && is_engine(&algorithm);
        Ok(Self {
            skyline: if is_parallel {
                Tracker::new(query, Engine::parallel())
            } else {
                Tracker::new(query, algorithm)
            }?,
            store: Store::default(),
            events: Vec::new(),
            tally: Tally::default(),
            retained_after_collection: 0,
            pool: Pool::new(if is_parallel { 2 } else { 1 }),
        })
    }

    /// Adds a batch of the query's rows, and returns the changes in order.
    ///
    /// # Errors
    /// The batch is of another query, or its table could not give a record.
    pub fn push(&mut self, batch: Batch) -> Result<impl Iterator<Item = (Event, &Record)>, Error> {
        self.advance(batch, true)?;
        Ok(self.events.iter().map(|event| (*event, self.store.record(event.row))))
    }

    pub(super) fn advance(&mut self, batch: Batch, reports: bool) -> Result<(), Error> {
        self.events.clear();
        let first = self.skyline.arrivals() + 1;
        self.play(&batch, reports)?;
        if batch.is_empty() && self.events.is_empty() {
            return Ok(());
        } else if !batch.is_empty() {
            self.store.hold(first, batch);
        }

        let changed = sorted(self.events.iter().map(|event| event.row).collect());
        self.store.copy(&changed)?;
        if self.sweep_is_due() {
            self.collect_garbage_if_due();
            // The newer half is spared, since most of its retained rows will be gone by the next sweep.
            let needed = sorted([self.skyline.retained(), changed].concat());
            self.store.sweep(&needed, self.store.recent_bytes / 2)?;
        }
        Ok(())
    }

    /// Takes a batch's rows and withdrawals in their order, and keeps no record.
    pub(super) fn play(&mut self, batch: &Batch, reports: bool) -> Result<(), Error> {
        let Self { skyline, events, tally, pool, .. } = self;
        let pool = pool.start_if(batch.len() > PUSHED_AT_ONCE && skyline.len() >= LARGE_SKYLINE);
        let step = if pool.is_some() { batch.len() } else { PUSHED_AT_ONCE };
        let report = &mut |change: Change, time: Option<Tick>| {
            tally.changes += 1;
            let (at, style) = (time.unwrap_or(change.at()), batch.time_style);
            events.extend(reports.then(|| Event {
                at,
                style,
                reason: change.reason(),
                row: change.row(),
            }));
        };
        let mut done = 0;
        for withdrawal in batch.withdrawals.iter().map(Some).chain([None]) {
            let end = withdrawal.map_or(batch.len(), |withdrawal| withdrawal.after);
            for rows in (done..end).step_by(step).map(|start| start..end.min(start + step)) {
                match pool {
                    Some(pool) => pool.install(|| skyline.push(batch, rows, report))?,
                    None => skyline.push(batch, rows, report)?,
                }
            }
            tally.most_retained = tally.most_retained.max(skyline.retained_len());
            if let Some(withdrawal) = withdrawal {
                tally.unknown_keys += u64::from(!skyline.withdraw(withdrawal, report)?);
            }
            done = end;
        }
        tally.pushed += batch.len() as u64;
        Ok(())
    }

    fn sweep_is_due(&self) -> bool {
        self.store.recent_rows > HELD_PER_RETAINED * self.skyline.retained_len()
            || self.store.recent_bytes > RECENT_BYTES.max(self.store.copied_bytes)
    }

    fn collect_garbage_if_due(&mut self) {
        let retained = self.skyline.retained_len();
        let bytes = retained.saturating_mul(self.store.recent_bytes / self.store.recent_rows);
        self.retained_after_collection = self.retained_after_collection.min(retained);
        if bytes > RETAINED_BYTES && retained > 2 * self.retained_after_collection {
            self.skyline.collect_garbage();
            self.retained_after_collection = self.skyline.retained_len();
        }
    }

    /// The totals so far.
    pub fn tally(&self) -> Tally {
        Tally {
            arrivals: self.skyline.arrivals(),
            members: self.skyline.len(),
            retained: self.skyline.retained_len(),
            ..self.tally
        }
    }

    /// The rows on the skyline, in arrival order.
    pub(super) fn members(&mut self) -> Result<impl Iterator<Item = (RowId, &Record)>, Error> {
        let ids = self.skyline.members();
        Ok(ids.clone().into_iter().zip(self.records(ids)?))
    }

    /// The records of the rows on the skyline, in arrival order.
    #[doc(hidden)]
    pub fn member_records(&mut self) -> Result<impl Iterator<Item = &Record>, Error> {
        self.records(self.skyline.members())
    }

    /// The records of all the rows that a later change may be about, in arrival order.
    #[doc(hidden)]
    pub fn retained_records(&mut self) -> Result<impl Iterator<Item = &Record>, Error> {
        self.records(self.skyline.retained())
    }

    fn records(&mut self, ids: Vec<RowId>) -> Result<impl Iterator<Item = &Record>, Error> {
        self.store.copy(&ids)?;
        Ok(ids.into_iter().map(|id| self.store.record(id)))
    }

    pub(super) fn take_members(&mut self) -> Result<Vec<Member>, Error> {
        self.store.take(&self.skyline.members())
    }

    /// As [`Skyline::checkpoint`](skyline_core::Skyline::checkpoint), with the retained rows' records. They must be of one table.
    ///
    /// # Errors
    /// The table could not give a record.
    pub fn checkpoint(&mut self, note: &[u8]) -> Result<Vec<u8>, Error> {
        self.store.sweep(&self.skyline.retained(), 0)?;
        Ok(self.skyline.checkpoint(note, |id| &self.store.record(id).bytes))
    }

    /// Replaces the state by that of a [checkpoint](Self::checkpoint), and returns its note.
    ///
    /// # Errors
    /// As [`Skyline::restore`](skyline_core::Skyline::restore). The watch is then of no further use.
    pub fn restore(&mut self, checkpoint: &[u8]) -> Result<Vec<u8>, Error> {
        let mut store = Store::default();
        let note = self.skyline.restore(checkpoint, |id, bytes| {
            store.insert(Member { id, record: Record { table: 0, bytes }, ..Member::default() });
        })?;
        self.store = store;
        Ok(note)
    }
}

pub(super) fn is_engine(algorithm: &impl Algorithm) -> bool {
    algorithm.name() == Engine::new().name()
}

fn sorted(mut ids: Vec<RowId>) -> Vec<RowId> {
    ids.sort();
    ids.dedup();
    ids
}
