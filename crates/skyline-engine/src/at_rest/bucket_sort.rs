//! Sorts keys of a few columns, in about linear time however their values are spread.
//!
//! A sample says how to spread a column evenly over buckets. Any bucket that is still crowded is
//! sampled and spread in turn, so outliers and clusters cost one more pass over their own rows. One
//! insertion sort then finishes all the buckets.

use std::ops::Range;

use crate::kernel::keys::place_among_floats;
use crate::kernel::tuning::Tuning;

/// Up to this many points, which fit in the cache, are spread over two buckets each.
const CACHED: usize = 1 << 15;

/// More points are first cut into parts of about this many, and at most `MOST_PARTS`.
const PART: usize = 1 << 11;
const MOST_PARTS: usize = 1 << 10;

/// A sample has one point in this many, and its size lies in this range.
const SAMPLED: usize = 64;
const SAMPLE_SIZES: (usize, usize) = (8, 64);

/// After this many passes over the same points, they are left to a comparison sort.
const MOST_PASSES: u32 = 8;

/// A row's key, and where the row is.
#[derive(Clone, Copy, Debug)]
pub(super) struct Point<const D: usize> {
    pub(super) key: [f64; D],
    pub(super) position: usize,
}

impl<const D: usize> Point<D> {
    /// The point of a key that may be padded.
    #[inline(always)]
    pub(super) fn new(key: &[f64], position: usize) -> Self {
        Self { key: std::array::from_fn(|column| key[column]), position }
    }
}

/// A map from a column's values to buckets, which keeps their order.
#[derive(Clone, Copy)]
enum Spread {
    /// Buckets of equal width, from a least value on.
    Linear(Line),
    /// As `Linear`, of the values' places among the floats, which grow as their logarithms do.
    Logarithmic(Line),
    /// Three buckets: below, at and above a value that most of the sample has.
    Around(f64),
}

#[derive(Clone, Copy)]
struct Line {
    origin: f64,
    slope: f64,
    last: f64,
}

impl Line {
    /// The line that takes `low..high` and a margin on each side to `0..buckets`, and how far off
    /// centre it puts the median. `None` if the floats cannot hold such a line.
    fn through([low, median, high]: [f64; 3], margin: f64, buckets: usize) -> Option<(Self, f64)> {
        let (range, buckets) = (high - low, buckets as f64);
        let (origin, slope) = (low - margin * range, buckets / (range * (1.0 + 2.0 * margin)));
        let line = Self { origin, slope, last: buckets - 1.0 };
        (origin.is_finite() && slope.is_normal())
            .then(|| (line, ((median - low) / range - 0.5).abs()))
    }

    #[inline(always)]
    fn bucket(self, value: f64) -> u16 {
        let place = (value - self.origin) * self.slope;
        (if place < self.last { place } else { self.last }) as u16
    }
}

#[inline(always)]
fn logarithm(value: f64) -> f64 {
    place_among_floats(value) as f64
}

impl Spread {
    fn fit<const D: usize>(points: &[Point<D>], column: usize, buckets: usize) -> Self {
        let (mut sample, mut size) = ([0.0; SAMPLE_SIZES.1], 0);
        let stride =
            points.len().div_ceil((points.len() / SAMPLED).clamp(SAMPLE_SIZES.0, SAMPLE_SIZES.1));
        for point in points.iter().step_by(stride) {
            sample[size] = point.key[column];
            size += usize::from(point.key[column].is_finite());
        }
        if size == 0 {
            return Self::Around(points[0].key[column]);
        }
        sample[..size].sort_unstable_by_key(|&value| place_among_floats(value));
        // The sample's extremes may be outliers. The margin stands for the rows beyond the next ones.
        let trimmed = usize::from(size > 3);
        let quantiles = [trimmed, size / 2, size - 1 - trimmed].map(|place| sample[place]);
        let margin = 3.0 / size.max(SAMPLE_SIZES.0) as f64;
        let [linear, logarithmic] =
            [quantiles, quantiles.map(logarithm)].map(|it| Line::through(it, margin, buckets));
        match (linear, logarithmic) {
            (Some((_, skew)), Some((line, less))) if less < skew => Self::Logarithmic(line),
            (Some((line, _)), _) => Self::Linear(line),
            (None, Some((line, _))) => Self::Logarithmic(line),
            (None, None) => Self::Around(quantiles[1]),
        }
    }
}

/// Points that agree in the columns before `column`, and are too many for an insertion sort.
struct Crowd {
    range: Range<usize>,
    column: usize,
    passes: u32,
}

