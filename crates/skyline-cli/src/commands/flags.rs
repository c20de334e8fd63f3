//! The flags that every command with a query takes.

use std::path::{Path, PathBuf};

use clap::{Arg, Args};
use skyline_flags::{DialectFlags, Failure, PickFlags, QueryFlags, TimeFlags, format_parser};
use skyline_io::{Dialect, Error, Format, Output, check_distinct, split_list};
use skyline_table::{Length, Query};

#[derive(Debug, Args)]
pub(super) struct OutputFlags {
    /// Write to this file in place of standard output
    #[arg(id = "output", short, long, value_name = "FILE")]
    pub(super) file: Option<PathBuf>,

    /// The output's format [default: what the extension of --output says, or else csv]
    #[arg(long, value_name = "FORMAT", value_parser = format_parser())]
    format: Option<Format>,

    /// In CSV, put a ' in front of text that a spreadsheet would run as a formula
    #[arg(long)]
    escape_formulas: bool,
}

impl OutputFlags {
    pub(super) fn output(&self) -> Output {
        let mut output = Output::new(self.file.as_deref(), self.format);
        output.escapes_formulas = self.escape_formulas;
        output
    }
}

/// What to compute, and how the input is written.
#[derive(Clone, Debug, Args)]
pub(super) struct QuestionFlags {
    #[command(flatten)]
    query: QueryFlags,

    /// A row replaces the live row with the same values in these columns; one that fails --where removes it
    #[arg(long, value_name = "COLUMNS", value_parser = split_list, help_heading = "Query")]
    key: Vec<Vec<String>>,

    /// Only the last N rows (1000), or the last stretch of --time (7d; ns, us, ms, s, m, h, d, w)
    #[arg(long, value_name = "LENGTH", allow_hyphen_values = true, help_heading = "Window")]
    window: Option<Length>,

    /// Count the rows of --window in each group of --by, and not in the whole input
    #[arg(long, help_heading = "Window")]
    per_group: bool,

    #[command(flatten)]
    time: TimeFlags,

    #[command(flatten)]
    dialect: DialectFlags,

    #[command(flatten)]
    pick: PickFlags,
}

/// Only `front` takes the [`PickFlags`]. Other commands still parse them, so that they can say what
/// to use, but leave them out of their help.
pub(super) fn hide_if_picking(flag: Arg) -> Arg {
    if flag.get_help_heading() == Some(PickFlags::HEADING) { flag.hide(true) } else { flag }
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
        let mut question = self.query.question(self.window, &self.time)?;
        (question.key, question.per_group) = (self.key.concat(), self.per_group);
        self.pick.add_to(&mut question);
        Ok(Query::new(question)?)
    }

    /// `way_out` is given the flag's name.
    pub(super) fn refuse_picking(
        &self,
        command: &str,
        way_out: impl Fn(&str) -> String,
    ) -> Result<(), Failure> {
        let refusal =
            |flag| Failure::Usage(format!("`{command}` cannot take {flag}; {}", way_out(flag)));
        self.pick.given().map(refusal).map_or(Ok(()), Err)
    }

    pub(super) fn explain(&self, error: Error) -> Failure {
        self.query.explain(error)
    }

    pub(super) fn dialect(&self) -> Dialect {
        self.dialect.dialect()
    }
}
