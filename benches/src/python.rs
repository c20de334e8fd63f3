//! Rivals that are Python packages. A suite goes on without one that is not installed.

use std::io::Write;
use std::process::{Command, Stdio};
use std::str::FromStr;
use std::sync::LazyLock;
use std::time::Duration;

use anyhow::{Context, Result};

pub(crate) static HAS_MOOCORE: LazyLock<bool> = LazyLock::new(|| can_import("moocore"));
pub(crate) static HAS_POLARS: LazyLock<bool> = LazyLock::new(|| can_import("polars"));

/// It starts in our own folder, so that no file of the user's can stand in for a module.
pub(crate) fn running(script: &str) -> Command {
    let mut python = Command::new("python3");
    python.current_dir(env!("CARGO_MANIFEST_DIR")).args(["-c", script]);
    python
}

/// Asks moocore one of the questions of `moocore_static.py`. Returns its numbers, and the time that it took.
pub(crate) fn moocore<T: FromStr>(
    question: &str,
    width: usize,
    keys: &[f64],
) -> Result<(Vec<T>, Duration)> {
    let mut python = running(include_str!("../moocore_static.py"))
        .args([question, &width.to_string()])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()?;
    let bytes: Vec<u8> = keys.iter().flat_map(|value| value.to_ne_bytes()).collect();
    python.stdin.take().context("no pipe")?.write_all(&bytes)?;
    let output = String::from_utf8(python.wait_with_output()?.stdout)?;
    let mut words = output.split_whitespace();
    let seconds = words.next().context("moocore failed")?.parse()?;
    let numbers = words.map(|word| word.parse().ok()).collect::<Option<_>>();
    Ok((
        numbers.context("moocore printed something else than numbers")?,
        Duration::from_secs_f64(seconds),
    ))
}

fn can_import(module: &str) -> bool {
    running(&format!("import {module}")).output().is_ok_and(|output| output.status.success())
}
