//! A query's own spellings of a missing value.

use crate::cell::plain_number;
use crate::field::Field;
use crate::notation::{Mark, Notation};

#[derive(Debug, Default)]
pub(crate) struct MissingWords {
    words: Vec<String>,
    /// The values of the words that are numbers, such as -999.
    numbers: Vec<f64>,
}

impl MissingWords {
    pub(crate) fn new(words: &[String]) -> Self {
        Self {
            words: words.into(),
            numbers: words.iter().filter_map(|it| it.parse().ok()).collect(),
        }
    }

    /// Whether a field that looks like a plain number may be missing.
    pub(crate) fn has_numbers(&self) -> bool {
        !self.numbers.is_empty()
    }

    /// A null if the field is one of the spellings of a missing value, and otherwise the field.
    #[inline(always)]
    pub(crate) fn apply<'a>(&self, field: Field<'a>, notation: &Notation) -> Field<'a> {
        if !self.words.is_empty() && self.contains(field, notation) { Field::Null } else { field }
    }

    fn contains(&self, field: Field<'_>, notation: &Notation) -> bool {
        // `-999.0` may be the first value with a point, before anything has settled the decimal
        // mark.
        let mut notation = *notation;
        notation.decimal = notation.decimal.or(Some(Mark::Point));
        let is_word =
            |text: &[u8]| self.words.iter().any(|it| text.eq_ignore_ascii_case(it.as_bytes()));
        let field =
            if let Field::Text(text) = field { Field::Text(text.trim_ascii()) } else { field };
        matches!(field, Field::Text(text) if is_word(text))
            || (self.has_numbers()
                && plain_number(field, &notation).is_some_and(|it| self.numbers.contains(&it)))
    }
}
