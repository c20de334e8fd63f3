//! An even sample of the live rows, gathered in bounded memory.

use skyline_core::{RowId, Window};
use skyline_table::{Batch, LiveRows};

const MOST_ROWS: usize = 2000;

#[derive(Debug)]
pub(super) struct Sample {
    pub(super) rows: LiveRows,
    /// One row in `2^thinning` is sampled.
    thinning: u32,
}

/// Whether a row is in the sample. The id is hashed, so that no periodic pattern in the rows lines
/// up with the sample.
pub(super) fn is_sampled(id: RowId, thinning: u32) -> bool {
    id.wrapping_mul(0x9e37_79b9_7f4a_7c15).leading_zeros() >= thinning
}

impl Sample {
    pub(super) fn new(window: Window) -> Self {
        Self { rows: LiveRows::new(window), thinning: 0 }
    }

    pub(super) fn note(&mut self, batch: &Batch) {
        // Rows whose records cannot be read are only missing from the sample, not from the answer.
        let _ = self.rows.push(batch, |id, _| is_sampled(id, self.thinning));
        while self.rows.iter().count() > MOST_ROWS {
            self.thinning += 1;
            self.rows.retain(|row| is_sampled(row.id, self.thinning));
        }
    }
}
