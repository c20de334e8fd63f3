//! The nodes of a forest, tied in rings so that any number of children move in constant time.

use std::hint::black_box;

use crate::keys::{Keys, Space};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// A row that stands for itself and its copies.
    Point,
    /// A row with the key of a point. It has no witness and no children.
    Copy,
    /// Two or more nodes under their best corner.
    Bundle,
}

/// A node's place in one of its three rings: four times its number, plus one of the following.
type Place = u32;

/// Its place among its witness's children, the head of its own children, and its place among the
/// rows that share its key.
const SIBLINGS: Place = 0;
const CHILDREN: Place = 1;
const COPIES: Place = 2;

#[derive(Clone, Copy, Debug)]
struct Link {
    previous: Place,
    next: Place,
}

#[derive(Clone, Copy, Debug)]
#[repr(align(32))]
struct Node {
    links: [Link; 3],
    label: u32,
    kind: Kind,
    is_member: bool,
}

#[derive(Debug)]
pub(super) struct Nodes {
    nodes: Vec<Node>,
    keys: Keys,
    vacant: Vec<u32>,
}

impl Nodes {
    pub(super) fn new(space: &Space) -> Self {
        Self { nodes: Vec::new(), keys: space.keys(), vacant: Vec::new() }
    }

    #[inline]
    pub(super) fn key(&self, node: u32) -> &[f64] {
        self.keys.get(node as usize)
    }

    #[inline]
    pub(super) fn kind(&self, node: u32) -> Kind {
        self.nodes[node as usize].kind
    }

    #[inline]
    pub(super) fn label(&self, row: u32) -> usize {
        self.nodes[row as usize].label as usize
    }

    #[inline]
    pub(super) fn is_member(&self, row: u32) -> bool {
        self.nodes[row as usize].is_member
    }

    /// Adds a node that is alone in all its rings.
    #[inline]
    pub(super) fn add(&mut self, kind: Kind, label: usize, key: &[f64]) -> u32 {
        let number = self.vacant.pop().unwrap_or(self.nodes.len() as u32);
        let start = number.checked_mul(4).expect("a group has fewer than 2^30 nodes");
        let links = [SIBLINGS, CHILDREN, COPIES]
            .map(|ring| Link { previous: start + ring, next: start + ring });
        let node = Node { links, label: label as u32, kind, is_member: false };
        if let Some(vacant) = self.nodes.get_mut(number as usize) {
            *vacant = node;
            self.keys.set(number as usize, key);
        } else {
            self.nodes.push(node);
            self.keys.push(key);
        }
        number
    }

    #[inline]
    pub(super) fn free(&mut self, node: u32) {
        self.vacant.push(node);
    }

    #[inline]
    fn link(&self, place: Place) -> Link {
        self.nodes[place as usize / 4].links[place as usize % 4]
    }

    #[inline]
    fn tie(&mut self, first: Place, second: Place) {
        self.nodes[first as usize / 4].links[first as usize % 4].next = second;
        self.nodes[second as usize / 4].links[second as usize % 4].previous = first;
    }

    /// Puts a stretch of places into a ring, right after another place.
    #[inline]
    fn insert(&mut self, first: Place, last: Place, after: Place) {
        self.tie(last, self.link(after).next);
        self.tie(after, first);
    }

    /// Closes a ring over one of its places, and returns that place's neighbours.
    #[inline]
    fn unlink(&mut self, place: Place) -> Link {
        let link = self.link(place);
        self.tie(link.previous, link.next);
        link
    }

    #[inline]
    fn move_children(&mut self, node: u32, after: Place) {
        let head = 4 * node + CHILDREN;
        let Link { previous: last, next: first } = self.link(head);
        if first != head {
            self.insert(first, last, after);
            self.tie(head, head);
        }
    }

    /// The nodes of the other places in a ring.
    fn others(&self, start: Place) -> impl Iterator<Item = u32> {
        let places = std::iter::successors(Some(start), |&place| Some(self.link(place).next));
        places.skip(1).take_while(move |&place| place != start).map(|place| place / 4)
    }

    /// Each step waits for memory, so it walks from both ends at once.
    pub(super) fn list_children(&self, node: u32, list: &mut Vec<u32>) {
        let head = 4 * node + CHILDREN;
        let Link { previous: mut last, next: mut first } = self.link(head);
        while first != last {
            list.extend([first / 4, last / 4]);
            let (second, last_but_one) = (self.link(first).next, self.link(last).previous);
            if second == last {
                return;
            }
            (first, last) = (second, last_but_one);
        }
        list.extend((first != head).then_some(first / 4));
    }

