//! Times SDRS's n-of-N and (n1, n2)-of-N queries against recomputing each answer from scratch.

use std::collections::HashMap;
use std::time::Instant;

use anyhow::Result;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use sdrs::History;
use skyline_core::{Relation, RowId, Skyline};

use crate::checksum::Checksum;
use crate::data::Data;
use crate::figures::Figures;
use crate::workload::{Kind, Workload};

pub(crate) const ALGOS: [&str; 2] = ["sdrs", "recompute"];

const QUERIES: usize = 1000;

/// Recomputing is slow, so it answers only this many of the queries, the first ones. The checksum
/// covers only those, for both algorithms.
const RECOMPUTED: usize = 40;

pub(crate) fn run(
    algo: &str,
    workload: &Workload,
    data: &Data,
    figures: &mut Figures,
) -> Result<()> {
    let window = workload.window_rows().unwrap_or(u64::MAX).min(data.rows as u64);
    let mut random = Pcg64Mcg::seed_from_u64(workload.seed);
    let mut span = || {
        let n1 = random.random_range(1..=window);
        (n1, if workload.kind == Kind::Between { random.random_range(0..n1) } else { 0 })
    };
    let spans: Vec<(u64, u64)> = (0..QUERIES).map(|_| span()).collect();

    if algo == "recompute" {
        let answer = |n1, n2| {
            Ok(recompute(
                &workload.relation,
                &data.values,
                data.rows - n1 as usize..data.rows - n2 as usize,
            ))
        };
        return time_queries(&spans[..RECOMPUTED], answer, figures);
    }
    let history = if workload.kind == Kind::Between { History::Full } else { History::LastN };
    let (without, _) = fill(History::None, workload, data)?;
    figures.send()?;
    let (with, skyline) = fill(history, workload, data)?;
    figures.set("ns_per_row", with);
    // On a short stream, noise can be larger than the difference.
    if with > without {
        figures.set("maintenance_ns", with - without);
    }
    let answer = |n1, n2| {
        Ok(if history == History::Full {
            sdrs::between(&skyline, n1, n2)
        } else {
            sdrs::last_n(&skyline, n1)
        }?)
    };
    time_queries(&spans, answer, figures)
}

/// Pushes all the rows into a new SDRS. Returns the nanoseconds per row, and the filled skyline.
fn fill(history: History, workload: &Workload, data: &Data) -> Result<(f64, Skyline)> {
    let algorithm = skyline_catalog::sdrs(history);
    let (mut skyline, mut seconds) =
        (Skyline::new(algorithm, workload.relation.clone(), workload.window)?, 0.0);
    data.feed(|part| {
        let began = Instant::now();
        skyline.push_batch(part.batch())?;
        seconds += began.elapsed().as_secs_f64();
        Ok(())
    })?;
    Ok((seconds * 1e9 / data.rows as f64, skyline))
}

fn time_queries(
    spans: &[(u64, u64)],
    answer: impl Fn(u64, u64) -> Result<Vec<RowId>>,
    figures: &mut Figures,
) -> Result<()> {
    let began = Instant::now();
    let answers = spans.iter().map(|&(n1, n2)| answer(n1, n2)).collect::<Result<Vec<_>>>()?;
    figures.set("query_ns", began.elapsed().as_nanos() as f64 / spans.len() as f64);
    let mut checksum = Checksum::default();
    answers[..RECOMPUTED].iter().flatten().for_each(|&id| checksum.add(id));
    figures.checksum = Some(checksum.0);
    Ok(())
}

/// The reverse skyline of `rows`, from scratch. One scan keeps each orthant's 2-skyband: the rows
/// that at most one other row covers. These bands hold every result, and for every other row a row
/// that excludes it.
fn recompute(relation: &Relation, values: &[f64], rows: std::ops::Range<usize>) -> Vec<RowId> {
    let (width, point) = (relation.width(), relation.reverse_point().unwrap_or_default());
    let key = |row: usize| &values[row * width..][..width];
    let mut bands: HashMap<u32, Vec<(usize, usize)>> = HashMap::new();
    for row in rows {
        let orthant =
            key(row).iter().zip(point).fold(0, |bits, (value, q)| bits << 1 | u32::from(value > q));
        let band = bands.entry(orthant).or_default();
        let covers =
            band.iter().filter(|(other, _)| relation.covers(key(*other), key(row))).take(2).count();
        if covers < 2 {
            band.retain_mut(|(other, covers)| {
                *covers +=
                    usize::from(relation.covers(key(row), key(*other)) && key(row) != key(*other));
                *covers < 2
            });
            band.push((row, covers));
        }
    }
    let mut results = Vec::new();
    for band in bands.values() {
        // Other orthants' bands are searched too, because a row on an axis can exclude rows of
        // another orthant. They come last, since the row's own band is the likeliest.
        let rivals = || band.iter().chain(bands.values().flatten());
        let excluded = |row: usize| {
            rivals().any(|&(other, _)| other != row && relation.excludes(key(other), key(row)))
        };
        results.extend(
            band.iter()
                .filter(|&&(row, covers)| covers == 0 && !excluded(row))
                .map(|&(row, _)| row as RowId + 1),
        );
    }
    results.sort_unstable();
    results
}
