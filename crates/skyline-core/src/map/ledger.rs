//! The live rows of a map: their keys, their groups and their expiries.

use std::borrow::Borrow;
use std::hash::{BuildHasher, Hash};
use std::sync::Arc;

use foldhash::HashMap;
use foldhash::fast::RandomState;
use hashbrown::HashTable;
use slab::Slab;

use crate::algorithm::{Algorithm, Entry, Queue, Removable, net};
use crate::{Change, NEVER, Reason, Relation, RowId, Tick, Window};

/// The rows of this many keys are fetched from memory together.
pub(super) const PREFETCHED: usize = 64;

/// A row. Its place in the slab is the label that its algorithm knows it by.
#[derive(Debug)]
pub(super) struct Listed<K, T> {
    pub(super) key: K,
    pub(super) payload: T,
    pub(super) id: RowId,
    /// With a window for each group, the expiry is on the group's own clock.
    expiry: Tick,
    group: u32,
    handle: u32,
    pub(super) is_member: bool,
    has_been_member: bool,
    /// Why the row is no longer live. A row that has been a member stays in the slab until the next
    /// call, since changes lend out its payload.
    fate: Option<Reason>,
}

impl<K, T> Listed<K, T> {
    pub(super) fn pair(&self) -> (&K, &T) {
        (&self.key, &self.payload)
    }
}

/// Expiries, ids and labels. An entry stays when its row goes early, and the id shows that it is stale.
type Expiries = Queue<(Tick, RowId, usize)>;

#[derive(Debug)]
struct Group {
    name: Box<[u8]>,
    skyline: Box<dyn Removable>,
    live: usize,
    /// `now` and `expiries` serve only a window for each group.
    now: Tick,
    expiries: Expiries,
}

#[derive(Debug)]
pub(super) struct Ledger<K, T> {
    algorithm: Arc<dyn Algorithm>,
    pub(super) relation: Relation,
    window: Window,
    pub(super) rows: Slab<Listed<K, T>>,
    hasher: RandomState,
    /// The labels of the live rows by their keys and, if duplicates are refused, by their values.
    by_key: HashTable<u32>,
    by_values: Option<HashTable<u32>>,
    groups: Slab<Group>,
    group_numbers: HashMap<Box<[u8]>, usize>,
    /// The group with the empty name skips the lookup.
    plain_group: Option<usize>,
    expiries: Expiries,
    /// The rows that have a fate.
    gone: Vec<usize>,
    flips: Vec<usize>,
    pub(super) changes: Vec<(Change, usize)>,
    pub(super) steps: u64,
    pub(super) members: usize,
}

impl<K, T> Ledger<K, T> {
    pub(super) fn new(algorithm: Arc<dyn Algorithm>, relation: Relation, window: Window) -> Self {
        Self {
            algorithm,
            relation,
            window,
            rows: Slab::new(),
            hasher: RandomState::default(),
            by_key: HashTable::new(),
            by_values: None,
            groups: Slab::new(),
            group_numbers: HashMap::default(),
            plain_group: None,
            expiries: Expiries::default(),
            gone: Vec::new(),
            flips: Vec::new(),
            changes: Vec::new(),
            steps: 0,
            members: 0,
        }
    }

    /// An empty ledger with the same settings.
    pub(super) fn blank(&self) -> Self {
        let blank = Self::new(self.algorithm.clone(), self.relation.clone(), self.window);
        Self { by_values: self.by_values.as_ref().map(|_| HashTable::new()), ..blank }
    }

    pub(super) fn live_len(&self) -> usize {
        self.by_key.len()
    }

    /// The live rows with their labels, in any order.
    pub(super) fn live(&self) -> impl Iterator<Item = (usize, &Listed<K, T>)> {
        self.rows.iter().filter(|(_, row)| row.fate.is_none())
    }

    /// A live row's group and key. With a window for each group, its expiry is the number of the
    /// group's arrivals that will end it.
    pub(super) fn entry(&self, label: usize) -> (&[u8], Entry<'_>) {
        let row = &self.rows[label];
        let group = &self.groups[row.group as usize];
        let key = group.skyline.key(row.handle as usize);
        (&group.name, Entry::new(row.id, row.expiry - group.now, key))
    }

    pub(super) fn dominator(&self, group: &[u8], key: &[f64]) -> Option<usize> {
        self.groups[self.known_group(group)?].skyline.dominator(key)
    }

    pub(super) fn refuse_duplicates(&mut self) {
        self.by_values = Some(HashTable::new());
        let labels: Vec<usize> = self.live().map(|(label, _)| label).collect();
        labels.into_iter().for_each(|label| self.index_values(label));
    }

    fn hash_values(&self, group: &[u8], key: &[f64]) -> u64 {
        // Adding zero turns -0.0 into 0.0.
        let mix = |hash: u64, value: &f64| self.hasher.hash_one((hash, (value + 0.0).to_bits()));
        key.iter().fold(self.hasher.hash_one(group), mix)
    }

    fn hash_values_of(&self, label: usize) -> u64 {
        let (group, row) = self.entry(label);
        self.hash_values(group, row.key)
    }

