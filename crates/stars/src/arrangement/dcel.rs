//! A doubly connected edge list: vertices, half-edges and faces. It knows no geometry.

use std::ops::{Index, IndexMut};

pub(super) type VertexId = u32;
pub(super) type FaceId = u32;

/// The label of the edges that bound the whole subdivision.
pub(super) const FRAME: u32 = u32::MAX;

/// The unbounded face.
pub(super) const OUTSIDE: FaceId = 0;

/// The point `(x / w, y / w)`, with `w` positive.
#[derive(Clone, Copy, Debug)]
pub(super) struct Point {
    pub(super) x: i32,
    pub(super) y: i32,
    pub(super) w: i32,
}

/// One direction of an edge, with its face on its left. Twins differ in the lowest bit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct HalfEdge(u32);

impl HalfEdge {
    #[inline]
    pub(super) fn twin(self) -> Self {
        Self(self.0 ^ 1)
    }
}

#[derive(Clone, Copy, Debug)]
struct Half {
    origin: VertexId,
    face: FaceId,
    next: HalfEdge,
    previous: HalfEdge,
}

#[derive(Debug)]
struct Edge {
    halves: [Half; 2],
    label: u32,
}

#[derive(Debug)]
struct Vertex {
    point: Point,
    leaving: HalfEdge,
}

#[derive(Debug)]
pub(super) struct Dcel {
    vertices: Arena<Vertex>,
    edges: Arena<Edge>,
    /// One half-edge of each face's boundary.
    faces: Arena<HalfEdge>,
}

impl Dcel {
    /// A subdivision with one bounded face. Its corners are given counter-clockwise, and become
    /// vertices 0 to 3.
    pub(super) fn frame(corners: [Point; 4]) -> Self {
        let mut dcel = Self { vertices: Arena::new(), edges: Arena::new(), faces: Arena::new() };
        let side = |number: u32| HalfEdge(2 * (number % 4));
        dcel.faces.add(side(0).twin());
        let inside = dcel.faces.add(side(0));
        for (number, point) in (0..).zip(corners) {
            dcel.vertices.add(Vertex { point, leaving: side(number) });
            dcel.add_edge([(number, inside), ((number + 1) % 4, OUTSIDE)], FRAME);
        }
        for number in 0..4 {
            dcel.link(side(number), side(number + 1));
            dcel.link(side(number + 1).twin(), side(number).twin());
        }
        dcel
    }

    pub(super) fn edge_count(&self) -> usize {
        self.edges.len()
    }

    #[inline]
    fn half(&self, edge: HalfEdge) -> &Half {
        &self.edges[edge.0 / 2].halves[edge.0 as usize % 2]
    }

    fn half_mut(&mut self, edge: HalfEdge) -> &mut Half {
        &mut self.edges[edge.0 / 2].halves[edge.0 as usize % 2]
    }

    #[inline]
    pub(super) fn next(&self, edge: HalfEdge) -> HalfEdge {
        self.half(edge).next
    }

    #[inline]
    pub(super) fn origin(&self, edge: HalfEdge) -> VertexId {
        self.half(edge).origin
    }

    #[inline]
    pub(super) fn start(&self, edge: HalfEdge) -> Point {
        self.vertices[self.origin(edge)].point
    }

    pub(super) fn face(&self, edge: HalfEdge) -> FaceId {
        self.half(edge).face
    }

    #[inline]
    pub(super) fn label(&self, edge: HalfEdge) -> u32 {
        self.edges[edge.0 / 2].label
    }

    /// The next half-edge counter-clockwise that leaves the same vertex.
    pub(super) fn turned(&self, edge: HalfEdge) -> HalfEdge {
        self.half(edge).previous.twin()
    }

    pub(super) fn leaving(&self, vertex: VertexId) -> impl Iterator<Item = HalfEdge> {
        let first = self.vertices[vertex].leaving;
        std::iter::successors(Some(first), move |&edge| {
            Some(self.turned(edge)).filter(|&edge| edge != first)
        })
    }

    /// Puts a vertex on an edge. `edge` then ends there, and the rest of it is returned.
    pub(super) fn split(&mut self, edge: HalfEdge, point: Point) -> HalfEdge {
        let (Half { face, next, .. }, back) = (*self.half(edge), *self.half(edge.twin()));
        let vertex = self.vertices.add(Vertex { point, leaving: edge.twin() });
        let rest = self.add_edge([(vertex, face), (back.origin, back.face)], self.label(edge));
        self.half_mut(edge.twin()).origin = vertex;
        self.vertices[back.origin].leaving = rest.twin();
        self.link(edge, rest);
        self.link(rest, next);
        self.link(back.previous, rest.twin());
        self.link(rest.twin(), edge.twin());
        rest
    }

    /// Undoes a split, if only two edges are left at the vertex.
    pub(super) fn dissolve_if_straight(&mut self, vertex: VertexId) {
        let rest = self.vertices[vertex].leaving;
        let edge = self.turned(rest).twin();
        if self.turned(edge.twin()) != rest {
            return;
        }
        let (forth, back) = (*self.half(rest), *self.half(rest.twin()));
        self.half_mut(edge.twin()).origin = back.origin;
        self.vertices[back.origin].leaving = edge.twin();
        self.link(edge, forth.next);
        self.link(back.previous, edge.twin());
        self.faces[forth.face] = edge;
        self.faces[back.face] = edge.twin();
        self.edges.remove(rest.0 / 2);
        self.vertices.remove(vertex);
    }

