//! Rewrites the numbers and dates that would not read back as themselves, once they are printed
//! apart from the rest of their table.

use crate::dates::{parse_date, with_iso_day};
use crate::notation::{Mark, Notation, strip_signs};

/// How much of its tables' notation an output may keep.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Keeping {
    /// All that reads back.
    #[default]
    Notation,
    /// The order of day and month, but no decimal comma, as in JSON.
    DateOrder,
    /// None of it, since the tables differ.
    Nothing,
}

/// Spells the fields of one output.
///
/// A reader learns a notation from the first value that shows it. If that value comes before any
/// ambiguous one, fields are printed as they were written. Otherwise ambiguous numbers are
/// respelled throughout, and so are all the dates.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Respeller {
    /// How much the output may keep.
    pub keeping: Keeping,
    /// Whether the output shows its decimal mark in time, once that is known.
    pub shows_mark: Option<bool>,
    /// Whether the output shows its order of day and month in time, once that is known.
    pub shows_date_order: Option<bool>,
}

impl Notation {
    /// Whether a [`Respeller`] leaves alone all ASCII text with no comma and no `$`.
    pub fn is_usual(self) -> bool {
        self.decimal != Some(Mark::Comma) && self.date_order.is_none()
    }
}

impl Respeller {
    /// Notes a value that will be printed. A reader looks ahead in a file, so if all the values are
    /// known beforehand, any of them can show the notation.
    pub fn foresee(&mut self, notation: Notation, text: &str) {
        let mut alone = Self::default();
        alone.respell(notation, text, true);
        self.shows_mark = self.shows_mark.or(alone.shows_mark.filter(|&shows| shows));
        self.shows_date_order =
            self.shows_date_order.or(alone.shows_date_order.filter(|&shows| shows));
    }

    /// A field of a table with this notation as it must be printed, or `None` if it can be printed
    /// as it was written. A field that `is_read` is known to be a value. Any other may be a code, and
    /// is rewritten only if it would be misread.
    pub fn respell(&mut self, notation: Notation, text: &str, is_read: bool) -> Option<String> {
        // Under decimal points, only a currency sign can make a point ambiguous.
        let may_doubt_point =
            notation.decimal == Some(Mark::Comma) || text.contains('$') || !text.is_ascii();
        let has_mark = text.contains(',') || (may_doubt_point && text.contains('.'));
        let number = has_mark.then(|| self.respell_number(notation, text.trim(), is_read));
        number.flatten().or_else(|| self.respell_date(notation, text.trim(), is_read))
    }

    fn respell_number(
        &mut self,
        mut notation: Notation,
        text: &str,
        is_read: bool,
    ) -> Option<String> {
        let own = notation.decimal?;
        let value = notation.plain(text).ok()??;
        let mark = if self.keeping == Keeping::Notation { own } else { Mark::Point };
        let mut reader = Notation { decimal: (mark != own).then_some(mark), ..Notation::default() };
        let must_change = match reader.plain(text) {
            Ok(read) if read.as_ref() != Some(&value) => true,
            Ok(_) => {
                self.shows_mark =
                    self.shows_mark.or((is_read && reader.decimal.is_some()).then_some(true));
                false
            }
            Err(_) if mark != own => is_read || text.contains(','),
            Err(_) => is_read && !*self.shows_mark.get_or_insert(false),
        };
        must_change.then_some(())?;
        let (body, digits) = (strip_signs(text)?.1, value.0.trim_start_matches('-'));
        let digits = if mark == Mark::Comma { digits.replace('.', ",") } else { digits.into() };
        // A zero after three decimal places shows that they are not thousands.
        let spell = |zero| text.replacen(body, &format!("{digits}{zero}"), 1);
        ["", "0"]
            .map(spell)
            .into_iter()
            .find(|spelling| Notation::default().plain(spelling).is_ok())
    }

    fn respell_date(&mut self, notation: Notation, text: &str, is_read: bool) -> Option<String> {
        let order = notation.date_order?;
        let value = parse_date(text, &mut Some(order)).ok()??;
        let (iso, mut shown) = (with_iso_day(text, order)?, None);
        let read = parse_date(text, &mut shown).ok().flatten();
        let must_change = self.keeping == Keeping::Nothing
            || read.is_some_and(|read| read != value)
            || (is_read && !*self.shows_date_order.get_or_insert(shown == Some(order)));
        must_change.then_some(iso)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::cell::Cell;
    use crate::dates::DateOrder;
    use crate::field::Field;

    fn notation(decimal: Mark, order: DateOrder) -> Notation {
        Notation { decimal: Some(decimal), date_order: Some(order), ..Notation::default() }
    }

    #[test]
    fn a_field_changes_no_more_than_it_must() {
        for (text, keeping, is_read, printed) in [
            ("1,5", Keeping::Notation, true, None),
            ("1.234,5 €", Keeping::Notation, true, None),
            ("1.200", Keeping::Notation, false, Some("1200")),
            ("1,250", Keeping::Notation, true, Some("1,2500")),
            ("1,250", Keeping::Notation, false, None),
            ("-1.234,5 €", Keeping::DateOrder, false, Some("-1234.5 €")),
            ("1.200 €", Keeping::DateOrder, false, Some("1200 €")),
            ("192.168.100.200", Keeping::DateOrder, false, None),
            ("14/03/2024", Keeping::DateOrder, true, None),
            ("14/03/2024", Keeping::Nothing, false, Some("2024-03-14")),
            ("3/4/2024 9:30 PM", Keeping::Notation, true, Some("2024-04-03 9:30 PM")),
        ] {
            let found = Respeller { keeping, ..Respeller::default() }.respell(
                notation(Mark::Comma, DateOrder::Dmy),
                text,
                is_read,
            );
            assert_eq!(found.as_deref(), printed, "{text}");
        }
    }

    #[test]
    fn the_first_value_decides_for_all() {
        let print = |texts: [&str; 2]| {
            let (mut output, own) = (Respeller::default(), notation(Mark::Comma, DateOrder::Dmy));
            texts.map(|text| output.respell(own, text, true).unwrap_or(text.into()))
        };
        assert_eq!(print(["1,5", "1,250"]), ["1,5", "1,250"]);
        assert_eq!(print(["1,5", "1.200"]), ["1,5", "1200"]);
        assert_eq!(print(["14/03/2024", "02/04/2024"]), ["14/03/2024", "02/04/2024"]);
        assert_eq!(print(["02/04/2024", "14/04/2024"]), ["2024-04-02", "2024-04-14"]);
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_value_reads_back_with_no_notation_known(
            text in "-?[0-9]{1,3}([.,][0-9]{3}){0,2}([.,][0-9]{1,4})?( €|%)?|1?[0-9][./-]1?[0-9][./-]2024( 9:30)?",
            mark in proptest::sample::select(&[Mark::Point, Mark::Comma][..]),
            order in proptest::sample::select(&[DateOrder::Dmy, DateOrder::Mdy][..]),
            keeping in proptest::sample::select(&[Keeping::Notation, Keeping::DateOrder, Keeping::Nothing][..]),
        ) {
            let read = |text: &str, mut notation| Cell::read(Field::Text(text.as_bytes()), &mut notation);
            let own = notation(mark, order);
            if let Ok(value) = read(&text, own) {
                let printed = Respeller { keeping, ..Respeller::default() }.respell(own, &text, true).unwrap_or(text);
                prop_assert_eq!(read(&printed, Notation::default()), Ok(value), "{}", printed);
            }
        }
    }
}
