//! Decodes records a column at a time, in tiles that stay in the cache.
//!
//! A record is *ordinary* if each of its fields can be read with what has been learnt, and teaches
//! nothing new. It then reads the same whatever is learnt later, so it may be read ahead of its turn.

use std::hint::select_unpredictable;
use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f64x8};
use skyline_text::{Cell, Field};

use super::{Decoder, ValueColumn};
use crate::block::Block;
use crate::column::{Column, bits, has_nan, mask_where};
use crate::decoded::{Decoded, Fault};
use crate::filter::Outcome;
use crate::gate::Gate;
use crate::question::Missing;
use crate::rows::Rows;

/// The most records in a tile.
const RECORDS: usize = 1024;

#[derive(Default)]
struct Tile {
    /// The records, without those that plainly fail a filter and so do nothing.
    records: Vec<u32>,
    /// Their values, column by column.
    values: Vec<f64>,
    /// The positions in `records` of those that are not ordinary. It may hold a position twice.
    unusual: Vec<usize>,

    /// For each record, 1 if it passes the filters, 0 if it fails, and NaN if it is not ordinary.
    verdicts: Vec<f64>,
}

impl Decoder {
    /// Decodes the records in `range` into `decoded`, and moves `range` past those that are done.
    /// After a fault, the faulty record is the first one left. Without a gate, no row counts as late.
    pub(crate) fn decode(
        &mut self,
        block: &Block,
        range: &mut Range<usize>,
        mut gate: Option<&mut Gate>,
        decoded: &mut Decoded,
    ) -> Result<(), Fault> {
        let (width, mut tile) = (self.columns.len(), Tile::default());
        decoded.rows.values.reserve(range.len() * width);
        decoded.rows.records.reserve(range.len());
        // With a time or a key, a record that fails a filter may still move the clock or withdraw a row.
        let may_withdraw =
            self.query.question.time.is_some() || !self.query.question.key.is_empty();
        while range.start < range.end {
            let end = range.end.min(range.start + RECORDS);
            let is_settled = self.learnt.numbers.iter().all(|numbers| numbers.origin.is_some());
            let (records, rows) = (range.start..end, &mut decoded.rows);
            if is_settled && dispatch!(Level::new(), _simd => self.take_rows(block, records, rows))
            {
                range.start = end;
                continue;
            }
            dispatch!(Level::new(), simd => {
                self.read_filters(block, range.start..end, may_withdraw, &mut tile);
                if is_settled {
                    self.read_values(block, &mut tile);
                    self.cut_off(simd, &mut tile);
                }
            });
            tile.unusual.sort_unstable();
            let (mut unusual, mut next) = (tile.unusual.iter().copied().peekable(), 0);
            loop {
                while unusual.next_if(|&position| position < next).is_some() {}
                let first_unusual = unusual.peek().copied().unwrap_or(tile.records.len());
                let first_unusual = if is_settled { first_unusual } else { next };
                let ordinary = &tile.records[next..first_unusual];
                let position =
                    next + self.take_times(block, ordinary, gate.as_deref_mut(), decoded);
                let record = tile.records.get(position).map_or(end, |&record| record as usize);
                self.append(block, &tile, next..position, &mut decoded.rows);
                decoded.counts.filtered += (record - range.start - (position - next)) as u64;
                range.start = record;
                if record == end {
                    break;
                }
                let known = (position == first_unusual).then(|| self.progress());
                if known.is_none() {
                    let values = tile.values.iter().skip(position).step_by(tile.records.len());
                    decoded.rows.values.extend(values);
                }
                self.decode_record(block, record, known.is_none(), gate.as_deref_mut(), decoded)?;
                (range.start, next) = (record + 1, position + 1);
                // With more learnt, more of the tile's records may be ordinary.
                if known.is_some_and(|known| known != self.progress()) {
                    break;
                }
            }
        }
        Ok(())
    }

    /// A count of what has been learnt that can make a record ordinary. It only ever grows.
    fn progress(&self) -> usize {
        let (notation, numbers) = (self.learnt.notation, self.learnt.numbers.iter());
        let of_columns =
            numbers.flat_map(|it| [it.origin.is_some(), it.unit.is_some(), it.has_bare]);
        let of_table = [notation.decimal.is_some(), notation.date_order.is_some()];
        of_columns.chain(of_table).map(usize::from).sum()
    }

