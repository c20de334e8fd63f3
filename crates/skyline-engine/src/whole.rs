//! The skyline of rows that are all at hand.
//!
//! A first pass keeps a running skyline behind guards, which is all that a small skyline needs.
//! Once that is full, a row joins only in place of one that it beats. What gets through is packed into an
//! index, and each row then looks there for one that beats it. Both passes divide among threads.

use std::collections::HashMap;

use skyline_core::algorithm::Algorithm;
use skyline_core::{Column, Error, NEVER, Relation, Window};

use crate::Engine;
use crate::chunks::{CHUNK, Chunks, first};
use crate::guards::Guards;
use crate::index::Index;
use crate::table::{Slot, Table, Verdict};
use crate::threads::Threads;
use crate::tuning::{Tuning, bits, specialize};

/// Rows are checked so many at a time, so that they are read from memory only once.
const PIECE: usize = 8 * CHUNK;

/// Threads take the second pass's rows so many at a time.
const SHARE: usize = 1024;

/// The positions, from 0 and in order, of the rows that no other row beats.
///
/// `rows` holds them end to end. Equal rows all stay. A small skyline costs little more than
/// reading the rows; a large one also takes memory for a copy of those that come near it.
///
/// ```
/// use skyline_engine::{Column::{Max, Min}, skyline};
///
/// let hotels = [[80.0, 3.0], [90.0, 3.0], [120.0, 5.0]]; // price, stars
/// assert_eq!(skyline([Min, Max], hotels.as_flattened())?, [0, 2]);
/// # Ok::<(), skyline_engine::Error>(())
/// ```
///
/// # Errors
/// The [`Engine`] cannot take the relation, or a row is short or holds a value that its column
/// cannot take.
pub fn skyline(relation: impl Into<Relation>, rows: &[f64]) -> Result<Vec<usize>, Error> {
    solve(Tuning::detect(), &relation.into(), rows, Threads::One)
}

/// [`skyline`], on the threads of the current rayon pool. It needs the `rayon` feature.
///
/// # Errors
/// As [`skyline`].
#[cfg(feature = "rayon")]
pub fn par_skyline(relation: impl Into<Relation>, rows: &[f64]) -> Result<Vec<usize>, Error> {
    solve(Tuning::detect(), &relation.into(), rows, Threads::Pool)
}

pub(crate) fn solve(
    tuning: Tuning,
    relation: &Relation,
    rows: &[f64],
    threads: Threads,
) -> Result<Vec<usize>, Error> {
    let engine = Engine { tuning };
    engine.support().check(engine.name(), relation, Window::Unbounded)?;
    relation.keys(&[], &mut Vec::new())?;

    let per_thread = (rows.len() / relation.width())
        .div_ceil(threads.count())
        .next_multiple_of(PIECE)
        .max(PIECE);
    let parts = rows.chunks(per_thread * relation.width()).enumerate().collect();
    let parts = threads
        .map(parts, |(number, rows)| Candidates::of(tuning, relation, rows, number * per_thread));
    let Some(parts) = parts.into_iter().collect::<Option<Vec<_>>>() else {
        // Checking them all again gives the error its true position.
        return relation.keys(rows, &mut Vec::new()).map(|_| Vec::new());
    };
    let Some(mut candidates) = parts.into_iter().reduce(Candidates::join) else {
        return Ok(Vec::new());
    };
    if !candidates.are_skyline {
        candidates.settle(tuning, threads);
    }
    let standing = candidates.rows.iter().filter(|&&(slot, _)| candidates.standing[slot as usize]);
    Ok(standing.map(|&(_, position)| position).collect())
}

/// The rows that the first pass could not rule out.
struct Candidates {
    /// Copies share a slot. None is reused.
    table: Table,
    /// For each slot, whether nothing is known to beat it.
    standing: Vec<bool>,
    /// Each row's slot and position, in order.
    rows: Vec<(Slot, usize)>,
    are_skyline: bool,
}

