//! The rows that add to a hypervolume, and the limits on them.

use std::collections::HashSet;

use skyline_engine::{Dataset, Relation};

use crate::error::{Error, check_numbers, check_width};

/// Pairs of a number of columns and the most rows allowed with up to that many columns. At the
/// limit, the hardest fronts measured take about a minute.
const LIMITS: [(usize, usize); 13] = [
    (3, usize::MAX),
    (4, 5_000_000),
    (5, 1_000_000),
    (6, 200_000),
    (7, 20_000),
    (8, 5000),
    (9, 1200),
    (10, 500),
    (12, 150),
    (15, 70),
    (20, 38),
    (30, 27),
    (usize::MAX, 24),
];

/// The rows that are better than the reference in every column.
///
/// Each column is scaled by a power of two to an extent near 1. The scaling is exact, and keeps a
/// partial product of sides from overflowing when the volume itself fits in `f64`.
pub(super) struct Points {
    pub(super) positions: Vec<usize>,
    pub(super) keys: Vec<f64>,
    pub(super) reference: Vec<f64>,
    scale: Scale,
}

/// A true volume is two to this power times a scaled one.
#[derive(Clone, Copy)]
pub(super) struct Scale(i32);

impl Points {
    /// Takes the rows at `positions` that are within the reference.
    pub(super) fn new(
        rows: &Dataset<'_>,
        mut positions: Vec<usize>,
        reference: &[f64],
    ) -> Result<Self, Error> {
        let mut reference = key_of_reference(rows.relation(), reference)?;
        let width = reference.len();
        let (mut keys, mut best) = (Vec::with_capacity(positions.len() * width), reference.clone());
        positions.retain(|&row| is_within(rows.key(row), &reference));
        for &row in &positions {
            keys.extend(rows.key(row).iter().zip(&mut best).map(|(&key, best)| {
                *best = if key < *best { key } else { *best };
                key + 0.0
            }));
        }
        if best.contains(&f64::NEG_INFINITY) {
            let at =
                keys.iter().position(|key| key.is_infinite()).expect("the best value is a row's");
            return Err(Error::InfiniteVolume { row: positions[at / width], column: at % width });
        }
        let scale = Scale::fit(&mut best, &mut reference, &mut keys);
        Ok(Self { positions, keys, reference, scale })
    }

    pub(super) fn key(&self, point: usize) -> &[f64] {
        &self.keys[point * self.reference.len()..][..self.reference.len()]
    }

    /// Refuses points that are too many for an exact answer.
    pub(super) fn within_limit(self) -> Result<Self, Error> {
        let columns = self.reference.len();
        if check_limit(self.positions.len(), columns).is_err() {
            let bits: Vec<u64> = self.keys.iter().map(|key| key.to_bits()).collect();
            check_limit(bits.chunks(columns).collect::<HashSet<_>>().len(), columns)?;
        }
        Ok(self)
    }

    pub(super) fn unscaled(&self, volume: f64) -> Result<f64, Error> {
        self.scale.undo(volume)
    }
}

impl Scale {
    /// Scales a box and some keys, so that each side of the box is near 1.
    pub(super) fn fit(best: &mut [f64], worst: &mut [f64], keys: &mut [f64]) -> Self {
        let (width, mut exponent) = (best.len(), 0);
        for (column, (best, worst)) in
            best.iter_mut().zip(worst).enumerate().filter(|(_, (best, worst))| best < worst)
        {
            let power = power_of_two_near(*worst - *best);
            let factor = two_to_the(-power);
            keys.iter_mut().skip(column).step_by(width).for_each(|key| *key *= factor);
            (*best, *worst, exponent) = (*best * factor, *worst * factor, exponent + power);
        }
        Self(exponent)
    }

    #[inline]
    pub(super) fn undo(self, volume: f64) -> Result<f64, Error> {
        let exponent = self.0.clamp(-2040, 2040);
        let volume = volume * two_to_the(exponent / 2) * two_to_the(exponent - exponent / 2);
        if volume.is_finite() { Ok(volume) } else { Err(Error::Overflow) }
    }
}

/// The exponent of a power of two that is near a positive value. Dividing by that power is exact.
#[inline]
fn power_of_two_near(value: f64) -> i32 {
    ((value.to_bits() >> 52) as i32 - 1023).clamp(-1000, 1000)
}

/// The power must be that of a normal float.
#[inline]
fn two_to_the(power: i32) -> f64 {
    f64::from_bits(((power + 1023) as u64) << 52)
}

#[inline]
pub(super) fn is_within(key: &[f64], reference: &[f64]) -> bool {
    key.iter().zip(reference).all(|(key, limit)| key < limit)
}

pub(super) fn key_of_reference(relation: &Relation, reference: &[f64]) -> Result<Vec<f64>, Error> {
    check_numbers(relation)?;
    check_width(relation.width(), reference.len())?;
    let first_not_finite = |values: &[f64]| match values.iter().position(|value| !value.is_finite())
    {
        Some(column) => Err(Error::Reference { column }),
        None => Ok(()),
    };
    first_not_finite(reference)?;
    let key = relation.key(reference)?.into_owned();
    first_not_finite(&key).map(|()| key)
}

pub(super) fn check_limit(rows: usize, columns: usize) -> Result<(), Error> {
    let limit = LIMITS[LIMITS.partition_point(|&(widest, _)| widest < columns)].1;
    if rows <= limit { Ok(()) } else { Err(Error::TooManyRows { rows, columns, limit }) }
}