    /// Adds a stretch of a tile's records, which are all ordinary and pass the filters.
    #[inline]
    fn append(&self, block: &Block, tile: &Tile, positions: Range<usize>, rows: &mut Rows) {
        if positions.is_empty() {
            return;
        }
        let (width, records) = (self.columns.len(), &tile.records[positions.clone()]);
        let column = |number: usize| &tile.values[number * tile.records.len()..][positions.clone()];
        match width {
            2 => interleave::<2>(column, &mut rows.values),
            3 => interleave::<3>(column, &mut rows.values),
            4 => interleave::<4>(column, &mut rows.values),
            _ => {
                let start = rows.values.len();
                rows.values.resize(start + records.len() * width, 0.0);
                for number in 0..width {
                    let places = rows.values[start..].chunks_exact_mut(width);
                    places.zip(column(number)).for_each(|(row, &value)| row[number] = value);
                }
            }
        }
        rows.records.extend_from_slice(records);
        if self.query.has_withdrawals() {
            rows.arrives.resize(rows.records.len(), true);
        }
        rows.is_sought.extend(records.iter().map_while(|&it| self.is_sought(block, it as usize)));
    }

    /// Takes records as they lie, if the query reads nothing but ordinary floats that lie row by row.
    #[inline(always)]
    fn take_rows(&self, block: &Block, range: Range<usize>, rows: &mut Rows) -> bool {
        let mut columns = self.columns.iter().zip(&self.learnt.numbers);
        let is_plain = block.columns.len() == self.columns.len()
            && columns.all(|(own, numbers)| own.categories.is_none() && numbers.is_plain())
            && self.query.tolerances.is_empty()
            && !(self.query.seeks() || self.missing_words.has_numbers());
        let found = Column::as_rows(&block.columns, range.start, range.len());
        let Some(bytes) = found.filter(|_| is_plain) else { return false };
        let earlier = rows.values.len();
        rows.values.extend(bytes.iter().map(|&bytes| f64::from_le_bytes(bytes)));
        let is_ordinary = !has_nan(&rows.values[earlier..]);
        match is_ordinary {
            true => rows.records.extend(range.start as u32..range.end as u32),
            false => rows.values.truncate(earlier),
        }
        is_ordinary
    }

    /// Starts a tile. A record that fails a filter is left out, unless it `may_withdraw` a row or move the clock.
    #[inline(always)]
    fn read_filters(
        &self,
        block: &Block,
        range: Range<usize>,
        may_withdraw: bool,
        tile: &mut Tile,
    ) {
        let Tile { records, values: numbers, unusual, verdicts } = tile;
        records.clear();
        records.extend(range.start as u32..range.end as u32);
        unusual.clear();
        let filters = &self.query.question.filters;
        if filters.is_empty() {
            return;
        }
        let columns = &block.columns[self.query.key_columns().end..];
        for (number, (filter, column)) in filters.iter().zip(columns).enumerate() {
            let own = if number == 0 { &mut *verdicts } else { &mut *numbers };
            own.resize(records.len(), 0.0);
            match self.missing_words.has_numbers() {
                true => own.fill(f64::NAN),
                false => filter.test_in_bulk(column, records, &self.learnt.notation, own),
            }
            column.fill_in(records, own, unusual, |field| {
                let mut notation = self.learnt.notation;
                let outcome = filter.test(self.as_filtered(filter, field), &mut notation);
                match (outcome, notation == self.learnt.notation) {
                    (Ok(Outcome::Passes), true) => 1.0,
                    (Ok(Outcome::Fails), true) => 0.0,
                    _ => f64::NAN,
                }
            });
            // The first filter that a record does not pass decides, since the later ones never see it.
            let later = if number > 0 { &numbers[..] } else { &[] };
            for (verdict, &own) in verdicts.iter_mut().zip(later) {
                *verdict = select_unpredictable(*verdict == 1.0, own, *verdict);
            }
        }
        let has_unusual = !std::mem::take(unusual).is_empty();
        if may_withdraw {
            return unusual.extend((0..records.len()).filter(|&it| verdicts[it] != 1.0));
        }
        records.clear();
        for (start, verdicts) in (range.start..).step_by(64).zip(verdicts.chunks(64)) {
            let passing = bits(mask_where(verdicts, |it| it != 0.0));
            records.extend(passing.map(|offset| (start + offset) as u32));
        }
        if has_unusual {
            let is_unusual = |&it: &usize| verdicts[records[it] as usize - range.start].is_nan();
            unusual.extend((0..records.len()).filter(is_unusual));
        }
    }

