//! A given number of rows that keep most of the hypervolume.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use skyline_engine::{Dataset, Depth};

use super::points::{Points, check_limit};
use super::running::Covered;

use crate::error::Error;

/// The positions of `count` rows, or of all the rows if there are fewer, in the order in which they are
/// taken. Each is the row that adds most to the [hypervolume](crate::hypervolume()) of those before it.
/// On a tie it is the row of the better rank, and then the earlier row.
///
/// So once no row adds anything, the rest of the skyline follows, and then the next ranks. The rows have
/// at least 63% of the best volume that any `count` rows have, and mostly very near all of it.
///
/// ```
/// use skyline_select::{Column::Min, Dataset, subset};
///
/// let rows = Dataset::new([Min, Min], [[0, 8], [5, 5], [4, 4], [7, 0]])?;
/// assert_eq!(subset(&rows, 4, &[10.0, 10.0])?, [2, 3, 0, 1]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// As [`hypervolume()`](crate::hypervolume()), whose limits apply to the rows that are taken.
pub fn subset(rows: &Dataset<'_>, count: usize, reference: &[f64]) -> Result<Vec<usize>, Error> {
    let mut points = Points::new(rows, Some(rows.skyline()), reference)?;
    if check_limit(count, reference.len()).is_err() {
        points = points.within_limit()?;
    }
    let taken =
        if reference.len() == 2 { by_rectangles(&points, count) } else { lazily(&points, count)? };
    let mut taken = Vec::from_iter(taken.into_iter().map(|point| points.row_of(point)));
    if taken.len() < count {
        let (mut ranked, mut is_taken) = (rows.layers(Depth::Rows(count)), vec![false; rows.len()]);
        taken.iter().for_each(|&row| is_taken[row] = true);
        ranked.sort_by_key(|&(_, rank)| rank);
        let rest = ranked.into_iter().map(|(row, _)| row).filter(|&row| !is_taken[row]);
        taken.extend(rest.take(count - taken.len()));
    }
    Ok(taken)
}

/// A point's gain and then its position, in the order of preference. The bits of a gain, which is never
/// negative, sort as the gain does.
type Merit = (u64, Reverse<usize>);

/// A point's gain only shrinks as others are taken. So an old gain is a bound, and only the point with the
/// highest bound needs to be measured again.
fn lazily(points: &Points<'_>, count: usize) -> Result<Vec<usize>, Error> {
    let (mut covered, mut taken) = (Covered::new(points.reference.clone())?, Vec::new());
    let whole = |point| {
        let sides = points.reference.iter().zip(points.key(point)).map(|(limit, key)| limit - key);
        ((sides.product::<f64>().to_bits(), Reverse(point)), 0)
    };
    // Each merit comes with the number of points that had been taken when it was measured.
    let mut bounds: BinaryHeap<(Merit, usize)> = (0..points.len()).map(whole).collect();
    while taken.len() < count
        && let Some(mut first) = bounds.peek_mut()
        && let ((1.., Reverse(point)), measured_at) = *first
    {
        if measured_at == taken.len() {
            first.0.0 = 0;
            covered.add(points.key(point))?;
            taken.push(point);
        } else {
            *first = ((covered.gain(points.key(point))?.to_bits(), Reverse(point)), taken.len());
        }
    }
    Ok(taken)
}

/// With two columns, a gain is one rectangle, which reaches to the taken points on either side. Taking a
/// point changes the gains only in its own gap between those.
fn by_rectangles(points: &Points<'_>, count: usize) -> Vec<usize> {
    let sorted = points.order();
    let keys = Vec::from_iter(sorted.iter().map(|&point| points.keys.as_chunks::<2>().0[point]));
    let best_in = |gap: Range<usize>| {
        let right = keys.get(gap.end).map_or(points.reference[0], |key| key[0]);
        let top = gap.start.checked_sub(1).map_or(points.reference[1], |at| keys[at][1]);
        let merit = |at: usize| {
            (((right - keys[at][0]) * (top - keys[at][1])).to_bits(), Reverse(sorted[at]))
        };
        let (merit, at): (Merit, _) = gap.clone().map(|at| (merit(at), at)).max()?;
        (merit.0 > 0).then_some((merit, at, gap.start, gap.end))
    };
    let (mut gaps, mut taken) = (BinaryHeap::from_iter(best_in(0..keys.len())), Vec::new());
    while taken.len() < count
        && let Some((_, at, start, end)) = gaps.pop()
    {
        taken.push(sorted[at]);
        gaps.extend([start..at, at + 1..end].into_iter().filter_map(best_in));
    }
    taken
}
