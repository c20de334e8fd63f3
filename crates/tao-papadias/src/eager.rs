//! Eager: work out at arrival when each row will enter the skyline, and keep only the rows that
//! will.

use std::collections::BTreeMap;

use skyline_core::algorithm::{Algorithm, Entry, Journal, State, Support, Task};
use skyline_core::{NEVER, RowId, Tick};
use skyline_rtree::{AntiDominanceRegion, DominanceRegion, Point, Tree};

/// The Eager algorithm, for up to `D` columns.
///
/// Eager holds only the rows that no younger row dominates, which is the fewest possible. An
/// arrival costs two region queries and an insert, and an expiry costs one removal.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Eager<const D: usize>;

impl<const D: usize> Eager<D> {
    /// The algorithm, which has no settings.
    pub fn new() -> Self {
        Self
    }
}

impl<const D: usize> Algorithm for Eager<D> {
    fn name(&self) -> &'static str {
        "eager"
    }

    fn support(&self) -> Support {
        Support::pareto(D)
    }

    fn start(&self, task: &Task) -> Box<dyn State> {
        let width = task.relation.width();
        Box::new(EagerState::<D> {
            width,
            database: Tree::metered(&task.meter),
            events: BTreeMap::new(),
        })
    }
}

/// What is next due for a row: entering the skyline, or expiring. These are the paper's EL and EX
/// marks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Event {
    Enter,
    Expire,
}

#[derive(Debug)]
struct EagerState<const D: usize> {
    width: usize,
    /// The retained rows. A point's `note` is its influence time: when its last dominator expires.
    database: Tree<D>,
    /// The event list, which has exactly one event for each row of the database.
    events: BTreeMap<(Tick, RowId), (Event, Point<D>)>,
}

impl<const D: usize> EagerState<D> {
    fn enter(&mut self, point: Point<D>, journal: &mut Journal) {
        self.events.insert((point.expiry, point.id), (Event::Expire, point));
        journal.enter(point.id);
    }
}

impl<const D: usize> State for EagerState<D> {
    /// The pre-processing module, E-PM.
    fn insert(&mut self, now: Tick, row: Entry<'_>, journal: &mut Journal) {
        let mut point = Point::new(row);
        for beaten in self.database.take_in(&DominanceRegion(&point.key)) {
            let on_skyline = beaten.note <= now;
            self.events.remove(&(if on_skyline { beaten.expiry } else { beaten.note }, beaten.id));
            if on_skyline {
                journal.leave(beaten.id);
            }
        }
        match self.database.latest_in(&AntiDominanceRegion(&point.key)) {
            Some(dominator) if dominator.expiry >= point.expiry => return,
            Some(dominator) => {
                point.note = dominator.expiry;
                self.events.insert((point.note, point.id), (Event::Enter, point));
            }
            None => self.enter(point, journal),
        }
        self.database.insert(point);
    }

    fn next_event(&self) -> Tick {
        self.events.first_key_value().map_or(NEVER, |(&(due, _), _)| due)
    }

    /// The maintenance module, E-MM.
    fn advance(&mut self, now: Tick, journal: &mut Journal) {
        while let Some(due) = self.events.first_entry().filter(|first| first.key().0 <= now) {
            match due.remove() {
                (Event::Enter, point) => self.enter(point, journal),
                (Event::Expire, point) => {
                    self.database.remove(&point);
                    journal.leave(point.id);
                }
            }
        }
    }

    fn members(&self, visit: &mut dyn FnMut(RowId)) {
        let members = self.events.values().filter(|(event, _)| *event == Event::Expire);
        members.for_each(|(_, point)| visit(point.id));
    }

    fn retained(&self, visit: &mut dyn FnMut(Entry<'_>)) {
        self.database.for_each(|point| visit(point.entry(self.width)));
    }

    fn retained_len(&self) -> usize {
        self.database.len()
    }
}
