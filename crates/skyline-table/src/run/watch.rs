//! Every change of the skyline, batch by batch.

use skyline_core::algorithm::Algorithm;
use skyline_core::{Change, Column, Reason, RowId, Tick, violation};
use skyline_text::Style;

use super::store::{Member, Store};
use super::tracker::Tracker;
use crate::batch::Batch;
use crate::doubt::Doubt;
use crate::error::Error;
use crate::pool::Pool;
use crate::query::Query;
use crate::records::Record;
use crate::remarks::Infeasibility;

/// The most rows in one single-threaded push. An algorithm goes over a push's rows more than once,
/// so they should fit in the cache.
const PUSHED_AT_ONCE: usize = 8192;

/// From this size on, a skyline costs more than reading its rows, and is worth a second thread.
const LARGE_SKYLINE: usize = 1000;

/// A sweep has to list the retained rows, so it waits until the recent batches have this many rows
/// for each retained row.
const HELD_PER_RETAINED: usize = 16;

/// A sweep also starts when the recent batches take more than this many bytes, and more than the
/// copied records do.
const RECENT_BYTES: usize = 32 << 20;

/// An algorithm may retain many rows that it no longer needs, which is cheap unless their records
/// are large. Past this many bytes of retained records, it is asked to collect garbage.
const RETAINED_BYTES: usize = 16 << 20;

/// A row that enters or leaves the skyline.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Event<Id = RowId> {
    /// When the change happens: a time in nanoseconds if there is a `style`, and otherwise a count
    /// of rows.
    pub at: Tick,
    /// How the table writes its times.
    pub style: Option<Style>,
    /// Why the row enters or leaves.
    pub reason: Reason,
    /// The row that enters or leaves.
    pub row: Id,
}

/// Totals of one run. After a checkpoint is restored, only `arrivals`, `members` and `retained`
/// include the run that wrote it.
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
    /// Whether a change or a snapshot has shown a row that breaks a constraint.
    pub has_shown_infeasible: bool,
}

/// Keeps a query's skyline over batches, and reports each change with its record.
#[derive(Debug)]
pub struct Watch {
    skyline: Tracker,
    pub(super) store: Store,
    /// The changes of the last push, each with the number of its step.
    events: Vec<(u64, Event)>,
    tally: Tally,
    /// How many columns come before the constraints, if there are any.
    objectives: Option<usize>,
    retained_after_collection: usize,
    /// Two threads if the algorithm can use them, and otherwise only the caller's.
    pool: Pool,
}

impl Watch {
    /// An empty skyline.
    ///
    /// # Errors
    /// The algorithm cannot take the query, or the query asks for more than the exact skyline.
    pub fn new(query: &Query, algorithm: impl Algorithm) -> Result<Self, Error> {
        Self::with_threads(query, algorithm, 1)
    }

