//! Turns a column's cells into `f64`s that compare as the cells do, or refuses.

use super::cell::Cell;

#[derive(Clone, Copy, Debug)]
pub(super) struct Numbers {
    /// The query's target, or else the column's first value. It sets the column's kind, and dates
    /// and big integers are held as their distance from it.
    origin: Option<Cell>,
    purpose: Purpose,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Purpose {
    Order,
    RoundedDistance,
    ExactDistance,
}

impl Numbers {
    pub(super) fn new(target: Option<Cell>, is_reverse: bool) -> Self {
        let purpose = match target {
            None => Purpose::Order,
            Some(_) if is_reverse => Purpose::ExactDistance,
            Some(_) => Purpose::RoundedDistance,
        };
        Self { origin: target, purpose }
    }

    /// A missing cell gives `worst`.
    #[inline]
    pub(super) fn convert(&mut self, cell: Cell, worst: f64) -> Result<f64, &'static str> {
        match cell {
            Cell::Missing => return Ok(worst),
            Cell::Number(number)
                if number.is_infinite() && self.purpose == Purpose::ExactDistance =>
            {
                return Err(
                    "is infinite, and --reverse needs distances; blank it and use --missing skip",
                );
            }
            Cell::Number(number) if number.is_infinite() => return Ok(number),
            _ => {}
        }
        match (*self.origin.get_or_insert(cell), cell) {
            (Cell::Number(_), Cell::Number(number)) => Ok(number),
            (Cell::Number(_), Cell::BigInteger(integer)) => exactly(integer).ok_or(INEXACT),
            (Cell::BigInteger(origin), Cell::BigInteger(integer)) => {
                self.distance(integer, origin).ok_or(INEXACT)
            }
            (Cell::BigInteger(origin), Cell::Number(number)) => {
                let whole = Some(number as i128).filter(|&whole| exactly(whole) == Some(number));
                whole.and_then(|whole| self.distance(whole, origin)).ok_or(INEXACT)
            }
            (Cell::Date(origin), Cell::Date(date)) if self.purpose == Purpose::Order => {
                self.distance(spread(date), spread(origin)).ok_or(TOO_FINE)
            }
            (Cell::Date(origin), Cell::Date(date)) => self.distance(date, origin).ok_or(TOO_FINE),
            (Cell::Date(_), _) => Err("is a number in a column of dates; write it as a date"),
            _ => Err("is a date in a column of numbers; write it as a number"),
        }
    }

    fn distance(&self, value: i128, origin: i128) -> Option<f64> {
        let distance = value.checked_sub(origin)?;
        if self.purpose == Purpose::RoundedDistance {
            Some(distance as f64)
        } else {
            exactly(distance)
        }
    }
}

const TOO_FINE: &str = "is too far from the column's first date, or the query's, to compare \
    exactly; round the column to whole microseconds or, failing that, seconds";

const INEXACT: &str = "cannot be compared exactly with the column's first value, or the query's, \
    in 64 bits; round the column to fewer digits";

fn exactly(integer: i128) -> Option<f64> {
    Some(integer as f64).filter(|&float| float as i128 == integer && integer != i128::MAX)
}

/// Gives each microsecond 1,024 steps. That keeps the order, and lets `f64` hold whole
/// microseconds for 285 years, where plain nanoseconds would last two.
fn spread(nanoseconds: i128) -> i128 {
    nanoseconds.div_euclid(1000) * 1024 + nanoseconds.rem_euclid(1000)
}
