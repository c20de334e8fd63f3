//! A given number of good rows that differ from each other.

use skyline_engine::{Dataset, Depth};

use crate::scale::scaled_to_unit;

/// Squared distances that differ by at most this share count as tied, since rounding can separate
/// equal distances by that much.
const TIE: f64 = 1e-12;

/// The position and rank of exactly `count` rows, or of all the rows if there are fewer, in order
/// of position.
///
/// This takes whole ranks while they fit, and then a *spread* of the next rank. For the
/// spread, each column is scaled to [0, 1] over that rank. The row nearest the ideal corner is
/// taken first, and then always the row farthest from those taken. Ties go to the earlier row. So a
/// count of 1 gives the balanced choice, and a larger count keeps every row of a smaller one.
///
/// On that scale, an infinity lies as far beyond the finite values as their range is wide, and
/// categories are evenly spaced in their order. The first row is chosen among those with the fewest
/// infinitely bad values, so a failed run is never the balanced choice. The spread takes time in proportion to the rank's rows times those taken from it.
pub fn top(rows: &Dataset<'_>, count: usize) -> Vec<(usize, u32)> {
    cut(rows, rows.layers(Depth::Rows(count)), count)
}

/// Reduces `ranked`, which holds whole ranks, to at most `count` rows, by keeping only a spread of
/// its deepest rank.
pub(crate) fn cut(
    rows: &Dataset<'_>,
    mut ranked: Vec<(usize, u32)>,
    count: usize,
) -> Vec<(usize, u32)> {
    if ranked.len() > count {
        let last = ranked.iter().map(|&(_, rank)| rank).max().unwrap_or(0);
        let tied: Vec<usize> =
            ranked.extract_if(.., |row| row.1 == last).map(|row| row.0).collect();
        let taken = spread(rows, &tied, count - ranked.len());
        ranked.extend(taken.into_iter().map(|position| (position, last)));
        ranked.sort_unstable();
    }
    ranked
}

fn spread(rows: &Dataset<'_>, positions: &[usize], count: usize) -> Vec<usize> {
    let columns: Vec<Vec<f64>> = (0..rows.relation().width())
        .map(|column| scaled_to_unit(rows, positions, column))
        .collect();
    // Squares of the distances from one of the rows, or else from the ideal corner.
    let distances_from = |origin: Option<usize>| {
        let mut squares = vec![0.0; positions.len()];
        for column in &columns {
            let origin = origin.map_or(0.0, |row| column[row]);
            for (square, value) in squares.iter_mut().zip(column) {
                *square += (value - origin) * (value - origin);
            }
        }
        squares
    };
    let failures = |row: usize| rows.key(row).iter().filter(|&&key| key == f64::INFINITY).count();
    let fewest = positions.iter().map(|&row| failures(row)).min();
    let mut to_corner = distances_from(None);
    for (distance, &row) in to_corner.iter_mut().zip(positions) {
        if Some(failures(row)) > fewest {
            *distance = f64::INFINITY;
        }
    }
    let mut next = first_best(&to_corner, f64::min);
    let (mut taken, mut gaps) = (Vec::new(), vec![f64::INFINITY; positions.len()]);
    while taken.len() < count {
        taken.push(positions[next]);
        gaps.iter_mut().zip(distances_from(Some(next))).for_each(|(gap, new)| *gap = gap.min(new));
        // Mark the row as taken with a negative gap. Its copies have a gap of 0, and must be chosen
        // in preference to taking it twice.
        gaps[next] = -1.0;
        next = first_best(&gaps, f64::max);
    }
    taken
}

fn first_best(values: &[f64], better: impl Fn(f64, f64) -> f64) -> usize {
    let best = values.iter().copied().reduce(better).unwrap_or(0.0);
    values.iter().position(|value| (value - best).abs() <= TIE * best).unwrap_or(0)
}
