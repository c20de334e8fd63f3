//! Branch-and-bound skyline, by Papadias, Tao, Fu and Seeger (2003).

use skyline_core::algorithm::{Entry, Support};
use skyline_core::{Error, NEVER, Relation, Window};

use crate::{AntiDominanceRegion, BestFirst, Everywhere, Point, Region, Tree, Visit};

impl<const D: usize> Tree<D> {
    /// Adds to `skyline` each of this tree's rows in `region` that is dominated neither by a row of
    /// `skyline` nor by another of the tree's rows in `region`. Calls `found` with each row added.
    ///
    /// This is constrained BBS. It opens only the nodes whose best corner is not dominated.
    pub fn extend_skyline(
        &self,
        region: impl Region<D>,
        skyline: &mut Self,
        mut found: impl FnMut(&Point<D>),
    ) {
        let mut traversal = BestFirst::new(self, region);
        while let Some(visit) = traversal.next() {
            let unbeaten = |corner: &[f64; D]| !skyline.any_in(&AntiDominanceRegion(corner));
            match visit {
                Visit::Branch(branch) if unbeaten(&branch.low()) => {
                    traversal.expand(branch, |_, _| true)
                }
                Visit::Row(point) if unbeaten(&point.key) => {
                    skyline.insert(*point);
                    found(point);
                }
                _ => {}
            }
        }
    }
}

/// The positions, from 0 and in order, of the rows that no other row beats.
///
/// `rows` holds the rows end to end. Packing them into a tree takes O(n log n) time, and usually
/// longer than the search.
///
/// # Errors
/// There are no columns or more than `D`, the relation is a reverse skyline, some categories are
/// not a chain, or a row is short or holds a value that its column cannot take.
pub fn bbs<const D: usize>(
    relation: impl Into<Relation>,
    rows: &[f64],
) -> Result<Vec<usize>, Error> {
    let (relation, mut buffer) = (relation.into(), Vec::new());
    Support::pareto(D).check("bbs", &relation, Window::Unbounded)?;
    let keys = relation.keys(rows, &mut buffer)?.chunks(relation.width());
    let tree: Tree<D> =
        (0..).zip(keys).map(|(id, key)| Point::new(Entry::new(id, NEVER, key))).collect();

    let mut positions = Vec::new();
    tree.extend_skyline(Everywhere, &mut Tree::default(), |point| {
        positions.push(point.id as usize)
    });
    positions.sort_unstable();
    Ok(positions)
}
