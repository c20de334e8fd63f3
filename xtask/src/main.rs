//! `cargo xtask`: the workspace's own commands. It only calls cargo, so it builds in a moment.

use std::env;
use std::process::{Command, ExitCode};

const USAGE: &str = "\
Usage: cargo xtask <COMMAND>

Commands:
  bench  Compare the algorithms side by side; see `cargo xtask bench --help`";

fn main() -> ExitCode {
    let mut arguments = env::args_os().skip(1);
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
    match arguments.next().as_ref().and_then(|command| command.to_str()) {
        Some("bench") => {
            cargo.args(["run", "--release", "--package", "skyline-benches", "--"]).args(arguments)
        }
        Some("help" | "--help" | "-h") => {
            println!("{USAGE}");
            return ExitCode::SUCCESS;
        }
        _ => {
            eprintln!("{USAGE}");
            return ExitCode::from(2);
        }
    };
    match cargo.status() {
        Ok(status) => ExitCode::from(status.code().unwrap_or(1) as u8),
        Err(error) => {
            eprintln!("error: cannot run cargo: {error}");
            ExitCode::FAILURE
        }
    }
}