    /// Adds an edge between the origins of two half-edges of one face, which splits that face. The
    /// part that `from` bounds becomes a new face.
    pub(super) fn connect(&mut self, from: HalfEdge, to: HalfEdge, label: u32) {
        let (start, end) = (*self.half(from), *self.half(to));
        let edge = self.add_edge([(start.origin, start.face), (end.origin, start.face)], label);
        self.link(start.previous, edge);
        self.link(edge, to);
        self.link(end.previous, edge.twin());
        self.link(edge.twin(), from);
        self.faces[start.face] = edge;
        let new = self.faces.add(from);
        self.assign_boundary(from, new);
    }

    /// Removes an edge, and merges the face on its right into that on its left.
    pub(super) fn disconnect(&mut self, edge: HalfEdge) {
        let (left, right) = (*self.half(edge), *self.half(edge.twin()));
        self.assign_boundary(edge.twin(), left.face);
        self.link(left.previous, right.next);
        self.link(right.previous, left.next);
        self.vertices[left.origin].leaving = right.next;
        self.vertices[right.origin].leaving = left.next;
        self.faces[left.face] = left.next;
        self.faces.remove(right.face);
        self.edges.remove(edge.0 / 2);
    }

    /// Adds an edge from the origin and the face of each half. The caller must link the halves.
    fn add_edge(&mut self, halves: [(VertexId, FaceId); 2], label: u32) -> HalfEdge {
        let half = |(origin, face)| Half { origin, face, next: HalfEdge(0), previous: HalfEdge(0) };
        HalfEdge(2 * self.edges.add(Edge { halves: halves.map(half), label }))
    }

    fn link(&mut self, edge: HalfEdge, next: HalfEdge) {
        self.half_mut(edge).next = next;
        self.half_mut(next).previous = edge;
    }

    fn assign_boundary(&mut self, first: HalfEdge, face: FaceId) {
        let mut edge = first;
        while self.face(edge) != face {
            self.half_mut(edge).face = face;
            edge = self.next(edge);
        }
    }

    /// Checks every pointer and Euler's formula. Returns the half-edges, and the numbers of
    /// vertices and faces.
    #[cfg(test)]
    pub(super) fn audit(&self) -> (Vec<HalfEdge>, usize, usize) {
        let mut halves = Vec::new();
        for face in self.faces.ids() {
            let first = self.faces[face];
            let boundary = std::iter::successors(Some(first), |&edge| {
                Some(self.next(edge)).filter(|&edge| edge != first)
            });
            for edge in boundary {
                assert_eq!(self.face(edge), face);
                assert_eq!(self.half(self.next(edge)).previous, edge);
                assert_eq!(self.origin(self.next(edge)), self.origin(edge.twin()));
                halves.push(edge);
            }
        }
        halves.sort_by_key(|edge| edge.0);
        assert!(
            halves
                .iter()
                .map(|edge| edge.0)
                .eq(self.edges.ids().flat_map(|edge| [2 * edge, 2 * edge + 1]))
        );
        let around = |vertex| {
            self.leaving(vertex).inspect(move |&edge| assert_eq!(self.origin(edge), vertex))
        };
        assert_eq!(self.vertices.ids().flat_map(around).count(), halves.len());
        assert_eq!(self.vertices.len() + self.faces.len(), self.edges.len() + 2, "Euler's formula");
        (halves, self.vertices.len(), self.faces.len())
    }
}

/// A slab with 32-bit ids, which keep an edge at 36 bytes. The ids of removed items are reused.
#[derive(Debug)]
struct Arena<T> {
    items: Vec<T>,
    vacant: Vec<u32>,
}

impl<T> Arena<T> {
    fn new() -> Self {
        Self { items: Vec::new(), vacant: Vec::new() }
    }

    fn len(&self) -> usize {
        self.items.len() - self.vacant.len()
    }

    fn add(&mut self, item: T) -> u32 {
        let Some(id) = self.vacant.pop() else {
            self.items.push(item);
            return self.items.len() as u32 - 1;
        };
        self[id] = item;
        id
    }

    fn remove(&mut self, id: u32) {
        self.vacant.push(id);
    }

    #[cfg(test)]
    fn ids(&self) -> impl Iterator<Item = u32> {
        let mut in_use = vec![true; self.items.len()];
        self.vacant.iter().for_each(|&id| in_use[id as usize] = false);
        (0..).zip(in_use).filter_map(|(id, in_use)| in_use.then_some(id))
    }
}

impl<T> Index<u32> for Arena<T> {
    type Output = T;

    #[inline]
    fn index(&self, id: u32) -> &T {
        &self.items[id as usize]
    }
}

impl<T> IndexMut<u32> for Arena<T> {
    #[inline]
    fn index_mut(&mut self, id: u32) -> &mut T {
        &mut self.items[id as usize]
    }
}
