//! Pairs the groups of two skylines.

use std::collections::BTreeMap;

use crate::run::Member;

/// For each group that either side has, in order of label, the positions of its members on each side.
#[derive(Debug)]
pub(super) struct Groups(Vec<[Vec<usize>; 2]>);

impl Groups {
    pub(super) fn of(sides: [&[Member]; 2]) -> Self {
        let mut groups = BTreeMap::<&[u8], [Vec<usize>; 2]>::new();
        for (side, members) in sides.into_iter().enumerate() {
            for (row, member) in members.iter().enumerate() {
                groups.entry(&member.group).or_default()[side].push(row);
            }
        }
        Self(groups.into_values().collect())
    }

    pub(super) fn iter(&self) -> impl ExactSizeIterator<Item = &[Vec<usize>; 2]> {
        self.0.iter()
    }
}
