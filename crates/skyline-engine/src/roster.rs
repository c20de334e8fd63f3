//! The skyline, and the beaten rows that may yet enter it.
//!
//! Only members are indexed. A beaten row needs just one *witness*, a live row that beats it, and
//! sleeps until that expires. Then it asks the skyline again.

mod alarms;
mod rings;
mod tidy;
mod trail;

use skyline_core::algorithm::{Entry, Journal};
use skyline_core::{NEVER, Relation, RowId, Tick};

use crate::index::Index;
use crate::table::{Slot, Table, Verdict};
use crate::tuning::Tuning;
use alarms::{Alarm, Alarms};
use rings::Rings;
use trail::Trail;

/// A first sleep is too short if it covers less than this part of the row's remaining life. The
/// part doubles with each sleep, so a restless row soon asks the trail for a better witness.
const SHORT_SLEEP: u64 = 64;

/// With so many rows for each member that must all be kept, values are worsening. Every sleeper
/// then asks the trail, or one member's expiry would wake a good part of the window at once.
const BACKLOG: usize = 64;

/// Up to so many rows promoted in one step are scanned, which is cheaper than asking the index.
const FEW_PROMOTED: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Role {
    Vacant,
    /// On the skyline and in the index.
    Member,
    /// On the skyline, as a copy of a row in the index. A million copies need one entry there.
    Twin,
    /// An expired member that stays in the index to stand for its twins.
    Shell,
    Sleeper,
}

#[derive(Clone, Copy, Debug)]
struct Record {
    id: RowId,
    expiry: Tick,
    /// Where it is on the trail, if it is.
    trail_mark: Option<trail::Mark>,
    /// Counts the slot's uses, so that an alarm set for an earlier row is ignored.
    generation: u32,
    sleeps: u8,
    role: Role,
}

#[derive(Debug)]
pub(crate) struct Roster {
    tuning: Tuning,
    expires_in_order: bool,
    table: Table,
    records: Vec<Record>,
    index: Index,
    rings: Rings,
    alarms: Alarms,
    trail: Trail,
    members: usize,
    sleepers: usize,
    /// How many rows were left by the last sift, or fewer if there have been fewer since.
    needed: usize,
    sift: Option<Box<tidy::Sift>>,
    scratch: Vec<Slot>,
    pub(crate) searches: u64,
}

