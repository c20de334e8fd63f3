//! The arrangement of lines `y = a·x − b` over `x ≥ 0`, in exact integers.
//!
//! The arrangement is clipped to a frame that holds every crossing. The frame's left wall stands
//! just left of the y-axis, closer than any crossing at negative x. So lines that meet on the axis
//! meet at an ordinary vertex, and every line starts at a wall vertex of its own.

mod dcel;
#[cfg(test)]
mod tests;

use std::cmp::Ordering;
use std::collections::BTreeMap;

use skyline_core::PartialOrder;

use dcel::{Dcel, FRAME, HalfEdge, OUTSIDE, Point, VertexId};

/// No coefficient of a line or query gets this large.
const BEYOND: i32 = PartialOrder::MAX_VALUES as i32 + 2;

/// Places the frame's walls at x = −1/`FAR` and x = `FAR`. A crossing's x is a ratio of integers
/// below `BEYOND`, so every crossing at x ≥ 0 lies between the walls, and no other does.
const FAR: i32 = 1 << 15;

const TOP: Line = Line { a: BEYOND, b: -1 };
const BOTTOM: Line = Line { a: -1, b: BEYOND };

/// The line `y = a·x − b`. The derived order, by `b` and then `a`, is the order in which lines meet
/// the left wall, from the top.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Line {
    pub(crate) b: i32,
    pub(crate) a: i32,
}

impl Line {
    /// The point on this line at `x / w`. With coefficients up to `BEYOND`, its homogeneous
    /// coordinates fit in 31 bits.
    fn at(self, x: i32, w: i32) -> Point {
        Point { x, y: self.a * x - self.b * w, w }
    }

    fn on_left_wall(self) -> Point {
        self.at(-1, FAR)
    }

    fn on_right_wall(self) -> Point {
        self.at(FAR, 1)
    }

    fn crossing(self, other: Self) -> Point {
        let (x, w) = (self.b - other.b, self.a - other.a);
        self.at(x * w.signum(), w.abs())
    }

    /// `Less` if the point is below the line.
    #[inline]
    fn side_of(self, point: Point) -> Ordering {
        let [a, b, x, y, w] = [self.a, self.b, point.x, point.y, point.w].map(i64::from);
        y.cmp(&(a * x - b * w))
    }
}

#[derive(Debug)]
pub(crate) struct Arrangement {
    dcel: Dcel,
    /// Where each line, and the top of the frame, meets the left wall.
    starts: BTreeMap<Line, VertexId>,
    /// The lines, indexed by the label that their edges carry.
    lines: Vec<Line>,
}

impl Arrangement {
    pub(crate) fn new() -> Self {
        let corners = [
            TOP.on_left_wall(),
            BOTTOM.on_left_wall(),
            BOTTOM.on_right_wall(),
            TOP.on_right_wall(),
        ];
        Self { dcel: Dcel::frame(corners), starts: BTreeMap::from([(TOP, 0)]), lines: Vec::new() }
    }

    /// An upper bound on the number of edges after one more insertion. A new line splits at most
    /// one edge of each other line and of each wall, and is itself cut into at most one piece more
    /// than there are other lines.
    pub(crate) fn most_edges_after_insert(&self) -> usize {
        self.dcel.edge_count() + 2 * self.starts.len() + 1
    }

    /// The downward half-edge of the left wall through which `line` enters the frame. For a line
    /// that is already in the arrangement, this is the half-edge just below it.
    fn entrance(&self, line: Line) -> HalfEdge {
        let (_, &above) =
            self.starts.range(..=line).next_back().expect("the top is above every line");
        let is_wall =
            |&edge: &HalfEdge| self.dcel.label(edge) == FRAME && self.dcel.face(edge) != OUTSIDE;
        self.dcel.leaving(above).find(is_wall).expect("the wall goes on down")
    }

    /// Follows a face counter-clockwise from an edge that ends below `line`, and returns the first
    /// edge that does not. Faces are convex, so the line leaves the face through that edge or its
    /// end.
    #[inline]
    fn exit(&self, mut edge: HalfEdge, line: Line) -> HalfEdge {
        loop {
            edge = self.dcel.next(edge);
            if !self.ends_below(edge, line) {
                return edge;
            }
        }
    }

    #[inline]
    fn ends_below(&self, edge: HalfEdge, line: Line) -> bool {
        line.side_of(self.dcel.start(edge.twin())).is_lt()
    }

    /// The labels of the lines that `line` crosses, from left to right, by walking its zone.
    ///
    /// The walk passes just below any vertex on the line. So it crosses concurrent lines one by
    /// one, and treats an identical line like any parallel one: it never crosses it.
    pub(crate) fn lines_met(&self, line: Line) -> impl Iterator<Item = u32> {
        let mut edge = self.entrance(line);
        std::iter::from_fn(move || {
            edge = self.exit(edge, line).twin();
            Some(self.dcel.label(edge)).filter(|&label| label != FRAME)
        })
        .fuse()
    }

    /// Adds a line that is not there yet, splitting each face of its zone.
    pub(crate) fn insert(&mut self, line: Line, label: u32) {
        self.lines.resize(self.lines.len().max(label as usize + 1), line);
        self.lines[label as usize] = line;

        let mut from = self.dcel.split(self.entrance(line), line.on_left_wall());
        self.starts.insert(line, self.dcel.origin(from));
        loop {
            let exit = self.exit(from, line);
            let crossed = self.dcel.label(exit);
            if line.side_of(self.dcel.start(exit.twin())).is_gt() {
                let point = if crossed == FRAME {
                    line.on_right_wall()
                } else {
                    line.crossing(self.lines[crossed as usize])
                };
                self.dcel.split(exit, point);
            }
            self.dcel.connect(from, self.dcel.next(exit), label);
            if crossed == FRAME {
                return;
            }
            // Turn about the vertex to the last edge below the line. The next face is on its left.
            from = exit.twin();
            while self.ends_below(self.dcel.turned(from), line) {
                from = self.dcel.turned(from);
            }
        }
    }

    /// Removes a line, merging the faces on its two sides.
    pub(crate) fn remove(&mut self, line: Line) {
        let mut vertex = self.starts.remove(&line).expect("only lines that are there are removed");
        let first = self.dcel.leaving(vertex).find(|&edge| self.dcel.label(edge) != FRAME);
        let label = self.dcel.label(first.expect("a line leaves its wall vertex"));
        loop {
            let piece = self.dcel.leaving(vertex).find(|&edge| self.dcel.label(edge) == label);
            let next = piece.map(|piece| self.dcel.origin(piece.twin()));
            piece.into_iter().for_each(|piece| self.dcel.disconnect(piece));
            self.dcel.dissolve_if_straight(vertex);
            let Some(next) = next else { return };
            vertex = next;
        }
    }
}
