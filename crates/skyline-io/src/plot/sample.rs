//! An even sample of the live rows, gathered in bounded memory.

use std::collections::HashMap;

use skyline_core::{RowId, Tick, Window, is_live};
use skyline_table::Batch;

const SIZE: usize = 1500;

#[derive(Debug)]
struct Sampled {
    id: RowId,
    /// On its group's clock, if that has one.
    expiry: Tick,
    values: Vec<f64>,
    group: Box<[u8]>,
    key: Box<[u8]>,
}

/// Tells which sampled rows are live.
#[derive(Debug)]
struct Clocks {
    now: Tick,
    /// The arrivals of each group, if it has a window of its own.
    of_groups: HashMap<Box<[u8]>, Tick>,
    /// The sampled rows that are still the latest of their keys.
    by_key: HashMap<Box<[u8]>, RowId>,
}

impl Clocks {
    fn is_live(&self, row: &Sampled) -> bool {
        is_live(row.expiry, *self.of_groups.get(&row.group).unwrap_or(&self.now))
            && (row.key.is_empty() || self.by_key.get(&row.key) == Some(&row.id))
    }
}

#[derive(Debug)]
pub(super) struct Sample {
    window: Window,
    arrivals: RowId,
    clocks: Clocks,
    rows: Vec<Sampled>,
    /// One row in 2 to this power is sampled.
    thinning: u32,
}

/// Scrambled, so that no rhythm in the rows lines up with the sample.
fn is_sampled(id: RowId, thinning: u32) -> bool {
    id.wrapping_mul(0x9e37_79b9_7f4a_7c15).leading_zeros() >= thinning
}

impl Sample {
    pub(super) fn new(window: Window) -> Self {
        let clocks = Clocks { now: Tick::MIN, of_groups: HashMap::new(), by_key: HashMap::new() };
        Self { window, arrivals: 0, clocks, rows: Vec::new(), thinning: 0 }
    }

    pub(super) fn note(&mut self, batch: &Batch) {
        let mut withdrawals = batch.withdrawals().iter().peekable();
        for row in 0..=batch.len() {
            while let Some(withdrawal) = withdrawals.next_if(|next| next.after == row) {
                self.clocks.now =
                    withdrawal.time.filter(|_| self.window.is_timed()).unwrap_or(self.clocks.now);
                self.clocks.by_key.remove(&withdrawal.key);
            }
            if row < batch.len() {
                self.arrive(batch, row);
            }
        }
    }

    fn arrive(&mut self, batch: &Batch, row: usize) {
        self.arrivals += 1;
        let (Clocks { now, of_groups, by_key }, id) = (&mut self.clocks, self.arrivals);
        let (group, key) = (batch.group(row), batch.key(row));
        *now = batch.time(row).filter(|_| self.window.is_timed()).unwrap_or(id as Tick);
        let arrival = match self.window {
            Window::CountPerGroup(_) => {
                *of_groups.entry(group.into()).and_modify(|now| *now += 1).or_default()
            }
            _ => *now,
        };
        by_key.remove(key);
        if is_sampled(id, self.thinning) {
            by_key.extend((!key.is_empty()).then(|| (key.into(), id)));
            let (expiry, values) =
                (self.window.expiry(arrival, batch.until(row)), batch.values(row).into());
            self.rows.push(Sampled { id, expiry, values, group: group.into(), key: key.into() });
        }
        if self.rows.len() > 2 * SIZE {
            self.thin();
        }
    }

    fn thin(&mut self) {
        self.rows.retain(|row| self.clocks.is_live(row));
        if self.rows.len() > SIZE {
            self.thinning += 1;
            self.rows.retain(|row| is_sampled(row.id, self.thinning));
        }
        self.clocks.by_key.retain(|_, id| self.rows.binary_search_by_key(id, |row| row.id).is_ok());
    }

    pub(super) fn exclude(&mut self, is_excluded: impl Fn(RowId) -> bool) {
        self.rows.retain(|row| !is_excluded(row.id));
    }

    /// The values of the rows that are live.
    pub(super) fn live(&self) -> Vec<&[f64]> {
        self.rows.iter().filter(|row| self.clocks.is_live(row)).map(|row| &row.values[..]).collect()
    }
}
