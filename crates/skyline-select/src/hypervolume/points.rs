//! The rows that add to a hypervolume, and the limits on them.

use std::borrow::Cow;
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
pub(super) struct Points<'a> {
    rows: &'a Dataset<'a>,
    /// The row of each point, unless all the rows are points.
    positions: Option<Vec<usize>>,
    pub(super) keys: Cow<'a, [f64]>,
    /// The least key of each column.
    pub(super) best: Vec<f64>,
    pub(super) reference: Vec<f64>,
    scale: Scale,
}

/// A true volume is two to this power times a scaled one.
///
/// Where a partial product of sides could overflow, or lose its digits, each column is scaled by a power
/// of two to an extent near 1. That is exact.
#[derive(Clone, Copy)]
pub(super) struct Scale(i32);

impl<'a> Points<'a> {
    /// Takes the rows that are within the reference, of those at `positions` or else of all.
    pub(super) fn new(
        rows: &'a Dataset<'a>,
        mut positions: Option<Vec<usize>>,
        reference: &[f64],
    ) -> Result<Self, Error> {
        let mut reference = key_of_reference(rows.relation(), reference)?;
        let (width, mut keys) = (reference.len(), Cow::Borrowed(rows.keys()));
        let mut best = positions.is_none().then(|| best_within(&keys, &reference)).flatten();
        if best.is_none() {
            let positions = positions.get_or_insert_with(|| (0..rows.len()).collect());
            positions.retain(|&row| is_within(rows.key(row), &reference));
            keys = positions.iter().flat_map(|&row| rows.key(row)).copied().collect();
            best = best_within(&keys, &reference);
        }
        let mut best = best.expect("the other rows were left out");
        let mut scale = Scale(0);
        if best.contains(&f64::NEG_INFINITY) {
            let at =
                keys.iter().position(|key| key.is_infinite()).expect("the best value is a row's");
            let row = positions.map_or(at / width, |positions| positions[at / width]);
            return Err(Error::InfiniteVolume { row, column: at % width });
        } else if Scale::is_needed(&best, &reference) {
            scale = Scale::fit(&mut best, &mut reference, keys.to_mut());
        }
        Ok(Self { rows, positions, keys, best, reference, scale })
    }

    pub(super) fn len(&self) -> usize {
        self.keys.len() / self.reference.len()
    }

    pub(super) fn row_of(&self, point: usize) -> usize {
        self.positions.as_ref().map_or(point, |positions| positions[point])
    }

    /// The points in lexicographic order.
    pub(super) fn order(&self) -> Vec<usize> {
        if self.positions.is_none() {
            self.rows.order()
        } else {
            order(&self.keys, self.reference.len())
        }
    }

    /// For each row, the true volume of its point, or 0.
    pub(super) fn by_row(&self, mut volumes: Vec<f64>) -> Result<Vec<f64>, Error> {
        if self.scale.0 != 0 {
            volumes
                .iter_mut()
                .try_for_each(|volume| self.unscaled(*volume).map(|it| *volume = it))?;
        }
        let Some(positions) = &self.positions else { return Ok(volumes) };
        let mut all = vec![0.0; self.rows.len()];
        positions.iter().zip(volumes).for_each(|(&row, volume)| all[row] = volume);
        Ok(all)
    }

    pub(super) fn key(&self, point: usize) -> &[f64] {
        &self.keys[point * self.reference.len()..][..self.reference.len()]
    }

    /// Refuses points that are too many for an exact answer.
    pub(super) fn within_limit(self) -> Result<Self, Error> {
        let columns = self.reference.len();
        if check_limit(self.len(), columns).is_err() {
            let bits: Vec<u64> = self.keys.iter().map(|key| (key + 0.0).to_bits()).collect();
            check_limit(bits.chunks(columns).collect::<HashSet<_>>().len(), columns)?;
        }
        Ok(self)
    }

    pub(super) fn unscaled(&self, volume: f64) -> Result<f64, Error> {
        self.scale.undo(volume)
    }
}

/// The positions of keys that lie end to end, in lexicographic order.
pub(super) fn order(keys: &[f64], width: usize) -> Vec<usize> {
    Dataset::from_flat(Relation::minimize(width), keys).expect("keys hold no NaN").order()
}

/// The least value of each column, or the reference's if there are no keys. `None` unless all the keys are
/// within the reference.
fn best_within(keys: &[f64], reference: &[f64]) -> Option<Vec<f64>> {
    // A multiple of the usual widths, so that one loop runs over many rows at a time.
    let stride = reference.len() * (24 / reference.len()).max(1);
    let mut best = Vec::from_iter(reference.iter().copied().cycle().take(stride));
    let (limits, mut are_within) = (best.clone(), true);
    for keys in keys.chunks(stride) {
        for ((&key, best), &limit) in keys.iter().zip(&mut best).zip(&limits) {
            (*best, are_within) =
                (if key < *best { key } else { *best }, are_within & (key < limit));
        }
    }
    (reference.len()..stride)
        .rev()
        .for_each(|at| best[at - reference.len()] = best[at - reference.len()].min(best[at]));
    best.truncate(reference.len());
    are_within.then_some(best)
}

impl Scale {
    fn is_needed(best: &[f64], worst: &[f64]) -> bool {
        let sides = best.iter().zip(worst).filter(|(best, worst)| best < worst);
        sides.map(|(best, worst)| power_of_two_near(worst - best).abs()).sum::<i32>() > 200
    }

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
