//! [`Stars`], the streaming arrangement skyline of Sarkas, Das, Koudas and Tung ("Categorical
//! skylines for streaming data", 2008), with the auxiliary query and the minmax mapping of the
//! follow-up report on it.
//!
//! STARS supports count windows, time windows and no window. At least one column must hold
//! categories. Columns of numbers may stand beside them, but only categories are indexed.
//!
//! ```
//! use stars::{Column::Order, PartialOrder, SkylineOf, Stars, Window};
//!
//! let seat = PartialOrder::from_chains([["window", "middle"], ["aisle", "middle"]])?;
//! let mut best = SkylineOf::new(Stars::new(), [Order(seat.clone())], Window::Count(100))?;
//! for name in ["middle", "aisle", "window"] {
//!     best.push(&[seat.rank(name)?], name)?;
//! }
//! assert_eq!(best.members(), [&"aisle", &"window"]);
//! # Ok::<(), stars::Error>(())
//! ```
//!
//! # Departures from the report
//!
//! Streams are listed oldest first, and N is the window's length. Each case is a test.
//!
//! | As printed | Fails on | Here |
//! |---|---|---|
//! | Mending tests the retrieved tuples against the skyline as it was | N=3: 0, 1, 2 | oldest first, each inserted before the next is tested |
//! | The outgoing tuple "is in" the skyline | N=1: 0, 0 | tuples are matched by arrival number |
//! | The auxiliary query takes the parallel lines above | N=2: (0,0,0), (0,0,1) | also the identical line |
//! | One line stands for its class | N=3: (0,1), (1,0), (0,2), with minmax | every tuple of the class is tested |
//! | A cell can dominate another if its groups are better | N=2: (0,0), (0,1) | better or equal |
//!
//! The report does not say how the grid groups a column's values. Here the values, in level order,
//! are cut into runs that are shorter near the top. The grid and the arrangement also each have a
//! memory budget, which the report lacks.

mod arrangement;
mod framework;
mod grid;
mod mapping;
mod members;
mod tuples;

pub use mapping::Mapping;
#[doc(no_inline)]
pub use skyline_core::*;

use algorithm::{Algorithm, State, Support, Task};

/// The STARS algorithm and its settings.
///
/// STARS keeps the skybuffer, which is the rows that no younger row dominates, in a grid. It keeps
/// the skyline as an arrangement of lines. With `s` distinct lines, the arrangement takes O(s²)
/// memory, and O(s) time to walk or update. A query tests every member on each line that it
/// crosses, so many equal members slow each arrival. A member's expiry costs one query for each row
/// that it dominated.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Stars {
    mapping: Mapping,
    granularity: usize,
    cell_budget: usize,
    edge_budget: usize,
    stopwatch: Option<fn() -> u64>,
}

impl Stars {
    /// The default settings.
    pub fn new() -> Self {
        Self {
            mapping: Mapping::Auto,
            granularity: 10,
            cell_budget: 1 << 16,
            edge_budget: 8_000_000,
            stopwatch: None,
        }
    }

    /// Sets how tuples become lines. The default is [`Mapping::Auto`].
    pub fn mapping(self, mapping: Mapping) -> Self {
        Self { mapping, ..self }
    }

    /// Sets how many groups of values the grid has along each column of categories. The default is
    /// 10, and the number is clamped to between 1 and 256.
    pub fn granularity(self, groups: usize) -> Self {
        Self { granularity: groups.clamp(1, 256), ..self }
    }

    /// Sets the maximum number of cells in the grid, at 24 bytes each. Columns get fewer groups of
    /// values until the grid fits. The default is 65,536 and the limit is 2^24. In a grouped query,
    /// each group of rows gets at most 64 cells.
    pub fn cell_budget(self, cells: usize) -> Self {
        Self { cell_budget: cells.clamp(1, 1 << 24), ..self }
    }

    /// Sets the maximum number of edges in the arrangement, at about 50 bytes each. A member whose
    /// line might not fit is kept in a list that every query scans, so answers stay exact; the
    /// counter `over_budget` counts such members. With 0, the skyline is always scanned.
    ///
    /// The default is 8 million and the limit is 2^30. In a grouped query, each group of rows gets
    /// at most 16,384 edges.
    pub fn edge_budget(self, edges: usize) -> Self {
        Self { edge_budget: edges.min(1 << 30), ..self }
    }

    /// Times the four operations with a clock of yours, which must not run backwards. The totals
    /// appear among the counters as `update_time`, `mending_time`, `skyline_retrieval_time` and
    /// `skybuffer_retrieval_time`.
    #[doc(hidden)]
    pub fn stopwatch(self, now: fn() -> u64) -> Self {
        Self { stopwatch: Some(now), ..self }
    }
}

impl Default for Stars {
    fn default() -> Self {
        Self::new()
    }
}

impl Algorithm for Stars {
    fn name(&self) -> &'static str {
        "stars"
    }

    fn support(&self) -> Support {
        let needed =
            if let Mapping::Pair(a, b) = self.mapping { a.max(b).saturating_add(1) } else { 1 };
        Support::pareto(usize::MAX).with_partial_orders().needing_categories(needed)
    }

    fn start(&self, task: &Task) -> Box<dyn State> {
        // A query may have very many groups, so each gets small budgets, which keep its memory in
        // proportion to its rows.
        let small = Self {
            cell_budget: self.cell_budget.min(64),
            edge_budget: self.edge_budget.min(1 << 14),
            ..*self
        };
        Box::new(framework::Framework::new(if task.grouped { small } else { *self }, task))
    }
}
