//! Hypervolume and contributions in two and three columns, by sweeps in `O(n log n)` time. The points
//! may include equal and beaten ones, and `sorted` has their positions in lexicographic order.

use std::ops::Range;

use super::points::order;
use super::rank_set::RankSet;

pub(super) fn area(keys: &[f64], sorted: &[usize], reference: &[f64]) -> f64 {
    let (points, mut area, mut top) = (keys.as_chunks().0, 0.0, reference[1]);
    for [x, y] in sorted.iter().map(|&at| points[at]) {
        if y < top {
            area += (reference[0] - x) * (top - y);
            top = y;
        }
    }
    area
}

/// For each point, the area that it alone of the skyline covers.
pub(super) fn own_areas(keys: &[f64], sorted: &[usize], reference: &[f64]) -> Vec<f64> {
    let points = keys.as_chunks().0;
    let mut areas = vec![0.0; points.len()];
    // The last point on the skyline so far, and the height of its own rectangle.
    let (mut last, mut corner, mut height) = (None, [f64::NAN, reference[1]], 0.0);
    for &at in sorted {
        let point @ [x, y] = points[at];
        if y < corner[1] {
            last.replace(at).into_iter().for_each(|last| areas[last] = (x - corner[0]) * height);
            (corner, height) = (point, corner[1] - y);
        } else if point == corner {
            height = 0.0;
        }
    }
    last.into_iter().for_each(|last| areas[last] = (reference[0] - corner[0]) * height);
    areas
}

/// The staircase, in the last two columns, of the points that a sweep along the first has passed. A step is
/// known by the rank of its `x` among all the points' values.
struct Staircase {
    /// The rank of each point, from 1.
    ranks: Vec<usize>,
    /// The first and the last are at the reference, and are never evicted.
    steps: Vec<Step>,
    present: RankSet,
}

#[derive(Clone, Copy)]
struct Step {
    x: f64,
    /// Infinite if no point so far has this `x`. An evicted step keeps its `y`, which still beats what it did.
    y: f64,
    next: usize,
}

impl Staircase {
    fn new(points: &[[f64; 3]], reference: &[f64]) -> Self {
        let xs = Vec::from_iter(points.iter().map(|point| point[1]));
        let (mut ranks, mut steps) = (vec![0; xs.len()], Vec::with_capacity(xs.len() + 2));
        steps.push(Step { x: f64::NEG_INFINITY, y: reference[2], next: 0 });
        for at in order(&xs, 1) {
            if steps[steps.len() - 1].x < xs[at] {
                steps.push(Step { x: xs[at], y: f64::INFINITY, next: 0 });
            }
            ranks[at] = steps.len() - 1;
        }
        steps[0].next = steps.len();
        steps.push(Step { x: reference[1], y: f64::NEG_INFINITY, next: 0 });
        let mut present = RankSet::new(steps.len());
        present.insert(0);
        Self { ranks, steps, present }
    }

    /// Adds a step, unless another beats or equals it. The area that it adds is cut into upright strips,
    /// and `strip` gets each one's left and right edge, its top, and the step at its right edge. All
    /// but the last of those steps are evicted. Returns the steps before and after the new one.
    #[inline(always)]
    fn offer(
        &mut self,
        rank: usize,
        y: f64,
        mut strip: impl FnMut(f64, f64, f64, usize),
    ) -> Option<[usize; 2]> {
        let before = self.present.before(rank);
        let (Step { y: mut top, mut next, .. }, own) = (self.steps[before], self.steps[rank]);
        if top <= y || own.y <= y {
            return None;
        }
        let mut left = own.x;
        loop {
            let step = self.steps[next];
            strip(left, step.x, top, next);
            if step.y < y {
                break;
            }
            self.present.remove(next);
            (left, top, next) = (step.x, step.y, step.next);
        }
        self.present.insert(rank);
        (self.steps[before].next, self.steps[rank]) = (rank, Step { y, next, ..own });
        Some([before, next])
    }
}

/// The volume that points cover in three columns. In order of the first column, each point adds a
/// prism. Its base is the area that the point adds to the staircase, and it reaches to the reference.
pub(super) fn volume(keys: &[f64], sorted: &[usize], reference: &[f64]) -> f64 {
    let points = keys.as_chunks().0;
    let (mut staircase, mut volume) = (Staircase::new(points, reference), 0.0);
    for &at in sorted {
        let ([z, _, y], mut area) = (points[at], 0.0);
        staircase.offer(staircase.ranks[at], y, |left, right, top, _| {
            area += (right - left) * (top - y)
        });
        volume += area * (reference[0] - z);
    }
    volume
}

/// A part of the area that one step alone covers. It has been so since the sweep was at `since`.
#[derive(Clone, Copy)]
struct Strip {
    left: f64,
    right: f64,
    top: f64,
    since: f64,
}

/// The area that a step alone covers, as strips that fall from left to right.
#[derive(Clone, Default)]
struct Share {
    point: usize,
    bottom: f64,
    strips: Range<usize>,
}

/// For each point, the volume that it alone of the skyline covers.
///
/// Later points only ever take a step's share away: all of it, or its right end, or its top. Each strip that
/// goes then adds its prism to the point's volume, and leaves at most one smaller strip.
pub(super) fn own_volumes(keys: &[f64], sorted: &[usize], reference: &[f64]) -> Vec<f64> {
    let points = keys.as_chunks().0;
    let mut staircase = Staircase::new(points, reference);
    let (mut shares, mut volumes) =
        (vec![Share::default(); staircase.steps.len()], vec![0.0; points.len()]);
    let (mut strips, mut passed) = (Vec::with_capacity(2 * points.len()), Vec::new());
    let mut end = |share: &Share, strip: Strip, z: f64| {
        volumes[share.point] +=
            (strip.right - strip.left) * (strip.top - share.bottom) * (z - strip.since);
    };
    let mut twins = Vec::new();
    for equal in sorted.chunk_by(|&a, &b| points[a] == points[b]) {
        let (point, first) = (equal[0], strips.len());
        let ([z, x, y], rank) = (points[point], staircase.ranks[point]);
        twins.extend((equal.len() > 1).then_some(point));
        passed.clear();
        let Some([before, after]) = staircase.offer(rank, y, |left, right, top, step| {
            strips.push(Strip { left, right, top, since: z });
            passed.push(step);
        }) else {
            continue;
        };
        for &evicted in &passed[..passed.len() - 1] {
            let share = std::mem::take(&mut shares[evicted]);
            strips[share.strips.clone()].iter().for_each(|&strip| end(&share, strip, z));
        }
        shares[rank] = Share { point, bottom: y, strips: first..strips.len() };

        let share = &mut shares[before];
        while let Some(last) = strips[share.strips.clone()].last_mut().filter(|it| it.right > x) {
            end(share, Strip { left: last.left.max(x), ..*last }, z);
            last.right = x;
            share.strips.end -= usize::from(last.left >= x);
        }
        let share = &mut shares[after];
        let taller = strips[share.strips.clone()].iter().take_while(|it| it.top > y).count();
        if let Some(ended @ [first, ..]) =
            strips.get(share.strips.start..share.strips.start + taller)
        {
            ended.iter().for_each(|&strip| end(share, strip, z));
            let lowered = Strip { left: first.left, top: y, since: z, ..ended[taller - 1] };
            share.strips.start += taller - 1;
            strips[share.strips.start] = lowered;
        }
    }
    for share in &shares {
        strips[share.strips.clone()].iter().for_each(|&strip| end(share, strip, reference[0]));
    }
    twins.into_iter().for_each(|point| volumes[point] = 0.0);
    volumes
}
