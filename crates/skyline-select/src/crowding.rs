//! The crowding distance of NSGA-II.

use skyline_engine::Dataset;

use crate::scale::scaled;

/// The crowding distance of each row within its rank, as NSGA-II defines it.
///
/// The rows of a rank are sorted by each column in turn, with ties in order of position. The first
/// and last rows get infinity, and every other row adds the gap between its two neighbours, as a
/// share of the column's range. A column that is constant in the rank adds nothing, even to the
/// first and last rows. The range is that of the finite values, and an infinity lies one whole range
/// beyond them, so no distance is NaN. In a rank of one or two rows, every distance is infinity.
///
/// ```
/// use skyline_select::{Column::Min, Dataset, crowding};
///
/// let rows = Dataset::new([Min, Min], [[0, 8], [2, 4], [4, 2], [8, 0]])?;
/// assert_eq!(crowding(&rows), [f64::INFINITY, 1.25, 1.25, f64::INFINITY]);
/// # Ok::<(), skyline_engine::Error>(())
/// ```
pub fn crowding(rows: &Dataset<'_>) -> Vec<f64> {
    let (ranks, mut by_rank) = (rows.ranks(), Vec::from_iter(0..rows.len()));
    by_rank.sort_unstable_by_key(|&row| ranks[row]);
    let mut distances = vec![0.0; rows.len()];
    for rank in by_rank.chunk_by_mut(|&a, &b| ranks[a] == ranks[b]) {
        for column in 0..rows.relation().width() {
            // Adding zero turns -0.0 into 0.0.
            let value = |row: usize| rows.key(row)[column] + 0.0;
            rank.sort_unstable_by(|&a, &b| value(a).total_cmp(&value(b)).then(a.cmp(&b)));
            let (first, last) = (rank[0], rank[rank.len() - 1]);
            if value(first) < value(last) || rank.len() <= 2 {
                (distances[first], distances[last]) = (f64::INFINITY, f64::INFINITY);
                for (&row, around) in rank[1..].iter().zip(scaled(rows, rank, column).windows(3)) {
                    distances[row] += around[2] - around[0];
                }
            }
        }
    }
    distances
}
