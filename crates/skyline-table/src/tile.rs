//! The plain numbers of a few records, which are read a column at a time.

use std::ops::Range;

use crate::cell::{FIRST_GAP, plain_number};
use crate::notation::Notation;
use crate::records::Records;

/// The most rows in a tile. With a few columns, a tile of this size stays in the L1 cache.
const ROWS: usize = 256;

#[derive(Debug, Default)]
pub(crate) struct Tile {
    pub(crate) records: Range<usize>,
    /// The values in row-major order. NaN stands for a field that is not a plain number.
    pub(crate) values: Vec<f64>,
    /// Whether every field was a plain number, so that `values` has no NaN.
    pub(crate) is_all_plain: bool,
}

impl Tile {
    /// Reads the first `width` columns of up to `ROWS` records, from the start of `records`.
    ///
    /// Reading ahead is safe: a plain number stays plain, whatever is learnt of the notation later.
    #[inline(never)]
    pub(crate) fn read(
        &mut self,
        table: &impl Records,
        records: Range<usize>,
        width: usize,
        notation: &Notation,
    ) {
        self.records = records.start..records.end.min(records.start + ROWS);
        self.values.resize(self.records.len() * width, 0.0);
        self.is_all_plain = true;
        let numbers = &mut [0.0; ROWS][..self.records.len()];
        for column in 0..width {
            table.read_numbers(column, records.start, notation, numbers);
            // With no early exit, this test is done in SIMD.
            let is_exact = |number: &f64| number.abs() < FIRST_GAP;
            if !numbers.iter().fold(true, |all, number| all & is_exact(number)) {
                for (number, record) in numbers.iter_mut().zip(self.records.clone()) {
                    if !is_exact(number) {
                        let plain = plain_number(table.field(record, column), notation);
                        self.is_all_plain &= plain.is_some();
                        *number = plain.unwrap_or(f64::NAN);
                    }
                }
            }
            let rows = self.values.chunks_exact_mut(width);
            rows.zip(&*numbers).for_each(|(row, &number)| row[column] = number);
        }
    }

    /// A record's values, if all are plain.
    #[inline]
    pub(crate) fn row(&self, record: usize, width: usize) -> Option<&[f64]> {
        let row = &self.values[(record - self.records.start) * width..][..width];
        (self.is_all_plain || !row.iter().any(|value| value.is_nan())).then_some(row)
    }
}
