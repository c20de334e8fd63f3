//! A condition that a row must meet to be an arrival.

mod comparison;

use std::fmt;
use std::str::FromStr;

use skyline_text::{Field, Notation, quoted};

use crate::column::Column;
use crate::problem::Problem;
use comparison::{Comparison, SIGNS, Sign, in_quotes};

pub(crate) use comparison::{Operand, Outcome};

/// A column, a comparison and a value. It parses from text such as `price<=200` or `op!=sold`.
/// With `in` or `not in`, as in `family in linear,trees`, each value of the list compares as it would
/// with `=` or `!=`.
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
    pub(crate) comparisons: Vec<Comparison>,
    /// Whether one of the comparisons must hold, as with `in`. Otherwise all must.
    pub(crate) needs_one: bool,
}

/// Why text is not a valid [`Filter`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant is explained by its message")]
pub enum FilterError {
    #[error("it names no column")]
    NoColumn,
    #[error("it has none of <, <=, >, >=, =, !=, in and not in after the column")]
    NoComparison,
    #[error("it has more than one comparison, or text with <, > or = that is not in quotes")]
    TwoComparisons,
    #[error("{} is no number, ISO 8601 date or duration. Text takes only = and !=, and a filter cannot compare two columns", quoted(.0))]
    TextInOrder(String),
    #[error("{} can be read in two ways, or not exactly; write it like 1234.5 or 2024-03-01, or in quotes for text", quoted(.0))]
    UnclearValue(String),
    #[error("{} looks like a list; put `in` or `not in` before a list, write a number like 1234.5, or put text in quotes", quoted(.0))]
    List(String),
    #[error(
        "its list has an empty item, or text after a closing quote; separate the values by commas, and write a blank as ''"
    )]
    MalformedList,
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

/// Splits a filter with `in` or `not in` into its column, its operator and its list.
fn list_parts(text: &str) -> Option<(&str, &str, &str)> {
    let lower = text.to_ascii_lowercase();
    let after_name = in_quotes(text.trim_start()).map_or(0, |(_, rest)| text.len() - rest.len());
    let words = [(" not in ", "!="), (" in ", "=")].into_iter();
    let found = words.filter_map(|(word, sign)| {
        Some((after_name + lower[after_name..].find(word)?, word, sign))
    });
    let (start, word, sign) = found.min()?;
    let (column, list) = (text[..start].trim(), text[start + word.len()..].trim());
    let inside = |open, close| list.strip_prefix(open)?.strip_suffix(close);
    let list = inside('(', ')').or(inside('[', ']')).or(inside('{', '}')).unwrap_or(list);
    match in_quotes(column) {
        Some((name, "")) => Some((name, sign, list)),
        _ => (!column.is_empty() && !column.contains(['<', '>', '=']))
            .then_some((column, sign, list)),
    }
}

/// The items of a list, each with its quotes if it has any.
fn items(mut list: &str) -> Result<Vec<&str>, FilterError> {
    let mut items = Vec::new();
    loop {
        list = list.trim_start();
        let bare = || list.find(',').map_or("", |comma| &list[comma..]);
        let rest = in_quotes(list).map_or_else(bare, |(_, rest)| rest);
        items.push(list[..list.len() - rest.len()].trim_end());
        match rest.trim_start().strip_prefix(',') {
            Some(next) => list = next,
            None if rest.trim().is_empty() && !items.contains(&"") => return Ok(items),
            None => return Err(FilterError::MalformedList),
        }
    }
}

impl FromStr for Filter {
    type Err = FilterError;

    fn from_str(text: &str) -> Result<Self, FilterError> {
        if let Some((column, sign, list)) = list_parts(text) {
            let sign =
                SIGNS.into_iter().find(|it| it.0 == sign).ok_or(FilterError::NoComparison)?;
            let (column, needs_one) = (column.into(), sign.0 == "=");
            let compare = |item| Comparison::new(sign, item);
            match items(list).and_then(|items| items.into_iter().map(compare).collect()) {
                Ok(comparisons) => return Ok(Self { column, comparisons, needs_one }),
                // The word may be a part of a column's name, as in `time in s<5`.
                Err(_) if parts(text).is_ok() => {}
                Err(error) => return Err(error),
            }
        }
        let (column, sign, value) = parts(text)?;
        let comparisons = vec![Comparison::new(sign, value)?];
        Ok(Self { column: column.into(), comparisons, needs_one: false })
    }
}

