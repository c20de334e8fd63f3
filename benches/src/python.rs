//! Runs Python packages: ours, and its rivals. A suite skips any package that is not installed.

use std::collections::BTreeMap;
use std::env;
use std::io::Write;
use std::process::{Command, Stdio};
use std::str::FromStr;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use anyhow::{Context, Result};

pub(crate) const ALGOS: [&str; 5] = ["moocore", "paretoset", "mask-numpy", "mask-polars", "python"];

/// The variable in which the runner tells a job's process what Python can import. Finding that out takes
/// seconds, which is longer than most jobs.
const IMPORTABLE: &str = "SKYLINE_BENCH_IMPORTABLE";

static TRIED: Mutex<BTreeMap<&str, bool>> = Mutex::new(BTreeMap::new());

/// A command that runs `script` in Python. It starts in this crate's folder, so that no file in the
/// user's working directory can shadow a module.
pub(crate) fn running(script: &str) -> Command {
    let mut python = Command::new("python3");
    python.current_dir(env!("CARGO_MANIFEST_DIR")).args(["-c", script]);
    python
}

/// Whether the Python packages that `algo` needs are installed. Algorithms in Rust need none.
pub(crate) fn is_installed(algo: &str) -> bool {
    match algo {
        "moocore" => can_import("moocore"),
        "paretoset" => can_import("paretoset"),
        "mask-numpy" => can_import("skyline._core"),
        "mask-polars" | "python" => can_import("skyline._core") && can_import("polars"),
        _ => true,
    }
}

/// Runs one of the tasks of `timings.py`. Returns its answer, and the time that it took.
pub(crate) fn timed<T: FromStr>(
    task: &str,
    arguments: &[usize],
    keys: &[f64],
) -> Result<(Vec<T>, Duration)> {
    let mut python = running(include_str!("../timings.py"))
        .env("POLARS_MAX_THREADS", "1")
        .arg(task)
        .args(arguments.iter().map(usize::to_string))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()?;
    let bytes: Vec<u8> = keys.iter().flat_map(|value| value.to_ne_bytes()).collect();
    python.stdin.take().context("no pipe")?.write_all(&bytes)?;
    let output = String::from_utf8(python.wait_with_output()?.stdout)?;
    let mut words = output.split_whitespace();
    let seconds = words.next().with_context(|| format!("{task} failed"))?.parse()?;
    let numbers = words.map(|word| word.parse().ok()).collect::<Option<_>>();
    Ok((
        numbers.context("Python printed something else than numbers")?,
        Duration::from_secs_f64(seconds),
    ))
}

pub(crate) fn can_import(module: &'static str) -> bool {
    let mut tried = TRIED.lock().unwrap_or_else(PoisonError::into_inner);
    *tried.entry(module).or_insert_with(|| {
        env::var(IMPORTABLE).is_ok_and(|known| known.split(',').any(|it| it == module))
            || running(&format!("import {module}")).output().is_ok_and(|it| it.status.success())
    })
}

/// The variable that spares a job's process the imports that have worked here, and its value.
pub(crate) fn importable() -> (&'static str, String) {
    let tried = TRIED.lock().unwrap_or_else(PoisonError::into_inner);
    let modules = tried.iter().filter(|&(_, &worked)| worked).map(|(&module, _)| module);
    (IMPORTABLE, Vec::from_iter(modules).join(","))
}