impl Roster {
    pub(crate) fn new(relation: Relation, expires_in_order: bool, tuning: Tuning) -> Self {
        Self {
            tuning,
            expires_in_order,
            table: Table::new(relation),
            records: Vec::new(),
            index: Index::new(tuning),
            rings: Rings::default(),
            alarms: Alarms::default(),
            trail: Trail::default(),
            members: 0,
            sleepers: 0,
            needed: 0,
            sift: None,
            scratch: Vec::new(),
            searches: 0,
        }
    }

    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.members + self.sleepers
    }

    #[inline]
    pub(crate) fn next_alarm(&self) -> Tick {
        self.alarms.next_due()
    }

    pub(crate) fn members(&self) -> impl Iterator<Item = RowId> {
        self.rows_in(&[Role::Member, Role::Twin]).map(|row| row.id)
    }

    pub(crate) fn rows(&self) -> impl Iterator<Item = Entry<'_>> {
        self.rows_in(&[Role::Member, Role::Twin, Role::Sleeper])
    }

    fn rows_in(&self, roles: &[Role]) -> impl Iterator<Item = Entry<'_>> {
        self.slots_in(roles).map(|slot| {
            let Record { id, expiry, .. } = self.records[slot as usize];
            Entry::new(id, expiry, self.table.key(slot))
        })
    }

    fn slots_in(&self, roles: &[Role]) -> impl Iterator<Item = Slot> {
        (0..).zip(&self.records).filter(|(_, row)| roles.contains(&row.role)).map(|(slot, _)| slot)
    }

    /// Takes a new row. If it is beaten, returns its witness's key and expiry.
    pub(crate) fn arrive(
        &mut self,
        now: Tick,
        row: Entry<'_>,
        journal: &mut Journal,
    ) -> Option<(&[f64], Tick)> {
        self.tidy(now);
        match self.search(row.key) {
            Verdict::Beaten(witness) => {
                self.hold(now, row, witness);
                return Some((self.table.key(witness), self.table.until(witness)));
            }
            Verdict::Equal(original) => {
                let slot = self.add(row);
                self.enter(slot, Some(original), journal);
                self.pass_sleepers(original, original);
            }
            Verdict::Unbeaten => {
                let slot = self.add(row);
                self.index.evict(&self.table, row.key, &mut self.scratch);
                self.enter(slot, None, journal);
                while let Some(loser) = self.scratch.pop() {
                    self.demote(loser, slot, journal);
                }
                self.compact_if_sparse(now);
            }
        }
        None
    }

    /// Takes a row that some row on the roster is known to beat.
    pub(crate) fn take_beaten(&mut self, now: Tick, row: Entry<'_>) {
        self.tidy(now);
        match self.search(row.key) {
            Verdict::Beaten(witness) => self.hold(now, row, witness),
            _ => unreachable!("a member beats whatever a live row beats"),
        }
    }

    pub(crate) fn advance(&mut self, now: Tick, journal: &mut Journal) {
        let mut woken = std::mem::take(&mut self.scratch);
        while let Some(Alarm { slot, generation, .. }) = self.alarms.pop_due(now) {
            match self.records[slot as usize] {
                record if record.generation != generation => {}
                Record { role: Role::Sleeper, .. } => woken.push(slot),
                _ => self.expire(slot, &mut woken, journal),
            }
        }
        // Ask about all of them first: few are left to sort.
        woken.retain(|&slot| {
            self.searches += 1;
            let verdict = self.index.search(&self.table, self.table.key(slot));
            self.stays_awake(now, slot, verdict)
        });
        self.promote(now, &mut woken, journal);
        woken.clear();
        self.scratch = woken;
        self.compact_if_sparse(now);
    }

    /// Promotes rows that no member beats, unless one of them beats the other.
    fn promote(&mut self, now: Tick, rows: &mut [Slot], journal: &mut Journal) {
        rows.sort_unstable_by(|&a, &b| self.table.lexical(a, b));
        let mut indexed = 0;
        for next in 0..rows.len() {
            let slot = rows[next];
            let key = self.table.key(slot);
            let verdict = if indexed <= FEW_PROMOTED {
                self.table.scan::<0>(&rows[..indexed], key)
            } else {
                self.index.search(&self.table, key)
            };
            if let Verdict::Equal(original) = verdict {
                self.enter(slot, Some(original), journal);
            } else if self.stays_awake(now, slot, verdict) {
                self.enter(slot, None, journal);
                rows[indexed] = slot;
                indexed += 1;
            }
        }
    }

    /// Forgets a woken row, or puts it back to sleep, if it is beaten or has expired.
    fn stays_awake(&mut self, now: Tick, slot: Slot, verdict: Verdict) -> bool {
        let expiry = self.table.until(slot);
        match verdict {
            _ if expiry <= now => self.forget(slot),
            Verdict::Beaten(witness) if self.table.until(witness) >= expiry => self.forget(slot),
            Verdict::Beaten(witness) => self.sleep(now, slot, witness),
            _ => return true,
        }
        false
    }

    fn search(&mut self, key: &[f64]) -> Verdict {
        self.searches += 1;
        self.index.search(&self.table, key)
    }

    fn hold(&mut self, now: Tick, row: Entry<'_>, witness: Slot) {
        if row.expiry > self.table.until(witness) {
            let slot = self.add(row);
            self.sleep(now, slot, witness);
        }
    }

    /// Puts a row to sleep on a member that it outlives, or on a longer-lived row of the trail.
    fn sleep(&mut self, now: Tick, slot: Slot, witness: Slot) {
        let record = &mut self.records[slot as usize];
        let (waking, expiry) = (self.table.until(witness), record.expiry);
        let patience = SHORT_SLEEP.unbounded_shr(record.sleeps.into());
        record.sleeps = record.sleeps.saturating_add(1);
        let is_short = waking.abs_diff(now).saturating_mul(patience) < expiry.abs_diff(now);
        let is_restless = is_short && (self.sleepers > 4 * self.members || record.sleeps > 3);
        if is_restless || self.needed > BACKLOG * self.members + self.tuning.slack as usize / 8 {
            let (relation, key) = (&self.table.relation, self.table.key(slot));
            let mark = *record.trail_mark.get_or_insert_with(|| self.trail.append(key, expiry));
            match self.trail.later_witness(relation, key, mark, waking) {
                Some(later) if later >= expiry => return self.forget(slot),
                Some(later) => return self.set_alarm(later, slot),
                None => {}
            }
        }
        self.rings.add_sleeper(witness, slot);
    }

    /// Stores a row as a sleeper that has no witness yet.
    fn add(&mut self, row: Entry<'_>) -> Slot {
        let slot = self.table.add(row.key, row.expiry);
        let generation = self.records.get(slot as usize).map_or(0, |old| old.generation);
        let Entry { id, expiry, .. } = row;
        let record =
            Record { id, expiry, trail_mark: None, generation, sleeps: 0, role: Role::Sleeper };
        match self.records.get_mut(slot as usize) {
            Some(old) => *old = record,
            None => {
                self.records.push(record);
                self.rings.grow();
            }
        }
        self.sleepers += 1;
        slot
    }

    /// Drops a sleeper.
    fn forget(&mut self, slot: Slot) {
        self.rings.unlink(slot);
        self.sleepers -= 1;
        self.vacate(slot);
    }

    fn vacate(&mut self, slot: Slot) {
        let record = &mut self.records[slot as usize];
        record.role = Role::Vacant;
        record.generation = record.generation.wrapping_add(1);
        self.table.free(slot);
    }

    fn set_alarm(&mut self, due: Tick, slot: Slot) {
        self.alarms.set(Alarm { due, slot, generation: self.records[slot as usize].generation });
    }

    /// Puts a row on the skyline, as the twin of `original` if it has one.
    fn enter(&mut self, slot: Slot, original: Option<Slot>, journal: &mut Journal) {
        journal.enter(self.records[slot as usize].id);
        self.seat(slot, original);
    }

    fn seat(&mut self, slot: Slot, original: Option<Slot>) {
        let expiry = self.records[slot as usize].expiry;
        self.records[slot as usize].role = match original {
            Some(original) => {
                self.rings.add_twin(original, slot);
                self.table.set_until(original, expiry.max(self.table.until(original)));
                Role::Twin
            }
            None => {
                self.index.insert(&self.table, slot);
                Role::Member
            }
        };
        self.sleepers -= 1;
        self.members += 1;
        self.set_alarm(expiry, slot);
    }

    /// Takes a member or twin off the skyline. If it was the last copy, its sleepers wake.
    fn expire(&mut self, slot: Slot, woken: &mut Vec<Slot>, journal: &mut Journal) {
        let record = &mut self.records[slot as usize];
        journal.leave(record.id);
        self.members -= 1;
        let mut rest = slot;
        if record.role == Role::Twin {
            rest = self.rings.next_twin(slot).expect("a twin has an original");
            self.rings.unlink(slot);
            self.vacate(slot);
        } else {
            record.role = Role::Shell;
        }
        if self.records[rest as usize].role == Role::Shell && self.rings.next_twin(rest).is_none() {
            self.index.remove(&self.table, rest);
            woken.extend(std::iter::from_fn(|| self.rings.pop_sleeper(rest)));
            self.vacate(rest);
        }
    }

    /// Takes an evicted entry of the index off the skyline, with its twins.
    fn demote(&mut self, loser: Slot, winner: Slot, journal: &mut Journal) {
        self.pass_sleepers(loser, winner);
        let mut next = Some(loser);
        while let Some(slot) = next {
            next = self.rings.next_twin(slot);
            self.rings.unlink(slot);
            let record = &mut self.records[slot as usize];
            if record.role == Role::Shell {
                self.vacate(slot);
                continue;
            }
            journal.leave(record.id);
            self.members -= 1;
            if record.expiry <= self.table.until(winner) {
                self.vacate(slot);
                continue;
            }
            record.role = Role::Sleeper;
            record.generation = record.generation.wrapping_add(1);
            self.table.set_until(slot, record.expiry);
            self.sleepers += 1;
            self.rings.add_sleeper(winner, slot);
        }
    }

    /// The arrival at `heir` beats whatever `member` did. If it also outlives all that, as it does
    /// when rows expire in order, those rows go without another look.
    fn pass_sleepers(&mut self, member: Slot, heir: Slot) {
        if self.expires_in_order || self.table.until(heir) == NEVER {
            while let Some(sleeper) = self.rings.pop_sleeper(member) {
                self.forget(sleeper);
            }
        } else if member != heir {
            self.rings.move_sleepers(member, heir);
        }
    }

    #[cfg(test)]
    pub(crate) fn audit(&self) {
        let mut indexed = self.index.audit(&self.table);
        indexed.sort_unstable();
        assert!(self.records.len() <= 8 * 3 * self.len() + 64, "slots follow rows");
        assert!(self.slots_in(&[Role::Member, Role::Shell]).eq(indexed));
    }
}
