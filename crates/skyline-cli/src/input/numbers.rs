//! Turns a column's cells into `f64`s that compare as the cells do, or refuses.

use super::cell::Cell;

/// Set by the column's first value. Dates and big integers are held as their distance from it.
#[derive(Clone, Copy, Debug, Default)]
pub(super) enum Numbers {
    #[default]
    Unseen,
    Plain,
    Integers(i128),
    Dates(i128),
}

impl Numbers {
    /// A missing cell gives `worst`.
    #[inline]
    pub(super) fn convert(&mut self, cell: Cell, worst: f64) -> Result<f64, &'static str> {
        match (*self, cell) {
            (Self::Plain, Cell::Number(number)) => Ok(number),
            (_, Cell::Missing) => Ok(worst),
            (_, Cell::Number(number)) if number.is_infinite() => Ok(number),
            (Self::Unseen, _) => {
                *self = match cell {
                    Cell::BigInteger(first) => Self::Integers(first),
                    Cell::Date(first) => Self::Dates(first),
                    _ => Self::Plain,
                };
                self.convert(cell, worst)
            }
            (Self::Plain, Cell::BigInteger(integer)) => distance(integer, 0),
            (Self::Integers(first), Cell::BigInteger(value)) => distance(value, first),
            (Self::Dates(first), Cell::Date(value)) => {
                distance(spread(value), spread(first)).map_err(|_| TOO_FINE)
            }
            (Self::Integers(first), Cell::Number(number)) if number as i128 as f64 == number => {
                distance(number as i128, first)
            }
            (Self::Integers(_), Cell::Number(_)) => Err(INEXACT),
            (Self::Dates(_), _) => Err("is a number in a column of dates; write it as a date"),
            (_, Cell::Date(_)) => Err("is a date in a column of numbers; write it as a number"),
        }
    }
}

const TOO_FINE: &str = "is too far from the column's first date to compare exactly; round the \
    column to whole microseconds, or to seconds if it spans centuries";

const INEXACT: &str = "cannot be compared exactly with the column's first value in 64 bits; round the column to fewer digits";

/// Gives each microsecond 1,024 steps. That keeps the order, and lets `f64` hold whole
/// microseconds for 285 years, where plain nanoseconds would last two.
fn spread(nanoseconds: i128) -> i128 {
    nanoseconds.div_euclid(1000) * 1024 + nanoseconds.rem_euclid(1000)
}

fn distance(value: i128, origin: i128) -> Result<f64, &'static str> {
    let exact = |distance: &i128| *distance as f64 as i128 == *distance && *distance != i128::MAX;
    value.checked_sub(origin).filter(exact).map(|distance| distance as f64).ok_or(INEXACT)
}
