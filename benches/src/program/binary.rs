//! Builds the `skyline` program, and measures its peak memory.

use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::Duration;
use std::{env, fs, thread};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

/// Builds the program in release mode, as a user would, and returns the executable's path.
pub(crate) fn build(with_cluster: bool) -> Result<PathBuf> {
    let output = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()))
        .args(["build", "--release", "--package", "skyline-cli"])
        .args(with_cluster.then_some("--features=cluster"))
        .arg("--message-format=json-render-diagnostics")
        .current_dir(env!("CARGO_MANIFEST_DIR"))
        .stderr(Stdio::inherit())
        .output()
        .context("cannot run cargo; give a build of the program with --program")?;
    ensure!(output.status.success(), "the program does not build");
    let messages = serde_json::Deserializer::from_slice(&output.stdout).into_iter::<Value>();
    let paths = messages.flatten().filter_map(|it| it["executable"].as_str().map(PathBuf::from));
    paths.last().context("cargo built no program")
}

/// Waits for a process to end, and returns its peak resident set size in bytes, on Linux only.
///
/// This polls `/proc`, because the peak that `wait` reports would include the memory of the parent
/// process.
pub(super) fn peak_memory(child: &mut Child) -> Result<Option<f64>> {
    let (path, mut peak) = (format!("/proc/{}/status", child.id()), None);
    while child.try_wait()?.is_none() {
        let status = fs::read_to_string(&path).unwrap_or_default();
        let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB"));
        peak = line.and_then(|kibibytes| kibibytes.trim().parse::<f64>().ok()).or(peak);
        thread::sleep(Duration::from_millis(1));
    }
    Ok(peak.map(|kibibytes| 1024.0 * kibibytes))
}
