//! Turns records into rows for one query.
//!
//! `tile.rs` reads the ordinary records a column at a time. This file has the rules for one record,
//! which decide all that is not ordinary: what is learnt, what is left out, and what is an error.

mod filters;
mod tile;
mod times;

use std::sync::Arc;

use skyline_core::{Column, nearest_name};
use skyline_text::{Cell, Field, Marked, MissingWords, Notation, is_missing};

use crate::block::Block;
use crate::decoded::{Decoded, Fault, in_column};
use crate::gate::{Gate, Verdict};
use crate::header::Header;
use crate::labels::NOBODY;
use crate::learnt::Learnt;
use crate::numbers::Numbers;
use crate::problem::Problem;
use crate::query::{Query, Role};
use crate::question::{Late, Missing};
use crate::rows::Rows;

/// A draft is checked after this many records. Most of the notation is learnt from a table's first
/// records, so a draft that must be discarded can usually stop there.
const FIRST_RECORDS: usize = 64;

#[derive(Debug)]
struct ValueColumn {
    worst: f64,
    categories: Option<Header>,
}

impl ValueColumn {
    #[inline]
    fn cell(&self, field: Field<'_>, notation: &mut Notation) -> Result<Marked, Problem> {
        match &self.categories {
            None => Ok(Cell::read(field, notation)?),
            Some(by_rank) => Ok((category(field, by_rank)?, None)),
        }
    }
}

/// A category's rank. `NA` is an ordinary category if it is declared.
fn category(field: Field<'_>, by_rank: &Header) -> Result<Cell, Problem> {
    let text = field.text();
    if let &[rank] = by_rank.exact_matches(&text) {
        return Ok(Cell::Number(rank as f64));
    }
    let text = String::from_utf8_lossy(&text);
    let text = text.trim();
    let is_declared = !by_rank.exact_matches(text.as_bytes()).is_empty();
    match *by_rank.matches(text) {
        _ if !is_declared && is_missing(Field::Text(text.as_bytes())) => Ok(Cell::Missing),
        [rank] => Ok(Cell::Number(rank as f64)),
        _ => {
            Err(Problem::UnknownCategory { nearest: nearest_name(text, by_rank.names()).0.into() })
        }
    }
}

/// Records that were decoded speculatively, ahead of their turn.
/// [`Intake::take`](crate::Intake::take) uses a draft only if nothing was learnt in between, so the
/// result is the same as from decoding in order.
#[derive(Debug)]
pub struct Draft {
    pub(crate) assumed: Learnt,
    pub(crate) decoded: Decoded,
}

/// The part of an [`Intake`](crate::Intake) that other threads can work with. It is cheap to clone.
#[derive(Clone, Debug)]
pub struct Decoder {
    pub(crate) query: Arc<Query>,
    columns: Arc<[ValueColumn]>,
    missing_words: Arc<MissingWords>,
    /// For each filter, the compared column or the time column that it tests, if it tests one.
    filtered: Arc<[Option<usize>]>,
    pub(crate) learnt: Learnt,
    /// The key of [`Front::cut_off`](crate::Front::cut_off), or nothing.
    pub(crate) cutoff: Vec<f64>,
    /// The current record's cells.
    cells: Vec<Marked>,
}

impl Decoder {
    pub(crate) fn new(query: &Query) -> Self {
        let is_reverse = query.relation.reverse_point().is_some();
        let column = |column: &Column| ValueColumn {
            worst: if *column == Column::Max { f64::NEG_INFINITY } else { f64::INFINITY },
            categories: match column {
                Column::Order(order) => Some(Header::new(order.values().to_vec())),
                _ => None,
            },
        };
        let numbers = query.of_values().map(|it| Numbers::new(it.target, is_reverse)).collect();
        Self {
            query: Arc::new(query.clone()),
            columns: query.of_values().map(|criterion| column(&criterion.column)).collect(),
            missing_words: Arc::new(MissingWords::new(&query.question.na)),
            filtered: vec![None; query.question.filters.len()].into(),
            learnt: Learnt { notation: Notation::default(), numbers, time_style: None },
            cutoff: Vec::new(),
            cells: Vec::new(),
        }
    }

    /// Decodes all of a block's records speculatively. Returns `None` if a record is refused, or changes
    /// what has been learnt about how the table is written.
    pub fn draft(mut self, block: &Block) -> Option<Draft> {
        let (assumed, mut decoded) = (self.learnt.clone(), Decoded::default());
        let split = FIRST_RECORDS.min(block.len());
        for mut range in [0..split, split..block.len()] {
            self.decode(block, &mut range, None, &mut decoded).ok()?;
            if self.learnt != assumed {
                return None;
            }
        }
        Some(Draft { assumed, decoded })
    }

