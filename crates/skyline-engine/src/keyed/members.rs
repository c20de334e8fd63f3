//! The members of a forest: a flat list while they are few, as in most groups, and then an index.

use skyline_core::NEVER;

use crate::index::{First, Found, Index, Points, Tag, Traversal, Victim};
use crate::kernel::keys::{Space, sized};
use crate::kernel::simd::specialize;
use crate::kernel::threads::Threads;

/// The members move to an index once they exceed 1/N of `Tuning::flat`.
const LIST_SHARE: usize = 8;

/// The roots of a forest, searchable by key. Each tag's slot is the number of the member's node.
#[derive(Debug)]
pub(super) struct Members {
    /// All the members, until there is an index. After that, only a buffer for the member that is
    /// being added.
    list: Points,
    index: Option<Box<Index>>,
    victims: Vec<Victim>,
}

impl Members {
    pub(super) fn new(space: &Space) -> Self {
        Self { list: Points::new(space), index: None, victims: Vec::new() }
    }

    /// A member that beats or equals a key.
    #[inline]
    pub(super) fn find(
        &self,
        space: &Space,
        key: &[f64],
        first: First,
        path: &mut Traversal,
    ) -> Option<Found> {
        if let Some(index) = &self.index {
            return index.find(space, key, first, |_| true, path);
        }
        specialize!(space.tuning.level, space.lanes, |simd, W| {
            for (number, &Tag { slot, .. }) in self.list.tags.iter().enumerate() {
                if let Some(is_equal) =
                    space.covers(simd, self.list.keys.at::<W>(number), sized::<W>(key))
                {
                    return Some(Found { slot, is_equal });
                }
            }
            None
        })
    }

    /// Takes out the members that a key beats, and lists their nodes.
    pub(super) fn take_beaten(
        &mut self,
        space: &Space,
        key: &[f64],
        taken: &mut Vec<u32>,
        path: &mut Traversal,
    ) {
        taken.clear();
        if let Some(index) = &mut self.index {
            index.victims_of_one(space, key, &mut self.victims, path);
            for Victim { address, .. } in self.victims.drain(..) {
                taken.push(index.get(address).1.slot);
                index.remove(address);
            }
            return;
        }
        let Points { keys, tags } = &mut self.list;
        fearless_simd::dispatch!(space.tuning.level, simd => {
            for number in (0..tags.len()).rev() {
                if space.beats(simd, key, keys.get(number)) {
                    taken.push(tags.swap_remove(number).slot);
                    keys.swap_remove(number);
                }
            }
        });
    }

    /// Takes out the member with this key.
    pub(super) fn remove(&mut self, space: &Space, key: &[f64], path: &mut Traversal) {
        if let Some(index) = &mut self.index {
            let address = index.address_of(space, key, path);
            index.remove(address.expect("each member is in the index"));
            return index.collect_garbage(space);
        }
        let number = self
            .list
            .keys
            .iter()
            .position(|other| other == key)
            .expect("each member is in the list");
        self.list.tags.swap_remove(number);
        self.list.keys.swap_remove(number);
    }

    pub(super) fn add(&mut self, space: &Space, key: &[f64], node: u32) {
        self.list.push(key, Tag { expiry: NEVER, slot: node });
        match &mut self.index {
            Some(index) => index.insert_one(space, &self.list),
            None if self.list.tags.len() <= space.tuning.flat as usize / LIST_SHARE => return,
            None => self.index = Some(Box::new(Index::packed(space, &self.list, 0, Threads::One))),
        }
        self.list.clear();
    }
}

#[cfg(test)]
impl Members {
    /// Checks the index and the members' keys, and returns the members' nodes.
    pub(super) fn audit(&self, space: &Space, nodes: &super::Nodes) -> Vec<u32> {
        self.index.iter().for_each(|index| index.audit(space));
        let listed = self.list.keys.iter().zip(self.list.tags.iter().copied());
        let points = listed.chain(self.index.iter().flat_map(|index| index.points()));
        points
            .inspect(|(key, tag)| assert_eq!(*key, nodes.key(tag.slot)))
            .map(|(_, tag)| tag.slot)
            .collect()
    }
}
