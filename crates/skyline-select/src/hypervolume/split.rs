//! Hypervolume in any number of columns, by splitting space into boxes.
//!
//! A *region* is a box with the points that cover some of it, each clipped to the box. Its *pivot*
//! is the point that covers the most. The part that the pivot does not cover is cut into one
//! smaller region for each column: better than the pivot in that column, and no better in the
//! columns cut before. Most points reach few of those regions, and a point that the pivot beats
//! reaches none.

/// For a region of up to this many points, inclusion-exclusion is quicker than splitting.
const FEW_POINTS: usize = 6;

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
    let (mut meets, mut volume) = (vec![f64::NEG_INFINITY; width << FEW_POINTS], 0.0);
    while let Some(start) = starts.pop() {
        region.clear();
        region.extend(waiting.drain(start..));
        let (worst, points) = region.split_at_mut(width);
        if points.len() <= FEW_POINTS * width {
            volume += by_inclusion_and_exclusion(points, worst, &mut meets);
            continue;
        }
        let pivot = pivot(points, width, worst);
        volume += box_volume(pivot, worst);
        Cut::plan(points, pivot, &mut cuts[..width]);
        for cut in cuts.iter().filter(|cut| cut.better > 0) {
            let start = waiting.len();
            starts.push(start);
            waiting.extend_from_slice(worst);
            waiting[start + cut.column] = cut.value;
            cut.divide(points, width, &mut waiting);
        }
    }
    volume
}

/// The volume that a few points cover, by inclusion-exclusion. `meets` has room for the best corner
/// of the intersection of each subset of the points. Its first corner, for the empty subset, must
/// be all negative infinity.
#[inline(always)]
fn by_inclusion_and_exclusion(points: &[f64], worst: &[f64], meets: &mut [f64]) -> f64 {
    let (width, mut volume) = (worst.len(), 0.0);
    for (number, point) in points.chunks_exact(width).enumerate() {
        let (without, with) = meets.split_at_mut(width << number);
        for (subset, (old, new)) in
            without.chunks_exact(width).zip(with.chunks_exact_mut(width)).enumerate()
        {
            for column in 0..width {
                new[column] = worse(old[column], point[column]);
            }
            let sign = if subset.count_ones() % 2 == 0 { 1.0 } else { -1.0 };
            volume += sign * box_volume(new, worst);
        }
    }
    volume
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
    let (mut region, mut uncovered) = (Vec::new(), Uncovered::default());
    while let Some(start) = starts.pop() {
        region.clear();
        region.extend(waiting.drain(start..));
        let (worst, points) = region.split_at_mut(width);
        let pivot = pivot(points, stride, worst);
        let others = points.chunks_exact(stride).filter(|point| point[width] != pivot[width]);
        contributions[pivot[width] as usize] += uncovered.volume(&pivot[..width], worst, others);
        Cut::plan(points, pivot, &mut cuts);
        for cut in cuts.iter().filter(|cut| cut.better > 0) {
            let start = waiting.len();
            starts.push(start);
            waiting.extend_from_slice(worst);
            waiting[start + cut.column] = cut.value;
            cut.divide(points, stride, &mut waiting);
        }
    }
    contributions
}

/// Measures what some points leave of a box. No volumes are subtracted, so a tiny rest keeps its digits.
#[derive(Clone, Debug, Default)]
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
                    cut.divide(points, width, waiting);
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
        for (column, cut) in cuts.iter_mut().enumerate() {
            *cut = Self { column, value: pivot[column], better: 0 };
        }
        for point in points.chunks_exact(pivot.len()) {
            cuts.iter_mut()
                .zip(point)
                .for_each(|(cut, &value)| cut.better += usize::from(value < cut.value));
        }
        cuts.sort_unstable_by_key(|cut| cut.better);
    }

    /// Appends to `copies` the points that reach the cut's better side, and then clips all of
    /// `points` to its worse side.
    #[inline(always)]
    fn divide(&self, points: &mut [f64], stride: usize, copies: &mut Vec<f64>) {
        let mut end = copies.len();
        // Every point is written, and an unwanted point is overwritten by the next. That saves a
        // branch.
        copies.resize(end + (self.better + 1) * stride, 0.0);
        for point in points.chunks_exact_mut(stride) {
            copies[end..end + stride].copy_from_slice(point);
            end += stride * usize::from(point[self.column] < self.value);
            point[self.column] = worse(point[self.column], self.value);
        }
        copies.truncate(end);
    }
}