    /// Reads what removing a beaten row would.
    #[inline]
    pub(super) fn prefetch(&self, row: u32) {
        let Link { previous, next } = self.link(4 * row + SIBLINGS);
        // A member's siblings are stale, but still places.
        black_box((self.link(previous).next, self.link(next).previous, self.key(row)[0]));
    }

    /// Hangs a node that has no witness on one.
    #[inline]
    pub(super) fn hang(&mut self, node: u32, witness: u32) {
        self.insert(4 * node + SIBLINGS, 4 * node + SIBLINGS, 4 * witness + CHILDREN);
    }

    /// Makes a point and its copies enter the skyline, or leave it.
    pub(super) fn flip(&mut self, point: u32, flips: &mut Vec<usize>) {
        let mut row = point;
        loop {
            let node = &mut self.nodes[row as usize];
            node.is_member = !node.is_member;
            flips.push(node.label as usize);
            row = node.links[COPIES as usize].next / 4;
            if row == point {
                return;
            }
        }
    }

    /// Makes a point that has no witness, and its copies, copies of an equal one.
    pub(super) fn merge(&mut self, point: u32, equal: u32) {
        let own = 4 * point + COPIES;
        self.nodes[point as usize].kind = Kind::Copy;
        self.move_children(point, 4 * equal + CHILDREN);
        self.insert(own, self.link(own).previous, 4 * equal + COPIES);
    }

    pub(super) fn remove_copy(&mut self, copy: u32) {
        self.unlink(4 * copy + COPIES);
        self.free(copy);
    }

    /// If a point has copies, frees it and returns the one that takes its place.
    #[inline]
    pub(super) fn hand_over_to_copy(&mut self, point: u32) -> Option<u32> {
        let heir = self.others(4 * point + COPIES).next()?;
        self.nodes[heir as usize].kind = Kind::Point;
        self.move_children(point, 4 * heir + CHILDREN);
        if !self.is_member(point) {
            self.insert(4 * heir + SIBLINGS, 4 * heir + SIBLINGS, 4 * point + SIBLINGS);
            self.unlink(4 * point + SIBLINGS);
        }
        self.remove_copy(point);
        Some(heir)
    }

    /// Frees a beaten node, whose children go to its witness. A bundle that is left with one child
    /// goes too, so there are always fewer bundles than rows.
    #[inline]
    pub(super) fn splice_out(&mut self, node: u32) {
        let mut next = Some(node);
        while let Some(node) = next {
            self.move_children(node, 4 * node + SIBLINGS);
            let Link { previous, next: following } = self.unlink(4 * node + SIBLINGS);
            self.free(node);
            let heads_lone_child = |&place: &Place| {
                place % 4 == CHILDREN
                    && self.kind(place / 4) == Kind::Bundle
                    && self.link(place).next == self.link(place).previous
            };
            next = [previous, following].into_iter().find(heads_lone_child).map(|head| head / 4);
        }
    }
}

#[cfg(test)]
impl Nodes {
    fn children(&self, node: u32) -> impl Iterator<Item = u32> {
        self.others(4 * node + CHILDREN)
    }

    /// Walks down from the members, and checks every ring and every witness.
    pub(super) fn audit(&self, space: &Space, members: Vec<u32>) {
        let key = |node: u32| &self.key(node)[..space.width()];
        let beats = |a: u32, b: u32| space.relation.excludes(key(a), key(b));
        let mut seen = self.vacant.clone();
        let mut open: Vec<_> = members.iter().map(|&member| (member, None)).collect();
        while let Some((node, row_above)) = open.pop() {
            assert!(row_above.is_none_or(|row| beats(row, node)), "a witness does not beat");
            assert!(row_above.is_some() || !members.iter().any(|&other| beats(other, node)));
            assert_eq!(self.is_member(node), row_above.is_none());
            for place in (u32::from(row_above.is_none())..3).map(|ring| 4 * node + ring) {
                assert_eq!(self.link(self.link(place).next).previous, place);
            }
            for copy in self.others(4 * node + COPIES) {
                assert!(self.kind(copy) == Kind::Copy && key(copy) == key(node));
                assert!(
                    self.is_member(copy) == self.is_member(node)
                        && self.children(copy).count() == 0
                );
                seen.push(copy);
            }
            let is_bundle = self.kind(node) != Kind::Point;
            assert!(!is_bundle || self.children(node).count() >= 2, "a bundle is needless");
            for child in self.children(node) {
                assert!(beats(node, child) || (is_bundle && key(node) == key(child)));
                open.push((child, if is_bundle { row_above } else { Some(node) }));
            }
            seen.push(node);
        }
        seen.sort_unstable();
        assert!(
            seen.into_iter().eq(0..self.nodes.len() as u32),
            "each node is vacant or used once"
        );
    }
}
