//! The brute-force reference.

use slab::Slab;

use crate::algorithm::{Algorithm, Entry, Journal, Removable, State, Support, Task};
use crate::{NEVER, Relation, RowId, Tick};

/// Brute force: it keeps every live row, and counts the live rows that beat it.
///
/// It takes every query. A step costs one pass over the window.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Naive;

impl Naive {
    /// The algorithm, which has no settings.
    pub fn new() -> Self {
        Self
    }
}

impl Algorithm for Naive {
    fn name(&self) -> &'static str {
        "naive"
    }

    fn support(&self) -> Support {
        Support::everything()
    }

    fn start(&self, task: &Task) -> Box<dyn State> {
        Box::new(LiveRows { relation: task.relation.clone(), rows: Vec::new() })
    }

    fn start_removable(&self, relation: &Relation) -> Option<Box<dyn Removable>> {
        Some(Box::new(LabelledRows { relation: relation.clone(), rows: Slab::new() }))
    }
}

#[derive(Debug)]
struct LiveRow {
    id: RowId,
    expiry: Tick,
    key: Vec<f64>,
    beaten_by: usize,
}

#[derive(Debug)]
struct LiveRows {
    relation: Relation,
    rows: Vec<LiveRow>,
}

impl State for LiveRows {
    fn insert(&mut self, _now: Tick, new: Entry<'_>, journal: &mut Journal) {
        let beaten_by =
            self.rows.iter().filter(|row| self.relation.excludes(&row.key, new.key)).count();
        if beaten_by == 0 {
            journal.enter(new.id);
        }
        for row in self.rows.iter_mut().filter(|row| self.relation.excludes(new.key, &row.key)) {
            row.beaten_by += 1;
            if row.beaten_by == 1 {
                journal.leave(row.id);
            }
        }
        self.rows.push(LiveRow {
            id: new.id,
            expiry: new.expiry,
            key: new.key.to_vec(),
            beaten_by,
        });
    }

    fn next_event(&self) -> Tick {
        self.rows.iter().map(|row| row.expiry).min().unwrap_or(NEVER)
    }

    fn advance(&mut self, now: Tick, journal: &mut Journal) {
        let expired: Vec<LiveRow> = self.rows.extract_if(.., |row| row.expiry <= now).collect();
        for old in expired {
            if old.beaten_by == 0 {
                journal.leave(old.id);
            }
            for row in self.rows.iter_mut().filter(|row| self.relation.excludes(&old.key, &row.key))
            {
                row.beaten_by -= 1;
                if row.beaten_by == 0 {
                    journal.enter(row.id);
                }
            }
        }
    }

    fn members(&self, visit: &mut dyn FnMut(RowId)) {
        self.rows.iter().filter(|row| row.beaten_by == 0).for_each(|row| visit(row.id));
    }

    fn retained(&self, visit: &mut dyn FnMut(Entry<'_>)) {
        self.rows.iter().for_each(|row| visit(Entry::new(row.id, row.expiry, &row.key)));
    }

    fn retained_len(&self) -> usize {
        self.rows.len()
    }

    fn retains_every_live_row(&self) -> bool {
        true
    }
}

#[derive(Debug)]
struct LabelledRow {
    label: usize,
    key: Vec<f64>,
    beaten_by: usize,
}

#[derive(Debug)]
struct LabelledRows {
    relation: Relation,
    rows: Slab<LabelledRow>,
}

impl Removable for LabelledRows {
    fn insert(&mut self, label: usize, key: &[f64], flips: &mut Vec<usize>) -> usize {
        let mut beaten_by = 0;
        for (_, row) in &mut self.rows {
            beaten_by += usize::from(self.relation.excludes(&row.key, key));
            if self.relation.excludes(key, &row.key) {
                flips.extend((row.beaten_by == 0).then_some(row.label));
                row.beaten_by += 1;
            }
        }
        flips.extend((beaten_by == 0).then_some(label));
        self.rows.insert(LabelledRow { label, key: key.to_vec(), beaten_by })
    }

    fn remove(&mut self, handle: usize, flips: &mut Vec<usize>) {
        let old = self.rows.remove(handle);
        flips.extend((old.beaten_by == 0).then_some(old.label));
        for (_, row) in &mut self.rows {
            if self.relation.excludes(&old.key, &row.key) {
                row.beaten_by -= 1;
                flips.extend((row.beaten_by == 0).then_some(row.label));
            }
        }
    }

    fn key(&self, handle: usize) -> &[f64] {
        &self.rows[handle].key
    }

    fn dominator(&self, key: &[f64]) -> Option<usize> {
        let rivals = self.rows.iter().filter(|(_, row)| self.relation.excludes(&row.key, key));
        rivals.min_by_key(|(_, row)| row.beaten_by).map(|(_, row)| row.label)
    }
}
