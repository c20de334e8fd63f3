//! The three ways down the tree. Recursion cannot be inlined, so each step down turns the
//! instruction set on anew.

use fearless_simd::Simd;

use super::block::Block;
use super::node::{Builder, Content, Growth, Node};
use crate::table::{Slot, Table, Verdict};
use crate::tuning::{bits, known};

/// A block is refitted once this many rows, and one in 32, have fallen off its scale.
const FEWEST_STRAYS: usize = 8;

#[inline(always)]
pub(super) fn search<S: Simd, const W: usize>(
    simd: S,
    node: &Node,
    table: &Table,
    key: &[f64],
    copies_count: bool,
) -> Verdict {
    match &node.content {
        Content::Rows(block) => {
            let codes = &node.scale.narrow::<S, W>(simd, key)[..known::<W>(key.len())];
            block
                .find::<S, true, false, _>(
                    simd,
                    codes,
                    #[inline(always)]
                    |_, slot| table.judge::<W>(slot, key, copies_count),
                )
                .unwrap_or(Verdict::Unbeaten)
        }
        Content::Nodes(..) => search_children::<S, W>(simd, node, table, key, copies_count),
    }
}

fn search_children<S: Simd, const W: usize>(
    simd: S,
    node: &Node,
    table: &Table,
    key: &[f64],
    copies_count: bool,
) -> Verdict {
    simd.vectorize(
        #[inline(always)]
        || {
            let Content::Nodes(boxes, nodes) = &node.content else {
                unreachable!("the caller has looked")
            };
            let codes = &node.scale.narrow::<S, W>(simd, key)[..known::<W>(key.len())];
            let mut open = boxes.candidates::<S, true, false>(simd, codes);
            if open == 0 {
                return Verdict::Unbeaten;
            }
            let mut child = if open.is_power_of_two() {
                open.trailing_zeros() as usize
            } else {
                boxes.most_below(simd, codes, open)
            };
            loop {
                let verdict = search::<S, W>(simd, &nodes[child], table, key, copies_count);
                open &= !(1 << child);
                if verdict != Verdict::Unbeaten || open == 0 {
                    return verdict;
                }
                child = open.trailing_zeros() as usize;
            }
        },
    )
}

/// Offers `takes` the rows that may be at least `key` everywhere or, if `EQUAL`, equal to it.
#[inline(always)]
pub(super) fn take<S: Simd, const W: usize, const EQUAL: bool>(
    simd: S,
    node: &mut Node,
    key: &[f64],
    takes: &mut impl FnMut(Slot) -> bool,
) {
    match &mut node.content {
        Content::Rows(block) => {
            let codes = &node.scale.narrow::<S, W>(simd, key)[..known::<W>(key.len())];
            block.take::<S, EQUAL>(simd, codes, takes);
        }
        Content::Nodes(..) => take_from_children::<S, W, EQUAL>(simd, node, key, takes),
    }
}

fn take_from_children<S: Simd, const W: usize, const EQUAL: bool>(
    simd: S,
    node: &mut Node,
    key: &[f64],
    takes: &mut impl FnMut(Slot) -> bool,
) {
    simd.vectorize(
        #[inline(always)]
        || {
            let Content::Nodes(boxes, nodes) = &mut node.content else {
                unreachable!("the caller has looked")
            };
            let codes = &node.scale.narrow::<S, W>(simd, key)[..known::<W>(key.len())];
            let mut emptied = false;
            for child in bits(boxes.candidates::<S, EQUAL, true>(simd, codes)) {
                take::<S, W, EQUAL>(simd, &mut nodes[child], key, takes);
                emptied |= nodes[child].is_empty();
            }
            if emptied {
                nodes.retain(|child| !child.is_empty());
                *node = Node::over(std::mem::take(nodes));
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
            let codes = &node.scale.narrow::<S, W>(simd, key)[..key.len()];
            let grew = node.bounds.include(key);
            match &mut node.content {
                Content::Rows(block) => {
                    block.strays +=
                        usize::from(grew && codes.iter().any(|&code| code == 0 || code == u8::MAX));
                    let drifts = block.strays > FEWEST_STRAYS + block.len() / 32;
                    if drifts || is_spent(block, builder) {
                        let rows = block.rows().chain([slot]).collect();
                        return builder.rebuild(node, rows, drifts);
                    }
                    block.put(simd, slot, codes, builder.tuning.page as usize);
                    Growth::None
                }
                Content::Nodes(boxes, nodes) => {
                    // Neighbours share the code at their border. Left to chance there, they would overlap.
                    let ties = boxes.nearest(simd, codes);
                    let gap = |child: &usize| nodes[*child].bounds.gap(key, builder.weights);
                    let child = bits(ties)
                        .min_by(|a, b| gap(a).total_cmp(&gap(b)))
                        .expect("a node has children");
                    boxes.include(child, codes);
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

/// Whether it has no place left, or is about to make bitmaps for rows that half a page could hold.
#[inline(always)]
fn is_spent(block: &Block, builder: &Builder<'_>) -> bool {
    let (page, pages) = (builder.tuning.page as usize, builder.tuning.pages as usize);
    match block.filled() {
        (lanes, 0) => lanes + 1 == page && 2 * block.len() < page,
        (_, sealed) => sealed == pages,
    }
}
