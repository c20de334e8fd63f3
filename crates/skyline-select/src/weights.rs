//! Chooses one row of a skyline by a weighted sum.

use skyline_engine::{Column, Dataset};

use crate::error::{Error, check_width};
use crate::scale::{scaled, soundest};
use crate::spread::TIE;

/// The position of the skyline row with the least weighted sum, or `None` if there are no rows.
///
/// There is a weight for each column. Each column is scaled over the skyline, from 0 for the best value to 1
/// for the worst, and is all 0 if it has only one value. Categories are evenly spaced. Sums that differ only by
/// rounding tie, and the earlier row wins.
///
/// The row is one of those with the fewest infinitely bad values, whatever the weights are. An infinity lies
/// as far beyond the finite values as their range is wide.
///
/// ```
/// use skyline_select::{Column::{Max, Min}, Dataset, by_weights};
///
/// let models = Dataset::new([Max, Min], [(0.80, 2), (0.88, 5), (0.90, 60)])?; // accuracy, latency
/// assert_eq!(by_weights(&models, &[1.0, 1.0])?, Some(1));
/// assert_eq!(by_weights(&models, &[9.0, 1.0])?, Some(2));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// The weights are too few or too many, or one is negative or not finite. Or categories that are not a chain,
/// and so have no scale, have a weight other than 0.
pub fn by_weights(rows: &Dataset<'_>, weights: &[f64]) -> Result<Option<usize>, Error> {
    let columns = rows.relation().columns();
    check_width(columns.len(), weights.len())?;
    for (column, (kind, &weight)) in columns.iter().zip(weights).enumerate() {
        if !(weight >= 0.0 && weight.is_finite()) {
            return Err(Error::Weight { column });
        } else if weight > 0.0 && matches!(kind, Column::Order(order) if !order.is_chain()) {
            return Err(Error::Categories { column });
        }
    }
    // With the greatest weight as 1, no sum overflows.
    let (skyline, greatest) = (rows.skyline(), weights.iter().copied().fold(0.0, f64::max));
    let mut sums =
        Vec::from_iter(soundest(rows, &skyline).map(|it| if it { 0.0 } else { f64::INFINITY }));
    for (column, &weight) in weights.iter().enumerate().filter(|(_, weight)| **weight > 0.0) {
        let shares = scaled(rows, &skyline, column);
        sums.iter_mut().zip(shares).for_each(|(sum, share)| *sum += weight / greatest * share);
    }
    let least = sums.iter().copied().fold(f64::INFINITY, f64::min);
    Ok(sums.iter().position(|&sum| sum <= least + TIE * least.abs()).map(|it| skyline[it]))
}
