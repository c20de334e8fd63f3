//! A stream in frames of 65,536 rows: through the Rust library, and through Python's `Stream`.

use anyhow::{Context, Result, ensure};
use skyline_core::Skyline;
use skyline_engine::Engine;

use crate::checksum::{Checksum, Run};
use crate::data::Data;
use crate::python;
use crate::solvers::{plain_keys, timed};
use crate::workload::Workload;

pub(crate) const ALGOS: [&str; 2] = ["engine", "python"];

const FRAME_ROWS: usize = 65_536;

pub(crate) fn run(algo: &str, workload: &Workload, data: &Data) -> Result<Run> {
    let (relation, window) =
        (&workload.relation, workload.window_rows().context("give a window of rows")?);
    ensure!(!data.values.is_empty(), "frames are held in memory; give fewer --rows");
    let (changed, time) = match algo {
        "python" => python::timed(
            "stream",
            &[relation.width(), window as usize],
            &plain_keys(algo, relation, &data.values)?,
        )?,
        _ => timed(|| {
            let (mut skyline, mut changed) =
                (Skyline::new(Engine::new(), relation.clone(), workload.window)?, Vec::new());
            for frame in data.values.chunks(FRAME_ROWS * relation.width()) {
                changed.extend(skyline.push_batch(frame)?.iter().map(|change| change.row()));
            }
            Ok(changed)
        })?,
    };
    // A row's changes alternate between entering and leaving, so an odd count means a member.
    let (mut checksum, mut is_member) = (Checksum::default(), vec![false; data.rows + 1]);
    for row in changed {
        checksum.add(row);
        is_member[row as usize] ^= true;
    }
    Ok(Run {
        time,
        skyline: is_member.into_iter().filter(|&is_member| is_member).count(),
        checksum,
    })
}
