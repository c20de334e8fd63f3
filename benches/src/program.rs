//! The whole program on a CSV file, against a loop that only reads it.

use std::env;
use std::fs::File;
use std::hint::black_box;
use std::io::{BufWriter, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use crate::data::Data;
use crate::outcome::Figures;
use crate::workload::Workload;

pub(crate) const ALGOS: [&str; 1] = ["watch"];

/// With this set, the runner's executable is the `skyline` program. So nothing else need be built.
pub(crate) const AS_PROGRAM: &str = "SKYLINE_BENCH_AS_PROGRAM";

const RUNS: usize = 3;

pub(crate) fn run(workload: &Workload, data: &Data, figures: &mut Figures) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("rows.csv");
    let columns: Vec<String> =
        (1..=workload.relation.width()).map(|column| format!("a{column}")).collect();
    write_csv(&path, &columns, data)?;

    let mut program = Command::new(env::current_exe()?);
    program
        .env(AS_PROGRAM, "1")
        .arg("watch")
        .arg(&path)
        .args(["--min", &columns.join(",")])
        .stdout(Stdio::null());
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

fn write_csv(path: &Path, columns: &[String], data: &Data) -> Result<()> {
    let mut out = BufWriter::new(File::create(path)?);
    writeln!(out, "{}", columns.join(","))?;
    data.feed(|part| {
        for (index, value) in part.values.iter().enumerate() {
            write!(
                out,
                "{value}{}",
                if (index + 1).is_multiple_of(columns.len()) { '\n' } else { ',' }
            )?;
        }
        Ok(())
    })?;
    Ok(out.flush()?)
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
