//! The skyline of a static set of rows.
//!
//! Rows are read in rounds of growing size. Guards and the skyline of the earlier rounds filter out
//! most of a round's rows. The rest are packed into an index, which each of them then searches for
//! a row that beats it.

use skyline_core::{Column, Error, NEVER, Relation};

use crate::Engine;
use crate::at_rest::layout::Layout;
use crate::guards::Guards;
use crate::guards::chunks::{CHUNK, Chunks};
use crate::guards::screen::{Pass, Passed};
use crate::index::{Index, Points, QueryBuffers, Search, Tag};
use crate::kernel::keys::{Keys, Space};
use crate::kernel::simd::retain;
use crate::kernel::threads::Threads;

/// Nothing expires here, so any point that beats a key ends its search.
const ANY: Search = Search { wake: 0, enough: 1 };

/// A round has this many times the rows of all the rounds before it.
const GROWTH: usize = 3;

/// The most entries in the hash table that finds duplicate keys.
const RECENT: usize = 1 << 15;

/// Rows go down the index this many at a time, so that each leaf serves many queries while it is in
/// the cache.
pub(crate) const QUERIES: usize = 16_384;

/// The positions, from 0 and in order, of the rows that no other row beats.
///
/// `rows` holds the rows end to end, and [`Dataset`](crate::Dataset) takes other shapes. Equal rows
/// all stay. A small skyline costs little more than reading the rows. A large skyline also takes
/// memory for a copy of the rows that come near it.
///
/// ```
/// use skyline_engine::{Column::{Max, Min}, skyline};
///
/// let hotels = [[80.0, 3.0], [90.0, 3.0], [120.0, 5.0]]; // price, stars
/// assert_eq!(skyline([Min, Max], hotels.as_flattened())?, [0, 2]);
/// # Ok::<(), skyline_engine::Error>(())
/// ```
///
/// # Errors
/// The [`Engine`] does not support the relation, or a row is short or holds a value that its column
/// cannot take.
pub fn skyline(relation: impl Into<Relation>, rows: &[f64]) -> Result<Vec<usize>, Error> {
    solve(Engine::new(), &relation.into(), rows)
}

/// [`skyline`], on the threads of the current rayon pool. It needs the `rayon` feature.
///
/// # Errors
/// As [`skyline`].
#[cfg(feature = "rayon")]
pub fn par_skyline(relation: impl Into<Relation>, rows: &[f64]) -> Result<Vec<usize>, Error> {
    solve(Engine::parallel(), &relation.into(), rows)
}

pub(crate) fn solve(
    engine: Engine,
    relation: &Relation,
    rows: &[f64],
) -> Result<Vec<usize>, Error> {
    let space = engine.space_at_hand(relation)?;
    // On an invalid row, validate all the rows again, so that the error names the row's position in
    // the whole input.
    positions(&space, engine.threads, Layout::Rows(rows))
        .map_or_else(|| relation.keys(rows, &mut Vec::new()).map(|_| Vec::new()), Ok)
}

impl Engine {
    /// [`skyline`] of a table that is held column by column, for the Python package. It is `None`
    /// if the columns are unequally long, or wherever `skyline` would fail.
    #[doc(hidden)]
    pub fn skyline_of_columns(self, relation: &Relation, columns: &[&[f64]]) -> Option<Vec<usize>> {
        let space = self.space_at_hand(relation).ok()?;
        let is_table = columns.len() == space.width()
            && columns.iter().all(|column| column.len() == columns[0].len());
        positions(&space, self.threads, is_table.then_some(Layout::Columns(columns))?)
    }
}

