//! The whole program on CSV files: against a loop that only reads one, and on shards.

use std::env;
use std::fs::File;
use std::hint::black_box;
use std::io::{BufWriter, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

use crate::data::Data;
use crate::measure::Checksum;
use crate::outcome::Figures;
use crate::workload::Workload;

pub(crate) const ALGOS: [&str; 1] = ["watch"];
pub(crate) const WORKERS: [&str; 2] = ["1-worker", "2-workers"];

/// With this set, the runner's executable is the `skyline` program. So nothing else need be built.
pub(crate) const AS_PROGRAM: &str = "SKYLINE_BENCH_AS_PROGRAM";

const RUNS: usize = 3;

pub(crate) fn run(workload: &Workload, data: &Data, figures: &mut Figures) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let (path, columns) = (folder.path().join("rows.csv"), columns(workload));
    write_csv(&[&path], &columns, data)?;
    let mut program = program()?;
    program.arg("watch").arg(&path).args(["--min", &columns.join(",")]).stdout(Stdio::null());
    program.args(workload.length.iter().flat_map(|length| ["--window", length]));

    // They take turns, so that both meet the same noise.
    let (mut reading, mut watching) = (Duration::MAX, Duration::MAX);
    for _ in 0..RUNS {
        figures.send()?;
        reading = reading.min(only_read(&path)?);
        let began = Instant::now();
        ensure!(program.status()?.success(), "the program failed");
        watching = watching.min(began.elapsed());
    }
    figures.set("ns_per_row", watching.as_nanos() as f64 / data.rows as f64);
    figures.set("read_ns_per_row", reading.as_nanos() as f64 / data.rows as f64);
    Ok(())
}

pub(crate) fn run_cluster(
    algo: &str,
    workload: &Workload,
    data: &Data,
    figures: &mut Figures,
) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let (paths, columns) =
        (["a.csv", "b.csv"].map(|name| folder.path().join(name)), columns(workload));
    write_csv(&[&paths[0], &paths[1]], &columns, data)?;
    let mut program = program()?;
    program.args(["cluster", "watch"]).args(&paths).args([
        "--min",
        &columns.join(","),
        "--time",
        "t",
        "--stats",
    ]);
    program.args(["--threads", if algo == WORKERS[0] { "1" } else { "2" }]);
    program.args(
        workload.window_rows().iter().flat_map(|rows| ["--window".into(), format!("{rows}s")]),
    );

    let mut best = Duration::MAX;
    for _ in 0..RUNS {
        figures.send()?;
        let began = Instant::now();
        let output = program.output()?;
        best = best.min(began.elapsed());
        let stats = String::from_utf8(output.stderr)?;
        let exchanged = stats
            .split_once("rows exchanged: ")
            .with_context(|| format!("the program failed: {stats}"))?
            .1;
        figures.set("rows_exchanged", exchanged.trim().parse()?);
        let mut checksum = Checksum::default();
        output.stdout.iter().for_each(|&byte| checksum.add(byte.into()));
        figures.checksum = Some(checksum.0);
    }
    figures.set("ns_per_row", best.as_nanos() as f64 / data.rows as f64);
    Ok(())
}

fn program() -> Result<Command> {
    let mut program = Command::new(env::current_exe()?);
    program.env(AS_PROGRAM, "1");
    Ok(program)
}

fn columns(workload: &Workload) -> Vec<String> {
    (1..=workload.relation.width()).map(|column| format!("a{column}")).collect()
}

/// Deals the rows to the files in turn. If there are several, each row also gets its number as a time.
fn write_csv(paths: &[&Path], columns: &[String], data: &Data) -> Result<()> {
    let (mut files, timed, mut number) = (Vec::new(), paths.len() > 1, 0);
    for path in paths {
        let mut out = BufWriter::new(File::create(path)?);
        writeln!(out, "{}{}", if timed { "t," } else { "" }, columns.join(","))?;
        files.push(out);
    }
    data.feed(|part| {
        for row in part.values.chunks(columns.len()) {
            let out = &mut files[number % paths.len()];
            if timed {
                write!(out, "{number},")?;
            }
            for (index, value) in row.iter().enumerate() {
                write!(out, "{value}{}", if index + 1 == row.len() { '\n' } else { ',' })?;
            }
            number += 1;
        }
        Ok(())
    })?;
    Ok(files.iter_mut().try_for_each(Write::flush)?)
}

/// The csv crate at its fastest, with the number parser that the program uses.
fn only_read(path: &Path) -> Result<Duration> {
    let began = Instant::now();
    let mut reader = csv::ReaderBuilder::new().buffer_capacity(64 << 10).from_path(path)?;
    let mut record = csv::ByteRecord::new();
    while reader.read_byte_record(&mut record)? {
        for field in &record {
            black_box(fast_float2::parse::<f64, _>(field)?);
        }
    }
    Ok(began.elapsed())
}
