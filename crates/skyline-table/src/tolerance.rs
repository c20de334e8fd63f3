//! How large a difference in a column must be to count.

use std::fmt;
use std::str::FromStr;

use skyline_text::{Cell, SECONDS, exact_duration, quoted};

use crate::numbers::Numbers;
use crate::problem::Problem;
use crate::target::Target;

/// How large a difference in a column must be to count. It parses from a number in the
/// column's own units, a percentage of the value such as `5%`, or for dates and durations a
/// duration such as `1h`. None may be negative, and only a slack may be 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tolerance(Size);

#[derive(Clone, Copy, Debug, PartialEq)]
enum Size {
    Units(f64),
    Percent(f64),
    Seconds(f64),
}

/// The error for text that is not a valid [`Tolerance`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{} must be a positive number such as 0.01, a percentage such as 5%, or for dates and durations a duration such as 1h", quoted(.0))]
pub struct ToleranceError(String);

impl FromStr for Tolerance {
    type Err = ToleranceError;

    fn from_str(text: &str) -> Result<Self, ToleranceError> {
        Ok(Self(match text.parse().map(|Target(size)| size) {
            Ok((Cell::Number(0.0), _)) => Size::Units(0.0),
            Ok((Cell::Number(size), Some('%'))) if size / 100.0 > 0.0 => Size::Percent(size),
            Ok((Cell::Number(size), Some(SECONDS))) if size > 0.0 => Size::Seconds(size),
            Ok((Cell::Number(size), _)) if size.is_normal() && size > 0.0 => Size::Units(size),
            Ok((Cell::BigInteger(size), _)) if size > 0 => Size::Units(size as f64),
            _ => return Err(ToleranceError(text.into())),
        }))
    }
}

impl fmt::Display for Tolerance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Size::Units(size) => write!(f, "{size}"),
            Size::Percent(size) => write!(f, "{size}%"),
            Size::Seconds(length) => f.write_str(&exact_duration((length * 1e9).round() as u64)),
        }
    }
}

/// A column's value as slacks apply to it. A percentage needs it measured from zero.
pub(crate) fn under_slacks(
    slacks: &[(usize, Tolerance)],
    numbers: &[Numbers],
    column: usize,
    value: f64,
) -> f64 {
    let is_relative = slacks.iter().any(|&(own, slack)| own == column && slack.is_percentage());
    numbers[column].as_printed(if is_relative { numbers[column].absolute(value) } else { value })
}

impl Tolerance {
    pub(crate) const ZERO: Self = Self(Size::Units(0.0));

    pub(crate) fn is_zero(self) -> bool {
        self == Self::ZERO
    }

    /// The tolerance as a slack on the values that `numbers` converts. The error says what the column holds,
    /// and what its slack must be.
    pub(crate) fn as_slack(
        self,
        numbers: &Numbers,
    ) -> Result<skyline_select::Tolerance, (&'static str, &'static str)> {
        use skyline_select::Tolerance::{Absolute, Exact, Relative};
        let holds_durations = numbers.unit == Some(SECONDS);
        match self.0 {
            _ if self.is_zero() => Ok(Exact),
            Size::Seconds(length) if numbers.holds_dates() => {
                Ok(Absolute(numbers.span_of_dates(length)))
            }
            _ if numbers.holds_dates() => Err(("dates", "a duration, such as 1h")),
            Size::Percent(size) => Ok(Relative(size / 100.0)),
            Size::Units(_) if holds_durations => {
                Err(("durations", "a duration, such as 90s, or a percentage"))
            }
            Size::Seconds(_)
                if !holds_durations && (numbers.has_bare || numbers.unit.is_some()) =>
            {
                Err(("numbers", "a number in the column's own units, or a percentage"))
            }
            Size::Units(size) | Size::Seconds(size) => Ok(Absolute(size)),
        }
    }

    pub(crate) fn is_percentage(self) -> bool {
        matches!(self.0, Size::Percent(_))
    }

    /// The tolerance as `skyline_select` takes it, in the units of [`Numbers::absolute`].
    pub(crate) fn for_boxes(self, holds_dates: bool) -> skyline_select::Tolerance {
        match self.0 {
            Size::Units(size) => skyline_select::Tolerance::Absolute(size),
            Size::Percent(size) => skyline_select::Tolerance::Relative(size / 100.0),
            Size::Seconds(length) if holds_dates => {
                skyline_select::Tolerance::Absolute((length * 1e9).round() / 1000.0)
            }
            Size::Seconds(length) => skyline_select::Tolerance::Absolute(length),
        }
    }

    /// Checks that the tolerance can be applied to a value that `numbers` has converted.
    pub(crate) fn check(self, value: f64, numbers: &Numbers, worst: f64) -> Result<(), Problem> {
        match (self.0, numbers.holds_dates()) {
            _ if value == worst => Ok(()),
            (Size::Seconds(_), false) if value.is_finite() && numbers.unit != Some(SECONDS) => {
                Err(Problem::ToleranceIsDuration)
            }
            (Size::Units(_) | Size::Percent(_), true) => Err(Problem::ToleranceIsNumber),
            (Size::Units(_), _) if numbers.unit == Some(SECONDS) => Err(Problem::ToleranceIsNumber),
            (Size::Percent(_), _) if numbers.absolute(value) <= 0.0 => Err(Problem::NotPositive),
            _ => Ok(()),
        }
    }
}
