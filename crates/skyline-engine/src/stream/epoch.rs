//! The epoch: a buffer in which arrivals that are beaten until its deadline wait, at the cost of a
//! copy. Rows that are joined do not use it.
//!
//! By the time the epoch ends, nearly every waiting row is beaten by a longer-lived row. One
//! backward sweep drops those rows, and the rest are looked up in the index together.

use skyline_core::algorithm::{Entry, Run};
use skyline_core::{NEVER, RowId, Tick};

use crate::kernel::simd::{counting_sort, known};
use crate::stream::candidates::schedule::Life;

/// An epoch lasts at most 1/N of its first row's life. Longer epochs drop more rows in their sweep,
/// but leave fewer rows that live until the deadline, as a row must in order to make others wait.
const EPOCHS_IN_A_LIFE: u64 = 2;

/// A stand-in id for a row that is already a candidate. Such a row is in the epoch only so that it
/// can beat waiting rows in the sweep.
pub(crate) const PLACED: RowId = 0;

/// Some of an epoch's rows, sorted by expiry.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Waiting<'a> {
    pub(crate) rows: &'a [Life],
    pub(crate) keys: &'a [f64],
    /// The earliest wake that any of the rows can have: a tick until which all of them are beaten,
    /// or else the candidates' clock.
    pub(crate) floor: Tick,
    /// Whether every candidate that outlives any of these rows is among them.
    pub(crate) is_complete: bool,
}

#[derive(Debug)]
pub(crate) struct Epoch {
    /// The tick by which the epoch ends. [`NEVER`] between epochs.
    pub(crate) deadline: Tick,
    /// How many more arrivals the epoch can take. Zero between epochs.
    pub(crate) room: usize,
    /// The tick at which the epoch opened. `capacity` is the room that it had then.
    start: Tick,
    capacity: usize,
    /// The most ticks that the next epoch should last: twice as many as the last epoch took.
    span: u64,
    pub(crate) rows: Vec<Life>,
    pub(crate) keys: Vec<f64>,
    placed: usize,
}

impl Epoch {
    pub(crate) fn new() -> Self {
        Self {
            deadline: NEVER,
            room: 0,
            start: 0,
            capacity: 0,
            span: u64::MAX,
            rows: Vec::new(),
            keys: Vec::new(),
            placed: 0,
        }
    }

    /// Starts an epoch, given its first row's expiry. If no row ever expires, the epoch has no
    /// deadline.
    pub(crate) fn open(&mut self, now: Tick, expiry: Tick, room: usize, expires_in_order: bool) {
        let length = expiry.abs_diff(now).div_ceil(EPOCHS_IN_A_LIFE).min(self.span);
        let is_endless = expires_in_order && expiry == NEVER;
        self.deadline = if is_endless { NEVER } else { now.saturating_add_unsigned(length) };
        (self.start, self.room, self.capacity) = (now, room, room);
    }

    /// Holds a row that is beaten until the deadline, unless it expires by then.
    #[inline(always)]
    pub(crate) fn hold<const W: usize>(&mut self, row: Entry<'_>) {
        if row.expiry > self.deadline {
            self.rows.push(Life { expiry: row.expiry, id: row.id });
            self.keys.extend_from_slice(&row.key[..known::<W>(row.key.len())]);
        }
    }

    /// As [`Self::hold`], for every row of a run. The epoch must have room for them all.
    #[inline]
    pub(crate) fn hold_all(&mut self, run: &Run<'_>) {
        self.room -= run.len();
        if run.expiries().all(|expiry| expiry > self.deadline) {
            self.rows.extend(run.expiries().zip(run.ids()).map(|(expiry, id)| Life { expiry, id }));
            self.keys.extend_from_slice(run.keys(0..run.len()));
        } else if self.deadline != NEVER {
            (0..run.len()).for_each(|row| self.hold::<0>(run.entry(row)));
        }
    }

    /// Records a row that became a candidate on arrival, so that it can beat waiting rows in the
    /// sweep.
    pub(crate) fn note_placed(&mut self, row: Entry<'_>) {
        self.placed += usize::from(row.expiry > self.deadline);
        self.hold::<0>(Entry::new(PLACED, row.expiry, row.key));
    }

    pub(crate) fn arrivals(&self) -> usize {
        self.capacity - self.room
    }

    #[inline]
    pub(crate) fn waiting_len(&self) -> usize {
        self.rows.len() - self.placed
    }

    pub(crate) fn waiting(&self, width: usize) -> impl Iterator<Item = Entry<'_>> {
        let rows = self.rows.iter().zip(self.keys.chunks_exact(width));
        rows.filter(|(row, _)| row.id != PLACED)
            .map(|(row, key)| Entry::new(row.id, row.expiry, key))
    }

    /// Sorts the rows by expiry. It is a radix sort, since a comparison sort would be most of the
    /// cost of a row under per-row expiry.
    pub(crate) fn sort_by_expiry(&mut self, width: usize) {
        let earliest = self.rows.iter().map(|row| row.expiry).min().unwrap_or(NEVER);
        let mut order: Vec<(u64, usize)> =
            self.rows.iter().map(|row| row.expiry.abs_diff(earliest)).zip(0..).collect();
        let (mut sorted, mut unsorted_bits) =
            (order.clone(), order.iter().fold(0, |all, row| all | row.0));
        let digit_bits = order.len().max(4).ilog2().min(11);
        while unsorted_bits != 0 {
            let (shift, mask) = (unsorted_bits.trailing_zeros(), (1 << digit_bits) - 1);
            unsorted_bits &= !(mask << shift);
            counting_sort(&order, &mut sorted, 1 << digit_bits, |row| {
                (row.0 >> shift & mask) as usize
            });
            std::mem::swap(&mut order, &mut sorted);
        }
        let mut keys = Vec::with_capacity(self.keys.len());
        order
            .iter()
            .for_each(|&(_, row)| keys.extend(self.keys[row * width..][..width].iter().copied()));
        (self.rows, self.keys) = (order.iter().map(|&(_, row)| self.rows[row]).collect(), keys);
    }

    /// Forgets the waiting rows, and ends the epoch if one is running.
    pub(crate) fn close(&mut self, now: Tick) {
        if self.deadline != NEVER {
            self.span = now.abs_diff(self.start).saturating_mul(2).max(1);
        }
        self.rows.clear();
        self.keys.clear();
        (self.deadline, self.room, self.capacity, self.placed) = (NEVER, 0, 0, 0);
    }
}