    fn index_values(&mut self, label: usize) {
        if let Some(mut table) = self.by_values.take() {
            let hash = |&label: &u32| self.hash_values_of(label as usize);
            table.insert_unique(hash(&(label as u32)), label as u32, hash);
            self.by_values = Some(table);
        }
    }

    /// Whether a row is refused, because it equals a live row other than the row that it replaces.
    fn is_duplicate(&self, group: &[u8], key: &[f64], replaced: Option<usize>) -> bool {
        let is_equal = |&label: &u32| {
            let (other_group, other) = self.entry(label as usize);
            Some(label as usize) != replaced && other_group == group && other.key == key
        };
        let table = self.by_values.as_ref();
        table.is_some_and(|table| table.find(self.hash_values(group, key), is_equal).is_some())
    }

    /// Forgets the changes of the last call, and the rows and groups that were kept for their sake.
    #[inline]
    pub(super) fn begin_call(&mut self) {
        self.changes.clear();
        while let Some(label) = self.gone.pop() {
            let number = self.rows.remove(label).group as usize;
            if self.groups.get(number).is_some_and(|group| group.live == 0) {
                self.group_numbers.remove(&self.groups.remove(number).name);
                self.plain_group.take_if(|plain| *plain == number);
            }
        }
    }

    #[inline]
    fn known_group(&self, name: &[u8]) -> Option<usize> {
        if name.is_empty() { self.plain_group } else { self.group_numbers.get(name).copied() }
    }

    /// The number of a group, which is started if there is none.
    #[inline]
    fn group(&mut self, name: &[u8]) -> usize {
        self.known_group(name).unwrap_or_else(|| self.start_group(name))
    }

    fn start_group(&mut self, name: &[u8]) -> usize {
        let skyline = self.algorithm.start_removable(&self.relation);
        let number = self.groups.insert(Group {
            name: name.into(),
            skyline: skyline.expect("the algorithm gave one when the map was made"),
            live: 0,
            now: 0,
            expiries: Expiries::default(),
        });
        self.group_numbers.insert(name.into(), number);
        self.plain_group = self.plain_group.or(name.is_empty().then_some(number));
        number
    }

    /// The queue that holds a group's expiries, which other groups may share, and the number of
    /// live rows that the queue covers.
    #[inline]
    fn expiries(&mut self, group: usize) -> (&mut Expiries, usize, &Slab<Listed<K, T>>) {
        if let Window::CountPerGroup(_) = self.window {
            let Group { expiries, live, .. } = &mut self.groups[group];
            (expiries, *live, &self.rows)
        } else {
            (&mut self.expiries, self.by_key.len(), &self.rows)
        }
    }

    /// Nets the flips into the changes of one step.
    #[inline]
    pub(super) fn end_step(&mut self, at: Tick, arrival: Option<RowId>) {
        if self.flips.is_empty() {
            return;
        }
        let (first, step) = (self.changes.len(), self.steps + 1);
        for &label in net(&mut self.flips, |&label| label) {
            let row = &mut self.rows[label];
            (row.is_member, row.has_been_member) = (!row.is_member, true);
            let reason = match row.is_member {
                true => Reason::of_entering(arrival == Some(row.id)),
                false => row.fate.unwrap_or(Reason::Dominated),
            };
            self.members = self.members.wrapping_add_signed(reason.diff().into());
            self.changes.push((Change { step, at, row: row.id, reason }, label));
        }
        self.changes[first..].sort_unstable_by_key(|(change, _)| (change.diff(), change.row));
        self.steps += u64::from(self.changes.len() > first);
        self.flips.clear();
    }
}

fn forget(table: &mut HashTable<u32>, hash: u64, label: usize) {
    if let Ok(entry) = table.find_entry(hash, |&other| other as usize == label) {
        entry.remove();
    }
}

fn is_waiting<K, T>(rows: &Slab<Listed<K, T>>, (_, id, label): (Tick, RowId, usize)) -> bool {
    rows.get(label).is_some_and(|row| row.id == id && row.fate.is_none())
}

impl<K: Hash + Eq, T> Ledger<K, T> {
    /// The label of a key's live row.
    #[inline]
    pub(super) fn find<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> Option<usize>
    where
        K: Borrow<Q>,
    {
        let is_same = |&label: &u32| self.rows[label as usize].key.borrow() == key;
        self.by_key.find(self.hasher.hash_one(key), is_same).map(|&label| label as usize)
    }

    /// Reads the rows that some keys are about to replace. One by one, each cache miss would wait
    /// for the one before; here the misses of different keys overlap.
    pub(super) fn prefetch(&self, keys: &[K]) {
        keys.iter().for_each(|key| _ = std::hint::black_box(self.find(key)));
    }

