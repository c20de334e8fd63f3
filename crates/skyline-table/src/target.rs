//! A value that a query measures distances from.

use std::str::FromStr;

use skyline_text::{Cell, Field, Marked, Notation, Unreadable};

/// A value that distances are measured from. It parses from a finite number, an ISO 8601 date or a
/// duration.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Target(pub(crate) Marked);

impl Target {
    /// A plain number, as it would parse from its digits. `None` unless it is finite and under 10^15, from
    /// where on digits may say more than a float does.
    pub fn of_number(number: f64) -> Option<Self> {
        (number.abs() < 1e15).then_some(Self((Cell::Number(number), None)))
    }

    /// The target as the relation sees it. That is zero for a date or a big integer, since such
    /// columns are converted to their distance from the target.
    pub(crate) fn origin(self) -> f64 {
        if let (Cell::Number(number), _) = self.0 { number } else { 0.0 }
    }
}

impl FromStr for Target {
    type Err = Unreadable;

    fn from_str(text: &str) -> Result<Self, Unreadable> {
        match Cell::read(Field::Text(text.as_bytes()), &mut Notation::default())? {
            (Cell::Missing, _) => Err(Unreadable::NotAValue),
            (Cell::Number(number), _) if number.is_infinite() => Err(Unreadable::NotAValue),
            (cell, unit) => Ok(Self((cell.as_written(), unit))),
        }
    }
}
