//! The way out of each error, in terms of flags.

use std::fmt::Display;
use std::io::Write;

use skyline_io::{Error, Malformed, Notice, Unfit};
use skyline_table::{Error as TableError, Lookalike, Problem};
use skyline_text::{Unreadable, duration_at_least, quoted};

/// Writes a line to standard error. Control codes, which a file's name may hold, are escaped. Unlike
/// `eprintln!`, it does not panic if standard error is closed.
pub fn tell(message: impl Display) {
    let escape = |c: char| if c.is_control() { c.escape_debug().to_string() } else { c.into() };
    let line: String = message.to_string().chars().map(escape).collect();
    let _ = writeln!(std::io::stderr(), "{line}");
}

/// Writes a notice to standard error, with the flag that would help.
pub fn warn(notice: &Notice) {
    tell(format_args!("{notice}{}", help_with(notice)));
}

fn help_with(notice: &Notice) -> &'static str {
    match notice {
        Notice::InFile(_, notice) => help_with(notice),
        Notice::Replaced(..) => "; check --encoding",
        Notice::Runs(_) => ", but --by _run keeps them apart",
        Notice::UnprintedKey(_) => "; --format jsonl keeps them",
        _ => "",
    }
}

const QUOTING: &str = "as in --where \"op!='sold'\"";
const KEEP_OR_SKIP: &str =
    "leave such rows out with --doubtful skip, or take them as data with --doubtful keep";

/// The way past a line that is doubtful, and cannot be read as a row either.
fn way_past(lookalike: Lookalike) -> &'static str {
    match lookalike {
        Lookalike::Comment => {
            "name its mark, as in --comment '#', or leave such lines out with --doubtful skip"
        }
        Lookalike::Total => "leave such rows out with --doubtful skip",
    }
}

pub(crate) fn of_error(error: &Error) -> String {
    let way_out = match error {
        Error::InFile { path, cause, .. } => {
            return format!("{}, {}", path.display(), of_error(cause));
        }
        Error::Table(error) => return of_table_error(error),
        Error::Resume { path, why: Unfit::OtherQuery, .. } => {
            return format!(
                "cannot go on from {}: it is of another query or output; give the flags that it was \
                 made with. The checkpoint has not been changed; to start anew, name other files \
                 for it and for the output",
                path.display()
            );
        }
        Error::CheckpointOfSeveral => {
            return "--checkpoint follows one input; name only one, and no folder".into();
        }
        Error::Syntax { fault, .. } => match fault {
            Malformed::NotUtf8 { .. } => "name the file's encoding, as in --encoding windows-1252",
            Malformed::Zeros => {
                "give --encoding utf-16le or --encoding utf-16be, or save it as UTF-8"
            }
            Malformed::NoRow { lookalike, .. } => way_past(*lookalike),
            Malformed::Doubtful { .. } => KEEP_OR_SKIP,
            Malformed::Width { expected, found, .. } if found < expected => {
                "--bad-lines pad gives short rows blanks, and --bad-lines skip leaves stray lines out"
            }
            Malformed::Undecodable { .. } => "correct them, or check --encoding",
            Malformed::Width { expected, found, .. } if *found == expected + 1 => {
                "if the rows start with R's row names, give that column a name; --bad-lines skip \
                 leaves stray lines out"
            }
            Malformed::Width { .. }
            | Malformed::Json { .. }
            | Malformed::TextAfterQuote
            | Malformed::UnclosedQuote => "--bad-lines skip leaves stray lines out",
            _ => return error.to_string(),
        },
        Error::AbsentKey { .. } => {
            "correct the name or, if later objects have it, use --missing skip"
        }
        Error::SeveralSheets { .. } | Error::NoSuchSheet { .. } => "name one with --sheet",
        Error::Gap { .. } => {
            "put the file beside the log, as text, gzip or zstd, and run the watch again. Or add --skip-gap \
             for one run, which goes on with the next file from its first row. A checkpoint keeps its state either way"
        }
        Error::Unfollowable { .. } => "leave --follow out, or name one file of text",
        Error::CommaInJson => "leave --decimal out",
        Error::UnusableType { .. } => "cast it, or name another column",
        Error::ColumnOfOutput { .. } | Error::ColumnTwice { .. } => {
            "rename it, or use --format csv"
        }
        Error::OtherType { .. } => "cast it, or use --format csv",
        _ => return error.to_string(),
    };
    format!("{error}; {way_out}")
}