    /// Plays one arrival, after every expiry up to `now`.
    #[inline]
    pub(super) fn arrive(
        &mut self,
        now: Tick,
        name: &[u8],
        mut row: Entry<'_>,
        key: K,
        payload: T,
    ) {
        let group = self.group(name);
        match self.window {
            Window::CountPerGroup(length) => {
                self.groups[group].now += 1;
                row.expiry = self.groups[group].now.saturating_add_unsigned(length);
                self.expire(group, self.groups[group].now);
            }
            Window::Count(_) => self.expire(group, now),
            _ => self.pass_time(now),
        }
        let hash = self.hasher.hash_one(&key);
        let bucket =
            self.by_key.find_bucket_index(hash, |&label| self.rows[label as usize].key == key);
        let replaced =
            bucket.and_then(|bucket| self.by_key.get_bucket(bucket)).map(|&label| label as usize);
        if self.is_duplicate(name, row.key, replaced) {
            replaced.into_iter().for_each(|label| self.retire(label, Reason::Replaced));
        } else {
            // The new row goes in first, so that whatever both rows beat need not enter in between.
            let label = self.list(group, row, key, payload);
            match bucket.and_then(|bucket| self.by_key.get_bucket_mut(bucket)) {
                Some(entry) => {
                    let old = std::mem::replace(entry, label);
                    self.unlist(old as usize, Reason::Replaced);
                }
                None => self.index_key(hash, label),
            }
        }
        self.end_step(now, Some(row.id));
    }

    /// Takes a row of a checkpoint, unless its key is taken.
    pub(super) fn restore(
        &mut self,
        name: &[u8],
        row: Entry<'_>,
        key: K,
        payload: T,
    ) -> Option<()> {
        self.find(&key).is_none().then_some(())?;
        let (group, hash) = (self.group(name), self.hasher.hash_one(&key));
        let label = self.list(group, row, key, payload);
        self.index_key(hash, label);
        self.end_step(0, None);
        self.changes.clear();
        Some(())
    }

    #[inline]
    fn index_key(&mut self, hash: u64, label: u32) {
        let rehash = |&label: &u32| self.hasher.hash_one(&self.rows[label as usize].key);
        self.by_key.insert_unique(hash, label, rehash);
    }

    /// Puts a row everywhere but in the table of keys, and returns its label.
    #[inline]
    fn list(&mut self, group: usize, row: Entry<'_>, key: K, payload: T) -> u32 {
        let narrow =
            |number: usize| u32::try_from(number).expect("fewer than 2^32 rows fit in memory");
        let label = self.rows.vacant_key();
        self.groups[group].live += 1;
        let handle = narrow(self.groups[group].skyline.insert(label, row.key, &mut self.flips));
        let Entry { id, expiry, .. } = row;
        self.rows.insert(Listed {
            key,
            payload,
            id,
            expiry,
            group: narrow(group),
            handle,
            is_member: false,
            has_been_member: false,
            fate: None,
        });
        self.index_values(label);
        if expiry != NEVER {
            let (expiries, live, rows) = self.expiries(group);
            expiries.push((expiry, id, label));
            if expiries.len() > 2 * live + 16 {
                expiries.retain(|&entry| is_waiting(rows, entry));
            }
        }
        narrow(label)
    }

    /// Takes a live row out, as part of the current step.
    #[inline]
    pub(super) fn retire(&mut self, label: usize, fate: Reason) {
        forget(&mut self.by_key, self.hasher.hash_one(&self.rows[label].key), label);
        self.unlist(label, fate);
    }

    /// As `retire`, but leaves the table of keys to the caller.
    #[inline]
    fn unlist(&mut self, label: usize, fate: Reason) {
        let values_hash = self.by_values.is_some().then(|| self.hash_values_of(label));
        if let Some((table, hash)) = self.by_values.as_mut().zip(values_hash) {
            forget(table, hash, label);
        }
        let row = &mut self.rows[label];
        row.fate = Some(fate);
        let group = &mut self.groups[row.group as usize];
        group.live -= 1;
        group.skyline.remove(row.handle as usize, &mut self.flips);
        // A group is dropped with its last row.
        if row.has_been_member || !self.flips.is_empty() || group.live == 0 {
            self.gone.push(label);
        } else {
            self.rows.remove(label);
        }
    }

    /// Retires the rows that expire by `now`. With a window for each group, only `group` is affected.
    #[inline]
    fn expire(&mut self, group: usize, now: Tick) {
        let mut members = Vec::new();
        while let (expiries, _, rows) = self.expiries(group)
            && let Some(entry @ (.., label)) = expiries.peek().filter(|entry| entry.0 <= now)
        {
            expiries.pop();
            match is_waiting(rows, entry).then(|| rows[label].is_member) {
                Some(true) => members.push(label),
                Some(false) => self.retire(label, Reason::Expired),
                None => {}
            }
        }
        // Members go last, or rows would enter only to expire.
        members.into_iter().for_each(|label| self.retire(label, Reason::Expired));
    }

    /// Plays each moment of expiry up to `now` as a step.
    #[inline]
    pub(super) fn pass_time(&mut self, now: Tick) {
        while let Some((due, ..)) = self.expiries.peek().filter(|entry| entry.0 <= now) {
            self.expire(0, due);
            self.end_step(due, None);
        }
    }
}
