//! Turns a column's cells into `f64`s that compare as the cells do, or refuses.

use skyline_text::{Cell, Marked, Notation, SECONDS};

use crate::column::{Column, exact_float};
use crate::problem::Problem;
use crate::target::Target;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Numbers {
    /// The query's target, or else the column's first value. The origin sets the column's kind, and
    /// dates and big integers are held as their distance from it.
    pub(crate) origin: Option<Cell>,
    pub(crate) purpose: Purpose,
    /// The currency or percent sign of the column's values, or [`SECONDS`].
    pub(crate) unit: Option<char>,
    /// Whether the column has had a *bare* number: one with no unit, other than zero.
    pub(crate) has_bare: bool,
    /// Whether the column has had floats of fewer than 64 bits. A checkpoint does not keep this.
    pub(crate) has_short_floats: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Purpose {
    Order,
    RoundedDistance,
    ExactDistance,
    /// As `Order`, but with zero as the origin. It becomes `Order` at the first value, which shows
    /// whether that zero is a date or a number.
    OrderFromZero,
}

/// What the values of a compared column stand for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scale {
    /// Numbers, which may have had this currency or percent sign. Categories are their ranks.
    Numbers(Option<char>),
    /// Durations, in seconds.
    Durations,
    /// Integers of many digits, less this origin.
    Integers(i128),
    /// Dates, less an origin, in steps since 1970.
    Dates {
        /// The origin, in steps.
        origin: i128,
        /// How many steps make a millisecond.
        steps_per_millisecond: u32,
    },
}

impl Numbers {
    pub(crate) fn new(target: Option<Target>, is_reverse: bool) -> Self {
        let target = target.map(|target| target.0);
        let purpose = match target {
            None => Purpose::Order,
            Some(_) if is_reverse => Purpose::ExactDistance,
            Some(_) => Purpose::RoundedDistance,
        };
        let (origin, unit) = (target.map(|target| target.0), target.and_then(|target| target.1));
        let has_bare = unit.is_none() && origin.is_some_and(|origin| origin != Cell::Number(0.0));
        Self { origin, purpose, unit, has_bare, has_short_floats: false }
    }

    pub(crate) fn measure_from_zero(&mut self) {
        if self.purpose == Purpose::Order {
            self.purpose = Purpose::OrderFromZero;
        }
    }

    /// Whether a column that starts with `first` and goes on with `later` can be measured from zero,
    /// but not from `first`. The earliest cell that tells the two apart decides.
    pub(crate) fn needs_zero_origin(
        self,
        first: Marked,
        later: impl Iterator<Item = Marked>,
    ) -> bool {
        let (mut from_first, mut from_zero) = (self, self);
        from_zero.measure_from_zero();
        let mut fits = [first].into_iter().chain(later).map(|cell| {
            (from_first.convert(cell, 0.0).is_ok(), from_zero.convert(cell, 0.0).is_ok())
        });
        fits.find(|fits| fits.0 != fits.1).is_some_and(|fits| fits.1)
    }

    /// The column's kind, unit and scale, as far as they are known. All shards must agree on them.
    pub(crate) fn conventions(&self) -> [(&'static str, Option<String>); 3] {
        let kind = |origin| if matches!(origin, Cell::Date(_)) { "dates" } else { "numbers" };
        let scale = match self.unit {
            Some('%') => Some("percent"),
            Some(SECONDS) => Some("durations"),
            _ => self.has_bare.then_some("bare"),
        };
        [
            ("kind", self.origin.map(|origin| kind(origin).into())),
            ("unit", self.unit.map(String::from)),
            ("scale", scale.map(String::from)),
        ]
    }

    /// Whether `convert` would return any float but NaN unchanged, and learn nothing from it.
    pub(crate) fn is_plain(&self) -> bool {
        let is_bare = self.has_bare && self.unit.is_none();
        matches!(self.origin, Some(Cell::Number(_)))
            && is_bare
            && self.purpose != Purpose::ExactDistance
    }

    /// Converts the fields of some rows in bulk, where `convert` would learn nothing from them. Any
    /// other field gives NaN, and so may any field of an unusual column.
    #[inline(always)]
    pub(crate) fn read(&self, column: &Column, rows: &[u32], notation: &Notation, out: &mut [f64]) {
        match self.origin {
            _ if self.is_plain() => column.read_numbers(rows, notation, out),
            Some(Cell::Date(origin))
                if self.purpose == Purpose::Order && origin.unsigned_abs() < 1000 << 62 =>
            {
                let (start, start_rest) =
                    (origin.div_euclid(1000) as i64, origin.rem_euclid(1000) as i64);
                column.read_dates(rows, out, move |micros, rest| {
                    let (whole, rest) = (micros.wrapping_sub(start), rest - start_rest);
                    let limit = if rest == 0 { 1 << 53 } else { (1 << 43) - 1 };
                    let steps = exact_float(whole) * 1024.0 + f64::from(rest as i32);
                    if whole.unsigned_abs() < limit { steps } else { f64::NAN }
                });
            }
            _ => out.fill(f64::NAN),
        }
    }

    /// Takes over values that `other` has converted, in another table with its own origin.
    pub(crate) fn rebase<'a>(
        &mut self,
        other: &Self,
        values: impl Iterator<Item = &'a mut f64>,
    ) -> Result<(), Problem> {
        let Some(origin) = other.origin else { return Ok(()) };
        let Some(own) = self.origin else {
            *self = *other;
            return Ok(());
        };
        self.learn_unit(other.unit, other.has_bare)?;
        self.has_short_floats |= other.has_short_floats;
        if own == origin || matches!((own, origin), (Cell::Number(_), Cell::Number(_))) {
            return Ok(());
        }
        for value in values.filter(|value| value.is_finite()) {
            *value = self.offset_of(match origin {
                Cell::Date(origin) => Cell::Date(unspread(spread(origin) + *value as i128)),
                Cell::BigInteger(origin) => Cell::BigInteger(origin + *value as i128),
                _ => Cell::Number(*value),
            })?;
        }
        Ok(())
    }

