//! The levels of one group, for rows that expire.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use super::{LevelKey, split};
use crate::algorithm::{Algorithm, Entry, Journal, Rival, Starter, State, Task};
use crate::{NEVER, Relation, RowId, Tick, Window};

/// Starts the state of each level.
pub(super) struct LevelMaker {
    algorithm: Arc<dyn Algorithm>,
    /// The task of the feasible rows. Its relation has only the objectives.
    task: Task,
    /// Infeasible levels may be very many, so they start as groups do.
    starter: Option<Starter>,
    constraints: usize,
}

impl LevelMaker {
    pub(super) fn new(algorithm: Arc<dyn Algorithm>, task: Task, constraints: usize) -> Self {
        let starter = algorithm.starter(&Task { grouped: true, ..task.clone() });
        Self { algorithm, task, starter, constraints }
    }

    fn start(&self, level: LevelKey) -> Box<dyn State> {
        let grouped = self.task.grouped || level > 0;
        match self.starter.as_ref().filter(|_| grouped) {
            Some(start) => start(),
            None => self.algorithm.start(&Task { grouped, ..self.task.clone() }),
        }
    }
}

impl fmt::Debug for LevelMaker {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.algorithm.fmt(f)
    }
}

#[derive(Debug)]
struct Level {
    state: Box<dyn State>,
    last_expiry: Tick,
}

impl Level {
    fn catch_up(&mut self, now: Tick, journal: &mut Journal) {
        while let due = self.state.next_event()
            && due <= now.min(NEVER - 1)
        {
            self.state.advance(due, journal);
        }
    }
}

/// Only the least level reports its changes. The others catch up with the clock when they are next used.
#[derive(Debug)]
pub(super) struct Levels {
    maker: Arc<LevelMaker>,
    /// Each level outlives all the lesser ones, since it could otherwise never be the least.
    levels: BTreeMap<LevelKey, Level>,
    retained: usize,
}

/// A journal for the changes of a level that is not the least.
fn unread_journal() -> Journal {
    Journal::new(Window::Unbounded)
}

impl Levels {
    pub(super) fn new(maker: Arc<LevelMaker>) -> Self {
        Self { maker, levels: BTreeMap::new(), retained: 0 }
    }

    fn least(&self) -> Option<(LevelKey, &Level)> {
        self.levels.first_key_value().map(|(&key, level)| (key, level))
    }

    /// Changes a level, which is started if there is none, and keeps the count of rows in step with it.
    fn update(&mut self, key: LevelKey, change: impl FnOnce(&mut Level)) {
        let start = || Level { state: self.maker.start(key), last_expiry: Tick::MIN };
        let level = self.levels.entry(key).or_insert_with(start);
        self.retained -= level.state.retained_len();
        change(level);
        self.retained += level.state.retained_len();
    }

    fn drop_level(&mut self, key: LevelKey) {
        self.retained -= self.levels.remove(&key).map_or(0, |level| level.state.retained_len());
    }
}

impl State for Levels {
    fn insert(&mut self, now: Tick, row: Entry<'_>, journal: &mut Journal) {
        let (objectives, key) = split(row.key, self.maker.task.relation.width());
        let lesser = self.levels.range(..key).next_back();
        if lesser.is_some_and(|(_, lesser)| lesser.last_expiry >= row.expiry) {
            return;
        }
        let journal = if lesser.is_some() { &mut unread_journal() } else { journal };
        if self.least().is_some_and(|(least, _)| key < least) {
            self.members(&mut |member| journal.leave(member));
        }
        self.update(key, |level| {
            level.catch_up(now, journal);
            level.state.insert(now, Entry { key: objectives, ..row }, journal);
            level.last_expiry = level.last_expiry.max(row.expiry);
        });
        while let Some((&greater, level)) = self.levels.range(key + 1..).next()
            && level.last_expiry <= row.expiry
        {
            self.drop_level(greater);
        }
    }

    fn next_event(&self) -> Tick {
        self.least().map_or(NEVER, |(_, least)| least.state.next_event().min(least.last_expiry))
    }

    fn advance(&mut self, now: Tick, journal: &mut Journal) {
        let Some((key, &Level { last_expiry, .. })) = self.least() else { return };
        self.update(key, |least| least.catch_up(now, journal));
        if last_expiry <= now {
            self.drop_level(key);
            if let Some((next, _)) = self.least() {
                self.update(next, |level| level.catch_up(now, &mut unread_journal()));
                self.members(&mut |member| journal.enter(member));
            }
        }
    }

    fn members(&self, visit: &mut dyn FnMut(RowId)) {
        self.least().into_iter().for_each(|(_, least)| least.state.members(visit));
    }

    /// A row's whole violation stands in its first constraint.
    fn retained(&self, visit: &mut dyn FnMut(Entry<'_>)) {
        let width = self.maker.task.relation.width();
        let mut key = vec![0.0; width + self.maker.constraints];
        for (&violation, level) in &self.levels {
            key.iter_mut().skip(width).take(1).for_each(|it| *it = f64::from_bits(violation));
            level.state.retained(&mut |row| {
                key[..width].copy_from_slice(row.key);
                visit(Entry { key: &key, ..row });
            });
        }
    }

    fn retained_len(&self) -> usize {
        self.retained
    }

    fn rival(&self, _: &Relation, now: Tick, key: &[f64]) -> Option<Rival> {
        let relation = &self.maker.task.relation;
        let ((objectives, own), (least, level)) = (split(key, relation.width()), self.least()?);
        let mut rival = None;
        if own == least {
            rival = level.state.rival(relation, now, objectives);
        } else if own > least {
            level.state.members(&mut |row| rival = Some(Rival { row, is_equal: false }));
        }
        rival
    }

    fn collect_garbage(&mut self, now: Tick) {
        for key in Vec::from_iter(self.levels.keys().copied()) {
            self.update(key, |level| {
                level.catch_up(now, &mut unread_journal());
                level.state.collect_garbage(now);
            });
        }
    }
}
