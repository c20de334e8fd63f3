//! Compares a field with one value.

use std::cmp::Ordering;
use std::hint::select_unpredictable;

use skyline_text::{Cell, Field, Mark, Marked, Notation, Unreadable, is_missing};

use super::FilterError;
use crate::column::Column;
use crate::numbers::{Numbers, beside_bare_numbers};
use crate::problem::Problem;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Comparison {
    pub(crate) sign: Sign,
    pub(crate) operand: Operand,
    /// The value as it was written.
    pub(crate) value: String,
    /// For text with no quotes: the cells, in lower case, that it fails to match but was likely meant
    /// to, each with the problem to report.
    near_misses: Vec<(String, Problem)>,
    /// Whether the value, such as `1.500`, would be a different number in a table with decimal
    /// commas.
    has_doubtful_point: bool,
}

/// A comparison operator: its spelling, and whether a cell that is less than, equal to or greater
/// than the value passes.
pub(crate) type Sign = (&'static str, [bool; 3]);

/// The longer operators come first, since the shorter ones are their prefixes.
pub(super) const SIGNS: [Sign; 7] = [
    ("<=", [true, true, false]),
    (">=", [false, true, true]),
    ("!=", [true, false, true]),
    ("==", [false, true, false]),
    ("<", [true, false, false]),
    (">", [false, false, true]),
    ("=", [false, true, false]),
];

/// How a cell fares in a filter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Outcome {
    Passes,
    Fails,
    /// The cell fails because it is missing.
    Blank,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Operand {
    Value(Marked),
    Text(String),
}

/// If `text` starts with a quoted string, the string's contents and the text after it.
pub(super) fn in_quotes(text: &str) -> Option<(&str, &str)> {
    ['"', '\''].into_iter().find_map(|quote| text.strip_prefix(quote)?.split_once(quote))
}

impl Comparison {
    pub(super) fn new(sign: Sign, value: &str) -> Result<Self, FilterError> {
        let read_with = |mark| {
            let mut notation = Notation { decimal: Some(mark), ..Notation::default() };
            Cell::read(Field::Text(value.as_bytes()), &mut notation)
        };
        let has_doubtful_point =
            matches!([Mark::Point, Mark::Comma].map(read_with), [Ok(a), Ok(b)] if a != b);
        let (operand, orders) = (Operand::parse(value)?, sign.1[0] != sign.1[2]);
        let is_bare_text = matches!(&operand, Operand::Text(text) if text == value);
        let is_list = value.contains(',')
            && match operand {
                Operand::Text(_) => is_bare_text && sign.0 == "!=",
                Operand::Value((cell, _)) => !orders && !matches!(cell, Cell::Date(_)),
            };
        match operand {
            Operand::Text(text) if orders => Err(FilterError::TextInOrder(text)),
            _ if is_list => Err(FilterError::List(value.into())),
            operand => Ok(Self {
                sign,
                operand,
                value: value.into(),
                near_misses: if is_bare_text { near_misses(value) } else { Vec::new() },
                has_doubtful_point,
            }),
        }
    }
}

fn near_misses(value: &str) -> Vec<(String, Problem)> {
    let value = value.to_lowercase();
    let list = value.replace(" or ", ",").replace(" and ", ",");
    let items = list.split([',', '|', ';']).map(|item| item.trim().trim_matches(['\'', '"']));
    let items = items.filter(|item| !item.is_empty() && *item != value);
    let mut cells: Vec<_> = items.map(|item| (item.into(), Problem::ListInFilter)).collect();
    if !value.is_empty() && is_missing(Field::Text(value.as_bytes())) {
        cells.push((String::new(), Problem::MissingInFilter));
    }
    cells.push((value, Problem::CaseInFilter));
    cells
}

impl Operand {
    pub(crate) fn parse(text: &str) -> Result<Self, FilterError> {
        if let Some((inner, "")) = in_quotes(text) {
            return Ok(Self::Text(inner.into()));
        } else if text.contains(['<', '>', '=']) {
            return Err(FilterError::TwoComparisons);
        }
        match Cell::read(Field::Text(text.as_bytes()), &mut Notation::default()) {
            Ok((Cell::Missing, _)) | Err(Unreadable::NotAValue | Unreadable::UnknownSuffix) => {
                Ok(Self::Text(text.into()))
            }
            Ok((cell, unit)) => Ok(Self::Value((cell.as_written(), unit))),
            Err(_) => Err(FilterError::UnclearValue(text.into())),
        }
    }
}

impl Comparison {
    pub(crate) fn is_of_text(&self) -> bool {
        matches!(self.operand, Operand::Text(_))
    }

    /// The value, if it is text with no quotes that is not blank.
    pub(crate) fn bare_text(&self) -> Option<&str> {
        Some(&*self.value).filter(|value| !self.near_misses.is_empty() && !value.is_empty())
    }

    #[inline]
    pub(crate) fn test(
        &self,
        field: Field<'_>,
        notation: &mut Notation,
    ) -> Result<Outcome, Problem> {
        let order = match &self.operand {
            Operand::Text(text) => self.compare_text(field.group().trim_ascii(), text)?,
            Operand::Value(value) => match read(field, notation)? {
                _ if self.has_doubtful_point && notation.decimal == Some(Mark::Comma) => {
                    return Err(Problem::PointInFilter);
                }
                cell => compare(cell, *value)?,
            },
        };
        Ok(match order {
            Some(order) if self.admits(order) => Outcome::Passes,
            Some(_) => Outcome::Fails,
            None => Outcome::Blank,
        })
    }

    /// Tests some rows of numbers or dates at once. Each verdict is 1 for a row that passes, 0 for one
    /// that fails, and NaN for one that is left to [`test`](Self::test).
    #[inline(always)]
    pub(super) fn test_in_bulk(
        &self,
        column: &Column,
        rows: &[u32],
        notation: &Notation,
        verdicts: &mut [f64],
    ) {
        let is_in_doubt = self.has_doubtful_point && notation.decimal == Some(Mark::Comma);
        let (origin, bound) = match self.operand {
            Operand::Value((cell @ Cell::Number(bound), None)) if !is_in_doubt => (cell, bound),
            Operand::Value((cell @ Cell::Date(_), None)) => (cell, 0.0),
            _ => return verdicts.fill(f64::NAN),
        };
        Numbers { origin: Some(origin), has_bare: true, ..Numbers::new(None, false) }
            .read(column, rows, notation, verdicts);
        // A short float counts as the digits that it prints as. That matters only for the one nearest the bound.
        let nearest = if column.is_of_short_floats() { f64::from(bound as f32) } else { f64::NAN };
        let [less, equal, greater] = self.sign.1;
        for verdict in verdicts {
            // A branch here would be a coin toss.
            let number = *verdict;
            let passes =
                (number < bound) & less | (number == bound) & equal | (number > bound) & greater;
            let is_unknown = number.is_nan() | (number == nearest);
            *verdict = select_unpredictable(is_unknown, f64::NAN, f64::from(passes));
        }
    }

    pub(crate) fn passes_infinity(&self, infinity: f64) -> bool {
        self.admits(match self.operand {
            Operand::Value((Cell::Number(value), _)) => infinity.total_cmp(&value),
            _ => infinity.total_cmp(&0.0),
        })
    }

    #[inline]
    fn admits(&self, order: Ordering) -> bool {
        self.sign.1[(order as isize + 1) as usize]
    }

    /// The result is `None` if the cell fails because it is missing.
    #[inline]
    fn compare_text(&self, cell: &[u8], text: &str) -> Result<Option<Ordering>, Problem> {
        if cell == text.as_bytes() {
            return Ok(Some(Ordering::Equal));
        }
        let is_like = |lower: &str| {
            cell.eq_ignore_ascii_case(lower.as_bytes())
                || (!lower.is_ascii() && String::from_utf8_lossy(cell).to_lowercase() == lower)
        };
        if let Some((_, problem)) = self.near_misses.iter().find(|(lower, _)| is_like(lower)) {
            return Err(problem.clone());
        }
        let is_blank = !self.admits(Ordering::Less) && is_missing(Field::Text(cell));
        Ok((!is_blank).then_some(Ordering::Less))
    }
}

fn read(field: Field<'_>, notation: &mut Notation) -> Result<Marked, Problem> {
    // The `f32` that prints as 0.1 differs from the `f64` 0.1. A filter means the printed value, so
    // widen by way of the text.
    let widened = |_| Field::Float64(field.to_string().parse().unwrap_or(f64::NAN));
    let field = if let Field::Float32(number) = field { widened(number) } else { field };
    match Cell::read(field, notation) {
        Ok((cell, unit)) => Ok((cell.as_written(), unit)),
        Err(Unreadable::NotAValue | Unreadable::UnknownSuffix) => {
            Err(Problem::UnlikeFilter { kind: "a number, a date or a duration" })
        }
        Err(other) => Err(other.into()),
    }
}

/// Compares a cell with a filter's value. The result is `None` if the cell is missing.
fn compare((cell, unit): Marked, (value, own_unit): Marked) -> Result<Option<Ordering>, Problem> {
    let mixing = |unit, (other, its_unit): Marked| {
        // Zero and the infinities are the same in any unit.
        let is_neutral = matches!(other, Cell::Number(it) if it == 0.0 || it.is_infinite());
        beside_bare_numbers(unit).filter(|_| its_unit.is_none() && !is_neutral)
    };
    match (cell, value) {
        (Cell::Missing, _) => Ok(None),
        _ if unit.zip(own_unit).is_some_and(|(a, b)| a != b) => {
            Err(Problem::UnlikeFilter { kind: "in the same unit" })
        }
        _ if let Some(problem) =
            mixing(unit, (value, own_unit)).or(mixing(own_unit, (cell, unit))) =>
        {
            Err(problem)
        }
        (Cell::Number(a), Cell::Number(b)) => Ok(a.partial_cmp(&b)),
        (Cell::BigInteger(a), Cell::BigInteger(b)) | (Cell::Date(a), Cell::Date(b)) => {
            Ok(Some(a.cmp(&b)))
        }
        (Cell::BigInteger(a), Cell::Number(b)) => Ok(integer_to_float(a, b)),
        (Cell::Number(a), Cell::BigInteger(b)) => Ok(integer_to_float(b, a).map(Ordering::reverse)),
        (Cell::Date(_), Cell::Number(b)) if b.is_infinite() => Ok(0.0.partial_cmp(&b)),
        (Cell::Number(a), Cell::Date(_)) if a.is_infinite() => Ok(a.partial_cmp(&0.0)),
        (_, Cell::Date(_)) => Err(Problem::UnlikeFilter { kind: "a date" }),
        _ => Err(Problem::UnlikeFilter { kind: "a number" }),
    }
}

/// Compares an integer with a float exactly. Rounding the integer keeps order, so only a tie is in
/// doubt, and then the float is a whole number.
fn integer_to_float(integer: i128, float: f64) -> Option<Ordering> {
    Some((integer as f64).partial_cmp(&float)?.then_with(|| integer.cmp(&(float as i128))))
}
