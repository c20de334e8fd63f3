//! A column of text, read where its fields lie among the bytes of a file.

use std::ops::Range;
use std::sync::Arc;

use crate::cell::FIRST_GAP;
use crate::decimals::read_decimals;
use crate::formula::unescaped;
use crate::notation::{Mark, Notation};

/// A range of bytes, as two 32-bit offsets.
///
/// Both offsets share one word, since storing two words and at once loading them as one defeats
/// store forwarding and stalls the processor.
#[derive(Clone, Copy, Debug)]
pub struct Span(u64);

impl Span {
    /// The range must end before 4 GiB.
    #[inline]
    pub fn new(range: Range<usize>) -> Self {
        Self(range.start as u64 | (range.end as u64) << 32)
    }

    /// The bytes of this span.
    #[inline]
    pub fn of(self, bytes: &[u8]) -> &[u8] {
        &bytes[self.range()]
    }

    /// The span as a range.
    #[inline]
    pub fn range(self) -> Range<usize> {
        self.0 as u32 as usize..(self.0 >> 32) as usize
    }
}

/// One column of a table of text.
#[derive(Clone, Debug)]
pub struct Texts {
    /// The text. The byte before a field is a quote only if the field was quoted.
    pub bytes: Arc<Vec<u8>>,
    /// The fields of all the table's columns, row by row.
    pub fields: Arc<Vec<Span>>,
    /// How many columns the table has.
    pub width: usize,
    /// Which of those columns this is.
    pub column: usize,
    /// Whether a field may have an apostrophe that [escapes a formula](crate::Formulas).
    pub has_escapes: bool,
}

impl Texts {
    /// A row's field.
    #[inline(always)]
    pub fn get(&self, row: usize) -> &[u8] {
        let text = self.fields[row * self.width + self.column].of(&self.bytes);
        unescaped(text).filter(|_| self.has_escapes).unwrap_or(text)
    }

    /// Whether a row's field was written with no quotes.
    #[inline]
    pub fn is_bare(&self, row: usize) -> bool {
        !self.bytes[..self.fields[row * self.width + self.column].range().start].ends_with(b"\"")
    }

    /// Sets each of `numbers` to its row's value if that is a plain decimal such as `-12.5`, and
    /// otherwise to NaN. [`Cell::read`](crate::Cell::read) can tell what the other fields mean.
    pub fn read_numbers(&self, rows: &[u32], notation: &Notation, numbers: &mut [f64]) {
        let (fields, width) = (self.fields.get(self.column..).unwrap_or_default(), self.width);
        let fields = rows.iter().map(|&row| fields[row as usize * width].range());
        read_decimals(&self.bytes, fields, notation.decimal == Some(Mark::Point), numbers);
        numbers.iter_mut().for_each(|it| *it = if it.abs() < FIRST_GAP { *it } else { f64::NAN });
    }
}
