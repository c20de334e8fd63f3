//! Numbers as people write them: decimal commas, thousands, currencies and percentages.

use crate::dates::DateOrder;
use crate::unreadable::Unreadable;

const UNITS: &str = "%$€£¥₹₩₽₺₪₫₴฿";

/// Spaces and apostrophes, which can separate thousands but are never a decimal mark.
const GAPS: [char; 6] = [' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’'];

/// A decimal mark.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize, serde::Serialize)]
pub enum Mark {
    /// 1,234.5
    Point,
    /// 1.234,5
    Comma,
}

/// How a whole table writes numbers and dates, as far as settings or unambiguous values have
/// settled it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Deserialize, serde::Serialize)]
pub struct Notation {
    /// The decimal mark, which decides how 1,234 is read.
    pub decimal: Option<Mark>,
    /// The order of day and month, which decides how 03/04/2024 is read.
    pub date_order: Option<DateOrder>,
    /// Whether 1.234 is ambiguous as well as 1,234, as it is where semicolon delimiters hint at
    /// decimal commas. With a currency sign it is ambiguous regardless.
    pub doubts_points: bool,
}

/// A number as a program would write it, and its currency or percent sign.
pub type Plain = (String, Option<char>);

impl Notation {
    /// Whether text that parses as a float can be taken at that value. It cannot if a point in it
    /// might separate thousands.
    #[inline]
    pub(crate) fn is_plain(&self, text: &[u8]) -> bool {
        self.decimal == Some(Mark::Point) || !text.contains(&b'.')
    }

    /// A number with no currency or percent sign, as a program would write it. `None` for any other
    /// text, and for a number that this notation leaves ambiguous.
    pub fn digits(mut self, text: &str) -> Option<String> {
        self.plain(text).ok()?.filter(|(_, unit)| unit.is_none()).map(|(digits, _)| digits)
    }

    /// Whether text is a number only if the decimal mark is a comma.
    pub fn needs_decimal_comma(text: &str) -> bool {
        let mut notation = Self::default();
        text.contains(',') && notation.plain(text).is_ok() && notation.decimal == Some(Mark::Comma)
    }

    /// Respells a number as a program would write it, and learns the decimal mark if the number
    /// settles it. The result is `None` if the text is not a number in any notation.
    ///
    /// # Errors
    /// The number is ambiguous, or has the other decimal mark.
    pub fn plain(&mut self, text: &str) -> Result<Option<Plain>, Unreadable> {
        let Some((negative, body, unit)) = strip_signs(text) else { return Ok(None) };
        let (digits, exponent) = body.split_at(body.find(['e', 'E']).unwrap_or(body.len()));
        let reading = |mark| {
            read_digits(digits, mark)
                .map(|digits| digits + exponent)
                .filter(|text| text.parse::<f64>().is_ok())
        };
        let (mark, number) = match (reading(Mark::Point), reading(Mark::Comma), self.decimal) {
            (None, None, _) => return Ok(None),
            (Some(point), Some(comma), decimal) if point == comma => (decimal, point),
            (Some(point), _, Some(Mark::Point)) | (Some(point), None, None) => {
                (Some(Mark::Point), point)
            }
            (_, Some(comma), Some(Mark::Comma)) | (None, Some(comma), None) => {
                (Some(Mark::Comma), comma)
            }
            (Some(point), Some(_), None)
                if digits.contains('.')
                    && !self.doubts_points
                    && unit.is_none_or(|unit| unit == '%') =>
            {
                (Some(Mark::Point), point)
            }
            (Some(_), Some(_), None) => return Err(Unreadable::AmbiguousNumber),
            _ => return Err(Unreadable::OtherMark),
        };
        self.decimal = mark;
        Ok(Some((if negative { format!("-{number}") } else { number }, unit)))
    }
}

/// Whether text is a number in some notation, perhaps with a currency or percent sign.
pub fn is_number(text: &str) -> bool {
    Notation::default().plain(text) != Ok(None)
}

