//! LookOut's two best-first traversals.

use skyline_core::algorithm::dominates;
use skyline_rtree::{AntiDominanceRegion, BestFirst, DominanceRegion, Point, Tree, Visit};

/// The paper's isSkyline: whether no row of the tree dominates `key`.
///
/// A node is skipped unless its lower corner dominates `key`. If its upper corner dominates `key`,
/// so does every row in the node, and the search ends.
pub(crate) fn is_skyline<const D: usize>(tree: &Tree<D>, key: &[f64; D]) -> bool {
    let mut traversal = BestFirst::new(tree, AntiDominanceRegion(key));
    let (mut beaten, mut tests) = (false, 0);
    while !beaten && let Some(visit) = traversal.next() {
        match visit {
            Visit::Row(_) => beaten = true,
            Visit::Branch(branch) => traversal.expand(branch, |_, upper| {
                tests += 1;
                beaten |= dominates(upper, key);
                !beaten
            }),
        }
    }
    tree.meter().add_tests(tests);
    !beaten
}

/// The paper's MINI: the skyline of the rows that `expired` dominated. Rows elsewhere may still
/// dominate some of them.
pub(crate) fn mini<const D: usize>(tree: &Tree<D>, expired: &[f64; D]) -> Vec<Point<D>> {
    let mut found: Vec<Point<D>> = Vec::new();
    let is_metered = tree.meter().is_on();
    let mut traversal = BestFirst::new(tree, DominanceRegion(expired));
    while let Some(visit) = traversal.next() {
        // Only the part of a box inside the dominance region matters, so clip the box's lower
        // corner to that region.
        let unbeaten = |lower: &[f64; D]| {
            let lower: [f64; D] = std::array::from_fn(|column| lower[column].max(expired[column]));
            let beats = |candidate: &Point<D>| dominates(&candidate.key, &lower);
            if is_metered {
                tree.meter()
                    .add_tests(found.iter().position(beats).map_or(found.len(), |at| at + 1));
            }
            !found.iter().any(beats)
        };
        match visit {
            Visit::Branch(branch) if unbeaten(&branch.low()) => {
                traversal.expand(branch, |_, _| true)
            }
            Visit::Row(point) if unbeaten(&point.key) => found.push(*point),
            _ => {}
        }
    }
    found
}
