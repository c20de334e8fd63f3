//! The baselines with which the program's time is compared.

use std::hint::black_box;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use skyline_core::{Skyline, Window};
use skyline_engine::Engine;
use skyline_io::{Input, Reading};
use skyline_table::{Query, Question};

use super::rows;
use crate::data::Data;
use crate::workload::Workload;
use crate::{python, solvers};

const POLARS_SCRIPT: &str = include_str!("../../polars_read.py");

/// The time to parse the file with the `csv` crate at its fastest, and with the number parser that
/// the program uses.
pub(super) fn csv_crate(path: &Path, workload: &Workload) -> Result<Duration> {
    let began = Instant::now();
    let mut reader = csv::ReaderBuilder::new().buffer_capacity(64 << 10).from_path(path)?;
    let mut record = csv::ByteRecord::new();
    while reader.read_byte_record(&mut record)? {
        for field in record.iter().take(workload.relation.width()) {
            black_box(fast_float2::parse::<f64, _>(field)?);
        }
    }
    Ok(began.elapsed())
}

/// The time that Polars takes just to read the file. Starting Python and importing Polars do not
/// count.
pub(super) fn polars(path: &Path, workload: &Workload, data: &Data) -> Result<Duration> {
    let mut python = python::running(POLARS_SCRIPT);
    python.arg("read").arg(path).env("POLARS_MAX_THREADS", workload.threads.to_string());
    let output = String::from_utf8(python.output()?.stdout)?;
    let (seconds, rows) = output.trim().split_once(' ').context("Polars failed")?;
    ensure!(rows.parse() == Ok(data.rows), "Polars read {rows} rows of {}", data.rows);
    Ok(Duration::from_secs_f64(seconds.parse()?))
}

pub(super) fn save_as_parquet(csv: &Path, parquet: &Path) -> Result<()> {
    let status = python::running(POLARS_SCRIPT).arg("convert").args([csv, parquet]).status()?;
    ensure!(status.success(), "Polars could not write Parquet");
    Ok(())
}

/// The sum of the program's two parts, timed separately: reading the file with `skyline-io`, and
/// computing the answer with the library from rows that are already in memory.
pub(super) fn parts(path: &Path, workload: &Workload, data: &Data) -> Result<Duration> {
    let (mut question, mut reading) = (Question::default(), Reading::default());
    (question.min, reading.threads) = (rows::columns(workload), workload.threads);
    let began = Instant::now();
    let mut input = Input::open(&[path], &Query::new(question)?, reading)?;
    while black_box(input.next_batch(usize::MAX)?).is_some() {}
    Ok(began.elapsed() + library(workload, data)?)
}

fn library(workload: &Workload, data: &Data) -> Result<Duration> {
    let (relation, began) = (workload.relation.clone(), Instant::now());
    match (workload.window, workload.threads) {
        (Window::Unbounded, 1) => drop(skyline_engine::skyline(relation, &data.values)?),
        (Window::Unbounded, threads) => {
            let (rows, width) = (&data.values[..], relation.width());
            let one_call = solvers::Calls { rows, width, size: rows.len().max(1) };
            return Ok(solvers::with_threads(threads, &relation, one_call)?.1);
        }
        (window, _) => {
            let mut skyline = Skyline::new(Engine::new(), relation, window)?;
            data.feed(|part| Ok(skyline.push_batch(part.batch()).map(drop)?))?;
        }
    }
    Ok(began.elapsed())
}
