//! Keys as the index holds them, and the exact comparisons between them.

use fearless_simd::prelude::*;
use fearless_simd::{f64x4, mask64x4};
use skyline_core::{Column, PartialOrder, Relation};

use crate::kernel::simd::known;
use crate::kernel::tuning::Tuning;

/// Keys are padded with zeros to a multiple of this many lanes, which one instruction compares.
pub(crate) const QUAD: usize = 4;

/// How a relation's keys are laid out in lanes.
///
/// A key's own columns come first. Each partial order then adds two lanes, which order incomparable
/// values in opposite ways as far as they can, so that boxes and bitmaps can tell such values
/// apart. A key that beats another is no greater in any lane, but with a partial order the converse
/// does not hold.
#[derive(Clone, Debug)]
pub(crate) struct Space {
    pub(crate) tuning: Tuning,
    pub(crate) relation: Relation,
    pub(crate) lanes: usize,
    pub(crate) orders: Vec<(usize, PartialOrder)>,
}

impl Space {
    pub(crate) fn new(relation: &Relation, tuning: Tuning) -> Self {
        let partial = |(index, column): (usize, &Column)| match column {
            Column::Order(order) if !order.is_chain() => Some((index, order.clone())),
            _ => None,
        };
        let orders: Vec<_> = relation.columns().iter().enumerate().filter_map(partial).collect();
        let lanes = relation.width() + 2 * orders.len();
        Self { tuning, relation: relation.clone(), lanes, orders }
    }

    /// The space in which this space's keys are values.
    pub(crate) fn of_keys(&self) -> Self {
        Self { relation: self.relation.of_keys(), ..self.clone() }
    }

    #[inline(always)]
    pub(crate) fn width(&self) -> usize {
        self.relation.width()
    }

    /// The number of lanes in a key, including its padding.
    pub(crate) fn stride(&self) -> usize {
        self.lanes.next_multiple_of(QUAD)
    }

    pub(crate) fn keys(&self) -> Keys {
        Keys { stride: self.stride(), values: Vec::new() }
    }

    /// Appends a row's key to `keys`, laid out in lanes. `W` is the number of columns, or 0 if that
    /// is not a constant.
    #[inline(always)]
    pub(crate) fn lay_out<const W: usize>(&self, key: &[f64], keys: &mut Keys) {
        let (key, end) = (&key[..known::<W>(key.len())], keys.values.len() + keys.stride);
        if W != 0 && self.orders.is_empty() {
            let quad = |start: usize| -> [f64; QUAD] {
                std::array::from_fn(|lane| key.get(start + lane).copied().unwrap_or(0.0))
            };
            return (0..W)
                .step_by(QUAD)
                .for_each(|start| keys.values.extend_from_slice(&quad(start)));
        }
        keys.values.extend_from_slice(key);
        for (column, order) in &self.orders {
            keys.values.extend(order.opposite_places(key[*column] as usize).map(f64::from));
        }
        keys.values.resize(end, 0.0);
    }

    /// A row's key, laid out in lanes, as a list of one key.
    pub(crate) fn laid_out(&self, key: &[f64]) -> Keys {
        let mut keys = self.keys();
        keys.reserve(1);
        self.lay_out::<0>(key, &mut keys);
        keys
    }

    /// Whether key `a` beats key `b`.
    #[inline(always)]
    pub(crate) fn beats<S: Simd>(&self, simd: S, a: &[f64], b: &[f64]) -> bool {
        let (less, greater) = differences(simd, a, b);
        (less & !greater) && self.orders_agree(a, b)
    }

    /// `Some(is_equal)` if key `a` beats or equals key `b`, and otherwise `None`.
    #[inline(always)]
    pub(crate) fn covers<S: Simd>(&self, simd: S, a: &[f64], b: &[f64]) -> Option<bool> {
        let (less, greater) = differences(simd, a, b);
        (!greater && self.orders_agree(a, b)).then_some(!less)
    }

    /// Whether each category of key `a` is at least as good as that of key `b`.
    #[inline(always)]
    pub(crate) fn orders_agree(&self, a: &[f64], b: &[f64]) -> bool {
        self.orders.iter().all(|(lane, order)| order.at_least(a[*lane] as usize, b[*lane] as usize))
    }
}

/// Reslices a key of `W` lanes to a length that the compiler knows, so that comparisons are
/// unrolled.
#[inline(always)]
pub(crate) fn sized<const W: usize>(key: &[f64]) -> &[f64] {
    &key[..known::<W>(key.len()).next_multiple_of(QUAD)]
}

