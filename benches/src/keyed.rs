//! Rows that are replaced and removed by key.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use skyline_core::{MapChanges, SkylineMap, Window};

use crate::checksum::{Checksum, Run};
use crate::data::Data;
use crate::workload::{Kind, Workload};

type Map = SkylineMap<u64, ()>;

pub(crate) const ALGOS: [&str; 2] = ["engine", "lookout"];

/// One run of a keyed workload. Rows are inserted in batches unless the workload is `single`. A
/// drain's removals and a leader's replacements always come one by one.
pub(crate) fn run(algo: &str, workload: &Workload, data: &Data) -> Result<Run> {
    let algorithm = skyline_catalog::find(algo).expect("it is one of ALGOS");
    let mut map = Map::new(algorithm, workload.relation.clone(), Window::Unbounded)?;
    let (width, mut time, mut checksum) =
        (workload.relation.width(), Duration::ZERO, Checksum::default());
    let mut note = |changes: MapChanges<'_, u64, ()>| {
        changes.for_each(|(change, ..)| checksum.add_change(change))
    };
    let (keys, mut arrival) = (if workload.keys > 0 { workload.keys } else { data.rows as u64 }, 0);
    // The leader dominates every synthetic row, and gets a little worse with each replacement.
    let leader = |turn: usize| vec![turn as f64 - 1e12; width];
    if workload.kind == Kind::Leader {
        note(map.insert(u64::MAX, &leader(0), ())?);
    }
    data.feed(|part| {
        let began = Instant::now();
        let (first, count) = (arrival, (part.values.len() / width) as u64);
        arrival += count;
        let own_keys = (first..arrival).map(|arrival| key_of(arrival, keys));
        if workload.single {
            for (key, row) in own_keys.zip(part.rows()) {
                note(map.insert(key, row, ())?);
            }
        } else {
            note(map.insert_batch(own_keys, part.batch(), std::iter::repeat(()))?);
        }
        time += began.elapsed();
        Ok(())
    })?;

    ensure!(
        workload.kind != Kind::Drain || !data.values.is_empty(),
        "a drain holds all its rows; give fewer --rows"
    );
    let sold =
        if workload.kind == Kind::Drain { best_first(&data.values, width) } else { Vec::new() };
    let began = Instant::now();
    sold[..sold.len() / 10 * 9].iter().for_each(|key| note(map.remove(key)));
    for turn in (1..=data.rows).filter(|_| workload.kind == Kind::Leader) {
        note(map.insert(u64::MAX, &leader(turn), ())?);
    }
    Ok(Run { time: time + began.elapsed(), skyline: map.len(), checksum })
}

/// The key of the row with this arrival number: an unused key until all `keys` are taken, and after
/// that a pseudo-random existing key.
fn key_of(arrival: u64, keys: u64) -> u64 {
    if arrival < keys {
        arrival
    } else {
        (arrival.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) % keys
    }
}

/// The rows' keys in ascending order of the rows' sums. A row's dominators all come before it, so
/// each row is on the skyline when it is removed.
fn best_first(values: &[f64], width: usize) -> Vec<u64> {
    let mut rows: Vec<(f64, u64)> =
        values.chunks(width).map(|row| row.iter().sum()).zip(0..).collect();
    rows.sort_by(|a, b| a.0.total_cmp(&b.0));
    rows.into_iter().map(|(_, key)| key).collect()
}