    /// Learns as much of the notation as possible from a record, without taking it as a row.
    pub(crate) fn study(&mut self, block: &Block, record: usize) {
        for (column, _) in self.query.names().enumerate().filter(|(_, it)| it.1 != Role::Label) {
            let _ = Cell::read(self.field(block, record, column), &mut self.learnt.notation);
        }
    }

    /// Decodes one record, by [the rules](Self::apply_rules).
    #[inline]
    fn decode_record(
        &mut self,
        block: &Block,
        record: usize,
        is_read: bool,
        gate: Option<&mut Gate>,
        decoded: &mut Decoded,
    ) -> Result<(), Fault> {
        // A record that is skipped as bad must not change what is learnt, so keep a copy to roll
        // back to.
        let before = self.query.question.skip_bad_lines.then(|| self.learnt.clone());

        let outcome = self.apply_rules(block, record, is_read, gate, decoded);
        // A record that gave no row may have left some of its values.
        decoded.rows.values.truncate(decoded.rows.records.len() * self.columns.len());
        match (outcome, before) {
            (Err(fault), Some(before)) if fault.1.is_bad() => {
                self.learnt = before;
                decoded.counts.bad += 1;
                decoded.bad.get_or_insert((record, fault));
                Ok(())
            }
            (outcome, _) => outcome,
        }
    }

