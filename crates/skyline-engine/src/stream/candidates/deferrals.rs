//! Rows that a shorter-lived row beats, set aside until that row expires.
//!
//! Only per-row expiry has such rows. Left in the index, they would all be found again by each
//! of a succession of short-lived leaders. As a *deferral* they share a best corner, and while some row
//! beats that corner, one search moves them all.

use std::collections::BTreeMap;

use skyline_core::Tick;

use crate::index::split;
use crate::kernel::keys::{Keys, Space, lower};
use crate::stream::candidates::schedule::Life;

#[derive(Debug)]
pub(crate) struct Deferral {
    keys: Keys,
    rows: Vec<Life>,
    /// The least value in each lane.
    low: Vec<f64>,
    /// A partially ordered lane in which the rows differ. If there is one, `low` cannot stand for
    /// the rows, and the deferral has no corner.
    mixed: Option<usize>,
    /// The median expiry of the rows.
    half_life: Tick,
    /// How many times the deferral has been set aside since it was built.
    moves: usize,
}

impl Deferral {
    /// A deferral of these rows, or `None` if there are no rows.
    pub(crate) fn new(space: &Space, keys: Keys, rows: Vec<Life>) -> Option<Self> {
        let mut low = keys.iter().next()?.to_vec();
        keys.iter().for_each(|key| lower(&mut low, key));
        let mut categories = space.orders.iter().map(|&(lane, _)| lane);
        let mixed = categories.find(|&lane| keys.iter().any(|key| key[lane] != low[lane]));
        let half_life = rows.clone().select_nth_unstable(rows.len() / 2).1.expiry;
        Some(Self { keys, rows, low, mixed, half_life, moves: 0 })
    }

    pub(crate) fn len(&self) -> usize {
        self.rows.len()
    }

    pub(crate) fn rows(&self) -> impl Iterator<Item = (&[f64], Life)> {
        self.keys.iter().zip(self.rows.iter().copied())
    }

    /// Whether the deferral may be merged: it must have moved once for each of its rows. A merged
    /// deferral may need halving again at once, if different rows beat its parts, and the moves
    /// amortise that cost.
    fn is_ripe(&self) -> bool {
        self.moves >= self.len()
    }

    /// A key such that whatever beats it beats every row here.
    pub(crate) fn corner(&self) -> Option<&[f64]> {
        self.mixed.is_none().then_some(&self.low)
    }

    fn select(
        &self,
        space: &Space,
        chosen: impl Iterator<Item = usize>,
        outliving: Tick,
    ) -> Option<Self> {
        let (mut keys, mut rows) = (space.keys(), Vec::new());
        for row in chosen.filter(|&row| self.rows[row].expiry > outliving) {
            keys.push(self.keys.get(row));
            rows.push(self.rows[row]);
        }
        Self::new(space, keys, rows)
    }

    /// Cuts the rows that are live at `now` into a low half and a high half, and says which lane
    /// to cut next.
    pub(crate) fn halve(self, space: &Space, lane: usize, now: Tick) -> ([Option<Self>; 2], usize) {
        let mut order: Vec<u32> = (0..self.len() as u32).collect();
        let (split, low, high) =
            split(space, &self.keys, &mut order, self.mixed.unwrap_or(lane), 0.5);
        let halves =
            [low, high].map(|half| self.select(space, half.iter().map(|&row| row as usize), now));
        (halves, split.lane + 1)
    }
}

/// Deferrals by the tick until which all their rows are beaten.
#[derive(Debug, Default)]
pub(crate) struct Deferrals {
    /// For each tick, the deferrals that are not yet ripe, and the ripe deferrals that wait to merge
    /// with one of their size.
    by_due: BTreeMap<Tick, [Vec<Deferral>; 2]>,
    rows: usize,
}

impl Deferrals {
    pub(crate) fn rows_len(&self) -> usize {
        self.rows
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (Tick, &Deferral)> {
        self.by_due.iter().flat_map(|(&due, deferrals)| {
            deferrals.iter().flatten().map(move |deferral| (due, deferral))
        })
    }

    #[inline]
    pub(crate) fn next_due(&self) -> Tick {
        self.by_due.first_key_value().map_or(skyline_core::NEVER, |(&due, _)| due)
    }

    /// Sets a deferral aside until `due`. Ripe deferrals of about the same size merge, so that each tick
    /// ends up with only a few deferrals.
    pub(crate) fn put(&mut self, space: &Space, due: Tick, deferral: Deferral) {
        let live = if deferral.half_life <= due {
            deferral.select(space, 0..deferral.len(), due)
        } else {
            Some(deferral)
        };
        let Some(mut deferral) = live else { return };
        self.rows += deferral.len();
        deferral.moves += 1;
        let [unripe, ripe] = self.by_due.entry(due).or_default();
        if !deferral.is_ripe() {
            unripe.push(deferral);
        } else if let Some(alike) =
            ripe.iter().position(|other| other.len().ilog2() == deferral.len().ilog2())
        {
            let Deferral { mut keys, mut rows, .. } = ripe.swap_remove(alike);
            keys.append(&deferral.keys);
            rows.extend(deferral.rows);
            unripe.extend(Deferral::new(space, keys, rows));
        } else {
            ripe.push(deferral);
        }
    }

    /// Removes and returns the deferrals of the earliest tick, if that tick is `now` or before.
    pub(crate) fn take_due(&mut self, now: Tick) -> Option<Vec<Deferral>> {
        let [mut deferrals, ripe] =
            self.by_due.first_entry().filter(|entry| *entry.key() <= now)?.remove();
        deferrals.extend(ripe);
        self.rows -= deferrals.iter().map(Deferral::len).sum::<usize>();
        Some(deferrals)
    }
}

#[cfg(test)]
impl Deferrals {
    pub(crate) fn audit(&self, space: &Space, clock: Tick) {
        assert_eq!(self.iter().map(|(_, deferral)| deferral.len()).sum::<usize>(), self.rows);
        for (due, deferral) in self.iter() {
            assert!(due > clock && deferral.keys.len() == deferral.len());
            let Some(corner) = deferral.corner() else { continue };
            for key in deferral.keys.iter() {
                assert!(
                    corner.iter().zip(key).all(|(low, value)| low <= value)
                        && space.orders_agree(corner, key)
                );
            }
        }
    }
}
