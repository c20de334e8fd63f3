//! Streams of two columns that move between the index and the staircase.

use skyline_core::{Batch, Naive, Relation, Skyline, Tick, Window};
use skyline_testkit::{Distribution, Stream};

use super::{Audited, MOVES, levels, shrunk, suite};
use crate::Engine;

/// Spells of rows on one line, many of them equal and a few just behind or before it, in turn with
/// spells in which nearly every row is beaten.
fn spells(count: usize, spell: usize, seed: u64) -> Vec<f64> {
    let random = Stream::new(Distribution::Independent, 2, seed).rows(count);
    let row = |(number, random): (usize, &[f64])| {
        let x = (random[0] * spell as f64).floor();
        let behind = match random[1] {
            _ if number / spell % 2 == 1 => (random[1] * 9.0 * spell as f64).floor(),
            ..0.01 => -3.0,
            ..0.1 => 1.0,
            _ => 0.0,
        };
        [if x == 0.0 { f64::NEG_INFINITY } else { x }, behind - x]
    };
    random.chunks(2).enumerate().flat_map(row).collect()
}

/// Holds the engine to brute force after each call, and returns how often it moved each way.
fn check(engine: Engine, window: Window, groups: usize, rows: &[f64], calls: &[usize]) -> [u32; 2] {
    let mut found = Skyline::new(Audited(engine), Relation::minimize(2), window).unwrap();
    let mut naive = Skyline::new(Naive::new(), Relation::minimize(2), window).unwrap();
    let count = rows.len() / 2;
    let times = Vec::from_iter((0..count as Tick).map(|row| row / 3));
    let names = Vec::from_iter((0..count).map(|row| ["", "a"][row % groups]));
    MOVES.take();
    let mut start = 0;
    for call in calls.iter().cycle() {
        let end = count.min(start + call);
        let batch = || {
            let batch = Batch::new(&rows[2 * start..2 * end]);
            let batch = if groups > 1 { batch.group(&names[start..end]) } else { batch };
            if matches!(window, Window::Time(_)) { batch.at(&times[start..end]) } else { batch }
        };
        let expected = naive.push_batch(batch()).unwrap();
        assert_eq!(found.push_batch(batch()).unwrap(), expected, "{window:?}, row {start}");
        assert_eq!(found.members(), naive.members());
        if end == count {
            break;
        }
        start = end;
    }
    MOVES.take()
}

#[test]
fn a_stream_moves_to_the_staircase_and_back_on_every_level() {
    for (seed, level) in (0..).zip(levels()) {
        let rows = spells(1500, 250, seed);
        for window in [Window::Count(70), Window::Time(25), Window::Unbounded] {
            for (groups, calls) in [(1, &[1][..]), (1, &[1, 30, 2, 90]), (2, &[1, 1, 50])] {
                let [to, from] = check(shrunk(level), window, groups, &rows, calls);
                let must_leave = window != Window::Unbounded;
                assert!(to > 0 && (from > 0 || !must_leave), "{window:?}, {groups}, {calls:?}");
            }
        }
    }
}

#[test]
fn a_stream_moves_to_the_staircase_and_back_at_real_sizes() {
    let moves = check(Engine::new(), Window::Count(300), 1, &spells(9000, 3000, 1), &[1, 200, 7]);
    assert!(moves[0] > 0 && moves[1] > 0, "{moves:?}");
}

/// The suite also restores checkpoints, asks for rivals and collects garbage.
#[test]
fn the_staircase_conforms() {
    MOVES.take();
    for (seed, level) in (0..).zip(levels()) {
        suite()
            .seed(seed)
            .columns(2..=2)
            .rows(250)
            .cases(150)
            .check(Audited(shrunk(level)))
            .unwrap();
    }
    assert!(MOVES.take().iter().all(|&moves| moves > 20));
}
