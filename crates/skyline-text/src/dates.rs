//! Dates as people write them. Each is respelled in ISO 8601, which jiff then checks and reads.

use jiff::civil;
use jiff::fmt::temporal::Pieces;

use crate::duration::DAY;
use crate::unreadable::Unreadable;

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
const WEEKDAYS: [&str; 7] =
    ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];

/// Whether the day or the month comes first in a date.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize, serde::Serialize)]
pub enum DateOrder {
    /// 03/04/2024 is in April
    Dmy,
    /// 03/04/2024 is in March
    Mdy,
}

/// Parses a date as nanoseconds since 1970, or gives `None` if the text is not a date. A date with
/// no offset is taken as UTC.
pub(crate) fn parse_date(
    text: &str,
    order: &mut Option<DateOrder>,
) -> Result<Option<i128>, Unreadable> {
    if let Some(time) = parse_iso(text) {
        return Ok(Some(time));
    }
    let lower = text.to_lowercase();
    let Some(([first, second, third], dotted, rest)) = three_parts(&lower) else { return Ok(None) };
    let Some((clock, later)) = iso_clock(rest) else { return Ok(None) };
    let date = |year: &str, month: &str, day: &str| {
        let month =
            named(&MONTHS, month).map_or_else(|| month.to_owned(), |index| (index + 1).to_string());
        let time = parse_iso(&format!("{year}-{month:0>2}-{day:0>2}{clock}"));
        time.filter(|_| year.len() == 4).map(|time| time + later)
    };
    if first.len() == 4 && named(&MONTHS, first).is_none() {
        return Ok(date(first, second, third));
    }
    let (day_first, month_first) = (date(third, second, first), date(third, first, second));
    if named(&MONTHS, first).or(named(&MONTHS, second)).is_some() || day_first == month_first {
        return Ok(day_first.or(month_first));
    }
    // A date with dots, such as 03.04.2024, has the day first unless the order is already known.
    let found = match (day_first, month_first, *order) {
        (Some(_), Some(_), None) if !dotted => return Err(Unreadable::AmbiguousDate),
        (Some(_), _, None | Some(DateOrder::Dmy)) => DateOrder::Dmy,
        (_, Some(_), None | Some(DateOrder::Mdy)) => DateOrder::Mdy,
        _ => return Err(Unreadable::OtherDateOrder),
    };
    *order = Some(found);
    Ok(if found == DateOrder::Dmy { day_first } else { month_first })
}

/// A date that starts with its day and month as numbers in this order, respelled to start as in
/// ISO 8601. `None` for any other date.
pub(crate) fn with_iso_day(text: &str, order: DateOrder) -> Option<String> {
    let lower = text.to_ascii_lowercase();
    let ([first, second, year], _, rest) = three_parts(&lower)?;
    [first, second].iter().all(|part| part.len() <= 2).then_some(())?;
    let (day, month) = if order == DateOrder::Dmy { (first, second) } else { (second, first) };
    Some(format!("{year}-{month:0>2}-{day:0>2}{}", &text[text.len() - rest.len()..]))
}

fn parse_iso(text: &str) -> Option<i128> {
    let pieces = Pieces::parse(text).ok()?;
    let offset = match pieces.to_numeric_offset() {
        Some(offset) => offset.seconds(),
        None if pieces.time_zone_annotation().is_some() => return None,
        None => 0,
    };
    let clock = pieces.time().unwrap_or(civil::Time::midnight());
    let local =
        pieces.date().to_datetime(clock).duration_since(civil::date(1970, 1, 1).at(0, 0, 0, 0));
    // jiff reads second 60 as 59 and keeps its fraction, so time would run backwards. Instead,
    // every instant of a leap second maps to the start of the next minute.
    let whole = text.split(['.', ',']).next().unwrap_or(text);
    let is_leap = clock.second() == 59 && (whole.contains(":60") || whole.contains("5960"));
    let leap = if is_leap { 1_000_000_000 - i128::from(clock.subsec_nanosecond()) } else { 0 };
    Some(local.as_nanos() + leap - i128::from(offset) * 1_000_000_000)
}

/// The position of the name that `word` spells or abbreviates, in at least three letters.
fn named(names: &[&str], word: &str) -> Option<usize> {
    names.iter().position(|name| word.len() >= 3 && name.starts_with(word))
}

/// Splits off a date's three parts, skipping any weekday. Also returns whether a dot follows the
/// first part, and the text after the third.
fn three_parts(text: &str) -> Option<([&str; 3], bool, &str)> {
    fn word(text: &str) -> (&str, &str) {
        let text = text.trim_start_matches([' ', ',', '.', '/', '-']);
        let is_number = text.starts_with(|c: char| c.is_ascii_digit());
        text.split_at(
            text.find(|c: char| if is_number { !c.is_ascii_digit() } else { !c.is_alphabetic() })
                .unwrap_or(text.len()),
        )
    }
    let text = Some(text).filter(|text| text.starts_with(char::is_alphanumeric))?;
    let (first, after) =
        word(if named(&WEEKDAYS, word(text).0).is_some() { word(text).1 } else { text });
    let (second, rest) = word(after);
    let (third, rest) = word(rest);
    Some(([first, second, third], after.starts_with('.'), rest))
}