/// The positions of the skyline's rows, in order, or `None` if a row is invalid.
pub(crate) fn positions(space: &Space, threads: Threads, rows: Layout<'_>) -> Option<Vec<usize>> {
    let piece = (rows.values() / space.width() / 256)
        .next_multiple_of(CHUNK)
        .clamp(2 * space.tuning.block as usize, 8192);
    let pieces = rows.values().div_ceil(piece * space.width());
    let threads = threads.only_if(pieces > 8);
    let mut filters: Vec<Filter> = (0..threads.count()).map(|_| Filter::new(space)).collect();
    let mut contenders = Contenders::new(space);
    let mut front = Index::new(space);
    let (mut order, mut done) = (scattered(pieces), 0);
    while done < pieces {
        // Each round is filtered by the skyline of the rounds before it.
        let size = (GROWTH * done).clamp(1, pieces - done);
        let mut round: Vec<usize> = order.by_ref().take(size).collect();
        round.sort_unstable();
        done += size;
        let shares = filters.iter_mut().zip(round.chunks(size.div_ceil(threads.count()))).collect();
        let passed = threads.only_if(size > 1).map(shares, |(filter, share)| {
            let spans = share.iter().map(|number| number * piece);
            filter.pass(space, &front, rows, spans, piece)
        });
        for (keys, positions) in passed.into_iter().collect::<Option<Vec<_>>>()? {
            keys.iter().zip(positions).for_each(|(key, position)| contenders.add(key, position));
        }
        contenders.settle(space, threads);
        if done < pieces {
            front = Index::packed(space, &contenders.points, 0, threads);
        }
    }
    let mut positions: Vec<usize> = contenders.rows.iter().map(|&(_, position)| position).collect();
    positions.sort_unstable();
    Some(positions)
}

/// The numbers below `count` in bit-reversed order, in which every prefix is spread evenly. So the
/// early rounds give a good filter even if the input is sorted worst first.
fn scattered(count: usize) -> impl Iterator<Item = usize> {
    let bits = count.next_power_of_two().ilog2();
    let reversed = move |number: usize| number.reverse_bits().unbounded_shr(usize::BITS - bits);
    (0..1 << bits).map(reversed).filter(move |&number| number < count)
}

/// One thread's guards and buffers for filtering out beaten rows.
struct Filter {
    guards: Guards,
    chunks: Chunks,
    buffer: Vec<f64>,
    /// The rows that got past the guards, and have yet to be looked up in the index.
    passed: Passed,
    positions: Vec<usize>,
}

impl Filter {
    fn new(space: &Space) -> Self {
        Self {
            guards: Guards::new(space.tuning.level, space.relation.clone()),
            chunks: Chunks::default(),
            buffer: Vec::new(),
            passed: Passed::new(space),
            positions: Vec::new(),
        }
    }

    /// Filters the pieces of `piece` rows that begin at `starts`. Returns the keys and positions of
    /// the rows that neither the guards nor `front` beat, or `None` if a row is invalid.
    fn pass(
        &mut self,
        space: &Space,
        front: &Index,
        rows: Layout<'_>,
        starts: impl Iterator<Item = usize>,
        piece: usize,
    ) -> Option<(Keys, Vec<usize>)> {
        let (width, mut passed) = (space.width(), (space.keys(), Vec::new()));
        let mut transposed = Vec::new();
        for (number, start) in starts.enumerate() {
            let values = rows.piece(start..start + piece, width, &mut transposed);
            self.screen(space, values, start, number.is_multiple_of(16))?;
            if self.positions.len() >= QUERIES {
                self.ask(space, front, &mut passed);
            }
        }
        self.ask(space, front, &mut passed);
        Some(passed)
    }

    fn screen(
        &mut self,
        space: &Space,
        values: &[f64],
        start: usize,
        recentre: bool,
    ) -> Option<()> {
        let Self { guards, chunks, buffer, passed, positions } = self;
        // If every column is `Min`, the values are keys already and only NaN is invalid. The screen
        // detects NaN itself, so such rows skip validation.
        let is_plain = space.relation.columns().iter().all(|column| *column == Column::Min);
        let keys = if is_plain && values.len().is_multiple_of(space.width()) {
            values
        } else {
            space.relation.keys(values, buffer).ok()?
        };
        if recentre {
            guards.recentre(keys);
        }
        passed.screen(space, keys, Pass::Forward, chunks, guards, &|_| NEVER).then_some(())?;
        positions.extend(passed.rows.drain(..).map(|row| start + row as usize));
        Some(())
    }

