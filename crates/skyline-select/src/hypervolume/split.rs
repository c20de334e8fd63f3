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

/// For each point, the volume that it alone covers.
///
/// A pivot *owns* its box, which is then split among the other points in the same way. Every region
/// in that box which no other point reaches counts towards the owner's contribution.
pub(super) fn contributions(points: &[f64], reference: &[f64]) -> Vec<f64> {
    let (width, stride) = (reference.len(), reference.len() + 1);
    let (mut contributions, mut cuts) =
        (vec![0.0; points.len() / width], vec![Cut::default(); width]);
    // A region is stored as its best corner, its worst corner, and its points. Each point is
    // followed by its index.
    let mut whole = [&vec![f64::NEG_INFINITY; width], reference].concat();
    for (number, point) in points.chunks(width).enumerate() {
        whole.extend(point.iter().copied().chain([number as f64]));
    }
    let mut waiting = vec![(None, whole)];
    while let Some((owner, mut region)) = waiting.pop() {
        let (corners, points) = region.split_at_mut(2 * width);
        let (best, worst) = corners.split_at(width);
        if points.is_empty() {
            owner
                .into_iter()
                .for_each(|owner: usize| contributions[owner] += box_volume(best, worst));
            continue;
        }
        let pivot = pivot(points, stride, worst);
        if owner.is_none() {
            let mut owned = [&pivot[..width], worst].concat();
            for point in points.chunks(stride).filter(|point| point[width] != pivot[width]) {
                owned.extend(
                    (0..width)
                        .map(|column| worse(point[column], pivot[column]))
                        .chain([point[width]]),
                );
            }
            waiting.push((Some(pivot[width] as usize), owned));
        }
        Cut::plan(points, pivot, &mut cuts);
        for cut in &cuts {
            if cut.better > 0 || (owner.is_some() && corners[cut.column] < cut.value) {
                let mut part = Vec::with_capacity(2 * width + (cut.better + 1) * stride);
                part.extend_from_slice(corners);
                part[width + cut.column] = cut.value;
                cut.divide(points, stride, &mut part);
                waiting.push((owner, part));
            }
            corners[cut.column] = cut.value;
        }
    }
    contributions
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
#[derive(Clone, Copy, Default)]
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
