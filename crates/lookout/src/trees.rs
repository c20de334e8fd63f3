//! LookOut's two R-trees, of all live rows and of the skyline, and how adding or removing a row
//! updates them.

use skyline_core::RowId;
use skyline_rtree::{DominanceRegion, Point, Tree};

use crate::search::{is_skyline, mini};

#[derive(Debug, Default)]
pub(crate) struct Trees<const D: usize> {
    pub(crate) live: Tree<D>,
    pub(crate) skyline: Tree<D>,
}

impl<const D: usize> Trees<D> {
    /// Adds a row, and reports the members that it evicts. Returns whether the new row is a member.
    pub(crate) fn insert(&mut self, point: Point<D>, mut evict: impl FnMut(RowId)) -> bool {
        let is_member = is_skyline(&self.live, &point.key);
        if is_member {
            self.skyline
                .take_in(&DominanceRegion(&point.key))
                .iter()
                .for_each(|beaten| evict(beaten.id));
            self.skyline.insert(point);
        }
        self.live.insert(point);
        is_member
    }

    /// Removes a row. Returns whether it was a member, in which case the caller must
    /// [mend](Self::mend) the skyline.
    pub(crate) fn remove(&mut self, point: &Point<D>) -> bool {
        self.live.remove(point);
        self.skyline.remove(point)
    }

    /// Promotes the rows that only the removed member `lost` dominated.
    pub(crate) fn mend(&mut self, lost: &Point<D>, mut promote: impl FnMut(RowId)) {
        for candidate in mini(&self.live, &lost.key) {
            if is_skyline(&self.live, &candidate.key) && !self.skyline.contains(&candidate) {
                self.skyline.insert(candidate);
                promote(candidate.id);
            }
        }
    }
}
