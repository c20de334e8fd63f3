//! One state for each group, all on one clock.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use crate::algorithm::{Algorithm, Entry, Journal, State, Task, Timeline};
use crate::{NEVER, Tick};

pub(crate) type Counters = BTreeMap<&'static str, u64>;

#[derive(Debug)]
struct Group {
    key: Arc<[u8]>,
    state: Box<dyn State>,
    /// Its place in the agenda, which is never later than its next event.
    due: Tick,
}

type Agenda = BTreeSet<(Tick, Arc<[u8]>)>;

impl Group {
    /// Moves the group up the agenda, if its next event has come nearer.
    #[inline]
    fn reschedule(&mut self, agenda: &mut Agenda) {
        let due = self.state.next_event();
        if due < self.due {
            agenda.remove(&(self.due, self.key.clone()));
            agenda.insert((due, self.key.clone()));
            self.due = due;
        }
    }
}

/// A step touches only the group of its row and those with an event due, so its cost does not
/// depend on how many there are, beyond a hash lookup and a logarithm.
#[derive(Debug)]
pub(crate) struct Groups {
    algorithm: Box<dyn Algorithm>,
    task: Task,
    /// The rows with the empty key. They skip the lookup and the agenda.
    pub(crate) plain: Box<dyn State>,
    named: HashMap<Arc<[u8]>, Group>,
    agenda: Agenda,
    retained_by_named: usize,
    counters_of_dropped: Counters,
}

impl Groups {
    pub(crate) fn new(algorithm: Box<dyn Algorithm>, task: Task) -> Self {
        Self {
            plain: algorithm.start(&task),
            algorithm,
            task: Task { grouped: true, ..task },
            named: HashMap::new(),
            agenda: BTreeSet::new(),
            retained_by_named: 0,
            counters_of_dropped: Counters::new(),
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
        let group = match self.named.get_mut(key) {
            Some(group) => group,
            None => {
                let key: Arc<[u8]> = key.into();
                let state = self.algorithm.start(&self.task);
                self.named.entry(key.clone()).or_insert(Group { key, state, due: NEVER })
            }
        };
        self.retained_by_named -= group.state.retained_len();
        group.state.insert(now, row, journal);
        self.retained_by_named += group.state.retained_len();
        group.reschedule(&mut self.agenda);
    }

    pub(crate) fn collect_garbage(&mut self, now: Tick) {
        self.plain.collect_garbage(now);
        for group in self.named.values_mut() {
            self.retained_by_named -= group.state.retained_len();
            group.state.collect_garbage(now);
            self.retained_by_named += group.state.retained_len();
            group.reschedule(&mut self.agenda);
        }
    }

    fn advance_named(&mut self, key: Arc<[u8]>, now: Tick, journal: &mut Journal) {
        let group = self.named.get_mut(&key).expect("the agenda lists only groups that exist");
        if group.state.next_event() <= now {
            self.retained_by_named -= group.state.retained_len();
            group.state.advance(now, journal);
            self.retained_by_named += group.state.retained_len();
        }
        group.due = group.state.next_event();
        if group.state.retained_len() == 0 {
            add_counters(&mut self.counters_of_dropped, &*group.state);
            self.named.remove(&key);
            if self.named.capacity() > 64 + 8 * self.named.len() {
                self.named.shrink_to(2 * self.named.len());
            }
        } else if group.due != NEVER {
            self.agenda.insert((group.due, key));
        }
    }

    pub(crate) fn clear(&mut self) {
        self.plain = self.algorithm.start(&Task { grouped: false, ..self.task.clone() });
        (self.named, self.agenda, self.retained_by_named) = Default::default();
        self.counters_of_dropped.clear();
    }

    pub(crate) fn by_key(&self) -> impl Iterator<Item = (&[u8], &dyn State)> {
        self.named
            .values()
            .map(|group| (&*group.key, &*group.state))
            .chain([(&[][..], &*self.plain)])
    }

    pub(crate) fn has_named(&self) -> bool {
        !self.named.is_empty()
    }

    pub(crate) fn state(&self, key: &[u8]) -> Option<&dyn State> {
        if key.is_empty() { Some(&*self.plain) } else { Some(&*self.named.get(key)?.state) }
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
        self.agenda.first().map_or(NEVER, |&(due, _)| due)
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
            && let Some((_, key)) = self.agenda.pop_first()
        {
            self.advance_named(key, now, journal);
        }
    }
}
