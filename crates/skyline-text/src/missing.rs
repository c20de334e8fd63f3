//! A query's own spellings of a missing value.

use crate::cell::plain_number;
use crate::field::Field;
use crate::notation::{Mark, Notation};

/// Further spellings of a missing value, in either case. A number matches by its value.
#[derive(Debug, Default)]
pub struct MissingWords {
    words: Vec<String>,
    sentinels: Vec<Sentinel>,
}

/// A word that is a number, such as -999 or 1e20, as each type of column would store it.
#[derive(Debug)]
struct Sentinel {
    float64: f64,
    float32: Option<f32>,
    integer: Option<i128>,
}

impl Sentinel {
    fn new(word: &str) -> Option<Self> {
        let float64: f64 = word.parse().ok()?;
        // A number beyond the range of `f32` must not match that type's zeros or infinities.
        let float32 = Some(float64 as f32).filter(|it| it.classify() == float64.classify());
        let whole = Some(float64 as i128).filter(|&it| it as f64 == float64);
        Some(Self { float64, float32, integer: word.parse().ok().or(whole) })
    }

    fn equals(&self, number: Field<'_>) -> bool {
        match number {
            Field::Float64(number) => self.float64 == number,
            Field::Float32(number) => self.float32 == Some(number),
            Field::Integer(number) => self.integer == Some(number),
            _ => false,
        }
    }
}

impl MissingWords {
    /// Takes the spellings as a user gave them.
    pub fn new(words: &[String]) -> Self {
        let sentinels = words.iter().filter_map(|word| Sentinel::new(word)).collect();
        Self { words: words.into(), sentinels }
    }

    /// Whether a field that looks like a plain number may be missing.
    pub fn has_numbers(&self) -> bool {
        !self.sentinels.is_empty()
    }

    /// A null if the field is one of the spellings of a missing value, and otherwise the field.
    #[inline(always)]
    pub fn apply<'a>(&self, field: Field<'a>, notation: &Notation) -> Field<'a> {
        if !self.words.is_empty() && self.contains(field, notation) { Field::Null } else { field }
    }

    fn contains(&self, field: Field<'_>, notation: &Notation) -> bool {
        let number = match field {
            Field::Text(text) => {
                let text = text.trim_ascii();
                if self.words.iter().any(|word| text.eq_ignore_ascii_case(word.as_bytes())) {
                    return true;
                } else if !self.has_numbers() {
                    return false;
                }
                // `-999.0` may be the first value with a point, before anything has settled the
                // decimal mark.
                let mut notation = *notation;
                notation.decimal = notation.decimal.or(Some(Mark::Point));
                match plain_number(Field::Text(text), &notation) {
                    Some(number) => Some(Field::Float64(number)),
                    None => notation.is_plain(text).then(|| parse(text)).flatten(),
                }
            }
            Field::Decimal(..) if self.has_numbers() => parse(&field.group()),
            other => Some(other),
        };
        number.is_some_and(|number| self.sentinels.iter().any(|it| it.equals(number)))
    }
}

/// Integers stay exact, since several large ones can round to the same float.
fn parse(text: &[u8]) -> Option<Field<'static>> {
    let text = str::from_utf8(text).ok()?;
    text.parse().map(Field::Integer).or_else(|_| text.parse().map(Field::Float64)).ok()
}

#[test]
fn a_number_is_missing_in_whatever_type_it_is_stored() {
    for (word, field, is_missing) in [
        ("-999", Field::Text(b" -999.0"), true),
        ("-999.0", Field::Integer(-999), true),
        ("-999", Field::Decimal(-99_900, 2), true),
        ("-999.9", Field::Decimal(-99_990, 2), true),
        ("-999.9", Field::Float32(-999.9), true),
        ("-999.9", Field::Integer(-999), false),
        ("1e20", Field::Text(b"1e+20"), true),
        ("1e20", Field::Text(b"100000000000000000000"), true),
        ("1e20", Field::Float64(1e20), true),
        ("1e20", Field::Float32(1e20), true),
        ("1e300", Field::Float32(f32::INFINITY), false),
        ("1e-300", Field::Float32(0.0), false),
        ("9223372036854775807", Field::Integer(i64::MAX.into()), true),
        ("9223372036854775807", Field::Text(b"9223372036854775806"), false),
    ] {
        let words = MissingWords::new(&[word.into()]);
        assert_eq!(words.contains(field, &Notation::default()), is_missing, "{word}: {field:?}");
    }
}
