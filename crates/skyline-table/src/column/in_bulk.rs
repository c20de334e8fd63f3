//! Reads many rows of a column at once. The type is chosen once for the column, and never for a field.
//!
//! Each reader gives one `f64` for each of the rows that it is asked for, which must ascend. NaN means that the reader
//! cannot tell, and leaves the row to a slower one.

use std::sync::Arc;

use skyline_text::{DAY, FIRST_GAP, Field, Notation};

use super::units::nanoseconds_in;
use super::{Column, Scalar, Values};

/// Two rows of a column have the same field if they have the same identity.
pub(crate) type Identity = (u64, u64);

/// [`Column::fill_in`] remembers up to this many fields.
const REMEMBERED: usize = 128;

impl Column {
    /// Reads the floats, and the integers and plain decimals that an `f64` holds exactly.
    #[inline(always)]
    pub(crate) fn read_numbers(&self, rows: &[u32], notation: &Notation, out: &mut [f64]) {
        match (&self.values, self.scalar) {
            (Values::Texts(texts), _) if self.first == 0 && self.nulls.is_none() => {
                texts.read_numbers(rows, notation, out)
            }
            (_, Scalar::Float(64)) => self.read_fixed(rows, out, f64::from_le_bytes),
            (_, Scalar::Float(32)) => {
                self.read_fixed(rows, out, |it| f32::from_le_bytes(it).into())
            }
            (_, Scalar::Signed(_)) => self.read_counts(rows, out, |count| {
                if count.unsigned_abs() < FIRST_GAP as u64 { exact_float(count) } else { f64::NAN }
            }),
            (_, Scalar::Unsigned(_) | Scalar::Boolean) => self.read_counts(rows, out, |count| {
                let is_read_right =
                    if self.scalar == Scalar::Boolean { 0..2 } else { 0..FIRST_GAP as i64 };
                if is_read_right.contains(&count) { exact_float(count) } else { f64::NAN }
            }),
            _ => out.fill(f64::NAN),
        }
    }

    /// Reads dates. `convert` gets each as microseconds since 1970, and the nanoseconds left over.
    #[inline(always)]
    pub(crate) fn read_dates(
        &self,
        rows: &[u32],
        out: &mut [f64],
        convert: impl Fn(i64, i64) -> f64,
    ) {
        let unit = match self.scalar {
            Scalar::Timestamp { unit, .. } => nanoseconds_in(unit),
            Scalar::Date32 => DAY,
            _ => return out.fill(f64::NAN),
        };
        match (unit / 1000) as i64 {
            0 => self.read_counts(rows, out, move |it| {
                convert(it.div_euclid(1000), it.rem_euclid(1000))
            }),
            1 => self.read_counts(rows, out, move |it| convert(it, 0)),
            unit => self.read_counts(rows, out, move |it| {
                it.checked_mul(unit).map_or(f64::NAN, |it| convert(it, 0))
            }),
        }
    }

    pub(crate) fn is_of_short_floats(&self) -> bool {
        matches!(self.scalar, Scalar::Float(..=32))
    }

    #[inline(always)]
    fn read_counts(&self, rows: &[u32], out: &mut [f64], convert: impl Fn(i64) -> f64) {
        match self.values {
            Values::Fixed { width: 1, .. } => {
                self.read_fixed(rows, out, move |it| convert(i8::from_le_bytes(it).into()))
            }
            Values::Fixed { width: 2, .. } => {
                self.read_fixed(rows, out, move |it| convert(i16::from_le_bytes(it).into()))
            }
            Values::Fixed { width: 4, .. } => {
                self.read_fixed(rows, out, move |it| convert(i32::from_le_bytes(it).into()))
            }
            _ => self.read_fixed(rows, out, move |it| convert(i64::from_le_bytes(it))),
        }
    }

