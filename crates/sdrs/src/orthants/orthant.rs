//! The retained points of one orthant, or of one part of an axis.

use skyline_core::RowId;
use skyline_core::algorithm::Meter;
use skyline_rtree::{Point, Region, Tree};

use super::{Index, Victim};

/// Most arrivals are covered by one of the next few, and a tree would take longer to insert and
/// remove them than a list takes to scan. So only the points that outlast the list go into a tree.
#[derive(Debug, Default)]
pub(super) struct Orthant<const D: usize> {
    /// Oldest first, and all younger than the points in the trees.
    recent: Vec<Recent<D>>,
    trees: Option<Box<Trees<D>>>,
}

#[derive(Debug)]
struct Recent<const D: usize> {
    point: Point<D>,
    is_assistant: bool,
}

/// An assistant matters to an arrival only as its predecessor, or if the arrival covers it. Kept
/// apart, it is not found again by each arrival that merely semi-dominates it.
#[derive(Debug)]
struct Trees<const D: usize> {
    hopeful: Tree<D>,
    assistants: Tree<D>,
}

/// What an arrival does to older points.
pub(super) struct Arrival<Excluded, Covered, F> {
    pub(super) excluded: Excluded,
    pub(super) covered: Covered,
    /// Whether the arrival covers every point between two corners.
    pub(super) covers_box: F,
    /// A point that stays even if it is covered.
    pub(super) spared: Option<RowId>,
}

impl<const D: usize> Orthant<D> {
    pub(super) fn is_empty(&self) -> bool {
        self.recent.is_empty()
            && self
                .trees
                .iter()
                .all(|trees| trees.hopeful.is_empty() && trees.assistants.is_empty())
    }

    pub(super) fn youngest_in(
        &self,
        region: &impl Region<D>,
        index: Index,
        meter: &Meter,
    ) -> Option<RowId> {
        let found = self.recent.iter().rposition(|recent| region.contains(&recent.point.key));
        meter.add_tests(self.recent.len() - found.unwrap_or(0));
        found.map(|place| self.recent[place].point.id).or_else(|| {
            let Trees { hopeful, assistants } = self.trees.as_deref()?;
            let youngest = |tree: &Tree<D>| match index.is_as_published {
                true => tree.latest_in_by_heap(region).map(|point| point.id),
                false => tree.latest_in(region).map(|point| point.id),
            };
            youngest(hopeful).max(youngest(assistants))
        })
    }

    /// Discards the points that an arrival covers, and makes assistants of the others that it excludes.
    pub(super) fn demote(
        &mut self,
        arrival: &Arrival<impl Region<D>, impl Region<D>, impl Fn(&[f64; D], &[f64; D]) -> bool>,
        index: Index,
        meter: &Meter,
        victims: &mut Vec<Victim>,
    ) {
        let Arrival { excluded, covered, covers_box, spared } = arrival;
        if meter.is_on() {
            let tested_again =
                |it: &&Recent<D>| !it.is_assistant && !covered.contains(&it.point.key);
            meter.add_tests(self.recent.len() + self.recent.iter().filter(tested_again).count());
        }
        let goes = |point: &Point<D>| covered.contains(&point.key) && Some(point.id) != *spared;
        self.recent.retain_mut(|Recent { point, is_assistant }| {
            let discarded = goes(point);
            if discarded || (!*is_assistant && excluded.contains(&point.key)) {
                *is_assistant = true;
                victims.push(Victim { id: point.id, discarded });
            }
            !discarded
        });

        let Some(Trees { hopeful, assistants }) = self.trees.as_deref_mut() else { return };
        let taken = match index.is_as_published {
            true => [
                assistants.take_in_by_nodes(covered, covers_box),
                hopeful.take_in_by_nodes(excluded, covers_box),
            ],
            false => [assistants.take_in(covered), hopeful.take_in(excluded)],
        };
        for point in taken.into_iter().flatten() {
            let discarded = goes(&point);
            victims.push(Victim { id: point.id, discarded });
            if !discarded {
                assistants.insert(point);
            }
        }
    }

    /// Adds the youngest point, and keeps the list to its length.
    pub(super) fn insert(&mut self, point: Point<D>, index: Index, meter: &Meter) {
        self.recent.push(Recent { point, is_assistant: false });
        if self.recent.len() > index.most_recent {
            let Recent { point, is_assistant } = self.recent.remove(0);
            let trees = self.trees.get_or_insert_with(|| {
                Box::new(Trees { hopeful: Tree::metered(meter), assistants: Tree::metered(meter) })
            });
            if is_assistant { &mut trees.assistants } else { &mut trees.hopeful }.insert(point);
        }
    }

    pub(super) fn remove(&mut self, point: &Point<D>) {
        if let Some(place) = self.recent.iter().position(|recent| recent.point.id == point.id) {
            self.recent.remove(place);
        } else if let Some(trees) = &mut self.trees
            && !trees.assistants.remove(point)
        {
            trees.hopeful.remove(point);
        }
    }

    /// Checks the list and the trees, and returns each point with whether it is an assistant.
    #[cfg(test)]
    pub(super) fn audit(&self, index: Index) -> Vec<(Point<D>, bool)> {
        let mut points = Vec::new();
        if let Some(trees) = &self.trees {
            for (tree, is_assistant) in [(&trees.hopeful, false), (&trees.assistants, true)] {
                tree.audit();
                tree.for_each(|point| points.push((*point, is_assistant)));
            }
        }
        points.sort_unstable_by_key(|(point, _)| point.id);
        points.extend(self.recent.iter().map(|recent| (recent.point, recent.is_assistant)));
        assert!(self.recent.len() <= index.most_recent);
        assert!(points.is_sorted_by(|a, b| a.0.id < b.0.id), "the list holds the youngest points");
        points
    }
}
