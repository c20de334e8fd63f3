//! Ranks keys of up to three lanes, by sweeping them in order of the first lane.
//!
//! In that order a key comes after every key that beats it, so each rank need only remember its
//! best values in the other lanes.

use crate::kernel::keys::place_among_floats;
use crate::kernel::sorting::{in_key_order, last_that_holds};

/// The second lane is cut into this many bands.
const BANDS: usize = 128;

/// Inserting a step shifts all the steps after it, so the sweep gives up on a staircase that is
/// longer than this many times the block size.
const BLOCKS_OF_STEPS: usize = 16;

/// Keys are estimated this many at a time, so that their bisections overlap in the processor.
const ESTIMATED: usize = 16;

/// What the sweep remembers, for each rank, of the keys that it has seen.
trait Memory<const W: usize> {
    /// A partial result for a key, which stays valid however many other keys are added before that
    /// key.
    type Estimate: Copy + Default;

    fn estimate(&self, key: [f64; W]) -> Self::Estimate;

    /// Adds a key and returns its rank, or `None` to give up the sweep.
    fn add(&mut self, key: [f64; W], estimate: Self::Estimate) -> Option<u32>;
}

fn sweep<const W: usize, M: Memory<W>>(keys: &[[f64; W]], mut memory: M) -> Option<Vec<u32>> {
    let order = in_key_order(keys.len(), |row| &keys[row as usize]);
    // Gather the keys first. The sweep would stall on each cache miss in turn, but in this loop the
    // reads overlap.
    let sorted: Vec<[f64; W]> = order.iter().map(|&row| keys[row as usize]).collect();
    let (mut ranks, mut previous, mut rank) = (vec![0; keys.len()], [f64::NAN; W], 0);
    let mut estimates = [M::Estimate::default(); ESTIMATED];
    for (rows, keys) in order.chunks(ESTIMATED).zip(sorted.chunks(ESTIMATED)) {
        estimates
            .iter_mut()
            .zip(keys)
            .for_each(|(estimate, &key)| *estimate = memory.estimate(key));
        for ((&row, &key), &estimate) in rows.iter().zip(keys).zip(&estimates) {
            if key != previous {
                rank = memory.add(key, estimate)?;
            }
            (ranks[row as usize], previous) = (rank, key);
        }
    }
    Some(ranks)
}

/// The ranks of keys with one lane or two.
pub(super) fn over_lows<const W: usize>(keys: &[[f64; W]]) -> Option<Vec<u32>> {
    sweep(keys, Lows(Vec::new()))
}

/// The ranks of keys with three lanes, or `None` if a staircase grows too long.
pub(super) fn over_staircases(keys: &[[f64; 3]], block: usize) -> Option<Vec<u32>> {
    let sample = keys.iter().step_by(keys.len() / BANDS + 1);
    let mut edges: Vec<i64> = sample.map(|key| place_among_floats(key[1])).collect();
    edges.sort_unstable();
    let lows = vec![Vec::new(); edges.len() + 1];
    sweep(keys, Staircases { steps: Vec::new(), edges, lows, block })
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
    fn add(&mut self, key: [f64; W], known: usize) -> Option<u32> {
        let above = known + self.0[known..].iter().take_while(|&&low| low <= key[W - 1]).count();
        match self.0.get_mut(above) {
            Some(low) => *low = key[W - 1],
            None => self.0.push(key[W - 1]),
        }
        Some(above as u32 + 1)
    }
}

/// Each rank's staircase in the last two lanes, in which `y` rises as `z` falls.
///
/// Bisecting the ranks would search several staircases for each key. `lows` shows at once which
/// ranks surely beat a key, and the next rank is nearly always the key's own.
struct Staircases {
    steps: Vec<Vec<[i64; 2]>>,
    /// The values of `y` at which bands end.
    edges: Vec<i64>,
    /// For each band and each of the first `block` ranks, the rank's least `z` in the lower bands.
    lows: Vec<Vec<i64>>,
    block: usize,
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
    fn add(&mut self, key: [f64; 3], (band, known): (usize, usize)) -> Option<u32> {
        let [_, y, z] = key.map(place_among_floats);
        // `after` ends as the key's position in the last staircase that did not beat it. That is
        // the staircase of the key's own rank, unless the rank is new.
        let mut after = 0;
        let above = last_that_holds(known as u32, |rank| {
            let Some(steps) = self.steps.get(rank as usize - 1) else { return false };
            let end = steps.partition_point(|step| step[0] <= y);
            let beats = end > 0 && steps[end - 1][1] <= z;
            after = if beats { after } else { end };
            beats
        }) as usize;
        if above == self.steps.len() {
            self.steps.push(Vec::new());
            if above < self.block {
                self.lows.iter_mut().for_each(|lows| lows.push(i64::MAX));
            }
        }

        let steps = &mut self.steps[above];
        let start = after - usize::from(after > 0 && steps[after - 1][0] == y);
        let end = after + steps[after..].iter().take_while(|step| step[1] >= z).count();
        if start == end {
            steps.insert(start, [y, z]);
        } else {
            steps[start] = [y, z];
            steps.drain(start + 1..end);
        }
        let higher_bands = self.lows[band + 1..].iter_mut().map_while(|lows| lows.get_mut(above));
        higher_bands.take_while(|low| **low > z).for_each(|low| *low = z);
        (steps.len() <= BLOCKS_OF_STEPS * self.block).then_some(above as u32 + 1)
    }
}
