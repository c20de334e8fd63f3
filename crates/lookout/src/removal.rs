//! LookOut for rows that are removed by key. LookOut keeps every live row anyway, so a removal is
//! handled just like an expiry.

use skyline_core::algorithm::{Entry, Removable};
use skyline_core::{NEVER, RowId};
use skyline_rtree::{AntiDominanceRegion, Point};
use slab::Slab;

use crate::trees::Trees;

/// LookOut's state for a `SkylineMap`. Each point's `id` holds the label of its row.
#[derive(Debug)]
pub(crate) struct LabelledRows<const D: usize> {
    width: usize,
    trees: Trees<D>,
    by_handle: Slab<Point<D>>,
}

impl<const D: usize> LabelledRows<D> {
    pub(crate) fn new(width: usize) -> Self {
        Self { width, trees: Trees::default(), by_handle: Slab::new() }
    }
}

impl<const D: usize> Removable for LabelledRows<D> {
    fn insert(&mut self, label: usize, key: &[f64], flips: &mut Vec<usize>) -> usize {
        let point = Point::new(Entry::new(label as RowId, NEVER, key));
        if self.trees.insert(point, |beaten| flips.push(beaten as usize)) {
            flips.push(label);
        }
        self.by_handle.insert(point)
    }

    fn remove(&mut self, handle: usize, flips: &mut Vec<usize>) {
        let point = self.by_handle.remove(handle);
        if self.trees.remove(&point) {
            flips.push(point.id as usize);
            self.trees.mend(&point, |promoted| flips.push(promoted as usize));
        }
    }

    fn key(&self, handle: usize) -> &[f64] {
        &self.by_handle[handle].key[..self.width]
    }

    fn dominator(&self, key: &[f64]) -> Option<usize> {
        let probe = Point::<D>::new(Entry::new(0, NEVER, key));
        let member = self.trees.skyline.latest_in(&AntiDominanceRegion(&probe.key));
        member.map(|member| member.id as usize)
    }
}
