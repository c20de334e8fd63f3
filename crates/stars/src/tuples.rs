//! Storage for the skybuffer's tuples, and access to their columns of categories.

use skyline_core::algorithm::{Entry, Meter};
use skyline_core::{Column, PartialOrder, Relation, RowId, Tick};

/// A tuple's place in [`Tuples`]. Places are reused.
pub(crate) type Slot = usize;

/// A column of categories.
#[derive(Clone, Debug)]
pub(crate) struct Attribute {
    column: usize,
    pub(crate) order: PartialOrder,
}

impl Attribute {
    /// The number of ranks: one for each value of the order, and a last one for infinity, which is
    /// worse than every value.
    pub(crate) fn ranks(&self) -> usize {
        self.order.values().len() + 1
    }

    /// The rank of this attribute's value in `key`: the paper's r(v).
    #[inline]
    pub(crate) fn rank(&self, key: &[f64]) -> usize {
        (key[self.column] as usize).min(self.ranks() - 1)
    }
}

#[derive(Debug)]
pub(crate) struct Tuples {
    pub(crate) relation: Relation,
    pub(crate) attributes: Vec<Attribute>,
    /// Counts the dominance tests and the visits of searches among these tuples.
    pub(crate) meter: Meter,
    keys: Vec<f64>,
    stamps: Vec<(RowId, Tick)>,
    vacant: Vec<Slot>,
}

impl Tuples {
    pub(crate) fn new(relation: &Relation) -> Self {
        let attribute = |(column, kind): (usize, &Column)| match kind {
            Column::Order(order) => Some(Attribute { column, order: order.clone() }),
            _ => None,
        };
        let attributes = relation.columns().iter().enumerate().filter_map(attribute).collect();
        Self {
            relation: relation.clone(),
            attributes,
            meter: Meter::default(),
            keys: vec![],
            stamps: vec![],
            vacant: vec![],
        }
    }

    pub(crate) fn add(&mut self, row: Entry<'_>) -> Slot {
        let Some(slot) = self.vacant.pop() else {
            self.keys.extend(row.key);
            self.stamps.push((row.id, row.expiry));
            return self.stamps.len() - 1;
        };
        self.keys[slot * row.key.len()..][..row.key.len()].copy_from_slice(row.key);
        self.stamps[slot] = (row.id, row.expiry);
        slot
    }

    /// Frees a slot for reuse. Its tuple can still be read until the next tuple is added.
    pub(crate) fn free(&mut self, slot: Slot) {
        self.vacant.push(slot);
    }

    #[inline]
    pub(crate) fn key(&self, slot: Slot) -> &[f64] {
        &self.keys[slot * self.relation.width()..][..self.relation.width()]
    }

    pub(crate) fn entry(&self, slot: Slot) -> Entry<'_> {
        let (id, expiry) = self.stamps[slot];
        Entry::new(id, expiry, self.key(slot))
    }
}