    /// As [`new`](Self::new), but allowed up to `threads` threads. Only the engine uses more than
    /// one, and only for a large skyline. The changes do not depend on the number of threads.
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
        let parallel =
            algorithm.on_two_threads().filter(|_| threads > 1 && query.question.key.is_empty());
        let threads = if parallel.is_some() { 2 } else { 1 };
        let algorithm = parallel.unwrap_or(Box::new(algorithm));
        Ok(Self::of_tracker(Tracker::of_skyline(query, algorithm)?, query, threads))
    }

    pub(super) fn of_tracker(skyline: Tracker, query: &Query, threads: usize) -> Self {
        let ((store, events, tally), pool) = (Default::default(), Pool::new(threads));
        let objectives = query.has_constraints().then(|| query.relation.width());
        Self { skyline, store, events, tally, objectives, retained_after_collection: 0, pool }
    }

    /// Adds a batch of the query's rows, and returns the changes in order.
    ///
    /// # Errors
    /// The batch is of another query, or its table could not give a record, or a doubtful row enters
    /// the skyline. The watch must then not be used, except for its [`changes`](Self::changes).
    pub fn push(&mut self, batch: Batch) -> Result<impl Iterator<Item = (Event, &Record)>, Error> {
        self.advance(batch, true).inspect_err(|_| self.events.clear())?;
        let is_doubtful = |(_, event): &&(u64, Event)| self.store.record(event.row).doubt.is_some();
        if self.store.has_doubts
            && let Some(&(step, event)) = self.events.iter().find(is_doubtful)
        {
            self.events.retain(|&(earlier, _)| earlier < step);
            self.store.record(event.row).check()?;
        }
        Ok(self.changes())
    }

    /// The changes of the last push. If that failed at a doubtful row, they are those of the steps
    /// before the row entered.
    pub fn changes(&self) -> impl Iterator<Item = (Event, &Record)> {
        self.events.iter().map(|&(_, event)| (event, self.store.record(event.row)))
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

        let changed = sorted(self.events.iter().map(|(_, event)| event.row).collect());
        self.show(&changed)?;
        if self.sweep_is_due() {
            self.collect_garbage_if_due();
            // The newer half of the batches is kept whole, since most of its retained rows will be
            // gone by the next sweep and need never be copied.
            let needed = sorted([self.skyline.retained(), changed].concat());
            self.store.sweep(&needed, self.store.recent_bytes / 2)?;
        }
        Ok(())
    }

    /// Copies the records of some rows that are to be shown, whose ids ascend.
    fn show(&mut self, ids: &[RowId]) -> Result<(), Error> {
        self.store.copy(ids)?;
        self.tally.has_shown_infeasible |=
            self.objectives.is_some() && self.store.has_infeasible(ids);
        Ok(())
    }

    /// Applies a batch's rows and withdrawals to the skyline in order, without storing any record.
    /// The changes are added to `events` if `reports` is set.
    pub(super) fn play(&mut self, batch: &Batch, reports: bool) -> Result<(), Error> {
        let Self { skyline, events, tally, pool, .. } = self;
        let pool = pool.start_if(batch.len() > PUSHED_AT_ONCE && skyline.len() >= LARGE_SKYLINE);
        let step = if pool.is_some() { batch.len() } else { PUSHED_AT_ONCE };
        let report = &mut |change: Change, time: Option<Tick>| {
            tally.changes += 1;
            let (at, style) = (time.unwrap_or(change.at()), batch.time_style());
            let event = Event { at, style, reason: change.reason(), row: change.row() };
            events.extend(reports.then_some((change.step(), event)));
        };
        for (stretch, withdrawal) in batch.stretches() {
            let end = stretch.end;
            for rows in stretch.step_by(step).map(|start| start..end.min(start + step)) {
                match pool {
                    Some(pool) => {
                        pool.install(|| skyline.push(batch, &batch.rows.values, rows, report))?
                    }
                    None => skyline.push(batch, &batch.rows.values, rows, report)?,
                }
            }
            tally.most_retained = tally.most_retained.max(skyline.retained_len());
            if let Some(withdrawal) = withdrawal {
                tally.unknown_keys += u64::from(!skyline.withdraw(withdrawal, report)?);
            }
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

    /// The groups that have no feasible row now, if there are any. It costs a pass over the skyline.
    pub fn infeasibility(&self) -> Option<Infeasibility> {
        let objectives = self.objectives?;
        let rows = self.skyline.rows().into_iter();
        Infeasibility::of(rows.map(|(_, group, values)| (group, violation(&values[objectives..]))))
    }

    /// The rows on the skyline of the watch's query, in arrival order, with their values and groups. A watch keeps
    /// only the distance in a near column, so the value there is the one that lies as far above the target.
    ///
    /// # Errors
    /// The table could not give a record, or a doubtful row is on the skyline.
    pub fn described_members(&mut self, query: &Query) -> Result<Vec<Member>, Error> {
        let (rows, relation) = (self.skyline.rows(), &query.relation);
        let value = |(&key, column): (&f64, &Column)| match column {
            Column::Near(target) if relation.reverse_point().is_none() => target + key,
            _ => key,
        };
        let describe =
            |((_, group, values), (id, record)): ((_, Vec<u8>, Vec<f64>), (_, &Record))| Member {
                id,
                record: record.clone(),
                values: values.iter().zip(relation.columns()).map(value).collect(),
                violation: violation(&values[relation.width()..]),
                group: group.into(),
                is_on_skyline: true,
                ..Member::default()
            };
        Ok(rows.into_iter().zip(self.members()?).map(describe).collect())
    }

    /// The rows on the skyline, in arrival order.
    pub(super) fn members(&mut self) -> Result<impl Iterator<Item = (RowId, &Record)>, Error> {
        let ids = self.skyline.members();
        self.show(&ids)?;
        self.records(ids.clone())?.try_for_each(Record::check)?;
        Ok(ids.clone().into_iter().zip(self.records(ids)?))
    }

    /// The records of the rows on the skyline, in arrival order.
    ///
    /// # Errors
    /// The table could not give a record.
    pub fn member_records(&mut self) -> Result<impl Iterator<Item = &Record>, Error> {
        self.records(self.skyline.members())
    }

    /// The records of all the rows that a later change may be about, in arrival order.
    ///
    /// # Errors
    /// The table could not give a record.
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

    /// As [`Skyline::checkpoint`](skyline_core::Skyline::checkpoint), with the retained rows'
    /// records. The records must all come from one table.
    ///
    /// # Errors
    /// The table could not give a record.
    pub fn checkpoint(&mut self, note: &[u8]) -> Result<Vec<u8>, Error> {
        self.store.sweep(&self.skyline.retained(), 0)?;
        Ok(self.skyline.checkpoint(note, |id| &self.store.record(id).bytes))
    }

    /// The retained rows that are doubtful. A checkpoint leaves these doubts to its note.
    ///
    /// # Errors
    /// The table could not give a record.
    pub fn doubts(&mut self) -> Result<Vec<(RowId, Doubt)>, Error> {
        self.store.sweep(&self.skyline.retained(), 0)?;
        Ok(self.store.doubts())
    }

    /// Gives restored rows their [`doubts`](Self::doubts) again.
    pub fn restore_doubts(&mut self, doubts: impl IntoIterator<Item = (RowId, Doubt)>) {
        doubts.into_iter().for_each(|(id, doubt)| self.store.set_doubt(id, doubt));
    }

    /// Restores the watch from a [checkpoint](Self::checkpoint), and returns the checkpoint's note.
    ///
    /// # Errors
    /// As [`Skyline::restore`](skyline_core::Skyline::restore). After an error, the watch must not
    /// be used.
    pub fn restore(&mut self, checkpoint: &[u8]) -> Result<Vec<u8>, Error> {
        let mut store = Store::default();
        let note = self.skyline.restore(checkpoint, |id, bytes| {
            store.insert(Member { id, record: Record::new(0, bytes), ..Member::default() });
        })?;
        self.store = store;
        Ok(note)
    }
}

fn sorted(mut ids: Vec<RowId>) -> Vec<RowId> {
    ids.sort();
    ids.dedup();
    ids
}