/// Whether key `a` is somewhere less than key `b`, and whether it is somewhere greater.
#[inline(always)]
pub(crate) fn differences<S: Simd>(simd: S, a: &[f64], b: &[f64]) -> (bool, bool) {
    let [mut less, mut greater] = [mask64x4::splat(simd, false); 2];
    for (a, b) in a.as_chunks::<QUAD>().0.iter().zip(b.as_chunks::<QUAD>().0) {
        let (a, b) = (f64x4::load_array_ref(simd, a), f64x4::load_array_ref(simd, b));
        less |= a.simd_lt(b);
        greater |= a.simd_gt(b);
    }
    (less.any_true(), greater.any_true())
}

/// Whether key `a` is nowhere greater than key `b`.
#[inline(always)]
pub(crate) fn at_most<S: Simd>(simd: S, a: &[f64], b: &[f64]) -> bool {
    !differences(simd, a, b).1
}

/// Keys that are laid out in lanes, end to end.
#[derive(Clone, Debug)]
pub(crate) struct Keys {
    stride: usize,
    values: Vec<f64>,
}

impl Keys {
    pub(crate) fn len(&self) -> usize {
        self.values.len() / self.stride
    }

    /// The key at an index. `W` is the number of lanes, or 0 if that is not a constant.
    #[inline(always)]
    pub(crate) fn at<const W: usize>(&self, index: usize) -> &[f64] {
        let stride = if W == 0 { self.stride } else { W.next_multiple_of(QUAD) };
        &self.values[index * stride..index * stride + stride]
    }

    #[inline]
    pub(crate) fn get(&self, index: usize) -> &[f64] {
        self.at::<0>(index)
    }

    #[inline]
    pub(crate) fn get_mut(&mut self, index: usize) -> &mut [f64] {
        &mut self.values[index * self.stride..][..self.stride]
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &[f64]> {
        self.values.chunks_exact(self.stride)
    }

    #[inline(always)]
    pub(crate) fn push(&mut self, key: &[f64]) {
        // A call to `memcpy` would cost more than these few moves.
        for quad in key.as_chunks::<QUAD>().0 {
            self.values.extend_from_slice(quad);
        }
    }

    #[inline]
    pub(crate) fn set(&mut self, index: usize, key: &[f64]) {
        let quads = self.get_mut(index).as_chunks_mut::<QUAD>().0;
        quads.iter_mut().zip(key.as_chunks().0).for_each(|(old, new)| *old = *new);
    }

    pub(crate) fn swap_remove(&mut self, index: usize) {
        let last = self.values.len() - self.stride;
        self.values.copy_within(last.., index * self.stride);
        self.values.truncate(last);
    }

    pub(crate) fn swap(&mut self, a: usize, b: usize) {
        (0..self.stride)
            .for_each(|lane| self.values.swap(a * self.stride + lane, b * self.stride + lane));
    }

    /// Sets each lane of the key at `target` to `pick` of that lane of the two `sources`.
    #[inline]
    pub(crate) fn combine(
        &mut self,
        target: usize,
        sources: [usize; 2],
        pick: impl Fn(f64, f64) -> f64,
    ) {
        let (quads, count) = (self.values.as_chunks_mut::<QUAD>().0, self.stride / QUAD);
        for quad in 0..count {
            let [a, b] = sources.map(|source| quads[source * count + quad]);
            quads[target * count + quad] = std::array::from_fn(|lane| pick(a[lane], b[lane]));
        }
    }

    pub(crate) fn append(&mut self, other: &Self) {
        self.values.extend_from_slice(&other.values);
    }

    pub(crate) fn reserve(&mut self, keys: usize) {
        self.values.reserve_exact(keys * self.stride);
    }

    pub(crate) fn clear(&mut self) {
        self.values.clear();
    }
}

/// Maps a float to an integer that sorts in the same order. 0.0 and -0.0 map to the same integer.
#[inline(always)]
pub(crate) fn place_among_floats(value: f64) -> i64 {
    let bits = (value + 0.0).to_bits().cast_signed();
    bits ^ (bits >> 63 & i64::MAX)
}

/// Lowers each lane of a corner to at most that of a key.
#[inline(always)]
pub(crate) fn lower(corner: &mut [f64], key: &[f64]) {
    corner
        .iter_mut()
        .zip(key)
        .for_each(|(low, &value)| *low = if value < *low { value } else { *low });
}

/// Raises each lane of a corner to at least that of a key.
#[inline(always)]
pub(crate) fn raise(corner: &mut [f64], key: &[f64]) {
    corner
        .iter_mut()
        .zip(key)
        .for_each(|(high, &value)| *high = if value > *high { value } else { *high });
}
