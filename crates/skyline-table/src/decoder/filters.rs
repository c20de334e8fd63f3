//! Applies a query's filters to a record.

use skyline_text::{Cell, Field};

use super::{Decoder, category};
use crate::block::Block;
use crate::decoded::{Decoded, Fault};
use crate::filter::{Filter, Outcome};
use crate::question::{Missing, Pick};

impl Decoder {
    /// Finds the filters that test a compared column or the time, given the position in a table of
    /// each of the query's names.
    pub(crate) fn locate_filters(&mut self, positions: &[usize]) {
        let required = || (0..self.columns.len()).chain(self.query.time_column());
        let filters = positions[self.query.key_columns().end..].iter().take(self.filtered.len());
        self.filtered =
            filters.map(|&own| required().find(|&column| positions[column] == own)).collect();
    }

    /// Whether the query asks about a record, if it asks about any. A cell that the filter of
    /// `Pick::Why` cannot compare just fails it, and nothing is learnt of the notation from that cell.
    #[inline]
    pub(super) fn is_sought(&self, block: &Block, record: usize) -> Option<bool> {
        let column = self.query.key_columns().end + self.query.question.filters.len();
        match &self.query.question.pick {
            Pick::Why(filter) => Some(
                filter.test(block.field(record, column), &mut { self.learnt.notation })
                    == Ok(Outcome::Passes),
            ),
            Pick::WhyAt(places) => {
                Some(places.binary_search(&block.records.place(record).number()).is_ok())
            }
            _ => None,
        }
    }

    /// A field as a filter compares it. Only a value can be one of the query's spellings of a missing value.
    #[inline]
    pub(super) fn as_filtered<'a>(&self, filter: &Filter, field: Field<'a>) -> Field<'a> {
        if filter.is_of_text() {
            field
        } else {
            self.missing_words.apply(field, &self.learnt.notation)
        }
    }

    /// Whether a record passes every filter. A cell that is missing or cannot be read counts only
    /// if no other filter rejects the record, so the order of the filters does not matter.
    #[inline]
    pub(super) fn passes_filters(
        &mut self,
        block: &Block,
        record: usize,
        decoded: &mut Decoded,
    ) -> Result<bool, Fault> {
        let (mut fault, mut has_blank) = (None, false);
        for (number, filter) in self.query.question.filters.iter().enumerate() {
            let column = self.query.key_columns().end + number;
            let field = self.as_filtered(filter, block.field(record, column));
            match (filter.test(field, &mut self.learnt.notation), self.filtered[number]) {
                (Ok(Outcome::Passes), _) => {}
                (Ok(Outcome::Blank), None) => has_blank = true,
                (Ok(Outcome::Blank), Some(own)) if self.lets_blank_on(filter, field, own) => {}
                (Ok(_), _) => return Ok(false),
                (Err(problem), _) => fault = fault.or(Some(Fault(column, problem))),
            }
        }
        decoded.counts.blanks_filtered += u64::from(has_blank);
        fault.filter(|_| !has_blank).map_or(Ok(!has_blank), Err)
    }

    /// Whether a missing cell in one of the query's own columns gets past a filter, to meet the
    /// rule for missing values. As the worst value, the cell is compared like any other.
    #[cold]
    fn lets_blank_on(&self, filter: &Filter, field: Field<'_>, column: usize) -> bool {
        let Some(compared) = self.columns.get(column) else { return true };
        let is_declared = |by_rank| category(field, by_rank) != Ok(Cell::Missing);
        match self.query.question.missing {
            _ if compared.categories.as_ref().is_some_and(is_declared) => false,
            Missing::Worst => filter.passes_infinity(compared.worst),
            _ => true,
        }
    }
}
