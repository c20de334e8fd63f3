//! The nodes of a forest.
//!
//! Nodes are scattered in memory, so an operation is fast only if it reads few of them. A beaten
//! row that is removed stays where it hangs, as a bundle, until the next garbage collection.

use smallvec::SmallVec;

use crate::kernel::keys::{Keys, Space};
use crate::kernel::simd::retain;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// A row that stands for itself and its copies.
    Point,
    /// A row with the key of a point. It has no witness and no children.
    Copy,
    /// A node that is not a row. Its key beats or equals the keys of all its children.
    Bundle,
}

/// The facts about a node that a removal needs. They are stored apart because the marks of all the
/// nodes fit in the cache, and the nodes do not.
#[derive(Clone, Copy, Debug)]
struct Mark {
    kind: Kind,
    is_member: bool,
    has_copies: bool,
    has_children: bool,
}

pub(super) type Children = SmallVec<[u32; 4]>;

#[derive(Debug)]
struct Node {
    children: Children,
    /// With `next`, the node's neighbours in the circular list (the ring) of rows that share its
    /// key.
    previous: u32,
    next: u32,
    label: u32,
}

#[derive(Debug)]
pub(super) struct Nodes {
    marks: Vec<Mark>,
    nodes: Vec<Node>,
    keys: Keys,
    vacant: Vec<u32>,
    /// Removals of beaten points since the last garbage collection.
    removals: usize,
}

impl Nodes {
    pub(super) fn new(space: &Space) -> Self {
        Self {
            marks: Vec::new(),
            nodes: Vec::new(),
            keys: space.keys(),
            vacant: Vec::new(),
            removals: 0,
        }
    }

    #[inline]
    pub(super) fn key(&self, node: u32) -> &[f64] {
        self.keys.get(node as usize)
    }

    #[inline]
    pub(super) fn kind(&self, node: u32) -> Kind {
        self.marks[node as usize].kind
    }

    #[inline]
    pub(super) fn label(&self, row: u32) -> usize {
        self.nodes[row as usize].label as usize
    }

    #[inline]
    pub(super) fn is_member(&self, row: u32) -> bool {
        self.marks[row as usize].is_member
    }

    #[inline]
    fn is_empty_bundle(&self, node: u32) -> bool {
        let mark = self.marks[node as usize];
        (mark.kind == Kind::Bundle) & !mark.has_children
    }

    /// Adds a node that has no witness, children or copies.
    #[inline]
    pub(super) fn add(&mut self, kind: Kind, label: usize, key: &[f64]) -> u32 {
        let mark = Mark { kind, is_member: false, has_copies: false, has_children: false };
        if let Some(number) = self.vacant.pop() {
            let node = &mut self.nodes[number as usize];
            (node.previous, node.next, node.label) = (number, number, label as u32);
            self.marks[number as usize] = mark;
            self.keys.set(number as usize, key);
            return number;
        }
        let number = u32::try_from(self.nodes.len()).expect("a group has fewer than 2^32 nodes");
        let children = Children::new();
        self.nodes.push(Node { children, previous: number, next: number, label: label as u32 });
        self.marks.push(mark);
        self.keys.push(key);
        number
    }

    /// Frees a node that has no witness, and returns its children.
    #[inline]
    pub(super) fn free(&mut self, node: u32) -> Children {
        self.vacant.push(node);
        self.take_children(node)
    }

    #[inline]
    fn take_children(&mut self, node: u32) -> Children {
        match std::mem::take(&mut self.marks[node as usize].has_children) {
            true => std::mem::take(&mut self.nodes[node as usize].children),
            false => Children::new(),
        }
    }

    /// Gives a node more children. Only the shorter of the two lists is copied.
    fn adopt(&mut self, node: u32, mut children: Children) {
        let own = &mut self.nodes[node as usize].children;
        if own.len() < children.len() {
            std::mem::swap(own, &mut children);
        }
        own.extend_from_slice(&children);
        self.marks[node as usize].has_children = !own.is_empty();
    }

    /// Makes `node`, which has no witness yet, a child of `witness`.
    #[inline]
    pub(super) fn hang(&mut self, node: u32, witness: u32) {
        self.nodes[witness as usize].children.push(node);
        self.marks[witness as usize].has_children = true;
    }

    /// Makes a point and its copies enter the skyline, or leave it.
    pub(super) fn flip(&mut self, point: u32, flips: &mut Vec<usize>) {
        let mut row = point;
        loop {
            self.marks[row as usize].is_member ^= true;
            flips.push(self.label(row));
            row = self.nodes[row as usize].next;
            if row == point {
                return;
            }
        }
    }

    /// Makes two rows neighbours in a ring of copies.
    fn tie(&mut self, first: u32, second: u32) {
        self.nodes[first as usize].next = second;
        self.nodes[second as usize].previous = first;
        self.marks[first as usize].has_copies = first != second;
    }

    /// Turns `point`, which has no witness, and its copies into copies of the point `equal`, which
    /// adopts its children.
    pub(super) fn merge(&mut self, point: u32, equal: u32) {
        self.marks[point as usize].kind = Kind::Copy;
        let children = self.take_children(point);
        self.adopt(equal, children);
        self.tie(self.nodes[point as usize].previous, self.nodes[equal as usize].next);
        self.tie(equal, point);
    }

