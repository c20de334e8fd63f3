//! What can be wrong with one field.

use skyline_text::{Unreadable, quoted};

use crate::doubt::Lookalike;
use crate::place::Place;

/// Why a field was refused. It displays as words that follow the field's value.
///
/// Where the remedy is a setting, the message leaves the remedy out, and each front end adds it in
/// terms of its own flags or arguments.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant is explained by its message")]
pub enum Problem {
    #[error(transparent)]
    Unreadable(#[from] Unreadable),
    /// `has_worst` is false in a reverse skyline, where no value is the worst.
    #[error("is a missing value")]
    MissingValue { has_worst: bool },
    #[error("is a missing time")]
    MissingTime,
    #[error("is a missing key")]
    MissingKey,
    #[error("is not {kind}, as the value of its filter is")]
    UnlikeFilter { kind: &'static str },
    #[error(
        "is in a table with decimal commas, so the point in its filter's value is in doubt; write that like 1500 or 1.5"
    )]
    PointInFilter,

    #[error("differs only in case from its filter's value; spell that value the same way")]
    CaseInFilter,
    #[error(
        "is one item of its filter's value; write a list after `in` or `not in`, with commas between its items"
    )]
    ListInFilter,
    #[error(
        "is a missing value, but is not spelled as its filter's value is; leave that value blank to match blanks and nulls"
    )]
    MissingInFilter,
    #[error("could be a date or seconds")]
    DateOrSeconds,
    #[error("is not in the currency or unit of the values before it; convert the column to one")]
    OtherUnit,
    #[error(
        "mixes percentages and bare numbers in one column or its query; write them all one way"
    )]
    MixedPercentages,

    #[error("is not among the column's preferences (the nearest is {})", quoted(&**nearest))]
    UnknownCategory { nearest: Box<str> },
    #[error("is a number in a column of dates; write it as a date")]
    NumberAmongDates,
    #[error("is a date in a column of numbers; write it as a number")]
    DateAmongNumbers,
    #[error("is a number, but the times before it are dates; write it as a date")]
    TimeIsNumber,
    #[error("is a date, but the times before it are numbers; write it as a number")]
    TimeIsDate,

    #[error(
        "cannot be compared exactly with the column's first value (0 in a cluster), or the \
         query's, in 64 bits; round the column to fewer digits, or write floats with a point or an exponent"
    )]
    Inexact,
    #[error(
        "is too far from the column's first date (1970 in a cluster), or the query's, to compare \
         exactly; round the column to whole microseconds or, failing that, seconds"
    )]
    DateTooFine,
    #[error("is infinite, and a reverse skyline needs distances")]
    Infinite,

    #[error("is outside the clock's range, the years 1678 to 2262")]
    OffTheClock,
    #[error("plus the window is past the clock's end in 2262")]
    WindowPastTheClock,
    #[error("is not after the row's time; correct it, or blank it for no expiry")]
    ExpiryTooEarly,
    /// The row is late `by` this many nanoseconds. `behind` is the place of the latest row so far,
    /// or `None` if that row was in an earlier table. `within_lateness` means that the lateness
    /// would have allowed the row, had an earlier run not ended and released its held rows.
    #[error("is earlier than {}", latest_time(*behind))]
    Late { by: u64, behind: Option<Place>, within_lateness: bool },

    #[error(
        "is not positive, so a percentage of it is no tolerance; give the tolerance as a plain number"
    )]
    NotPositive,
    #[error("is a date or a duration, so its tolerance must be a duration, such as 1h")]
    ToleranceIsNumber,
    #[error("is a number, so its tolerance must be one too, in the column's own units")]
    ToleranceIsDuration,

    #[error(
        "mixes durations and bare numbers in one column or its query; give each a unit, as in 90s"
    )]
    MixedDurations,
    #[error("looks like the rule under the header of a Markdown table; delete that line")]
    MarkdownRule,
    /// The row is late `by` this many nanoseconds, behind a time to which the clock was
    /// [advanced](crate::Intake::advance).
    #[error("is earlier than the time that the clock has reached")]
    BehindClock { by: u64 },
    #[error("lies more than 30 days, and more than a window, after the rows beside it")]
    Stray,
    #[error("is in what looks like {0}")]
    InDoubtful(Lookalike),
}

fn latest_time(place: Option<Place>) -> String {
    place
        .map_or("the last time in the inputs before".into(), |place| format!("the time on {place}"))
}

impl Problem {
    /// Whether this problem makes a record *bad*, which `skip_bad_lines` can skip. Other
    /// problems have a rule of their own, such as that for missing values, or concern the whole
    /// column.
    pub(crate) fn is_bad(&self) -> bool {
        use skyline_text::Unreadable::{NotATime, NotAValue, TooLarge, UnknownSuffix};
        matches!(
            self,
            Self::Unreadable(NotAValue | NotATime | UnknownSuffix | TooLarge)
                | Self::UnknownCategory { .. }
                | Self::UnlikeFilter { .. }
                | Self::NumberAmongDates
                | Self::DateAmongNumbers
                | Self::TimeIsNumber
                | Self::TimeIsDate
                | Self::OffTheClock
                | Self::ExpiryTooEarly
        )
    }

    /// Whether the problem is a time that lies beyond what the clock can reach.
    pub(crate) fn is_past_the_clock(&self) -> bool {
        matches!(
            self,
            Self::OffTheClock
                | Self::WindowPastTheClock
                | Self::Unreadable(Unreadable::TooLargeForSeconds)
        )
    }

    /// Whether the problem is an ambiguity that a value further on in the table could settle.
    pub fn is_ambiguity(&self) -> bool {
        matches!(self, Self::Unreadable(Unreadable::AmbiguousNumber | Unreadable::AmbiguousDate))
    }
}
