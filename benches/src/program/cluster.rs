//! `skyline cluster watch` on two shards.

use std::fs::File;
use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use super::{RUNS, rows};
use crate::checksum::Checksum;
use crate::data::Data;
use crate::figures::Figures;
use crate::workload::Job;

pub(crate) const WORKERS: [&str; 3] = ["1-worker", "2-workers", "2-processes"];

pub(crate) fn run(binary: &Path, job: &Job, data: &Data, figures: &mut Figures) -> Result<()> {
    let (Job { workload, algo }, folder) = (job, tempfile::tempdir()?);
    let paths = ["a.csv", "b.csv"].map(|name| folder.path().join(name));
    rows::write_csv(vec![File::create(&paths[0])?, File::create(&paths[1])?], workload, data)?;
    let command = |shards: &[PathBuf]| {
        let mut program = Command::new(binary);
        program.args(["cluster", "watch"]).args(shards).args(["--time", "t", "--stats"]);
        program.args(["--min", &rows::columns(workload).join(",")]);
        program.args(["--threads", if algo == WORKERS[1] { "2" } else { "1" }]);
        program.args(workload.window_rows().map(|rows| format!("--window={rows}s")));
        program.stdout(Stdio::piped()).stderr(Stdio::piped());
        program
    };
    let mut programs = vec![command(&paths)];
    if algo == WORKERS[2] {
        programs = paths.chunks(1).map(command).collect();
        let hosts = free_hosts()?;
        for (process, program) in programs.iter_mut().enumerate() {
            program.args(["--hosts", &hosts, "--process", &process.to_string()]);
            program.env("SKYLINE_SECRET", "the rows of a benchmark are no secret");
        }
    }

    let mut best = Duration::MAX;
    for _ in 0..RUNS {
        figures.send()?;
        let began = Instant::now();
        let children = programs.iter_mut().map(Command::spawn).collect::<Result<Vec<_>, _>>()?;
        let outputs =
            children.into_iter().map(Child::wait_with_output).collect::<Result<Vec<_>, _>>()?;
        best = best.min(began.elapsed());
        figures.set("rows_exchanged", outputs.iter().map(rows_exchanged).sum::<Result<f64>>()?);
        let mut checksum = Checksum::default();
        outputs[0].stdout.iter().for_each(|&byte| checksum.add(byte.into()));
        figures.checksum = Some(checksum.0);
    }
    figures.set("ns_per_row", best.as_nanos() as f64 / data.rows as f64);
    Ok(())
}

fn free_hosts() -> Result<String> {
    let listeners = [TcpListener::bind("127.0.0.1:0")?, TcpListener::bind("127.0.0.1:0")?];
    Ok(format!("{},{}", listeners[0].local_addr()?, listeners[1].local_addr()?))
}

fn rows_exchanged(output: &Output) -> Result<f64> {
    let stats = String::from_utf8_lossy(&output.stderr);
    let (_, exchanged) = stats
        .split_once("rows exchanged: ")
        .with_context(|| format!("the program failed: {stats}"))?;
    Ok(exchanged.trim().parse()?)
}
