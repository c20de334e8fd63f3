//! A skyline of rows that are replaced and removed by key.

mod ledger;

use std::borrow::Borrow;
use std::hash::Hash;
use std::sync::Arc;

use crate::algorithm::{Algorithm, Entry, Support};
use crate::checkpoint::{Checkpoint, describe};
use crate::clock::Clock;
use crate::row::one_for_each;
use crate::{Batch, Change, Error, Member, Reason, Relation, Row, RowId, Tick, Window};
use ledger::{Ledger, Listed, PREFETCHED};

/// The exact skyline of rows that each have a key of yours, by which they are replaced and removed.
///
/// Any row may be needed again, so the map holds every live row, with its key and payload. A
/// replacement is an arrival like any other: it has a new arrival number, and it moves a count window on.
///
/// ```
/// use skyline_core::{Column::{Max, Min}, Naive, Reason, SkylineMap, Window};
///
/// let mut rooms = SkylineMap::new(Naive::new(), [Min, Max], Window::Unbounded)?; // price, stars
/// rooms.insert("Astor", &[80.0, 4.0], ())?;
/// rooms.insert("Bell", &[90.0, 3.0], ())?;
///
/// let changes = rooms.insert("Astor", &[120.0, 4.0], ())?;
/// let seen: Vec<_> = changes.map(|(change, key, _)| (*key, change.reason())).collect();
/// assert_eq!(seen, [("Astor", Reason::Replaced), ("Bell", Reason::Promoted), ("Astor", Reason::Arrived)]);
///
/// rooms.remove("Bell");
/// assert_eq!(rooms.members(), [(&"Astor", &())]);
/// # Ok::<(), skyline_core::Error>(())
/// ```
#[derive(Debug)]
pub struct SkylineMap<K, T> {
    clock: Clock,
    ledger: Ledger<K, T>,
    buffer: Vec<f64>,
}

impl<K: Hash + Eq, T> SkylineMap<K, T> {
    /// An empty skyline.
    ///
    /// # Errors
    /// As [`Skyline::new`](crate::Skyline::new), or the algorithm cannot remove rows.
    pub fn new(
        algorithm: impl Algorithm,
        relation: impl Into<Relation>,
        window: Window,
    ) -> Result<Self, Error> {
        let relation = relation.into();
        relation.check()?;
        let clock = Clock::new(window)?;
        Support::check_removal(&algorithm, &relation)?;
        let ledger = Ledger::new(Arc::new(algorithm), relation, window);
        Ok(Self { clock, ledger, buffer: Vec::new() })
    }

    /// From now on, turns away a row that equals the live row of another key in its group. Such a
    /// row still counts as an arrival and ends its own key's old row, but is not kept.
    /// A checkpoint does not record this setting, so call this method on the map that restores it too.
    #[must_use]
    pub fn distinct(mut self) -> Self {
        self.ledger.refuse_duplicates();
        self
    }

