//! The cheapest filter. Some rows' *champion* is the one with the least sum, and on most data it
//! beats most of the others.
//!
//! No branch here depends on a row. Numbers alone cannot decide a partial order, so there all rows pass.

use std::hint::select_unpredictable;

use skyline_core::algorithm::dominates;

use crate::kernel::keys::Space;
use crate::kernel::simd::{for_each_passing, known, specialize};

/// Rows meet their groups' champions this many at a time, so that their cache misses overlap.
const BATCH: usize = 256;

/// The rows, of some keys that lie end to end, that their champion does not beat.
pub(super) fn survivors(space: &Space, keys: &[f64]) -> Vec<u32> {
    let mut rows = Vec::from_iter(0..(keys.len() / space.width()) as u32);
    if rows.is_empty() || !space.orders.is_empty() {
        return rows;
    }
    specialize!(space.tuning.level, space.width(), |_simd, W| {
        let width = known::<W>(space.width());
        let (mut champion, mut least) = (0, f64::INFINITY);
        for (row, key) in keys.chunks_exact(width).enumerate() {
            let sum: f64 = key.iter().sum();
            champion = select_unpredictable(sum < least, row, champion);
            least = if sum < least { sum } else { least };
        }
        let (champion, mut count) = (&keys[champion * width..][..width], 0);
        for (row, key) in (0..).zip(keys.chunks_exact(width)) {
            rows[count] = row;
            count += usize::from(!dominates(champion, key));
        }
        rows.truncate(count);
    });
    rows
}

/// As [`survivors`], with a champion for each group. Each row's code is below `groups`.
pub(super) fn survivors_by_group(
    space: &Space,
    keys: &[f64],
    codes: &[u32],
    groups: usize,
) -> Vec<u32> {
    if !space.orders.is_empty() {
        return (0..codes.len() as u32).collect();
    }
    specialize!(space.tuning.level, space.width(), |_simd, W| {
        let width = known::<W>(space.width());
        // A key of NaN beats nothing, and any row takes its place.
        let mut champions = vec![f64::NAN; groups * width];
        let (mut survivors, mut passed) = (Vec::new(), [0; BATCH]);
        let batches = keys.chunks(BATCH * width).zip(codes.chunks(BATCH));
        for (start, (keys, codes)) in (0..).step_by(BATCH).zip(batches) {
            let mut count = 0;
            let passes = |row: usize| {
                let (champion, key) = (
                    &champions[codes[row] as usize * width..][..width],
                    &keys[row * width..][..width],
                );
                !champion.iter().zip(key).fold(true, |all, (a, b)| all & (a < b))
            };
            for_each_passing(codes.len(), passes, |row| {
                (passed[count % BATCH], count) = (row, count + 1)
            });
            for &row in &passed[..count] {
                let (key, champion) = (
                    &keys[row * width..][..width],
                    &mut champions[codes[row] as usize * width..][..width],
                );
                let stays = champion.iter().sum::<f64>() <= key.iter().sum();
                for (own, value) in champion.iter_mut().zip(key) {
                    *own =
                        f64::from_bits(select_unpredictable(stays, own.to_bits(), value.to_bits()));
                }
            }
            survivors.extend(passed[..count].iter().map(|row| (start + row) as u32));
        }
        // The early rows met weaker champions, and a row that ties in some column has passed so far.
        let (passes, mut left) = (
            |place: usize| {
                let row = survivors[place] as usize;
                !dominates(
                    &champions[codes[row] as usize * width..][..width],
                    &keys[row * width..][..width],
                )
            },
            Vec::with_capacity(survivors.len()),
        );
        for_each_passing(survivors.len(), passes, |place| left.push(survivors[place]));
        left
    })
}
