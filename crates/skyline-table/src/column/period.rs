//! pandas' periods, which Arrow holds as counts of a frequency.

use std::fmt;

use arrow_schema::TimeUnit;
use jiff::civil;
use skyline_text::{DAY, Field};

use super::units::{MILLISECOND, nanoseconds_in};

const MONTHS: [&str; 12] =
    ["JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC"];
const WEEKDAYS: [&str; 7] = ["SUN", "MON", "TUE", "WED", "THU", "FRI", "SAT"];

/// The frequency of pandas' periods. Period N starts `N * length + shift` months, days or nanoseconds after 1970 does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the type's own documentation covers them")]
pub enum Period {
    Months { length: i64, shift: i64 },
    Days { length: i64, shift: i64 },
    Weekdays,
    Nanoseconds(i64),
}

impl Period {
    /// Reads the metadata of the extension type, such as `{"freq": "Q-DEC"}`.
    pub(crate) fn of_metadata(json: &str) -> Option<Self> {
        let metadata: serde_json::Value = serde_json::from_str(json).ok()?;
        // A multiple, as in 2M, changes only where a period ends.
        let frequency = metadata["freq"].as_str()?.trim_start_matches(char::is_numeric);
        let (unit, anchor) = frequency.split_once('-').unwrap_or((frequency, ""));
        let number = |names: &[&str]| Some(names.iter().position(|&name| name == anchor)? as i64);
        let time = |unit| Self::Nanoseconds(nanoseconds_in(unit) as i64);
        Some(match unit {
            "Y" | "A" => Self::Months { length: 12, shift: number(&MONTHS)? - 11 },
            "Q" => Self::Months { length: 3, shift: number(&MONTHS)? - 11 },
            "M" => Self::Months { length: 1, shift: 0 },
            "W" => Self::Days { length: 7, shift: number(&WEEKDAYS)? - 10 },
            "D" => Self::Days { length: 1, shift: 0 },
            "B" => Self::Weekdays,
            "h" | "H" => Self::Nanoseconds((DAY / 24) as i64),
            "min" | "T" => Self::Nanoseconds((60_000 * MILLISECOND) as i64),
            "s" | "S" => time(TimeUnit::Second),
            "ms" | "L" => time(TimeUnit::Millisecond),
            "us" | "U" => time(TimeUnit::Microsecond),
            "ns" | "N" => time(TimeUnit::Nanosecond),
            _ => return None,
        })
    }

    /// When a period starts. `None` if that is beyond the calendar.
    pub(crate) fn start(self, count: i64) -> Option<Field<'static>> {
        Some(match self {
            Self::Months { length, shift } => {
                let months = count.checked_mul(length)?.checked_add(shift)?;
                let year = (1970 + months.div_euclid(12)).try_into().ok()?;
                let first = civil::Date::new(year, 1 + months.rem_euclid(12) as i8, 1).ok()?;
                Field::Date(first.duration_since(civil::date(1970, 1, 1)).as_hours() / 24)
            }
            Self::Days { length, shift } => {
                Field::Date(count.checked_mul(length)?.checked_add(shift)?)
            }
            Self::Weekdays => {
                // 1970 began on a Thursday, three weekdays after a Monday.
                let since_monday = count.checked_add(3)?;
                let days = since_monday.div_euclid(5).checked_mul(7)?;
                Field::Date(days.checked_add(since_monday.rem_euclid(5) - 3)?)
            }
            Self::Nanoseconds(length) => Field::DateTime(i128::from(count) * i128::from(length)),
        })
    }
}

impl fmt::Display for Period {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Months { length, shift } => write!(f, "period[{length} months{shift:+}]"),
            Self::Days { length, shift } => write!(f, "period[{length} days{shift:+}]"),
            Self::Weekdays => f.write_str("period[weekday]"),
            Self::Nanoseconds(length) => write!(f, "period[{length} ns]"),
        }
    }
}
