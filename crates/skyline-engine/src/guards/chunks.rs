//! Rows narrowed to `f32` and transposed into columns, so that one guard can test 64 rows at once.

use crate::kernel::simd::known;

pub(crate) const CHUNK: usize = 64;

#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
pub(crate) struct Values(pub(crate) [f32; CHUNK]);

/// Up to 64 narrowed rows, as one array of values for each column.
pub(crate) type Chunk<'a> = &'a [Values];

/// Converts a value to `f32`, which may create ties but never reverses an order. A nearby origin is
/// subtracted first, or values that share a large offset would all round to the same `f32`.
#[inline(always)]
pub(crate) fn narrow(value: f64, origin: f64) -> f32 {
    (value - origin) as f32
}

#[derive(Debug, Default)]
pub(crate) struct Chunks {
    values: Vec<Values>,
}

impl Chunks {
    /// Narrows up to [`CHUNK`] rows into the chunk with this number, and returns it.
    #[inline(always)]
    pub(crate) fn fill<const W: usize>(
        &mut self,
        number: usize,
        keys: &[f64],
        origin: &[f64],
    ) -> Chunk<'_> {
        let width = known::<W>(origin.len());
        if self.values.len() < (number + 1) * width {
            self.values.resize((number + 1) * width, Values([0.0; CHUNK]));
        }
        let chunk = &mut self.values[number * width..][..width];
        // A constant length lets the compiler transpose the rows with shuffles.
        match keys.get(..CHUNK * width) {
            Some(whole) => transpose(chunk, whole, &origin[..width]),
            None => transpose(chunk, keys, &origin[..width]),
        }
        chunk
    }

    #[inline(always)]
    pub(crate) fn get(&self, number: usize, width: usize) -> Chunk<'_> {
        &self.values[number * width..][..width]
    }
}

#[inline(always)]
fn transpose(chunk: &mut [Values], keys: &[f64], origin: &[f64]) {
    for (row, key) in (0..CHUNK).zip(keys.chunks_exact(origin.len())) {
        for column in 0..origin.len() {
            chunk[column].0[row] = narrow(key[column], origin[column]);
        }
    }
}
