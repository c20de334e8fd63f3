//! What a table's first rows show to be usual, so that a row which differs can be doubted.

use skyline_table::Lookalike;

use super::buffer::Buffer;
use super::csv::{Fields, Framer};
use super::splitter::Splitter;

/// The most rows that are surveyed, and the most bytes.
const MOST_SURVEYED: (usize, usize) = (100, 1 << 20);
/// The labels of a row of totals, in lower case. A subtotal's label may also end in ` total`.
const TOTALS: [&str; 9] = [
    "total",
    "totals",
    "subtotal",
    "sub-total",
    "totale",
    "totaal",
    "gesamt",
    "summe",
    "insgesamt",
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
    /// How a record starts. `label` is its first field that is not blank.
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
            || (matches!(label.last(), Some(b':' | b' ' | b'A'..)) && is_total(label))
    }

    pub(super) fn lookalike(self) -> Lookalike {
        if self == Self::Total { Lookalike::Total } else { Lookalike::Comment }
    }
}

#[inline]
fn is_total(label: &[u8]) -> bool {
    let label = label.trim_ascii();
    let label = label.strip_suffix(b":").unwrap_or(label);
    TOTALS.iter().any(|word| label.eq_ignore_ascii_case(word.as_bytes()))
        || label.last_chunk::<6>().is_some_and(|end| end.eq_ignore_ascii_case(b" total"))
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct FirstRows {
    /// How many blank fields they all have after the header's last column.
    pub(super) extra_fields: usize,
    /// The opening that they all have, as ids and colours may all start with a hash.
    pub(super) opening: Option<Opening>,
}

impl FirstRows {
    /// Surveys the rows ahead, without taking them. The survey ends at the first row that shows
    /// nothing to be unusual, and waits for no more than `awaited` rows. `None` if there is no row.
    pub(super) fn survey(
        buffer: &mut Buffer,
        splitter: &Splitter,
        awaited: usize,
        known_opening: Option<Option<Opening>>,
    ) -> Option<Self> {
        let (framing, width) = (splitter.framing, splitter.header.names().len());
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
                None => fields.fill_from_json(record, &splitter.header).is_ok(),
            };
            let label = fields.all().find(|field| !field.trim_ascii().is_empty());
            let Some(label) = label.filter(|_| is_split && fields.len() >= width) else { continue };
            let (extra_fields, opening) = (fields.len() - width, Opening::of(record, label));
            let so_far = all.get_or_insert(Self { extra_fields, opening });
            so_far.extra_fields = so_far.extra_fields.min(extra_fields);
            so_far.opening =
                known_opening.unwrap_or(so_far.opening.filter(|&it| Some(it) == opening));
            count += 1;
            if so_far.extra_fields == 0 && (so_far.opening.is_none() || known_opening.is_some()) {
                break;
            }
        }
        all
    }
}
