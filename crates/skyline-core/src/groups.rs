//! One state for each group, all on one clock.

use std::any::Any;
use std::collections::BTreeMap;
use std::fmt;

use foldhash::HashMap;
use smallvec::SmallVec;

use crate::algorithm::{
    Algorithm, Entry, Journal, Queue, Rival, Run, Starter, State, Task, Timeline,
};
use crate::own_clock::OwnClock;
use crate::partition::Partition;
use crate::{NEVER, Tick, Window};

pub(crate) type Counters = BTreeMap<&'static str, u64>;

/// A run is sorted by group if it has this many rows for each slot. Compaction keeps the slots to a
/// few for each live group.
const ROWS_FOR_A_GROUP: usize = 16;

/// A short key lies in the table itself, which saves each lookup a cache miss.
type Key = SmallVec<[u8; 16]>;

#[derive(Debug)]
struct Group {
    key: Key,
    state: Box<dyn State>,
    /// The group's tick in the agenda, which is never later than its next event.
    due: Tick,
}

/// Ticks and the slots of their groups. An entry is not removed when its group moves up, and counts
/// only while the group is due at that tick.
type Agenda = Queue<(Tick, usize)>;

impl Group {
    /// Moves the group up the agenda, if its next event has come nearer.
    #[inline]
    fn reschedule(&mut self, slot: usize, agenda: &mut Agenda) {
        let due = self.state.next_event();
        if due < self.due {
            agenda.push((due, slot));
            self.due = due;
        }
    }
}

/// Makes the states of one skyline.
struct Maker {
    algorithm: Box<dyn Algorithm>,
    /// The task of the named groups.
    task: Task,
    starter: Option<Starter>,
}

impl Maker {
    fn plain(&self) -> Box<dyn State> {
        self.clocked(self.algorithm.start(&Task { grouped: false, ..self.task.clone() }))
    }

    fn named(&self) -> Box<dyn State> {
        self.clocked(
            self.starter.as_ref().map_or_else(|| self.algorithm.start(&self.task), |start| start()),
        )
    }

    fn clocked(&self, state: Box<dyn State>) -> Box<dyn State> {
        match self.task.window {
            Window::CountPerGroup(length) => Box::new(OwnClock::new(state, length)),
            _ => state,
        }
    }
}

impl fmt::Debug for Maker {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.algorithm.fmt(f)
    }
}

/// A step touches only the group of its row and those with an event due, so its cost does not
/// depend on the number of groups, beyond a hash lookup and a logarithm.
#[derive(Debug)]
pub(crate) struct Groups {
    maker: Maker,
    /// The rows with the empty key. They skip the lookup and the agenda.
    pub(crate) plain: Box<dyn State>,
    slots: HashMap<Key, usize>,
    named: Vec<Option<Group>>,
    vacant: Vec<usize>,
    agenda: Agenda,
    retained_by_named: usize,
    counters_of_dropped: Counters,
    partition: Partition,
}

impl Groups {
    pub(crate) fn new(algorithm: Box<dyn Algorithm>, task: Task) -> Self {
        let task = Task { grouped: true, ..task };
        let maker = Maker { starter: algorithm.starter(&task), algorithm, task };
        Self {
            plain: maker.plain(),
            maker,
            slots: HashMap::default(),
            named: Vec::new(),
            vacant: Vec::new(),
            agenda: Agenda::default(),
            retained_by_named: 0,
            counters_of_dropped: Counters::new(),
            partition: Partition::default(),
        }
    }

    #[inline]
    pub(crate) fn insert(&mut self, key: &[u8], now: Tick, row: Entry<'_>, journal: &mut Journal) {
        if key.is_empty() {
            self.plain.insert(now, row, journal);
        } else {
            self.insert_named(key, now, row, journal);
        }
    }

    fn insert_named(&mut self, key: &[u8], now: Tick, row: Entry<'_>, journal: &mut Journal) {
        let slot = self.slot(key);
        self.update(slot, |state| state.insert(now, row, journal));
        self.compact_if_due();
    }

    /// Takes a row of a checkpoint. If the row's group has a window of its own, the group's clock
    /// first skips the rows that were not stored.
    pub(crate) fn restore(&mut self, key: &[u8], now: Tick, row: Entry<'_>, journal: &mut Journal) {
        let skip = |state: &mut dyn State| {
            if let Some(own) = (state as &mut dyn Any).downcast_mut::<OwnClock>() {
                own.skip_to_row_with(row.expiry);
            }
        };
        if key.is_empty() {
            skip(&mut *self.plain);
        } else {
            let slot = self.slot(key);
            self.update(slot, skip);
        }
        self.insert(key, now, row, journal);
    }

    /// Takes a run, given each row's group if it has any, and plays every event up to its last arrival.
    pub(crate) fn insert_run(
        &mut self,
        keys: Option<&[&[u8]]>,
        run: Run<'_>,
        journal: &mut Journal,
    ) {
        let key = |row: usize| keys.map_or(&[][..], |keys| keys[row]);
        let end = run.time(run.len() - 1);
        if keys.is_none() && !self.has_named() {
            self.plain.insert_run(run, journal);
            journal.pass_time(self, end);
        } else if self.plain.takes_runs_with_gaps()
            && run.len() >= ROWS_FOR_A_GROUP * self.named.len().max(1)
        {
            let mut partition = std::mem::take(&mut self.partition);
            for row in 0..run.len() {
                partition
                    .assign(row, if key(row).is_empty() { 0 } else { self.slot(key(row)) + 1 });
            }
            journal.interleave(|journal| {
                partition.drain(&run, |number, own| match number.checked_sub(1) {
                    Some(slot) => self.update(slot, |state| state.insert_run(own, journal)),
                    None => self.plain.insert_run(own, journal),
                });
                journal.pass_time(self, end);
            });
            self.partition = partition;
            self.compact_if_due();
        } else {
            for row in 0..run.len() {
                let (now, entry) = (run.time(row), run.entry(row));
                journal.arrive_on(self, now, entry.id, |groups, journal| {
                    groups.insert(key(row), now, entry, journal);
                });
            }
        }
    }

