//! Keeps the roster's memory in proportion to the rows that can still enter the skyline.

use std::cmp::Reverse;

use skyline_core::Tick;

use super::{Role, Roster};
use crate::index::Index;
use crate::table::{Slot, Verdict};

/// The sleepers are sifted when the roster has grown by this factor.
const GROWTH: usize = 3;

/// The roster is rebuilt when it has this many slots for each row.
const SPARSE: usize = 8;

impl Roster {
    /// Gives back the slots of a burst that has passed. Listing the rows takes time for each slot.
    #[inline]
    pub(super) fn compact_if_sparse(&mut self, now: Tick) {
        if self.records.len() > SPARSE * self.len() + self.tuning.slack as usize / 64 {
            self.compact(now);
        }
    }

    fn compact(&mut self, now: Tick) {
        let mut compact =
            Self::new(self.table.relation.clone(), self.expires_in_order, self.tuning);
        (compact.searches, compact.needed) = (self.searches, self.needed);
        for row in self.rows_in(&[Role::Member, Role::Twin]) {
            let original = match compact.search(row.key, row.expiry) {
                Verdict::Equal(original) => Some(original),
                _ => None,
            };
            let slot = compact.add(row);
            compact.seat(slot, original);
        }
        self.rows_in(&[Role::Sleeper]).for_each(|row| compact.take_beaten(now, row));
        *self = compact;
    }

    #[inline]
    pub(super) fn tidy(&mut self, now: Tick) {
        let (held, slack) = (self.len(), self.tuning.slack as usize);
        self.trail.trim(now, 2 * held + slack);
        if self.alarms.len() > 2 * held + 32 {
            self.alarms.retain(|alarm| self.records[alarm.0.1 as usize].generation == alarm.0.2);
        }
        self.needed = self.needed.clamp(self.members, held);
        if held > GROWTH * self.needed + slack {
            self.sift();
            self.needed = self.len();
        }
    }

    /// Forgets each sleeper that a row which lives as long beats. It goes from the longest-lived
    /// row to the shortest, with an index of the skyline of those seen so far.
    fn sift(&mut self) {
        let held = self.slots_in(&[Role::Member, Role::Shell, Role::Sleeper]);
        let mut rows: Vec<(Reverse<Tick>, Slot)> =
            held.map(|slot| (Reverse(self.table.until(slot)), slot)).collect();
        rows.sort_unstable();

        let (mut later, mut evicted) = (Index::new(self.tuning), Vec::new());
        for (Reverse(until), slot) in rows {
            match later.search(&self.table, self.table.key(slot), Tick::MIN) {
                Verdict::Beaten(_) => self.forget(slot),
                Verdict::Equal(_) => {}
                Verdict::Unbeaten => {
                    later.evict(&self.table, slot, &mut evicted);
                    later.insert(&self.table, slot);
                    for loser in evicted.drain(..) {
                        if self.table.until(loser) == until {
                            self.forget(loser);
                        }
                    }
                }
            }
        }
    }
}
