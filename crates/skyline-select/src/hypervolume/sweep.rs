//! Hypervolume in two and three columns, by a sweep in `O(n log n)` time.

use std::collections::BTreeMap;

/// Maps a float to an integer that sorts in the same order, and faster.
fn ordered(value: f64) -> i64 {
    let bits = value.to_bits().cast_signed();
    bits ^ (bits >> 63 & i64::MAX)
}

pub(super) fn area(points: &[[f64; 2]], reference: &[f64]) -> f64 {
    let mut points = points.to_vec();
    points.sort_unstable_by_key(|point| ordered(point[1]));
    let (mut area, mut left) = (0.0, reference[0]);
    for [x, y] in points {
        if x < left {
            area += (left - x) * (reference[1] - y);
            left = x;
        }
    }
    area
}

/// The volume that points cover in three columns. In order of the third column, each point adds a
/// prism. Its base is the area that the point adds to the staircase of the earlier points, and it
/// reaches up to the reference.
pub(super) fn volume(points: &[[f64; 3]], reference: &[f64]) -> f64 {
    let mut points = points.to_vec();
    points.sort_unstable_by_key(|point| ordered(point[2]));
    // Two sentinel steps, which no point beats, bound the staircase.
    let ends = [[f64::NEG_INFINITY, reference[1]], [reference[0], f64::NEG_INFINITY]];
    let mut steps = BTreeMap::from(ends.map(|step| (ordered(step[0]), step)));
    let (mut volume, mut beaten) = (0.0, Vec::new());
    for [x, y, z] in points {
        let (_, &[_, mut top]) =
            steps.range(..=ordered(x)).next_back().expect("one end is to the left");
        if top <= y {
            continue;
        }
        let (mut area, mut left) = (0.0, x);
        for (&place, &[right, next_top]) in steps.range(ordered(x) + 1..) {
            area += (right - left) * (top - y);
            if next_top < y {
                break;
            }
            beaten.push(place);
            (left, top) = (right, next_top);
        }
        beaten.drain(..).for_each(|place| _ = steps.remove(&place));
        steps.insert(ordered(x), [x, y]);
        volume += area * (reference[2] - z);
    }
    volume
}
