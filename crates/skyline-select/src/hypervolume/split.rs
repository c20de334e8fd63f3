//! Hypervolume in any number of columns, by splitting space into boxes.
//!
//! A *region* is a box with the points that cover some of it, each clipped to the box. Its *pivot*
//! is the point that covers the most. The part that the pivot does not cover is cut into one
//! smaller region for each column: better than the pivot in that column, and no better in the
//! columns cut before. Most points reach few of those regions, and a point that the pivot beats
//! reaches none.

/// For a region of up to this many points, inclusion-exclusion is quicker than splitting.
const FEW_POINTS: usize = 6;

/// The most columns that a dataset has.
const WIDEST: usize = 64;

/// The volume that some points cover.
pub(super) fn volume(points: &[f64], reference: &[f64]) -> f64 {
    match reference.len() {
        4 => volume_in::<4>(points, reference),
        5 => volume_in::<5>(points, reference),
        6 => volume_in::<6>(points, reference),
        7 => volume_in::<7>(points, reference),
        8 => volume_in::<8>(points, reference),
        _ => volume_in::<0>(points, reference),
    }
}

/// The volume that some points cover. `W` is the number of columns, so that loops over them unroll,
/// or 0 if that is not a constant.
fn volume_in<const W: usize>(points: &[f64], reference: &[f64]) -> f64 {
    let width = if W == 0 { reference.len() } else { W };
    // `waiting` is a stack of the regions still to be measured, each as its worst corner and then
    // its points. Recursion could overflow the call stack.
    let (mut waiting, mut starts) = ([reference, points].concat(), vec![0]);
    let (mut region, mut cuts) = (Vec::new(), vec![Cut::default(); width]);
    let (mut best, mut volume) = (vec![0.0; width], 0.0);
    while let Some(start) = starts.pop() {
        let (worst, points) = waiting[start..].split_at(width);
        if points.len() <= FEW_POINTS * width {
            volume += by_inclusion_and_exclusion(points, &worst[..width]);
            waiting.truncate(start);
            continue;
        }
        region.clear();
        region.extend_from_slice(&waiting[start..]);
        waiting.truncate(start);
        let (worst, points) = region.split_at(width);
        let pivot = pivot(points, width, &worst[..width]);
        volume += box_volume(pivot, worst);
        Cut::plan(points, pivot, &mut cuts[..width]);
        best[..width].fill(f64::NEG_INFINITY);
        for cut in cuts.iter().filter(|cut| cut.better > 0) {
            let start = waiting.len();
            starts.push(start);
            waiting.extend_from_slice(worst);
            waiting[start + cut.column] = cut.value;
            cut.divide(points, &mut best[..width], &mut waiting);
        }
    }
    volume
}

/// The volume that up to [`FEW_POINTS`] points cover, by inclusion-exclusion.
#[inline(always)]
fn by_inclusion_and_exclusion(points: &[f64], worst: &[f64]) -> f64 {
    match points.len() / worst.len() {
        0 => 0.0,
        1 => box_volume(points, worst),
        2 => over_subsets::<4>(points, worst),
        3 => over_subsets::<8>(points, worst),
        4 => over_subsets::<16>(points, worst),
        5 => over_subsets::<32>(points, worst),
        _ => over_subsets::<64>(points, worst),
    }
}

/// `SUBSETS` is two to the power of the number of points. The work goes a column at a time, so that
/// each instruction serves several subsets.
#[inline(always)]
fn over_subsets<const SUBSETS: usize>(points: &[f64], worst: &[f64]) -> f64 {
    // The volume of each subset's intersection, with the sign that it counts with.
    let mut volumes: [f64; SUBSETS] = const {
        let (mut signs, mut subset) = ([0.0; SUBSETS], 1);
        while subset < SUBSETS {
            signs[subset] = if subset.count_ones() % 2 == 1 { 1.0 } else { -1.0 };
            subset += 1;
        }
        signs
    };
    let mut sides = [0.0; SUBSETS];
    for (column, limit) in worst.iter().enumerate() {
        sides[0] = f64::MAX;
        for number in 0..SUBSETS.ilog2() as usize {
            let (own, (without, with)) =
                (limit - points[number * worst.len() + column], sides.split_at_mut(1 << number));
            with.iter_mut()
                .zip(&*without)
                .for_each(|(new, &old)| *new = if old < own { old } else { own });
        }
        volumes.iter_mut().zip(&sides).for_each(|(volume, side)| *volume *= side);
    }
    let sums = volumes
        .as_chunks::<4>()
        .0
        .iter()
        .fold([0.0; 4], |sums, it| [0, 1, 2, 3].map(|lane| sums[lane] + it[lane]));
    (sums[0] + sums[1]) + (sums[2] + sums[3])
}

