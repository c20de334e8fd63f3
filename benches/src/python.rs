//! Runs Python packages: ours, and its rivals. A suite skips any package that is not installed.

use std::io::Write;
use std::process::{Command, Stdio};
use std::str::FromStr;
use std::sync::LazyLock;
use std::time::Duration;

use anyhow::{Context, Result};

pub(crate) const ALGOS: [&str; 5] = ["moocore", "paretoset", "mask-numpy", "mask-polars", "python"];

static HAS_PARETOSET: LazyLock<bool> = LazyLock::new(|| can_import("paretoset"));
static HAS_SKYLINE: LazyLock<bool> = LazyLock::new(|| can_import("skyline._core"));
static HAS_MOOCORE: LazyLock<bool> = LazyLock::new(|| can_import("moocore"));
pub(crate) static HAS_POLARS: LazyLock<bool> = LazyLock::new(|| can_import("polars"));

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
        "moocore" => *HAS_MOOCORE,
        "paretoset" => *HAS_PARETOSET,
        "mask-numpy" => *HAS_SKYLINE,
        "mask-polars" | "python" => *HAS_SKYLINE && *HAS_POLARS,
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

fn can_import(module: &str) -> bool {
    running(&format!("import {module}")).output().is_ok_and(|output| output.status.success())
}