/// For a person to read. It need not parse back.
impl fmt::Display for Filter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sign = match &*self.comparisons {
            [only] => only.sign.0,
            _ if self.needs_one => "in",
            _ => "not in",
        };
        let values = Vec::from_iter(self.comparisons.iter().map(|it| &*it.value));
        write!(f, "{} {sign} {}", self.column, values.join(", "))
    }
}

impl Filter {
    /// The name of the column that the filter tests.
    pub fn column(&self) -> &str {
        &self.column
    }

    /// Whether the filter rules out every row that has this text in its column.
    pub fn rules_out(&self, text: &str) -> bool {
        self.test(Field::Text(text.as_bytes()), &mut Notation::default()) == Ok(Outcome::Fails)
    }

    /// Whether any field that is text can be compared.
    pub(crate) fn is_of_text(&self) -> bool {
        self.comparisons.iter().any(Comparison::is_of_text)
    }

    /// The value, if there is only one, and it is text with no quotes that is not blank.
    pub(crate) fn bare_text(&self) -> Option<&str> {
        if let [only] = &*self.comparisons { only.bare_text() } else { None }
    }

    #[inline]
    pub(crate) fn test(
        &self,
        field: Field<'_>,
        notation: &mut Notation,
    ) -> Result<Outcome, Problem> {
        if let [only] = &*self.comparisons {
            return only.test(field, notation);
        }
        let (passes, fails) = (Outcome::Passes, Outcome::Fails);
        let (matched, unmatched) = if self.needs_one { (passes, fails) } else { (fails, passes) };
        let mut outcome = Ok(unmatched);
        for comparison in &self.comparisons {
            match comparison.test(field, notation) {
                Ok(own) if own == matched => return Ok(own),
                Ok(Outcome::Blank) => outcome = outcome.and(Ok(Outcome::Blank)),
                Ok(_) => {}
                // In a list of codes such as `7,A7`, other text is just none of them.
                Err(Problem::UnlikeFilter { .. }) if self.is_of_text() => {}
                Err(problem) => outcome = outcome.and(Err(problem)),
            }
        }
        outcome
    }

    /// As [`Comparison::test_in_bulk`].
    #[inline(always)]
    pub(crate) fn test_in_bulk(
        &self,
        column: &Column,
        rows: &[u32],
        notation: &Notation,
        verdicts: &mut [f64],
    ) {
        match &*self.comparisons {
            [only] => only.test_in_bulk(column, rows, notation, verdicts),
            _ => verdicts.fill(f64::NAN),
        }
    }

    pub(crate) fn passes_infinity(&self, infinity: f64) -> bool {
        let mut verdicts = self.comparisons.iter().map(|it| it.passes_infinity(infinity));
        if self.needs_one { verdicts.any(|passes| passes) } else { verdicts.all(|passes| passes) }
    }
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
            ("a in linear, trees", "trees", true),
            ("a IN (7, 'x,y')", "x,y", true),
            ("a in 7,8", "007", true),
            ("a in 7,A7", "B9", false),
            ("a in Sold,sold", "sold", true),
            ("a not in 1,2", "3", true),
            ("a not in 1,2", "2.0", false),
            ("a not in 1,2", "", false),
            ("a not in sold,gone", "", true),
            ("a in ms<5", "4", true),
            ("a=made in China", "made in China", true),
            ("g not in {1,2}", "1", false),
            ("'a in b' in ['<1', '']", "<1", true),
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
            ("a in 1,,2", FilterError::MalformedList),
            ("a in 'x'y", FilterError::MalformedList),
        ] {
            assert_eq!(text.parse::<Filter>(), Err(error));
        }
    }
}