    /// Takes a row out of its ring of copies. Returns the next row of the ring, or `None` if the
    /// row had no copies.
    #[inline]
    fn leave_copies(&mut self, row: u32) -> Option<u32> {
        self.marks[row as usize].has_copies.then(|| {
            let Node { previous, next, .. } = self.nodes[row as usize];
            self.tie(previous, next);
            next
        })
    }

    pub(super) fn remove_copy(&mut self, copy: u32) {
        self.leave_copies(copy);
        self.free(copy);
    }

    /// If a member has copies, frees the member and returns the copy that takes its place.
    #[inline]
    pub(super) fn hand_over_to_copy(&mut self, member: u32) -> Option<u32> {
        let heir = self.leave_copies(member)?;
        self.marks[heir as usize].kind = Kind::Point;
        let children = self.free(member);
        self.adopt(heir, children);
        Some(heir)
    }

    /// Removes a beaten point by turning it into a bundle of its children. If it has copies, one of
    /// them becomes a point and hangs on that bundle.
    #[inline]
    pub(super) fn remove_beaten(&mut self, point: u32) {
        self.marks[point as usize].kind = Kind::Bundle;
        if let Some(heir) = self.leave_copies(point) {
            self.marks[heir as usize].kind = Kind::Point;
            self.hang(heir, point);
        }
        self.removals += 1;
        if 3 * self.removals > self.nodes.len() {
            self.collect_garbage();
        }
    }

    /// Replaces each bundle of fewer than two children by those children.
    #[cold]
    fn collect_garbage(&mut self) {
        self.removals = 0;
        for parent in 0..self.nodes.len() as u32 {
            if self.marks[parent as usize].has_children {
                let mut children = self.take_children(parent);
                self.free_empty_bundles(&mut children);
                children.retain(|child| self.dissolve(*child).map(|heir| *child = heir).is_some());
                if children.capacity() > 4 * children.len() {
                    children.shrink_to_fit();
                }
                self.adopt(parent, children);
            }
        }
        // Sort the free list, since new nodes are written faster in address order than at random.
        let mut is_vacant = vec![false; self.nodes.len()];
        self.vacant.drain(..).for_each(|node| is_vacant[node as usize] = true);
        self.vacant.extend(0..self.nodes.len() as u32);
        retain(&mut self.vacant, |node| is_vacant[node]);
    }

    /// Frees the empty bundles in a list of nodes that have no witness, and removes them from the
    /// list. The loop has no branch, since it would be unpredictable.
    #[inline]
    pub(super) fn free_empty_bundles(&mut self, list: &mut Children) {
        let (nodes, mut kept) = (list.as_mut_slice(), 0);
        for next in 0..nodes.len() {
            let node = nodes[next];
            nodes.swap(kept, next);
            kept += usize::from(!self.is_empty_bundle(node));
        }
        self.vacant.extend_from_slice(&nodes[kept..]);
        list.truncate(kept);
    }

    /// While `node` is a bundle of fewer than two children, frees it and moves on to its child.
    /// Returns the node that takes the original's place, or `None` if nothing is left.
    #[inline]
    fn dissolve(&mut self, mut node: u32) -> Option<u32> {
        while self.is_empty_bundle(node)
            || (self.kind(node) == Kind::Bundle && self.nodes[node as usize].children.len() == 1)
        {
            node = self.free(node).pop()?;
        }
        Some(node)
    }
}

#[cfg(test)]
impl Nodes {
    /// Walks down from the members, and checks every mark, ring and witness.
    pub(super) fn audit(&self, space: &Space, members: Vec<u32>) {
        let key = |node: u32| &self.key(node)[..space.width()];
        let beats = |a: u32, b: u32| space.relation.excludes(key(a), key(b));
        let mut seen = self.vacant.clone();
        let mut open: Vec<_> = members.iter().map(|&member| (member, None)).collect();
        while let Some((node, row_above)) = open.pop() {
            assert!(row_above.is_none_or(|row| beats(row, node)), "a witness does not beat");
            assert!(row_above.is_some() || !members.iter().any(|&other| beats(other, node)));
            assert_eq!(self.is_member(node), row_above.is_none());
            let is_bundle = self.kind(node) != Kind::Point;
            if is_bundle {
                seen.push(node);
            } else {
                self.audit_copies(node, &mut seen);
            }
            for &child in &self.nodes[node as usize].children {
                assert!(beats(node, child) || (is_bundle && key(node) == key(child)));
                open.push((child, if is_bundle { row_above } else { Some(node) }));
            }
        }
        let mut nodes = self.marks.iter().zip(&self.nodes);
        assert!(nodes.all(|(mark, node)| mark.has_children != node.children.is_empty()));
        seen.sort_unstable();
        assert!(
            seen.into_iter().eq(0..self.nodes.len() as u32),
            "each node is vacant or used once"
        );
    }

    pub(super) fn len(&self) -> usize {
        self.nodes.len()
    }

    fn audit_copies(&self, point: u32, seen: &mut Vec<u32>) {
        let next = |&row: &u32| Some(self.nodes[row as usize].next).filter(|&next| next != point);
        for row in std::iter::successors(Some(point), next) {
            let (mark, next) = (self.marks[row as usize], self.nodes[row as usize].next);
            assert!(self.nodes[next as usize].previous == row && mark.has_copies == (next != row));
            assert!(self.key(row) == self.key(point) && mark.is_member == self.is_member(point));
            assert!(row == point || (mark.kind == Kind::Copy && !mark.has_children));
            seen.push(row);
        }
    }
}
