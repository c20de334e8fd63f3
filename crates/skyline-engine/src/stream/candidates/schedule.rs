//! The rows of each indexed point, and when they enter the skyline or expire.

use skyline_core::algorithm::Queue;
use skyline_core::{NEVER, Reason, RowId, Tick};

use crate::stream::candidates::alarms::{Alarm, Alarms};

/// A row without its key. Rows order by expiry.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Life {
    pub(crate) expiry: Tick,
    pub(crate) id: RowId,
}

/// The rows that share one key.
#[derive(Debug)]
struct Point {
    /// The row that expires first.
    first: Life,
    /// The point's other rows. Few points have any, so the queue is boxed to keep a point small.
    copies: Option<Box<Queue<Life>>>,
    /// When the point wakes, if that is before its first row expires, and otherwise that expiry.
    /// [`NEVER`] in a vacant slot.
    alarm: Tick,
}

impl Point {
    #[inline]
    fn is_asleep(&self) -> bool {
        self.alarm < self.first.expiry
    }

    #[inline]
    fn rows(&self) -> impl Iterator<Item = Life> {
        let copies = self.copies.iter().flat_map(|copies| copies.iter());
        std::iter::once(self.first).chain(copies)
    }
}

/// The rows and alarms of all the points. A point is identified by its slot, which the index stores
/// beside its key.
#[derive(Debug)]
pub(crate) struct Schedule {
    points: Vec<Point>,
    vacant: Vec<u32>,
    /// Alarms are never cancelled. An alarm is stale, and ignored, unless its tick equals its
    /// point's `alarm`.
    alarms: Alarms,
    due: Vec<Alarm>,
    rows: usize,
}

impl Schedule {
    pub(crate) fn new() -> Self {
        Self {
            points: Vec::new(),
            vacant: Vec::new(),
            alarms: Alarms::new(),
            due: Vec::new(),
            rows: 0,
        }
    }

    pub(crate) fn rows_len(&self) -> usize {
        self.rows
    }

    #[inline]
    pub(crate) fn next_due(&self) -> Tick {
        self.alarms.next_due()
    }

    #[inline]
    pub(crate) fn rows(&self, slot: u32) -> impl Iterator<Item = Life> {
        self.points[slot as usize].rows()
    }

    /// When a point will enter the skyline, or `None` if it is a member already.
    #[inline]
    pub(crate) fn wake(&self, slot: u32) -> Option<Tick> {
        let point = &self.points[slot as usize];
        point.is_asleep().then_some(point.alarm)
    }

    /// Adds a point with one row, and returns its slot. The point is a member if `wake` is `None`.
    /// Otherwise `wake` must be before the row's expiry.
    #[inline]
    pub(crate) fn add(&mut self, row: Life, wake: Option<Tick>) -> u32 {
        let point = Point { first: row, copies: None, alarm: wake.unwrap_or(row.expiry) };
        let due = point.alarm;
        let slot = match self.vacant.pop() {
            Some(slot) => {
                self.points[slot as usize] = point;
                slot
            }
            None => {
                self.points.push(point);
                u32::try_from(self.points.len() - 1).expect("fewer than 2^32 points fit in memory")
            }
        };
        self.rows += 1;
        self.set_alarm(Alarm { due, slot });
        slot
    }

    /// Adds a row to a point and returns true, unless the row would expire by the time the point
    /// wakes.
    pub(crate) fn add_copy(&mut self, slot: u32, row: Life) -> bool {
        let point = &mut self.points[slot as usize];
        let is_asleep = point.is_asleep();
        if is_asleep && row.expiry <= point.alarm {
            return false;
        }
        point.copies.get_or_insert_default().push(row.max(point.first));
        point.first = row.min(point.first);
        self.rows += 1;
        if !is_asleep && row.expiry < point.alarm {
            point.alarm = row.expiry;
            self.set_alarm(Alarm { due: row.expiry, slot });
        }
        true
    }

    #[inline]
    fn set_alarm(&mut self, alarm: Alarm) {
        self.alarms.set(alarm);
        if self.alarms.len() > 4 * self.points.len() + 64 {
            self.drop_stale_alarms();
        }
    }

    /// Drops stale alarms, and also duplicates: a slot that is reused with the same tick has two
    /// valid alarms.
    #[cold]
    fn drop_stale_alarms(&mut self) {
        let mut seen = vec![false; self.points.len()];
        self.alarms.retain(|&Alarm { due, slot }| {
            self.points[slot as usize].alarm == due
                && !std::mem::replace(&mut seen[slot as usize], true)
        });
    }

    /// Removes a point, and visits its rows.
    #[inline]
    pub(crate) fn remove(&mut self, slot: u32, mut visit: impl FnMut(Life)) {
        let point = &mut self.points[slot as usize];
        visit(point.first);
        self.rows -= 1;
        if let Some(copies) = point.copies.take() {
            self.rows -= copies.len();
            copies.iter().for_each(visit);
        }
        point.alarm = NEVER;
        self.vacant.push(slot);
    }

    /// Wakes points and expires rows up to `now`, and reports each change with its tick, in any
    /// order. Returns how many points are gone.
    #[inline]
    pub(crate) fn advance(
        &mut self,
        now: Tick,
        mut report: impl FnMut(Tick, RowId, Reason),
    ) -> usize {
        let (mut due, vacant) = (std::mem::take(&mut self.due), self.vacant.len());
        self.alarms.drain_until(now, &mut due);
        for Alarm { due, slot } in due.drain(..) {
            let point = &mut self.points[slot as usize];
            if point.alarm != due {
                continue;
            }
            if point.is_asleep() {
                point.rows().for_each(|row| report(due, row.id, Reason::Promoted));
            }
            point.alarm = loop {
                if point.first.expiry > now {
                    break point.first.expiry;
                }
                report(point.first.expiry, point.first.id, Reason::Expired);
                self.rows -= 1;
                let Some(next) = point.copies.as_mut().and_then(|copies| copies.pop()) else {
                    point.copies = None;
                    self.vacant.push(slot);
                    break NEVER;
                };
                point.first = next;
            };
            self.alarms.set(Alarm { due: point.alarm, slot });
        }
        self.due = due;
        self.vacant.len() - vacant
    }
}

#[cfg(test)]
impl Schedule {
    /// Checks the schedule against `indexed`, the slot and expiry of each live point of the index.
    pub(crate) fn audit(&self, indexed: impl Iterator<Item = (u32, Tick)>, clock: Tick) {
        let (alarms, mut slots, mut rows) = (self.alarms.audit(), self.vacant.clone(), 0);
        for (slot, expiry) in indexed {
            let point = &self.points[slot as usize];
            assert_eq!(point.rows().min(), Some(point.first));
            assert_eq!(point.rows().max().map(|last| last.expiry), Some(expiry));
            assert!(clock < point.alarm && point.alarm <= point.first.expiry);
            assert!(
                point.alarm == NEVER
                    || alarms.iter().any(|alarm| (alarm.due, alarm.slot) == (point.alarm, slot))
            );
            rows += point.rows().count();
            slots.push(slot);
        }
        slots.sort_unstable();
        assert!(
            slots.into_iter().eq(0..self.points.len() as u32),
            "each slot is vacant or indexed once"
        );
        assert_eq!(rows, self.rows);
    }
}