fn of_table_error(error: &TableError) -> String {
    match error {
        TableError::NoCriteria => {
            format!("{error}; name at least one with --min, --max, --prefer, --near or --reverse")
        }
        TableError::Conflict { column, .. } => format!(
            "the flags disagree on what is better in column {}; name it only once",
            quoted(column)
        ),
        TableError::NoSuchColumn { columns, .. } if columns.first().is_some_and(|it| it.starts_with("{\"")) => {
            format!("{error}; JSON Lines must start with an object, so leave out the text above, as `grep '^{{'` does")
        }
        TableError::NoSuchColumn { name, columns, .. }
            if (name.parse::<u32>().is_ok() && columns.first().is_none_or(|it| it != "a1" && it != "1"))
                || columns.first().is_some_and(|it| it.starts_with('#')) =>
        {
            format!("{error}; for a file with no header, --no-header calls the columns 1, 2 and so on")
        }
        TableError::NoSuchColumn { name, columns, .. }
if let Some(whole) = columns.iter().find(|it| it.contains(',') && it.split(',').any(|part| part.trim() == name)) =>
{
format!("{error}; put a name that holds a comma in double quotes, as in --min '{}'", quoted(whole))
}
TableError::Doubtful(_) => format!("{error}; {KEEP_OR_SKIP}"),
TableError::FilterOfColumns { .. } => format!("{error}, {QUOTING}"),
TableError::ChoiceInReverse => format!("{error}; use --near to compare rows by their distance from a point"),
        TableError::NoSuchRow { .. } => {
            format!("{error}; check --why, and whether the row has left the window or been filtered out or skipped")
        }
        TableError::NoReference { .. } => format!("{error}, or leave --reference out"),
        TableError::InfiniteVolume { .. } => format!("{error} with --where"),
        TableError::Select(cause) if cause.is_past_the_limit() => format!("{error}, or estimate the final volume with --samples 100000"),
 TableError::WorstInReverse => format!("{error}; use --missing skip"),
        TableError::PerGroupWithoutCount => {
            "--per-group needs --by and a --window that counts rows, as in --by route --window 100; \
             a window of time is the same for every group".into()
        }
        TableError::NoTime => {
            "a --window that measures time needs --time, to name the column with each row's time"
                .into()
        }
        TableError::Field(field) => match way_out_of(&field.problem) {
            Some(way_out) => format!("{error}; {way_out}"),
            None => error.to_string(),
        },
        _ => error.to_string(),
    }
}

fn way_out_of(problem: &Problem) -> Option<String> {
    let way_out = match problem {
        Problem::MissingValue { has_worst: true, .. } => "use --missing skip or --missing worst",
        Problem::MissingKey => {
            "fill it in, or use --missing skip; a real key needs quotes, and must not be in --na"
        }
        Problem::MissingValue { .. } | Problem::MissingTime => "fill it in, or use --missing skip",
        Problem::UnlikeFilter { .. } => {
            "correct one of them, or quote that value to compare text, as in --where \"code='7'\""
        }
        Problem::CaseInFilter | Problem::ListInFilter | Problem::MissingInFilter => {
            return Some(format!("or quote the value to mean this very text, {QUOTING}"));
        }
        Problem::InDoubtful(lookalike) => way_past(*lookalike),
        Problem::Stray => "use --late drop or, if no checkpoint has read it, correct it",
        Problem::Unreadable(Unreadable::AmbiguousNumber) => {
            "say which mark is decimal, with --decimal point or --decimal comma"
        }
        Problem::Unreadable(Unreadable::AmbiguousDate) => {
            "say which with --date-order dmy or --date-order mdy"
        }
        Problem::DateOrSeconds => "write it like 2024-03-01, or give --time-unit s",
        Problem::Unreadable(Unreadable::OtherMark) => "correct it, or check --decimal",
        Problem::Unreadable(Unreadable::OtherDateOrder) => "correct it, or check --date-order",
        Problem::Unreadable(Unreadable::NotAValue) => {
            "correct it, or use --prefer if the column holds categories, or --na if it marks a missing value"
        }
        Problem::UnknownCategory { .. } => "correct it, or add it with --prefer",
        Problem::Infinite => "blank it and use --missing skip",
        Problem::Unreadable(Unreadable::TooLargeForSeconds) => {
            "say what it counts with --time-unit"
        }
        Problem::OffTheClock => "correct it, or check --time-unit",
        Problem::WindowPastTheClock => "use a shorter --window",
        Problem::Late { within_lateness: true, .. } => {
            "the run that ended before it has let later rows go, so start anew, or use --late drop"
        }
        Problem::Late { by, .. } => {
            let lateness = duration_at_least(*by);
            return Some(format!(
                "sort the input, allow for it with --lateness {lateness} or more, or use --late drop"
            ));
        }
        Problem::BehindClock { by, .. } => {
            let lateness = duration_at_least(*by);
            return Some(format!(
                "allow for it with --lateness {lateness} or more, or use --late drop"
            ));
        }
        _ => return None,
    };
    Some(way_out.into())
}