    #[inline(always)]
    fn read_fixed<const WIDTH: usize>(
        &self,
        rows: &[u32],
        out: &mut [f64],
        convert: impl Fn([u8; WIDTH]) -> f64,
    ) {
        let Values::Fixed { bytes, stride, .. } = &self.values else { return out.fill(f64::NAN) };
        let (bytes, stride) = (&bytes[self.first * stride..], *stride);
        let (&[first, .., last] | &[first @ last], values) = (rows, bytes.as_chunks().0) else {
            return;
        };
        // The rows follow one another if they span no more than their number.
        debug_assert!(rows.is_sorted());
        let (first, span) = (first as usize, (last - first) as usize + 1);
        // These are `for` loops, since an adapter's own loop would not be compiled for the caller's SIMD level.
        if stride != WIDTH {
            for (out, &row) in out.iter_mut().zip(rows) {
                let value = bytes[row as usize * stride..].first_chunk();
                *out = value.map_or(f64::NAN, |&it| convert(it));
            }
        } else if span > rows.len() {
            for (out, &row) in out.iter_mut().zip(rows) {
                *out = convert(values[row as usize]);
            }
        } else {
            for (out, &value) in out.iter_mut().zip(&values[first..]) {
                *out = convert(value);
            }
        }
        let Some(nulls) = &self.nulls else { return };
        for offset in (!&nulls.inner().slice(self.first + first, span)).set_indices() {
            let row = (first + offset) as u32;
            let position = if span == rows.len() { Ok(offset) } else { rows.binary_search(&row) };
            position.into_iter().for_each(|position| out[position] = f64::NAN);
        }
    }

