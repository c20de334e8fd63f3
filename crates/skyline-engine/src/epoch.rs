//! Arrivals that a guard beats wait here, at the cost of a copy, until the epoch ends. By then a
//! younger row beats nearly all of them, and one backward pass drops those for good.

use std::ops::Range;

use skyline_core::algorithm::{Entry, Run, Task};
use skyline_core::{NEVER, RowId, Tick};

use crate::guards::{CHUNK, Guards};
use crate::tuning::Tuning;

/// An epoch lasts this part of a row's life. Longer ones drop more rows in their backward pass,
/// but leave fewer rows that live long enough to be guards.
const EPOCHS_IN_A_LIFE: u64 = 3;

#[derive(Debug)]
pub(crate) struct Epoch {
    /// Every guard is live until then, and the epoch ends no later. `None` between epochs.
    deadline: Option<Tick>,
    pub(crate) guards: Guards,
    capacity: usize,
    width: usize,
    expires_in_order: bool,
    /// Every arrival of the epoch. Those that got past the guards are the best at beating others.
    ids: Vec<RowId>,
    expiries: Vec<Tick>,
    keys: Vec<f64>,
    /// The positions of the rows that got past, in order. They are not waiting.
    placed: Vec<u32>,
    /// The guards of the backward pass.
    younger: Guards,
    survivors: Vec<u32>,
}

impl Epoch {
    pub(crate) fn new(task: &Task, tuning: Tuning) -> Self {
        Self {
            deadline: None,
            guards: Guards::new(tuning.level, task.relation.clone()),
            capacity: tuning.epoch as usize,
            width: task.relation.width(),
            expires_in_order: task.window.expires_in_order(),
            ids: Vec::new(),
            expiries: Vec::new(),
            keys: Vec::new(),
            placed: Vec::new(),
            younger: Guards::new(tuning.level, task.relation.clone()),
            survivors: Vec::new(),
        }
    }

    #[inline]
    pub(crate) fn deadline(&self) -> Tick {
        self.deadline.unwrap_or(NEVER)
    }

    /// Starts an epoch unless one is running. The life of its first row sets its length.
    #[inline]
    pub(crate) fn open(&mut self, now: Tick, expiry: Tick) {
        if self.deadline.is_none() {
            let length = expiry.abs_diff(now).div_ceil(EPOCHS_IN_A_LIFE);
            let deadline =
                if expiry == NEVER { NEVER } else { now.saturating_add_unsigned(length) };
            self.guards.keep_until(deadline);
            self.deadline = Some(deadline);
        }
    }

    /// How many rows, arriving at these times, the running epoch can take as one chunk.
    #[inline]
    pub(crate) fn room(&self, times: &[Tick]) -> usize {
        let Some(deadline) = self.deadline else { return 0 };
        let times = &times[..times.len().min(CHUNK).min(self.capacity - self.ids.len())];
        match times.last() {
            Some(&last) if last >= deadline => times.partition_point(|&time| time < deadline),
            _ => times.len(),
        }
    }

    #[inline]
    pub(crate) fn is_full(&self) -> bool {
        self.ids.len() == self.capacity
    }

    #[inline]
    pub(crate) fn waiting_len(&self) -> usize {
        self.ids.len() - self.placed.len()
    }

    /// A row that an undying guard beats need not wait for anything.
    #[inline]
    fn keeps_rows(&self) -> bool {
        self.deadline() != NEVER
    }

    /// Records a row, and returns its position.
    #[inline]
    pub(crate) fn append(&mut self, row: Entry<'_>) -> usize {
        let position = self.ids.len();
        if self.keeps_rows() {
            self.ids.push(row.id);
            self.expiries.push(row.expiry);
            self.keys.extend_from_slice(row.key);
        } else if row.expiry != NEVER {
            // Rows expire after all, so the next one starts an epoch that suits it.
            self.deadline = None;
        }
        position
    }

    /// Records some rows of a run, and returns the position of the first.
    #[inline]
    pub(crate) fn append_run(&mut self, run: &Run<'_>, rows: Range<usize>) -> usize {
        let position = self.ids.len();
        if self.keeps_rows() {
            self.ids.extend(run.first + rows.start as u64..run.first + rows.end as u64);
            self.keys.extend_from_slice(&run.keys[rows.start * self.width..rows.end * self.width]);
            self.expiries.extend_from_slice(&run.expiries[rows]);
        }
        position
    }

    /// Notes that the row at `position` got past the guards, and is held elsewhere.
    #[inline]
    pub(crate) fn mark_placed(&mut self, position: usize) {
        if position < self.ids.len() {
            self.placed.push(position as u32);
        }
    }

    fn entry(&self, position: usize) -> Entry<'_> {
        let key = &self.keys[position * self.width..][..self.width];
        Entry::new(self.ids[position], self.expiries[position], key)
    }

    pub(crate) fn waiting(&self) -> impl Iterator<Item = Entry<'_>> {
        let mut placed = self.placed.iter().peekable();
        let waits = move |&position: &usize| placed.next_if_eq(&&(position as u32)).is_none();
        (0..self.ids.len()).filter(waits).map(|position| self.entry(position))
    }

    /// Ends the epoch, and hands over the waiting rows that may still matter, oldest first.
    pub(crate) fn close(&mut self, mut keep: impl FnMut(Entry<'_>)) {
        if self.waiting_len() > 0 {
            self.find_survivors();
        }
        while let Some(position) = self.survivors.pop() {
            keep(self.entry(position as usize));
        }
        self.ids.clear();
        self.expiries.clear();
        self.keys.clear();
        self.placed.clear();
        self.deadline = None;
    }

    fn find_survivors(&mut self) {
        self.younger.clear();
        let mut end = self.ids.len();
        for keys in self.keys.rchunks(CHUNK * self.width) {
            let start = end.saturating_sub(CHUNK);
            // The screen ignores expiries, so it serves only where younger means longer-lived.
            let mut past = if self.expires_in_order {
                self.younger.screen(keys)
            } else {
                u64::MAX >> (CHUNK - (end - start))
            };
            while let Some(offset) = past.checked_ilog2() {
                past ^= 1 << offset;
                let position = start as u32 + offset;
                let key = &keys[offset as usize * self.width..][..self.width];
                let expiry = self.expiries[position as usize];
                if self.younger.stop(key, expiry) {
                    continue;
                }
                self.younger.offer(key, expiry);
                while self.placed.pop_if(|placed| *placed > position).is_some() {}
                if self.placed.last() != Some(&position) {
                    self.survivors.push(position);
                }
            }
            end = start;
        }
    }
}
