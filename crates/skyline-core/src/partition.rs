//! Sorts the rows of a run by group, so that each group can take its rows in one call.

use crate::algorithm::Run;
use crate::{RowId, Tick};

/// Memory for one group's rows at a time.
#[derive(Debug, Default)]
pub(crate) struct Partition {
    /// For each group, the positions of its rows in the run.
    positions: Vec<Vec<u32>>,
    keys: Vec<f64>,
    ids: Vec<RowId>,
    times: Vec<Tick>,
    expiries: Vec<Tick>,
}

impl Partition {
    /// Puts the row at a position in the group with this number. Positions must rise.
    #[inline]
    pub(crate) fn assign(&mut self, position: usize, group: usize) {
        if self.positions.len() <= group {
            self.positions.resize_with(group + 1, Vec::new);
        }
        self.positions[group].push(position as u32);
    }

    /// Hands over each group's number and its rows of the run, and forgets them.
    pub(crate) fn drain(&mut self, run: &Run<'_>, mut take: impl FnMut(usize, Run<'_>)) {
        let Self { positions, keys, ids, times, expiries } = self;
        for (group, positions) in
            positions.drain(..).enumerate().filter(|(_, rows)| !rows.is_empty())
        {
            let rows = positions.iter().map(|&position| position as usize);
            keys.clear();
            rows.clone().for_each(|row| keys.extend(run.keys(row..row + 1).iter().copied()));
            let own = Run {
                len: positions.len(),
                keys,
                ids: Some(refill(ids, rows.clone().map(|row| run.entry(row).id))),
                times: Some(refill(times, rows.clone().map(|row| run.time(row)))),
                expiries: run.expiries.map(|all| refill(expiries, rows.map(|row| all[row]))),
                ..*run
            };
            take(group, own);
        }
    }
}

fn refill<T>(buffer: &mut Vec<T>, items: impl Iterator<Item = T>) -> &[T] {
    buffer.clear();
    buffer.extend(items);
    buffer
}
