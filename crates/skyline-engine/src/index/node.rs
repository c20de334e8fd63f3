//! The shape of the tree: building, splitting and refitting nodes.

use fearless_simd::{Level, dispatch};
use skyline_core::Tick;

use super::block::Block;
use super::lanes::Boxes;
use super::scale::{Bounds, SAMPLE, Scale};
use crate::table::{Slot, Table};
use crate::threads::Threads;
use crate::tuning::{Tuning, specialize};

#[derive(Debug)]
pub(super) struct Node {
    pub(super) scale: Scale,
    pub(super) content: Content,
    /// Holds every row below. The parent narrows it to get this node's box.
    pub(super) bounds: Bounds,
}

#[derive(Debug)]
pub(super) enum Content {
    Rows(Block),
    Nodes(Boxes, Vec<Node>),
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
            boxes.include(
                number / 2,
                &dispatch!(Level::baseline(), simd => scale.narrow::<_, 0>(simd, corner))[..width],
            );
        }
        Self { scale, content: Content::Nodes(boxes, nodes), bounds }
    }

    pub(super) fn is_empty(&self) -> bool {
        match &self.content {
            Content::Rows(block) => block.len() == 0,
            Content::Nodes(_, nodes) => nodes.is_empty(),
        }
    }

    /// A root with one child gives way to it.
    #[inline]
    pub(super) fn collapse(&mut self) {
        while let Content::Nodes(_, nodes) = &mut self.content
            && nodes.len() == 1
        {
            *self = nodes.remove(0);
        }
    }

    #[cfg(test)]
    pub(super) fn audit(&self, table: &Table) -> Vec<Slot> {
        let simd = fearless_simd::Fallback::new();
        let children: Vec<Vec<Slot>> = match &self.content {
            Content::Rows(block) => vec![block.rows().collect()],
            Content::Nodes(_, nodes) => nodes.iter().map(|node| node.audit(table)).collect(),
        };
        for (child, rows) in children.iter().enumerate() {
            assert!(!rows.is_empty());
            for (slot, key) in rows.iter().map(|&slot| (slot, table.key(slot))) {
                let codes = &self.scale.narrow::<_, 0>(simd, key)[..key.len()];
                assert!(match &self.content {
                    Content::Rows(block) => block
                        .find::<_, true, true, _>(simd, codes, |_, other| (other == slot)
                            .then_some(()))
                        .is_some(),
                    Content::Nodes(boxes, _) =>
                        boxes.candidates::<_, true, true>(simd, codes) >> child & 1 == 1,
                });
                assert!((0..key.len()).all(|column| {
                    (self.bounds.low[column]..=self.bounds.high[column]).contains(&key[column])
                }));
            }
        }
        children.concat()
    }
}

/// What it takes to make nodes.
pub(super) struct Builder<'a> {
    pub(super) table: &'a Table,
    pub(super) tuning: Tuning,
    pub(super) weights: &'a [f64],
}

impl Builder<'_> {
    fn capacity(&self) -> usize {
        (self.tuning.page * self.tuning.pages) as usize
    }

    pub(super) fn fit(&self, rows: &[Slot], headroom: bool) -> (Scale, Bounds) {
        let (mut bounds, mut scale) = (Bounds::empty(self.table.width()), Scale::default());
        specialize!(self.tuning.level, self.table.width(), |_, W| {
            for &slot in rows {
                bounds.include(self.table.key_of_width::<W>(slot));
            }
        });
        let mut sample = Vec::new();
        for column in 0..self.table.width() {
            sample.clear();
            sample.extend(sampled(rows).map(|&slot| self.table.key(slot)[column]));
            scale.fit_column(&mut sample, (bounds.low[column], bounds.high[column]), headroom);
        }
        (scale, bounds)
    }

    /// A block of these rows, which must fit in one, with the longest-lived last.
    pub(super) fn block(&self, rows: &[Slot], headroom: bool) -> Node {
        let (scale, bounds) = self.fit(rows, headroom);
        let mut rows: Vec<(Tick, Slot)> =
            rows.iter().map(|&slot| (self.table.until(slot), slot)).collect();
        rows.sort_unstable_by_key(|&(until, _)| until);
        let mut block = Block::new(self.table.width());
        specialize!(self.tuning.level, self.table.width(), |simd, W| {
            for &(_, slot) in &rows {
                let key = self.table.key_of_width::<W>(slot);
                block.put(
                    simd,
                    slot,
                    &scale.narrow::<_, W>(simd, key)[..key.len()],
                    self.tuning.page as usize,
                );
            }
        });
        Node { scale, content: Content::Rows(block), bounds }
    }

    /// Makes a block anew from `rows`, or two if one would soon be full again.
    pub(super) fn rebuild(&self, node: &mut Node, mut rows: Vec<Slot>, headroom: bool) -> Growth {
        if rows.len() <= self.capacity() * 3 / 4 {
            *node = self.block(&rows, headroom);
            return Growth::Refitted;
        }
        let middle = rows.len() / 2;
        let (lower, upper) = self.cut(&mut rows, middle);
        *node = self.block(lower, headroom);
        Growth::Split(Box::new(self.block(upper, headroom)))
    }

    /// Makes `node` the parent of `nodes`, or of half of them if there are too many.
    pub(super) fn adopt(&self, node: &mut Node, mut nodes: Vec<Node>) -> Growth {
        if nodes.len() <= self.tuning.fanout as usize {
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

    /// A tree of full blocks, cut as a k-d tree would be.
    pub(super) fn pack(&self, rows: &mut [Slot], threads: Threads) -> Node {
        if rows.len() <= self.capacity() {
            return self.block(rows, false);
        }
        let mut child_size = self.capacity();
        while child_size * (self.tuning.fanout as usize) < rows.len() {
            child_size *= self.tuning.fanout as usize;
        }
        Node::over(self.pack_children(rows, child_size, threads))
    }

    fn pack_children(&self, rows: &mut [Slot], child_size: usize, threads: Threads) -> Vec<Node> {
        if rows.len() <= child_size {
            return vec![self.pack(rows, threads)];
        }
        let (lower, upper) = self.cut(rows, rows.len().div_ceil(child_size) / 2 * child_size);
        threads
            .map(vec![lower, upper], |half| self.pack_children(half, child_size, threads))
            .into_iter()
            .flatten()
            .collect()
    }

    fn cut<'a>(&self, rows: &'a mut [Slot], at: usize) -> (&'a mut [Slot], &'a mut [Slot]) {
        let value = |slot: Slot, column: usize| self.table.key(slot)[column];
        let column = self.widest(|column| sampled(rows).map(move |&slot| value(slot, column)));
        let mut pairs: Vec<(f64, Slot)> =
            rows.iter().map(|&slot| (value(slot, column), slot)).collect();
        pairs.select_nth_unstable_by(at, |a, b| a.0.total_cmp(&b.0));
        rows.iter_mut().zip(pairs).for_each(|(row, (_, slot))| *row = slot);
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
