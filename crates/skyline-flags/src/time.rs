//! The flags that say where rows keep their times.

use clap::Args;
use skyline_table::{Late, Question, Unit, parse_duration};

use crate::choice::{Choice, one_of};

const UNITS: &[Choice<Unit>] =
    &[("s", Unit::S), ("ms", Unit::Ms), ("us", Unit::Us), ("ns", Unit::Ns)];

const LATE_RULES: &[Choice<Late>] = &[("error", Late::Error), ("drop", Late::Drop)];

/// Where rows keep their times. These flags go beside a `--window` flag.
#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Window")]
pub struct TimeFlags {
    /// Each row's time: a date (UTC unless it has a zone) or a number
    #[arg(long, value_name = "COLUMN")]
    time: Option<String>,

    /// The unit of a numeric time [default: s; needed above 1e11]
    #[arg(long, value_name = "s|ms|us|ns", requires = "time", value_parser = one_of(UNITS))]
    #[arg(hide_possible_values = true)]
    time_unit: Option<Unit>,

    /// Each row's own expiry; blank means never
    #[arg(long, value_name = "COLUMN", requires = "time", conflicts_with = "window")]
    until: Option<String>,

    /// Put rows that are up to this late back in order, as in 2h
    #[arg(long, value_name = "DURATION", requires = "time", value_parser = duration)]
    lateness: Option<u64>,

    /// For a row that is later still [default: error]
    #[arg(long, value_name = "error|drop", requires = "time", default_value = "error")]
    #[arg(value_parser = one_of(LATE_RULES), hide_possible_values = true, hide_default_value = true)]
    late: Late,
}

impl TimeFlags {
    /// Whether the flags name a time column.
    pub fn has_time(&self) -> bool {
        self.time.is_some()
    }

    pub(crate) fn add_to(&self, question: &mut Question) {
        question.time.clone_from(&self.time);
        question.time_unit = self.time_unit;
        question.until.clone_from(&self.until);
        question.lateness = self.lateness.unwrap_or(0);
        question.late = self.late;
    }
}

/// Parses a duration such as `90s`, or `0`, into nanoseconds.
///
/// # Errors
/// The message says how to write a duration.
pub fn duration(text: &str) -> Result<u64, &'static str> {
    match text {
        "0" => Ok(0),
        _ => parse_duration(text).map_err(|_| "give a duration, such as 90s or 2h"),
    }
}
