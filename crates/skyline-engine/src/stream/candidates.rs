//! The candidates: rows that are on the skyline or may enter it later, held as indexed points or in
//! deferrals.

mod alarms;
mod deferrals;
pub(super) mod schedule;

use skyline_core::algorithm::{Entry, Journal, Rival};
use skyline_core::{RowId, Tick};

use crate::index::{Address, First, Found, Index, Points, Search, Tag, Traversal, Victim};
use crate::kernel::keys::Space;
use crate::stream::candidates::deferrals::{Deferral, Deferrals};
use crate::stream::candidates::schedule::{Life, Schedule};

#[derive(Debug)]
pub(crate) struct Candidates {
    pub(crate) space: Space,
    pub(crate) index: Index,
    pub(crate) schedule: Schedule,
    pub(crate) deferrals: Deferrals,
    pub(crate) searches: u64,
    pub(crate) rows_halved: u64,
    /// The row that is being placed, as a list of one.
    arrival: Points,
    victims: Vec<Victim>,
    traversal: Traversal,
}

impl Candidates {
    pub(crate) fn new(space: Space) -> Self {
        Self {
            index: Index::new(&space),
            schedule: Schedule::new(),
            deferrals: Deferrals::default(),
            searches: 0,
            rows_halved: 0,
            arrival: Points::new(&space),
            victims: Vec::new(),
            traversal: Traversal::default(),
            space,
        }
    }

    #[inline]
    pub(crate) fn rows_len(&self) -> usize {
        self.schedule.rows_len() + self.deferrals.rows_len()
    }

    #[inline]
    pub(crate) fn next_due(&self) -> Tick {
        self.schedule.next_due().min(self.deferrals.next_due())
    }

    pub(crate) fn members(&self) -> impl Iterator<Item = RowId> {
        let awake = self.index.points().filter(|(_, tag)| self.schedule.wake(tag.slot).is_none());
        awake.flat_map(|(_, tag)| self.schedule.rows(tag.slot)).map(|row| row.id)
    }

    pub(crate) fn rival(&self, key: &[f64]) -> Option<Rival> {
        let (key, is_awake) = (self.space.laid_out(key), |slot| self.schedule.wake(slot).is_none());
        let Found { slot, is_equal } = self.index.find(
            &self.space,
            key.get(0),
            First::Low,
            is_awake,
            &mut Traversal::default(),
        )?;
        self.schedule.rows(slot).next().map(|row| Rival { row: row.id, is_equal })
    }

    /// The rows that are not deferred, each with its wake, or with `None` if it is a member.
    pub(crate) fn indexed_rows(&self) -> impl Iterator<Item = (Entry<'_>, Option<Tick>)> {
        self.index.points().flat_map(move |(key, tag)| {
            let wake = self.schedule.wake(tag.slot);
            self.schedule.rows(tag.slot).map(move |row| (self.entry(key, row), wake))
        })
    }

