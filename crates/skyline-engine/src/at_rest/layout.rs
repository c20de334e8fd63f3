//! How the values of a static table lie in memory.

use std::ops::Range;

#[derive(Clone, Copy)]
pub(crate) enum Layout<'a> {
    /// Row-major: the rows lie end to end.
    Rows(&'a [f64]),
    /// Column-major: one slice for each column, all equally long.
    Columns(&'a [&'a [f64]]),
}

impl<'a> Layout<'a> {
    /// The number of values in all.
    pub(crate) fn values(self) -> usize {
        match self {
            Self::Rows(values) => values.len(),
            Self::Columns(columns) => columns.iter().map(|column| column.len()).sum(),
        }
    }

    /// A range of rows, end to end. Columns are transposed into `buffer`. The range may reach past
    /// the last row.
    pub(crate) fn piece(
        self,
        rows: Range<usize>,
        width: usize,
        buffer: &'a mut Vec<f64>,
    ) -> &'a [f64] {
        match self {
            Self::Rows(values) => {
                let [start, end] = [rows.start, rows.end].map(|row| values.len().min(row * width));
                &values[start..end]
            }
            Self::Columns(columns) => {
                let rows = rows.start.min(columns[0].len())..rows.end.min(columns[0].len());
                buffer.resize(rows.len() * width, 0.0);
                // Copying two columns at a time halves both the passes over the buffer and the
                // stores to it.
                let (pairs, odd) = columns.as_chunks::<2>();
                for (pair, [left, right]) in pairs.iter().enumerate() {
                    let values = left[rows.clone()].iter().zip(&right[rows.clone()]);
                    for (row, (&left, &right)) in buffer.chunks_exact_mut(width).zip(values) {
                        row[2 * pair..][..2].copy_from_slice(&[left, right]);
                    }
                }
                for last in odd {
                    for (row, &value) in buffer.chunks_exact_mut(width).zip(&last[rows.clone()]) {
                        row[width - 1] = value;
                    }
                }
                buffer
            }
        }
    }
}
