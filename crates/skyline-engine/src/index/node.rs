//! The shape of the tree: building, splitting and refitting nodes.

use super::block::Block;
use super::lanes::Boxes;
use super::scale::{Bounds, SAMPLE, Scale};
use crate::table::{Slot, Table};

#[derive(Debug)]
pub(super) struct Node {
    pub(super) scale: Scale,
    pub(super) boxes: Boxes,
    pub(super) children: Children,
    /// Holds every row below. The parent narrows it to get this node's box.
    pub(super) bounds: Bounds,
}

#[derive(Debug)]
pub(super) enum Children {
    Leaves(Block),
    Nodes(Vec<Node>),
}

/// What an insert did to a node, beyond growing its boxes.
pub(super) enum Growth {
    None,
    Refitted,
    Split(Box<Node>),
}

impl Node {
    /// A parent of these nodes, with a scale that fits them.
    pub(super) fn over(nodes: Vec<Node>) -> Self {
        let width = nodes.first().map_or(0, |node| node.bounds.low.len());
        let corners = || nodes.iter().flat_map(|node| [&node.bounds.low, &node.bounds.high]);
        let (mut bounds, mut scale) = (Bounds::empty(width), Scale::default());
        for corner in corners() {
            bounds.include(corner);
        }
        for column in 0..width {
            // An odd stride samples both corners.
            let sample = corners().step_by((nodes.len() / SAMPLE) * 2 + 1);
            let range = (bounds.low[column], bounds.high[column]);
            scale.fit_column(&mut sample.map(|corner| corner[column]).collect(), range, false);
        }
        let mut boxes = Boxes::new(width);
        for (number, corner) in corners().enumerate() {
            boxes.include(number / 2, &scale.narrow::<0>(corner)[..width]);
        }
        Self { scale, boxes, children: Children::Nodes(nodes), bounds }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.boxes.occupied == 0
    }

    /// A root with one child gives way to it.
    #[inline]
    pub(super) fn collapse(&mut self) {
        while let Children::Nodes(nodes) = &mut self.children
            && nodes.len() == 1
        {
            *self = nodes.remove(0);
        }
    }

    #[cfg(test)]
    pub(super) fn audit(&self, table: &Table) -> Vec<Slot> {
        let children: Vec<Vec<Slot>> = match &self.children {
            Children::Nodes(nodes) => nodes.iter().map(|node| node.audit(table)).collect(),
            Children::Leaves(block) => {
                (0..block.slots.len()).map(|leaf| block.rows_of(leaf).collect()).collect()
            }
        };
        for (lane, rows) in children.iter().enumerate() {
            assert_eq!(self.boxes.occupied >> lane & 1 == 0, rows.is_empty());
            for key in rows.iter().map(|&slot| table.key(slot)) {
                let codes = self.scale.narrow::<0>(key);
                for (column, value) in key.iter().enumerate() {
                    let (lows, highs) = (self.boxes.lows[column], self.boxes.highs[column]);
                    assert!((lows.0[lane]..=highs.0[lane]).contains(&codes[column]));
                    assert!((self.bounds.low[column]..=self.bounds.high[column]).contains(value));
                }
            }
        }
        children.concat()
    }
}

/// What it takes to make nodes.
pub(super) struct Builder<'a> {
    pub(super) table: &'a Table,
    pub(super) fanout: usize,
    /// Empty when there is no root yet.
    pub(super) weights: &'a [f64],
}

