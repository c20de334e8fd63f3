//! Applies a query's filters to a record.

use super::Decoder;
use crate::cell::Cell;
use crate::decoded::{Decoded, Fault};
use crate::field::Field;
use crate::filter::{Filter, Outcome};
use crate::question::Missing;
use crate::records::Records;

impl Decoder {
    /// Finds the filters that test a compared column or the time, given the position in a table of
    /// each of the query's names.
    pub(crate) fn locate_filters(&mut self, positions: &[usize]) {
        let required = || (0..self.columns.len()).chain(self.query.time_column());
        let filters = positions[self.query.key_columns().end..].iter().take(self.filtered.len());
        self.filtered =
            filters.map(|&own| required().find(|&column| positions[column] == own)).collect();
    }

    /// Whether a record passes the filter of `Pick::Why`, if the query has one. A cell that the
    /// filter cannot compare just fails it. Nothing is learnt of the notation from this field.
    #[inline]
    pub(super) fn is_sought(&self, records: &impl Records, record: usize) -> Option<bool> {
        let (filter, mut notation) = (self.query.sought()?, self.learnt.notation);
        let column = self.query.key_columns().end + self.query.question.filters.len();
        Some(filter.test(records.field(record, column), &mut notation) == Ok(Outcome::Passes))
    }

    /// Whether a record passes every filter. A cell that is missing or cannot be read counts only
    /// if no other filter rejects the record, so the order of the filters does not matter.
    #[inline]
    pub(super) fn passes_filters(
        &mut self,
        records: &impl Records,
        record: usize,
        decoded: &mut Decoded,
    ) -> Result<bool, Fault> {
        let (mut fault, mut has_blank) = (None, false);
        for (number, filter) in self.query.question.filters.iter().enumerate() {
            let column = self.query.key_columns().end + number;
            let field = match filter.is_of_text() {
                true => records.field(record, column),
                false => self.field(records, record, column),
            };
            match (filter.test(field, &mut self.learnt.notation), self.filtered[number]) {
                (Ok(Outcome::Passes), _) => {}
                (Ok(Outcome::Blank), None) => has_blank = true,
                (Ok(Outcome::Blank), Some(own)) if self.lets_blank_on(filter, field, own) => {}
                (Ok(_), _) => return Ok(false),
                (Err(problem), _) => fault = fault.or(Some(Fault(column, problem))),
            }
        }
        decoded.blanks_filtered += u64::from(has_blank);
        fault.filter(|_| !has_blank).map_or(Ok(!has_blank), Err)
    }

    /// Whether a missing cell in one of the query's own columns gets past a filter, to meet the
    /// rule for missing values. As the worst value, the cell is compared like any other.
    #[cold]
    fn lets_blank_on(&self, filter: &Filter, field: Field<'_>, column: usize) -> bool {
        let Some(compared) = self.columns.get(column) else { return true };
        let is_declared = |by_rank| Cell::category(field, by_rank) != Ok(Cell::Missing);
        match self.query.question.missing {
            _ if compared.categories.as_ref().is_some_and(is_declared) => false,
            Missing::Worst => filter.passes_infinity(compared.worst),
            _ => true,
        }
    }
}