    pub(crate) fn rows(&self) -> impl Iterator<Item = Entry<'_>> {
        let deferred = self.deferrals.iter().flat_map(|(_, deferral)| deferral.rows());
        self.indexed_rows()
            .map(|(row, _)| row)
            .chain(deferred.map(|(key, row)| self.entry(key, row)))
    }

    fn entry<'a>(&self, key: &'a [f64], row: Life) -> Entry<'a> {
        Entry::new(row.id, row.expiry, &key[..self.space.width()])
    }

    /// Searches for the indexed point that beats `key` for longest, and returns its expiry and
    /// address, or `now` and `None` if no point beats the key. The search stops early at any expiry
    /// of `enough` or later. [`Self::place`] can then index the row.
    pub(crate) fn consider(
        &mut self,
        now: Tick,
        key: &[f64],
        enough: Tick,
    ) -> (Tick, Option<Address>) {
        self.index.clock = now;
        self.searches += 1;
        self.arrival.clear();
        self.space.lay_out::<0>(key, &mut self.arrival.keys);
        let mut search = Search { wake: now, enough };
        let witness = self.index.search_one(
            &self.space,
            self.arrival.keys.get(0),
            &mut search,
            &mut self.traversal,
        );
        (search.wake, witness)
    }

    /// Indexes the row that was last [considered](Self::consider), and evicts the points that it
    /// beats. `journal` is `None` if placing the row makes no change that has yet to be reported.
    pub(crate) fn place(&mut self, row: Life, wake: Tick, mut journal: Option<&mut Journal>) {
        let mut victims = std::mem::take(&mut self.victims);
        self.index.victims_of_one(
            &self.space,
            self.arrival.keys.get(0),
            &mut victims,
            &mut self.traversal,
        );
        let equal = victims
            .iter()
            .find(|victim| victim.is_equal && self.index.holds(victim.address))
            .copied();
        self.evict(
            &victims,
            |_| row.expiry,
            |id| journal.iter_mut().for_each(|journal| journal.leave(id)),
        );
        victims.clear();
        self.victims = victims;

        let tag = match equal {
            Some(Victim { address, .. }) => {
                let Tag { expiry, slot } = self.index.get(address).1;
                if !self.schedule.add_copy(slot, row) {
                    return;
                }
                self.index.remove(address);
                Tag { expiry: expiry.max(row.expiry), slot }
            }
            None => {
                Tag { expiry: row.expiry, slot: self.schedule.add(row, self.unless_past(wake)) }
            }
        };
        if let (None, Some(journal)) = (self.schedule.wake(tag.slot), journal) {
            journal.enter(row.id);
        }
        self.arrival.tags.push(tag);
        self.index.insert_one(&self.space, &self.arrival);
    }

    #[inline]
    pub(crate) fn unless_past(&self, tick: Tick) -> Option<Tick> {
        (tick > self.index.clock).then_some(tick)
    }

    /// Removes the beaten victims from the index, and calls `leave` for each of their rows that was
    /// a member. A row that outlives the query which beats it is deferred until that query's expiry.
    pub(crate) fn evict(
        &mut self,
        victims: &[Victim],
        expiry_of: impl Fn(u32) -> Tick,
        mut leave: impl FnMut(RowId),
    ) {
        for victims in victims.chunk_by(|a, b| a.query == b.query) {
            let due = expiry_of(victims[0].query);
            let (mut keys, mut rows) = (self.space.keys(), Vec::new());
            for &Victim { address, is_equal, .. } in victims {
                if is_equal || !self.index.holds(address) {
                    continue;
                }
                let (key, Tag { slot, .. }) = self.index.get(address);
                let is_member = self.schedule.wake(slot).is_none();
                self.schedule.remove(slot, |row| {
                    if is_member {
                        leave(row.id);
                    }
                    if row.expiry > due {
                        keys.push(key);
                        rows.push(row);
                    }
                });
                self.index.remove(address);
            }
            if let Some(deferral) = Deferral::new(&self.space, keys, rows) {
                self.deferrals.put(&self.space, due, deferral);
            }
        }
    }

    /// Wakes points, expires rows and reviews deferrals that are due at `now`. A point that wakes may
    /// be beaten at once by a row from a deferral, and the journal nets out that enter and leave.
    pub(crate) fn advance(&mut self, now: Tick, journal: &mut Journal) {
        self.index.clock = now;
        let gone = self.schedule.advance(now, |_, id, reason| {
            if reason.diff() > 0 { journal.enter(id) } else { journal.leave(id) }
        });
        self.index.note_expiries(gone);
        self.index.collect_garbage(&self.space);
        while let Some(deferrals) = self.deferrals.take_due(now) {
            deferrals.into_iter().for_each(|deferral| self.review(now, deferral, 0, journal));
        }
    }

    /// Handles a deferral that is due. If some point beats its best corner, the whole deferral is set
    /// aside until that point expires. Otherwise a small deferral's rows are inserted one by one, and
    /// a large deferral is halved. The low half goes first, since its rows may beat all of the high
    /// half.
    fn review(&mut self, now: Tick, deferral: Deferral, lane: usize, journal: &mut Journal) {
        let width = self.space.width();
        if let Some(corner) = deferral.corner()
            && let (wake, Some(_)) = self.consider(now, &corner[..width], skyline_core::NEVER)
        {
            self.deferrals.put(&self.space, wake, deferral);
        } else if deferral.len() <= self.space.tuning.least_deferral as usize {
            for (key, row) in deferral.rows().filter(|(_, row)| row.expiry > now) {
                let (wake, _) = self.consider(now, &key[..width], row.expiry);
                if wake < row.expiry {
                    self.place(row, wake, Some(journal));
                }
            }
        } else {
            self.rows_halved += deferral.len() as u64;
            let (halves, lane) = deferral.halve(&self.space, lane, now);
            halves.into_iter().flatten().for_each(|half| self.review(now, half, lane, journal));
        }
    }
}
