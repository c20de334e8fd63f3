//! Narrows a skyline down, one column at a time.

use skyline_engine::{Column, Dataset, PartialOrder};

use crate::error::Error;
use crate::tolerance::Tolerance;

/// What [`by_priority`] leaves.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Narrowed {
    /// The positions, in order, of the rows that are left.
    pub rows: Vec<usize>,
    /// The number of rows on the skyline, and then the number that each step has left.
    pub counts: Vec<usize>,
}

/// Chooses from the skyline by a rule such as "within a point of the best accuracy, and then the fastest".
///
/// Each step is a column and its slack. It keeps the rows that are no worse, by more than the slack, than
/// the best of those that the steps before have left. A relative slack is a share of that best value. In a
/// column of categories, the rows stay to whose category none that is left is preferred.
///
/// ```
/// use skyline_select::{Column::{Max, Min}, Dataset, Tolerance::{Absolute, Exact}, by_priority};
///
/// let models = Dataset::new([Max, Min], [(0.88, 2), (0.90, 5), (0.91, 60)])?; // accuracy, latency
/// let narrowed = by_priority(&models, &[(0, Absolute(0.01)), (1, Exact)])?;
/// assert_eq!((narrowed.rows, narrowed.counts), (vec![1], vec![3, 2, 1]));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// There is no such column, or a slack is negative, is not finite, or is given for categories.
pub fn by_priority(rows: &Dataset<'_>, steps: &[(usize, Tolerance)]) -> Result<Narrowed, Error> {
    let mut left = rows.skyline();
    let mut counts = vec![left.len()];
    for &(column, slack) in steps {
        let kind = rows.relation().columns().get(column).ok_or(Error::NoSuchColumn { column })?;
        slack.check_slack(column, kind)?;
        let key = |&row: &usize| rows.key(row)[column];
        if let Column::Order(order) = kind {
            let best = unbeaten(order, left.iter().map(|row| key(row) as usize).collect());
            left.retain(|row| best.binary_search(&(key(row) as usize)).is_ok());
        } else {
            let reach = slack.reach(left.iter().map(key).fold(f64::INFINITY, f64::min), kind);
            left.retain(|row| key(row) <= reach);
        }
        counts.push(left.len());
    }
    Ok(Narrowed { rows: left, counts })
}

/// Those of some categories' ranks, in order, to which none of the others is preferred.
fn unbeaten(order: &PartialOrder, mut ranks: Vec<usize>) -> Vec<usize> {
    ranks.sort_unstable();
    ranks.dedup();
    let mut best: Vec<usize> = Vec::new();
    for rank in ranks {
        if !best.iter().any(|&better| order.at_least(better, rank)) {
            best.push(rank);
        }
    }
    best
}
