//! The flags that every command with a query takes.

use std::path::{Path, PathBuf};

use clap::Args;
use skyline_flags::{DialectFlags, Failure, QueryFlags, TimeFlags, format_parser};
use skyline_io::{Dialect, Format, Output, check_distinct};
use skyline_table::{Length, Query};

#[derive(Debug, Args)]
pub(super) struct OutputFlags {
    /// Write to this file in place of standard output
    #[arg(id = "output", short, long, value_name = "FILE")]
    pub(super) file: Option<PathBuf>,

    /// The output's format [default: what the extension of --output says, or else csv]
    #[arg(long, value_name = "FORMAT", value_parser = format_parser())]
    format: Option<Format>,
}

impl OutputFlags {
    pub(super) fn output(&self) -> Output {
        Output::new(self.file.as_deref(), self.format)
    }
}

/// What to compute, and how the input is written.
#[derive(Debug, Args)]
pub(super) struct QuestionFlags {
    #[command(flatten)]
    query: QueryFlags,

    /// Only the last N rows (1000), or the last stretch of --time (7d; ns, us, ms, s, m, h, d, w)
    #[arg(long, value_name = "LENGTH", allow_hyphen_values = true, help_heading = "Window")]
    window: Option<Length>,

    #[command(flatten)]
    time: TimeFlags,

    #[command(flatten)]
    dialect: DialectFlags,
}

impl QuestionFlags {
    /// Also checks that nothing which is `written` is one of the `inputs` or a file of preferences.
    pub(super) fn query(
        &self,
        inputs: &[&Path],
        written: &[(&str, Option<&Path>)],
    ) -> Result<Query, Failure> {
        let read: Vec<&Path> = inputs.iter().copied().chain(self.query.files()).collect();
        check_distinct(&read, written)?;
        self.query.query(self.window, &self.time)
    }

    pub(super) fn dialect(&self) -> Dialect {
        self.dialect.dialect()
    }
}
