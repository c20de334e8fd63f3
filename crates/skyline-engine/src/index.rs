//! An index of rows that do not beat each other.
//!
//! It is a wide tree of boxes. Each node narrows keys to one byte a column on a scale of its own,
//! so one instruction compares a column of 32 rows or boxes, however close together they lie.
//! Narrowing keeps order, so the lanes never miss a row; the [`Table`] weeds out their false hits.

mod block;
mod lanes;
mod node;
mod scale;
mod walk;

pub(crate) use lanes::LANES;

use skyline_core::Tick;

use crate::table::{Slot, Table, Verdict};
use crate::tuning::{Tuning, specialize};
use node::{Builder, Growth, Node};
use walk::Target;

#[derive(Debug)]
pub(crate) struct Index {
    tuning: Tuning,
    /// The rows, for as long as there is no tree.
    few: Vec<Slot>,
    root: Option<Box<Node>>,
    /// What makes spreads in different columns comparable: the factors of the root's scale.
    weights: Vec<f64>,
}

impl Index {
    pub(crate) fn new(tuning: Tuning) -> Self {
        Self { tuning, few: Vec::new(), root: None, weights: Vec::new() }
    }

    /// Looks for a row that beats or equals `key`. Among the first few that beat it, it takes
    /// the longest-lived, or any that lasts until `enough`.
    pub(crate) fn search(&self, table: &Table, key: &[f64], enough: Tick) -> Verdict {
        specialize!(self.tuning.level, key.len(), |simd, W| match &self.root {
            Some(root) => walk::search::<_, W>(simd, root, table, key, enough),
            None => table.judge::<W>(self.few.iter().copied(), key, enough),
        })
    }

    /// Moves the rows that `winner` beats to `evicted`.
    pub(crate) fn evict(&mut self, table: &Table, winner: Slot, evicted: &mut Vec<Slot>) {
        self.take(table, table.key(winner), &mut Target::Beaten(evicted));
    }

    pub(crate) fn remove(&mut self, table: &Table, slot: Slot) {
        self.take(table, table.key(slot), &mut Target::Row(slot));
    }

    fn take(&mut self, table: &Table, key: &[f64], target: &mut Target<'_>) {
        let Some(root) = &mut self.root else {
            return self.few.retain(|&slot| !target.takes::<0>(table, key, slot));
        };
        specialize!(self.tuning.level, key.len(), |simd, W| {
            walk::take::<_, W>(simd, root, table, key, target);
        });
        if root.is_empty() {
            self.root = None;
        } else {
            root.collapse();
        }
    }

    pub(crate) fn insert(&mut self, table: &Table, slot: Slot) {
        let fanout = self.tuning.fanout as usize;
        let Some(root) = &mut self.root else {
            self.few.push(slot);
            if self.few.len() > self.tuning.few as usize {
                let builder = Builder { table, fanout, weights: &[] };
                let mut rows = std::mem::take(&mut self.few);
                self.plant(builder.block(&mut rows, false));
            }
            return;
        };
        let builder = Builder { table, fanout, weights: &self.weights };
        let growth = specialize!(self.tuning.level, table.width(), |simd, W| {
            walk::insert::<_, W>(simd, root, &builder, slot)
        });
        match growth {
            Growth::None => {}
            Growth::Refitted => self.weights.clone_from(&root.scale.factors),
            Growth::Split(sibling) => {
                let halves = self.root.take().into_iter().chain([sibling]);
                self.plant(Node::over(halves.map(|half| *half).collect()));
            }
        }
    }

    fn plant(&mut self, root: Node) {
        self.weights.clone_from(&root.scale.factors);
        self.root = Some(Box::new(root));
    }

    /// Recomputes what the tree caches, and returns its rows.
    #[cfg(test)]
    pub(crate) fn audit(&self, table: &Table) -> Vec<Slot> {
        self.root.as_ref().map_or(self.few.clone(), |root| root.audit(table))
    }
}