impl Candidates {
    /// `None` if a row is invalid.
    fn of(
        tuning: Tuning,
        relation: &Relation,
        rows: &[f64],
        first_position: usize,
    ) -> Option<Self> {
        let table = Table::new(relation.clone());
        let mut pass = FirstPass {
            candidates: Self { table, standing: Vec::new(), rows: Vec::new(), are_skyline: true },
            guards: Guards::new(tuning.level, relation.clone()),
            index: Index::new(tuning),
            room: tuning.running_skyline as usize,
            evicted: Vec::new(),
            by_hash: HashMap::new(),
        };
        let (width, mut buffer, mut chunks) = (relation.width(), Vec::new(), Chunks::default());
        let is_plain = relation.columns().iter().all(|column| *column == Column::Min);
        for (number, piece) in rows.chunks(PIECE * width).enumerate() {
            // No guard beats a NaN, so where that is all there is to check, it can wait for `take`.
            let keys = if is_plain && piece.len().is_multiple_of(width) {
                piece
            } else {
                relation.keys(piece, &mut buffer).ok()?
            };
            if number.is_multiple_of(16) {
                pass.guards.recentre(keys);
            }
            specialize!(tuning.level, width, |simd, W| {
                for (keys, start) in keys
                    .chunks(CHUNK * width)
                    .zip((first_position + number * PIECE..).step_by(CHUNK))
                {
                    let chunk = chunks.fill::<W>(0, keys, pass.guards.origin());
                    for lane in
                        bits(pass.guards.screen::<_, W>(simd, chunk, first(keys.len() / width)))
                    {
                        let key = &keys[lane * width..][..width];
                        if !pass.guards.stop_with::<_, W>(simd, key, NEVER) {
                            pass.take(key, start + lane)?;
                        }
                    }
                }
                Some(())
            })?;
        }
        Some(pass.candidates)
    }

    fn add(&mut self, key: &[f64]) -> Slot {
        self.standing.push(true);
        self.table.add(key, NEVER)
    }

    fn join(mut self, later: Self) -> Self {
        let shift = self.table.append(later.table);
        self.standing.extend(later.standing);
        self.rows.extend(later.rows.iter().map(|&(slot, position)| (slot + shift, position)));
        Self { are_skyline: false, ..self }
    }

    /// The second pass. Rows ask in the order of the index's blocks, which keeps those in cache.
    fn settle(&mut self, tuning: Tuning, threads: Threads) {
        let mut slots: Vec<Slot> = (0..)
            .zip(&self.standing)
            .filter(|(_, standing)| **standing)
            .map(|(slot, _)| slot)
            .collect();
        let index = Index::packed(tuning, &self.table, &mut slots, threads);
        let beaten =
            |slot: &Slot| index.search(&self.table, self.table.key(*slot)) != Verdict::Unbeaten;
        let losers = threads.map(slots.chunks(SHARE).collect(), |share| {
            share.iter().copied().filter(beaten).collect::<Vec<_>>()
        });
        losers.into_iter().flatten().for_each(|slot| self.standing[slot as usize] = false);
    }
}

struct FirstPass {
    candidates: Candidates,
    guards: Guards,
    /// The running skyline, and how much more it may grow.
    index: Index,
    room: usize,
    evicted: Vec<Slot>,
    /// Finds the copies among rows that the full index has no room for. In the second pass each
    /// would otherwise look at all the others.
    by_hash: HashMap<u64, Slot>,
}

impl FirstPass {
    /// Evicts what `key` beats. So even a full index goes on trading weak rows for strong ones.
    fn finds_room(&mut self, key: &[f64]) -> bool {
        self.index.evict(&self.candidates.table, key, &mut self.evicted);
        self.room += self.evicted.len();
        self.evicted.drain(..).for_each(|loser| self.candidates.standing[loser as usize] = false);
        self.room.checked_sub(1).inspect(|&left| self.room = left).is_some()
    }

    /// `None` if the key holds NaN.
    #[inline(never)]
    fn take(&mut self, key: &[f64], position: usize) -> Option<()> {
        if key.iter().any(|value| value.is_nan()) {
            return None;
        }
        let slot = match self.index.search(&self.candidates.table, key) {
            Verdict::Beaten(witness) => {
                self.guards.offer(self.candidates.table.key(witness), NEVER);
                return Some(());
            }
            Verdict::Equal(original) => original,
            Verdict::Unbeaten if self.finds_room(key) => {
                let slot = self.candidates.add(key);
                self.index.insert(&self.candidates.table, slot);
                slot
            }
            Verdict::Unbeaten => {
                let candidates = &mut self.candidates;
                candidates.are_skyline = false;
                let mix = |hash: u64, value: &f64| {
                    (hash ^ (value + 0.0).to_bits())
                        .wrapping_mul(0x9e37_79b9_7f4a_7c15)
                        .rotate_left(29)
                };
                let earlier = *self
                    .by_hash
                    .entry(key.iter().fold(0, mix))
                    .or_insert_with(|| candidates.add(key));
                if candidates.table.key(earlier) == key { earlier } else { candidates.add(key) }
            }
        };
        self.candidates.rows.push((slot, position));
        Some(())
    }
}