#[derive(Default)]
struct Sorter<const D: usize> {
    crowds: Vec<Crowd>,
    /// A copy of the points that are being spread, and the bucket of each.
    unsorted: Vec<Point<D>>,
    buckets: Vec<u16>,
    /// For each bucket, where its next point goes.
    starts: Vec<u32>,
}

/// Sorts points by their keys, lexicographically. That puts each key before all the keys that it
/// beats, and equal keys side by side.
pub(super) fn sort<const D: usize>(points: &mut [Point<D>], tuning: Tuning) {
    if points.is_sorted_by(|a, b| !precedes(&b.key, &a.key)) {
        return;
    }
    let (mut sorter, most) = (Sorter::default(), tuning.bucket as usize);
    let mut next =
        (points.len() > most).then_some(Crowd { range: 0..points.len(), column: 0, passes: 0 });
    while let Some(crowd) = next {
        let points = &mut points[crowd.range.clone()];
        if crowd.passes < MOST_PASSES && u32::try_from(points.len()).is_ok() {
            sorter.spread(points, &crowd, most);
        } else {
            points.sort_unstable_by(|a, b| a.key.partial_cmp(&b.key).expect("keys hold no NaN"));
        }
        next = sorter.crowds.pop();
    }
    insertion_sort(points);
}

/// The positions of keys that lie end to end, in sorted order.
pub(super) fn order<const D: usize>(keys: &[f64], tuning: Tuning) -> Vec<usize> {
    let keys = keys.as_chunks::<D>().0.iter().enumerate();
    let mut points = Vec::from_iter(keys.map(|(position, &key)| Point { key, position }));
    sort(&mut points, tuning);
    points.into_iter().map(|point| point.position).collect()
}

impl<const D: usize> Sorter<D> {
    /// Sorts a crowd's points into buckets, and notes the buckets that have more than `most`.
    fn spread(&mut self, points: &mut [Point<D>], crowd: &Crowd, most: usize) {
        let Self { crowds, unsorted, buckets, starts } = self;
        let mut count = match points.len() {
            ..=CACHED => 2 * points.len(),
            more => (more / PART).min(MOST_PARTS),
        };
        let spread = Spread::fit(points, crowd.column, count);
        let values = points.iter().map(|point| point.key[crowd.column]);
        buckets.clear();
        match spread {
            Spread::Linear(line) => buckets.extend(values.map(|value| line.bucket(value))),
            Spread::Logarithmic(line) => {
                buckets.extend(values.map(|value| line.bucket(logarithm(value))))
            }
            Spread::Around(pivot) => {
                count = 3;
                buckets.extend(
                    values.map(|value| u16::from(value >= pivot) + u16::from(value > pivot)),
                );
            }
        }

        starts.clear();
        starts.resize(count, 0);
        let starts = &mut starts[..];
        buckets.iter().for_each(|&bucket| starts[usize::from(bucket)] += 1);
        let is_one_bucket = starts[usize::from(buckets[0])] as usize == points.len();
        let mut total = 0;
        for (bucket, start) in starts.iter_mut().enumerate() {
            let size = std::mem::replace(start, total);
            if size as usize > most {
                let first = crowd.range.start + total as usize;
                let is_tied = matches!(spread, Spread::Around(_)) && bucket == 1;
                let (column, passes) =
                    if is_tied { (crowd.column + 1, 0) } else { (crowd.column, crowd.passes + 1) };
                crowds.extend((column < D).then_some(Crowd {
                    range: first..first + size as usize,
                    column,
                    passes,
                }));
            }
            total += size;
        }
        if is_one_bucket {
            return;
        }

        unsorted.clear();
        unsorted.extend_from_slice(points);
        for (point, &bucket) in unsorted.iter().zip(&*buckets) {
            let place = &mut starts[usize::from(bucket)];
            points[*place as usize] = *point;
            *place += 1;
        }
    }
}

#[inline(always)]
fn precedes<const D: usize>(a: &[f64; D], b: &[f64; D]) -> bool {
    a[0] <= b[0] && (a[0] < b[0] || a < b)
}

fn insertion_sort<const D: usize>(points: &mut [Point<D>]) {
    for next in 1..points.len() {
        if precedes(&points[next].key, &points[next - 1].key) {
            let (point, mut place) = (points[next], next);
            loop {
                points[place] = points[place - 1];
                place -= 1;
                if place == 0 || !precedes(&point.key, &points[place - 1].key) {
                    break;
                }
            }
            points[place] = point;
        }
    }
}
