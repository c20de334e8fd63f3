//! The skyline's index. Members that map to the same line form a class, and each class has one line
//! in the arrangement.

use std::cell::Cell;
use std::collections::HashMap;

use crate::Mapping;
use crate::arrangement::{Arrangement, Line};
use crate::tuples::{Slot, Tuples};

#[derive(Debug)]
pub(crate) struct Members {
    mapping: Mapping,
    edge_budget: usize,
    arrangement: Arrangement,
    /// Each line's index in `classes`, which is also the line's label in the arrangement.
    numbers: HashMap<Line, u32>,
    classes: Vec<(Line, Vec<Slot>)>,
    vacant_classes: Vec<u32>,
    /// Members whose lines did not fit the edge budget. Every query scans them.
    unindexed: Vec<Slot>,
    /// Every member, for skyline retrieval, which has no index.
    all: Vec<Slot>,
    /// For each slot, its position in `all`.
    positions: Vec<Option<usize>>,
    pub(crate) over_budget: u64,
}

pub(crate) struct Answer {
    pub(crate) dominated: bool,
    /// The number of members that were tested for dominance.
    pub(crate) tests: u64,
}

impl Members {
    pub(crate) fn new(mapping: Mapping, edge_budget: usize) -> Self {
        Self {
            mapping,
            edge_budget,
            arrangement: Arrangement::new(),
            numbers: HashMap::new(),
            classes: Vec::new(),
            vacant_classes: Vec::new(),
            unindexed: Vec::new(),
            all: Vec::new(),
            positions: Vec::new(),
            over_budget: 0,
        }
    }

    pub(crate) fn remap(&mut self, tuples: &Tuples, mapping: Mapping) {
        let old = std::mem::replace(self, Self::new(mapping, self.edge_budget));
        old.all.iter().for_each(|&slot| self.insert(tuples, slot));
        self.over_budget = old.over_budget;
    }

    pub(crate) fn all(&self) -> &[Slot] {
        &self.all
    }

    pub(crate) fn contains(&self, slot: Slot) -> bool {
        self.positions.get(slot).is_some_and(Option::is_some)
    }

    pub(crate) fn insert(&mut self, tuples: &Tuples, slot: Slot) {
        self.positions.resize(self.positions.len().max(slot + 1), None);
        self.positions[slot] = Some(self.all.len());
        self.all.push(slot);

        let line = self.mapping.line(&tuples.attributes, tuples.key(slot));
        if let Some(&number) = self.numbers.get(&line) {
            self.classes[number as usize].1.push(slot);
        } else if self.arrangement.most_edges_after_insert() <= self.edge_budget {
            let number = self.vacant_classes.pop().unwrap_or_else(|| {
                self.classes.push((line, Vec::new()));
                self.classes.len() as u32 - 1
            });
            self.classes[number as usize] = (line, vec![slot]);
            self.numbers.insert(line, number);
            self.arrangement.insert(line, number);
        } else {
            self.unindexed.push(slot);
            self.over_budget += 1;
        }
    }

    pub(crate) fn remove(&mut self, tuples: &Tuples, slot: Slot) {
        let position = self.positions[slot].take().expect("only members are removed");
        self.all.swap_remove(position);
        if let Some(&moved) = self.all.get(position) {
            self.positions[moved] = Some(position);
        }

        let line = self.mapping.line(&tuples.attributes, tuples.key(slot));
        match self.numbers.get(&line) {
            Some(&number) if remove_from(&mut self.classes[number as usize].1, slot) => {
                if self.classes[number as usize].1.is_empty() {
                    self.numbers.remove(&line);
                    self.vacant_classes.push(number);
                    self.arrangement.remove(line);
                }
            }
            _ => drop(remove_from(&mut self.unindexed, slot)),
        }
    }

    /// Whether a member dominates `key`.
    pub(crate) fn query(&self, tuples: &Tuples, key: &[f64]) -> Answer {
        let mut tests = 0;
        let mut any_dominates = |slots: &[Slot]| {
            slots
                .iter()
                .inspect(|_| tests += 1)
                .any(|&slot| tuples.relation.excludes(tuples.key(slot), key))
        };
        let line = self.mapping.line(&tuples.attributes, key);
        let crossings = Cell::new(0);
        let met_by = |line| {
            let met = self.arrangement.lines_met(line).inspect(|_| crossings.update(|it| it + 1));
            met.map(|number| &self.classes[number as usize])
        };
        // The walk along `line` never meets lines of the same gradient. The auxiliary query walks a
        // slightly steeper line, which meets those of them that lie on or above `line`.
        let auxiliary = Line { a: line.a + 1, ..line };
        let dominated = met_by(line).any(|(_, class)| any_dominates(class))
            || met_by(auxiliary).any(|(other, class)| other.a == line.a && any_dominates(class))
            || any_dominates(&self.unindexed);
        tuples.meter.add_tests(tests as usize);
        tuples.meter.add_visits(crossings.get());
        Answer { dominated, tests }
    }

    #[cfg(test)]
    pub(crate) fn audit(&self) {
        assert!(self.arrangement.audit() <= self.edge_budget.max(4));
        let classed: usize =
            self.numbers.values().map(|&number| self.classes[number as usize].1.len()).sum();
        assert_eq!(classed + self.unindexed.len(), self.all.len());
    }
}

/// Removes `slot`, and returns whether it was there. The order is kept, so that the oldest tuples,
/// which leave first, are found first.
fn remove_from(slots: &mut Vec<Slot>, slot: Slot) -> bool {
    slots.iter().position(|&other| other == slot).map(|position| slots.remove(position)).is_some()
}

#[cfg(test)]
mod tests {
    use skyline_core::algorithm::Entry;
    use skyline_core::{Column, PartialOrder, Relation};

    use super::*;

    /// The report's Figure 6, on tuples that we chose to fit its text.
    #[test]
    fn of_four_parallel_lines_only_the_two_above_the_query_are_tested() {
        let digits = PartialOrder::from_chains([(0..10).map(|digit| digit.to_string())]).unwrap();
        let mut tuples = Tuples::new(&Relation::pareto(vec![Column::Order(digits); 3]));
        let mut members = Members::new(Mapping::Pair(0, 1), usize::MAX);
        for key in [[5.0, 8.0, 1.0], [5.0, 6.0, 2.0], [5.0, 3.0, 3.0], [5.0, 1.0, 4.0]] {
            let slot = tuples.add(Entry::new(0, 0, &key));
            members.insert(&tuples, slot);
        }
        let Answer { dominated, tests } = members.query(&tuples, &[5.0, 4.0, 0.0]);
        assert_eq!((dominated, tests), (false, 2));
        assert!(members.query(&tuples, &[5.0, 4.0, 3.0]).dominated);
    }
}
