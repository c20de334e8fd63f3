//! Takes points one by one, always the one that is farthest from those taken.

use crate::box_tree::{BoxTree, Node, SMALL_LEAF, gap_to_range};

/// Squared distances that differ by at most this share count as tied, since rounding can separate
/// equal distances by that much.
pub(crate) const TIE: f64 = 1e-12;

/// Up to this many points are taken by passes over all the points, which cost less than a tree.
const FEW_TAKEN: usize = 16;
/// The children of a node in the tree of [`Gaps::bounds`].
const FANOUT: usize = 16;

/// The positions of `count` of the points that lie end to end, from `first` on. Ties go to the earlier point.
pub(crate) fn farthest_first(
    points: &[f64],
    width: usize,
    first: usize,
    count: usize,
) -> Vec<usize> {
    let len = points.len() / width;
    let leaf = if count <= FEW_TAKEN { len } else { (len / count).max(2 * SMALL_LEAF) };
    let tree = BoxTree::new(points, width, leaf);
    let (mut gaps, mut taken) = (Gaps::new(&tree), vec![first]);
    while taken.len() < count {
        gaps.narrow(0, &points[taken[taken.len() - 1] * width..][..width]);
        let widest = gaps.widest[0];
        if widest == 0.0 {
            // Only copies of the taken points are left.
            let mut is_taken = vec![false; len];
            taken.iter().for_each(|&point| is_taken[point] = true);
            taken.extend((0..len).filter(|&point| !is_taken[point]).take(count - taken.len()));
            break;
        }
        let top = gaps.bounds.len() - 1;
        taken.push(
            gaps.first_from(widest - TIE * widest, top, 0).expect("some point has the widest gap"),
        );
    }
    taken.truncate(count);
    taken
}

/// The square of each point's distance from the nearest point that has been taken.
struct Gaps<'a> {
    tree: &'a BoxTree,
    /// The gaps in the order of the tree's points, and the widest in each of its nodes.
    gaps: Vec<f64>,
    widest: Vec<f64>,
    /// A second tree, in order of position, to find the earliest of many ties. Its first level has the gaps.
    /// Each higher level has bounds, which are lowered only when a search finds them too high.
    bounds: Vec<Vec<f64>>,
}

impl<'a> Gaps<'a> {
    fn new(tree: &'a BoxTree) -> Self {
        let unknown = |len| vec![f64::INFINITY; len];
        let len = tree.positions.len();
        let lengths =
            std::iter::successors(Some(len), |&len| (len > 1).then(|| len.div_ceil(FANOUT)));
        Self {
            tree,
            gaps: unknown(len),
            widest: unknown(tree.nodes.len()),
            bounds: lengths.map(unknown).collect(),
        }
    }

    /// Notes that a point has been taken, in the gaps under a node.
    fn narrow(&mut self, node: usize, taken: &[f64]) {
        let ((low, high), Node { points, second_child }) =
            (self.tree.corners(node), &self.tree.nodes[node]);
        let to_box =
            (0..taken.len()).map(|column| gap_to_range(taken[column], low[column], high[column]));
        if to_box.fold(0.0, |sum, gap| sum + gap * gap) >= self.widest[node] {
            return;
        } else if let Some(second) = *second_child {
            self.narrow(node + 1, taken);
            self.narrow(second, taken);
            self.widest[node] = self.widest[node + 1].max(self.widest[second]);
            return;
        }
        let mut widest = 0.0;
        for (at, point) in points.clone().zip(self.tree.points(points.clone())) {
            let square = point.iter().zip(taken).fold(0.0, |sum, (a, b)| sum + (a - b) * (a - b));
            if square < self.gaps[at] {
                (self.gaps[at], self.bounds[0][self.tree.positions[at]]) = (square, square);
            }
            widest = if self.gaps[at] > widest { self.gaps[at] } else { widest };
        }
        self.widest[node] = widest;
    }

    /// The earliest point with a gap of at least `least`, under a node at some level of the bounds.
    fn first_from(&mut self, least: f64, level: usize, node: usize) -> Option<usize> {
        if self.bounds[level][node] < least {
            return None;
        } else if level == 0 {
            return Some(node);
        }
        let children = node * FANOUT..self.bounds[level - 1].len().min((node + 1) * FANOUT);
        children.clone().find_map(|child| self.first_from(least, level - 1, child)).or_else(|| {
            self.bounds[level][node] =
                self.bounds[level - 1][children].iter().copied().fold(0.0, f64::max);
            None
        })
    }
}
