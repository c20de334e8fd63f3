//! A given number of good rows that differ from each other.

use skyline_engine::{Dataset, Depth};

use crate::scale::{scaled_to_unit, soundest};
use crate::spread::{TIE, farthest_first};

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
/// infinitely bad values, so a failed run is never the balanced choice.
/// With a few columns the spread takes about `O(n log n)` time, and with many it tends to the rank's rows
/// times those taken from it.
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
    let width = rows.relation().width();
    let mut points = vec![0.0; positions.len() * width];
    for column in 0..width {
        let shares = scaled_to_unit(rows, positions, column);
        points
            .iter_mut()
            .skip(column)
            .step_by(width)
            .zip(shares)
            .for_each(|(own, share)| *own = share);
    }
    let to_corner = |(point, is_sound): (&[f64], bool)| match is_sound {
        true => point.iter().map(|share| share * share).sum(),
        false => f64::INFINITY,
    };
    let squares: Vec<f64> =
        points.chunks_exact(width).zip(soundest(rows, positions)).map(to_corner).collect();
    let least = squares.iter().copied().fold(f64::INFINITY, f64::min);
    let first = squares.iter().position(|square| square - least <= TIE * least).unwrap_or(0);
    farthest_first(&points, width, first, count).into_iter().map(|point| positions[point]).collect()
}
