//! Skylines and ranks of a few rows, by comparing all pairs. There is nothing to sort or to fit.

use crate::at_rest::sweep;
use crate::kernel::keys::Space;
use crate::kernel::simd::{first, known, specialize};
use crate::kernel::sorting::last_that_holds;
use crate::kernel::tiles::{TILE, Tiles};

/// A sweep takes over from all pairs at 1/N of the rows at which an index does.
const SWEEP_ADVANTAGE: u32 = 3;

/// Whether comparing all pairs is the quickest way with this many rows.
#[inline]
pub(super) fn suit(space: &Space, rows: usize) -> bool {
    rows <= (space.tuning.pairs / if sweep::takes(space) { SWEEP_ADVANTAGE } else { 1 }) as usize
}

/// Memory that one small set of rows after another can use.
#[derive(Default)]
pub(crate) struct Pairs {
    keys: Tiles,
    /// A bit for each row that is unbeaten so far.
    open: Vec<u64>,
    /// For each row, a bit for each row that beats it.
    beaters: Vec<u64>,
    /// For each rank, a bit for each of its rows.
    layers: Vec<u64>,
    /// Each row's number of beaters, above its own number.
    order: Vec<u32>,
}

impl Pairs {
    #[inline(always)]
    fn load<'a>(&mut self, width: usize, keys: impl ExactSizeIterator<Item = &'a [f64]>) {
        let count = keys.len();
        self.keys.grow(count, width);
        keys.enumerate().for_each(|(index, key)| self.keys.set(index, key));
    }

    /// Of the `rows` of some keys that lie end to end, appends to `members` those that no other beats.
    ///
    /// A row is compared with the rows after it, unless it is beaten already. Whatever such a row beats,
    /// some member beats too, and every member is compared.
    pub(super) fn skyline(
        &mut self,
        space: &Space,
        keys: &[f64],
        rows: &[u32],
        members: &mut Vec<usize>,
    ) {
        specialize!(space.tuning.level, space.width(), |simd, W| {
            let width = known::<W>(space.width());
            let key = |row: u32| &keys[row as usize * width..][..width];
            self.load(width, rows.iter().map(|&row| key(row)));
            self.open.clear();
            self.open.extend((0..rows.len()).step_by(64).map(|start| first(rows.len() - start)));
            let open = &mut self.open[..];
            for word in 0..open.len() {
                while open[word] != 0 {
                    let index = 64 * word + open[word].trailing_zeros() as usize;
                    open[word] &= open[word] - 1;
                    let mut beaters = 0;
                    for (later, open) in open.iter_mut().enumerate().skip(word) {
                        let others =
                            (64 * later).max(index / TILE * TILE)..rows.len().min(64 * later + 64);
                        let shift = others.start % 64;
                        let (better, worse) =
                            self.keys.compare(simd, &space.relation, key(rows[index]), others);
                        *open &= !(worse << shift);
                        beaters |= better;
                    }
                    // Pushing and then truncating costs less than an unpredictable branch.
                    members.push(rows[index] as usize);
                    members.truncate(members.len() - usize::from(beaters != 0));
                }
            }
        });
    }

    /// The ranks of keys that lie end to end.
    pub(super) fn ranks(&mut self, space: &Space, keys: &[f64]) -> Vec<u32> {
        let count = keys.len() / space.width();
        self.beaters.clear();
        self.beaters.reserve(count * count.div_ceil(64));
        specialize!(space.tuning.level, space.width(), |simd, W| {
            let width = known::<W>(space.width());
            self.load(width, keys.chunks_exact(width));
            for key in keys.chunks_exact(width) {
                for start in (0..count).step_by(64) {
                    let others = start..count.min(start + 64);
                    self.beaters.push(self.keys.compare(simd, &space.relation, key, others).0);
                }
            }
        });
        self.ranks_by_beaters(count)
    }

    /// A row has more beaters than any row that beats it. So in order of their beaters' number, each
    /// row's rank is the first that has none of its beaters.
    fn ranks_by_beaters(&mut self, count: usize) -> Vec<u32> {
        let Self { beaters, layers, order, .. } = self;
        let words = count.div_ceil(64);
        let beaters = |row: usize| &beaters[row * words..][..words];
        order.clear();
        order.extend((0..count).map(|row| {
            beaters(row).iter().map(|word| word.count_ones()).sum::<u32>() << 16 | row as u32
        }));
        order.sort_unstable();
        layers.clear();
        let mut ranks = vec![0; count];
        for row in order.iter().map(|&packed| usize::from(packed as u16)) {
            let has_beater = |layer: &[u64]| {
                layer.iter().zip(beaters(row)).fold(0, |any, (a, b)| any | a & b) != 0
            };
            let above = last_that_holds(0, |rank| {
                layers.chunks_exact(words).nth(rank as usize - 1).is_some_and(has_beater)
            }) as usize;
            layers.resize(layers.len().max((above + 1) * words), 0);
            layers[above * words + row / 64] |= 1 << (row % 64);
            ranks[row] = above as u32 + 1;
        }
        ranks
    }
}
