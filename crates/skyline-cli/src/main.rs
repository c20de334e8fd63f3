//! The `skyline` program.

mod commands;
mod progress;
mod signals;

use std::process::ExitCode;

use skyline_flags::{Failure, tell};

fn main() -> ExitCode {
    skyline_io::silence_caught_panics();
    match commands::run() {
        Ok(()) | Err(Failure::OutputClosed) => ExitCode::SUCCESS,
        Err(Failure::Stopped) => {
            signals::release();
            ExitCode::FAILURE
        }
        Err(Failure::Lost) => Failure::Lost.exit_code().into(),
        Err(failure) => {
            tell(format_args!("error: {failure}"));
            ExitCode::from(failure.exit_code())
        }
    }
}
