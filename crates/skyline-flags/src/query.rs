//! The flags that say which rows beat which.

use std::path::Path;

use clap::Args;
use skyline_io::{Error, read_pairs, split_list};
use skyline_table::{
    Doubtful, Error as TableError, Filter, Length, Missing, Query, Question, Target,
};
use skyline_text::quoted;

use crate::choice::{Choice, one_of};
use crate::failure::Failure;
use crate::time::TimeFlags;

/// The comma-separated items of one flag.
type List = Vec<String>;

/// Columns, each with the value that distances are measured from.
type Targets = Vec<(String, Target)>;

const FILTER_EXAMPLE: &str = "write a filter like --where 'price<=200' or --where 'op!=sold'";

const MISSING_RULES: &[Choice<Missing>] =
    &[("error", Missing::Error), ("skip", Missing::Skip), ("worst", Missing::Worst)];

const BAD_LINE_RULES: &[Choice<BadLines>] =
    &[("error", BadLines::Error), ("skip", BadLines::Skip), ("pad", BadLines::Pad)];
const DOUBTFUL_RULES: &[Choice<Doubtful>] =
    &[("error", Doubtful::Error), ("keep", Doubtful::Keep), ("skip", Doubtful::Skip)];

const BAD_DATA: &str = "Missing and bad values";

#[derive(Clone, Copy, Debug, PartialEq)]
enum BadLines {
    Error,
    Skip,
    Pad,
}

/// Which rows beat which.
#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Query")]
pub struct QueryFlags {
    /// Columns in which less is better, as in price,km
    #[arg(long, value_name = "COLUMNS", value_parser = split_list)]
    min: Vec<List>,

    /// Columns in which more is better
    #[arg(long, value_name = "COLUMNS", value_parser = split_list)]
    max: Vec<List>,

    /// Categories, best first, as in cut=Ideal,Good; chains add up
    #[arg(long, value_name = "COLUMN=VALUES", value_parser = chain)]
    prefer: Vec<(String, List)>,

    /// Categories, from a CSV file of better,worse pairs
    #[arg(long, value_name = "COLUMN=FILE", value_parser = assignment)]
    prefer_file: Vec<(String, String)>,

    /// Columns in which nearer to a value is better, as in price=9000
    #[arg(long, value_name = "COLUMN=VALUE", value_parser = targets)]
    near: Vec<Targets>,

    /// The reverse skyline of a point, as in price=9000,km=60000
    #[arg(long, value_name = "POINT", value_parser = targets)]
    #[arg(conflicts_with_all = ["min", "max", "prefer", "prefer_file", "near"])]
    reverse: Vec<Targets>,

    /// Keep a skyline for each value of these columns
    #[arg(long, value_name = "COLUMNS", value_parser = split_list)]
    by: Vec<List>,

    /// Only rows such as 'price<=200' or 'op!=sold'; repeatable
    #[arg(long = "where", value_name = "FILTER", value_parser = filter)]
    filters: Vec<Filter>,

    /// For a blank, NA, N/A, NaN or null [default: error]
    #[arg(long, value_name = "error|skip|worst", default_value = "error", help_heading = BAD_DATA)]
    #[arg(value_parser = one_of(MISSING_RULES), hide_possible_values = true, hide_default_value = true)]
    missing: Missing,

    /// More words for --missing to handle, as in F,-999
    #[arg(long, value_name = "WORDS", value_parser = split_list, allow_hyphen_values = true)]
    #[arg(help_heading = BAD_DATA)]
    na: Vec<List>,

    /// For a line that cannot be read; pad fills short rows [default: error]
    #[arg(long, value_name = "error|skip|pad", default_value = "error", help_heading = BAD_DATA)]
    #[arg(value_parser = one_of(BAD_LINE_RULES), hide_possible_values = true, hide_default_value = true)]
    bad_lines: BadLines,
    /// For a row like a comment or a total [default: error if it wins]
    #[arg(long, value_name = "error|keep|skip", default_value = "error", help_heading = BAD_DATA)]
    #[arg(value_parser = one_of(DOUBTFUL_RULES), hide_possible_values = true, hide_default_value = true)]
    doubtful: Doubtful,
}

impl QueryFlags {
    /// Checks the flags against each other, and reads any files of preferences.
    ///
    /// # Errors
    /// The flags name no column or contradict each other, or a file of preferences is bad.
    pub fn query(&self, window: Option<Length>, time: &TimeFlags) -> Result<Query, Failure> {
        Ok(Query::new(self.question(window, time)?)?)
    }

