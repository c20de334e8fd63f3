//! The retained points, by orthant or part of an axis.

mod orthant;
mod regions;

use std::fmt::Debug;

use skyline_core::algorithm::{Entry, Meter};
use skyline_core::{Relation, RowId, Tick};
use skyline_rtree::Point;

use crate::signs::{BySigns, Signs};
use orthant::{Arrival, Orthant};
use regions::Regions;

/// How an orthant's points are kept and searched.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Index {
    /// How many of the youngest points wait in a list, outside the trees.
    pub(crate) most_recent: usize,
    /// Whether the trees are searched by the paper's Algorithms 2 and 3.
    is_as_published: bool,
}

impl Index {
    /// With a list of 32 or 128 points, the time is within a tenth of that with 64.
    pub(crate) const OURS: Self = Self { most_recent: 64, is_as_published: false };
    pub(crate) const PUBLISHED: Self = Self { most_recent: 0, is_as_published: true };
}

/// A row that an arrival semi-dominates.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Victim {
    pub(crate) id: RowId,
    /// A victim that is not discarded stays as an assistant.
    pub(crate) discarded: bool,
}

/// Hides the trees' dimension from the rest of the algorithm.
pub(crate) trait Orthants: Debug + Send + Sync {
    /// Stores a row, and returns its predecessor: the youngest older row that semi-dominates it.
    /// The rows that it discards or makes assistants go to `victims`.
    fn insert(&mut self, id: RowId, key: &[f64], victims: &mut Vec<Victim>) -> Option<RowId>;

    fn remove(&mut self, id: RowId, key: &[f64]);

    /// Checks that exactly these rows are stored, each in its own orthant. They are in order of id,
    /// and each says whether it is an assistant.
    #[cfg(test)]
    fn audit(&self, expected: Vec<(RowId, &[f64], bool)>);

    #[cfg(test)]
    fn relation(&self) -> Relation;
}

#[derive(Debug)]
pub(crate) struct Points<const D: usize> {
    regions: Regions<D>,
    orthants: BySigns<Orthant<D>>,
    index: Index,
    meter: Meter,
    /// The positions of the orthants that an arrival reaches.
    reached: Vec<usize>,
}

/// Nodes carry the latest expiry below them. The row's label goes in place of its expiry, so nodes
/// carry the greatest label, which also tells apart rows that expire together.
fn labelled<const D: usize>(id: RowId, key: &[f64]) -> Point<D> {
    Point::new(Entry::new(id, id as Tick, key))
}

impl<const D: usize> Points<D> {
    pub(crate) fn new(relation: &Relation, index: Index, meter: &Meter) -> Self {
        let query = labelled::<D>(0, relation.reverse_point().unwrap_or_default()).key;
        Self {
            regions: Regions::around(query),
            orthants: BySigns::new(relation.width()),
            index,
            meter: meter.clone(),
            reached: Vec::new(),
        }
    }

    fn drop_if_empty(&mut self, position: usize) {
        if self.orthants.items()[position].is_empty() {
            self.orthants.remove(position);
        }
    }
}

impl<const D: usize> Orthants for Points<D> {
    fn insert(&mut self, id: RowId, key: &[f64], victims: &mut Vec<Victim>) -> Option<RowId> {
        let (point, signs) = (labelled::<D>(id, key), Signs::of(key, &self.regions.query));
        if signs.is_query_point() {
            return None;
        }
        let own = self.orthants.position(signs);
        let (index, meter) = (self.index, &self.meter);
        let predecessor = {
            let (region, orthants) = (self.regions.excluding(&point.key), self.orthants.items());
            self.orthants
                .upstream(own)
                .filter_map(|at| orthants[at].youngest_in(&region, index, meter))
                .max()
        };

        self.reached.extend(self.orthants.downstream(own));
        {
            let (regions, key) = (&self.regions, &point.key);
            let arrival = Arrival {
                excluded: regions.excluded_by(key),
                covered: regions.covered_by(key),
                covers_box: |low: &_, high: &_| regions.covers_box(key, low, high),
                // The predecessor stays, or the retained rows would not explain why the arrival waits.
                spared: predecessor,
            };
            for &position in &self.reached {
                self.orthants.items_mut()[position].demote(&arrival, index, meter, victims);
            }
        }
        self.orthants.items_mut()[own].insert(point, index, meter);
        // From the back, since dropping an orthant moves only the orthants behind it.
        while let Some(position) = self.reached.pop() {
            self.drop_if_empty(position);
        }
        predecessor
    }

    fn remove(&mut self, id: RowId, key: &[f64]) {
        let position = self.orthants.position(Signs::of(key, &self.regions.query));
        self.orthants.items_mut()[position].remove(&labelled(id, key));
        self.drop_if_empty(position);
    }

    #[cfg(test)]
    fn audit(&self, expected: Vec<(RowId, &[f64], bool)>) {
        let signs = |point: &Point<D>| Signs::of(&point.key, &self.regions.query);
        let mut held = Vec::new();
        for (&pattern, orthant) in self.orthants.audit() {
            let points = orthant.audit(self.index);
            assert!(!points.is_empty() && points.iter().all(|(point, _)| signs(point) == pattern));
            held.extend(points);
        }
        held.sort_unstable_by_key(|(point, _)| point.id);
        let expected = expected.into_iter().map(|(id, key, role)| (labelled(id, key), role));
        assert_eq!(held, Vec::from_iter(expected.filter(|it| !signs(&it.0).is_query_point())));
    }

    #[cfg(test)]
    fn relation(&self) -> Relation {
        Relation::reverse(self.regions.query)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_that_drift_away_are_not_visited_again_and_again() {
        let mut points =
            Points::<2>::new(&Relation::reverse([0.0, 0.0]), Index::OURS, &Meter::default());
        let mut victims = Vec::new();
        for id in 1..=5000 {
            assert_eq!(
                points.insert(id, &[0.0, id as f64], &mut victims),
                Some(id - 1).filter(|&id| id > 0)
            );
        }
        assert!(victims.len() < 5000);
    }
}
