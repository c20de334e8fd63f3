//! Finds rows that at least K other rows beat. A *corner* is a key that K rows beat or equal, so that
//! they all beat whatever it beats.

use fearless_simd::f64x8;
use fearless_simd::prelude::*;
use skyline_core::algorithm::dominates;

use crate::kernel::keys::Space;
use crate::kernel::simd::{bits, first, known, specialize};

pub(super) struct Corners {
    /// The corner of all the rows.
    main: Corner,
    /// The key of `main`, 64 times over.
    repeated: Vec<f64>,
    /// A row gets past `main` by being good in some column. Each column has a corner for such rows.
    sides: Vec<Corner>,
    rows_seen: usize,
    /// The corners move in only when the rows have grown by a share, which bounds the time spent on that.
    next_move: usize,
}

#[derive(Clone)]
struct Corner {
    rivals: usize,
    /// NaN at first, which beats nothing and has every row inside it.
    key: Vec<f64>,
    /// The keys of some rows that beat or equal the corner, end to end, and the most values in that list.
    inside: Vec<f64>,
    room: usize,
}

impl Corners {
    pub(super) fn new(space: &Space, rivals: usize) -> Self {
        let (width, key) = (space.width(), vec![f64::NAN; space.width()]);
        let room = rivals.saturating_mul(2 * width).saturating_add(space.tuning.block as usize);
        let main = Corner { rivals, key, inside: Vec::new(), room };
        Self {
            repeated: main.key.repeat(64),
            sides: vec![main.clone(); width],
            main,
            rows_seen: 0,
            next_move: 0,
        }
    }

    /// Adds to `passed` the positions, from `start`, of the keys that no corner beats. `None` if a key
    /// holds NaN.
    pub(super) fn pass(
        &mut self,
        space: &Space,
        keys: &[f64],
        start: usize,
        passed: &mut Vec<usize>,
    ) -> Option<()> {
        specialize!(space.tuning.level, space.width(), |simd, W| {
            let (width, mut next) = (known::<W>(space.width()), 0);
            // The values are compared as they lie, 64 at a time. Only a row with a value that is no
            // worse than the main corner's needs a closer look.
            let limits = self.repeated.as_chunks::<64>().0.iter().cycle();
            for (offset, (values, limits)) in (0..).step_by(64).zip(keys.chunks(64).zip(limits)) {
                let mut worse = 0;
                for (part, pair) in
                    values.as_chunks().0.iter().zip(limits.as_chunks().0).enumerate()
                {
                    let (own, most) =
                        (f64x8::load_array_ref(simd, pair.0), f64x8::load_array_ref(simd, pair.1));
                    worse |= own.simd_gt(most).to_bitmask() << (8 * part);
                }
                for value in bits(!worse & first(values.len())).map(|bit| offset + bit) {
                    let (row, column) = (value / width, value % width);
                    if keys[value].is_nan() {
                        return None;
                    } else if row >= next {
                        let key = &keys[row * width..][..width];
                        let is_beaten = self.main.beats(key) | self.sides[column].beats(key);
                        // Pushing and then truncating costs less than an unpredictable branch.
                        passed.push(start + row);
                        passed.truncate(passed.len() - usize::from(is_beaten));
                        next = row + 1;
                    }
                }
            }
            Some(())
        })?;
        self.move_in_if_due(keys.len() / space.width());
        Some(())
    }

    /// Shows the main corner some keys that need no sifting.
    pub(super) fn note(&mut self, keys: &[f64]) {
        let width = self.main.key.len();
        keys.chunks_exact(width).for_each(|key| _ = self.main.beats(key));
        self.move_in_if_due(keys.len() / width);
    }

    pub(super) fn main(&self) -> &[f64] {
        &self.main.key
    }

    fn move_in_if_due(&mut self, new_rows: usize) {
        self.rows_seen += new_rows;
        if self.rows_seen >= self.next_move {
            self.sides.iter_mut().chain([&mut self.main]).for_each(Corner::move_in);
            self.repeated = self.main.key.repeat(64);
            self.next_move = self.rows_seen + self.rows_seen / 4;
        }
    }
}

impl Corner {
    /// Also notes the key, if it lies inside the corner.
    #[inline(always)]
    fn beats(&mut self, key: &[f64]) -> bool {
        let corner = &self.key[..key.len()];
        // A key with NaN counts as outside, so that a sieve which has refused one stays sound.
        let is_outside = key
            .iter()
            .zip(corner)
            .fold(false, |any, (own, most)| any | (own > most) | own.is_nan());
        if !is_outside && self.inside.len() < self.room {
            self.inside.extend_from_slice(key);
        }
        dominates(corner, key)
    }

    /// Moves to the corner of the rows inside whose worst columns are the best. Columns are compared
    /// by their order alone, so their scales do not matter.
    fn move_in(&mut self) {
        let mut rows = Vec::from_iter(self.inside.chunks_exact(self.key.len()).map(|key| (0, key)));
        if rows.len() <= self.rivals {
            return;
        }
        for column in 0..self.key.len() {
            rows.sort_unstable_by(|a, b| a.1[column].total_cmp(&b.1[column]));
            let mut better = 0;
            for tied in rows.chunk_by_mut(|a, b| a.1[column] == b.1[column]) {
                tied.iter_mut().for_each(|(worst, _)| *worst = better.max(*worst));
                better += tied.len();
            }
        }
        let (best, ..) = rows.select_nth_unstable_by_key(self.rivals, |&(worst, _)| worst);
        for (column, most) in self.key.iter_mut().enumerate() {
            *most = best.iter().map(|(_, key)| key[column]).fold(f64::NEG_INFINITY, f64::max);
        }
        self.inside = best.iter().flat_map(|(_, key)| *key).copied().collect();
    }
}
