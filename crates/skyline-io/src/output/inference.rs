//! Gives a column of text the narrowest type that holds all its values.

use arrow_schema::{DataType, TimeUnit};
use jiff::civil;
use jiff::fmt::temporal::Pieces;
use skyline_table::{Field, Mark, Notation};
use skyline_text::{DAY, is_missing};

use crate::item;
use crate::layout::Use;

/// The types that a column can get, in order of preference. `Text` holds any value.
const KINDS: [Kind; 10] = [
    Kind::Null,
    Kind::Boolean,
    Kind::Integer,
    Kind::Float,
    Kind::Date,
    Kind::Timestamp { unit: TimeUnit::Microsecond, is_utc: false },
    Kind::Timestamp { unit: TimeUnit::Nanosecond, is_utc: false },
    Kind::Timestamp { unit: TimeUnit::Microsecond, is_utc: true },
    Kind::INSTANT,
    Kind::Text,
];

/// What is known of a column's text before its values are seen.
#[derive(Clone, Copy, Debug)]
pub(super) struct Spelling {
    /// With `None`, the decimal mark is in doubt, and a number that has one stays text.
    pub(super) mark: Option<Mark>,
    pub(super) usage: Use,
}

impl Spelling {
    /// That of the columns which the output adds.
    pub(super) const OURS: Self = Self { mark: Some(Mark::Point), usage: Use::Value };

    /// A number as a program would write it. Outside the query's values, only a plain number counts.
    fn digits(self, text: &str) -> Option<String> {
        if self.usage == Use::Value
            && !(self.mark == Some(Mark::Point) && is_plain_number(text, Use::Value))
        {
            let notation =
                Notation { decimal: self.mark.or(Some(Mark::Point)), ..Notation::default() };
            return notation.digits(text);
        }
        let digits = match self.mark {
            Some(Mark::Point) => text.to_owned(),
            Some(Mark::Comma) if !text.contains('.') => text.replace(',', "."),
            _ if !text.contains('.') => text.to_owned(),
            _ => return None,
        };
        is_plain_number(&digits, self.usage).then_some(digits)
    }
}

/// Whether text is a number as JSON writes them, and no code such as 007.
///
/// A hash such as 12345e6 is a valid number too. So outside the query's values, an exponent counts
/// only as programs write one: with a point or a sign, or after a single digit.
pub(super) fn is_plain_number(text: &str, usage: Use) -> bool {
    let is_hash = text.split_once(['e', 'E']).is_some_and(|(digits, exponent)| {
        !text.contains(['.', '+', '-']) && (digits.len() > 1 || exponent.len() > 2)
    });
    (usage == Use::Value || !is_hash)
        && text.trim_ascii() == text
        && serde_json::from_str::<serde_json::Number>(text).is_ok()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Null,
    Boolean,
    Integer,
    Float,
    Date,
    Timestamp { unit: TimeUnit, is_utc: bool },
    Text,
}

impl Kind {
    pub(super) const INSTANT: Self = Self::Timestamp { unit: TimeUnit::Nanosecond, is_utc: true };

    pub(super) fn arrow_type(self) -> DataType {
        match self {
            Self::Null => DataType::Null,
            Self::Boolean => DataType::Boolean,
            Self::Integer => DataType::Int64,
            Self::Float => DataType::Float64,
            Self::Date => DataType::Date32,
            Self::Timestamp { unit, is_utc } => {
                DataType::Timestamp(unit, is_utc.then(|| "UTC".into()))
            }
            Self::Text => DataType::Utf8,
        }
    }

    /// Parses text as this kind and appends its item, or returns `None` if the kind cannot hold it.
    pub(super) fn push_item(
        self,
        text: &[u8],
        spelling: Spelling,
        out: &mut Vec<u8>,
    ) -> Option<()> {
        // Groups and keys are told apart by their text, so a type must give the same text back.
        let is_label = matches!(spelling.usage, Use::Label | Use::Key);
        let is_null = if is_label || matches!(self, Self::Null | Self::Text) {
            text.is_empty()
        } else {
            is_missing(Field::Text(text))
        };
        let value = str::from_utf8(text).ok()?.trim();
        let mut push = |bytes: Option<&[u8]>| item::push(out, bytes);
        match self {
            _ if is_null => push(None),
            Self::Null => return None,
            Self::Boolean if is_label => push(Some(&[value.parse::<bool>().ok()?.into()])),
            Self::Boolean => push(Some(&[value.to_ascii_lowercase().parse::<bool>().ok()?.into()])),
            Self::Integer => push(Some(&integer(value, spelling)?.to_le_bytes())),
            Self::Float => {
                let number = float(value, spelling)?;
                (!is_label || Field::Float64(number).group() == value.as_bytes()).then_some(())?;
                push(Some(&number.to_le_bytes()));
            }
            Self::Timestamp { .. } if is_label && !is_written_as_we_write(value) => return None,
            Self::Date => {
                let (time, pieces) = moment(value)?;
                let days = pieces.time().is_none().then_some(time / DAY)?;
                push(Some(&(days as i32).to_le_bytes()));
            }
            Self::Timestamp { unit, is_utc } => {
                let (time, pieces) = moment(value)?;
                let size = if unit == TimeUnit::Nanosecond { 1 } else { 1000 };
                let count = (pieces.offset().is_some() == is_utc && time % size == 0)
                    .then_some(time / size)?;
                push(Some(&i64::try_from(count).ok()?.to_le_bytes()));
            }
            Self::Text => push(Some(text)),
        }
        Some(())
    }
}

