//! Recomputes the tree's summaries.

use super::{Contents, Index, LEAN, NURSERY, ROOT};
use crate::kernel::keys::Space;

impl Index {
    pub(crate) fn audit(&self, space: &Space) {
        let mut nodes = self.vacant.clone();
        self.audit_below(space, ROOT, &mut nodes);
        match self.nodes[NURSERY].contents {
            Contents::Vacant => nodes.push(NURSERY),
            _ => drop(self.audit_below(space, NURSERY, &mut nodes)),
        }
        nodes.sort_unstable();
        assert!(
            nodes.into_iter().eq(0..self.nodes.len()),
            "each node is vacant or in the tree once"
        );
    }

    /// Checks a subtree, adds its nodes to `seen`, and returns its keys.
    fn audit_below(&self, space: &Space, node: usize, seen: &mut Vec<usize>) -> Vec<&[f64]> {
        seen.push(node);
        let (own, mut keys) = (&self.nodes[node], Vec::new());
        match &own.contents {
            Contents::Leaf(leaf) => {
                leaf.audit(space);
                assert_eq!((own.latest, own.height), (leaf.latest(), 0));
                keys.extend(leaf.keys.iter());
            }
            Contents::Fork(_, children) => {
                let [a, b] = children.map(|child| &self.nodes[child]);
                assert_eq!(
                    (own.latest, own.height),
                    (a.latest.max(b.latest), a.height.max(b.height) + 1)
                );
                assert!(a.height.abs_diff(b.height) <= 3 * LEAN, "the tree leans too far");
                children
                    .iter()
                    .for_each(|&child| keys.extend(self.audit_below(space, child, seen)));
            }
            Contents::Vacant => panic!("a vacant node is in the tree"),
        }
        let (low, high) = (self.lows.get(node), self.highs.get(node));
        assert!(keys.iter().all(|key| {
            (0..space.lanes).all(|lane| low[lane] <= key[lane] && key[lane] <= high[lane])
        }));
        keys
    }
}
