//! The flags that every command with a query takes.

use std::path::{Path, PathBuf};

use clap::{Arg, Args};
use skyline_flags::{DialectFlags, Failure, PickFlags, QueryFlags, TimeFlags, format_parser};
use skyline_io::{
    Dialect, Error, Format, Formulas, Output, check_overwrites, data_files, split_list,
};
use skyline_table::{Length, Question};

#[derive(Debug, Args)]
#[command(next_help_heading = "Output")]
pub(super) struct OutputFlags {
    /// Write to this file; .gz or .zst compresses it
    #[arg(id = "output", short, long, value_name = "FILE")]
    pub(super) file: Option<PathBuf>,

    /// csv, tsv, jsonl, parquet or arrow [default: by --output, or else csv]
    #[arg(long, value_name = "FORMAT", value_parser = format_parser(), hide_possible_values = true)]
    format: Option<Format>,

    /// In CSV, put no ' before text that a spreadsheet would run
    #[arg(long, conflicts_with = "escape_formulas")]
    keep_formulas: bool,
    /// In CSV, put ' before all text that starts with =, +, - or @
    #[arg(long)]
    escape_formulas: bool,
}

impl OutputFlags {
    pub(super) fn output(&self) -> Output {
        let mut output = Output::new(self.file.as_deref(), self.format);
        output.formulas = match (self.keep_formulas, self.escape_formulas) {
            (true, _) => Formulas::Keep,
            (_, true) => Formulas::EscapeAll,
            _ => Formulas::Escape,
        };
        output
    }
}

/// What to compute, and how the input is written.
#[derive(Clone, Debug, Args)]
pub(super) struct QuestionFlags {
    #[command(flatten)]
    query: QueryFlags,

    /// Constraints, met at 0 or less: the row that breaks them least wins
    #[arg(long, value_name = "COLUMNS", value_parser = split_list, conflicts_with = "reverse", help_heading = "Query")]
    violation: Vec<Vec<String>>,

    /// A row replaces its key's live row, or removes that if it fails --where
    #[arg(long, value_name = "COLUMNS", value_parser = split_list, help_heading = "Query")]
    key: Vec<Vec<String>>,

    #[command(flatten)]
    pick: PickFlags,

    /// The last N rows (1000), or a stretch of --time (90s, 15m, 2h, 7d)
    #[arg(long, value_name = "LENGTH", allow_hyphen_values = true, help_heading = "Window")]
    window: Option<Length>,

    /// Count the rows of --window in each group of --by
    #[arg(long, help_heading = "Window")]
    per_group: bool,

    #[command(flatten)]
    time: TimeFlags,

    #[command(flatten)]
    dialect: DialectFlags,
}

/// Only `front` takes the [`PickFlags`]. Other commands still parse them, so that they can say what
/// to use, but leave them out of their help.
pub(super) fn hide_if_picking(flag: Arg) -> Arg {
    if flag.get_help_heading() == Some(PickFlags::HEADING) { flag.hide(true) } else { flag }
}

impl QuestionFlags {
    /// The question, not yet checked. Also checks that no `written` file is an input or a file of preferences.
    pub(super) fn question(
        &self,
        inputs: &[&Path],
        written: &[(&str, Option<&Path>)],
    ) -> Result<Question, Failure> {
        let inputs = data_files(inputs)?;
        let read: Vec<&Path> =
            inputs.iter().map(PathBuf::as_path).chain(self.query.files()).collect();
        check_overwrites(&read, written)?;
        let mut question = self.query.question(self.window, &self.time)?;
        (question.key, question.per_group) = (self.key.concat(), self.per_group);
        question.violation = self.violation.concat();
        self.pick.add_to(&mut question);
        Ok(question)
    }

    /// Fails if a flag that chooses among rows was given, unless it is among those `taken`. `way_out` gets
    /// that flag's name.
    pub(super) fn refuse_picking(
        &self,
        command: &str,
        taken: &[&str],
        way_out: impl Fn(&str) -> String,
    ) -> Result<(), Failure> {
        let refusal =
            |flag| Failure::Usage(format!("`{command}` cannot take {flag}; {}", way_out(flag)));
        self.pick.given().find(|flag| !taken.contains(flag)).map(refusal).map_or(Ok(()), Err)
    }

    pub(super) fn explain(&self, error: Error) -> Failure {
        self.query.explain(error)
    }

    pub(super) fn dialect(&self) -> Dialect {
        self.dialect.dialect()
    }
}
