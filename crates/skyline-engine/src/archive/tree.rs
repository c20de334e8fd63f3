//! An archive's keys, in a k-d tree whose nodes know their bounding boxes.
//!
//! An optimiser moves along its front, which would make a plain k-d tree a list. So a subtree that
//! becomes lopsided is built again.

use smallvec::SmallVec;

use super::objective::Objective;

pub(super) type Key<V> = SmallVec<[V; 4]>;

/// The most keys in a leaf.
const LEAF: usize = if cfg!(test) { 3 } else { 24 };

#[derive(Clone, Debug)]
pub(super) struct Node<V> {
    len: usize,
    /// The least and the greatest value in each column. They are empty if the node is.
    best: Key<V>,
    worst: Key<V>,
    /// The column by which the node is split, or is to be.
    column: usize,
    content: Content<V>,
}

#[derive(Clone, Debug)]
enum Content<V> {
    Leaf(Keys<V>),
    /// A new key goes to the first child if it is below this value.
    Fork(V, Box<[Node<V>; 2]>),
}

/// Keys end to end, and the number of each one's member.
#[derive(Clone, Debug)]
struct Keys<V> {
    values: Vec<V>,
    members: Vec<u64>,
}

#[inline(always)]
fn is_no_worse<V: Objective>(a: &[V], b: &[V]) -> bool {
    a.iter().zip(b).fold(true, |all, (a, b)| all & (a <= b))
}

#[inline(always)]
pub(super) fn is_better<V: Objective>(a: &[V], b: &[V]) -> bool {
    a.iter().zip(b).fold(true, |all, (a, b)| all & (a < b))
}

impl<V: Objective> Node<V> {
    pub(super) fn new() -> Self {
        let content = Content::Leaf(Keys { values: Vec::new(), members: Vec::new() });
        Self { len: 0, best: Key::new(), worst: Key::new(), column: 0, content }
    }

    /// Whether some key beats or equals this one.
    pub(super) fn covers(&self, key: &[V]) -> bool {
        self.len > 0
            && is_no_worse(&self.best, key)
            && match &self.content {
                Content::Leaf(keys) => {
                    keys.values.chunks_exact(key.len()).any(|own| is_no_worse(own, key))
                }
                Content::Fork(..) if is_no_worse(&self.worst, key) => true,
                Content::Fork(split, children) => {
                    let near = usize::from(key[self.column] >= *split);
                    children[near].covers(key) || children[1 - near].covers(key)
                }
            }
    }

    /// Visits the keys that are better than `limit` in every column, starting near `origin`. `visit` may
    /// lower the limit as it goes, or end the search.
    pub(super) fn search(
        &self,
        origin: &[V],
        limit: &mut [V],
        visit: &mut impl FnMut(&[V], &mut [V]) -> Option<()>,
    ) -> Option<()> {
        match &self.content {
            _ if self.len == 0 || !is_better(&self.best, limit) => Some(()),
            Content::Leaf(keys) => (keys.values.chunks_exact(origin.len())).try_for_each(|key| {
                if is_better(key, limit) { visit(key, limit) } else { Some(()) }
            }),
            Content::Fork(split, children) => {
                let near = usize::from(origin[self.column] >= *split);
                children[near].search(origin, limit, visit)?;
                children[1 - near].search(origin, limit, visit)
            }
        }
    }

    pub(super) fn insert(&mut self, key: &[V], member: u64) {
        widen(&mut self.best, &mut self.worst, key);
        self.len += 1;
        match &mut self.content {
            Content::Leaf(keys) => {
                keys.values.extend_from_slice(key);
                keys.members.push(member);
            }
            Content::Fork(split, children) => {
                children[usize::from(key[self.column] >= *split)].insert(key, member)
            }
        }
        self.keep_shape();
    }

    /// Removes the keys that are no better than `key` in any column, if their members are `doomed`.
    pub(super) fn remove(&mut self, key: &[V], is_doomed: &mut impl FnMut(u64) -> bool) {
        if self.len == 0 || !is_no_worse(key, &self.worst) {
            return;
        }
        let width = key.len();
        let len = match &mut self.content {
            Content::Leaf(Keys { values, members }) => {
                for at in (0..members.len()).rev() {
                    if is_no_worse(key, &values[at * width..][..width]) && is_doomed(members[at]) {
                        members.swap_remove(at);
                        values.copy_within(members.len() * width.., at * width);
                        values.truncate(members.len() * width);
                    }
                }
                members.len()
            }
            Content::Fork(_, children) => {
                children.iter_mut().for_each(|child| child.remove(key, is_doomed));
                children[0].len + children[1].len
            }
        };
        if std::mem::replace(&mut self.len, len) > len {
            self.measure(width);
            self.keep_shape();
        }
    }

