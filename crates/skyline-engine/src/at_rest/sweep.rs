//! The skyline of up to three columns, by a sort and one pass. Its cost does not depend on how many
//! rows are on the skyline.

use std::ops::Range;

use crate::at_rest::bucket_sort::{Point, sort};
use crate::at_rest::marks::Marks;
use crate::at_rest::rounds::{ANY, Rounds};
use crate::at_rest::screening::Screening;
use crate::index::{Index, Points, Tag};
use crate::kernel::keys::{Space, place_among_floats};
use crate::kernel::staircase::{Staircase, Step};
use crate::kernel::threads::Threads;
use crate::kernel::tuning::Tuning;

/// An index of the skyline so far filters rows faster than they are swept while it has at most this
/// many leaves, and it repays its making if it gets to filter as many rows.
const FILTERING_LEAVES: usize = 8;

/// Whether a sweep can take this space's keys.
pub(super) fn takes(space: &Space) -> bool {
    space.width() <= 3 && space.orders.is_empty()
}

/// The positions of the skyline's rows, in order, or `None` if a row is invalid.
pub(super) fn positions(space: &Space, threads: Threads, rows: &[f64]) -> Option<Vec<usize>> {
    let widths = [screen_and_sweep::<1>, screen_and_sweep::<2>, screen_and_sweep::<3>];
    widths[space.width() - 1](space, threads, rows)
}

/// Of the `rows` of some keys that lie end to end, the positions of those that no other beats.
pub(super) fn among(space: &Space, keys: &[f64], rows: &[u32]) -> Vec<usize> {
    fn gather_and_sweep<const D: usize>(tuning: Tuning, keys: &[f64], rows: &[u32]) -> Vec<usize> {
        let keys = keys.as_chunks::<D>().0;
        let point = |&row: &u32| Point { key: keys[row as usize], position: row as usize };
        let mut points = Vec::from_iter(rows.iter().map(point));
        sweep(&mut points, tuning);
        in_order(&points, keys.len())
    }
    let widths = [gather_and_sweep::<1>, gather_and_sweep::<2>, gather_and_sweep::<3>];
    widths[space.width() - 1](space.tuning, keys, rows)
}

/// Rounds go on for as long as the skyline so far is a good filter. Then all that is left is swept at once.
fn screen_and_sweep<const D: usize>(
    space: &Space,
    threads: Threads,
    rows: &[f64],
) -> Option<Vec<usize>> {
    let (mut rounds, mut points) = (Rounds::new(space, threads, rows), Vec::new());
    let mut front = Some(Index::new(space));
    while !rounds.is_done() {
        let lists = match &front {
            Some(front) => rounds.next_round(front, Vec::new, |list, key, position| {
                list.push(Point::<D>::new(key, position))
            }),
            None => rounds.the_rest(Vec::with_capacity, |list, screening, piece| {
                read_piece(space, rows, piece, screening, list)
            }),
        };
        for mut list in lists? {
            list.append(&mut points);
            points = list;
        }
        sweep(&mut points, space.tuning);
        let (so_far, to_come) = rounds.past_guards();
        let limit = FILTERING_LEAVES * space.tuning.block as usize;
        let filters_well = points.len() <= limit.min(so_far / 2) && to_come >= limit;
        front = filters_well.then(|| index_of(space, &points));
    }
    Some(in_order(&points, rows.len() / D))
}

/// Adds the rows of a piece that get past the guards. `None` if a row is invalid.
fn read_piece<const D: usize>(
    space: &Space,
    table: &[f64],
    piece: Range<usize>,
    screening: &mut Screening,
    points: &mut Vec<Point<D>>,
) -> Option<()> {
    let others = screening.screen_if_it_pays(space, table, piece)?;
    let keys = screening.unscreened(space, table, others.clone())?.as_chunks().0;
    points.extend(keys.iter().zip(others).map(|(&key, position)| Point { key, position }));
    let passed = screening.keys().iter().zip(&screening.positions);
    points.extend(passed.map(|(key, &position)| Point::new(key, position)));
    screening.clear();
    Some(())
}

/// An index of the distinct keys of sorted points.
fn index_of<const D: usize>(space: &Space, points: &[Point<D>]) -> Index {
    let mut distinct = Points::new(space);
    for (slot, equal) in (0..).zip(points.chunk_by(|a, b| a.key == b.key)) {
        space.lay_out::<0>(&equal[0].key, &mut distinct.keys);
        distinct.tags.push(Tag { expiry: ANY.enough, slot });
    }
    Index::packed(space, &distinct, 0, Threads::One)
}

/// Sorts the points, and keeps those that no other beats.
///
/// In sorted order, a key is beaten just if an earlier and unequal key is no worse in the later columns.
fn sweep<const D: usize>(points: &mut Vec<Point<D>>, tuning: Tuning) {
    sort(points, tuning);
    let (mut staircase, mut member) = (Staircase::default(), [f64::NAN; D]);
    points.retain(|&Point { key, .. }| {
        let stays = key == member
            || match key[..] {
                [_, x, y] => {
                    let [x, y] = [x, y].map(place_among_floats);
                    staircase.offer(Step { x, y, item: () }, tuning.fanout as usize, |_| ()).is_ok()
                }
                _ => key[D - 1] < member[D - 1] || member[0].is_nan(),
            };
        member = if stays { key } else { member };
        stays
    });
}

/// The points' positions in order. All are below `rows`.
fn in_order<const D: usize>(points: &[Point<D>], rows: usize) -> Vec<usize> {
    let mut marks = Marks::new(rows);
    points.iter().for_each(|point| marks.add(point.position));
    marks.positions()
}