fn integer(text: &str, spelling: Spelling) -> Option<i64> {
    let as_written = text.parse().ok().filter(|integer: &i64| integer.to_string() == text);
    as_written
        .or_else(|| (spelling.usage == Use::Value).then(|| spelling.digits(text)?.parse().ok())?)
}

fn float(text: &str, spelling: Spelling) -> Option<f64> {
    if text.trim_start_matches('-').starts_with(['i', 'I']) {
        return text.parse().ok();
    }
    let digits = spelling.digits(text)?;
    let number = digits.parse().ok().filter(|number: &f64| number.is_finite())?;
    let is_whole = digits.bytes().all(|byte| byte.is_ascii_digit() || byte == b'-');
    (!is_whole || digits.parse() == Ok(number as i128) || format!("{number:.0}") == digits)
        .then_some(number)
}

fn is_written_as_we_write(timestamp: &str) -> bool {
    moment(timestamp).is_some_and(|(time, _)| {
        [Field::Instant(time), Field::DateTime(time)].iter().any(|it| it.to_string() == timestamp)
    })
}

/// Parses an ISO 8601 date or timestamp whose date has hyphens. Returns its nanoseconds since 1970,
/// and its parsed parts.
fn moment(text: &str) -> Option<(i128, Pieces<'_>)> {
    let pieces = Pieces::parse(text).ok();
    let pieces =
        pieces.filter(|it| it.time_zone_annotation().is_none() && text.as_bytes()[4] == b'-')?;
    let local = pieces.date().to_datetime(pieces.time().unwrap_or_default());
    let offset = pieces.to_numeric_offset().unwrap_or(jiff::tz::Offset::UTC);
    let since = local.duration_since(civil::date(1970, 1, 1).at(0, 0, 0, 0))
        - offset.duration_since(jiff::tz::Offset::UTC);
    Some((since.as_nanos(), pieces))
}

/// The kinds that hold all of a column's values so far.
#[derive(Clone, Debug)]
pub(super) struct Guess {
    kinds: Vec<Kind>,
    pub(super) spelling: Spelling,
    has_value: bool,
}

impl Guess {
    pub(super) fn new(spelling: Spelling) -> Self {
        Self { kinds: KINDS.into(), spelling, has_value: false }
    }

    pub(super) fn observe(&mut self, text: &[u8]) {
        let mut scratch = Vec::new();
        self.kinds.retain(|kind| {
            *kind == Kind::Text || kind.push_item(text, self.spelling, &mut scratch).is_some()
        });
        self.has_value |= !is_missing(Field::Text(text));
    }

    /// The first kind that holds every value. A column with only missing-value markers such as `NA`
    /// stays text, since they may well be codes.
    pub(super) fn kind(&self) -> Kind {
        if self.has_value || self.kinds[0] == Kind::Null { self.kinds[0] } else { Kind::Text }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_column_gets_a_type_only_if_that_holds_every_value() {
        let (point, comma) = (Some(Mark::Point), Some(Mark::Comma));
        let timestamp = |unit, is_utc| Kind::Timestamp { unit, is_utc };
        for (values, mark, kind) in [
            ("|", point, Kind::Null),
            ("NA|", point, Kind::Text),
            ("True|false|", point, Kind::Boolean),
            ("1|NA| -9007199254740993", point, Kind::Integer),
            ("1|1.50|2e3|-inf", point, Kind::Float),
            ("0.5|9007199254740993", point, Kind::Text),
            ("007|8", point, Kind::Text),
            ("19.90|1e-05", point, Kind::Float),
            ("12345e6", point, Kind::Text),
            ("5e00012", point, Kind::Text),
            ("1e999", point, Kind::Text),
            ("1,5|2", comma, Kind::Float),
            ("1.234", comma, Kind::Text),
            ("1.234", None, Kind::Text),
            ("1,5", point, Kind::Text),
            ("2024-03-01", point, Kind::Date),
            ("2024-03-01|2024-03-01 09:30", point, timestamp(TimeUnit::Microsecond, false)),
            ("2024-03-01T09:30:00.000000001+01:00", point, Kind::INSTANT),
            ("2024-03-01T09:30Z|2024-03-01T09:30", point, Kind::Text),
        ] {
            assert_eq!(kind_of(values, Spelling { mark, usage: Use::None }), kind, "{values}");
        }
    }

    #[test]
    fn a_value_is_a_number_in_any_notation_and_a_label_keeps_its_text() {
        for (values, usage, kind) in [
            ("1.200|007", Use::Value, Kind::Integer),
            ("1.234,5|12345e6", Use::Value, Kind::Float),
            ("1,10|1,1", Use::Label, Kind::Text),
            ("NA|1", Use::Key, Kind::Text),
            ("1||2", Use::Label, Kind::Integer),
        ] {
            assert_eq!(
                kind_of(values, Spelling { mark: Some(Mark::Comma), usage }),
                kind,
                "{values}"
            );
        }
    }

    fn kind_of(values: &str, spelling: Spelling) -> Kind {
        let mut guess = Guess::new(spelling);
        values.split('|').for_each(|value| guess.observe(value.as_bytes()));
        guess.kind()
    }
}
