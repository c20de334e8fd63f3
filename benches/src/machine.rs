//! What the figures were measured on.

use std::process::Command;
use std::{env, fs, thread};

use serde::Serialize;

#[derive(Debug, Serialize)]
pub(crate) struct Machine {
    pub(crate) processor: String,
    pub(crate) system: String,
    pub(crate) compiler: String,
    pub(crate) commit: String,
}

impl Machine {
    pub(crate) fn detect() -> Self {
        let listing = fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
        let on_linux = listing
            .lines()
            .find_map(|line| Some(line.strip_prefix("model name")?.split_once(": ")?.1.to_owned()));
        let model = on_linux.or_else(|| ask("sysctl", "-n machdep.cpu.brand_string"));
        let cores = thread::available_parallelism().map_or(1, usize::from);
        let unknown = || "unknown".to_owned();
        Self {
            processor: format!("{}, {cores} cores", model.unwrap_or_else(unknown)),
            system: format!("{} {}", env::consts::OS, env::consts::ARCH),
            compiler: ask("rustc", "--version").unwrap_or_else(unknown),
            commit: ask("git", "describe --always --dirty").unwrap_or_else(unknown),
        }
    }
}

fn ask(program: &str, arguments: &str) -> Option<String> {
    let output = Command::new(program)
        .args(arguments.split(' '))
        .current_dir(env!("CARGO_MANIFEST_DIR"))
        .output()
        .ok()?;
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned())
}