    /// Reads a field that holds a value or a time, as a null if it is one of the query's spellings
    /// of a missing value.
    #[inline(always)]
    fn field<'a>(&self, block: &'a Block, record: usize, column: usize) -> Field<'a> {
        self.missing_words.apply(block.field(record, column), &self.learnt.notation)
    }

    /// The rules for filters, missing values, times, lateness and keys. If the record `is_read`, it has
    /// passed the filters, and its values have been appended to `decoded`.
    #[inline(never)]
    fn apply_rules(
        &mut self,
        block: &Block,
        record: usize,
        is_read: bool,
        gate: Option<&mut Gate>,
        decoded: &mut Decoded,
    ) -> Result<(), Fault> {
        let passes = is_read || self.passes_filters(block, record, decoded)?;
        let is_keyed = !self.query.question.key.is_empty();
        if !passes && !is_keyed && !self.has_time_for_the_clock(block, record) {
            decoded.counts.filtered += 1;
            return Ok(());
        }
        let missing = if is_read || !passes { None } else { self.read_cells(block, record)? };
        let (no_time, no_key) = (
            self.lack_of_time(block, record)?,
            self.skip_or_refuse(self.lack_of_key(block, record), Problem::MissingKey)?,
        );
        let mut no_value = self.lack_of_value(missing)?;
        let arrives = passes && no_value.is_none();
        // With a key, a row that lacks a value becomes a withdrawal, so that the key's stale row
        // does not stay live.
        let has_key = no_key.is_none();
        let lack =
            no_time.or(no_key.filter(|_| passes)).or_else(|| no_value.take_if(|_| !is_keyed));
        if let Some(lack) = lack {
            decoded.skip(record, lack);
            return Ok(());
        }
        let (is_gated, gate) = (gate.is_some(), gate.filter(|_| decoded.first_waiting.is_none()));
        let drops = self.query.question.late == Late::Drop;
        let (time, expiry) = match self.read_times(block, record, arrives) {
            Err(fault) if drops && self.is_far_stray(&fault, gate.as_deref()) => {
                decoded.drop(record, fault, true);
                return Ok(());
            }
            times => times?,
        };
        let mut gate = gate.zip(time).map(|(gate, time)| (gate, time, block.records.place(record)));
        if let Some((judge, time, place)) = gate.as_ref().filter(|it| !it.0.is_ordinary(it.1)) {
            match judge.judge(*time, *place, self.times_from(block, record + 1)) {
                Verdict::Pass => {}
                Verdict::Wait => gate = None,
                // The record would only have moved the clock.
                Verdict::Refuse(_) if !arrives && !is_keyed => {
                    decoded.counts.filtered += 1;
                    return Ok(());
                }
                Verdict::Refuse(problem) => {
                    let by = if let Problem::Late { by, .. } = problem { by } else { 0 };
                    let is_stray = problem == Problem::Stray;
                    let fault = Fault(self.query.group_columns().end, problem);
                    if !drops {
                        return Err(fault);
                    }
                    decoded.drop(record, fault, is_stray);
                    decoded.counts.most_late = decoded.counts.most_late.max(by);
                    return Ok(());
                }
            }
        }

        // The row is accepted, so only now may it settle a column's origin or unit.
        match no_value {
            Some(lack) => decoded.skip(record, lack),
            None => decoded.counts.filtered += u64::from(!arrives),
        }
        let rows = &mut decoded.rows;
        if !arrives {
            rows.values.resize((rows.records.len() + 1) * self.columns.len(), 0.0);
        } else if !is_read {
            self.choose_origins(block, record);
            self.convert_cells(rows)?;
        }
        if arrives && !is_read {
            self.check_tolerances(&rows.values[rows.records.len() * self.columns.len()..])?;
        }
        if let Some((gate, time, place)) = gate {
            gate.admit(time, place);
        } else if is_gated && time.is_some() {
            decoded.first_waiting.get_or_insert(rows.records.len());
        }
        rows.times.extend(time);
        rows.expiries.extend(expiry);

        if self.query.has_withdrawals() {
            match has_key {
                true => rows.keys.read(&block.columns[self.query.key_columns()], record),
                false => rows.keys.push(NOBODY),
            }
            rows.arrives.push(arrives);
        }
        rows.is_sought.extend(self.is_sought(block, record));
        rows.records.push(record as u32);
        Ok(())
    }

    #[inline]
    fn check_tolerances(&self, values: &[f64]) -> Result<(), Fault> {
        self.query.tolerances.iter().try_for_each(|&(column, tolerance)| {
            let (numbers, worst) = (&self.learnt.numbers[column], self.columns[column].worst);
            tolerance.check(values[column], numbers, worst).map_err(in_column(column))
        })
    }

    fn has_time_for_the_clock(&self, block: &Block, record: usize) -> bool {
        let column = self.query.time_column().filter(|_| self.query.window.is_timed());
        column.is_some_and(|column| !is_missing(self.field(block, record, column)))
    }

    /// Reads a record's compared fields into `self.cells`, and returns the first column whose value
    /// is missing.
    fn read_cells(&mut self, block: &Block, record: usize) -> Result<Option<usize>, Fault> {
        self.cells.clear();
        for (column, own) in self.columns.iter().enumerate() {
            let cell = own.cell(self.field(block, record, column), &mut self.learnt.notation);
            self.cells.push(cell.map_err(in_column(column))?);
        }
        Ok(self.cells.iter().position(|(cell, _)| matches!(cell, Cell::Missing)))
    }

    /// A column that starts with a big integer is measured from that integer, which leaves no room
    /// for small fractions. If the integer is really a float written in full, such as a penalty of
    /// 1e17, the records after it show that, and the column is then measured from zero.
    fn choose_origins(&mut self, block: &Block, record: usize) {
        for column in 0..self.cells.len() {
            let (first, mut notation) = (self.cells[column], self.learnt.notation);
            if self.learnt.numbers[column].origin.is_none()
                && matches!(first.0, Cell::BigInteger(_))
            {
                let mut later = (record + 1..block.len()).filter_map(|later| {
                    Cell::read(self.field(block, later, column), &mut notation).ok()
                });
                if self.learnt.numbers[column].needs_zero_origin(first, &mut later) {
                    self.learnt.numbers[column].measure_from_zero();
                }
            }
        }
    }

    fn convert_cells(&mut self, rows: &mut Rows) -> Result<(), Fault> {
        let cells = self.cells.iter().zip(&mut self.learnt.numbers).zip(&*self.columns);
        for (column, ((&cell, numbers), ValueColumn { worst, .. })) in cells.enumerate() {
            rows.values.push(numbers.convert(cell, *worst).map_err(in_column(column))?);
        }
        Ok(())
    }

    /// Applies the rule for missing values, given the first column that lacks a value. Like
    /// `lack_of_time`, it returns the reason to skip the record, if there is one.
    #[inline]
    fn lack_of_value(&self, column: Option<usize>) -> Result<Option<Fault>, Fault> {
        let column = column.filter(|_| self.query.question.missing != Missing::Worst);
        let has_worst = self.query.relation.reverse_point().is_none();
        self.skip_or_refuse(column, Problem::MissingValue { has_worst })
    }

    #[inline]
    fn lack_of_time(&self, block: &Block, record: usize) -> Result<Option<Fault>, Fault> {
        let column =
            self.query.time_column().filter(|&it| is_missing(self.field(block, record, it)));
        self.skip_or_refuse(column, Problem::MissingTime)
    }

    /// The first column of the key that is missing. A word such as `NA` is missing only if it is
    /// [bare](crate::Column::is_bare), or the query names it as missing.
    #[inline]
    fn lack_of_key(&self, block: &Block, record: usize) -> Option<usize> {
        self.query.key_columns().find(|&column| match self.field(block, record, column) {
            Field::Text(text) if !block.columns[column].is_bare(record) => {
                text.trim_ascii().is_empty()
            }
            Field::Bytes(bytes) => bytes.is_empty(),
            field => is_missing(field),
        })
    }

    #[inline]
    fn skip_or_refuse(
        &self,
        column: Option<usize>,
        problem: Problem,
    ) -> Result<Option<Fault>, Fault> {
        match column.map(|column| Fault(column, problem)) {
            Some(fault) if self.query.question.missing != Missing::Skip => Err(fault),
            lack => Ok(lack),
        }
    }
}