    /// Converts a cell to an `f64`, and learns the column's origin and unit from it. A missing cell
    /// gives `worst`.
    #[inline]
    pub(crate) fn convert(&mut self, (cell, unit): Marked, worst: f64) -> Result<f64, Problem> {
        let cell = match cell {
            Cell::Missing => return Ok(worst),
            Cell::Number(number)
                if number.is_infinite() && self.purpose == Purpose::ExactDistance =>
            {
                return Err(Problem::Infinite);
            }
            Cell::Number(number) if number.is_infinite() => return Ok(number),
            Cell::LargeFloat(integer) if !matches!(self.origin, Some(Cell::BigInteger(_))) => {
                Cell::Number(integer as f64)
            }
            other => other.as_written(),
        };
        self.learn_unit(unit, unit.is_none() && cell != Cell::Number(0.0))?;
        self.offset_of(cell)
    }

    #[inline]
    fn learn_unit(&mut self, unit: Option<char>, is_bare: bool) -> Result<(), Problem> {
        let (own, has_bare) = (self.unit.or(unit), self.has_bare | is_bare);
        if unit.is_some() && unit != own {
            return Err(Problem::OtherUnit);
        }
        beside_bare_numbers(own).filter(|_| has_bare).map_or(Ok(()), Err)?;
        (self.unit, self.has_bare) = (own, has_bare);
        Ok(())
    }

    #[inline]
    fn offset_of(&mut self, cell: Cell) -> Result<f64, Problem> {
        if self.purpose == Purpose::OrderFromZero {
            let zero =
                if matches!(cell, Cell::Date(_)) { Cell::Date(0) } else { Cell::Number(0.0) };
            (self.origin, self.purpose) = (Some(zero), Purpose::Order);
        }
        match (*self.origin.get_or_insert(cell), cell) {
            (Cell::Number(_), Cell::Number(number)) => Ok(number),
            (Cell::Number(_), Cell::BigInteger(integer)) => {
                exactly(integer).ok_or(Problem::Inexact)
            }
            (Cell::BigInteger(origin), Cell::BigInteger(integer)) => {
                self.distance(integer, origin).ok_or(Problem::Inexact)
            }
            (Cell::BigInteger(origin), Cell::Number(number)) => {
                let whole = Some(number as i128).filter(|&whole| exactly(whole) == Some(number));
                whole.and_then(|whole| self.distance(whole, origin)).ok_or(Problem::Inexact)
            }
            (Cell::Date(origin), Cell::Date(date)) if self.purpose == Purpose::Order => {
                self.distance(spread(date), spread(origin)).ok_or(Problem::DateTooFine)
            }
            (Cell::Date(origin), Cell::Date(date)) => {
                self.distance(date, origin).ok_or(Problem::DateTooFine)
            }
            (Cell::Date(_), _) => Err(Problem::NumberAmongDates),
            _ => Err(Problem::DateAmongNumbers),
        }
    }

    pub(crate) fn scale(&self) -> Scale {
        match self.origin {
            Some(Cell::BigInteger(origin)) => Scale::Integers(origin),
            Some(Cell::Date(origin)) => {
                let origin = if self.purpose == Purpose::Order { spread(origin) } else { origin };
                Scale::Dates { origin, steps_per_millisecond: self.span_of_dates(0.001) as u32 }
            }
            _ if self.unit == Some(SECONDS) => Scale::Durations,
            _ => Scale::Numbers(self.unit),
        }
    }

