//! A priority queue of the ticks at which points next wake or lose a row to expiry.

use skyline_core::{NEVER, Tick};

use crate::kernel::simd::bits;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Alarm {
    pub(crate) due: Tick,
    pub(crate) slot: u32,
}

/// A radix heap of alarms. An alarm's bucket is the highest bit in which its tick differs from the
/// clock. So setting an alarm is one push, and the alarms that are due by a later tick come out
/// together with no sorting.
#[derive(Debug)]
pub(crate) struct Alarms {
    clock: Tick,
    buckets: [Vec<Alarm>; 64],
    earliest: [Tick; 64],
    occupied: u64,
    len: usize,
}

impl Alarms {
    pub(crate) fn new() -> Self {
        let buckets = [const { Vec::new() }; 64];
        Self { clock: Tick::MIN, buckets, earliest: [NEVER; 64], occupied: 0, len: 0 }
    }

    pub(crate) fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub(crate) fn next_due(&self) -> Tick {
        self.earliest.get(self.occupied.trailing_zeros() as usize).copied().unwrap_or(NEVER)
    }

    /// Sets an alarm. Its tick must be after the last tick that was [drained](Self::drain_until).
    #[inline]
    pub(crate) fn set(&mut self, alarm: Alarm) {
        if alarm.due != NEVER {
            let bucket = (alarm.due ^ self.clock).cast_unsigned().ilog2() as usize;
            self.buckets[bucket].push(alarm);
            self.earliest[bucket] = self.earliest[bucket].min(alarm.due);
            self.occupied |= 1 << bucket;
            self.len += 1;
        }
    }

    /// Moves the alarms that are due by `now` to a list, in any order.
    pub(crate) fn drain_until(&mut self, now: Tick, due: &mut Vec<Alarm>) {
        let Some(top) = (now ^ self.clock).cast_unsigned().checked_ilog2() else { return };
        self.clock = now;
        // The top bucket's alarms that are not yet due move to lower buckets, which this loop has
        // already emptied.
        for bucket in bits(self.occupied & (u64::MAX >> (63 - top))) {
            let mut alarms = self.take(bucket);
            for alarm in alarms.drain(..) {
                if alarm.due <= now { due.push(alarm) } else { self.set(alarm) }
            }
            self.buckets[bucket] = alarms;
        }
    }

    pub(crate) fn retain(&mut self, mut keep: impl FnMut(&Alarm) -> bool) {
        for bucket in bits(self.occupied) {
            self.take(bucket).into_iter().filter(&mut keep).for_each(|alarm| self.set(alarm));
        }
    }

    fn take(&mut self, bucket: usize) -> Vec<Alarm> {
        self.earliest[bucket] = NEVER;
        self.occupied &= !(1 << bucket);
        self.len -= self.buckets[bucket].len();
        std::mem::take(&mut self.buckets[bucket])
    }

    #[cfg(test)]
    pub(crate) fn audit(&self) -> Vec<Alarm> {
        for (number, bucket) in self.buckets.iter().enumerate() {
            assert_eq!(self.occupied >> number & 1 == 0, bucket.is_empty());
            assert_eq!(
                self.earliest[number],
                bucket.iter().map(|alarm| alarm.due).min().unwrap_or(NEVER)
            );
            for alarm in bucket {
                assert!(
                    alarm.due > self.clock
                        && (alarm.due ^ self.clock).cast_unsigned() >> number == 1
                );
            }
        }
        let all = self.buckets.concat();
        assert_eq!(all.len(), self.len);
        all
    }
}
