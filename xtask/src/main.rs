//! `cargo xtask`: the workspace's own commands. It only calls other programs, so it builds in a moment.

mod archives;
mod install;
mod python;
mod semver;

use std::env;
use std::process::{Command, ExitCode};

const USAGE: &str = "\
Usage: cargo xtask <COMMAND>

Commands:
  bench           Compare the algorithms side by side; see `cargo xtask bench --help`
  check-install   Install the last commit from git and from its archives, and try it
  test            Run the Rust tests, and then the Python ones in an environment of their own
  semver REV      Check that each break of a promised API since a git revision is in CHANGELOG.md";

fn main() -> ExitCode {
    let arguments: Vec<_> = env::args_os().skip(1).collect();
    let outcome = match arguments.split_first().map(|(command, rest)| (command.to_str(), rest)) {
        Some((Some("bench"), rest)) => pass_on(
            cargo().args(["run", "--release", "--package", "skyline-benches", "--"]).args(rest),
        ),
        Some((Some("check-install"), [])) => install::check().map(|()| ExitCode::SUCCESS),
        Some((Some("test"), [])) => test().map(|()| ExitCode::SUCCESS),
        Some((Some("semver"), [revision])) => semver::check(revision).map(|()| ExitCode::SUCCESS),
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

/// Shows a command's output as it comes, and fails if the command does.
fn run(command: &mut Command) -> Outcome<()> {
    let status = command.status().map_err(|error| format!("cannot run {command:?}: {error}"))?;
    if status.success() { Ok(()) } else { Err(format!("{command:?} failed").into()) }
}

fn test() -> Outcome<()> {
    // Built along with the tests, the extension module shares all their compiled dependencies.
    run(cargo().args(["build", "--workspace", "--all-features", "--lib", "--tests"]))?;
    run(cargo().args(["test", "--workspace", "--all-features"]))?;
    python::test()
}
