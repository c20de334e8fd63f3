//! Aggregate nearest neighbours among objects that wander over the unit square.

use std::time::Instant;

use anyhow::Result;
use cann::{Aggregate, Cann, Pruning};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use serde::Deserialize;

use crate::checksum::Checksum;
use crate::figures::Figures;

/// `every-distance` is `Cann` with pruning turned off, and `best-effort` is a frozen `Cann`.
pub(super) const ALGOS: [&str; 4] = ["holistic", "progressive", "every-distance", "best-effort"];

const OBJECTS: usize = 100_000;
const UPDATES: usize = 1_000_000;
const LONGEST_MOVE: f64 = 0.01;
const RUNS: usize = 3;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Settings {
    aggregate: String,
    k: usize,
    landmarks: usize,
    /// The side of the central square that the landmarks are in.
    side: f64,
}

pub(super) fn run(algo: &str, settings: &Settings, seed: u64, figures: &mut Figures) -> Result<()> {
    let random = &mut Pcg64Mcg::seed_from_u64(seed);
    let mut within = |side: f64| [(); 2].map(|()| 0.5 + side * (random.random::<f64>() - 0.5));
    let landmarks: Vec<[f64; 2]> = (0..settings.landmarks).map(|_| within(settings.side)).collect();
    let mut positions: Vec<[f64; 2]> = (0..OBJECTS).map(|_| within(1.0)).collect();

    let aggregate = match &*settings.aggregate {
        "sum" => Aggregate::Sum,
        "max" => Aggregate::Max,
        "min" => Aggregate::Min,
        other => anyhow::bail!("no aggregate is called {other:?}; give sum, max or min"),
    };
    let mut filled = Cann::new(&landmarks, aggregate, settings.k)?.pruning(match algo {
        "progressive" => Pruning::Progressive,
        "every-distance" => Pruning::None,
        _ => Pruning::Holistic,
    });
    for (id, &position) in (0..).zip(&positions) {
        filled.place(id, position)?;
    }
    if algo == "best-effort" {
        filled.freeze();
    }
    let update = |_| {
        let id = random.random_range(0..OBJECTS);
        positions[id] = positions[id].map(|value| {
            (value + random.random_range(-LONGEST_MOVE..LONGEST_MOVE)).rem_euclid(1.0)
        });
        (id as u64, positions[id])
    };
    let updates: Vec<(u64, [f64; 2])> = (0..UPDATES).map(update).collect();

    let mut best = f64::INFINITY;
    for _ in 0..RUNS {
        let (mut cann, mut checksum, mut size, mut sizes) =
            (filled.clone(), Checksum::default(), settings.k, 0);
        let began = Instant::now();
        for &(id, position) in &updates {
            for change in cann.place(id, position)? {
                size = size.wrapping_add_signed(change.diff().into());
                checksum.add(change.id());
            }
            sizes += size;
        }
        best = best.min(began.elapsed().as_nanos() as f64 / UPDATES as f64);
        figures.set("share_of_k", sizes as f64 / (UPDATES * settings.k) as f64);
        figures.checksum = (algo != "best-effort").then_some(checksum.0);
    }
    figures.set("ns_per_row", best);
    Ok(())
}
