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
    trees: BySigns<Tree<D>>,
    covered: Vec<(usize, Point<D>)>,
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
            covered: vec![],
        }
    }

    fn drop_if_empty(&mut self, position: usize) {
        if self.trees.items()[position].is_empty() {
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
        let (relation, query, trees) = (&self.relation, &self.query, self.trees.items());

        let ranges = from_fn(|column| dominator_range(point.key[column], query[column]));
        let region =
            Within { ranges, test: |other: &[f64; D]| relation.excludes(other, &point.key) };
        let youngest =
            self.trees.upstream(own).filter_map(|position| trees[position].latest_in(&region));
        let predecessor = youngest.map(|point| point.id).max();

        let ranges = from_fn(|column| victim_range(point.key[column], query[column]));
        let region =
            Within { ranges, test: |other: &[f64; D]| relation.excludes(&point.key, other) };
        for position in self.trees.downstream(own) {
            trees[position].for_each_in(&region, |victim| {
                // The predecessor stays, or the retained rows would not explain why this one waits.
                let goes =
                    relation.covers(&point.key, &victim.key) && Some(victim.id) != predecessor;
                self.covered.extend(goes.then_some((position, *victim)));
                victims.push((victim.id, goes));
            });
        }
        for (position, victim) in &self.covered {
            self.trees.items_mut()[*position].remove(victim);
        }
        self.trees.items_mut()[own].insert(point);
        // From the back, since dropping a tree moves only those behind it.
        self.covered.dedup_by_key(|(position, _)| *position);
        while let Some((position, _)) = self.covered.pop() {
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
