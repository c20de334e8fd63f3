//! Puts columns of any units on one scale.

use skyline_engine::Dataset;

/// One column of the rows at `positions`, scaled from 0 for the best finite value to 1 for the
/// worst. If the finite values are all equal they scale to 0.
///
/// An infinity lies one whole range beyond, at -1 or 2, so that it ties with no finite value.
pub(crate) fn scaled(rows: &Dataset<'_>, positions: &[usize], column: usize) -> Vec<f64> {
    // Halve the values, so that their range cannot overflow.
    let halves: Vec<f64> = positions.iter().map(|&row| rows.key(row)[column] / 2.0).collect();
    let (low, high) = finite_range(halves.iter().copied()).unwrap_or_default();
    let share = |half: f64| match (half - low) / (high - low) {
        share if share.is_nan() => 0.0,
        share => share.clamp(-1.0, 2.0),
    };
    halves.into_iter().map(share).collect()
}

/// As [`scaled`], but shrunk so that the infinities too lie within [0, 1].
pub(crate) fn scaled_to_unit(rows: &Dataset<'_>, positions: &[usize], column: usize) -> Vec<f64> {
    let mut shares = scaled(rows, positions, column);
    let (low, high) = finite_range(shares.iter().copied()).unwrap_or_default();
    shares
        .iter_mut()
        .for_each(|it| *it = if low < high { (*it - low) / (high - low) } else { 0.0 });
    shares
}

/// The least and the greatest of the finite values, if there are any.
pub(crate) fn finite_range(values: impl Iterator<Item = f64>) -> Option<(f64, f64)> {
    let ranges = values.filter(|value| value.is_finite()).map(|value| (value, value));
    ranges.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
}

/// For each of the rows at `positions`, whether none of them has fewer infinitely bad values.
pub(crate) fn soundest(rows: &Dataset<'_>, positions: &[usize]) -> impl Iterator<Item = bool> {
    let failures = |&row: &usize| rows.key(row).iter().filter(|&&key| key == f64::INFINITY).count();
    let fewest = positions.iter().map(failures).min();
    positions.iter().map(move |row| Some(failures(row)) == fewest)
}