/// For each point, the volume that it alone covers. In each region, the pivot gets what the other
/// points leave of its box.
pub(super) fn contributions(points: &[f64], reference: &[f64]) -> Vec<f64> {
    let (width, stride) = (reference.len(), reference.len() + 1);
    let (mut contributions, mut cuts) =
        (vec![0.0; points.len() / width], vec![Cut::default(); width]);
    // As in `volume_in`, except that each point is followed by its index.
    let (mut waiting, mut starts) =
        (reference.to_vec(), Vec::from_iter((!points.is_empty()).then_some(0)));
    for (number, point) in points.chunks(width).enumerate() {
        waiting.extend(point.iter().copied().chain([number as f64]));
    }
    let (mut region, mut best, mut uncovered) =
        (Vec::new(), vec![0.0; stride], Uncovered::default());
    while let Some(start) = starts.pop() {
        region.clear();
        region.extend(waiting.drain(start..));
        let (worst, points) = region.split_at(width);
        let pivot = pivot(points, stride, worst);
        let others = points.chunks_exact(stride).filter(|point| point[width] != pivot[width]);
        contributions[pivot[width] as usize] += uncovered.volume(&pivot[..width], worst, others);
        Cut::plan(points, pivot, &mut cuts);
        best.fill(f64::NEG_INFINITY);
        for cut in cuts.iter().filter(|cut| cut.better > 0) {
            let start = waiting.len();
            starts.push(start);
            waiting.extend_from_slice(worst);
            waiting[start + cut.column] = cut.value;
            cut.divide(points, &mut best, &mut waiting);
        }
    }
    contributions
}

/// Measures what some points leave of a box. No volumes are subtracted, so a tiny rest keeps its digits.
#[derive(Default)]
pub(super) struct Uncovered {
    /// A stack of regions, each as its best corner, its worst corner and its points.
    waiting: Vec<f64>,
    starts: Vec<usize>,
    region: Vec<f64>,
    cuts: Vec<Cut>,
}

impl Uncovered {
    /// The volume between two corners that none of the points covers.
    pub(super) fn volume<'a>(
        &mut self,
        best: &[f64],
        worst: &[f64],
        points: impl Iterator<Item = &'a [f64]>,
    ) -> f64 {
        self.starts.push(0);
        self.waiting.extend(best.iter().chain(worst));
        for point in points {
            self.waiting.extend(point.iter().zip(best).map(|(&own, &best)| worse(own, best)));
        }
        match best.len() {
            3 => self.measure::<3>(3),
            4 => self.measure::<4>(4),
            5 => self.measure::<5>(5),
            6 => self.measure::<6>(6),
            width => self.measure::<0>(width),
        }
    }

    /// `W` is as in `volume_in`.
    fn measure<const W: usize>(&mut self, width: usize) -> f64 {
        let (width, mut volume) = (if W == 0 { width } else { W }, 0.0);
        let Self { waiting, starts, region, cuts } = self;
        cuts.resize(width, Cut::default());
        while let Some(start) = starts.pop() {
            region.clear();
            region.extend_from_slice(&waiting[start..]);
            waiting.truncate(start);
            let (corners, points) = region.split_at_mut(2 * width);
            let (best, worst) = corners.split_at_mut(width);
            let Some(points) = shrink(&best[..width], &mut worst[..width], points) else {
                continue;
            };
            if points.is_empty() {
                volume += box_volume(&best[..width], worst);
                continue;
            }
            Cut::plan(points, pivot(points, width, &worst[..width]), &mut cuts[..width]);
            for cut in &cuts[..width] {
                if best[cut.column] == cut.value {
                    continue;
                } else if cut.better == 0 {
                    let whole = std::mem::replace(&mut worst[cut.column], cut.value);
                    volume += box_volume(&best[..width], worst);
                    worst[cut.column] = whole;
                } else {
                    let start = waiting.len();
                    starts.push(start);
                    waiting.extend(best.iter().chain(&*worst));
                    waiting[start + width + cut.column] = cut.value;
                    cut.divide(points, &mut best[..width], waiting);
                }
                best[cut.column] = cut.value;
            }
        }
        volume
    }
}

