//! The flags that say where rows keep their times.

use clap::Args;
use skyline_table::{Late, Question, Unit, parse_duration};

use crate::choice::{Choice, one_of};

const UNITS: &[Choice<Unit>] = &[
    ("s", "Seconds", Unit::S),
    ("ms", "Milliseconds", Unit::Ms),
    ("us", "Microseconds", Unit::Us),
    ("ns", "Nanoseconds", Unit::Ns),
];

const LATE_RULES: &[Choice<Late>] = &[
    ("error", "Stop, and say where it is", Late::Error),
    ("drop", "Leave the row out, and count it on standard error", Late::Drop),
];

/// Where rows keep their times. It goes beside a `--window` flag.
#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Window")]
pub struct TimeFlags {
    /// The column with each row's time: a date (UTC unless it says otherwise) or a number
    #[arg(long, value_name = "COLUMN")]
    time: Option<String>,

    /// What a time that is a number counts [default: s, for numbers up to 1e11]
    #[arg(long, value_name = "UNIT", requires = "time", value_parser = one_of(UNITS))]
    time_unit: Option<Unit>,

    /// The column with each row's own expiry; a blank one never expires
    #[arg(long, value_name = "COLUMN", requires = "time", conflicts_with = "window")]
    until: Option<String>,

    /// Put rows that come up to this late back in time order, as in 2h [default: 0]
    #[arg(long, value_name = "DURATION", requires = "time", value_parser = duration)]
    lateness: Option<u64>,

    /// What to do with a row that is later still
    #[arg(long, value_name = "RULE", requires = "time", default_value = "error")]
    #[arg(value_parser = one_of(LATE_RULES))]
    late: Late,
}

impl TimeFlags {
    /// Whether they name a time column.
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
/// It says how to write one.
pub fn duration(text: &str) -> Result<u64, &'static str> {
    match text {
        "0" => Ok(0),
        _ => parse_duration(text).map_err(|_| "give a duration, such as 90s or 2h"),
    }
}
