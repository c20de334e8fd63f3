//! The state of a skyline of two columns that most arrivals enter: its members are a staircase.
//!
//! An arrival and an expiry take one search each. A beaten arrival sleeps until the step that beats
//! it expires, and then arrives again. That is slow where many rows are beaten, so the state keeps
//! an account, and asks to be replaced once beaten rows have cost what the replacement will.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap, VecDeque};
use std::sync::Arc;

use skyline_core::algorithm::{Entry, Journal, Rival};
use skyline_core::{NEVER, RowId, Tick};

use crate::kernel::keys::place_among_floats;
use crate::kernel::staircase::{Staircase, Step};
use crate::kernel::tuning::Tuning;
use crate::stream::candidates::schedule::Life;
use crate::stream::context::Context;

/// What the account gains by a row that enters, and loses by one that is dropped or put to sleep.
const ENTERING: i64 = 8;
const DROPPING: i64 = 1;
const SLEEPING: i64 = 4;

/// The account holds at most this much for each member: about the cost of indexing the member.
const CREDIT: i64 = 8;

/// Whether this state can take a task: it needs two totally ordered columns, and rows that expire in order.
pub(crate) fn takes(context: &Context) -> bool {
    context.space.lanes == 2 && context.expires_in_order
}

/// With fewer members than this, the guards and joins of an index do better.
pub(crate) fn fewest_members(tuning: Tuning) -> usize {
    tuning.flat as usize / 16
}

/// These steps are large and mostly out of the cache, so their nodes are smaller than a sweep's.
fn fanout(context: &Context) -> usize {
    (context.space.tuning.fanout as usize / 4).max(4)
}

/// A key's values as bits, for the collections that need a total order.
type Bits = [u64; 2];

#[derive(Debug)]
pub(crate) struct TwoColumns {
    pub(crate) context: Arc<Context>,
    pub(crate) is_grouped: bool,
    /// The tick up to which every event has been played.
    pub(crate) clock: Tick,
    pub(crate) searches: u64,
    /// One member for each key: the youngest that has it.
    staircase: Staircase<f64, Life>,
    /// The other members, by the [place](place_among_floats) of their `x`.
    copies: BTreeMap<(i64, Life), [f64; 2]>,
    members: usize,
    /// The beaten rows, by a tick until which each is beaten.
    sleepers: BinaryHeap<Reverse<(Tick, Life, Bits)>>,
    /// Each retained row that expires, oldest first, with its `x`. The entry of a row that has been
    /// dropped stays until it is due, or until such entries are the majority.
    expiries: VecDeque<(Life, f64)>,
    credit: i64,
}

impl TwoColumns {
    /// Takes over rows that are live at `clock`. Each has a tick until which it is beaten, or `None`
    /// if it is a member.
    pub(crate) fn new<'a>(
        context: Arc<Context>,
        is_grouped: bool,
        clock: Tick,
        rows: impl Iterator<Item = (Entry<'a>, Option<Tick>)>,
    ) -> Self {
        let mut state = Self {
            context,
            is_grouped,
            clock,
            searches: 0,
            staircase: Staircase::default(),
            copies: BTreeMap::new(),
            members: 0,
            sleepers: BinaryHeap::new(),
            expiries: VecDeque::new(),
            credit: 0,
        };
        for (row, wake) in rows {
            match wake {
                Some(wake) => state.put_to_sleep(step_of(row), wake),
                None => _ = state.admit(step_of(row), |_| unreachable!("no member beats another")),
            }
        }
        state.credit = state.most_credit();
        state.list_expiries();
        state
    }

    pub(crate) fn is_overdrawn(&self) -> bool {
        self.credit < 0
    }

    fn most_credit(&self) -> i64 {
        CREDIT * (self.members as i64 - fewest_members(self.context.space.tuning) as i64)
    }

    #[inline]
    pub(crate) fn insert(&mut self, now: Tick, row: Entry<'_>, journal: &mut Journal) {
        let step = step_of(row);
        self.clock = now;
        if self.arrive(step, journal) && row.expiry != NEVER {
            self.expiries.push_back((step.item, step.x));
            if self.expiries.len() > 2 * self.len() {
                self.list_expiries();
            }
        }
    }

    /// Makes a row a member or a sleeper, or drops it. Returns whether the row is retained.
    #[inline]
    fn arrive(&mut self, row: Step<f64, Life>, journal: &mut Journal) -> bool {
        self.searches += 1;
        match self.admit(row, |id| journal.leave(id)) {
            Ok(()) => {
                journal.enter(row.item.id);
                self.credit = self.most_credit().min(self.credit + ENTERING);
            }
            Err(wake) if wake < row.item.expiry => self.put_to_sleep(row, wake),
            Err(_) => {
                self.credit -= DROPPING;
                return false;
            }
        }
        true
    }

    /// Makes a row a member, and drops the members that it beats, which it must outlive. If a member
    /// beats the row, the error is that member's expiry.
    #[inline]
    fn admit(&mut self, row: Step<f64, Life>, mut leave: impl FnMut(RowId)) -> Result<(), Tick> {
        let Self { staircase, copies, members, context, .. } = self;

        let mut drop_member = |life: Life| {
            *members -= 1;
            leave(life.id);
        };
        let offered = staircase.offer(row, fanout(context), |victim| {
            drop_member(victim.item);
            if !copies.is_empty() {
                let place = place_among_floats(victim.x);
                let equal = (place, Life { expiry: Tick::MIN, id: 0 })..(place, victim.item);
                copies.extract_if(equal, |_, _| true).for_each(|((_, life), _)| drop_member(life));
            }
        });
        match offered {
            Ok(()) => {}
            Err(rival) if (rival.x, rival.y) == (row.x, row.y) => self.add_copy(rival, row),
            Err(rival) => return Err(rival.item.expiry),
        }
        self.members += 1;
        Ok(())
    }

