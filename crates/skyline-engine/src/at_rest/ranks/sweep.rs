//! Ranks keys of up to three lanes, by sweeping them in order of the first lane.
//!
//! In that order a key comes after every key that beats it, so each rank need only remember its
//! best values in the other lanes.

use crate::at_rest::bucket_sort::{Point, sort};
use crate::kernel::keys::place_among_floats;
use crate::kernel::sorting::last_that_holds;
use crate::kernel::staircase::{Staircase, Step};
use crate::kernel::tuning::Tuning;

/// The second lane is cut into at most this many bands, each of at least `ROWS_IN_A_BAND`.
const BANDS: usize = 128;
const ROWS_IN_A_BAND: usize = 32;

/// A key is offered to this many ranks in turn, from its estimate on, before the rest are searched.
const TRIED_IN_TURN: u32 = 3;

/// Keys are estimated this many at a time, so that their bisections overlap in the processor.
const ESTIMATED: usize = 16;

/// What the sweep remembers, for each rank, of the keys that it has seen.
trait Memory<const W: usize> {
    /// A partial result for a key, which stays valid however many other keys are added before that
    /// key.
    type Estimate: Copy + Default;

    fn estimate(&self, key: [f64; W]) -> Self::Estimate;

    /// Adds a key, and returns its rank.
    fn add(&mut self, key: [f64; W], estimate: Self::Estimate) -> u32;
}

fn sweep<const W: usize, M: Memory<W>>(
    keys: &[[f64; W]],
    mut memory: M,
    tuning: Tuning,
) -> Vec<u32> {
    assert!(u32::try_from(keys.len()).is_ok(), "there are fewer than 2^32 rows");
    let mut points: Vec<_> =
        keys.iter().enumerate().map(|(position, &key)| Point { key, position }).collect();
    sort(&mut points, tuning);
    let (mut ranks, mut previous, mut rank) = (vec![0; keys.len()], [f64::NAN; W], 0);
    let mut estimates = [M::Estimate::default(); ESTIMATED];
    for points in points.chunks(ESTIMATED) {
        estimates
            .iter_mut()
            .zip(points)
            .for_each(|(estimate, point)| *estimate = memory.estimate(point.key));
        for (&Point { key, position }, &estimate) in points.iter().zip(&estimates) {
            if key != previous {
                rank = memory.add(key, estimate);
            }
            (ranks[position], previous) = (rank, key);
        }
    }
    ranks
}

/// The ranks of keys with one lane or two.
pub(super) fn over_lows<const W: usize>(keys: &[[f64; W]], tuning: Tuning) -> Vec<u32> {
    sweep(keys, Lows(Vec::new()), tuning)
}

/// The ranks of keys with three lanes.
pub(super) fn over_staircases(keys: &[[f64; 3]], tuning: Tuning) -> Vec<u32> {
    let sample = keys.iter().step_by(ROWS_IN_A_BAND.max(keys.len() / BANDS + 1));
    let mut edges: Vec<i64> = sample.map(|key| place_among_floats(key[1])).collect();
    edges.sort_unstable();
    let lows = vec![Vec::new(); edges.len() + 1];
    sweep(keys, Staircases { staircases: Vec::new(), edges, lows, tuning }, tuning)
}

/// Each rank's least value in the last lane. A rank beats a key if that value is no greater than
/// the key's.
struct Lows(Vec<f64>);

impl<const W: usize> Memory<W> for Lows {
    /// How many ranks are known to beat the key.
    type Estimate = usize;

    #[inline]
    fn estimate(&self, key: [f64; W]) -> usize {
        self.0.partition_point(|&low| low <= key[W - 1])
    }

    #[inline]
    fn add(&mut self, key: [f64; W], known: usize) -> u32 {
        let above = known + self.0[known..].iter().take_while(|&&low| low <= key[W - 1]).count();
        match self.0.get_mut(above) {
            Some(low) => *low = key[W - 1],
            None => self.0.push(key[W - 1]),
        }
        above as u32 + 1
    }
}

/// Each rank's staircase in the last two lanes, in which `y` rises as `z` falls.
///
/// Bisecting the ranks would search several staircases for each key. `lows` shows at once which
/// ranks surely beat a key, and the next rank is nearly always the key's own.
struct Staircases {
    staircases: Vec<Staircase<i64, ()>>,
    /// The values of `y` at which bands end.
    edges: Vec<i64>,
    /// For each band and each of the first [`Tuning::block`] ranks, the rank's least `z` in the lower bands.
    lows: Vec<Vec<i64>>,
    tuning: Tuning,
}

impl Memory<3> for Staircases {
    /// The key's band, and how many ranks are known to beat it.
    type Estimate = (usize, usize);

    #[inline]
    fn estimate(&self, key: [f64; 3]) -> (usize, usize) {
        let [_, y, z] = key.map(place_among_floats);
        let band = self.edges.partition_point(|&edge| edge < y);
        (band, self.lows[band].partition_point(|&low| low <= z))
    }

    #[inline]
    fn add(&mut self, key: [f64; 3], (band, mut above): (usize, usize)) -> u32 {
        let [_, y, z] = key.map(place_among_floats);
        let step = Step { x: y, y: z, item: () };
        let covers = |staircase: &Staircase<i64, ()>| staircase.covering(y, z).is_some();
        // Past the ranks that `lows` knows, a search is long. In a chain, it would end at the last rank.
        if above == self.tuning.block as usize && self.staircases.last().is_some_and(covers) {
            above = self.staircases.len();
        }
        for tries in 1.. {
            if above == self.staircases.len() {
                self.staircases.push(Staircase::default());
                if above < self.tuning.block as usize {
                    self.lows.iter_mut().for_each(|lows| lows.push(i64::MAX));
                }
            }
            if self.staircases[above].offer(step, self.tuning.fanout as usize, |_| ()).is_ok() {
                break;
            }
            above += 1;
            if tries == TRIED_IN_TURN {
                let beats = |rank: u32| self.staircases.get(rank as usize - 1).is_some_and(covers);
                above = last_that_holds(above as u32, beats) as usize;
            }
        }
        let higher_bands = self.lows[band + 1..].iter_mut().map_while(|lows| lows.get_mut(above));
        higher_bands.take_while(|low| **low > z).for_each(|low| *low = z);
        above as u32 + 1
    }
}