    /// Finds the node's box.
    fn measure(&mut self, width: usize) {
        let Self { best, worst, content, .. } = self;
        (*best, *worst) = (Key::new(), Key::new());
        match content {
            Content::Leaf(keys) => {
                keys.values.chunks_exact(width).for_each(|key| widen(best, worst, key))
            }
            Content::Fork(_, children) => {
                for child in children.iter().filter(|child| child.len > 0) {
                    widen(best, worst, &child.best);
                    widen(best, worst, &child.worst);
                }
            }
        }
    }

    fn is_in_shape(&self) -> bool {
        match &self.content {
            Content::Leaf(_) => self.len <= LEAF,
            Content::Fork(_, children) => {
                self.len > LEAF / 2 && children.iter().all(|child| 5 * child.len >= self.len)
            }
        }
    }

    fn keep_shape(&mut self) {
        if !self.is_in_shape() {
            let mut entries = Vec::with_capacity(self.len);
            self.list(&mut entries);
            *self = Self::build(&mut entries, self.column);
        }
    }

    fn list<'a>(&'a self, entries: &mut Vec<(&'a [V], u64)>) {
        match &self.content {
            _ if self.len == 0 => {}
            Content::Leaf(keys) => entries.extend(
                keys.values.chunks_exact(self.best.len()).zip(keys.members.iter().copied()),
            ),
            Content::Fork(_, children) => children.iter().for_each(|child| child.list(entries)),
        }
    }

    /// Columns take turns to be split, since their units need not be comparable. A flat one is passed over.
    fn build(entries: &mut [(&[V], u64)], column: usize) -> Self {
        let mut node = Self { len: entries.len(), column, ..Self::new() };
        entries.iter().for_each(|(key, _)| widen(&mut node.best, &mut node.worst, key));
        if entries.len() <= LEAF {
            let values = entries.iter().flat_map(|entry| entry.0).copied().collect();
            node.content = Content::Leaf(Keys {
                values,
                members: entries.iter().map(|entry| entry.1).collect(),
            });
            return node;
        }
        let width = node.best.len();
        let mut columns = (column..width).chain(0..column);
        let column = columns.find(|&it| node.best[it] < node.worst[it]).unwrap_or(column);
        let half = entries.len() / 2;
        entries.select_nth_unstable_by(half, |a, b| {
            a.0[column].partial_cmp(&b.0[column]).expect("keys hold no NaN")
        });
        let (split, (low, high)) = (entries[half].0[column], entries.split_at_mut(half));
        let children = [low, high].map(|entries| Self::build(entries, (column + 1) % width));
        Self { column, content: Content::Fork(split, children.into()), ..node }
    }
}

#[inline]
fn widen<V: Objective>(best: &mut Key<V>, worst: &mut Key<V>, key: &[V]) {
    if best.is_empty() {
        (*best, *worst) = (key.into(), key.into());
    }
    for ((best, worst), &value) in best.iter_mut().zip(worst).zip(key) {
        *best = if value < *best { value } else { *best };
        *worst = if value > *worst { value } else { *worst };
    }
}

#[cfg(test)]
impl<V: Objective> Node<V> {
    /// Checks each node's size, box and shape. Returns the members.
    pub(super) fn audit(&self) -> Vec<u64> {
        let mut entries = Vec::new();
        self.list(&mut entries);
        let (mut best, mut worst) = (Key::new(), Key::new());
        entries.iter().for_each(|(key, _)| widen(&mut best, &mut worst, key));
        assert!(
            self.is_in_shape()
                && (self.len, &self.best, &self.worst) == (entries.len(), &best, &worst)
        );
        if let Content::Fork(_, children) = &self.content {
            children.iter().for_each(|child| drop(child.audit()));
        }
        entries.iter().map(|entry| entry.1).collect()
    }
}
