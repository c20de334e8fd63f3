//! How far a set of rows is from a set of targets, such as a problem's true front.

use skyline_engine::Dataset;

use crate::box_tree::{BoxTree, SMALL_LEAF, gap_to_range};
use crate::error::{Error, check_numbers};

/// Distances are added at this scale, which is exact, so that their sum cannot overflow.
const SHRUNK: f64 = 1.0 / (1u64 << 40) as f64;

/// The inverted generational distance: the mean, over the `targets`, of the Euclidean distance to the
/// nearest of the `rows`. Less is better.
///
/// Every row counts, beaten or not, and columns keep their units. Equal infinities are no distance
/// apart. With no rows, the distance is infinite.
///
/// ```
/// use skyline_select::{Column::Min, Dataset, epsilon, igd, igd_plus};
///
/// let (found, known) = (Dataset::new([Min, Min], [[3, 0]])?, Dataset::new([Min, Min], [[0, 4], [3, 1]])?);
/// assert_eq!([igd(&found, &known)?, igd_plus(&found, &known)?, epsilon(&found, &known)?], [3.0, 1.5, 3.0]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// There are no targets, the two sets have different columns, or a column holds categories.
pub fn igd(rows: &Dataset<'_>, targets: &Dataset<'_>) -> Result<f64, Error> {
    mean_distance(rows, targets, gap_to_range)
}

/// IGD+, of Ishibuchi, Masuda, Tanigaki and Nojima (2015): as [`igd`], but a distance counts only the
/// columns in which the row is worse than the target. So a row that beats another never scores worse.
///
/// # Errors
/// As [`igd`].
pub fn igd_plus(rows: &Dataset<'_>, targets: &Dataset<'_>) -> Result<f64, Error> {
    mean_distance(rows, targets, |target, best, _| shortfall(best, target).max(0.0))
}

/// The additive epsilon indicator, of Zitzler and others (2003): the least amount by which the `rows` must
/// improve, in every column, for each of the `targets` to be beaten or equalled by one. It is negative if
/// they have that much to spare, and infinite if there are no rows.
///
/// # Errors
/// As [`igd`].
pub fn epsilon(rows: &Dataset<'_>, targets: &Dataset<'_>) -> Result<f64, Error> {
    let Some(tree) = tree_of(rows, targets)? else { return Ok(f64::INFINITY) };
    let amount = |target: &[f64]| {
        tree.least(|best, _| {
            best.iter()
                .zip(target)
                .map(|(&own, &it)| shortfall(own, it))
                .fold(f64::NEG_INFINITY, f64::max)
        })
    };
    Ok((0..targets.len()).map(|row| amount(targets.key(row))).fold(f64::NEG_INFINITY, f64::max))
}

/// By how much a value is worse than its target.
#[inline(always)]
fn shortfall(own: f64, target: f64) -> f64 {
    if own == target { 0.0 } else { own - target }
}

/// The mean over the targets of the least distance to a row. `gap` gives one column's part of a distance,
/// from the target's value and the bounds of some rows' values.
fn mean_distance(
    rows: &Dataset<'_>,
    targets: &Dataset<'_>,
    gap: impl Fn(f64, f64, f64) -> f64,
) -> Result<f64, Error> {
    let Some(tree) = tree_of(rows, targets)? else { return Ok(f64::INFINITY) };
    let distance = |target: &[f64]| {
        let least = |add: fn(f64, f64) -> f64| {
            tree.least(|low, high| {
                (0..target.len()).map(|it| gap(target[it], low[it], high[it])).fold(0.0, add)
            })
        };
        // A square may have overflowed, or lost its digits. `hypot` does neither, but is slow.
        let square = least(|sum, gap| sum + gap * gap);
        if (1e-280..1e280).contains(&square) { square.sqrt() } else { least(f64::hypot) }
    };
    Ok((0..targets.len()).map(|row| distance(targets.key(row)) * SHRUNK).sum::<f64>()
        / targets.len() as f64
        / SHRUNK)
}

/// A tree of the rows' keys, unless there are none.
fn tree_of(rows: &Dataset<'_>, targets: &Dataset<'_>) -> Result<Option<BoxTree>, Error> {
    check_numbers(rows.relation())?;
    if rows.relation() != targets.relation() {
        return Err(Error::OtherColumns);
    } else if targets.is_empty() {
        return Err(Error::NoTargets);
    }

    Ok((!rows.is_empty()).then(|| BoxTree::new(rows.keys(), rows.relation().width(), SMALL_LEAF)))
}