/// Respells a time of day such as ` 9:30 pm utc+01:00` in ISO 8601. Also returns the nanoseconds to
/// add, which are a day for 24:00 and otherwise 0.
fn iso_clock(text: &str) -> Option<(String, i128)> {
    let text = text.trim_start_matches([' ', ',', ':', 't']);
    if !text.starts_with(|c: char| c.is_ascii_digit()) {
        return Some((format!("T00:00{}", iso_offset(text)?), 0));
    }
    let (hour, rest) = text.split_once(':')?;
    let (minutes, rest) = rest.split_at(
        rest.find(|c: char| !c.is_ascii_digit() && !":.,".contains(c)).unwrap_or(rest.len()),
    );
    let (hour, rest) = (hour.parse::<u8>().ok()?, rest.trim_start());
    let (hour, zone) = match (rest.strip_prefix("am"), rest.strip_prefix("pm")) {
        (None, None) => (hour, rest),
        _ if !(1..=12).contains(&hour) => return None,
        (Some(zone), _) => (hour % 12, zone),
        (_, Some(zone)) => (hour % 12 + 12, zone),
    };
    let is_end_of_day = hour == 24 && !minutes.contains(|c| ('1'..='9').contains(&c));
    let (hour, later) = if is_end_of_day { (0, DAY) } else { (hour, 0) };
    // Digits past the nanoseconds are cut off.
    let end = minutes.find(['.', ',']).map_or(minutes.len(), |point| minutes.len().min(point + 10));
    minutes[end..].bytes().all(|byte| byte.is_ascii_digit()).then_some(())?;
    Some((format!("T{hour:02}:{}{}", &minutes[..end], iso_offset(zone.trim_start())?), later))
}

/// The offset in a zone such as `utc`, `gmt+0100 (cet)` or `+0000 utc`. A bare name such as `est`
/// gives `None`.
fn iso_offset(zone: &str) -> Option<&str> {
    let zone = zone.strip_prefix("utc").or(zone.strip_prefix("gmt")).unwrap_or(zone);
    let (offset, name) = zone.split_once(' ').unwrap_or((zone, ""));
    let is_named =
        offset.starts_with(['+', '-']) && !name.contains(':') && !["am", "pm"].contains(&name);
    (is_named || (name.is_empty() && ["", "z"].contains(&offset))).then_some(offset)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::duration::SECOND;

    const SPELLINGS: [(&str, Option<DateOrder>); 9] = [
        ("%Y-%m-%d %H:%M:%S UTC", None),
        ("%Y/%-m/%-d %-H:%M:%S", None),
        ("%d.%m.%Y, %H:%M:%S", None),
        ("%a, %d %b %Y %H:%M:%S +0000", None),
        ("%B %-d, %Y %-I:%M:%S %p", None),
        ("%d-%b-%Y %H:%M:%S GMT", None),
        ("%d/%b/%Y:%H:%M:%S +00:00", None),
        ("%d/%m/%Y %H:%M:%S", Some(DateOrder::Dmy)),
        ("%-m/%-d/%Y %I:%M:%S%P", Some(DateOrder::Mdy)),
    ];

    #[test]
    fn what_is_not_clearly_a_date_is_none() {
        for text in [
            "3/4/24",
            "2024-02-30",
            "2024-03-01 09:30 EST",
            "13/13/2024",
            "1/1/2024 13:00 pm",
            "2024-03",
            "-1-1-2024",
            "May 2024",
        ] {
            assert_eq!(parse_date(text, &mut None), Ok(None), "{text}");
        }
        assert_eq!(parse_date("1/1/1970 05:30 +05:30", &mut None), Ok(Some(0)));
        assert_eq!(
            parse_date("1/13/1970", &mut Some(DateOrder::Dmy)),
            Err(Unreadable::OtherDateOrder)
        );
    }

    #[test]
    fn offsets_leap_seconds_and_the_end_of_a_day_are_what_they_say() {
        let hour = 3600 * SECOND;
        for (text, time) in [
            ("1970-01-01+01:00", -hour),
            ("1970-01-01 +0100", -hour),
            ("1970-01-01-05:00", 5 * hour),
            ("1970-01-01Z", 0),
            ("1970-01-01T24:00:00", 24 * hour),
            ("1970-01-01 24:00+01:00", 23 * hour),
            ("1970-01-01 00:00:00 +0000 UTC", 0),
            ("1970-01-01 00:00:00.5 -0700 MST m=+0.01", 7 * hour + SECOND / 2),
            ("Thu Jan 01 1970 01:00:00 GMT+0100 (Central European Time)", 0),
            ("1970-01-01T00:00:00.1234567891Z", 123_456_789),
            ("1969-12-31T23:59:60.2Z", 0),
            ("1970-01-01 05:29:60.2000000+05:30", 0),
            ("1969-12-31T23:59:59.5960Z", -404_000_000),
        ] {
            assert_eq!(parse_date(text, &mut None), Ok(Some(time)), "{text}");
        }
        for text in ["1970-01-01T24:00:01", "1970-01-01 +01:00 09:30", "1970-01-01 09:30 +0100 pm"]
        {
            assert_eq!(parse_date(text, &mut None), Ok(None), "{text}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn every_spelling_reads_back_or_is_called_ambiguous(second in -2_000_000_000..4_000_000_000i64) {
            for (format, mut order) in SPELLINGS {
                let text = jiff::Timestamp::from_second(second).unwrap().strftime(format).to_string();
                let (expected, guessed) = (Ok(Some(i128::from(second) * 1_000_000_000)), parse_date(&text, &mut None));
                prop_assert!(guessed == expected || (order.is_some() && guessed == Err(Unreadable::AmbiguousDate)), "{}", text);
                prop_assert_eq!(parse_date(&text, &mut order), expected);
            }
        }

        #[test]
        fn a_date_always_has_a_year_of_four_digits(text in "([0-9]{1,4}|[-/.: ,té]|mar|pm){0,9}") {
            let has_year = text.as_bytes().windows(4).any(|four| four.iter().all(u8::is_ascii_digit));
            prop_assert!(has_year || parse_date(&text, &mut None) == Ok(None));
        }
    }
}