    /// Changes the state in a slot, and keeps the agenda and the count of rows in step with it.
    #[inline]
    fn update(&mut self, slot: usize, change: impl FnOnce(&mut dyn State)) {
        let Some(group) = &mut self.named[slot] else { return };
        self.retained_by_named -= group.state.retained_len();
        change(&mut *group.state);
        self.retained_by_named += group.state.retained_len();
        group.reschedule(slot, &mut self.agenda);
    }

    /// The slot of a key's group, which is started if there is none.
    #[inline]
    fn slot(&mut self, key: &[u8]) -> usize {
        self.slots.get(key).copied().unwrap_or_else(|| self.start(key))
    }

    fn start(&mut self, key: &[u8]) -> usize {
        let slot = self.vacant.pop().unwrap_or_else(|| {
            self.named.push(None);
            self.named.len() - 1
        });
        let (key, state) = (Key::from_slice(key), self.maker.named());
        self.slots.insert(key.clone(), slot);
        self.named[slot] = Some(Group { key, state, due: NEVER });
        slot
    }

    #[inline]
    fn compact_if_due(&mut self) {
        if self.agenda.len() > 64 + 4 * self.slots.len() {
            self.compact();
        }
    }

    /// Gives back the room of vacant slots and of the agenda's stale entries.
    #[cold]
    fn compact(&mut self) {
        let groups: Vec<Group> = self.named.drain(..).flatten().collect();
        self.slots = groups.iter().map(|group| group.key.clone()).zip(0..).collect();
        self.named = groups.into_iter().map(Some).collect();
        (self.agenda, self.vacant) = Default::default();
        for (slot, group) in
            self.named.iter().flatten().enumerate().filter(|(_, group)| group.due != NEVER)
        {
            self.agenda.push((group.due, slot));
        }
    }

    pub(crate) fn collect_garbage(&mut self, now: Tick) {
        self.plain.collect_garbage(now);
        for slot in 0..self.named.len() {
            self.update(slot, |state| state.collect_garbage(now));
        }
    }

    fn advance_named(&mut self, slot: usize, now: Tick, journal: &mut Journal) {
        let Some(group) = self.named[slot].as_mut().filter(|group| group.due == now) else {
            return;
        };
        if group.state.next_event() <= now {
            self.retained_by_named -= group.state.retained_len();
            group.state.advance(now, journal);
            self.retained_by_named += group.state.retained_len();
        }
        group.due = NEVER;
        if group.state.retained_len() > 0 {
            return group.reschedule(slot, &mut self.agenda);
        }
        add_counters(&mut self.counters_of_dropped, &*group.state);
        self.slots.remove(&group.key);
        self.named[slot] = None;
        self.vacant.push(slot);
        if self.named.len() > 64 + 8 * self.slots.len() {
            self.compact();
        }
    }

    pub(crate) fn clear(&mut self) {
        self.plain = self.maker.plain();
        self.named.clear();
        self.compact();
        self.retained_by_named = 0;
        self.counters_of_dropped.clear();
    }

    pub(crate) fn by_key(&self) -> impl Iterator<Item = (&[u8], &dyn State)> {
        let named = self.named.iter().flatten().map(|group| (&*group.key, &*group.state));
        named.chain([(&[][..], &*self.plain)])
    }

    pub(crate) fn has_named(&self) -> bool {
        !self.slots.is_empty()
    }

    pub(crate) fn state(&self, key: &[u8]) -> Option<&dyn State> {
        if key.is_empty() {
            return Some(&*self.plain);
        }
        self.named[*self.slots.get(key)?].as_ref().map(|group| &*group.state)
    }

    pub(crate) fn rival(&self, group: &[u8], now: Tick, key: &[f64]) -> Option<Rival> {
        self.state(group)?.rival(&self.maker.task.relation, now, key)
    }

    pub(crate) fn has_member_equal_to(&self, group: &[u8], now: Tick, key: &[f64]) -> bool {
        self.rival(group, now, key).is_some_and(|rival| rival.is_equal)
    }

    pub(crate) fn states(&self) -> impl Iterator<Item = &dyn State> {
        self.by_key().map(|(_, state)| state)
    }

    #[inline]
    pub(crate) fn retained_len(&self) -> usize {
        self.plain.retained_len() + self.retained_by_named
    }

    pub(crate) fn counters(&self) -> Counters {
        let mut totals = self.counters_of_dropped.clone();
        self.states().for_each(|state| add_counters(&mut totals, state));
        totals
    }

    #[inline]
    fn next_named_due(&self) -> Tick {
        self.agenda.peek().map_or(NEVER, |(due, _)| due)
    }
}

fn add_counters(totals: &mut Counters, state: &dyn State) {
    state.counters(&mut |name, count| *totals.entry(name).or_default() += count);
}

impl Timeline for Groups {
    #[inline]
    fn next_due(&self) -> Tick {
        self.plain.next_event().min(self.next_named_due())
    }

    fn run_due(&mut self, now: Tick, journal: &mut Journal) {
        if self.plain.next_event() <= now {
            self.plain.advance(now, journal);
        }
        while self.next_named_due() <= now
            && let Some((due, slot)) = self.agenda.pop()
        {
            self.advance_named(slot, due, journal);
        }
    }
}
