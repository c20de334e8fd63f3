//! A priority queue for items that mostly come in order.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

/// A priority queue that gives the least item first. An item that is no less than those before it
/// takes constant time, as expiries mostly do, and any other item logarithmic time.
#[derive(Clone, Debug)]
pub struct Queue<T> {
    in_order: VecDeque<T>,
    others: BinaryHeap<Reverse<T>>,
}

impl<T: Ord> Default for Queue<T> {
    fn default() -> Self {
        Self { in_order: VecDeque::new(), others: BinaryHeap::new() }
    }
}

impl<T: Ord + Copy> Queue<T> {
    /// The number of items.
    #[expect(clippy::len_without_is_empty, reason = "`peek` tells")]
    pub fn len(&self) -> usize {
        self.in_order.len() + self.others.len()
    }

    /// Adds an item.
    #[inline]
    pub fn push(&mut self, item: T) {
        match self.in_order.back() {
            Some(&last) if last > item => self.others.push(Reverse(item)),
            _ => self.in_order.push_back(item),
        }
    }

    /// The least item.
    #[inline]
    pub fn peek(&self) -> Option<T> {
        // Every item of `others` is less than the last of `in_order`, so `in_order` empties last.
        let &first = self.in_order.front()?;
        Some(self.others.peek().map_or(first, |other| first.min(other.0)))
    }

    /// Takes the least item.
    #[inline]
    pub fn pop(&mut self) -> Option<T> {
        let &first = self.in_order.front()?;
        match self.others.peek() {
            Some(other) if other.0 <= first => self.others.pop().map(|other| other.0),
            _ => self.in_order.pop_front(),
        }
    }

    pub(crate) fn retain(&mut self, keep: impl FnMut(&T) -> bool) {
        let kept: Vec<T> = self.iter().filter(keep).collect();
        self.in_order.clear();
        self.others.clear();
        kept.into_iter().for_each(|item| self.push(item));
    }

    /// The items, in any order.
    pub fn iter(&self) -> impl Iterator<Item = T> {
        self.in_order.iter().copied().chain(self.others.iter().map(|other| other.0))
    }
}