    /// Adds a row, in place of the live row with the same key, in whatever group that is. Both
    /// happen in one step.
    ///
    /// # Errors
    /// As [`Skyline::push`](crate::Skyline::push). The key's old row then stays.
    #[inline]
    pub fn insert<'a>(
        &mut self,
        key: K,
        row: impl Into<Row<'a>>,
        payload: T,
    ) -> Result<MapChanges<'_, K, T>, Error> {
        let row = row.into();
        self.ledger.relation.check_row(row.values)?;
        let expiry = self.clock.admit(row.time, row.expiry)?;
        let turned = self.ledger.relation.keys_of_checked(row.values, &mut self.buffer);
        self.ledger.begin_call();
        let entry = Entry::new(self.clock.arrivals, expiry, turned);
        self.ledger.arrive(self.clock.now, row.group, entry, key, payload);
        Ok(self.changes())
    }

    /// Inserts many rows in order, each with a key and a payload. Either iterator may be endless.
    /// With many live keys, this is faster than inserting the rows one by one.
    ///
    /// # Errors
    /// As [`SkylineOf::push_batch`](crate::SkylineOf::push_batch). No row has been taken then.
    pub fn insert_batch<'a>(
        &mut self,
        keys: impl IntoIterator<Item = K>,
        batch: impl Into<Batch<'a>>,
        payloads: impl IntoIterator<Item = T>,
    ) -> Result<MapChanges<'_, K, T>, Error> {
        let (batch, relation) = (batch.into(), &self.ledger.relation);
        let rows = self.clock.check_whole(&batch, relation)?;
        let (keys, payloads) =
            (one_for_each(keys, rows, "keys")?, one_for_each(payloads, rows, "payloads")?);

        let turned = relation.keys_of_checked(batch.values, &mut self.buffer);
        self.ledger.begin_call();
        if rows > 0 {
            let run = self.clock.admit_checked(&batch, 0..rows, turned);
            let mut keys = keys.into_iter();
            for (row, payload) in payloads.into_iter().enumerate() {
                if row % PREFETCHED == 0 {
                    self.ledger.prefetch(&keys.as_slice()[..PREFETCHED.min(rows - row)]);
                }
                let key = keys.next().expect("there is a key for each payload");
                self.ledger.arrive(
                    run.time(row),
                    batch.group_of(row),
                    run.entry(row),
                    key,
                    payload,
                );
            }
        }
        Ok(self.changes())
    }

    /// Takes out a key's live row, in a step of its own at the present [clock](Self::now). A key
    /// with no live row changes nothing.
    pub fn remove<Q: Hash + Eq + ?Sized>(&mut self, key: &Q) -> MapChanges<'_, K, T>
    where
        K: Borrow<Q>,
    {
        self.ledger.begin_call();
        if let Some(label) = self.ledger.find(key) {
            self.ledger.retire(label, Reason::Removed);
            self.ledger.end_step(self.clock.now, None);
        }
        self.changes()
    }

    /// Moves the clock to `time` with no arrival, so that rows expire on an idle stream.
    ///
    /// # Errors
    /// As [`Skyline::advance`](crate::Skyline::advance).
    pub fn advance(&mut self, time: Tick) -> Result<MapChanges<'_, K, T>, Error> {
        self.clock.advance(time)?;
        self.ledger.begin_call();
        self.ledger.pass_time(time);
        Ok(self.changes())
    }

    /// The payload of a key's live row, whether or not that is on the skyline.
    pub fn get<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> Option<&T>
    where
        K: Borrow<Q>,
    {
        self.ledger.find(key).map(|label| &self.ledger.rows[label].payload)
    }

    /// The arrival number of a key's live row.
    pub fn id_of<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> Option<RowId>
    where
        K: Borrow<Q>,
    {
        self.ledger.find(key).map(|label| self.ledger.rows[label].id)
    }

    /// As [`Skyline::restore`](crate::Skyline::restore), for a map's [checkpoint](Self::checkpoint).
    /// `decode` makes each key and payload again.
    ///
    /// # Errors
    /// As [`Skyline::restore`](crate::Skyline::restore). If `decode` gives `None`, or one key twice,
    /// the checkpoint counts as damaged.
    pub fn restore(
        &mut self,
        checkpoint: &[u8],
        mut decode: impl FnMut(Vec<u8>) -> Option<(K, T)>,
    ) -> Result<Vec<u8>, Error> {
        let contents = Checkpoint::read(checkpoint, self.relation(), self.window(), true)?;
        let mut ledger = self.ledger.blank();
        for (id, expiry, group, turned, bytes) in contents.rows {
            let row = Entry::new(id, expiry, &turned);
            decode(bytes)
                .and_then(|(key, payload)| ledger.restore(&group, row, key, payload))
                .ok_or(Error::DamagedCheckpoint)?;
        }
        (self.clock.now, self.clock.arrivals, ledger.steps) =
            (contents.now, contents.arrivals, contents.steps);
        self.ledger = ledger;
        Ok(contents.note)
    }
}

impl<K, T> SkylineMap<K, T> {
    /// How many rows are on the skyline, of all groups.
    pub fn len(&self) -> usize {
        self.ledger.members
    }

    /// Whether the skyline has no rows.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// How many keys have a live row.
    pub fn live_len(&self) -> usize {
        self.ledger.live_len()
    }

    /// The keys and payloads of all the live rows, in any order.
    pub fn live(&self) -> impl Iterator<Item = (&K, &T)> {
        self.ledger.live().map(|(_, row)| row.pair())
    }

    /// The keys and payloads of the rows on the skyline, of all groups, in arrival order. Like
    /// the other lists of members, it costs a pass over the live rows and a sort of the members.
    pub fn members(&self) -> Vec<(&K, &T)> {
        self.member_labels().into_iter().map(|label| self.ledger.rows[label].pair()).collect()
    }

    /// As [`members`](Self::members), for one group.
    pub fn members_of(&self, group: impl AsRef<[u8]>) -> Vec<(&K, &T)> {
        let labels = self.member_labels().into_iter();
        let own = labels.filter(|&label| self.ledger.entry(label).0 == group.as_ref());
        own.map(|label| self.ledger.rows[label].pair()).collect()
    }

    /// The rows on the skyline with their values, groups, keys and payloads, in arrival order.
    pub fn iter(&self) -> impl Iterator<Item = Member<(&K, &T)>> {
        let labels = self.member_labels().into_iter();
        labels.map(|label| self.member(label).with(self.ledger.rows[label].pair()))
    }