/// Cuts off a box wherever a point is worse than its best corner in one column alone, since such a point
/// covers all from there on. Returns the points that reach what is left, or `None` if nothing is.
#[inline(always)]
fn shrink<'a>(best: &[f64], worst: &mut [f64], points: &'a mut [f64]) -> Option<&'a mut [f64]> {
    let width = best.len();
    for point in points.chunks_exact(width) {
        let (mut count, mut column) = (0, 0);
        for (own, (value, best)) in point.iter().zip(best).enumerate() {
            (count, column) = if value > best { (count + 1, own) } else { (count, column) };
        }
        if count == 0 {
            return None;
        } else if count == 1 && point[column] < worst[column] {
            worst[column] = point[column];
        }
    }
    let mut end = 0;
    for start in (0..points.len()).step_by(width) {
        let reaches = points[start..start + width]
            .iter()
            .zip(&*worst)
            .fold(true, |all, (a, b)| all & (a < b));
        points.copy_within(start..start + width, end);
        end += width * usize::from(reaches);
    }
    Some(&mut points[..end])
}

#[inline(always)]
fn box_volume(best: &[f64], worst: &[f64]) -> f64 {
    best.iter().zip(worst).map(|(best, worst)| worst - best).product()
}

/// The greater of two values. `f64::max` is slower, because it checks for NaN.
#[inline(always)]
fn worse(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

/// The point whose box up to `worst` has the greatest volume. Points lie `stride` values apart.
#[inline(always)]
fn pivot<'a>(points: &'a [f64], stride: usize, worst: &[f64]) -> &'a [f64] {
    let (mut most, mut pivot) = (-1.0, 0);
    for (number, point) in points.chunks_exact(stride).enumerate() {
        let volume = box_volume(point, worst);
        (most, pivot) = if volume > most { (volume, number) } else { (most, pivot) };
    }
    &points[pivot * stride..][..stride]
}

/// A plane through the pivot.
#[derive(Clone, Copy, Debug, Default)]
struct Cut {
    column: usize,
    value: f64,
    /// How many points are on the plane's better side.
    better: usize,
}

impl Cut {
    /// Fills `cuts` with one cut through the pivot for each column, in the order in which to make
    /// them. A later cut's points have been clipped in more columns, so more of them beat each
    /// other. The cuts with the most points therefore come last.
    #[inline(always)]
    fn plan(points: &[f64], pivot: &[f64], cuts: &mut [Self]) {
        let mut counts = [0; WIDEST];
        let counts = &mut counts[..cuts.len()];
        for point in points.chunks_exact(pivot.len()) {
            for ((count, value), limit) in counts.iter_mut().zip(point).zip(pivot) {
                *count += usize::from(value < limit);
            }
        }
        // Each cut's place is counted, since a sort's branches would be mispredicted.
        for (column, &better) in counts.iter().enumerate() {
            let is_earlier = |(other, &count): (usize, &usize)| {
                usize::from(count < better + usize::from(other < column))
            };
            cuts[counts.iter().enumerate().map(is_earlier).sum::<usize>()] =
                Self { column, value: pivot[column], better };
        }
    }

    /// Appends to `copies` the points that reach the cut's better side, each clipped to the corner `best`.
    /// That corner then moves to the cut. Points are as long as it is.
    #[inline(always)]
    fn divide(&self, points: &[f64], best: &mut [f64], copies: &mut Vec<f64>) {
        let stride = best.len();
        // A branch on each point would be a coin toss, so the points to copy are first marked in a word.
        for points in points.chunks(64 * stride) {
            let marks = points
                .rchunks_exact(stride)
                .map(|point| u64::from(point[self.column] < self.value));
            let mut marks = marks.fold(0, |all, mark| all * 2 + mark);
            while marks != 0 {
                let point = &points[marks.trailing_zeros() as usize * stride..][..stride];
                copies.extend(point.iter().zip(&*best).map(|(&own, &best)| worse(own, best)));
                marks &= marks - 1;
            }
        }
        best[self.column] = self.value;
    }
}
