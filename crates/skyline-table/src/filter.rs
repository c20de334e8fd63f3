//! A condition that a row must meet to be an arrival.

use std::cmp::Ordering;
use std::str::FromStr;

use crate::cell::{Cell, Marked, is_missing};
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
///
/// Text with no quotes is refused where it was likely meant otherwise: if it is a list, names a
/// column, or differs from a cell only in case. Quotes mean this very text.
#[derive(Clone, Debug, PartialEq)]
pub struct Filter {
    column: String,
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
const SIGNS: [Sign; 7] = [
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
    #[error("{} is no number, ISO 8601 date or duration. Text takes only = and !=, and a filter cannot compare two columns", quoted(.0))]
    TextInOrder(String),
    #[error("{} can be read in two ways, or not exactly; write it like 1234.5 or 2024-03-01, or in quotes for text", quoted(.0))]
    UnclearValue(String),
    #[error("{} looks like a list, which a filter does not take; give a filter for each value to leave out, write a number like 1234.5, or put text in quotes", quoted(.0))]
    List(String),
}

/// If `text` starts with a quoted string, the string's contents and the text after it.
fn in_quotes(text: &str) -> Option<(&str, &str)> {
    ['"', '\''].into_iter().find_map(|quote| text.strip_prefix(quote)?.split_once(quote))
}

/// Splits a filter into its column, its sign and its value.
pub(crate) fn parts(text: &str) -> Result<(&str, Sign, &str), FilterError> {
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
    Ok((column, sign, rest.trim_start()[sign.0.len()..].trim()))
}

impl FromStr for Filter {
    type Err = FilterError;

    fn from_str(text: &str) -> Result<Self, FilterError> {
        let (column, sign, value) = parts(text)?;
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
                column: column.into(),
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
            Ok((Cell::Missing, _)) | Err(Problem::NotAValue | Problem::UnknownSuffix) => {
                Ok(Self::Text(text.into()))
            }
            Ok((cell, unit)) => Ok(Self::Value((cell.as_written(), unit))),
            Err(_) => Err(FilterError::UnclearValue(text.into())),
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
        Err(Problem::NotAValue | Problem::UnknownSuffix) => {
            Err(Problem::UnlikeFilter { kind: "a number, a date or a duration" })
        }
        Err(other) => Err(other),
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

#[cfg(test)]
mod tests {
    use super::*;

    fn passes(filter: &str, field: Field<'_>) -> Result<bool, Problem> {
        let outcome = filter.parse::<Filter>().unwrap().test(field, &mut Notation::default());
        outcome.map(|outcome| outcome == Outcome::Passes)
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
            ("a='sold'", "Sold", false),
            ("a=Paris, France", "Paris, France", true),
            ("a!='sold,gone'", "sold", true),
            ("a!=inf", "Infinity", false),
            ("a>-inf", "-inf", false),
            ("a<inf", "5ms", true),
            ("a<inf", "2024-03-01", true),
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
    fn a_cell_that_the_value_was_likely_meant_to_match_is_refused() {
        for (filter, cell, problem) in [
            ("a!=Sold", "sold", Problem::CaseInFilter),
            ("a=été", "ÉTÉ", Problem::CaseInFilter),
            ("a=linear, trees", "trees", Problem::ListInFilter),
            ("a!=sold|gone", "gone", Problem::ListInFilter),
            ("a!=sold;gone", "sold", Problem::ListInFilter),
            ("a!=sold OR gone", "gone", Problem::ListInFilter),
            ("a!=1;2", "2", Problem::ListInFilter),
            ("a!=nan", "", Problem::MissingInFilter),
        ] {
            assert_eq!(passes(filter, Field::Text(cell.as_bytes())), Err(problem), "{filter}");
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
            ("a!=sold,gone", FilterError::List("sold,gone".into())),
            ("a!=1,2", FilterError::List("1,2".into())),
            ("a=1,2", FilterError::List("1,2".into())),
        ] {
            assert_eq!(text.parse::<Filter>(), Err(error));
        }
    }
}
