//! Rivals that are Python packages. A suite goes on without one that is not installed.

use std::process::Command;
use std::sync::LazyLock;

pub(crate) static HAS_MOOCORE: LazyLock<bool> = LazyLock::new(|| can_import("moocore"));
pub(crate) static HAS_POLARS: LazyLock<bool> = LazyLock::new(|| can_import("polars"));

/// It starts in our own folder, so that no file of the user's can stand in for a module.
pub(crate) fn running(script: &str) -> Command {
    let mut python = Command::new("python3");
    python.current_dir(env!("CARGO_MANIFEST_DIR")).args(["-c", script]);
    python
}

fn can_import(module: &str) -> bool {
    running(&format!("import {module}")).output().is_ok_and(|output| output.status.success())
}
