//! When members expire, and when those sleepers wake whose witness is not a member.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use skyline_core::{NEVER, Tick};

use crate::table::Slot;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Alarm {
    pub(super) due: Tick,
    pub(super) slot: Slot,
    /// Alarms are not cancelled. One is ignored if its slot has been put to a new use since.
    pub(super) generation: u32,
}

/// Most are set in order, and need no heap.
#[derive(Debug, Default)]
pub(super) struct Alarms {
    in_order: VecDeque<Alarm>,
    others: BinaryHeap<Reverse<Alarm>>,
}

impl Alarms {
    pub(super) fn len(&self) -> usize {
        self.in_order.len() + self.others.len()
    }

    #[inline]
    pub(super) fn next_due(&self) -> Tick {
        let in_order = self.in_order.front().map_or(NEVER, |alarm| alarm.due);
        self.others.peek().map_or(in_order, |alarm| alarm.0.due.min(in_order))
    }

    pub(super) fn set(&mut self, alarm: Alarm) {
        match self.in_order.back() {
            _ if alarm.due == NEVER => {}
            Some(last) if last.due > alarm.due => self.others.push(Reverse(alarm)),
            _ => self.in_order.push_back(alarm),
        }
    }

    #[inline]
    pub(super) fn pop_due(&mut self, now: Tick) -> Option<Alarm> {
        self.in_order.pop_front_if(|alarm| alarm.due <= now).or_else(|| {
            self.others.peek().filter(|alarm| alarm.0.due <= now)?;
            self.others.pop().map(|alarm| alarm.0)
        })
    }

    pub(super) fn retain(&mut self, keep: impl Fn(&Alarm) -> bool) {
        self.in_order.retain(&keep);
        self.others.retain(|alarm| keep(&alarm.0));
    }
}