    fn ask(&mut self, space: &Space, front: &Index, passed: &mut (Keys, Vec<usize>)) {
        for row in unbeaten(space, front, &self.passed.keys) {
            passed.0.push(self.passed.keys.get(row as usize));
            passed.1.push(self.positions[row as usize]);
        }
        self.passed.keys.clear();
        self.positions.clear();
    }
}

/// The numbers of the keys that no point of an index beats.
pub(crate) fn unbeaten(space: &Space, index: &Index, keys: &Keys) -> Vec<u32> {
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

/// The rows that nothing is yet known to beat.
struct Contenders {
    /// The rows' keys. Equal rows share a point, or each would be compared with all the others. A
    /// tag's slot is the point's index in this list.
    points: Points,
    /// How many points, at the start of `points`, are the skyline of the earlier rounds. They beat
    /// none of the later points.
    settled: usize,
    /// A direct-mapped hash table that finds duplicate keys. An entry has more bits of the hash, as
    /// a check, and the last point that hashed there. The table misses a few duplicates, but never
    /// the many of a common key, and it stays in the cache.
    recent: Vec<(u32, u32)>,
    /// Each row's point and position.
    rows: Vec<(u32, usize)>,
}

impl Contenders {
    fn new(space: &Space) -> Self {
        Self { points: Points::new(space), settled: 0, recent: Vec::new(), rows: Vec::new() }
    }

    fn add(&mut self, key: &[f64], position: usize) {
        let mix = |hash: u64, value: &f64| {
            (hash.rotate_left(29) ^ (value + 0.0).to_bits()).wrapping_mul(0x9e37_79b9_7f4a_7c15)
        };
        let (hash, next) = (mix(key.iter().fold(0, mix), &0.0), self.points.tags.len() as u32);
        if self.recent.len() < (next as usize + 1).min(RECENT) {
            self.recent =
                vec![(0, u32::MAX); (16 * (next as usize + 4)).next_power_of_two().min(RECENT)];
        }
        let place = (hash >> 48) as usize & (self.recent.len() - 1);
        let (check, point) = &mut self.recent[place];
        if *check != hash as u32 || *point >= next || self.points.keys.get(*point as usize) != key {
            (*check, *point) = (hash as u32, next);
            self.points.push(key, Tag { expiry: ANY.enough, slot: next });
        }
        self.rows.push((*point, position));
    }

    /// Drops the rows that the points of this round beat.
    fn settle(&mut self, space: &Space, threads: Threads) {
        let index = Index::packed(space, &self.points, self.settled, threads);
        let earlier = std::mem::replace(&mut self.points, Points::new(space));
        // Query in the order of the leaves, so that the points of one share need the same few
        // leaves.
        let settled = earlier.keys.iter().zip(earlier.tags.iter().copied()).take(self.settled);
        let in_order: Vec<(&[f64], Tag)> = settled.chain(index.points()).collect();
        // A share that is small beside the index would bring few queries to each leaf.
        let share = (in_order.len() / 24).clamp(QUERIES / 4, QUERIES);
        let standing = threads.only_if(in_order.len() > share).map(
            in_order.chunks(share).collect(),
            |share| {
                let mut keys = space.keys();
                share.iter().for_each(|(key, _)| keys.push(key));
                unbeaten(space, &index, &keys)
                    .iter()
                    .map(|&row| share[row as usize])
                    .collect::<Vec<_>>()
            },
        );
        let mut renumbered = vec![None; in_order.len()];
        for (slot, (key, tag)) in (0..).zip(standing.into_iter().flatten()) {
            renumbered[tag.slot as usize] = Some(slot);
            self.points.push(key, Tag { slot, ..tag });
        }
        self.rows.retain_mut(|(point, _)| {
            renumbered[*point as usize].map(|slot| *point = slot).is_some()
        });
        self.settled = self.points.tags.len();
    }
}