/// Strips at most one plus or minus and one unit from around a number, and returns whether it is
/// negative, the rest, and the unit. Accountants' brackets count as a minus.
pub(crate) fn strip_signs(text: &str) -> Option<(bool, &str, Option<char>)> {
    let is_sign = |c: char| "+-−()".contains(c) || UNITS.contains(c) || c.is_whitespace();
    let (start, body) =
        (text.len() - text.trim_start_matches(is_sign).len(), text.trim_matches(is_sign));
    let around = || {
        text[..start]
            .chars()
            .chain(text[start + body.len()..].chars())
            .filter(|c| !c.is_whitespace())
    };
    let (units, signs): (Vec<char>, Vec<char>) = around().partition(|&c| UNITS.contains(c));
    let negative = match signs[..] {
        [] => false,
        ['+'] if text[..start].contains('+') => false,
        ['-' | '−'] => true,
        ['(', ')'] if text[..start].contains('(') && !text[..start].contains(')') => true,
        _ => return None,
    };
    (units.len() <= 1).then_some((negative, body, units.first().copied()))
}

/// The digits with a decimal point and no separators, if they are well grouped under this mark.
fn read_digits(text: &str, mark: Mark) -> Option<String> {
    let (decimal, thousands) = if mark == Mark::Point { ('.', ',') } else { (',', '.') };
    let (whole, fraction) =
        text.split_once(decimal).map_or((text, None), |(whole, fraction)| (whole, Some(fraction)));
    let groups: Vec<&str> = whole.split(|c| c == thousands || GAPS.contains(&c)).collect();
    let well_grouped = match groups[..] {
        // Groups of two are the Indian way: 12,34,567.
        [first, ref middle @ .., last] => {
            let all_of = |length| middle.iter().all(|group| group.len() == length);
            (1..=3).contains(&first.len())
                && !first.starts_with('0')
                && last.len() == 3
                && (all_of(3) || (all_of(2) && first.len() < 3))
        }
        _ => true,
    };
    let only_digits =
        groups.iter().chain(&fraction).all(|part| part.bytes().all(|byte| byte.is_ascii_digit()));
    (well_grouped && only_digits)
        .then(|| groups.concat() + &fraction.map(|digits| format!(".{digits}")).unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn read(text: &str) -> Result<Option<String>, Unreadable> {
        Notation::default().plain(text).map(|plain| plain.map(|(number, _)| number))
    }

    #[test]
    fn each_spelling_is_one_number_or_none() {
        for text in ["-1,234.5", "−1.234,5", "(1 234,5 €)", "$-1'234.5", "-$1234.5", "1234,5-"]
        {
            assert_eq!(read(text), Ok(Some("-1234.5".into())), "{text}");
        }
        assert_eq!(read("12,34,567"), Ok(Some("1234567".into())));
        assert_eq!(read("0,125%"), Ok(Some("0.125".into())));
        assert_eq!(read("1,234"), Err(Unreadable::AmbiguousNumber));
        for text in ["", "-", "1,2,3", "1 2", "--1", "5+", "$5%", "()5", "1.2.2024", "12 kg", "e5"]
        {
            assert_eq!(read(text), Ok(None), "{text}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_written_number_reads_back_or_is_called_ambiguous(
            whole in 0..10_000_000u32,
            fraction in "[0-9]{0,4}",
            (mark, thousands) in proptest::sample::select(vec![(".", ","), (",", "."), (",", " "), (".", "'"), (",", ""), (".", "")]),
        ) {
            let grouped = indicatif::HumanCount(whole.into()).to_string().replace(',', thousands);
            let with = |whole: String, mark| if fraction.is_empty() { whole } else { format!("{whole}{mark}{fraction}") };
            let (text, expected) = (with(grouped, mark), Ok(Some((with(whole.to_string(), "."), None))));
            let decimal = Some(if mark == "." { Mark::Point } else { Mark::Comma });
            prop_assert_eq!(&Notation { decimal, ..Notation::default() }.plain(&text), &expected);
            let guessed = Notation { doubts_points: true, ..Notation::default() }.plain(&text);
            prop_assert!(guessed == expected || guessed == Err(Unreadable::AmbiguousNumber));
        }

        #[test]
        fn whatever_is_taken_keeps_its_digits(text in "[-+()$€%.,' 01e−]{0,9}") {
            if let Ok(Some(number)) = read(&text) {
                prop_assert!(number.parse::<f64>().is_ok() && number.matches(['0', '1']).eq(text.matches(['0', '1'])));
            }
        }
    }
}
