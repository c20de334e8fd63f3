//! Measures one job, in the child process. Each finished run is reported as a line on standard
//! output.

use std::collections::BTreeMap;
use std::hint::black_box;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use hdrhistogram::Histogram;
use skyline_core::algorithm::Meter;

use crate::checksum::{Checksum, Run};
use crate::contender::{Contender, Probe};
use crate::data::Data;
use crate::figures::Figures;
use crate::workload::{Job, Kind, Pass, Source, Workload};
use crate::{choosing, frames, heap, keyed, program, python, recent, scenario};

const MOST_RUNS: usize = 5;

/// A timing is not repeated again once its runs have taken this long in total.
const ENOUGH: Duration = Duration::from_millis(1500);

pub(crate) fn run(job: &Job, binary: Option<&Path>) -> Result<()> {
    let (Job { workload, algo }, binary) = (job, binary.context("give --program"));
    let data = Data::load(workload)?;
    let mut figures = Figures::default();
    figures.set("rows", data.rows as f64);
    figures.send()?;
    if let Source::Scenario(settings) = &workload.source {
        figures.metrics.clear();
        return scenario::run(workload.kind, algo, settings, workload.seed, &mut figures)
            .and_then(|()| figures.send());
    }
    match workload.kind {
        Kind::LastN | Kind::Between => recent::run(algo, workload, &data, &mut figures)?,
        Kind::Cluster => program::cluster::run(binary?, job, &data, &mut figures)?,
        Kind::Program => program::run(binary?, workload, &data, &mut figures)?,
        _ => passes(algo, workload, &data, &mut figures)?,
    }
    figures.send()
}

fn passes(algo: &str, workload: &Workload, data: &Data, figures: &mut Figures) -> Result<()> {
    if !data.values.is_empty() {
        figures.set("read_ns_per_row", one_read(&data.values).as_nanos() as f64 / data.rows as f64);
    }
    let contender = || Contender::named(algo, workload.kind);
    let once = || match workload.kind {
        Kind::Static => whole(contender()?, workload, data),
        Kind::Ranks | Kind::Hypervolume => choosing::run(algo, workload, &data.values),
        Kind::Frames => frames::run(algo, workload, data),
        _ => keyed::run(algo, workload, data),
    };
    for pass in &workload.passes {
        match (workload.kind, pass) {
            (Kind::Stream, Pass::Speed) => {
                best_of(figures, "", || stream(contender()?, workload, data, workload.single))?
            }
            (Kind::Stream, Pass::Single) if !workload.single => {
                best_of(figures, "single_", || stream(contender()?, workload, data, true))?
            }
            (Kind::Stream, Pass::Steps) => steps(contender()?, workload, data, figures)?,
            (Kind::Stream, Pass::Work) => work(contender()?, workload, data, figures)?,
            (_, Pass::Single | Pass::Work) => {}
            (_, Pass::Speed) => best_of(figures, "", once)?,
            (_, Pass::Steps) => {
                let (run, bytes) = heap::peak_of(once);
                figures.record(&run?)?;
                // A Python package's heap is in another process.
                if !python::ALGOS.contains(&algo) {
                    figures.set("heap_bytes", bytes as f64);
                }
            }
        }
        figures.send()?;
    }
    Ok(())
}

/// The time to read every value once, which is a lower bound for any algorithm.
fn one_read(values: &[f64]) -> Duration {
    let read = |_| {
        let began = Instant::now();
        black_box(black_box(values).iter().fold(0, |all, value| all ^ value.to_bits()));
        began.elapsed()
    };
    (0..MOST_RUNS).map(read).min().unwrap_or_default()
}

impl Figures {
    fn record(&mut self, run: &Run) -> Result<()> {
        ensure!(
            *self.checksum.get_or_insert(run.checksum.0) == run.checksum.0,
            "two runs of one algorithm gave different answers"
        );
        self.set("skyline", run.skyline as f64);
        Ok(())
    }
}

