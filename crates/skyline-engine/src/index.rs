//! The index: which rows beat a key, and which it beats.
//!
//! It is a wide tree of boxes over [blocks](block) of rows. Each node narrows keys to one byte a
//! column on a scale of its own, so it tells its rows apart however close together they lie.
//! Narrowing keeps order, so no row is ever missed; the [`Table`] weeds out the false hits.

mod block;
mod lanes;
mod node;
mod scale;
mod walk;

pub(crate) use block::{PAGE, PAGES};
pub(crate) use lanes::FANOUT;

use crate::table::{Slot, Table, Verdict};
use crate::threads::Threads;
use crate::tuning::{Tuning, known, specialize};
use node::{Builder, Growth, Node};

#[derive(Debug)]
pub(crate) struct Index {
    tuning: Tuning,
    /// The rows, for as long as there is no tree.
    few: Vec<Slot>,
    root: Option<Box<Node>>,
    /// What makes spreads in different columns comparable: the factors of the root's scale.
    weights: Vec<f64>,
    /// Whether no row beats another. Then a key with a copy here is known to be unbeaten.
    is_skyline: bool,
}

impl Index {
    /// An index for rows that do not beat each other.
    pub(crate) fn new(tuning: Tuning) -> Self {
        Self { tuning, few: Vec::new(), root: None, weights: Vec::new(), is_skyline: true }
    }

    /// An index of any rows, of which there must be some. They are left in the order of its blocks.
    pub(crate) fn packed(
        tuning: Tuning,
        table: &Table,
        rows: &mut [Slot],
        threads: Threads,
    ) -> Self {
        let weights = Builder { table, tuning, weights: &[] }.fit(rows, false).0.factors();
        let root = Builder { table, tuning, weights: &weights }.pack(rows, threads);
        Self { tuning, few: Vec::new(), root: Some(Box::new(root)), weights, is_skyline: false }
    }

    /// Looks for a row that beats `key`, and prefers a long-lived one nearby.
    pub(crate) fn search(&self, table: &Table, key: &[f64]) -> Verdict {
        specialize!(self.tuning.level, key.len(), |simd, W| match &self.root {
            Some(root) => walk::search::<_, W>(simd, root, table, key, self.is_skyline),
            None => table.scan::<W>(&self.few, key),
        })
    }

    /// Moves the rows that `key` beats to `evicted`.
    pub(crate) fn evict(&mut self, table: &Table, key: &[f64], evicted: &mut Vec<Slot>) {
        specialize!(self.tuning.level, table.width(), |simd, W| {
            let key = &key[..known::<W>(key.len())];
            let mut takes = |slot| {
                let beaten = table.relation.excludes(key, table.key_of_width::<W>(slot));
                evicted.extend(beaten.then_some(slot));
                beaten
            };
            match &mut self.root {
                Some(root) => walk::take::<_, W, false>(simd, root, key, &mut takes),
                None => self.few.retain(|&slot| !takes(slot)),
            }
        });
        self.prune_root();
    }

    pub(crate) fn remove(&mut self, table: &Table, slot: Slot) {
        let Some(root) = &mut self.root else { return self.few.retain(|&other| other != slot) };
        specialize!(self.tuning.level, table.width(), |simd, W| {
            walk::take::<_, W, true>(simd, root, table.key(slot), &mut |other| other == slot);
        });
        self.prune_root();
    }

    fn prune_root(&mut self) {
        self.root.take_if(|root| root.is_empty());
        self.root.iter_mut().for_each(|root| root.collapse());
    }

    pub(crate) fn insert(&mut self, table: &Table, slot: Slot) {
        let builder = Builder { table, tuning: self.tuning, weights: &self.weights };
        let Some(root) = &mut self.root else {
            self.few.push(slot);
            if self.few.len() > self.tuning.few as usize {
                let root = builder.block(&std::mem::take(&mut self.few), false);
                self.plant(root);
            }
            return;
        };
        match specialize!(self.tuning.level, table.width(), |simd, W| walk::insert::<_, W>(
            simd, root, &builder, slot
        )) {
            Growth::None => {}
            Growth::Refitted => self.weights = root.scale.factors(),
            Growth::Split(sibling) => {
                let halves = self.root.take().into_iter().chain([sibling]);
                self.plant(Node::over(halves.map(|half| *half).collect()));
            }
        }
    }

    fn plant(&mut self, root: Node) {
        self.weights = root.scale.factors();
        self.root = Some(Box::new(root));
    }

    /// Checks that every row is found from its own key, and returns them.
    #[cfg(test)]
    pub(crate) fn audit(&self, table: &Table) -> Vec<Slot> {
        self.root.as_ref().map_or(self.few.clone(), |root| root.audit(table))
    }
}
