//! Puts columns of any units on one scale.

use skyline_engine::Dataset;

/// One column of the rows at `positions`, scaled from 0 for the best value to 1 for the worst.
///
/// Infinities lie at the ends, with the best and worst finite values. If the finite values are all
/// equal they scale to 0, or to 0.5 if some key is negative infinity.
pub(crate) fn scaled(rows: &Dataset<'_>, positions: &[usize], column: usize) -> Vec<f64> {
    // Halve the values, so that their range cannot overflow.
    let halves: Vec<f64> = positions.iter().map(|&row| rows.key(row)[column] / 2.0).collect();
    let (low, high) = finite_range(halves.iter().copied()).unwrap_or_default();
    let lone_value = if halves.contains(&f64::NEG_INFINITY) { 0.5 } else { 0.0 };
    let share = |half: f64| match (half - low) / (high - low) {
        share if share.is_nan() => lone_value,
        share => share.clamp(0.0, 1.0),
    };
    halves.into_iter().map(share).collect()
}

/// The least and the greatest of the finite values, if there are any.
pub(crate) fn finite_range(values: impl Iterator<Item = f64>) -> Option<(f64, f64)> {
    let ranges = values.filter(|value| value.is_finite()).map(|value| (value, value));
    ranges.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
}