    pub(crate) fn holds_dates(&self) -> bool {
        matches!(self.origin, Some(Cell::Date(_)))
    }

    /// A converted value as the digits that it prints as. The 32-bit float 0.9 is less than the 64-bit one, but
    /// whoever sets a slack or compares two tables means them to be equal.
    pub(crate) fn as_printed(&self, value: f64) -> f64 {
        let short =
            Some(value as f32).filter(|&short| self.has_short_floats && f64::from(short) == value);
        short.and_then(|short| short.to_string().parse().ok()).unwrap_or(value)
    }

    /// The difference between the converted values of two dates that lie this many seconds apart.
    pub(crate) fn span_of_dates(&self, seconds: f64) -> f64 {
        let nanoseconds = (seconds * 1e9).round() as i64 as i128;
        (if self.purpose == Purpose::Order { spread(nanoseconds) } else { nanoseconds }) as f64
    }

    /// A converted value as measured from zero, or from the query's target, instead of from the
    /// column's first value. The result may be rounded. Dates are in microseconds.
    pub(crate) fn absolute(&self, value: f64) -> f64 {
        match (self.origin, self.purpose) {
            _ if value.is_infinite() => value,
            (Some(Cell::BigInteger(origin)), Purpose::Order) => {
                origin.saturating_add(value as i128) as f64
            }
            (Some(Cell::Date(origin)), Purpose::Order) => {
                (spread(origin) + value as i128) as f64 / 1024.0
            }
            (Some(Cell::Date(_)), _) => value / 1000.0,
            _ => value,
        }
    }

    /// A converted value as text with all its digits, in the column's own terms. In a column of big
    /// integers or of durations, `round` first makes it whole, or a whole number of nanoseconds.
    pub(crate) fn spell(&self, value: f64, round: fn(f64) -> f64) -> String {
        let digits = match self.origin {
            Some(Cell::BigInteger(origin)) => {
                origin.saturating_add(round(value) as i128).to_string()
            }
            // From a million seconds on, a float cannot be trusted with nine decimal places.
            _ if self.unit == Some(SECONDS) && value.abs() >= 1e6 => format!("{}s", round(value)),
            _ if self.unit == Some(SECONDS) => {
                // Float noise must not be rounded up to a whole nanosecond.
                format!("{}s", round((value * 1e11).round() / 100.0) / 1e9)
            }
            _ => format!("{value:?}"),
        };
        digits + if self.unit == Some('%') { "%" } else { "" }
    }

    /// A short label for a value, in the column's own terms.
    pub(crate) fn label(&self, value: f64) -> String {
        let date = |time: i128| {
            jiff::Timestamp::from_nanosecond(time)
                .map(|time| time.strftime("%Y-%m-%d %H:%M").to_string())
        };
        match self.origin {
            Some(Cell::BigInteger(origin)) => origin.saturating_add(value as i128).to_string(),
            Some(Cell::Date(origin)) if self.purpose == Purpose::Order => {
                date(origin + (value / 1.024) as i128).unwrap_or_default()
            }
            Some(Cell::Date(origin)) => date(origin + value as i128).unwrap_or_default(),
            _ => {
                // Twelve digits hide the rounding in a multiple of 0.1.
                rounded(value, 12) + &self.unit.map(String::from).unwrap_or_default()
            }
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

/// The problem, if any, with mixing bare numbers and this unit in one column. A bare number can be
/// assumed to be in the column's currency, but not to be in percent or in seconds.
pub(crate) fn beside_bare_numbers(unit: Option<char>) -> Option<Problem> {
    match unit? {
        '%' => Some(Problem::MixedPercentages),
        SECONDS => Some(Problem::MixedDurations),
        _ => None,
    }
}

fn exactly(integer: i128) -> Option<f64> {
    Some(integer as f64).filter(|&float| float as i128 == integer && integer != i128::MAX)
}

/// Rescales nanoseconds so that each microsecond has 1,024 steps. That keeps the order, and lets
/// `f64` hold whole microseconds exactly over 285 years, where plain nanoseconds would last two
/// years.
fn spread(nanoseconds: i128) -> i128 {
    nanoseconds.div_euclid(1000) * 1024 + nanoseconds.rem_euclid(1000)
}

fn unspread(steps: i128) -> i128 {
    steps.div_euclid(1024) * 1000 + steps.rem_euclid(1024)
}

/// A number with at most this many significant digits.
pub(crate) fn rounded(number: f64, digits: usize) -> String {
    let short: f64 = format!("{number:.*e}", digits - 1).parse().unwrap_or(number) + 0.0;
    if short == 0.0 || (1e-5..1e12).contains(&short.abs()) {
        short.to_string()
    } else {
        format!("{short:e}")
    }
}
