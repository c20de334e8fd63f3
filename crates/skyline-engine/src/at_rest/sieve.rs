//! Drops most of the beaten rows of a table that comes in pieces.

use std::fmt;

use skyline_core::algorithm::dominates;
use skyline_core::{Error, Relation};

use crate::Engine;
use crate::at_rest::screening::Screening;
use crate::kernel::keys::Space;
use crate::kernel::simd::{known, specialize};

/// Drops most of the beaten rows of a table that comes in pieces, for little more than the cost of
/// reading them. Keep the rows that pass, and give those to a [`Dataset`](crate::Dataset).
///
/// A row is dropped only if at least `rivals` earlier rows beat it. So with one rival the rows that
/// pass have the table's skyline, and with K rivals they have its first [K rows](crate::Depth::Rows).
///
/// ```
/// use skyline_engine::{Column::Min, Sieve};
///
/// let mut sieve = Sieve::new([Min, Min], 1)?;
/// assert_eq!(sieve.pass(&[1.0, 1.0])?, [0]);
/// assert_eq!(sieve.pass(&[2.0, 3.0, 0.0, 5.0])?, [1]);
/// # Ok::<(), skyline_engine::Error>(())
/// ```
pub struct Sieve {
    space: Space,
    screening: Screening,
    /// Takes the place of the guards, if one rival is not enough.
    corner: Option<Corner>,
}

/// A key that `rivals` rows beat or equal, so that they all beat whatever it beats.
struct Corner {
    rivals: usize,
    /// NaN at first, which beats nothing and has every row inside it.
    key: Vec<f64>,
    /// The keys of some rows that beat or equal the corner, end to end.
    inside: Vec<f64>,
    rows_seen: usize,
    /// The corner moves in only when the rows have grown by a share, which bounds the time spent on that.
    next_move: usize,
}

impl Sieve {
    /// A sieve that has seen no rows.
    ///
    /// # Errors
    /// The [`Engine`] does not support the relation.
    pub fn new(relation: impl Into<Relation>, rivals: usize) -> Result<Self, Error> {
        Self::of_engine(Engine::new(), &relation.into(), rivals)
    }

    pub(crate) fn of_engine(
        engine: Engine,
        relation: &Relation,
        rivals: usize,
    ) -> Result<Self, Error> {
        let space = engine.space_at_hand(relation)?;
        let key = vec![f64::NAN; space.width()];
        let corner = Corner { rivals, key, inside: Vec::new(), rows_seen: 0, next_move: 0 };
        Ok(Self {
            screening: Screening::new(&space),
            corner: (rivals > 1).then_some(corner),
            space,
        })
    }

    /// Takes the next rows, which lie end to end, and returns the positions among them of those that pass.
    ///
    /// # Errors
    /// A row is short, or holds a value that its column cannot take.
    pub fn pass(&mut self, rows: &[f64]) -> Result<&[usize], Error> {
        if self.try_pass(rows).is_none() {
            self.space.relation.keys(rows, &mut Vec::new())?;
        }
        Ok(&self.screening.positions)
    }

    /// `None` if a row is invalid.
    fn try_pass(&mut self, rows: &[f64]) -> Option<()> {
        let Self { space, screening, corner } = self;
        let (count, step) =
            (rows.len().div_ceil(space.width()), 4 * space.tuning.small_call as usize);
        screening.clear();
        for piece in (0..count).step_by(step).map(|start| start..count.min(start + step)) {
            let mut passed = std::mem::take(&mut screening.positions);
            // Numbers alone cannot decide a partial order, so there all rows pass.
            match corner.as_mut().filter(|_| space.orders.is_empty()) {
                Some(corner) => {
                    let keys = screening.unscreened(space, rows, piece.clone())?;
                    corner.pass(space, keys, piece.start, &mut passed);
                }
                None => {
                    let others = screening.screen_if_it_pays(space, rows, piece)?;
                    screening.unscreened(space, rows, others.clone())?;
                    passed.extend(screening.positions.iter().copied().chain(others));
                    screening.clear();
                }
            }
            screening.positions = passed;
        }
        Some(())
    }
}

impl Corner {
    /// Adds to `passed` the positions, from `first`, of the keys that the corner does not beat.
    fn pass(&mut self, space: &Space, keys: &[f64], first: usize, passed: &mut Vec<usize>) {
        let (width, earlier) = (space.width(), passed.len());
        passed.resize(earlier + keys.len() / width, 0);
        specialize!(space.tuning.level, width, |_simd, W| {
            let width = known::<W>(width);
            let (corner, places, mut count) = (&self.key[..width], &mut passed[earlier..], 0);
            for (position, key) in (first..).zip(keys.chunks_exact(width)) {
                places[count] = position;
                count += usize::from(
                    !corner.iter().zip(key).fold(true, |all, (most, own)| all & (most < own)),
                );
            }
            // A row that ties with the corner in some column has passed so far.
            let (tied, mut count) = (count, 0);
            for place in 0..tied {
                places[count] = places[place];
                count += usize::from(!dominates(
                    corner,
                    &keys[(places[place] - first) * width..][..width],
                ));
            }
            let room = self.rivals.saturating_mul(2).saturating_add(space.tuning.block as usize);
            for key in
                places[..count].iter().map(|position| &keys[(position - first) * width..][..width])
            {
                let is_outside =
                    key.iter().zip(corner).fold(false, |any, (own, most)| any | (own > most));
                if !is_outside && self.inside.len() / width < room {
                    self.inside.extend_from_slice(key);
                }
            }
            passed.truncate(earlier + count);
        });
        self.rows_seen += keys.len() / width;
        if self.rows_seen >= self.next_move && self.inside.len() / width > self.rivals {
            self.move_in();
            self.next_move = self.rows_seen + self.rows_seen / 4;
        }
    }

    /// Moves to the corner of the rows inside whose worst columns are the best. Columns are compared
    /// by their order alone, so their scales do not matter.
    fn move_in(&mut self) {
        let mut rows = Vec::from_iter(self.inside.chunks_exact(self.key.len()).map(|key| (0, key)));
        for column in 0..self.key.len() {
            rows.sort_unstable_by(|a, b| a.1[column].total_cmp(&b.1[column]));
            let mut better = 0;
            for tied in rows.chunk_by_mut(|a, b| a.1[column] == b.1[column]) {
                tied.iter_mut().for_each(|(worst, _)| *worst = better.max(*worst));
                better += tied.len();
            }
        }
        rows.select_nth_unstable_by_key(self.rivals, |&(worst, _)| worst);
        let best = &rows[..self.rivals];
        for (column, most) in self.key.iter_mut().enumerate() {
            *most = best.iter().map(|(_, key)| key[column]).fold(f64::NEG_INFINITY, f64::max);
        }
        self.inside = best.iter().flat_map(|(_, key)| *key).copied().collect();
    }
}

impl fmt::Debug for Sieve {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Sieve({:?})", self.space.relation)
    }
}
