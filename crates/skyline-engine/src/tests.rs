//! The conformance suite on every instruction set that this machine has.

mod at_rest;
mod groups;
mod ranks;
mod removal;
mod two_columns;

use std::cell::Cell;

use fearless_simd::{Level, Simd};
use skyline_core::algorithm::{
    Algorithm, Entry, Journal, Removable, Rival, Run, State, Support, Task,
};
use skyline_core::{Batch, Relation, Row, RowId, Skyline, Tick, Window};
use skyline_testkit::{Distribution, Stream, Suite};

use crate::Engine;
use crate::kernel::keys::Space;
use crate::kernel::threads::Threads;
use crate::kernel::tuning::Tuning;
use crate::keyed::Forest;
use crate::stream::context::Context;
use crate::stream::state::Live;

#[cfg(feature = "rayon")]
const THREADS: Threads = Threads::Pool;
#[cfg(not(feature = "rayon"))]
const THREADS: Threads = Threads::One;

fn levels() -> Vec<Level> {
    let best = Level::new();
    let mut levels = vec![Level::fallback()];
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    {
        levels.extend(best.as_sse2().map(Simd::level));
        levels.extend(best.as_sse4_2().map(Simd::level));
        levels.extend(best.as_avx2().map(Simd::level));
        levels.extend(best.as_avx512().map(Simd::level));
    }
    #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
    levels.push(fearless_simd::dispatch!(best, simd => simd.level()));
    levels
}

/// Sizes at which a hundred rows cross epochs, split and dissolve leaves, and are joined.
fn shrunk(level: Level) -> Engine {
    let tuning = Tuning {
        level,
        block: 12,
        flat: 2,
        epoch: 40,
        least_join: 2,
        least_chunk: 3,
        least_deferral: 1,
        bundle: 2,
        fanout: 4,
        pairs: 24,
        small_call: 40,
        bucket: 2,
    };
    Engine { tuning, threads: THREADS }
}

thread_local! {
    /// How often this thread's audited states have moved to a staircase, and how often from one.
    static MOVES: Cell<[u32; 2]> = const { Cell::new([0; 2]) };
}

/// The engine, with every structure audited after each call.
#[derive(Clone, Copy, Debug)]
struct Audited(Engine);

#[derive(Debug)]
struct AuditedState {
    live: Live,
    was_staircase: bool,
}

impl AuditedState {
    fn audit(&mut self) {
        self.live.audit();
        if self.was_staircase != matches!(self.live, Live::TwoColumns(_)) {
            let mut moves = MOVES.get();
            moves[usize::from(self.was_staircase)] += 1;
            MOVES.set(moves);
            self.was_staircase = !self.was_staircase;
        }
    }
}

impl Algorithm for Audited {
    fn name(&self) -> &'static str {
        "audited engine"
    }

    fn support(&self) -> Support {
        Engine::new().support()
    }

    fn start(&self, task: &Task) -> Box<dyn State> {
        let live = Live::new(Context::new(task, self.0.tuning, self.0.threads), task.grouped);
        Box::new(AuditedState { live, was_staircase: false })
    }

    fn start_removable(&self, relation: &Relation) -> Option<Box<dyn Removable>> {
        Some(Box::new(removal::AuditedForest(Forest::new(Space::new(relation, self.0.tuning)))))
    }
}

impl State for AuditedState {
    fn insert(&mut self, now: Tick, row: Entry<'_>, journal: &mut Journal) {
        self.live.insert(now, row, journal);
        self.audit();
    }

    fn insert_run(&mut self, run: Run<'_>, journal: &mut Journal) {
        self.live.insert_run(run, journal);
        self.audit();
    }

    fn try_insert_run(&mut self, run: Run<'_>, journal: &mut Journal) -> bool {
        let is_taken = self.live.try_insert_run(run, journal);
        self.audit();
        is_taken
    }

    fn takes_runs_with_gaps(&self) -> bool {
        self.live.takes_runs_with_gaps()
    }

    fn next_event(&self) -> Tick {
        self.live.next_event()
    }

    fn advance(&mut self, now: Tick, journal: &mut Journal) {
        self.live.advance(now, journal);
        self.audit();
    }

    fn members(&self, visit: &mut dyn FnMut(RowId)) {
        self.live.members(visit);
    }

