//! The ranks of a static set of rows. Optimisers call this non-dominated sorting.

mod sweep;

use skyline_core::{Error, NEVER, Relation};

use crate::Engine;
use crate::at_rest::pairs::{self, Pairs};
use crate::at_rest::rounds::{QUERIES, unbeaten};
use crate::at_rest::skyline;
use crate::index::{Index, Points, Tag, UNRANKED};
use crate::kernel::keys::Space;
use crate::kernel::simd::specialize;
use crate::kernel::sorting::in_key_order;
use crate::kernel::threads::Threads;

/// A sample has one row in this many.
const SAMPLED: usize = 16;

/// How many ranks are wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Depth {
    /// The ranks from 1 to N.
    Layers(u32),
    /// The fewest whole ranks that hold N rows, or all the ranks if there are fewer rows.
    Rows(usize),
}

/// The rank of each row, from 1. Rank 1 is the [`skyline`](crate::skyline), rank 2 is the skyline
/// of the other rows, and so on. Equal rows share a rank.
///
/// `rows` holds the rows end to end. [`Dataset`](crate::Dataset) takes other shapes, and can stop
/// after the first ranks. Up to three columns take a sort and a sweep. More columns take an index
/// of all the rows, and on ordinary data the time for each row grows only slowly with the number of
/// rows.
///
/// ```
/// use skyline_engine::{Column::{Max, Min}, ranks};
///
/// let hotels = [[80.0, 3.0], [90.0, 3.0], [120.0, 5.0], [95.0, 2.0]]; // price, stars
/// assert_eq!(ranks([Min, Max], hotels.as_flattened())?, [1, 2, 1, 3]);
/// # Ok::<(), skyline_engine::Error>(())
/// ```
///
/// # Errors
/// As [`skyline`](crate::skyline).
///
/// # Panics
/// There are 2^32 rows or more.
pub fn ranks(relation: impl Into<Relation>, rows: &[f64]) -> Result<Vec<u32>, Error> {
    solve(Engine::new(), &relation.into(), rows)
}

/// [`ranks`], on the threads of the current rayon pool if there are more than three columns. This
/// needs the `rayon` feature.
///
/// # Errors
/// As [`skyline`](crate::skyline).
///
/// # Panics
/// There are 2^32 rows or more.
#[cfg(feature = "rayon")]
pub fn par_ranks(relation: impl Into<Relation>, rows: &[f64]) -> Result<Vec<u32>, Error> {
    solve(Engine::parallel(), &relation.into(), rows)
}

pub(crate) fn solve(engine: Engine, relation: &Relation, rows: &[f64]) -> Result<Vec<u32>, Error> {
    let space = engine.space_at_hand(relation)?;
    Ok(all(&space, engine.threads, relation.keys(rows, &mut Vec::new())?, &mut Pairs::default()))
}

/// The ranks of keys that lie end to end.
pub(super) fn all(space: &Space, threads: Threads, keys: &[f64], pairs: &mut Pairs) -> Vec<u32> {
    match space.lanes {
        1 => sweep::over_lows::<1>(keys.as_chunks().0, space.tuning),
        2 => sweep::over_lows::<2>(keys.as_chunks().0, space.tuning),
        _ if pairs::suit(space, keys.len() / space.width()) => pairs.ranks(space, keys),
        3 if space.orders.is_empty() => sweep::over_staircases(keys.as_chunks().0, space.tuning),
        _ => {
            let points = points(space, keys.chunks_exact(space.width()), UNRANKED);
            Index::packed(space, &points, 0, threads).into_ranks(space, threads)
        }
    }
}

fn points<'a>(space: &Space, keys: impl Iterator<Item = &'a [f64]>, expiry: i64) -> Points {
    let mut points = Points::new(space);
    points.reserve(keys.size_hint().0);
    for (slot, key) in keys.enumerate() {
        space.lay_out::<0>(key, &mut points.keys);
        let slot = u32::try_from(slot).expect("there are fewer than 2^32 rows");
        points.tags.push(Tag { expiry, slot });
    }
    points
}

