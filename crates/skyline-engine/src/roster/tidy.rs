//! Keeps the roster's memory in proportion to the rows that can still enter the skyline.

use std::collections::binary_heap::{BinaryHeap, PeekMut};

use skyline_core::Tick;

use super::{Role, Roster};
use crate::index::Index;
use crate::table::{Slot, Table, Verdict};

/// A sift starts when the roster has grown by this factor.
const GROWTH: usize = 3;

/// Each new row moves a sift on by this many, so that it ends before the roster grows by a tenth.
const PACE: usize = 24;

/// The roster is rebuilt when it has this many slots for each row.
const SPARSE: usize = 8;

/// Forgets each sleeper that a row which lives as long beats.
///
/// It lists the rows, and then goes from the longest-lived to the shortest, with an index of the
/// skyline of those seen so far. It runs a little at a time while rows come and go, so that index
/// has copies of its own. A copy is as good as its row: that goes only if another outdoes it.
#[derive(Debug)]
pub(super) struct Sift {
    /// In rows.
    owed: usize,
    unlisted: Slot,
    /// Sorted runs of expiry, slot and generation, and a heap of their last expiries to merge them.
    runs: Vec<Vec<(Tick, Slot, u32)>>,
    heads: BinaryHeap<(Tick, usize)>,
    copies: Table,
    /// For each copy, the slot and generation that it came from.
    originals: Vec<(Slot, u32)>,
    later: Index,
    kept: usize,
}

impl Sift {
    fn next_row(&mut self) -> Option<(Tick, Slot, u32)> {
        let mut head = self.heads.peek_mut()?;
        let run = &mut self.runs[head.1];
        let row = run.pop();
        match run.last() {
            Some(&(expiry, ..)) => head.0 = expiry,
            None => drop(PeekMut::pop(head)),
        }
        row
    }
}

impl Roster {
    #[inline]
    pub(super) fn tidy(&mut self, now: Tick) {
        let (held, slack) = (self.len(), self.tuning.slack as usize);
        self.trail.trim(now, 2 * held + slack);
        if self.alarms.len() > 2 * held + 32 {
            self.alarms
                .retain(|alarm| self.records[alarm.slot as usize].generation == alarm.generation);
        }
        self.needed = self.needed.clamp(self.members, held);
        if let Some(sift) = &mut self.sift {
            sift.owed += PACE;
        } else if held > GROWTH * self.needed + slack {
            self.sift = Some(self.new_sift());
        }
    }

    fn new_sift(&self) -> Box<Sift> {
        Box::new(Sift {
            owed: PACE,
            unlisted: self.records.len() as Slot,
            runs: Vec::new(),
            heads: BinaryHeap::new(),
            copies: Table::new(self.table.relation.clone()),
            originals: Vec::new(),
            later: Index::new(self.tuning),
            kept: 0,
        })
    }

    /// Runs a whole sift, in place of any that is under way.
    pub(crate) fn sift_at_once(&mut self) {
        self.sift = (self.len() > self.members).then(|| self.new_sift());
        while let Some(mut sift) = self.sift.take() {
            sift.owed = PACE;
            self.sift_a_little(sift);
        }
    }

    /// Does some of the sifting that is owed, in proportion to the arrivals that are being taken.
    /// An epoch's end runs up a large debt at once, and the steps after it share the payment.
    #[inline]
    pub(crate) fn go_on_sifting(&mut self, arrivals: usize) {
        for _ in 0..2 * arrivals {
            let Some(sift) = self.sift.take_if(|sift| sift.owed > 0) else { return };
            self.sift_a_little(sift);
        }
    }

    fn sift_a_little(&mut self, mut sift: Box<Sift>) {
        sift.owed -= PACE;
        if sift.unlisted > 0 {
            let from = sift.unlisted.saturating_sub(self.tuning.page * 16);
            let records = (from..sift.unlisted).map(|slot| (slot, &self.records[slot as usize]));
            let mut run: Vec<_> = records
                .filter(|(_, row)| row.role != Role::Vacant)
                .map(|(slot, row)| (row.expiry, slot, row.generation))
                .collect();
            run.sort_unstable_by_key(|&(expiry, ..)| expiry);
            sift.heads.extend(run.last().map(|&(expiry, ..)| (expiry, sift.runs.len())));
            sift.runs.push(run);
            sift.unlisted = from;
        } else {
            for _ in 0..PACE {
                let Some((expiry, slot, generation)) = sift.next_row() else {
                    self.needed = sift.kept;
                    return;
                };
                self.sift_one(&mut sift, expiry, (slot, generation));
            }
        }
        self.sift = Some(sift);
    }

    fn sift_one(&mut self, sift: &mut Sift, expiry: Tick, original: (Slot, u32)) {
        if self.records[original.0 as usize].generation != original.1 {
            return;
        }
        let key = self.table.key(original.0);
        match sift.later.search(&sift.copies, key) {
            Verdict::Beaten(_) => return self.forget_if_asleep(original),
            Verdict::Equal(_) => {}
            Verdict::Unbeaten => {
                let (copy, mut evicted) =
                    (sift.copies.add(key, expiry), std::mem::take(&mut self.scratch));
                sift.originals.resize(sift.copies.slots() as usize, original);
                sift.originals[copy as usize] = original;
                sift.later.evict(&sift.copies, key, &mut evicted);
                sift.later.insert(&sift.copies, copy);
                for loser in evicted.drain(..) {
                    if sift.copies.until(loser) == expiry {
                        self.forget_if_asleep(sift.originals[loser as usize]);
                        sift.kept -= 1;
                    }
                    sift.copies.free(loser);
                }
                self.scratch = evicted;
            }
        }
        sift.kept += 1;
    }

    fn forget_if_asleep(&mut self, (slot, generation): (Slot, u32)) {
        let record = &self.records[slot as usize];
        if record.generation == generation && record.role == Role::Sleeper {
            self.forget(slot);
        }
    }

    /// Gives back the slots of a burst that has passed. Listing the rows takes time for each slot.
    #[inline]
    pub(super) fn compact_if_sparse(&mut self, now: Tick) {
        if self.records.len() > SPARSE * self.len() + self.tuning.slack as usize / 32 {
            self.compact(now);
        }
    }

    fn compact(&mut self, now: Tick) {
        let mut compact =
            Self::new(self.table.relation.clone(), self.expires_in_order, self.tuning);
        (compact.searches, compact.needed) = (self.searches, self.needed);
        for row in self.rows_in(&[Role::Member, Role::Twin]) {
            let original = match compact.search(row.key) {
                Verdict::Equal(original) => Some(original),
                _ => None,
            };
            let slot = compact.add(row);
            compact.seat(slot, original);
        }
        self.rows_in(&[Role::Sleeper]).for_each(|row| compact.take_beaten(now, row));
        *self = compact;
    }
}
