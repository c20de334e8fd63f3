//! A condition that a row must meet to be an arrival.

use std::cmp::Ordering;
use std::str::FromStr;

use crate::cell::{Cell, Marked, Target};
use crate::field::Field;
use crate::notation::{Mark, Notation};
use crate::numbers::beside_bare_numbers;
use crate::problem::Problem;
use crate::quote::quoted;

/// A column, a comparison and a value. It parses from text such as `price<=200` or `op!=sold`.
///
/// If the value is a number, a boolean, an ISO 8601 date or a duration, cells compare by value, and
/// a missing cell fails. If it is anything else, or is in quotes, cells compare as text, and only
/// `=` and `!=` are allowed.
#[derive(Clone, Debug, PartialEq)]
pub struct Filter {
    column: String,
    pub(crate) sign: Sign,
    pub(crate) operand: Operand,
    /// Whether the value, such as `1.500`, would be a different number in a table with decimal
    /// commas.
    has_doubtful_point: bool,
}

/// A comparison operator: its spelling, and whether a cell that is less than, equal to or greater
/// than the value passes.
pub(crate) type Sign = (&'static str, [bool; 3]);

/// The longer operators come first, since the shorter ones are their prefixes.
const SIGNS: [Sign; 7] = [
    ("<=", [true, true, false]),
    (">=", [false, true, true]),
    ("!=", [true, false, true]),
    ("==", [false, true, false]),
    ("<", [true, false, false]),
    (">", [false, false, true]),
    ("=", [false, true, false]),
];

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Operand {
    Value(Marked),
    Text(String),
}

/// Why text is not a valid [`Filter`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant is explained by its message")]
pub enum FilterError {
    #[error("it names no column")]
    NoColumn,
    #[error("it has none of <, <=, >, >=, = and != after the column")]
    NoComparison,
    #[error("it has more than one comparison, or text with <, > or = that is not in quotes")]
    TwoComparisons,
    #[error("{} is no finite number, ISO 8601 date or duration, and text takes only = and !=", quoted(.0))]
    TextInOrder(String),
    #[error("{} can be read in two ways, or not exactly; write it like 1234.5 or 2024-03-01, or in quotes for text", quoted(.0))]
    UnclearValue(String),
}

/// If `text` starts with a quoted string, the string's contents and the text after it.
fn in_quotes(text: &str) -> Option<(&str, &str)> {
    ['"', '\''].into_iter().find_map(|quote| text.strip_prefix(quote)?.split_once(quote))
}

impl FromStr for Filter {
    type Err = FilterError;

    fn from_str(text: &str) -> Result<Self, FilterError> {
        let sign_of = |rest: &str| SIGNS.into_iter().find(|(sign, _)| rest.starts_with(sign));
        let (column, rest) = in_quotes(text.trim_start()).unwrap_or_else(|| {
            let mut starts = text.char_indices().map(|(start, _)| start);
            let start = starts.find(|&start| sign_of(&text[start..]).is_some());
            let (column, rest) = text.split_at(start.unwrap_or(text.len()));
            (column.trim(), rest)
        });
        let sign = sign_of(rest.trim_start()).ok_or(FilterError::NoComparison)?;
        if column.is_empty() {
            return Err(FilterError::NoColumn);
        }
        let value = rest.trim_start()[sign.0.len()..].trim();
        let read_with = |mark| {
            let mut notation = Notation { decimal: Some(mark), ..Notation::default() };
            Cell::read(Field::Text(value.as_bytes()), &mut notation)
        };
        let has_doubtful_point =
            matches!([Mark::Point, Mark::Comma].map(read_with), [Ok(a), Ok(b)] if a != b);
        match Operand::parse(value)? {
            Operand::Text(text) if sign.1[0] != sign.1[2] => Err(FilterError::TextInOrder(text)),
            operand => Ok(Self { column: column.into(), sign, operand, has_doubtful_point }),
        }
    }
}

impl Operand {
    fn parse(text: &str) -> Result<Self, FilterError> {
        if let Some((inner, "")) = in_quotes(text) {
            return Ok(Self::Text(inner.into()));
        } else if text.contains(['<', '>', '=']) {
            return Err(FilterError::TwoComparisons);
        }
        match text.parse() {
            Ok(Target(value)) => Ok(Self::Value(value)),
            Err(Problem::NotAValue | Problem::UnknownSuffix) => Ok(Self::Text(text.into())),
            _ => Err(FilterError::UnclearValue(text.into())),
        }
    }
}

impl Filter {
    /// The name of the column that the filter tests.
    pub fn column(&self) -> &str {
        &self.column
    }

    pub(crate) fn is_of_text(&self) -> bool {
        matches!(self.operand, Operand::Text(_))
    }

    #[inline]
    pub(crate) fn passes(
        &self,
        field: Field<'_>,
        notation: &mut Notation,
    ) -> Result<bool, Problem> {
        let order = match &self.operand {
            Operand::Text(text) => Some(field.group().trim_ascii().cmp(text.as_bytes())),
            Operand::Value(value) => match read(field, notation)? {
                _ if self.has_doubtful_point && notation.decimal == Some(Mark::Comma) => {
                    return Err(Problem::PointInFilter);
                }
                cell => compare(cell, *value)?,
            },
        };
        Ok(order.is_some_and(|order| self.sign.1[(order as isize + 1) as usize]))
    }
}

fn read(field: Field<'_>, notation: &mut Notation) -> Result<Marked, Problem> {
    // The `f32` that prints as 0.1 differs from the `f64` 0.1. A filter means the printed value, so
    // widen by way of the text.
    let widened = |_| Field::Float64(field.to_string().parse().unwrap_or(f64::NAN));
    let field = if let Field::Float32(number) = field { widened(number) } else { field };
    match Cell::read(field, notation) {
        Ok((cell, unit)) => Ok((cell.as_written(), unit)),
        Err(Problem::NotAValue | Problem::UnknownSuffix) => {
            Err(Problem::UnlikeFilter { kind: "a number, a date or a duration" })
        }
        Err(other) => Err(other),
    }
}

/// Compares a cell with a filter's value. The result is `None` if the cell is missing.
fn compare((cell, unit): Marked, (value, own_unit): Marked) -> Result<Option<Ordering>, Problem> {
    let mixing = |unit, (other, its_unit): Marked| {
        beside_bare_numbers(unit).filter(|_| its_unit.is_none() && other != Cell::Number(0.0))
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
        (_, Cell::Date(_)) => Err(Problem::UnlikeFilter { kind: "a date" }),
        _ => Err(Problem::UnlikeFilter { kind: "a number" }),
    }
}

/// Compares an integer with a float exactly. Rounding the integer keeps order, so only a tie is in
/// doubt, and then the float is a whole number.
fn integer_to_float(integer: i128, float: f64) -> Option<Ordering> {
    Some((integer as f64).partial_cmp(&float)?.then_with(|| integer.cmp(&(float as i128))))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn passes(filter: &str, field: Field<'_>) -> Result<bool, Problem> {
        filter.parse::<Filter>().unwrap().passes(field, &mut Notation::default())
    }

    #[test]
    fn values_compare_by_value_and_anything_else_as_text() {
        for (filter, cell, expected) in [
            ("a<=200", "200.0", true),
            ("a < 200", "$200", false),
            ("a==7", "007", true),
            ("a='7'", "007", false),
            ("a!=7", "NA", false),
            ("a!=sold", "", true),
            ("a=NA", "NA", true),
            ("a!=", " ", false),
            ("a=New York", " New York ", true),
            ("a=sold", "Sold", false),
            ("a>-1e3", "inf", true),
            ("a>9007199254740992", "9007199254740993", true),
            ("a>1e16", "10000000000000001", true),
            ("a>=2024-03-01", "2024-03-01T00:30+01:00", false),
            ("a<1.5s", "1499ms", true),
            ("a<5%", "4 %", true),
            ("a<5m", "0 days 00:04:10", true),
            ("a=true", "TRUE", true),
            ("a=7B", "7B", true),
            ("\"x<y\"='a=b'", "a=b", true),
        ] {
            assert_eq!(
                passes(filter, Field::Text(cell.as_bytes())),
                Ok(expected),
                "{filter} {cell}"
            );
        }
        for (filter, field) in [
            ("a=0.1", Field::Float32(0.1)),
            ("a=true", Field::Boolean(true)),
            ("a=True", Field::Boolean(true)),
            ("a=90s", Field::Duration(90_000_000_000)),
            ("a=1970-01-02", Field::Date(1)),
            ("a=1.5", Field::Decimal(150, 2)),
        ] {
            assert_eq!(passes(filter, field), Ok(true), "{filter}");
        }
    }

    #[test]
    fn a_cell_of_another_kind_is_refused() {
        for (filter, cell) in
            [("a=7", "A7"), ("a<2h", "90"), ("a<2024-03-01", "5"), ("a<5", "4%"), ("a<$5", "€4")]
        {
            assert!(passes(filter, Field::Text(cell.as_bytes())).is_err(), "{filter} {cell}");
        }
    }

    #[test]
    fn what_is_no_filter_says_why() {
        for (text, error) in [
            ("<=200", FilterError::NoColumn),
            ("price", FilterError::NoComparison),
            ("a=<2", FilterError::TwoComparisons),
            ("a>1 and b<2", FilterError::TwoComparisons),
            ("a<cheap", FilterError::TextInOrder("cheap".into())),
            ("a<1,234", FilterError::UnclearValue("1,234".into())),
        ] {
            assert_eq!(text.parse::<Filter>(), Err(error));
        }
    }
}
