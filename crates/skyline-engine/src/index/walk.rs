//! The three ways down the tree. Each is recursive, so each turns the instruction set on anew.

use fearless_simd::Simd;
use skyline_core::Tick;

use super::lanes::{at_least, at_most};
use super::node::{Builder, Children, Growth, Node};
use crate::table::{Slot, Table, Verdict};
use crate::tuning::{bits, known};

pub(super) fn search<S: Simd, const W: usize>(
    simd: S,
    node: &Node,
    table: &Table,
    key: &[f64],
    enough: Tick,
) -> Verdict {
    simd.vectorize(
        #[inline(always)]
        || {
            let width = known::<W>(key.len());
            let codes = &node.scale.narrow::<W>(key)[..width];
            let mut open = at_most(simd, &node.boxes.lows, codes) & node.boxes.occupied;
            if open == 0 {
                return Verdict::Unbeaten;
            }
            let mut child = node.boxes.most_below(simd, codes, open);
            loop {
                let verdict = match &node.children {
                    Children::Nodes(nodes) => {
                        search::<S, W>(simd, &nodes[child], table, key, enough)
                    }
                    Children::Leaves(block) => {
                        let hits = at_most(simd, block.columns(child, width), codes);
                        let slots =
                            bits(hits & block.used[child]).map(|lane| block.slots[child][lane]);
                        table.judge::<W>(slots, key, enough)
                    }
                };
                open &= !(1 << child);
                if verdict != Verdict::Unbeaten || open == 0 {
                    return verdict;
                }
                child = open.trailing_zeros() as usize;
            }
        },
    )
}

/// Which rows to take out.
pub(super) enum Target<'a> {
    /// Those that the key beats. They are added to the list.
    Beaten(&'a mut Vec<Slot>),
    /// The one that the key belongs to.
    Row(Slot),
}

impl Target<'_> {
    #[inline(always)]
    pub(super) fn takes<const W: usize>(&mut self, table: &Table, key: &[f64], slot: Slot) -> bool {
        match self {
            Self::Row(wanted) => slot == *wanted,
            Self::Beaten(evicted) => {
                let key = &key[..known::<W>(key.len())];
                let beaten = table.relation.excludes(key, table.key_of_width::<W>(slot));
                evicted.extend(beaten.then_some(slot));
                beaten
            }
        }
    }
}

pub(super) fn take<S: Simd, const W: usize>(
    simd: S,
    node: &mut Node,
    table: &Table,
    key: &[f64],
    target: &mut Target<'_>,
) {
    simd.vectorize(
        #[inline(always)]
        || {
            let width = known::<W>(key.len());
            let codes = &node.scale.narrow::<W>(key)[..width];
            let mut open = at_least(simd, &node.boxes.highs, codes) & node.boxes.occupied;
            if let Target::Row(_) = target {
                open &= at_most(simd, &node.boxes.lows, codes);
            }
            match &mut node.children {
                Children::Leaves(block) => {
                    for leaf in bits(open) {
                        let hits = at_least(simd, block.columns(leaf, width), codes);
                        for lane in bits(hits & block.used[leaf]) {
                            if target.takes::<W>(table, key, block.slots[leaf][lane]) {
                                block.used[leaf] &= !(1 << lane);
                                node.boxes.occupied &= !(u32::from(block.used[leaf] == 0) << leaf);
                            }
                        }
                    }
                }
                Children::Nodes(nodes) => {
                    let mut emptied = false;
                    for child in bits(open) {
                        take::<S, W>(simd, &mut nodes[child], table, key, target);
                        emptied |= nodes[child].is_empty();
                    }
                    if emptied {
                        nodes.retain(|child| !child.is_empty());
                        *node = Node::over(std::mem::take(nodes));
                    }
                }
            }
        },
    );
}

pub(super) fn insert<S: Simd, const W: usize>(
    simd: S,
    node: &mut Node,
    builder: &Builder<'_>,
    slot: Slot,
) -> Growth {
    simd.vectorize(
        #[inline(always)]
        || {
            let key = builder.table.key_of_width::<W>(slot);
            let codes = &node.scale.narrow::<W>(key)[..key.len()];
            let child = node.boxes.nearest(simd, codes);
            node.boxes.include(child, codes);
            let grew = node.bounds.include(key);
            match &mut node.children {
                Children::Leaves(block) => {
                    let off_scale = || codes.iter().any(|&code| code == 0 || code == u8::MAX);
                    block.inserts += 1;
                    block.strays += usize::from(grew && off_scale());
                    if block.is_worn() || block.used[child].count_ones() as usize == builder.fanout
                    {
                        return builder.make_room(node, child, slot);
                    }
                    block.put(child, slot, codes);
                    Growth::None
                }
                Children::Nodes(nodes) => {
                    match insert::<S, W>(simd, &mut nodes[child], builder, slot) {
                        Growth::None => return Growth::None,
                        Growth::Refitted => {}
                        Growth::Split(sibling) => nodes.push(*sibling),
                    }
                    let nodes = std::mem::take(nodes);
                    builder.adopt(node, nodes)
                }
            }
        },
    )
}