    /// Replaces each NaN by what `read` makes of its row's field, and lists in `left` the positions that
    /// are still NaN. A field that comes again and again, as a category does, is mostly read once.
    #[inline(always)]
    pub(crate) fn fill_in(
        &self,
        rows: &[u32],
        out: &mut [f64],
        left: &mut Vec<usize>,
        read: impl Fn(Field<'_>) -> f64,
    ) {
        let earlier = left.len();
        if has_nan(out) {
            for (start, part) in (0..).step_by(64).zip(out.chunks(64)) {
                left.extend(bits(mask_where(part, f64::is_nan)).map(|offset| start + offset));
            }
            self.read_fields(rows, out, left, earlier, &read);
        }
    }

    #[inline(never)]
    fn read_fields(
        &self,
        rows: &[u32],
        out: &mut [f64],
        left: &mut Vec<usize>,
        from: usize,
        read: &impl Fn(Field<'_>) -> f64,
    ) {
        let mut remembered = [(None, 0.0); REMEMBERED];
        let is_read = |&mut position: &mut usize| {
            let row = rows[position];
            let identity = self.identity(row as usize);
            let hash = identity.map_or(0, |(low, high)| {
                (low ^ high.rotate_left(29)).wrapping_mul(0x9e37_79b9_7f4a_7c15)
            });
            let known = &mut remembered[(hash >> (64 - REMEMBERED.ilog2())) as usize];
            if identity.is_none() || known.0 != identity {
                *known = (identity, read(self.field(row as usize)));
            }
            out[position] = known.1;
            !known.1.is_nan()
        };
        left.extract_if(from.., is_read).for_each(drop);
    }

    /// For each row, a number that stands for its field as an [`Identity`] does, if the column has a
    /// dictionary or holds integers.
    pub(crate) fn keys(&self, rows: &[u32]) -> Option<Vec<f64>> {
        match (&self.values, self.scalar) {
            (Values::Dictionary(it), _) if self.nulls.is_none() => {
                it.keys.clone().skip(self.first).keys(rows)
            }
            (_, Scalar::Signed(_) | Scalar::Unsigned(_)) => {
                let mut keys = vec![0.0; rows.len()];
                self.read_numbers(rows, &Notation::default(), &mut keys);
                Some(keys)
            }
            _ => None,
        }
    }

    /// The values of `count` rows from `first` on, row by row, if some columns are the floats of an array
    /// that holds them so.
    pub(crate) fn as_rows(columns: &[Self], first: usize, count: usize) -> Option<&[[u8; 8]]> {
        let Values::Fixed { bytes: all, .. } = &columns.first()?.values else { return None };
        let is_next = |(number, column): (usize, &Self)| {
            let Values::Fixed { bytes, stride, .. } = &column.values else { return false };
            (column.scalar, column.first, *stride) == (Scalar::Float(64), 0, 8 * columns.len())
                && column.nulls.is_none()
                && bytes.as_ptr() == all.as_ptr().wrapping_add(8 * number)
        };
        let range = first * columns.len()..(first + count) * columns.len();
        columns.iter().enumerate().all(is_next).then(|| all.as_chunks().0.get(range))?
    }

    /// Calls `visit` with each row and its identity. That is `None` for a null, for a value that is too
    /// long, and among fields of any types for all but text.
    #[inline(always)]
    pub(crate) fn identify(&self, rows: &[u32], mut visit: impl FnMut(u32, Option<Identity>)) {
        let at = |row: u32| self.first + row as usize;
        match (&self.values, &self.nulls) {
            // A view holds up to 12 bytes of text itself, after their count.
            (Values::Views(views), None) => rows.iter().for_each(|&row| {
                let view = views.views()[at(row)];
                visit(row, (view as u32 <= 12).then_some((view as u64, (view >> 64) as u64)));
            }),
            (Values::LargeVariable(bytes, starts), None) => rows.iter().for_each(|&row| {
                visit(row, packed(&bytes[starts[at(row)] as usize..starts[at(row) + 1] as usize]));
            }),
            _ => rows.iter().for_each(|&row| visit(row, self.identity(row as usize))),
        }
    }

    #[inline(always)]
    fn identity(&self, row: usize) -> Option<Identity> {
        packed(match &self.values {
            Values::Dictionary(it) if self.nulls.is_none() => it.keys.item(self.first + row)?,
            Values::Mixed(_) if let Field::Text(text) = self.field(row) => text,
            _ => self.item(row)?,
        })
    }

    /// Whether an [`Identity`] stands for the same field in both columns.
    pub(crate) fn shares_identities_with(&self, other: &Self) -> bool {
        let has_views = |it: &Self| matches!(it.values, Values::Views(_)) && it.nulls.is_none();
        match (&self.values, &other.values) {
            (Values::Dictionary(own), Values::Dictionary(theirs)) => {
                Arc::ptr_eq(own, theirs) && self.nulls == other.nulls
            }
            (Values::Dictionary(_), _) | (_, Values::Dictionary(_)) => false,
            _ => (self.scalar, has_views(self)) == (other.scalar, has_views(other)),
        }
    }
}

/// With no early exit, this test is done in SIMD.
#[inline(always)]
pub(crate) fn has_nan(values: &[f64]) -> bool {
    values.iter().fold(false, |found, value| found | value.is_nan())
}

/// An integer below 2^53 as a float. Unlike a cast, this is done in SIMD even without AVX-512.
#[inline(always)]
pub(crate) fn exact_float(integer: i64) -> f64 {
    f64::from((integer >> 26) as i32) * f64::from(1 << 26)
        + f64::from(integer as i32 & ((1 << 26) - 1))
}

#[inline(always)]
fn packed(bytes: &[u8]) -> Option<Identity> {
    // The first and the last bytes overlap, so that no branch depends on the exact length.
    let (length, word) = (bytes.len(), |it: &[u8; 4]| u64::from(u32::from_le_bytes(*it)));
    let [low, high] = match length {
        0 => [0, 0],
        1..4 => [word(&[bytes[0], bytes[length / 2], bytes[length - 1], 0]), 0],
        4..8 => [word(bytes.first_chunk()?), word(bytes.last_chunk()?)],
        8..16 => [
            u64::from_le_bytes(*bytes.first_chunk()?),
            u64::from_le_bytes(*bytes.last_chunk()?) >> 8,
        ],
        _ => return None,
    };
    Some((low, high | (length as u64) << 56))
}

/// A bit for each of up to 64 numbers that passes a test. All are tested in SIMD, so no branch
/// depends on a single number.
#[inline(always)]
pub(crate) fn mask_where(numbers: &[f64], test: impl Fn(f64) -> bool) -> u64 {
    (0..).zip(numbers).fold(0, |mask, (bit, &it)| mask | u64::from(test(it)) << bit)
}

/// The positions of a mask's bits.
#[inline(always)]
pub(crate) fn bits(mut mask: u64) -> impl Iterator<Item = usize> {
    (0..mask.count_ones()).map(move |_| {
        let lowest = mask.trailing_zeros() as usize;
        mask &= mask - 1;
        lowest
    })
}
