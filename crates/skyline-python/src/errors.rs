//! Errors as Python exceptions, with the remedy worded in terms of keyword arguments.

use std::fmt::Display;

use pyo3::prelude::*;
use skyline_table::{Error, FieldError, Place, Problem};
use skyline_text::{Unreadable, duration_at_least, quoted};

pyo3::import_exception!(skyline._errors, QueryError);
pyo3::import_exception!(skyline._errors, DataError);

pub(crate) fn bad_argument(name: &str, problem: impl Display) -> PyErr {
    QueryError::new_err(format!("{name}=: {problem}"))
}

pub(crate) fn raise(error: Error) -> PyErr {
    let way_out = match &error {
        Error::Field(field) => return of_field(field),
        Error::Select(cause) if cause.is_past_the_limit() => {
            return DataError::new_err(format!(
                "{error}. The whole volume can still be estimated, by hypervolume(samples=100_000)"
            ));
        }
        Error::InfiniteVolume { .. }
        | Error::NoTargets { .. }
        | Error::UnlikeTables { .. }
        | Error::UnlikeSides { .. }
        | Error::Select(_)
        | Error::Records(_) => {
            return DataError::new_err(error.to_string());
        }
        Error::NoRowThere => {
            return DataError::new_err(
                "that row is not live: it has left the window, or been replaced, filtered out or skipped, or it is \
                 a trial that is unfinished or infeasible",
            );
        }
        Error::TwoColumns { name, .. } => {
            return QueryError::new_err(format!(
                "two columns are both called {}; rename one",
                quoted(name)
            ));
        }
        Error::NoCriteria => "; name at least one with min=, max=, prefer=, near= or reverse=",
        Error::WorstInReverse => "; use missing=\"skip\"",
        Error::ChoiceInReverse => "; use near= to compare rows by their distance from a point",
        Error::FilterOfColumns { .. } => ", as in where=\"op!='sold'\"",
        Error::NoTime => "; name it with time=",
        Error::PerGroupWithoutCount => "; give by=, and a whole number as window=",
        Error::NoReference { .. } => ", or leave reference= out",
        _ => "",
    };
    QueryError::new_err(format!("{error}{way_out}"))
}

fn of_field(FieldError { place, column, value, problem, .. }: &FieldError) -> PyErr {
    let (Place::Row(number) | Place::Line(number)) = place;
    let what = match problem {
        // A null has no text to show.
        Problem::MissingValue { .. } | Problem::MissingTime | Problem::MissingKey => {
            format!("the field {problem}")
        }
        Problem::Late { by, .. } | Problem::BehindClock { by, .. } => format!(
            "{} is earlier than a time before it; sort the rows, allow for it with lateness=\"{}\" or more, or use late=\"drop\"",
            quoted(value),
            duration_at_least(*by)
        ),
        Problem::Inexact | Problem::DateTooFine => format!(
            "{} is too far from the column's first value, or the query's, to compare exactly; round the column",
            quoted(value)
        ),
        _ => format!("{} {problem}", quoted(value)),
    };
    let way_out = match problem {
        Problem::MissingValue { has_worst: true, .. } => {
            "; use missing=\"skip\" or missing=\"worst\""
        }
        Problem::MissingValue { .. } | Problem::MissingTime | Problem::MissingKey => {
            "; fill it in, or use missing=\"skip\""
        }
        Problem::CaseInFilter | Problem::ListInFilter | Problem::MissingInFilter => {
            "; or quote the value to mean this very text, as in where=\"op!='sold'\""
        }
        Problem::Stray => "; correct it, sort the rows, or use late=\"drop\"",
        Problem::Unreadable(Unreadable::AmbiguousNumber)
        | Problem::Unreadable(Unreadable::OtherMark) => "; convert the column to numbers",
        Problem::Unreadable(Unreadable::AmbiguousDate)
        | Problem::Unreadable(Unreadable::OtherDateOrder) => "; convert the column to dates",
        Problem::UnlikeFilter { .. } => {
            "; correct one of them, or quote that value in where= to compare text"
        }
        Problem::Unreadable(Unreadable::NotAValue) => {
            "; correct it, or use prefer= if the column holds categories"
        }
        Problem::Unreadable(Unreadable::UnknownSuffix) => {
            ", or use prefer= if the column holds categories"
        }
        Problem::UnknownCategory { .. } => "; correct it, or add it with prefer=",
        Problem::Infinite => "; make it NaN, and use missing=\"skip\"",
        Problem::DateOrSeconds
        | Problem::Unreadable(Unreadable::TooLargeForSeconds)
        | Problem::OffTheClock => "; say what it counts with time_unit=",
        Problem::WindowPastTheClock => "; use a shorter window=",
        _ => "",
    };
    let row = number - 1;
    DataError::new_err((
        format!("row {row}, column {}: {what}{way_out}", quoted(column)),
        row,
        column.clone(),
    ))
}
