//! What a table's first rows show to be usual, so that a row which differs can be doubted.

use skyline_table::{Header, Lookalike};

use super::buffer::Buffer;
use super::csv::{Fields, Framer, Framing};

/// The most rows that are surveyed, and the most bytes.
const MOST_SURVEYED: (usize, usize) = (100, 1 << 20);
/// How many of a record's first fields may hold its label, after a row number or a group.
const LABEL_FIELDS: usize = 3;
/// The labels of a row of totals, in any case.
const TOTALS: [&str; 11] = [
    "total",
    "totals",
    "subtotal",
    "sub-total",
    "totale",
    "totaal",
    "gesamt",
    "summe",
    "insgesamt",
    "gesamtsumme",
    "gesamtergebnis",
];

/// A start that makes a record doubtful, unless the first rows all have it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Opening {
    Hash,
    Slashes,
    Percent,
    Total,
}

impl Opening {
    /// How a record starts, given its [label](label_of).
    pub(super) fn of(record: &[u8], label: &[u8]) -> Option<Self> {
        // A spreadsheet's errors, such as #N/A and #DIV/0!, start with a hash too.
        let is_error = matches!(label.trim_ascii(), b"#N/A" | [b'#', b'A'..=b'Z', .., b'!' | b'?']);
        match record.trim_ascii_start() {
            [b'#', ..] if !is_error => Some(Self::Hash),
            [b'/', b'/', ..] => Some(Self::Slashes),
            [b'%', ..] => Some(Self::Percent),
            _ => is_total(label).then_some(Self::Total),
        }
    }

    /// A quick test, which is true of every record that has an opening and starts with its label.
    #[inline(always)]
    pub(super) fn may_start(label: &[u8]) -> bool {
        matches!(label.first(), Some(b'#' | b'/' | b'%'))
            || (matches!(label.last(), Some(b':' | b' ' | b')' | b'A'..)) && is_total(label))
    }

    pub(super) fn lookalike(self) -> Lookalike {
        if self == Self::Total { Lookalike::Total } else { Lookalike::Comment }
    }
}

/// The field that says what a record is: `Total` among its first fields, or else the first that is
/// not blank.
#[inline(always)]
pub(super) fn label_of<'a>(mut fields: impl Iterator<Item = &'a [u8]>) -> Option<&'a [u8]> {
    let first = fields.find(|field| !field.iter().all(u8::is_ascii_whitespace))?;
    let is_comment = matches!(first.first(), Some(b'#' | b'/' | b'%'));
    later_total(fields).filter(|_| !is_comment).or(Some(first))
}

/// Given the fields after a record's first, the one that labels it as a total, if any does.
#[inline(always)]
pub(super) fn later_total<'a>(fields: impl Iterator<Item = &'a [u8]>) -> Option<&'a [u8]> {
    let is_capitalised = |field: &[u8]| matches!(field.first(), Some(b'T' | b'G' | b'S'));
    fields.take(LABEL_FIELDS - 1).find(|field| is_capitalised(field) && is_total_word(field))
}

#[inline]
fn is_total_word(label: &[u8]) -> bool {
    let label = label.trim_ascii();
    let label = label.strip_suffix(b":").unwrap_or(label);
    TOTALS.iter().any(|word| label.eq_ignore_ascii_case(word.as_bytes()))
        || label.last_chunk::<6>().is_some_and(|end| end.eq_ignore_ascii_case(b" total"))
}

#[inline]
fn is_total(label: &[u8]) -> bool {
    // `Total sales` is a sum, where `Total Recall` is a name. In lower case, `all` is often a setting.
    is_total_word(label)
        || matches!(
            label.trim_ascii(),
            b"All" | b"Sum" | [b'T', b'o', b't', b'a', b'l', b' ', b'a'..=b'z' | b'(', ..]
        )
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct FirstRows {
    /// How many blank fields they all have after the header's last column.
    pub(crate) extra_fields: usize,
    /// The opening that they all have, as ids and colours may all start with a hash.
    pub(crate) opening: Option<Opening>,
    /// Whether this rests on more than one unusual row.
    pub(crate) is_settled: bool,
}

impl FirstRows {
    /// Surveys the rows ahead, without taking them. The survey ends at the first row that shows
    /// nothing to be unusual, and waits for no more than `awaited` rows. `None` if there is no row.
    pub(super) fn survey(
        buffer: &mut Buffer,
        (framing, header): (Framing, &Header),
        awaited: usize,
        known_opening: Option<Option<Opening>>,
    ) -> Option<Self> {
        let width = header.names().len();
        let (mut framer, mut fields) = (Framer::new(framing), Fields::default());
        let (mut all, mut count, mut start) = (None::<Self>, 0, 0);
        while count < MOST_SURVEYED.0 && start < MOST_SURVEYED.1 {
            // The last line of a growing file may be torn, so it counts only if there is no other.
            let text = if count == 0 { buffer.ahead() } else { buffer.lasting() };
            let Some(length) = text.get(start..).and_then(|rest| framer.first_end(rest)) else {
                if count >= awaited || start > text.len() || !buffer.read_more() {
                    break;
                }
                continue;
            };
            let record = &text[start..start + length];
            (framer, start) = (Framer::new(framing), start + length + 1);
            let is_split = match framing.delimiter {
                _ if framing.is_comment(record) => false,
                Some(delimiter) => fields.split(record, delimiter).is_ok(),
                None => fields.fill_from_json(record, header).is_ok(),
            };
            let label = label_of(fields.all());
            let Some(label) = label.filter(|_| is_split && fields.len() >= width) else { continue };
            let (extra_fields, opening) = (fields.len() - width, Opening::of(record, label));
            let so_far = all.get_or_insert(Self { extra_fields, opening, is_settled: false });
            so_far.extra_fields = so_far.extra_fields.min(extra_fields);
            so_far.opening =
                known_opening.unwrap_or(so_far.opening.filter(|&it| Some(it) == opening));
            count += 1;
            so_far.is_settled = count > 1 || (extra_fields == 0 && opening.is_none());
            if so_far.extra_fields == 0 && (so_far.opening.is_none() || known_opening.is_some()) {
                break;
            }
        }
        all
    }
}
