//! The skyline of many rows that have more than three lanes.
//!
//! The rows that get through a round's filter are packed into an index, which each of them then
//! searches for a row that beats it.

use crate::at_rest::marks::Marks;
use crate::at_rest::rounds::{ANY, QUERIES, Rounds, unbeaten};
use crate::index::{Index, Points, Tag};
use crate::kernel::keys::Space;
use crate::kernel::threads::Threads;

/// The most entries in the hash table that finds duplicate keys.
const RECENT: usize = 1 << 15;

/// The positions of the skyline's rows, in order, or `None` if a row is invalid.
pub(super) fn positions(space: &Space, threads: Threads, rows: &[f64]) -> Option<Vec<usize>> {
    let (mut rounds, mut contenders) = (Rounds::new(space, threads, rows), Contenders::new(space));
    while !rounds.is_done() {
        let front = match contenders.settled {
            0 => Index::new(space),
            _ => Index::packed(space, &contenders.points, 0, rounds.threads),
        };
        let passed = rounds.next_round(
            &front,
            || (space.keys(), Vec::new()),
            |(keys, positions), key, position| {
                keys.push(key);
                positions.push(position);
            },
        );
        for (keys, positions) in passed? {
            keys.iter().zip(positions).for_each(|(key, position)| contenders.add(key, position));
        }
        contenders.settle(space, rounds.threads);
    }
    let mut members = Marks::new(rows.len() / space.width());
    contenders.rows.iter().for_each(|&(_, position)| members.add(position));
    Some(members.positions())
}

/// The rows that nothing is yet known to beat.
struct Contenders {
    /// The rows' keys. Equal rows share a point, or each would be compared with all the others. A
    /// tag's slot is the point's index in this list.
    points: Points,
    /// How many points, at the start of `points`, are the skyline of the earlier rounds. They beat
    /// none of the later points.
    settled: usize,
    /// A direct-mapped hash table that finds duplicate keys. An entry has more bits of the hash, as
    /// a check, and the last point that hashed there. The table misses a few duplicates, but never
    /// the many of a common key, and it stays in the cache.
    recent: Vec<(u32, u32)>,
    /// Each row's point and position.
    rows: Vec<(u32, usize)>,
}

impl Contenders {
    fn new(space: &Space) -> Self {
        Self { points: Points::new(space), settled: 0, recent: Vec::new(), rows: Vec::new() }
    }

    fn add(&mut self, key: &[f64], position: usize) {
        let mix = |hash: u64, value: &f64| {
            (hash.rotate_left(29) ^ (value + 0.0).to_bits()).wrapping_mul(0x9e37_79b9_7f4a_7c15)
        };
        let (hash, next) = (mix(key.iter().fold(0, mix), &0.0), self.points.tags.len() as u32);
        if self.recent.len() < (next as usize + 1).min(RECENT) {
            self.recent =
                vec![(0, u32::MAX); (16 * (next as usize + 4)).next_power_of_two().min(RECENT)];
        }
        let place = (hash >> 48) as usize & (self.recent.len() - 1);
        let (check, point) = &mut self.recent[place];
        if *check != hash as u32 || *point >= next || self.points.keys.get(*point as usize) != key {
            (*check, *point) = (hash as u32, next);
            self.points.push(key, Tag { expiry: ANY.enough, slot: next });
        }
        self.rows.push((*point, position));
    }

    /// Drops the rows that the points of this round beat.
    fn settle(&mut self, space: &Space, threads: Threads) {
        let index = Index::packed(space, &self.points, self.settled, threads);
        let earlier = std::mem::replace(&mut self.points, Points::new(space));
        // Query in the order of the leaves, so that the points of one share need the same few
        // leaves.
        let settled = earlier.keys.iter().zip(earlier.tags.iter().copied()).take(self.settled);
        let in_order: Vec<(&[f64], Tag)> = settled.chain(index.points()).collect();
        // A share that is small beside the index would bring few queries to each leaf.
        let share = (in_order.len() / 24).clamp(QUERIES / 4, QUERIES);
        let standing = threads.only_if(in_order.len() > share).map(
            in_order.chunks(share).collect(),
            |share| {
                let mut keys = space.keys();
                share.iter().for_each(|(key, _)| keys.push(key));
                unbeaten(space, &index, &keys)
                    .iter()
                    .map(|&row| share[row as usize])
                    .collect::<Vec<_>>()
            },
        );
        let mut renumbered = vec![None; in_order.len()];
        for (slot, (key, tag)) in (0..).zip(standing.into_iter().flatten()) {
            renumbered[tag.slot as usize] = Some(slot);
            self.points.push(key, Tag { slot, ..tag });
        }
        self.rows.retain_mut(|(point, _)| {
            renumbered[*point as usize].map(|slot| *point = slot).is_some()
        });
        self.settled = self.points.tags.len();
    }
}
