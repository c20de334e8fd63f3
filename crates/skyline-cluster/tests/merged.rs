//! At every time, the sharded skyline equals the brute-force skyline of the merged stream.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc;

use skyline_cluster::{
    BoxError, Cluster, ClusterError, Column, Error, NEVER, Reason, Relation, Shard, ShardRow,
    Window,
};
use skyline_testkit::{Dag, Distribution, Stream};

#[derive(Clone)]
struct Made {
    id: (usize, u64),
    values: [f64; 2],
    time: i64,
    expiry: i64,
    group: [u8; 1],
}

struct Rows {
    rows: Vec<Made>,
    taken: usize,
    window: Window,
}

impl Shard for Rows {
    fn next_row(
        &mut self,
        before_waiting: &mut dyn FnMut(),
    ) -> Result<Option<ShardRow<'_>>, BoxError> {
        // Flushing often puts epoch boundaries everywhere, even between rows with equal times.
        if self.taken.is_multiple_of(7) {
            before_waiting();
        }
        self.taken += 1;
        Ok(self.rows.get(self.taken - 1).map(|made| {
            let row = ShardRow::new(&made.values, made.time).group(&made.group);
            if self.window == Window::PerRow { row.until(made.expiry) } else { row }
        }))
    }
}

/// Shards of unequal lengths, so that some end early, and one is empty.
fn shards(seed: u64, window: Window) -> Vec<Vec<Made>> {
    let mut stream = Stream::new(Distribution::Ties, 5, seed);
    let shard = |(shard, length): (usize, u64)| {
        let mut time = -20;
        let row = |number| {
            let draw = stream.rows(1);
            time += draw[2] as i64 / 5;
            let expiry = match window {
                Window::Time(length) => time + length as i64,
                Window::PerRow if draw[3] < 11.0 || draw[0] < 6.0 => time + 1 + 3 * draw[3] as i64,
                _ => NEVER,
            };
            Made {
                id: (shard, number),
                values: [draw[0], draw[1]],
                time,
                expiry,
                group: [draw[4] as u8 % 3],
            }
        };
        (1..=length).map(row).collect()
    };
    [150, 60, 0, 140, 20].into_iter().enumerate().map(shard).collect()
}

#[test]
fn every_change_is_that_of_the_merged_stream() {
    let relation =
        Relation::pareto([Column::Min, Column::Order(Dag::wall(12, 4, 0.5).order(1).unwrap())]);
    for (seed, window) in
        (1..=12).zip([Window::Time(25), Window::PerRow, Window::Unbounded].into_iter().cycle())
    {
        let (shards, mut expected, mut before) =
            (shards(seed, window), Vec::new(), BTreeSet::new());
        let all = shards.concat();
        for now in -20..=all.iter().map(|row| row.time).max().unwrap() {
            let live = || all.iter().filter(move |row| (row.time..row.expiry).contains(&now));
            let beaten = |row: &Made| {
                live().any(|other| {
                    other.group == row.group && relation.excludes(&other.values, &row.values)
                })
            };
            let after: BTreeSet<_> = live()
                .filter(|row| !beaten(row))
                .map(|row| (row.id, row.time, row.expiry))
                .collect();
            let left = before.difference(&after).map(|&(id, _, expiry)| {
                (now, id, if expiry == now { Reason::Expired } else { Reason::Dominated })
            });
            let entered = after.difference(&before).map(|&(id, time, _)| {
                (now, id, if time == now { Reason::Arrived } else { Reason::Promoted })
            });
            expected.extend(left.chain(entered));
            before = after;
        }
        for threads in [1, 2, 4] {
            let (cluster, mut found) =
                (Cluster::new(relation.clone(), window).unwrap().threads(threads), Vec::new());
            let sources =
                || shards.iter().map(|rows| Rows { rows: rows.clone(), taken: 0, window });
            let outcome = cluster.watch(sources(), |changes| {
                found.extend(changes.iter().map(|change| {
                    (change.at(), (change.row().shard, change.row().number), change.reason())
                }));
                Ok(())
            });
            assert_eq!(found, expected, "{window:?}, {threads} threads");
            for outcome in [outcome.unwrap(), cluster.front(sources()).unwrap()] {
                assert!(
                    outcome
                        .members
                        .iter()
                        .map(|member| (member.row().shard, member.row().number))
                        .eq(before.iter().map(|row| row.0))
                );
                assert!(
                    outcome.rows_exchanged < outcome.rows_read
                        && outcome.rows_read == all.len() as u64
                );
            }
        }
    }
}

#[test]
fn a_row_that_enters_twice_is_forwarded_once() {
    let made =
        |value, time, expiry| Made { id: (0, 0), values: [value; 2], time, expiry, group: [0] };
    let rows = Rows {
        rows: vec![made(5.0, 0, 99), made(1.0, 1, 2), made(9.0, 3, 4)],
        taken: 0,
        window: Window::PerRow,
    };
    let outcome =
        Cluster::new(Relation::minimize(2), Window::PerRow).unwrap().front([rows]).unwrap();
    assert_eq!((outcome.rows_exchanged, outcome.members.len()), (2, 1));
}

#[test]
fn a_bad_row_is_named_with_its_cause() {
    let rows = |times: [i64; 2]| {
        let made = |time| Made { id: (0, 0), values: [0.0; 2], time, expiry: NEVER, group: [0] };
        Box::new(Rows { rows: times.map(made).into(), taken: 0, window: Window::Unbounded })
    };
    let shards: [Box<dyn Shard>; 2] = [rows([1, 2]), rows([2, 1])];
    let error = Cluster::new(Relation::minimize(2), Window::Unbounded).unwrap().front(shards);
    assert!(matches!(
        error,
        Err(ClusterError::Row { row, cause: Error::TimeBackwards { .. }, .. }) if row.to_string() == "1:2"
    ));
}

/// A shard that never ends. Given a receiver, it blocks on it, and fails when the sender is
/// dropped.
struct Endless(Option<mpsc::Receiver<()>>);

static READ: AtomicU64 = AtomicU64::new(0);

impl Shard for Endless {
    fn next_row(&mut self, _: &mut dyn FnMut()) -> Result<Option<ShardRow<'_>>, BoxError> {
        self.0.iter().try_for_each(mpsc::Receiver::recv)?;
        Ok(Some(ShardRow::new(&[0.0], READ.fetch_add(1, Ordering::Relaxed) as i64)))
    }
}

#[test]
fn a_fast_shard_waits_for_a_slow_one_and_a_failure_ends_the_run() {
    let (gate, wait) = mpsc::channel();
    let cluster = Cluster::new(Relation::minimize(1), Window::Time(5)).unwrap().threads(2);
    let run = std::thread::spawn(move || cluster.front([Endless(None), Endless(Some(wait))]));
    let mut last = 0;
    while last == 0 || last != READ.load(Ordering::Relaxed) {
        last = READ.load(Ordering::Relaxed);
        assert!(last < 20 * 8192, "it has read {last} rows ahead");
        std::thread::sleep(std::time::Duration::from_millis(200));
    }
    drop(gate);
    assert!(matches!(run.join().unwrap(), Err(ClusterError::Shard { shard: 1, .. })));
}