    /// Takes the rows on the skyline out, in arrival order, and drops the others.
    pub fn into_members(mut self) -> Vec<Member<(K, T)>> {
        let labels = self.member_labels();
        let take = |label| {
            let (member, Listed { key, payload, .. }) =
                (self.member(label), self.ledger.rows.remove(label));
            member.with((key, payload))
        };
        labels.into_iter().map(take).collect()
    }

    /// The keys of the groups that have members, sorted.
    pub fn groups(&self) -> Vec<&[u8]> {
        let labels = self.member_labels().into_iter();
        let mut groups: Vec<_> = labels.map(|label| self.ledger.entry(label).0).collect();
        groups.sort_unstable();
        groups.dedup();
        groups
    }

    /// As [`Skyline::dominator`](crate::Skyline::dominator), with that row's key and payload.
    ///
    /// # Errors
    /// The row has the wrong width, or a value that its column cannot take.
    pub fn dominator<'a>(&self, row: impl Into<Row<'a>>) -> Result<Option<(&K, &T)>, Error> {
        let row = row.into();
        let label = self.ledger.dominator(row.group, &self.relation().key(row.values)?);
        Ok(label.map(|label| self.ledger.rows[label].pair()))
    }

    /// As [`Skyline::was_accepted`](crate::Skyline::was_accepted), right after an insert.
    pub fn was_accepted(&self) -> bool {
        self.ledger.changes.last().is_some_and(|(change, _)| change.is_arrival_of(self.arrivals()))
    }

    /// How many rows have been inserted, which is also the id of the latest.
    pub fn arrivals(&self) -> u64 {
        self.clock.arrivals
    }

    /// The clock, as [`Skyline::now`](crate::Skyline::now) has it.
    pub fn now(&self) -> Tick {
        self.clock.now
    }

    /// The relation that the skyline was made with.
    pub fn relation(&self) -> &Relation {
        &self.ledger.relation
    }

    /// The window that the skyline was made with.
    pub fn window(&self) -> Window {
        self.clock.window
    }

    /// As [`Skyline::checkpoint`](crate::Skyline::checkpoint), with every live row. `encode` turns
    /// a row's key and payload into bytes. Only a map can restore this checkpoint.
    pub fn checkpoint(&self, note: &[u8], mut encode: impl FnMut(&K, &T) -> Vec<u8>) -> Vec<u8> {
        let store = |(label, row): (usize, &Listed<K, T>)| {
            let (group, Entry { id, expiry, key }) = self.ledger.entry(label);
            (id, expiry, group.to_vec(), key.to_vec(), encode(&row.key, &row.payload))
        };
        let mut rows: Vec<_> = self.ledger.live().map(store).collect();
        rows.sort_unstable_by_key(|row| row.0);
        let (Clock { now, arrivals, window }, steps) = (self.clock, self.ledger.steps);
        Checkpoint {
            query: describe(self.relation(), window),
            now,
            arrivals,
            steps,
            whole_after: None,
            rows,
            note: note.to_vec(),
            is_keyed: true,
        }
        .to_bytes()
    }

    fn member_labels(&self) -> Vec<usize> {
        let members = self.ledger.live().filter(|(_, row)| row.is_member);
        let mut members: Vec<(RowId, usize)> =
            members.map(|(label, row)| (row.id, label)).collect();
        members.sort_unstable();
        members.into_iter().map(|(_, label)| label).collect()
    }

    fn member(&self, label: usize) -> Member<()> {
        let (group, row) = self.ledger.entry(label);
        self.relation().member(group, row)
    }

    fn changes(&self) -> MapChanges<'_, K, T> {
        MapChanges { changes: self.ledger.changes.iter(), ledger: &self.ledger }
    }
}

/// The changes of one call to a [`SkylineMap`], each with the key and the payload of its row.
#[derive(Debug)]
pub struct MapChanges<'a, K, T> {
    changes: std::slice::Iter<'a, (Change, usize)>,
    ledger: &'a Ledger<K, T>,
}

impl<'a, K, T> Iterator for MapChanges<'a, K, T> {
    type Item = (Change, &'a K, &'a T);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let &(change, label) = self.changes.next()?;
        let (key, payload) = self.ledger.rows[label].pair();
        Some((change, key, payload))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.changes.size_hint()
    }
}

impl<K, T> Clone for MapChanges<'_, K, T> {
    fn clone(&self) -> Self {
        Self { changes: self.changes.clone(), ledger: self.ledger }
    }
}

impl<K, T> ExactSizeIterator for MapChanges<'_, K, T> {}
