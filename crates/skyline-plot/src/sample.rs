//! An even sample of the live rows, gathered in bounded memory.

use skyline_core::RowId;
use skyline_table::{Batch, Error, LiveRows, Query};

const MOST_ROWS: usize = 2000;

#[derive(Debug)]
pub(crate) struct Sample {
    pub(crate) rows: LiveRows,
    /// One row in `2^thinning` is sampled.
    thinning: u32,
}

/// Whether a row is in the sample. The id is hashed, so that no periodic pattern in the rows lines
/// up with the sample.
pub(crate) fn is_sampled(id: RowId, thinning: u32) -> bool {
    id.wrapping_mul(0x9e37_79b9_7f4a_7c15).leading_zeros() >= thinning
}

impl Sample {
    pub(crate) fn new(query: &Query) -> Result<Self, Error> {
        Ok(Self { rows: LiveRows::new(query)?, thinning: 0 })
    }

    /// Whether the sample has every live row.
    pub(crate) fn is_whole(&self) -> bool {
        self.thinning == 0
    }

    pub(crate) fn note(&mut self, batch: &Batch) {
        // Rows whose records cannot be read are only missing from the sample, not from the answer.
        let _ = self.rows.push(batch, |id, _| is_sampled(id, self.thinning));
        while self.rows.iter().len() > MOST_ROWS {
            self.thinning += 1;
            self.rows.retain(|row| is_sampled(row.id, self.thinning));
        }
    }
}
