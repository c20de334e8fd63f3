//! The retained points, in one R-tree for each orthant or part of an axis.

use std::array::from_fn;
use std::fmt::Debug;

use skyline_core::algorithm::Entry;
use skyline_core::{Relation, RowId, Tick};
use skyline_rtree::{Point, Region, Tree};

use crate::signs::{BySigns, Signs};

/// Hides the trees' dimension from the rest of the algorithm.
pub(crate) trait Orthants: Debug + Send + Sync {
    /// Stores a row, and returns its predecessor: the youngest older row that semi-dominates it.
    /// The rows that it semi-dominates go to `victims`, each with whether it has been removed.
    fn insert(&mut self, id: RowId, key: &[f64], victims: &mut Vec<(RowId, bool)>)
    -> Option<RowId>;

    fn remove(&mut self, id: RowId, key: &[f64]);
}

#[derive(Debug)]
pub(crate) struct Trees<const D: usize> {
    relation: Relation,
    query: [f64; D],
    trees: BySigns<Orthant<D>>,
    /// An arrival's victims: where each is, and whether it is covered.
    moving: Vec<(usize, Point<D>, bool)>,
}

/// An arrival that semi-dominates more rows than this moves them to the tree of assistants.
const MANY_VICTIMS: usize = 16;

/// An assistant matters to an arrival only as its predecessor, or if the arrival covers it. Most
/// are soon covered, and are not worth moving. But where values drift away from the query they
/// pile up, and every arrival would visit them all.
#[derive(Debug, Default)]
struct Orthant<const D: usize> {
    main: Tree<D>,
    assistants: Option<Tree<D>>,
}

impl<const D: usize> Orthant<D> {
    fn both(&self) -> impl Iterator<Item = &Tree<D>> {
        [&self.main].into_iter().chain(&self.assistants)
    }

    fn remove(&mut self, point: &Point<D>) {
        if !self.main.remove(point)
            && let Some(assistants) = &mut self.assistants
        {
            assistants.remove(point);
        }
    }
}

/// Nodes carry the latest expiry below them. With the label in its place, that is the greatest
/// label, which also tells apart rows that expire together.
fn labelled<const D: usize>(id: RowId, key: &[f64]) -> Point<D> {
    Point::new(Entry::new(id, id as Tick, key))
}

impl<const D: usize> Trees<D> {
    pub(crate) fn new(relation: &Relation) -> Self {
        let query = labelled::<D>(0, relation.reverse_point().unwrap_or_default()).key;
        Self {
            relation: Relation::reverse(query),
            query,
            trees: BySigns::new(relation.width()),
            moving: vec![],
        }
    }

    fn drop_if_empty(&mut self, position: usize) {
        if self.trees.items()[position].both().all(Tree::is_empty) {
            self.trees.remove(position);
        }
    }
}

