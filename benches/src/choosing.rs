//! Static benchmarks of Pareto ranks and hypervolume: our implementations against moocore's.

use anyhow::Result;
use skyline_select::{Dataset, default_reference, hypervolume};

use crate::checksum::{Checksum, Run};
use crate::python;
use crate::solvers::{plain_keys, timed};
use crate::workload::{Kind, Workload};

/// The algorithms for a ranks or hypervolume workload: the engine, and moocore if it is installed
/// and the workload has one thread and at least two columns.
pub(crate) fn algos(workload: &Workload) -> Vec<String> {
    let has_rival =
        python::is_installed("moocore") && workload.threads == 1 && workload.relation.width() > 1;
    ["engine"].into_iter().chain(has_rival.then_some("moocore")).map(String::from).collect()
}

pub(crate) fn run(algo: &str, workload: &Workload, rows: &[f64]) -> Result<Run> {
    if workload.kind == Kind::Ranks {
        ranks(algo, workload, rows)
    } else {
        volume(algo, workload, rows)
    }
}

fn ranks(algo: &str, Workload { relation, threads, .. }: &Workload, rows: &[f64]) -> Result<Run> {
    let (ranks, time) = match (algo, threads) {
        ("moocore", _) => {
            python::timed("moocore_ranks", &[relation.width()], &plain_keys(algo, relation, rows)?)?
        }
        (_, 1) => timed(|| Ok(skyline_engine::ranks(relation.clone(), rows)?))?,
        _ => {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(*threads).build()?;
            pool.install(|| timed(|| Ok(skyline_engine::par_ranks(relation.clone(), rows)?)))?
        }
    };
    let mut checksum = Checksum::default();
    ranks.iter().for_each(|&rank| checksum.add(rank.into()));
    Ok(Run { time, skyline: ranks.iter().filter(|&&rank| rank == 1).count(), checksum })
}

/// Times the hypervolume of `rows` against their default reference point, whose coordinates are
/// about 1.1 for rows on the unit sphere.
fn volume(algo: &str, Workload { relation, .. }: &Workload, rows: &[f64]) -> Result<Run> {
    let dataset = || Dataset::from_flat(relation.clone(), rows);
    let reference = default_reference(&dataset()?);
    let (volumes, time) = match algo {
        "moocore" => {
            let keys = plain_keys(algo, relation, &[&reference, rows].concat())?;
            python::timed("moocore_hypervolume", &[relation.width()], &keys)?
        }
        _ => timed(|| Ok(vec![hypervolume(&dataset()?, &reference)?]))?,
    };
    // Floating-point sums depend on their order, so only ten significant digits must agree.
    let mut checksum = Checksum::default();
    let digits: String = volumes.iter().map(|volume| format!("{volume:.9e}")).collect();
    digits.bytes().for_each(|byte| checksum.add(byte.into()));
    Ok(Run { time, skyline: dataset()?.skyline().len(), checksum })
}
