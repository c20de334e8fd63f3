//! `skyline cluster watch` on two shards.

use std::fs::File;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use super::{RUNS, rows};
use crate::checksum::Checksum;
use crate::data::Data;
use crate::figures::Figures;
use crate::workload::Job;

pub(crate) const WORKERS: [&str; 2] = ["1-worker", "2-workers"];

pub(crate) fn run(binary: &Path, job: &Job, data: &Data, figures: &mut Figures) -> Result<()> {
    let (Job { workload, algo }, folder) = (job, tempfile::tempdir()?);
    let paths = ["a.csv", "b.csv"].map(|name| folder.path().join(name));
    rows::write_csv(vec![File::create(&paths[0])?, File::create(&paths[1])?], workload, data)?;
    let mut program = Command::new(binary);
    program.args(["cluster", "watch"]).args(&paths).args(["--time", "t", "--stats"]);
    program.args(["--min", &rows::columns(workload).join(",")]);
    program.args(["--threads", if algo == WORKERS[0] { "1" } else { "2" }]);
    program.args(workload.window_rows().map(|rows| format!("--window={rows}s")));

    let mut best = Duration::MAX;
    for _ in 0..RUNS {
        figures.send()?;
        let began = Instant::now();
        let output = program.output()?;
        best = best.min(began.elapsed());
        let stats = String::from_utf8(output.stderr)?;
        let (_, exchanged) = stats
            .split_once("rows exchanged: ")
            .with_context(|| format!("the program failed: {stats}"))?;
        figures.set("rows_exchanged", exchanged.trim().parse()?);
        let mut checksum = Checksum::default();
        output.stdout.iter().for_each(|&byte| checksum.add(byte.into()));
        figures.checksum = Some(checksum.0);
    }
    figures.set("ns_per_row", best.as_nanos() as f64 / data.rows as f64);
    Ok(())
}
