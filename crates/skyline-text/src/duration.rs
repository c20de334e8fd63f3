//! Lengths of time, in whole nanoseconds.

use jiff::{Span, SpanRelativeTo};

use crate::fixed_point::parse_decimal;

pub(crate) const SECOND: i128 = 1_000_000_000;
/// A day in nanoseconds.
pub const DAY: i128 = 86_400 * SECOND;

const DURATION_UNITS: [(&str, i128); 8] = [
    ("ns", 1),
    ("us", 1_000),
    ("ms", 1_000_000),
    ("s", SECOND),
    ("m", 60 * SECOND),
    ("h", 3_600 * SECOND),
    ("d", DAY),
    ("w", 7 * DAY),
];

/// Why text is not a valid duration or window length.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant is explained by its message")]
pub enum DurationError {
    #[error(
        "give a whole number of rows (1000), or a number and one of ns, us, ms, s, m, h, d, w (7d)"
    )]
    Malformed,
    #[error("that is longer than the clock's 292 years; give a shorter one, or none")]
    TooLong,
    #[error("that is too many rows; leave the window out")]
    TooManyRows,
    #[error("a window of length 0 holds no rows; give a longer one, or none")]
    Zero,
}

/// A duration as text, rounded up to a whole number of the largest unit that it reaches.
pub fn duration_at_least(nanoseconds: u64) -> String {
    let (name, size) = DURATION_UNITS
        .iter()
        .rfind(|(_, size)| *size <= nanoseconds.into())
        .unwrap_or(&DURATION_UNITS[0]);
    format!("{}{name}", nanoseconds.div_ceil(*size as u64))
}

/// A length of time in the largest unit of which it is a whole number, such as `90m`.
pub fn exact_duration(nanoseconds: u64) -> String {
    let length = i128::from(nanoseconds);
    let (name, size) =
        DURATION_UNITS.iter().rfind(|(_, size)| length % size == 0).unwrap_or(&DURATION_UNITS[0]);
    format!("{}{name}", length / size)
}

/// The nanoseconds in a length of time such as `7d`, `1.5h` or `1h30m`.
///
/// # Errors
/// The text is malformed, or the duration is longer than the clock's 292 years.
pub fn parse_duration(text: &str) -> Result<u64, DurationError> {
    let malformed = DurationError::Malformed;
    let (mut rest, mut total) = (text.trim(), 0i128);
    loop {
        let (number, after) = rest.split_at(rest.find(char::is_alphabetic).ok_or(malformed)?);
        let (unit, after) =
            after.split_at(after.find(|c: char| !c.is_alphabetic()).unwrap_or(after.len()));
        let (_, size) = DURATION_UNITS.iter().find(|(name, _)| *name == unit).ok_or(malformed)?;
        // Fifteen places keep a fraction of a week exact to the nanosecond.
        let amount = parse_decimal(number.trim().as_bytes(), 15).filter(|amount| *amount >= 0);
        total += amount.ok_or(malformed)?.saturating_mul(*size) / 10i128.pow(15);
        rest = after;
        if total > i64::MAX.into() {
            return Err(DurationError::TooLong);
        } else if rest.is_empty() {
            return Ok(total as u64);
        }
    }
}

/// Parses a duration as a table may write it, in nanoseconds: `12ms`, `PT1H`, `0 days 00:04:10` or
/// `09:30:00`. Months and years have no fixed length, so they give `None`.
pub(crate) fn read_duration(text: &str) -> Option<i128> {
    let by_jiff = |text: &str| {
        let length = text.parse::<Span>().ok()?.to_duration(SpanRelativeTo::days_are_24_hours());
        Some(length.ok()?.as_nanos())
    };
    // pandas and Python give the days a sign of their own: `-1 days +23:00:00` is minus one hour.
    if let Some((days, clock)) = text.rsplit_once(' ').filter(|(_, clock)| clock.contains(':')) {
        return Some(by_jiff(days.trim_end_matches([',', ' ']))? + by_jiff(clock)?);
    }
    parse_duration(text).ok().map(i128::from).or_else(|| by_jiff(&text.replace('μ', "u")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn durations_are_exact() {
        let minute = 60_000_000_000;
        for (text, length) in
            [("90m", 90 * minute), ("1.5h", 90 * minute), ("1h 30m", 90 * minute), ("3ns", 3)]
        {
            assert_eq!(parse_duration(text), Ok(length));
        }
        for text in ["", "7", "d", "-1d", "7days", "1h30", "1.2.3s", "300000w", "1e400s"] {
            assert!(parse_duration(text).is_err(), "{text}");
        }
    }

    #[test]
    fn a_table_has_more_ways_to_write_one() {
        for text in ["90m", "PT1H30M", "0 days 01:30:00.000000", "1:30:00", "90 minutes", "0.0625d"]
        {
            assert_eq!(read_duration(text), Some(5400 * SECOND), "{text}");
        }
        for text in ["-1 days +22:30:00", "-1 day, 22:30:00", "-01:30:00", "-90m", "-PT90M"] {
            assert_eq!(read_duration(text), Some(-5400 * SECOND), "{text}");
        }
        for text in ["09:30", "350M", "7B", "P1M", "1 month", "1y", "x 01:30:00"] {
            assert_eq!(read_duration(text), None, "{text}");
        }
    }
}
