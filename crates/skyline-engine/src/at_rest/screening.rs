//! Runs ranges of a table's rows past the guards.

use std::ops::Range;

use skyline_core::{Column, NEVER};

use crate::guards::Guards;
use crate::guards::chunks::Chunks;
use crate::guards::screen::{Pass, Passed};
use crate::kernel::keys::{Keys, Space};

/// The guards' origin moves once in this many calls of [`Screening::screen`].
const RECENTRING_PERIOD: u32 = 16;

/// The guards are tried on the first 1/N of a range.
const TRIED: usize = 16;

/// One thread's guards, and the rows that have got past them.
pub(super) struct Screening {
    guards: Guards,
    chunks: Chunks,
    turned: Vec<f64>,
    calls: u32,
    total_passed: usize,
    passed: Passed,
    pub(super) positions: Vec<usize>,
}

impl Screening {
    pub(super) fn new(space: &Space) -> Self {
        Self {
            guards: Guards::new(space.tuning.level, space.relation.clone()),
            chunks: Chunks::default(),

            turned: Vec::new(),
            calls: 0,
            total_passed: 0,
            passed: Passed::new(space),
            positions: Vec::new(),
        }
    }

    /// Adds those of a range of rows that the guards do not stop. `None` if a row is invalid.
    pub(super) fn screen(
        &mut self,
        space: &Space,
        table: &[f64],
        rows: Range<usize>,
    ) -> Option<()> {
        let Self { guards, chunks, turned, calls, passed, positions, .. } = self;
        let keys = keys_or_nan(space, piece(table, rows.clone(), space.width()), turned)?;
        if calls.is_multiple_of(RECENTRING_PERIOD) && !keys.is_empty() {
            guards.recentre(keys);
        }
        *calls = calls.wrapping_add(1);
        passed.screen(space, keys, Pass::Forward, chunks, guards, &|_| NEVER).then_some(())?;
        positions.extend(passed.rows.drain(..).map(|row| rows.start + row as usize));
        Some(())
    }

    /// As [`screen`](Self::screen), but returns the rows that were left unscreened.
    ///
    /// Where nearly all rows get past, the guards cost more than they save. Each range decides that by
    /// its own first rows, so a hard stretch of the input does not slow an easy one.
    pub(super) fn screen_if_it_pays(
        &mut self,
        space: &Space,
        table: &[f64],
        rows: Range<usize>,
    ) -> Option<Range<usize>> {
        let (tried, earlier) = (rows.len().div_ceil(TRIED), self.positions.len());
        self.screen(space, table, rows.start..rows.start + tried)?;
        let others = rows.start + tried..rows.end;
        if 4 * (self.positions.len() - earlier) >= 3 * tried {
            return Some(others);
        }
        self.screen(space, table, others).map(|()| rows.end..rows.end)
    }

    /// The keys of a range of rows, end to end. `None` if a row is invalid.
    pub(super) fn unscreened<'a>(
        &'a mut self,
        space: &Space,
        table: &'a [f64],
        rows: Range<usize>,
    ) -> Option<&'a [f64]> {
        space.relation.keys(piece(table, rows, space.width()), &mut self.turned).ok()
    }

    /// As [`unscreened`](Self::unscreened), but a key may hold NaN.
    pub(super) fn keys_or_nan<'a>(
        &'a mut self,
        space: &Space,
        table: &'a [f64],
        rows: Range<usize>,
    ) -> Option<&'a [f64]> {
        keys_or_nan(space, piece(table, rows, space.width()), &mut self.turned)
    }

    /// The keys of the rows at `positions`.
    pub(super) fn keys(&self) -> &Keys {
        &self.passed.keys
    }

    /// How many rows had passed when they were last [cleared](Self::clear), and at all earlier times.
    pub(super) fn total_passed(&self) -> usize {
        self.total_passed
    }

    /// Forgets the rows that have passed, and keeps the guards.
    pub(super) fn clear(&mut self) {
        self.total_passed += self.positions.len();
        self.passed.clear();
        self.positions.clear();
    }
}

/// A range of rows, which may reach past the table's last row.
fn piece(table: &[f64], rows: Range<usize>, width: usize) -> &[f64] {
    &table[table.len().min(rows.start * width)..table.len().min(rows.end * width)]
}

/// The keys of some rows, or `None` if a row is invalid, unless its only fault is a NaN.
///
/// If every column is `Min`, the values are keys already and only NaN is invalid. A screen detects NaN
/// itself, so such rows skip validation.
fn keys_or_nan<'a>(
    space: &Space,
    values: &'a [f64],
    turned: &'a mut Vec<f64>,
) -> Option<&'a [f64]> {
    let is_plain = space.relation.columns().iter().all(|column| *column == Column::Min);
    if is_plain && values.len().is_multiple_of(space.width()) {
        Some(values)
    } else {
        space.relation.keys(values, turned).ok()
    }
}