/// Repeats `run`, and records its best and its slowest time per row. `timing` is the prefix of the
/// metrics' names.
fn best_of(
    figures: &mut Figures,
    timing: &str,
    mut run: impl FnMut() -> Result<Run>,
) -> Result<()> {
    let (began, mut times) = (Instant::now(), Vec::new());
    for _ in 0..MOST_RUNS {
        let run = run()?;
        figures.record(&run)?;
        times.push(run.time.as_nanos() as f64 / figures.metrics["rows"]);
        figures.set(&format!("{timing}ns_per_row"), times.iter().copied().fold(f64::MAX, f64::min));
        if times.len() > 1 {
            // The first run meets cold caches, so it is left out of the slowest time once there are
            // two other runs.
            let warm = times[usize::from(times.len() > 2)..].iter().copied();
            figures.set(&format!("{timing}slowest_ns_per_row"), warm.fold(0.0, f64::max));
        }
        figures.send()?;
        if began.elapsed() > ENOUGH {
            break;
        }
    }
    Ok(())
}

fn stream(
    contender: Contender<'_>,
    workload: &Workload,
    data: &Data,
    one_by_one: bool,
) -> Result<Run> {
    let began = Instant::now();
    let mut skyline = contender.start(workload, Probe::None)?;
    let (mut time, mut checksum) = (began.elapsed(), Checksum::default());
    data.feed(|part| {
        let began = Instant::now();
        if one_by_one {
            for row in part.rows() {
                checksum.add_changes(skyline.push(row)?);
            }
        } else {
            checksum.add_changes(skyline.push_batch(part.batch())?);
        }
        time += began.elapsed();
        Ok(())
    })?;
    Ok(Run { time, skyline: skyline.len(), checksum })
}

fn whole(contender: Contender<'_>, workload: &Workload, data: &Data) -> Result<Run> {
    let ((positions, time), mut checksum) =
        (contender.solve(workload, &data.values)?, Checksum::default());
    positions.iter().for_each(|&position| checksum.add(position as u64 + 1));
    Ok(Run { time, skyline: positions.len(), checksum })
}

/// Counts dominance tests and node visits in a pass of their own, so that counting does not slow
/// the speed pass.
fn work(
    contender: Contender<'_>,
    workload: &Workload,
    data: &Data,
    figures: &mut Figures,
) -> Result<()> {
    let meter = Meter::on();
    let mut skyline = contender.start(workload, Probe::Meter(&meter))?;
    data.feed(|part| {
        // If the first batch counted no tests, the algorithm ignores the meter: skip the rest.
        if skyline.arrivals() == 0 || meter.tests() > 0 {
            skyline.push_batch(part.batch())?;
        }
        Ok(())
    })?;
    for (name, total) in [("tests", meter.tests()), ("visits", meter.visits())] {
        if total > 0 {
            figures.set(name, total as f64);
        }
    }
    Ok(())
}

/// Pushes rows one by one, and records latency, rows retained, heap and counters. Timing every push
/// is too intrusive to do in the speed pass.
fn steps(
    contender: Contender<'_>,
    workload: &Workload,
    data: &Data,
    figures: &mut Figures,
) -> Result<()> {
    let mut latency = Histogram::<u64>::new_with_max(1 << 50, 3)?;
    let (mut checksum, mut retained) = (Checksum::default(), 0);
    let filled = workload.window_rows().filter(|&rows| rows < data.rows as u64).unwrap_or(0);
    let mut when_filled = BTreeMap::new();
    let (skyline, bytes) = heap::peak_of(|| -> Result<_> {
        let mut skyline = contender.start(workload, Probe::Stopwatch)?;
        data.feed(|part| {
            for row in part.rows() {
                let began = Instant::now();
                checksum.add_changes(skyline.push(row)?);
                latency.saturating_record(began.elapsed().as_nanos() as u64);
                retained = retained.max(skyline.retained_len());
                if skyline.arrivals() == filled {
                    when_filled = heap::uncounted(|| skyline.counters());
                }
            }
            Ok(())
        })?;
        Ok(skyline)
    });
    let skyline = skyline?;
    figures.record(&Run { time: Duration::ZERO, skyline: skyline.len(), checksum })?;
    figures.set("p999_ns", latency.value_at_quantile(0.999) as f64);
    figures.set("worst_ns", latency.max() as f64);
    figures.set("retained", retained as f64);
    figures.set("heap_bytes", bytes as f64);
    // Counters describe the steady state, so they start when the window is full.
    figures.set("counted_rows", (skyline.arrivals() - filled) as f64);
    for (name, total) in skyline.counters() {
        figures.set(name, (total - when_filled.get(name).unwrap_or(&0)) as f64);
    }
    Ok(())
}
