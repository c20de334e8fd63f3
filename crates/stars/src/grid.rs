//! The SkyGrid: a grid over groups of values. Its focused search visits only the cells in which a
//! given tuple could dominate something.

use std::ops::Range;

use crate::tuples::{Attribute, Slot, Tuples};

#[derive(Debug)]
pub(crate) struct SkyGrid {
    /// Attributes with one group have no axis.
    axes: Vec<Axis>,
    cells: Vec<Vec<Slot>>,
}

#[derive(Debug)]
struct Axis {
    attribute: Attribute,
    /// The groups of values along this axis, each a range of consecutive ranks.
    groups: Vec<Range<usize>>,
    /// How far apart neighbouring cells lie in the flat array.
    stride: usize,
    /// For each group `g`, the groups that `g` reaches: those in which some value is equal to, or
    /// worse than, some value of `g`.
    reaches: Vec<Vec<usize>>,
}

impl Axis {
    fn new(attribute: &Attribute, count: usize, stride: usize) -> Self {
        // Values near the top beat most others, so finer groups prune most there.
        let ranks = attribute.ranks();
        let start = |group: usize| {
            group + ((ranks - count) as f64 * (group as f64 / count as f64).powf(1.5)) as usize
        };
        let groups: Vec<Range<usize>> =
            (0..count).map(|group| start(group)..start(group + 1)).collect();
        let reached_by = |own: usize| {
            let reaches = |&other: &usize| {
                groups[own]
                    .clone()
                    .any(|rank| attribute.order.at_least_any(rank, groups[other].clone()))
            };
            (own..count).filter(reaches).collect()
        };
        Self {
            attribute: attribute.clone(),
            reaches: (0..count).map(reached_by).collect(),
            groups,
            stride,
        }
    }

    fn group(&self, key: &[f64]) -> usize {
        let rank = self.attribute.rank(key);
        self.groups.partition_point(|group| group.end <= rank)
    }
}

impl SkyGrid {
    /// An empty grid. The attributes take turns to gain one more group, up to `granularity` each,
    /// for as long as the number of cells stays within `budget`.
    pub(crate) fn new(attributes: &[Attribute], granularity: usize, budget: usize) -> Self {
        let (mut counts, mut cells) = (vec![1; attributes.len()], 1);
        for _ in 1..granularity {
            for (count, attribute) in counts.iter_mut().zip(attributes) {
                let grown = cells / *count * (*count + 1);
                if *count < attribute.ranks() && grown <= budget {
                    (*count, cells) = (*count + 1, grown);
                }
            }
        }
        let (mut axes, mut stride) = (Vec::new(), cells);
        for (attribute, count) in attributes.iter().zip(counts).filter(|&(_, count)| count > 1) {
            stride /= count;
            axes.push(Axis::new(attribute, count, stride));
        }
        Self { axes, cells: vec![Vec::new(); cells] }
    }

    fn cell(&mut self, key: &[f64]) -> &mut Vec<Slot> {
        &mut self.cells[self.axes.iter().map(|axis| axis.group(key) * axis.stride).sum::<usize>()]
    }

    pub(crate) fn insert(&mut self, tuples: &Tuples, slot: Slot) {
        self.cell(tuples.key(slot)).push(slot);
    }

    pub(crate) fn remove(&mut self, tuples: &Tuples, slot: Slot) {
        let cell = self.cell(tuples.key(slot));
        let position =
            cell.iter().position(|&other| other == slot).expect("the tuple is in its cell");
        cell.swap_remove(position);
    }

    /// The tuples that `key` dominates, by focused search.
    pub(crate) fn dominated_by(&self, tuples: &Tuples, key: &[f64]) -> Vec<Slot> {
        let focus: Vec<(&[usize], usize)> = self
            .axes
            .iter()
            .map(|axis| (&axis.reaches[axis.group(key)][..], axis.stride))
            .collect();
        let mut found = Vec::new();
        if tuples.meter.is_on() {
            tuples.meter.add_visits(focus.iter().map(|(groups, _)| groups.len()).product());
            self.visit(&focus, 0, &mut |_| tuples.meter.add_tests(1));
        }
        self.visit(&focus, 0, &mut |slot| {
            found.extend(tuples.relation.excludes(key, tuples.key(slot)).then_some(slot));
        });
        found
    }

    fn visit(&self, focus: &[(&[usize], usize)], cell: usize, visit: &mut impl FnMut(Slot)) {
        match focus {
            [] => self.cells[cell].iter().copied().for_each(visit),
            [(groups, _)] => {
                groups.iter().flat_map(|group| &self.cells[cell + group]).copied().for_each(visit)
            }
            [(groups, stride), rest @ ..] => {
                groups.iter().for_each(|group| self.visit(rest, cell + group * stride, visit))
            }
        }
    }

    /// Checks that each tuple is in its own cell, and returns them all.
    #[cfg(test)]
    pub(crate) fn audit(&mut self, tuples: &Tuples) -> Vec<Slot> {
        let slots = self.cells.concat();
        assert!(slots.iter().all(|slot| self.cell(tuples.key(*slot)).contains(slot)));
        slots
    }
}

#[cfg(test)]
mod tests {
    use skyline_core::{Column, Relation};
    use skyline_testkit::Dag;

    use super::*;

    #[test]
    fn the_grid_keeps_to_its_budget_however_many_columns_there_are() {
        let order = Column::Order(Dag::wall(100, 10, 0.2).order(1).unwrap());
        let cells = |width: usize, budget| {
            let tuples = Tuples::new(&Relation::pareto(vec![order.clone(); width]));
            SkyGrid::new(&tuples.attributes, 10, budget).cells.len()
        };
        assert_eq!(
            [cells(3, 1 << 16), cells(3, 100), cells(200, 1 << 16), cells(3, 1)],
            [1000, 100, 1 << 16, 1]
        );
    }
}
