//! Reads a table in rounds of growing size. The guards, and the skyline of the earlier rounds, filter
//! out most of a round's rows.

use std::ops::Range;

use crate::at_rest::screening::Screening;
use crate::guards::chunks::CHUNK;
use crate::index::{Index, QueryBuffers, Search};
use crate::kernel::keys::{Keys, Space};
use crate::kernel::simd::retain;
use crate::kernel::threads::Threads;

/// Nothing expires here, so any point that beats a key ends its search.
pub(super) const ANY: Search = Search { wake: 0, enough: 1 };

/// A round has this many times the rows of all the rounds before it.
const GROWTH: usize = 3;

/// Rows go down the index this many at a time, so that each leaf serves many queries while it is in
/// the cache.
pub(super) const QUERIES: usize = 16_384;

pub(super) struct Rounds<'a> {
    space: &'a Space,
    pub(super) threads: Threads,
    rows: &'a [f64],
    /// The table is cut into pieces of this many rows, which stay in the cache.
    piece: usize,
    /// The first row of each piece, in the order of reading, and how many of them have been read.
    starts: Vec<usize>,
    done: usize,
    screenings: Vec<Screening>,
}

impl<'a> Rounds<'a> {
    pub(super) fn new(space: &'a Space, threads: Threads, rows: &'a [f64]) -> Self {
        let piece = (rows.len() / space.width() / 256)
            .next_multiple_of(CHUNK)
            .clamp(2 * space.tuning.block as usize, 8192);
        let pieces = rows.len().div_ceil(piece * space.width());
        let threads = threads.only_if(pieces > 8);
        let starts = scattered(pieces).map(|number| number * piece).collect();
        let screenings = (0..threads.count()).map(|_| Screening::new(space)).collect();
        Self { space, threads, rows, piece, starts, done: 0, screenings }
    }

    pub(super) fn is_done(&self) -> bool {
        self.done == self.starts.len()
    }

    /// How many rows have got past the guards so far, and how many more will at that rate.
    pub(super) fn past_guards(&self) -> (usize, usize) {
        let so_far: usize = self.screenings.iter().map(Screening::total_passed).sum();
        (so_far, so_far / self.done.max(1) * (self.starts.len() - self.done))
    }

    /// Reads the next round. Each thread makes a list, and adds the keys and positions of the rows
    /// that neither the guards nor `front` beat. `None` if a row is invalid.
    pub(super) fn next_round<L: Send>(
        &mut self,
        front: &Index,
        new_list: impl Fn() -> L + Sync,
        add: impl Fn(&mut L, &[f64], usize) + Sync,
    ) -> Option<Vec<L>> {
        let Self { space, rows, piece, .. } = *self;
        let end = self.starts.len().min(self.done + (GROWTH * self.done).max(1));
        self.starts[self.done..end].sort_unstable();
        self.share_out(end, |screening, starts| {
            let mut list = new_list();
            for (done, &start) in (1..).zip(starts) {
                screening.screen(space, rows, start..start + piece)?;
                if screening.positions.len() >= QUERIES || done == starts.len() {
                    for row in unbeaten(space, front, screening.keys()) {
                        add(
                            &mut list,
                            screening.keys().get(row as usize),
                            screening.positions[row as usize],
                        );
                    }
                    screening.clear();
                }
            }
            Some(list)
        })
    }

    /// Reads all the pieces that are left, with no filter but what `read` makes of the guards.
    pub(super) fn the_rest<L: Send>(
        &mut self,
        list_with_capacity: impl Fn(usize) -> L + Sync,
        read: impl Fn(&mut L, &mut Screening, Range<usize>) -> Option<()> + Sync,
    ) -> Option<Vec<L>> {
        let (piece, (so_far, to_come)) = (self.piece, self.past_guards());
        let expected = so_far + to_come / self.screenings.len();
        self.share_out(self.starts.len(), |screening, starts| {
            let mut list = list_with_capacity(expected);
            starts
                .iter()
                .try_for_each(|&start| read(&mut list, screening, start..start + piece))?;
            Some(list)
        })
    }

    /// Divides the unread pieces before `end` among the threads.
    fn share_out<L: Send>(
        &mut self,
        end: usize,
        work: impl Fn(&mut Screening, &[usize]) -> Option<L> + Sync,
    ) -> Option<Vec<L>> {
        let starts = &self.starts[std::mem::replace(&mut self.done, end)..end];
        let shares = starts.chunks(starts.len().div_ceil(self.screenings.len()));
        let shares = self.screenings.iter_mut().zip(shares).collect();
        let threads = self.threads.only_if(starts.len() > 1);
        threads.map(shares, |(screening, starts)| work(screening, starts)).into_iter().collect()
    }
}

/// The numbers below `count` in bit-reversed order, in which every prefix is spread evenly. So the
/// early rounds give a good filter even if the input is sorted worst first.
fn scattered(count: usize) -> impl Iterator<Item = usize> {
    let bits = count.next_power_of_two().ilog2();
    let reversed = move |number: usize| number.reverse_bits().unbounded_shr(usize::BITS - bits);
    (0..1 << bits).map(reversed).filter(move |&number| number < count)
}

/// The numbers of the keys that no point of an index beats.
pub(super) fn unbeaten(space: &Space, index: &Index, keys: &Keys) -> Vec<u32> {
    let mut queries: Vec<u32> = (0..keys.len() as u32).collect();
    let mut searches = vec![ANY; queries.len()];
    index.search(
        space,
        &QueryBuffers::new(space).gather(space, index, keys, &queries),
        &mut searches,
    );
    retain(&mut queries, |query| searches[query].wake == ANY.wake);
    queries
}
