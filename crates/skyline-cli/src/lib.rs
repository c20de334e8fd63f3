//! The insides of the `skyline` program.
//!
//! This library is not for outside use, and may change in any release. It exists so that the
//! benchmark runner takes the same query flags and reads files the same way.

mod checkpoint;
mod commands;
mod failure;
mod flags;
mod input;
mod output;
mod query;

use std::io::Write;
use std::process::ExitCode;

use clap::Parser;

#[doc(hidden)]
pub use {
    failure::Failure,
    flags::{FormatFlags, Length, QueryFlags, TimeFlags},
    input::{Input, InputRow},
    query::Query,
};

/// Runs the program on the arguments of this process.
#[doc(hidden)]
pub fn main() -> ExitCode {
    match commands::Program::parse().run() {
        Ok(()) | Err(Failure::OutputClosed | Failure::Stopped) => ExitCode::SUCCESS,
        Err(failure) => {
            tell(format_args!("error: {failure}"));
            ExitCode::from(failure.exit_code())
        }
    }
}

/// Writes a line to standard error. Unlike `eprintln!`, it does not panic if that is closed.
fn tell(message: impl std::fmt::Display) {
    let _ = writeln!(std::io::stderr(), "{message}");
}
