//! Arrivals that are beaten until a deadline, and are not joined, wait here at the cost of a copy.
//!
//! By the time the epoch ends, a longer-lived row beats nearly all of them. One backward sweep drops
//! those, and the rest meet the index together.

use skyline_core::algorithm::{Entry, Run};
use skyline_core::{NEVER, RowId, Tick};

use crate::schedule::Life;
use crate::simd::{counting_sort, known};

/// An epoch lasts at most this part of a row's life. Longer ones drop more rows in their sweep, but
/// leave fewer rows that live long enough to hold others back.
const EPOCHS_IN_A_LIFE: u64 = 2;

/// In place of its id, this marks a row that is a candidate already. It is in the epoch only to beat others.
pub(crate) const PLACED: RowId = 0;

/// Some of an epoch's rows, sorted by expiry.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Waiting<'a> {
    pub(crate) rows: &'a [Life],
    pub(crate) keys: &'a [f64],
    /// All the rows are beaten until then, or else it is the candidates' clock.
    pub(crate) floor: Tick,
    /// Whether every candidate that outlives any of these rows is among them.
    pub(crate) is_complete: bool,
}

#[derive(Debug)]
pub(crate) struct Epoch {
    /// The epoch ends no later. [`NEVER`] between epochs.
    pub(crate) deadline: Tick,
    /// How many more arrivals it takes. Zero between epochs.
    pub(crate) room: usize,
    /// Its tick and its room when it opened.
    start: Tick,
    capacity: usize,
    /// The most ticks that the next epoch should last, to judge by how long the last one took.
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

    /// Starts an epoch, given its first row's expiry. Where no row ever expires, it has no deadline.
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

    /// As [`Self::hold`], for arrivals that there is room for.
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

    /// Notes a row that has become a candidate at once.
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

    /// A radix sort, since a comparison sort would be most of what a row with its own expiry costs.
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