    #[inline(always)]
    fn read_values(&self, block: &Block, tile: &mut Tile) {
        let (Tile { records, values, unusual, .. }, width) = (tile, self.columns.len());
        values.resize(records.len() * width, 0.0);

        for (index, (own, column)) in self.columns.iter().zip(&*block.columns).enumerate() {
            let conversion = &self.learnt.numbers[index];
            let numbers = &mut values[index * records.len()..][..records.len()];
            match own.categories.is_some() || self.missing_words.has_numbers() {
                true => numbers.fill(f64::NAN),
                false => conversion.read(column, records, &self.learnt.notation, numbers),
            }
            column.fill_in(records, numbers, unusual, |field| {
                self.ordinary_value(index, field).unwrap_or(f64::NAN)
            });
            for (_, tolerance) in self.query.tolerances.iter().filter(|it| it.0 == index) {
                let is_refused =
                    |&it: &usize| tolerance.check(numbers[it], conversion, own.worst).is_err();
                unusual.extend((0..numbers.len()).filter(is_refused));
            }
        }
    }

    /// Leaves out the ordinary records that are worse than the cutoff in every column.
    #[inline(always)]
    fn cut_off(&self, simd: impl Simd, Tile { records, values, unusual, .. }: &mut Tile) {
        let count = records.len();
        if self.cutoff.is_empty() || count == 0 {
            return;
        }
        // The rules read an unusual record anew, so its first value can mark it.
        unusual.iter().for_each(|&position| values[position] = f64::NAN);
        let mut kept = Vec::with_capacity(count);
        for start in (0..count).step_by(64) {
            let (length, mut worse) = (64.min(count - start), u64::MAX);
            for (column, (&limit, own)) in self.cutoff.iter().zip(&*self.columns).enumerate() {
                let (sign, mut own_worse) = (own.worst.signum(), 0);
                for (part, values) in
                    values[column * count + start..][..length].as_chunks().0.iter().enumerate()
                {
                    let keys = f64x8::load_array_ref(simd, values) * sign;
                    own_worse |= keys.simd_gt(limit).to_bitmask() << (8 * part);
                }
                worse &= own_worse;
            }
            kept.extend(bits(!worse & (u64::MAX >> (64 - length))).map(|offset| start + offset));
        }
        // Moving most of a tile would cost more than it saves.
        if 2 * kept.len() < count {
            for column in 0..self.columns.len() {
                for (to, &from) in (column * kept.len()..).zip(&kept) {
                    values[to] = values[column * count + from];
                }
            }
            (0..).zip(&kept).for_each(|(to, &from)| records[to] = records[from]);
            records.truncate(kept.len());
            *unusual = (0..kept.len()).filter(|&position| values[position].is_nan()).collect();
        }
    }

    fn ordinary_value(&self, column: usize, field: Field<'_>) -> Option<f64> {
        let (own @ ValueColumn { worst, .. }, known) = (&self.columns[column], &self.learnt);
        let (mut notation, mut numbers) = (known.notation, known.numbers[column]);
        let cell = own.cell(self.missing_words.apply(field, &notation), &mut notation).ok()?;
        (cell.0 != Cell::Missing || self.query.question.missing == Missing::Worst).then_some(())?;
        let value = numbers.convert(cell, *worst).ok()?;
        (notation == known.notation && numbers == known.numbers[column]).then_some(value)
    }
}

/// Appends the values of some columns, row by row.
fn interleave<'a, const WIDTH: usize>(column: impl Fn(usize) -> &'a [f64], values: &mut Vec<f64>) {
    let count = column(0).len();
    let columns: [_; WIDTH] = std::array::from_fn(|number| &column(number)[..count]);
    values.extend((0..count).flat_map(|row| columns.map(|column| column[row])));
}