    fn retained(&self, visit: &mut dyn FnMut(Entry<'_>)) {
        self.live.retained(visit);
    }

    fn retained_len(&self) -> usize {
        self.live.retained_len()
    }

    fn rival(&self, relation: &Relation, now: Tick, key: &[f64]) -> Option<Rival> {
        self.live.rival(relation, now, key)
    }

    fn collect_garbage(&mut self, now: Tick) {
        self.live.collect_garbage(now);
        self.audit();
    }
}

fn suite() -> Suite {
    Suite::new().per_row_expiry().windows_per_group().columns(1..=9)
}

#[test]
fn conforms_on_every_level_with_shrunk_sizes() {
    for (seed, level) in (0..).zip(levels()) {
        let engine = shrunk(level);
        suite().seed(seed).check(engine).unwrap();
        suite().seed(seed).categories().rows(600).cases(200).check(engine).unwrap();
        suite().seed(seed).rows(1500).cases(60).check(engine).unwrap();
        suite().seed(seed).columns(10..=64).rows(400).cases(30).check(engine).unwrap();
    }
}

#[test]
fn conforms_on_every_level_with_real_sizes() {
    for (seed, level) in (0..).zip(levels()) {
        let engine = Engine { tuning: Tuning { level, ..Tuning::detect() }, ..Engine::new() };
        suite().seed(seed).categories().rows(3000).cases(8).check(engine).unwrap();
        suite().seed(seed).rows(4000).cases(15).check(engine).unwrap();
    }
}

#[test]
fn every_structure_keeps_its_invariants() {
    let engine = Audited(shrunk(Level::new()));
    suite().rows(300).cases(150).check(engine).unwrap();
    suite().categories().rows(200).cases(50).check(engine).unwrap();
    let flat = Audited(Engine::new());
    suite().rows(100).cases(40).check(flat).unwrap();
}

/// Brute force is too slow for streams this long, so the oracle is single pushes, which the
/// conformance tests compare with brute force.
#[test]
fn long_batches_give_the_changes_of_single_pushes() {
    let engine = Engine { threads: THREADS, ..Engine::new() };
    for (distribution, width, window) in [
        (Distribution::AntiCorrelated, 5, Window::Count(9000)),
        (Distribution::Front, 2, Window::Count(30_000)),
        (Distribution::Switching, 3, Window::Count(12_000)),
        (Distribution::Switching, 2, Window::Unbounded),
    ] {
        let start = || Skyline::new(engine, Relation::minimize(width), window).unwrap();
        let (mut batched, mut single, mut stream) =
            (start(), start(), Stream::new(distribution, width, 2));
        for size in [5000, 27_000, 300, 8192] {
            let (rows, mut expected) = (stream.rows(size), Vec::new());
            rows.chunks(width)
                .for_each(|row| expected.extend_from_slice(single.push(row).unwrap()));
            assert!(batched.push_batch(&rows).unwrap() == expected, "{distribution}, {size} rows");
        }
    }
}

#[test]
fn long_batches_of_groups_give_the_changes_of_single_pushes() {
    let engine = Engine { threads: THREADS, ..Engine::new() };
    let names = ["", "a", "a", "a", "b", "c", "c"];
    for window in [
        Window::Count(20_000),
        Window::Time(5000),
        Window::PerRow,
        Window::Unbounded,
        Window::CountPerGroup(3000),
    ] {
        let start = || Skyline::new(engine, Relation::minimize(4), window).unwrap();
        let (mut batched, mut single) = (start(), start());
        let mut stream = Stream::new(Distribution::AntiCorrelated, 4, 3);
        for size in [9000, 300, 20_000, 8192] {
            let (rows, first) = (stream.rows(size), single.arrivals() as Tick);
            let times: Vec<Tick> = (first..).take(size).map(|arrival| arrival / 3).collect();
            let ends: Vec<Tick> = rows
                .iter()
                .zip(&times)
                .map(|(value, time)| time + 1 + (value.to_bits() % 4000) as Tick)
                .collect();
            let groups: Vec<_> =
                rows.chunks(4).map(|row| names[row[0].to_bits() as usize % 7]).collect();
            let batch = |rows_at: std::ops::Range<usize>| {
                let batch = Batch::new(&rows[4 * rows_at.start..4 * rows_at.end])
                    .group(&groups[rows_at.clone()]);
                match window {
                    Window::PerRow => batch.at(&times[rows_at.clone()]).until(&ends[rows_at]),
                    Window::Time(_) => batch.at(&times[rows_at]),
                    _ => batch,
                }
            };
            let mut expected = Vec::new();
            (0..size).for_each(|row| {
                expected.extend_from_slice(single.push_batch(batch(row..row + 1)).unwrap())
            });
            assert!(
                batched.push_batch(batch(0..size)).unwrap() == expected,
                "{window:?}, {size} rows"
            );
        }
    }
}

#[test]
fn a_batch_with_a_nan_changes_nothing() {
    let start =
        || Skyline::new(Engine::new(), Relation::minimize(2), Window::Count(20_000)).unwrap();
    let (mut refusing, mut clean) = (start(), start());
    let mut stream = Stream::new(Distribution::Independent, 2, 1);
    for place in [0, 1, 127, 4000, 9999] {
        let rows = stream.rows(5000);
        assert_eq!(refusing.push_batch(&rows).unwrap(), clean.push_batch(&rows).unwrap());
        // These rows would make unbeatable guards, if any were left behind.
        let mut bad = vec![-1.0; 10_000];
        bad[place] = f64::NAN;
        let error = refusing.push_batch(&bad).unwrap_err().to_string();
        assert!(error.starts_with(&format!("row {} of the batch", place / 2)), "{error}");
    }
    for row in stream.rows(30_000).chunks(2) {
        assert_eq!(refusing.push(row).unwrap(), clean.push(row).unwrap());
    }
}

/// Counts searches rather than timing them. If a row woke whenever any row that beats it expired,
/// each row would take thousands of searches here.
#[test]
fn worsening_rows_do_not_wake_again_and_again() {
    for distribution in [Distribution::Chain, Distribution::Worsening] {
        let mut skyline =
            Skyline::new(Engine::new(), Relation::minimize(2), Window::Count(50_000)).unwrap();
        skyline.push_batch(&Stream::new(distribution, 2, 1).rows(150_000)).unwrap();
        assert!(skyline.counters()["searches"] < 5 * 150_000, "{:?}", skyline.counters());
    }
}

#[test]
fn rows_behind_a_stuck_sensor_search_once() {
    for behind in [Distribution::Duplicates, Distribution::Front] {
        let mut skyline =
            Skyline::new(Engine::new(), Relation::minimize(2), Window::Count(5000)).unwrap();
        let mut rows = Stream::new(Distribution::Chain, 2, 1).rows(5000);
        rows.extend(Stream::new(behind, 2, 1).rows(5000).iter().map(|value| value + 1e4));
        for row in rows.chunks(2) {
            skyline.push(row).unwrap();
        }
        assert_eq!(skyline.len(), 5000);
        assert!(skyline.counters()["searches"] < 2 * 10_000, "{:?}", skyline.counters());
    }
}

#[test]
fn rows_behind_short_lived_leaders_move_together() {
    let mut skyline = Skyline::new(Engine::new(), Relation::minimize(2), Window::PerRow).unwrap();
    skyline.push(Row::new(&[-5000.0; 2]).at(0).until(2)).unwrap();
    for row in Stream::new(Distribution::Front, 2, 1).rows(3000).chunks(2) {
        skyline.push(Row::new(row).at(0).until(10_000)).unwrap();
    }
    for time in 1..3000 {
        skyline.push(Row::new(&[time as f64 - 5000.0; 2]).at(time).until(time + 2)).unwrap();
    }
    skyline.advance(5000).unwrap();
    assert_eq!(skyline.len(), 3000);
    assert!(skyline.counters()["searches"] < 4 * 6000, "{:?}", skyline.counters());
}

#[test]
fn rows_behind_two_successions_of_leaders_move_apart() {
    for size in [1000, 1400, 2048] {
        let mut skyline =
            Skyline::new(Engine::new(), Relation::minimize(2), Window::PerRow).unwrap();
        let (corners, end) = ([[0.0, 1e6], [1e6, 0.0]], size as Tick);
        for (row, corner) in
            Stream::new(Distribution::Front, 2, 1).rows(size).chunks(2).zip(corners.iter().cycle())
        {
            let values = [corner[0] + 1e4 + row[0], corner[1] + 1e4 + row[1]];
            skyline.push(Row::new(&values).at(0).until(2 * end)).unwrap();
        }
        for (time, corner) in (0..end).flat_map(|time| corners.map(|corner| (time, corner))) {
            let values = corner.map(|value| value + time as f64);
            skyline.push(Row::new(&values).at(time).until(time + 2)).unwrap();
        }
        skyline.advance(end + 1).unwrap();
        assert_eq!(skyline.len(), size);
        let work = skyline.counters();
        assert!(work["searches"] + work["rows_halved"] < 60 * size as u64, "{size}: {work:?}");
    }
}

#[test]
fn a_busy_group_of_few_rows_needs_no_index() {
    let mut skyline =
        Skyline::new(Engine::new(), Relation::minimize(2), Window::Unbounded).unwrap();
    for row in Stream::new(Distribution::Independent, 2, 1).rows(5000).chunks(2) {
        skyline.push(Row::new(row).group("a")).unwrap();
    }
    assert_eq!(skyline.counters()["searches"], 0);
}

#[test]
fn a_long_window_retains_little_more_than_an_epoch() {
    let mut skyline =
        Skyline::new(Engine::new(), Relation::minimize(4), Window::Count(1 << 30)).unwrap();
    let mut stream = Stream::new(Distribution::Independent, 4, 1);
    for _ in 0..2000 {
        skyline.push_batch(&stream.rows(1000)).unwrap();
        assert!(skyline.retained_len() < 40_000);
    }
}
