//! `cargo xtask`: the workspace's own commands. It only calls other programs, so it builds in a moment.

mod install;

use std::env;
use std::process::{Command, ExitCode};

const USAGE: &str = "\
Usage: cargo xtask <COMMAND>

Commands:
  bench           Compare the algorithms side by side; see `cargo xtask bench --help`
  check-install   Install the last commit from git and from its archives, and try it
  semver REV      Check that the libraries' APIs keep all that they had at a git revision";

fn main() -> ExitCode {
    let arguments: Vec<_> = env::args_os().skip(1).collect();
    let outcome = match arguments.split_first().map(|(command, rest)| (command.to_str(), rest)) {
        Some((Some("bench"), rest)) => pass_on(
            cargo().args(["run", "--release", "--package", "skyline-benches", "--"]).args(rest),
        ),
        Some((Some("check-install"), [])) => install::check().map(|()| ExitCode::SUCCESS),
        Some((Some("semver"), [revision])) => semver(revision),
        Some((Some("help" | "--help" | "-h"), _)) => {
            println!("{USAGE}");
            Ok(ExitCode::SUCCESS)
        }
        _ => {
            eprintln!("{USAGE}");
            Ok(ExitCode::from(2))
        }
    };
    outcome.unwrap_or_else(|error| {
        eprintln!("error: {error}");
        ExitCode::FAILURE
    })
}

type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

fn cargo() -> Command {
    Command::new(env::var_os("CARGO").unwrap_or("cargo".into()))
}

fn pass_on(command: &mut Command) -> Outcome<ExitCode> {
    let status = command.status().map_err(|error| format!("cannot run cargo: {error}"))?;
    Ok(ExitCode::from(status.code().unwrap_or(1) as u8))
}

fn semver(revision: &std::ffi::OsStr) -> Outcome<ExitCode> {
    if !cargo().args(["semver-checks", "--version"]).output()?.status.success() {
        return Err("this needs `cargo install --locked cargo-semver-checks`".into());
    }
    // Whatever the version numbers say, a break is never allowed.
    let check = ["semver-checks", "--workspace", "--release-type", "minor", "--baseline-rev"];
    pass_on(cargo().args(check).arg(revision))
}
