//! The brute-force reference.

use slab::Slab;

use crate::algorithm::{Algorithm, Entry, Journal, Removable, State, Support, Task};
use crate::{NEVER, Relation, RowId, Tick};

/// Brute force: keeps every live row, with the number of live rows that beat that row.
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
        Box::new(Counts::<Life>::new(&task.relation))
    }

    fn start_removable(&self, relation: &Relation) -> Option<Box<dyn Removable>> {
        Some(Box::new(Counts::<usize>::new(relation)))
    }
}

#[derive(Debug)]
struct Counted<T> {
    tag: T,
    key: Vec<f64>,
    beaten_by: usize,
}

/// The live rows, each with the number of live rows that beat it. `report` gets the tag of every
/// row that enters (`true`) or leaves (`false`) the skyline.
#[derive(Debug)]
struct Counts<T> {
    relation: Relation,
    rows: Slab<Counted<T>>,
}

impl<T: Copy> Counts<T> {
    fn new(relation: &Relation) -> Self {
        Self { relation: relation.clone(), rows: Slab::new() }
    }

    fn add(&mut self, tag: T, key: &[f64], mut report: impl FnMut(T, bool)) -> usize {
        let mut beaten_by = 0;
        for (_, row) in &mut self.rows {
            beaten_by += usize::from(self.relation.excludes(&row.key, key));
            if self.relation.excludes(key, &row.key) {
                row.beaten_by += 1;
                if row.beaten_by == 1 {
                    report(row.tag, false);
                }
            }
        }
        if beaten_by == 0 {
            report(tag, true);
        }
        self.rows.insert(Counted { tag, key: key.to_vec(), beaten_by })
    }

    fn take_out(&mut self, handle: usize, mut report: impl FnMut(T, bool)) {
        let old = self.rows.remove(handle);
        if old.beaten_by == 0 {
            report(old.tag, false);
        }
        for (_, row) in &mut self.rows {
            if self.relation.excludes(&old.key, &row.key) {
                row.beaten_by -= 1;
                if row.beaten_by == 0 {
                    report(row.tag, true);
                }
            }
        }
    }
}

#[derive(Clone, Copy, Debug)]
struct Life {
    id: RowId,
    expiry: Tick,
}

fn into_journal(journal: &mut Journal) -> impl FnMut(Life, bool) {
    |row, enters| if enters { journal.enter(row.id) } else { journal.leave(row.id) }
}

impl State for Counts<Life> {
    fn insert(&mut self, _now: Tick, row: Entry<'_>, journal: &mut Journal) {
        self.add(Life { id: row.id, expiry: row.expiry }, row.key, into_journal(journal));
    }

    fn next_event(&self) -> Tick {
        self.rows.iter().map(|(_, row)| row.tag.expiry).min().unwrap_or(NEVER)
    }

    fn advance(&mut self, now: Tick, journal: &mut Journal) {
        let expired = self.rows.iter().filter(|(_, row)| row.tag.expiry <= now);
        for handle in expired.map(|(handle, _)| handle).collect::<Vec<_>>() {
            self.take_out(handle, into_journal(journal));
        }
        // A slab is scanned to its end, so it must not stay at the size of an earlier burst.
        if self.rows.capacity() > 4 * self.rows.len() {
            self.rows.compact(|_, _, _| true);
        }
    }

    fn members(&self, visit: &mut dyn FnMut(RowId)) {
        let unbeaten = self.rows.iter().filter(|(_, row)| row.beaten_by == 0);
        unbeaten.for_each(|(_, row)| visit(row.tag.id));
    }

    fn retained(&self, visit: &mut dyn FnMut(Entry<'_>)) {
        for (_, Counted { tag, key, .. }) in &self.rows {
            visit(Entry::new(tag.id, tag.expiry, key));
        }
    }

    fn retained_len(&self) -> usize {
        self.rows.len()
    }

    fn retains_every_live_row(&self) -> bool {
        true
    }
}

/// The tags are the caller's labels.
impl Removable for Counts<usize> {
    fn insert(&mut self, label: usize, key: &[f64], flips: &mut Vec<usize>) -> usize {
        self.add(label, key, |label, _| flips.push(label))
    }

    fn remove(&mut self, handle: usize, flips: &mut Vec<usize>) {
        self.take_out(handle, |label, _| flips.push(label));
    }

    fn key(&self, handle: usize) -> &[f64] {
        &self.rows[handle].key
    }

    fn dominator(&self, key: &[f64]) -> Option<usize> {
        let rivals = self.rows.iter().filter(|(_, row)| self.relation.excludes(&row.key, key));
        rivals.min_by_key(|(_, row)| row.beaten_by).map(|(_, row)| row.tag)
    }
}
