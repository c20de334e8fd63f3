//! What travels with a row to process 0, which may never have seen the row's shard.

use skyline_table::{Mark, Record, Style, Unit};

/// A payload starts with a position in each of these lists, and goes on with the record.
const STYLES: [Option<Style>; 6] = [
    None,
    Some(Style::Date),
    Some(Style::Number(Unit::S)),
    Some(Style::Number(Unit::Ms)),
    Some(Style::Number(Unit::Us)),
    Some(Style::Number(Unit::Ns)),
];
const MARKS: [Option<Mark>; 3] = [None, Some(Mark::Point), Some(Mark::Comma)];

#[derive(Debug)]
pub(super) struct Payload {
    pub(super) time_style: Option<Style>,
    pub(super) decimal_mark: Option<Mark>,
    pub(super) record: Record,
}

impl Payload {
    pub(super) fn write(&self, out: &mut Vec<u8>) {
        let style = STYLES.iter().position(|style| *style == self.time_style);
        let mark = MARKS.iter().position(|mark| *mark == self.decimal_mark);
        out.extend([style, mark].map(|position| position.unwrap_or(0) as u8));
        out.extend_from_slice(&self.record.bytes);
    }

    pub(super) fn read(bytes: &[u8]) -> Self {
        let (&[style, mark], record) = bytes.split_first_chunk().unwrap_or((&[0, 0], &[]));
        Self {
            time_style: STYLES.get(usize::from(style)).copied().flatten(),
            decimal_mark: MARKS.get(usize::from(mark)).copied().flatten(),
            record: Record { table: 0, bytes: record.into() },
        }
    }
}
