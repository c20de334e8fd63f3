//! What one field of a query column holds.

use serde::{Deserialize, Serialize};

use super::dates::parse_date;
use super::header::Header;
use super::notation::Notation;
use crate::failure::quoted;

/// From here on, `f64` skips some integers.
const FIRST_GAP: f64 = (1u64 << 53) as f64;

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
pub(crate) enum Cell {
    Missing,
    Number(f64),
    /// An integer that may not fit an `f64`.
    BigInteger(i128),
    /// Nanoseconds since 1970.
    Date(i128),
}

/// A cell, and the currency or percent sign that it came with.
pub(crate) type Marked = (Cell, Option<char>);

pub(super) fn is_missing(text: &[u8]) -> bool {
    let text = text.trim_ascii();
    ["", "NA", "N/A", "#N/A", "NaN", "null"]
        .iter()
        .any(|word| text.eq_ignore_ascii_case(word.as_bytes()))
}

/// A number as programs write it, which needs no further care.
#[inline(always)]
pub(super) fn plain_number(text: &[u8], notation: &Notation) -> Option<f64> {
    fast_float2::parse::<f64, _>(text)
        .ok()
        .filter(|number| number.abs() < FIRST_GAP && notation.is_plain(text))
}

impl Cell {
    pub(crate) fn parse(text: &[u8], notation: &mut Notation) -> Result<Marked, &'static str> {
        match plain_number(text, notation) {
            Some(number) => Ok((Self::Number(number), None)),
            None => Self::parse_unusual(String::from_utf8_lossy(text).trim(), notation),
        }
    }

    fn parse_unusual(text: &str, notation: &mut Notation) -> Result<Marked, &'static str> {
        if is_missing(text.as_bytes()) {
            return Ok((Self::Missing, None));
        } else if let Some((plain, unit)) = notation.plain(text)? {
            return Ok((Self::of_plain(&plain)?, unit));
        }
        let cell = match text.parse::<f64>() {
            Ok(nan) if nan.is_nan() => Self::Missing,
            Ok(infinity) => Self::Number(infinity),
            Err(_) => parse_date(text, &mut notation.date_order)?
                .map(Self::Date)
                .ok_or("is not a number or a valid date; correct it, or use --prefer if the column holds categories")?,
        };
        Ok((cell, None))
    }

    fn of_plain(text: &str) -> Result<Self, &'static str> {
        let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
        match text.parse::<f64>().unwrap_or(f64::INFINITY) {
            number if number.abs() < FIRST_GAP => Ok(Self::Number(number)),
            _ if !text.contains(['e', 'E']) && fraction.bytes().all(|digit| digit == b'0') => whole
                .parse()
                .map(Self::BigInteger)
                .map_err(|_| "has too many digits to compare exactly; scale the column down"),
            number if number.is_finite() => Ok(Self::Number(number)),
            _ => Err("is too large for a 64-bit float; scale the column down, or write inf"),
        }
    }

    /// A category's rank. `NA` is an ordinary category if it is declared.
    pub(super) fn category(text: &[u8], by_rank: &Header) -> Result<Self, String> {
        let text = String::from_utf8_lossy(text);
        let text = text.trim();
        if is_missing(text.as_bytes()) && by_rank.exact_matches(text).is_empty() {
            return Ok(Self::Missing);
        }
        match *by_rank.matches(text) {
            [rank] => Ok(Self::Number(rank as f64)),
            _ => Err(format!(
                "is not among the column's preferences (the nearest is {}); correct it, or add it with --prefer",
                quoted(by_rank.nearest(text).0)
            )),
        }
    }
}