impl Builder<'_> {
    /// How full new leaves and nodes are, which leaves room to grow.
    fn fill(&self) -> usize {
        self.fanout * 3 / 4
    }

    /// A bottom node of these rows, which must fit in one.
    pub(super) fn block(&self, rows: &mut [Slot], headroom: bool) -> Node {
        let width = self.table.width();
        let (mut bounds, mut scale) = (Bounds::empty(width), Scale::default());
        for &slot in rows.iter() {
            bounds.include(self.table.key(slot));
        }
        let mut sample = Vec::new();
        for column in 0..width {
            sample.clear();
            sample.extend(sampled(rows).map(|&slot| self.table.key(slot)[column]));
            scale.fit_column(&mut sample, (bounds.low[column], bounds.high[column]), headroom);
        }

        let leaves = rows.len().div_ceil(self.fill());
        let (mut block, mut boxes) = (Block::new(rows.len(), leaves, width), Boxes::new(width));
        let weights = if self.weights.is_empty() { &scale.factors } else { self.weights };
        Builder { weights, ..*self }.tile(rows, leaves, &mut |tile| {
            self.fill_leaf(&mut block, &mut boxes, &scale, tile);
        });
        Node { scale, boxes, children: Children::Leaves(block), bounds }
    }

    /// Puts rows in the first vacant leaf.
    fn fill_leaf(&self, block: &mut Block, boxes: &mut Boxes, scale: &Scale, rows: &[Slot]) {
        let leaf = boxes.occupied.trailing_ones() as usize;
        for &slot in rows {
            let codes = &scale.narrow::<0>(self.table.key(slot))[..self.table.width()];
            block.put(leaf, slot, codes);
            boxes.include(leaf, codes);
        }
    }

    /// Adds a row to a bottom node that is worn, or whose `leaf` is full.
    pub(super) fn make_room(&self, node: &mut Node, leaf: usize, slot: Slot) -> Growth {
        let Node { scale, boxes, children: Children::Leaves(block), .. } = node else {
            unreachable!("only a bottom node holds rows");
        };
        if !block.is_worn() && (boxes.occupied.count_ones() as usize) < self.fanout {
            let mut rows: Vec<Slot> = block.rows_of(leaf).chain([slot]).collect();
            block.used[leaf] = 0;
            boxes.occupied &= !(1 << leaf);
            self.tile(&mut rows, 2, &mut |half| self.fill_leaf(block, boxes, scale, half));
            return Growth::None;
        }
        let mut rows: Vec<Slot> = block.rows().chain([slot]).collect();
        let headroom = block.is_drifting();
        if rows.len() <= self.fill() * self.fill() {
            *node = self.block(&mut rows, headroom);
            return Growth::Refitted;
        }
        let middle = rows.len() / 2;
        let (lower, upper) = self.cut(&mut rows, middle);
        *node = self.block(lower, headroom);
        Growth::Split(Box::new(self.block(upper, headroom)))
    }

    /// Makes `node` the parent of `nodes`, or of half of them if there are too many.
    pub(super) fn adopt(&self, node: &mut Node, mut nodes: Vec<Node>) -> Growth {
        if nodes.len() <= self.fanout {
            *node = Node::over(nodes);
            return Growth::Refitted;
        }
        let centre = |node: &Node, column: usize| {
            node.bounds.low[column].max(f64::MIN).midpoint(node.bounds.high[column].min(f64::MAX))
        };
        let column = self.widest(|column| nodes.iter().map(move |node| centre(node, column)));
        nodes.sort_by(|a, b| centre(a, column).total_cmp(&centre(b, column)));
        let upper = nodes.split_off(nodes.len() / 2);
        *node = Node::over(nodes);
        Growth::Split(Box::new(Node::over(upper)))
    }

    /// Cuts rows into `tiles` compact sets of equal size, as a k-d tree would.
    fn tile(&self, rows: &mut [Slot], tiles: usize, visit: &mut dyn FnMut(&mut [Slot])) {
        if tiles <= 1 {
            return visit(rows);
        }
        let (lower, upper) = self.cut(rows, rows.len() * (tiles / 2) / tiles);
        self.tile(lower, tiles / 2, visit);
        self.tile(upper, tiles - tiles / 2, visit);
    }

    fn cut<'a>(&self, rows: &'a mut [Slot], at: usize) -> (&'a mut [Slot], &'a mut [Slot]) {
        let value = |slot: Slot, column: usize| self.table.key(slot)[column];
        let column = self.widest(|column| sampled(rows).map(move |&slot| value(slot, column)));
        rows.select_nth_unstable_by(at, |&a, &b| value(a, column).total_cmp(&value(b, column)));
        rows.split_at_mut(at)
    }

    /// The column whose finite values are most spread out.
    fn widest<I: Iterator<Item = f64>>(&self, values: impl Fn(usize) -> I) -> usize {
        let spread = |column: usize| {
            let finite = values(column).filter(|value| value.is_finite());
            let ends = (f64::INFINITY, f64::NEG_INFINITY);
            let (low, high) = finite.fold(ends, |(low, high), x| (low.min(x), high.max(x)));
            ((high - low) * self.weights[column], column)
        };
        let spreads = (0..self.table.width()).map(spread);
        spreads.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(0, |(_, column)| column)
    }
}

fn sampled(rows: &[Slot]) -> impl Iterator<Item = &Slot> {
    rows.iter().step_by(rows.len() / SAMPLE + 1)
}