    /// As [`query`](Self::query) but not yet checked, for a caller with more to add.
    ///
    /// # Errors
    /// A file of preferences is bad.
    pub fn question(&self, window: Option<Length>, time: &TimeFlags) -> Result<Question, Failure> {
        let mut question = Question::default();
        question.min = self.min.concat();
        question.max = self.max.concat();
        question.prefer = self.chains()?;
        question.near = self.near.concat();
        question.reverse = self.reverse.concat();
        question.by = self.by.concat();
        question.filters.clone_from(&self.filters);
        question.missing = self.missing;
        question.na = self.na.concat();
        question.skip_bad_lines = self.bad_lines == BadLines::Skip;
        question.pad_short_rows = self.bad_lines == BadLines::Pad;
        question.doubtful = self.doubtful;
        question.window = window;
        time.add_to(&mut question);
        Ok(question)
    }

    /// Words an error, and adds an example if a filter names a column that the table lacks.
    pub fn explain(&self, error: Error) -> Failure {
        let cause = if let Error::InFile { cause, .. } = &error { cause } else { &error };
        let is_of_filter = matches!(cause, Error::Table(TableError::NoSuchColumn { name, .. })
            if self.filters.iter().any(|filter| filter.column() == name));
        match Failure::from(error) {
            Failure::Usage(message) if is_of_filter => {
                Failure::Usage(format!("{message}; {FILTER_EXAMPLE}"))
            }
            failure => failure,
        }
    }

    fn chains(&self) -> Result<Vec<(String, List)>, Failure> {
        let mut chains = self.prefer.clone();
        for (column, path) in &self.prefer_file {
            let pairs = read_pairs(path.as_ref())?;
            // The empty chain keeps the column in the query if the file has no pairs.
            chains.extend(pairs.into_iter().chain([vec![]]).map(|pair| (column.clone(), pair)));
        }
        Ok(chains)
    }

    /// The same flags, with `--min` for some columns if they name none to compare rows by.
    #[must_use]
    pub fn or_minimizing(mut self, columns: Vec<String>) -> Self {
        self.min.extend(self.is_empty().then_some(columns));
        self
    }

    /// The files of preferences that the flags name.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.prefer_file.iter().map(|(_, path)| Path::new(path))
    }

    /// Whether the flags name no column to compare rows by.
    pub fn is_empty(&self) -> bool {
        let has_no_target = self.near.is_empty() && self.reverse.is_empty();
        self.min.is_empty() && self.max.is_empty() && has_no_target && !self.has_preferences()
    }

    /// Whether the flags name groups, categories or filters.
    pub fn needs_text(&self) -> bool {
        !self.by.is_empty() || !self.filters.is_empty() || self.has_preferences()
    }

    fn has_preferences(&self) -> bool {
        !(self.prefer.is_empty() && self.prefer_file.is_empty())
    }
}

fn filter(text: &str) -> Result<Filter, String> {
    text.parse().map_err(|error| format!("{error}; {FILTER_EXAMPLE}"))
}

pub(crate) fn assignment(text: &str) -> Result<(String, String), String> {
    let (column, value) = text.split_once('=').ok_or("start with the column's name and =")?;
    Ok((column.trim().to_owned(), value.to_owned()))
}

/// Parses a list such as `a=1,b=2`.
pub(crate) fn settings<T>(
    text: &str,
    parse: impl Fn(&str) -> Result<T, String>,
) -> Result<Vec<(String, T)>, String> {
    let setting = |item: &String| {
        // A name may hold the sign, but no such value does.
        let (column, value) = item.rsplit_once('=').ok_or("start with the column's name and =")?;
        Ok((column.trim().to_owned(), parse(value)?))
    };
    split_list(text).map_err(|fault| fault.to_string())?.iter().map(setting).collect()
}

/// Parses a point such as `price=9000,km=60000`.
///
/// # Errors
/// The message says what is wrong with the text.
pub fn targets(text: &str) -> Result<Vec<(String, Target)>, String> {
    settings(text, |value| {
        value
            .parse()
            .map_err(|_| format!("{} must be a finite number or an ISO 8601 date", quoted(value)))
    })
}

fn chain(text: &str) -> Result<(String, List), String> {
    let (column, values) = assignment(text)?;
    let values = split_list(&values).map_err(|fault| fault.to_string())?;
    if values.iter().any(String::is_empty) {
        return Err("a value is blank; blanks are missing values, so use --missing worst".into());
    }
    Ok((column, values))
}
