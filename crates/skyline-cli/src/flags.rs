//! The flags that say what to compute, as they are typed.

use std::str::FromStr;

use clap::{Args, ValueEnum};
use encoding_rs::Encoding;

use crate::failure::quoted;
use crate::input::time::{self, Unit};
use crate::input::{Cell, DateOrder, Mark, Marked, Notation, split_list};

/// Which rows beat which.
#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Query")]
pub struct QueryFlags {
    /// Columns in which less is better: numbers or dates
    #[arg(long, value_name = "COLUMNS", value_parser = split_list)]
    pub(crate) min: Vec<List>,

    /// Columns in which more is better
    #[arg(long, value_name = "COLUMNS", value_parser = split_list)]
    pub(crate) max: Vec<List>,

    /// Categories, best first, as in cut=Ideal,Good; chains for one column add up to a partial order
    #[arg(long, value_name = "COLUMN=VALUES", value_parser = chain)]
    pub(crate) prefer: Vec<(String, List)>,

    /// The same, from a CSV file of better,worse pairs
    #[arg(long, value_name = "COLUMN=FILE", value_parser = assignment)]
    pub(crate) prefer_file: Vec<(String, String)>,

    /// Columns in which nearer to a value is better, as in price=9000
    #[arg(long, value_name = "COLUMN=VALUE", value_parser = targets)]
    pub(crate) near: Vec<Targets>,

    /// Find the rows for which this point is among the nearest, as in price=9000,km=60000
    #[arg(long, value_name = "POINT", value_parser = targets, conflicts_with_all = ["min", "max", "prefer", "prefer_file", "near"])]
    pub(crate) reverse: Vec<Targets>,

    /// Keep a skyline for each value of these columns; the window stays that of the whole input
    #[arg(long, value_name = "COLUMNS", value_parser = split_list)]
    pub(crate) by: Vec<List>,

    /// What to do with a blank, NA, N/A, NaN or null in a query or time column
    #[arg(long, value_name = "RULE", default_value = "error")]
    pub(crate) missing: Missing,
}

impl QueryFlags {
    /// Whether they name no column to compare rows by.
    pub fn is_empty(&self) -> bool {
        self.min.len()
            + self.max.len()
            + self.prefer.len()
            + self.prefer_file.len()
            + self.near.len()
            + self.reverse.len()
            == 0
    }

    /// Whether they name groups or categories.
    pub fn needs_text(&self) -> bool {
        !(self.by.is_empty() && self.prefer.is_empty() && self.prefer_file.is_empty())
    }
}

fn assignment(text: &str) -> Result<(String, String), String> {
    let (column, value) = text.split_once('=').ok_or("start with the column's name and =")?;
    Ok((column.trim().to_owned(), value.to_owned()))
}

/// Columns, each with the value that distances are measured from.
pub(crate) type Targets = Vec<(String, Marked)>;

fn targets(text: &str) -> Result<Targets, String> {
    let target = |item: &String| {
        let (column, value) = assignment(item)?;
        match Cell::parse(value.as_bytes(), &mut Notation::default()) {
            Ok(target @ (Cell::Number(number), _)) if number.is_finite() => Ok((column, target)),
            Ok(target @ (Cell::BigInteger(_) | Cell::Date(_), _)) => Ok((column, target)),
            _ => Err(format!("{} must be a finite number or an ISO 8601 date", quoted(value))),
        }
    };
    split_list(text)?.iter().map(target).collect()
}

fn chain(text: &str) -> Result<(String, List), String> {
    let (column, values) = assignment(text)?;
    let values = split_list(&values)?;
    if values.iter().any(String::is_empty) {
        return Err("a value is blank; blanks are missing values, so use --missing worst".into());
    }
    Ok((column, values))
}

/// The comma-separated items of one flag.
pub(crate) type List = Vec<String>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub(crate) enum Missing {
    /// Stop, and say where it is
    Error,
    /// Leave the row out, and count it on standard error
    Skip,
    /// Take it as the worst value there is (not for times, or with --reverse)
    Worst,
}

/// Where rows keep their times. It goes beside a `--window` flag.
#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Window")]
pub struct TimeFlags {
    /// The column with each row's time: a date (UTC unless it says otherwise) or a number
    #[arg(long, value_name = "COLUMN")]
    pub(crate) time: Option<String>,

    /// What a time that is a number counts [default: s, for numbers up to 1e11]
    #[arg(long, value_name = "UNIT", requires = "time")]
    pub(crate) time_unit: Option<Unit>,

    /// The column with each row's own expiry; a blank one never expires
    #[arg(long, value_name = "COLUMN", requires = "time", conflicts_with = "window")]
    pub(crate) until: Option<String>,

    /// Put rows that come up to this late back in time order, as in 2h [default: 0]
    #[arg(long, value_name = "DURATION", requires = "time", value_parser = lateness)]
    pub(crate) lateness: Option<u64>,

    /// What to do with a row that is later still
    #[arg(long, value_name = "RULE", requires = "time", default_value = "error")]
    pub(crate) late: Late,
}

fn lateness(text: &str) -> Result<u64, String> {
    if text == "0" {
        Ok(0)
    } else {
        time::parse_duration(text).map_err(|_| "give a duration, such as 90s or 2h".into())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub(crate) enum Late {
    /// Stop, and say where it is
    Error,
    /// Leave the row out, and count it on standard error
    Drop,
}

/// How the input is written, for when it cannot be told from the input.
#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Input (detected unless given)")]
pub struct FormatFlags {
    /// The character between fields, or "tab"
    #[arg(long, value_name = "CHAR", value_parser = delimiter)]
    pub(crate) delimiter: Option<u8>,

    /// The decimal mark, which settles 1,234
    #[arg(long, value_name = "MARK")]
    pub(crate) decimal: Option<Mark>,

    /// Whether the day or the month comes first, which settles 03/04/2024
    #[arg(long, value_name = "ORDER")]
    pub(crate) date_order: Option<DateOrder>,

    /// The text's encoding, such as utf-8, windows-1251 or shift-jis
    #[arg(long, value_name = "NAME", value_parser = encoding)]
    pub(crate) encoding: Option<&'static Encoding>,
}

fn delimiter(text: &str) -> Result<u8, &'static str> {
    match text.as_bytes() {
        b"tab" | b"\\t" | b"\t" => Ok(b'\t'),
        &[byte] if byte.is_ascii_punctuation() && byte != b'"' => Ok(byte),
        _ => Err("give one punctuation mark other than a quote, or tab"),
    }
}

fn encoding(name: &str) -> Result<&'static Encoding, &'static str> {
    Encoding::for_label_no_replacement(name.as_bytes())
        .ok_or("give a name such as utf-8, utf-16le, latin1 or windows-1251")
}

impl TimeFlags {
    /// Whether they name a time column.
    pub fn has_time(&self) -> bool {
        self.time.is_some()
    }
}

/// The value of `--window`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Length {
    /// A bare number.
    Rows(u64),
    /// A duration.
    Nanoseconds(u64),
}

impl FromStr for Length {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let length = if !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit()) {
            Length::Rows(
                text.parse()
                    .ok()
                    .filter(|&rows| rows <= 1 << 62)
                    .ok_or("that is too many rows; leave --window out")?,
            )
        } else {
            Length::Nanoseconds(time::parse_duration(text)?)
        };
        match length {
            Length::Rows(0) | Length::Nanoseconds(0) => {
                Err("a window of length 0 holds no rows; give a longer one, or none".into())
            }
            _ => Ok(length),
        }
    }
}
