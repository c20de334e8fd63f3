//! A static k-d tree whose nodes know their bounding boxes.

use std::ops::Range;

/// The most points in a leaf, for a tree that is searched about as often as it has points.
pub(crate) const SMALL_LEAF: usize = 8;

pub(crate) struct BoxTree {
    width: usize,
    /// The most points in a leaf, unless they are all equal.
    leaf: usize,
    /// The points, end to end, in the order of the leaves.
    points: Vec<f64>,
    /// The position that each point had before.
    pub(crate) positions: Vec<usize>,
    /// The root is the first, and a node's first child follows it.
    pub(crate) nodes: Vec<Node>,
    /// Each node's least and then its greatest value in each column.
    corners: Vec<f64>,
}

pub(crate) struct Node {
    pub(crate) points: Range<usize>,
    pub(crate) second_child: Option<usize>,
}

impl BoxTree {
    /// A tree of one or more points that lie end to end. A leaf has more than `leaf` points only if they are equal.
    pub(crate) fn new(points: &[f64], width: usize, leaf: usize) -> Self {
        let positions = Vec::from_iter(0..points.len() / width);
        let mut tree = Self {
            width,
            leaf,
            points: Vec::new(),
            positions,
            nodes: Vec::new(),
            corners: Vec::new(),
        };
        tree.add_node(points, 0..points.len() / width);
        tree.points =
            tree.positions.iter().flat_map(|&at| &points[at * width..][..width]).copied().collect();
        tree
    }

    fn add_node(&mut self, points: &[f64], range: Range<usize>) {
        let (width, node, positions) =
            (self.width, self.nodes.len(), &mut self.positions[range.clone()]);
        self.nodes.push(Node { points: range.clone(), second_child: None });
        self.corners.extend(
            [f64::INFINITY, f64::NEG_INFINITY]
                .iter()
                .flat_map(|&it| std::iter::repeat_n(it, width)),
        );
        let (low, high) = self.corners[2 * width * node..].split_at_mut(width);
        for &at in &*positions {
            for ((low, high), &value) in low.iter_mut().zip(&mut *high).zip(&points[at * width..]) {
                (*low, *high) = (
                    if value < *low { value } else { *low },
                    if value > *high { value } else { *high },
                );
            }
        }
        let extent = |column: usize| high[column] - low[column];
        let widest = (0..width)
            .filter(|&it| low[it] < high[it])
            .max_by(|&a, &b| extent(a).total_cmp(&extent(b)));
        if let Some(column) = widest.filter(|_| positions.len() > self.leaf) {
            let (half, value) = (positions.len() / 2, |at: usize| points[at * width + column]);
            positions.select_nth_unstable_by(half, |&a, &b| value(a).total_cmp(&value(b)));
            self.add_node(points, range.start..range.start + half);
            self.nodes[node].second_child = Some(self.nodes.len());
            self.add_node(points, range.start + half..range.end);
        }
    }

    #[inline]
    pub(crate) fn corners(&self, node: usize) -> (&[f64], &[f64]) {
        self.corners[2 * self.width * node..][..2 * self.width].split_at(self.width)
    }

    #[inline]
    pub(crate) fn points(&self, range: Range<usize>) -> std::slice::ChunksExact<'_, f64> {
        self.points[range.start * self.width..range.end * self.width].chunks_exact(self.width)
    }

    /// Whether any point `fits`. Given a box's corners, `may_hold` must be true if a point in the box does.
    pub(crate) fn any(
        &self,
        may_hold: impl Fn(&[f64], &[f64]) -> bool,
        fits: impl Fn(&[f64]) -> bool,
    ) -> bool {
        self.any_under(0, &may_hold, &fits)
    }

    fn any_under(
        &self,
        node: usize,
        may_hold: &impl Fn(&[f64], &[f64]) -> bool,
        fits: &impl Fn(&[f64]) -> bool,
    ) -> bool {
        let ((low, high), Node { points, second_child }) = (self.corners(node), &self.nodes[node]);
        may_hold(low, high)
            && match *second_child {
                None => self.points(points.clone()).take(self.leaf).any(fits),
                Some(second) => {
                    [node + 1, second].iter().any(|&it| self.any_under(it, may_hold, fits))
                }
            }
    }

    /// The least cost of a point. Given a box's corners, `cost` must give no more than it does for any
    /// point in the box. A point is given as both corners.
    pub(crate) fn least(&self, cost: impl Fn(&[f64], &[f64]) -> f64) -> f64 {
        self.least_under(0, f64::INFINITY, &cost)
    }

    fn least_under(
        &self,
        node: usize,
        mut least: f64,
        cost: &impl Fn(&[f64], &[f64]) -> f64,
    ) -> f64 {
        let Node { points, second_child } = &self.nodes[node];
        let Some(second) = *second_child else {
            return self
                .points(points.clone())
                .take(self.leaf)
                .fold(least, |least, it| least.min(cost(it, it)));
        };
        let [a, b] = [node + 1, second].map(|child| {
            let (low, high) = self.corners(child);
            (cost(low, high), child)
        });
        for (bound, child) in if a.0 <= b.0 { [a, b] } else { [b, a] } {
            if bound < least {
                least = self.least_under(child, least, cost);
            }
        }
        least
    }
}

/// How far a value lies outside a range.
#[inline(always)]
pub(crate) fn gap_to_range(value: f64, low: f64, high: f64) -> f64 {
    if value < low {
        low - value
    } else if value > high {
        value - high
    } else {
        0.0
    }
}
