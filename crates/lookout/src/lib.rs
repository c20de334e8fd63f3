//! [`LookOut`], from "Efficient continuous skyline computation" by Morse, Patel and Grosky (2007),
//! as Tzanakas, Tiakas and Manolopoulos describe it in "Skyline algorithms on streams of
//! multidimensional data" (2016).
//!
//! LookOut supports every window, including rows that each bring their own expiry, and rows that
//! are replaced or removed by key.
//!
//! ```
//! use lookout::{Column::Min, LookOut, Row, SkylineOf, Window};
//!
//! let mut best = SkylineOf::new(LookOut::<2>::new(), [Min, Min], Window::PerRow)?;
//! best.push(Row::new(&[90.0, 3.0]).at(0).until(100), "standard fare")?;
//! best.push(Row::new(&[49.0, 3.0]).at(10).until(20), "flash sale")?;
//! best.advance(20)?;
//! assert_eq!(best.members(), [&"standard fare"]);
//! # Ok::<(), lookout::Error>(())
//! ```
//!
//! # Departures from the paper
//!
//! Streams are listed oldest first, and N is the window's length. Each case is a test.
//!
//! | As printed | Fails on | Here |
//! |---|---|---|
//! | MINI rejects a node whose upper corner the expired row dominates | N=2: 0, 1 | it rejects a node whose upper corner is *not* dominated |
//! | MINI descends into dominated nodes | N=3: (0,0), (0,1), (1,0) | also into those that are only partly dominated |
//! | An arrival's victims are not mentioned | N=2: 1, 0 | they leave the skyline, and stay in the tree |
//! | Nodes are taken by their distance from the origin | (1e16,1), (1e16,0) | by their sum, then column by column |
//!
//! The original paper prefers a quadtree. This implementation uses an R*-tree, as the 2016
//! comparison does.

mod removal;
mod search;
mod trees;

use std::cmp::Ordering;
use std::collections::BinaryHeap;

use skyline_core::algorithm::{Algorithm, Entry, Journal, Removable, State, Support, Task};
#[doc(no_inline)]
pub use skyline_core::*;
use skyline_rtree::{Point, Tree};

use removal::LabelledRows;
use trees::Trees;

/// The LookOut algorithm, for up to `D` columns. `D` is at least 2.
///
/// LookOut holds every live row. An arrival costs an insert and one search of the live rows. A
/// member's expiry costs a skyline search of the rows that it dominated, and one more search for
/// each row found.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct LookOut<const D: usize>;

impl<const D: usize> LookOut<D> {
    /// The algorithm, which has no settings.
    pub fn new() -> Self {
        Self
    }
}

impl<const D: usize> Algorithm for LookOut<D> {
    fn name(&self) -> &'static str {
        "lookout"
    }

    fn support(&self) -> Support {
        Support::pareto(D).with_per_row_expiry()
    }

    fn start(&self, task: &Task) -> Box<dyn State> {
        Box::new(LookOutState::<D> {
            width: task.relation.width(),
            trees: Trees { live: Tree::metered(&task.meter), skyline: Tree::metered(&task.meter) },
            expiries: BinaryHeap::new(),
        })
    }

    fn start_removable(&self, relation: &Relation) -> Option<Box<dyn Removable>> {
        Some(Box::new(LabelledRows::<D>::new(relation.width())))
    }
}

#[derive(Debug)]
struct LookOutState<const D: usize> {
    width: usize,
    trees: Trees<D>,
    expiries: BinaryHeap<Soonest<D>>,
}

impl<const D: usize> State for LookOutState<D> {
    fn insert(&mut self, _now: Tick, row: Entry<'_>, journal: &mut Journal) {
        let point = Point::new(row);
        if self.trees.insert(point, |beaten| journal.leave(beaten)) {
            journal.enter(point.id);
        }
        self.expiries.push(Soonest(point));
    }

    fn next_event(&self) -> Tick {
        self.expiries.peek().map_or(NEVER, |soonest| soonest.0.expiry)
    }

    fn advance(&mut self, now: Tick, journal: &mut Journal) {
        // Remove every expired row before mending. Otherwise a row that expires now could still
        // block another row's promotion.
        let mut lost = Vec::new();
        while self.next_event() <= now
            && let Some(Soonest(point)) = self.expiries.pop()
        {
            if self.trees.remove(&point) {
                journal.leave(point.id);
                lost.push(point);
            }
        }
        for member in lost {
            self.trees.mend(&member, |promoted| journal.enter(promoted));
        }
    }

    fn members(&self, visit: &mut dyn FnMut(RowId)) {
        self.trees.skyline.for_each(|point| visit(point.id));
    }

    fn retained(&self, visit: &mut dyn FnMut(Entry<'_>)) {
        self.trees.live.for_each(|point| visit(point.entry(self.width)));
    }

    fn retained_len(&self) -> usize {
        self.trees.live.len()
    }
}

/// Orders the expiry heap: the row that expires first is the greatest.
#[derive(Debug)]
struct Soonest<const D: usize>(Point<D>);

impl<const D: usize> Ord for Soonest<D> {
    fn cmp(&self, other: &Self) -> Ordering {
        (other.0.expiry, other.0.id).cmp(&(self.0.expiry, self.0.id))
    }
}

impl<const D: usize> PartialOrd for Soonest<D> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<const D: usize> PartialEq for Soonest<D> {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl<const D: usize> Eq for Soonest<D> {}
