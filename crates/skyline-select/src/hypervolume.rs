//! The exact hypervolume: the volume of the space that a set of rows beats, up to a reference
//! point.

mod split;
mod sweep;

use std::collections::HashSet;

use skyline_engine::{Column, Dataset};

use crate::error::{Error, check_width};
use crate::scale::finite_range;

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

/// One row in this many is sampled, to see whether most rows are beaten.
const SAMPLED: usize = 64;

/// The volume of all the points that some row beats or equals, and that beat `reference`.
///
/// The reference is given like a row, with a value for each column. A row that is not better than
/// the reference in every column adds nothing. Up to three columns take `O(n log n)` time. With
/// more, the time grows exponentially with the number of columns, so the table below limits the
/// skyline's distinct rows within the reference. At the limit, hard fronts take a minute or two.
///
/// | Columns, up to | 4 | 5 | 6 | 7 | 8 | 9 | 10 | 12 | 15 | 20 | 30 | more |
/// |---|---|---|---|---|---|---|---|---|---|---|---|---|
/// | Rows | 5,000,000 | 1,000,000 | 200,000 | 20,000 | 5,000 | 1,200 | 500 | 150 | 70 | 38 | 27 | 24 |
///
/// # Errors
/// There are more rows than the table allows, a column holds categories, the reference is not one
/// finite value for each column, or the volume is infinite or too large for `f64`.
pub fn hypervolume(rows: &Dataset<'_>, reference: &[f64]) -> Result<f64, Error> {
    let width = rows.relation().width();
    // The sweeps for up to three columns skip beaten rows by themselves. If most rows are on the
    // skyline, that is faster than having the engine find the skyline first.
    let is_mostly_skyline = || {
        let sample = rows.subset((0..rows.len()).step_by(SAMPLED));
        2 * sample.skyline().len() > sample.len()
    };
    let positions =
        if width <= 3 && is_mostly_skyline() { (0..rows.len()).collect() } else { rows.skyline() };
    let points = Points::new(rows, positions, reference)?;
    let (keys, corner) = (&points.keys, &points.reference);
    points.unscaled(match width {
        1 => keys.iter().map(|key| corner[0] - key).fold(0.0, f64::max),
        2 => sweep::area(keys.as_chunks().0, corner),
        3 => sweep::volume(keys.as_chunks().0, corner),
        _ => split::volume(keys, corner),
    })
}

/// For each row, how much of the [`hypervolume()`] would be lost if that row alone left the
/// skyline.
///
/// A beaten row contributes 0, and does not stand in for the row that beats it. Equal rows stand in
/// for each other, so they contribute 0 too. No volumes are subtracted, so even a tiny contribution
/// keeps nearly full precision. This takes 10 to 50 times as long as the hypervolume.
///
/// # Errors
/// As [`hypervolume()`].
pub fn contributions(rows: &Dataset<'_>, reference: &[f64]) -> Result<Vec<f64>, Error> {
    let points = Points::new(rows, rows.skyline(), reference)?;
    let mut contributions = vec![0.0; rows.len()];
    for (&row, volume) in
        points.positions.iter().zip(split::contributions(&points.keys, &points.reference))
    {
        contributions[row] = points.unscaled(volume)?;
    }
    Ok(contributions)
}

/// A reference point that is worse than all the rows: in each column, the worst finite value, made
/// worse by a tenth of the range of the finite values. Pass the rows of a skyline, or of all the
/// skylines to be compared.
///
/// If a column has only one value, its reference is worse by 1, so the hypervolume is that of the
/// other columns.
pub fn default_reference(rows: &Dataset<'_>) -> Vec<f64> {
    let value = |(index, column): (usize, &Column)| {
        let (best, worst) =
            finite_range((0..rows.len()).map(|row| rows.key(row)[index])).unwrap_or_default();
        let margin = if best < worst { (worst / 2.0 - best / 2.0) / 5.0 } else { 1.0 };
        // Beside a large value, the margin may be lost in rounding.
        let key = (worst + margin).max(worst.next_up()).min(f64::MAX);
        match column {
            Column::Max => 0.0 - key,
            Column::Near(target) => target + key,
            _ => key,
        }
    };
    rows.relation().columns().iter().enumerate().map(value).collect()
}

/// The rows that are better than the reference in every column.
///
/// Each column is scaled by a power of two to an extent near 1. The scaling is exact, and keeps a
/// partial product of sides from overflowing when the volume itself fits in `f64`.
struct Points {
    positions: Vec<usize>,
    keys: Vec<f64>,
    reference: Vec<f64>,
    /// A true volume is two to this power times a scaled one.
    exponent: i32,
}

impl Points {
    fn new(
        rows: &Dataset<'_>,
        mut positions: Vec<usize>,
        reference: &[f64],
    ) -> Result<Self, Error> {
        let mut reference = key_of_reference(rows, reference)?;
        let width = reference.len();
        positions
            .retain(|&row| rows.key(row).iter().zip(&reference).all(|(key, limit)| key < limit));
        let mut keys = Vec::with_capacity(positions.len() * width);
        positions.iter().for_each(|&row| keys.extend(rows.key(row).iter().map(|key| key + 0.0)));
        if let Some(at) = keys.iter().position(|key| key.is_infinite()) {
            return Err(Error::InfiniteVolume { row: positions[at / width], column: at % width });
        }
        check_limit(&keys, width)?;

        let mut exponent = 0;
        for (column, limit) in reference.iter_mut().enumerate().filter(|_| !positions.is_empty()) {
            let best =
                keys.iter().skip(column).step_by(width).fold(*limit, |best, &key| best.min(key));
            let power = (*limit - best).log2().clamp(-1000.0, 1000.0) as i32;
            let scale = 2f64.powi(-power);
            keys.iter_mut()
                .skip(column)
                .step_by(width)
                .chain([limit])
                .for_each(|key| *key *= scale);
            exponent += power;
        }
        Ok(Self { positions, keys, reference, exponent })
    }

    fn unscaled(&self, volume: f64) -> Result<f64, Error> {
        let half = self.exponent / 2;
        let volume = volume * 2f64.powi(half) * 2f64.powi(self.exponent - half);
        if volume.is_finite() { Ok(volume) } else { Err(Error::Overflow) }
    }
}

fn key_of_reference(rows: &Dataset<'_>, reference: &[f64]) -> Result<Vec<f64>, Error> {
    let columns = rows.relation().columns();
    if let Some(column) = columns.iter().position(|column| matches!(column, Column::Order(_))) {
        return Err(Error::Categories { column });
    }
    check_width(columns.len(), reference.len())?;
    let first_not_finite = |values: &[f64]| match values.iter().position(|value| !value.is_finite())
    {
        Some(column) => Err(Error::Reference { column }),
        None => Ok(()),
    };
    first_not_finite(reference)?;
    let key = rows.relation().key(reference).expect("the reference was checked").into_owned();
    first_not_finite(&key).map(|()| key)
}

fn check_limit(keys: &[f64], columns: usize) -> Result<(), Error> {
    let limit = LIMITS[LIMITS.partition_point(|&(widest, _)| widest < columns)].1;
    if keys.len() / columns <= limit {
        return Ok(());
    }
    let bits: Vec<u64> = keys.iter().map(|key| key.to_bits()).collect();
    let rows = bits.chunks(columns).collect::<HashSet<_>>().len();
    if rows <= limit { Ok(()) } else { Err(Error::TooManyRows { rows, columns, limit }) }
}
