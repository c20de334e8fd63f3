//! What one field of a query column holds.

use skyline_core::{Error, PartialOrder};

use super::time;
use crate::failure::quoted;

/// From here on, `f64` skips some integers.
const FIRST_GAP: f64 = (1u64 << 53) as f64;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Cell {
    Missing,
    Number(f64),
    /// An integer that may not fit an `f64`.
    BigInteger(i128),
    /// Nanoseconds since 1970.
    Date(i128),
}

pub(super) fn is_missing(text: &[u8]) -> bool {
    text.is_empty() || text.eq_ignore_ascii_case(b"NA") || text.eq_ignore_ascii_case(b"NaN")
}

impl Cell {
    #[inline]
    pub(crate) fn parse(text: &[u8]) -> Result<Self, &'static str> {
        match fast_float2::parse::<f64, _>(text) {
            Ok(number) if number.abs() < FIRST_GAP => Ok(Self::Number(number)),
            _ => Self::parse_unusual(text.trim_ascii()),
        }
    }

    /// A category's rank. `NA` is an ordinary category if the order declares it.
    pub(super) fn category(text: &[u8], order: &PartialOrder) -> Result<Self, String> {
        let text = String::from_utf8_lossy(text);
        let text = text.trim();
        if is_missing(text.as_bytes()) && !order.declares(text) {
            return Ok(Self::Missing);
        }
        order.rank(text).map(Self::Number).map_err(|error| match error {
            Error::UnknownValue { nearest, .. } => format!(
                "is not among the column's preferences (the nearest is {}); correct it, or add it with --prefer",
                quoted(nearest)
            ),
            other => other.to_string(),
        })
    }

    fn parse_unusual(text: &[u8]) -> Result<Self, &'static str> {
        let digits = text.strip_prefix(b"-").or(text.strip_prefix(b"+")).unwrap_or(text);
        match fast_float2::parse::<f64, _>(text) {
            _ if is_missing(text) => Ok(Self::Missing),
            Ok(number) if number.is_nan() => Ok(Self::Missing),
            Ok(number) if number.abs() < FIRST_GAP => Ok(Self::Number(number)),
            Ok(_) if digits.iter().all(u8::is_ascii_digit) => String::from_utf8_lossy(text)
                .parse()
                .map(Self::BigInteger)
                .map_err(|_| "has too many digits to compare exactly; scale the column down"),
            Ok(number) if number.is_infinite() && digits.iter().any(u8::is_ascii_digit) => {
                Err("is too large for a 64-bit float; scale the column down, or write inf")
            }
            Ok(number) => Ok(Self::Number(number)),
            Err(_) => time::parse_date(text).map(Self::Date).ok_or(
                "is not a number or a valid ISO 8601 date; correct it, or use --prefer if the column holds categories",
            ),
        }
    }
}
