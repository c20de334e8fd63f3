//! Gives a column of text the narrowest type that holds all its values.

use arrow_schema::{DataType, TimeUnit};
use jiff::civil;
use jiff::fmt::temporal::Pieces;
use skyline_table::{Field, Mark, is_missing};

use crate::item;
use crate::shape::DAY;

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
    /// With no `mark`, the decimal mark is in doubt, and a number that has one stays text.
    pub(super) fn push_item(
        self,
        text: &[u8],
        mark: Option<Mark>,
        out: &mut Vec<u8>,
    ) -> Option<()> {
        let is_null = if matches!(self, Self::Null | Self::Text) {
            text.is_empty()
        } else {
            is_missing(Field::Text(text))
        };
        let value = str::from_utf8(text).ok()?.trim();
        let mut push = |bytes: Option<&[u8]>| item::push(out, bytes);
        match self {
            _ if is_null => push(None),
            Self::Null => return None,
            Self::Boolean => push(Some(&[value.to_ascii_lowercase().parse::<bool>().ok()?.into()])),
            Self::Integer => push(Some(&integer(value)?.to_le_bytes())),
            Self::Float => push(Some(&float(value, mark)?.to_le_bytes())),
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

/// Parses an integer only if it prints back as the same text: a value such as 007 is a code, not a
/// number.
fn integer(text: &str) -> Option<i64> {
    text.parse().ok().filter(|integer: &i64| integer.to_string() == text)
}

fn float(text: &str, mark: Option<Mark>) -> Option<f64> {
    let text = match mark {
        Some(Mark::Point) => text.to_owned(),
        Some(Mark::Comma) if !text.contains('.') => text.replace(',', "."),
        _ if !text.contains('.') => text.to_owned(),
        _ => return None,
    };
    let (number, digits) = (text.parse::<f64>().ok()?, text.trim_start_matches('-'));
    let is_faithful = if digits.bytes().all(|byte| byte.is_ascii_digit()) {
        format!("{number:.0}") == text
    } else {
        digits.starts_with(['i', 'I']) || serde_json::from_str::<serde_json::Number>(&text).is_ok()
    };
    is_faithful.then_some(number)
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
    pub(super) mark: Option<Mark>,
    has_value: bool,
}

impl Guess {
    pub(super) fn new(mark: Option<Mark>) -> Self {
        Self { kinds: KINDS.into(), mark, has_value: false }
    }

    pub(super) fn observe(&mut self, text: &[u8]) {
        let mut scratch = Vec::new();
        self.kinds.retain(|kind| {
            *kind == Kind::Text || kind.push_item(text, self.mark, &mut scratch).is_some()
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
            let mut guess = Guess::new(mark);
            values.split('|').for_each(|value| guess.observe(value.as_bytes()));
            assert_eq!(guess.kind(), kind, "{values}");
        }
    }
}