/// The positions and ranks of the keys down to some depth.
pub(crate) fn first(
    space: &Space,
    threads: Threads,
    keys: &[f64],
    depth: Depth,
    pairs: &mut Pairs,
) -> Vec<(usize, u32)> {
    let (mut ranked, last) = match depth {
        Depth::Layers(0) | Depth::Rows(0) => return Vec::new(),
        Depth::Layers(last) => (at_least(space, threads, keys, last, pairs), last),
        Depth::Rows(rows) => {
            // The skyline is found much sooner than any ranks are, and is often enough.
            if keys.len() / space.width() > space.tuning.pairs as usize
                && let Some(best) = skyline::positions(&space.of_keys(), threads, keys)
                && best.len() >= rows
            {
                return best.into_iter().map(|position| (position, 1)).collect();
            }
            let mut tried = 1;
            loop {
                let ranked = at_least(space, threads, keys, tried, pairs);
                let mut ranks: Vec<u32> = ranked.iter().map(|&(_, rank)| rank).collect();
                let enough = match rows <= ranks.len() {
                    true => *ranks.select_nth_unstable(rows - 1).1,
                    false => u32::MAX,
                };
                if enough <= tried || ranked.len() * space.width() == keys.len() {
                    break (ranked, enough);
                }
                // If enough rows were ranked, the whole ranks down to `enough` hold at least as
                // many, so the next try is the last.
                tried = if enough == u32::MAX { tried.saturating_mul(4) } else { enough };
            }
        }
    };
    ranked.retain(|&(_, rank)| rank <= last);
    ranked
}

/// The positions and ranks of all the keys down to rank `last`, and of some deeper keys.
///
/// A sample is ranked first. A key that is beaten by a key of rank `last` in the sample is too
/// deep, and is dropped. No dropped key beats a remaining key, so the remaining keys have the same
/// ranks among themselves as among all the keys.
fn at_least(
    space: &Space,
    threads: Threads,
    keys: &[f64],
    last: u32,
    pairs: &mut Pairs,
) -> Vec<(usize, u32)> {
    let width = space.width();
    let key = |position: usize| &keys[position * width..][..width];
    let gathered = |positions: &mut dyn Iterator<Item = usize>| -> Vec<f64> {
        positions.flat_map(key).copied().collect()
    };
    let mut barrier = Vec::new();
    if keys.len() / width > space.tuning.pairs as usize {
        let sample = gathered(&mut (0..keys.len() / width).step_by(SAMPLED));
        barrier = first(space, threads, &sample, Depth::Layers(last), pairs);
        barrier.retain(|&(_, rank)| rank == last);
    }
    if barrier.is_empty() {
        return all(space, threads, keys, pairs).into_iter().enumerate().collect();
    }
    // Remove duplicates from the barrier, or a key would be compared with every copy of itself.
    let sampled = |number: u32| key(barrier[number as usize].0 * SAMPLED);
    let mut distinct = in_key_order(barrier.len(), sampled);
    distinct.dedup_by_key(|number| sampled(*number));
    let barrier = points(space, distinct.into_iter().map(sampled), NEVER);
    let barrier = Index::packed(space, &barrier, 0, threads);
    let shares: Vec<_> = keys.chunks(QUERIES * width).enumerate().collect();
    let passed = threads.only_if(shares.len() > 1).map(shares, |(number, share)| {
        let mut laid_out = space.keys();
        laid_out.reserve(share.len() / width);
        specialize!(space.tuning.level, width, |_simd, W| {
            share.chunks_exact(width).for_each(|key| space.lay_out::<W>(key, &mut laid_out));
        });
        let rows = unbeaten(space, &barrier, &laid_out).into_iter();
        rows.map(|row| number * QUERIES + row as usize).collect::<Vec<_>>()
    });
    let passed = passed.concat();
    let ranks = all(space, threads, &gathered(&mut passed.iter().copied()), pairs);
    passed.into_iter().zip(ranks).collect()
}
