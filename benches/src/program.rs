//! Times the `skyline` program end to end, from start-up to exit. Every run's output is checked.

mod baselines;
mod binary;
pub(crate) mod cluster;
mod rows;

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use skyline_core::Window;

use crate::data::Data;
use crate::figures::Figures;
use crate::python;
use crate::workload::{Medium, Pass, Workload};
pub(crate) use binary::build;

const RUNS: usize = 5;

pub(crate) fn subcommand(workload: &Workload) -> &'static str {
    if workload.window == Window::Unbounded { "front" } else { "watch" }
}

struct Trial<'a> {
    binary: &'a Path,
    workload: &'a Workload,
    data: &'a Data,
    /// The input file, or `None` if the rows come through a pipe.
    input: Option<PathBuf>,
    output: PathBuf,
    expected: u64,
}

pub(crate) fn run(
    binary: &Path,
    workload: &Workload,
    data: &Data,
    figures: &mut Figures,
) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let (input, output) = (save(folder.path(), workload, data)?, folder.path().join("output.csv"));
    let trial =
        Trial { binary, workload, data, input, output, expected: rows::expected(workload, data)? };
    for pass in &workload.passes {
        match (pass, &trial.input) {
            (Pass::Speed, Some(input)) => trial.time(input, figures)?,
            // A pipe gets no speed pass, which would only time the runner writing the rows.
            (Pass::Speed, None) | (Pass::Single | Pass::Work, _) => {}
            (Pass::Steps, _) => trial.weigh(figures)?,
        }
        figures.checksum = Some(trial.expected);
        figures.send()?;
    }
    Ok(())
}

fn save(folder: &Path, workload: &Workload, data: &Data) -> Result<Option<PathBuf>> {
    let (csv, parquet) = (folder.join("rows.csv"), folder.join("rows.parquet"));
    if workload.medium == Medium::Pipe {
        return Ok(None);
    }
    let file = File::create(&csv)?;
    rows::write_csv(vec![&file], workload, data)?;
    // Writing to the disk must not go on behind the timed runs.
    file.sync_all()?;
    if workload.medium == Medium::Csv {
        return Ok(Some(csv));
    }
    baselines::save_as_parquet(&csv, &parquet).map(|()| Some(parquet))
}

impl Trial<'_> {
    /// The program and its baselines take turns, so that all meet the same noise.
    fn time(&self, input: &Path, figures: &mut Figures) -> Result<()> {
        let Self { workload, data, .. } = self;
        for _ in 0..RUNS {
            figures.send()?;
            let mut keep_best = |metric: &str, time: Duration| {
                let per_row = time.as_nanos() as f64 / data.rows as f64;
                figures.set(metric, figures.get(metric).map_or(per_row, |best| best.min(per_row)));
            };
            let began = Instant::now();
            let mut program = self.start()?;
            program.wait()?;
            let time = began.elapsed();
            self.check(program)?;
            keep_best("ns_per_row", time);
            if python::can_import("polars") {
                keep_best("polars_ns_per_row", baselines::polars(input, workload, data)?);
            }
            if workload.medium == Medium::Csv {
                keep_best("read_ns_per_row", baselines::csv_crate(input, workload)?);
            }
            if !data.values.is_empty() {
                keep_best("parts_ns_per_row", baselines::parts(input, workload, data)?);
            }
        }
        Ok(())
    }

    fn weigh(&self, figures: &mut Figures) -> Result<()> {
        let mut program = self.start()?;
        let pipe = program.stdin.take().filter(|_| self.input.is_none());
        let (peak, written) = thread::scope(|scope| {
            let peak = scope.spawn(|| binary::peak_memory(&mut program));
            let written = pipe.map(|pipe| rows::write_csv(vec![pipe], self.workload, self.data));
            (peak.join().expect("watching a process does not panic"), written)
        });
        self.check(program).and(written.transpose())?;
        peak?.into_iter().for_each(|bytes| figures.set("peak_bytes", bytes));
        Ok(())
    }

    fn start(&self) -> Result<Child> {
        let Self { workload, binary, .. } = self;
        Command::new(binary)
            .arg(subcommand(workload))
            .args(&self.input)
            .args(["--min", &rows::columns(workload).join(",")])
            .args(["--threads", &workload.threads.to_string()])
            .args(workload.length.iter().flat_map(|length| ["--window", length]))
            .stdin(Stdio::piped())
            .stdout(File::create(&self.output)?)
            .spawn()
            .with_context(|| format!("cannot run {}", binary.display()))
    }

    fn check(&self, mut program: Child) -> Result<()> {
        ensure!(program.wait()?.success(), "the program failed on {}", self.workload);
        ensure!(
            rows::printed(self.workload, &fs::read_to_string(&self.output)?)? == self.expected,
            "the program and the library give different answers on {}, so no timing is shown; \
             please report this",
            self.workload
        );
        Ok(())
    }
}