impl<const D: usize> Orthants for Trees<D> {
    fn insert(
        &mut self,
        id: RowId,
        key: &[f64],
        victims: &mut Vec<(RowId, bool)>,
    ) -> Option<RowId> {
        let (point, signs) = (labelled::<D>(id, key), Signs::of(key, &self.query));
        if signs.is_query_point() {
            return None;
        }
        let own = self.trees.position(signs);
        let (relation, query, orthants) = (&self.relation, &self.query, self.trees.items());

        let ranges = from_fn(|column| dominator_range(point.key[column], query[column]));
        let region =
            Within { ranges, test: |other: &[f64; D]| relation.excludes(other, &point.key) };
        let trees = self.trees.upstream(own).flat_map(|position| orthants[position].both());
        let predecessor =
            trees.filter_map(|tree| tree.latest_in(&region)).map(|point| point.id).max();

        let ranges = from_fn(|column| victim_range(point.key[column], query[column]));
        let excluded =
            Within { ranges, test: |other: &[f64; D]| relation.excludes(&point.key, other) };
        let ranges = from_fn(|column| beyond(point.key[column], query[column]));
        let covered =
            Within { ranges, test: |other: &[f64; D]| relation.covers(&point.key, other) };
        for position in self.trees.downstream(own) {
            let mut note = |victim: &Point<D>, is_settled: bool| {
                // The predecessor stays, or the retained rows would not explain why this one waits.
                let goes = covered.contains(&victim.key) && Some(victim.id) != predecessor;
                self.moving.extend((goes || !is_settled).then_some((position, *victim, goes)));
                victims.push((victim.id, goes));
            };
            orthants[position].main.for_each_in(&excluded, |victim| note(victim, false));
            orthants[position]
                .assistants
                .iter()
                .for_each(|tree| tree.for_each_in(&covered, |victim| note(victim, true)));
        }

        let settles = self.moving.iter().filter(|(.., goes)| !goes).count() > MANY_VICTIMS;
        for &(position, victim, goes) in self.moving.iter().filter(|(.., goes)| *goes || settles) {
            let orthant = &mut self.trees.items_mut()[position];
            orthant.remove(&victim);
            if !goes {
                orthant.assistants.get_or_insert_default().insert(victim);
            }
        }
        self.trees.items_mut()[own].main.insert(point);
        // From the back, since dropping a tree moves only those behind it.
        self.moving.dedup_by_key(|(position, ..)| *position);
        while let Some((position, ..)) = self.moving.pop() {
            self.drop_if_empty(position);
        }
        predecessor
    }

    fn remove(&mut self, id: RowId, key: &[f64]) {
        let position = self.trees.position(Signs::of(key, &self.query));
        self.trees.items_mut()[position].remove(&labelled(id, key));
        self.drop_if_empty(position);
    }
}

/// The points that pass an exact test, inside a box that is rounded outward.
///
/// Semi-dominance does not carry over from a node's corner to its rows where those touch the
/// query's axes. The closed box does, and it is also far cheaper to test.
struct Within<const D: usize, F> {
    ranges: [(f64, f64); D],
    test: F,
}

impl<const D: usize, F: Fn(&[f64; D]) -> bool> Region<D> for Within<D, F> {
    #[inline]
    fn may_meet(&self, low: &[f64; D], high: &[f64; D]) -> bool {
        let ends = self.ranges.iter().zip(low.iter().zip(high));
        ends.fold(true, |all, ((from, to), (low, high))| all & (low <= to) & (high >= from))
    }

    #[inline]
    fn contains(&self, key: &[f64; D]) -> bool {
        self.may_meet(key, key) && (self.test)(key)
    }
}

/// What can semi-dominate a value lies between the query and its mirror image in the value.
fn dominator_range(value: f64, q: f64) -> (f64, f64) {
    let gap = (value - q).abs().next_up();
    if value > q { (q, (value + gap).next_up()) } else { ((value - gap).next_down(), q) }
}

/// What a value can semi-dominate lies at least halfway from the query to it.
fn victim_range(value: f64, q: f64) -> (f64, f64) {
    let halfway = value.midpoint(q);
    (
        if value > q { halfway.next_down() } else { f64::MIN },
        if value < q { halfway.next_up() } else { f64::MAX },
    )
}

/// What a value can cover lies at it or beyond, as seen from the query.
fn beyond(value: f64, q: f64) -> (f64, f64) {
    (if value > q { value } else { f64::MIN }, if value < q { value } else { f64::MAX })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_that_drift_away_are_not_visited_again_and_again() {
        let (mut trees, mut victims) =
            (Trees::<2>::new(&Relation::reverse([0.0, 0.0])), Vec::new());
        for id in 1..=5000 {
            assert_eq!(
                trees.insert(id, &[0.0, id as f64], &mut victims),
                Some(id - 1).filter(|&id| id > 0)
            );
        }
        assert!(victims.len() < 5000 * MANY_VICTIMS);
    }
}