    #[inline(never)]
    fn add_copy(&mut self, step: Step<f64, Life>, row: Step<f64, Life>) {
        let (older, younger) = if step.item < row.item { (step, row) } else { (row, step) };
        self.staircase.remove(step.x, |_| true);
        let offered = self.staircase.offer(younger, fanout(&self.context), |_| ());
        debug_assert!(offered.is_ok());
        self.copies.insert((place_among_floats(older.x), older.item), [older.x, older.y]);
    }

    fn put_to_sleep(&mut self, row: Step<f64, Life>, wake: Tick) {
        self.credit -= SLEEPING;
        self.sleepers.push(Reverse((wake, row.item, [row.x, row.y].map(f64::to_bits))));
    }

    #[cold]
    fn list_expiries(&mut self) {
        let mut expiries = Vec::with_capacity(self.expiries.len().min(self.len()));
        self.visit(|row| {
            expiries.extend((row.expiry != NEVER).then(|| (step_of(row).item, row.key[0])))
        });
        expiries.sort_unstable_by_key(|&(life, _)| life);
        self.expiries = expiries.into();
    }

    #[inline]
    pub(crate) fn next_event(&self) -> Tick {
        // A sleeper wakes when some row expires, but that row may have been dropped and unlisted.
        let wake = self.sleepers.peek().map_or(NEVER, |sleeper| sleeper.0.0);
        self.expiries.front().map_or(NEVER, |(life, _)| life.expiry).min(wake)
    }

    #[inline]
    pub(crate) fn advance(&mut self, now: Tick, journal: &mut Journal) {
        self.clock = now;
        while let Some((life, x)) = self.expiries.pop_front_if(|(life, _)| life.expiry <= now) {
            if self.staircase.remove(x, |own| *own == life).is_some()
                || self.copies.remove(&(place_among_floats(x), life)).is_some()
            {
                self.members -= 1;
                journal.leave(life.id);
            }
        }
        if self.sleepers.peek().is_some_and(|sleeper| sleeper.0.0 <= now) {
            self.wake(now, journal);
        }
    }

    /// Lets the sleepers that are due arrive again. None of them beats a member, since whatever beat
    /// the sleeper until now would have beaten the member too. In order of their keys, none beats a
    /// sleeper that has entered before it either.
    #[inline(never)]
    fn wake(&mut self, now: Tick, journal: &mut Journal) {
        let mut woken = Vec::new();
        while let Some(&Reverse((wake, item, bits))) = self.sleepers.peek()
            && wake <= now
        {
            let [x, y] = bits.map(f64::from_bits);
            woken.push(Step { x, y, item });
            self.sleepers.pop();
        }
        woken.sort_unstable_by_key(|row| [row.x, row.y].map(place_among_floats));
        woken.into_iter().for_each(|row| _ = self.arrive(row, journal));
    }

    /// Drops the sleepers that are beaten by a neighbouring step which outlives them.
    pub(crate) fn collect_garbage(&mut self) {
        self.sleepers.retain(|Reverse((_, life, bits))| {
            let [x, y] = bits.map(f64::from_bits);
            self.staircase.covering(x, y).is_none_or(|step| step.item.expiry < life.expiry)
        });
    }

    /// How many rows are retained.
    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.members + self.sleepers.len()
    }

    pub(crate) fn visit_members(&self, mut visit: impl FnMut(Entry<'_>)) {
        let mut visit = |life: Life, key: [f64; 2]| visit(Entry::new(life.id, life.expiry, &key));
        self.staircase.visit(&mut |step| visit(step.item, [step.x, step.y]));
        self.copies.iter().for_each(|(&(_, life), &key)| visit(life, key));
    }

    /// Visits the members, and then the sleepers.
    pub(crate) fn visit(&self, mut visit: impl FnMut(Entry<'_>)) {
        self.visit_members(&mut visit);
        for Reverse((_, life, bits)) in &self.sleepers {
            visit(Entry::new(life.id, life.expiry, &bits.map(f64::from_bits)));
        }
    }

    pub(crate) fn rival(&self, key: &[f64]) -> Option<Rival> {
        let step = self.staircase.covering(key[0], key[1])?;
        Some(Rival { row: step.item.id, is_equal: [step.x, step.y] == key })
    }
}

#[inline(always)]
fn step_of(row: Entry<'_>) -> Step<f64, Life> {
    Step { x: row.key[0], y: row.key[1], item: Life { expiry: row.expiry, id: row.id } }
}

#[cfg(test)]
impl TwoColumns {
    pub(crate) fn audit(&self) {
        use skyline_core::algorithm::dominates;

        self.staircase.audit(fanout(&self.context));
        let mut rows = Vec::new();
        self.visit(|row| rows.push(step_of(row)));
        assert_eq!(rows.len(), self.len());
        assert!(self.expiries.iter().is_sorted_by_key(|(life, _)| life));
        for row in rows.iter().filter(|row| row.item.expiry != NEVER) {
            assert!(self.expiries.contains(&(row.item, row.x)), "a row would never expire");
        }
        for (&(_, life), &[x, y]) in &self.copies {
            assert!(
                self.staircase
                    .covering(x, y)
                    .is_some_and(|step| (step.x, step.y) == (x, y) && step.item > life)
            );
        }
        for Reverse((wake, life, bits)) in &self.sleepers {
            let beats =
                |row: &&Step<f64, Life>| dominates(&[row.x, row.y], &bits.map(f64::from_bits));
            assert!(
                *wake < life.expiry
                    && rows.iter().filter(beats).any(|row| row.item.expiry >= *wake)
            );
        }
    }
}
