//! The hypervolume: the volume of the space that a set of rows beats, up to a reference point.

mod estimate;
mod points;
mod rank_set;
mod running;

mod split;
mod subset;
mod sweep;

use skyline_engine::{Column, Dataset};

use crate::error::Error;
use crate::scale::finite_range;
pub use estimate::estimate_hypervolume;
use points::Points;
pub use running::{RunningVolume, running_hypervolume};
pub use subset::subset;

/// One row in this many is sampled, to see whether most rows are beaten.
const SAMPLED: usize = 64;
/// Up to this many rows, a search for the skyline costs more than it saves.
const FEW_ROWS: usize = 256;

/// The skyline within the reference, perhaps among beaten rows. The sweeps for two and three columns skip those by themselves. If the rows
/// are few, or mostly on the skyline, that is faster than finding it first.
fn points_to_measure<'a>(rows: &'a Dataset<'a>, reference: &[f64]) -> Result<Points<'a>, Error> {
    let is_mostly_skyline = || {
        let sample = rows.subset((0..rows.len()).step_by(SAMPLED));
        2 * sample.skyline().len() > sample.len()
    };
    let takes_all =
        matches!(rows.relation().width(), 2 | 3) && (rows.len() <= FEW_ROWS || is_mostly_skyline());
    Points::new(rows, (!takes_all).then(|| rows.skyline()), reference)?.within_limit()
}

/// The volume of all the points that some row beats or equals, and that beat `reference`.
///
/// The reference is given like a row, with a value for each column. A row that is not better than
/// the reference in every column adds nothing. Up to three columns take `O(n log n)` time. With
/// more, the time grows exponentially with the number of columns, so the table below limits the
/// skyline's distinct rows within the reference. At the limit, hard fronts take a minute or two.
/// Past it there is [`estimate_hypervolume`].
///
/// | Columns, up to | 4 | 5 | 6 | 7 | 8 | 9 | 10 | 12 | 15 | 20 | 30 | more |
/// |---|---|---|---|---|---|---|---|---|---|---|---|---|
/// | Rows | 5,000,000 | 1,000,000 | 200,000 | 20,000 | 5,000 | 1,200 | 500 | 150 | 70 | 38 | 27 | 24 |
///
/// # Errors
/// There are more rows than the table allows, a column holds categories, the reference is not one
/// finite value for each column, or the volume is infinite or too large for `f64`.
pub fn hypervolume(rows: &Dataset<'_>, reference: &[f64]) -> Result<f64, Error> {
    let points = points_to_measure(rows, reference)?;
    let (keys, corner) = (&points.keys, &points.reference);
    points.unscaled(match corner.len() {
        1 => keys.iter().map(|key| corner[0] - key).fold(0.0, f64::max),
        2 => sweep::area(keys, &points.order(), corner),
        3 => sweep::volume(keys, &points.order(), corner),
        _ => split::volume(keys, corner),
    })
}

/// For each row, how much of the [`hypervolume()`] would be lost if that row alone left the
/// skyline.
///
/// A beaten row contributes 0, and does not stand in for the row that beats it. Equal rows stand in
/// for each other, so they contribute 0 too. No volumes are subtracted, so even a tiny contribution
/// keeps nearly full precision. Up to three columns take `O(n log n)` time, and more take several times as
/// long as the hypervolume.
///
/// # Errors
/// As [`hypervolume()`].
pub fn contributions(rows: &Dataset<'_>, reference: &[f64]) -> Result<Vec<f64>, Error> {
    let points = points_to_measure(rows, reference)?;
    let (keys, corner) = (&points.keys, &points.reference);
    let volumes = match corner.len() {
        2 => sweep::own_areas(keys, &points.order(), corner),
        3 => sweep::own_volumes(keys, &points.order(), corner),
        _ => split::contributions(keys, corner),
    };
    points.by_row(volumes)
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
