//! Continuous reverse skylines: "for whom is my offer among the best?"
//!
//! A row is on the reverse skyline of a query point when no other live row is as near to it as
//! the point is in every column, and nearer in one. [`Sdrs`] is the algorithm of "Reverse skyline
//! computation over sliding windows" by Xin and others (2015), with its n-of-N queries [`last_n`]
//! and [`between`]. [`Dcrs`] is a baseline.
//!
//! Both take count windows, time windows and no window, and up to 16 columns.
//!
//! ```
//! use sdrs::{Relation, Sdrs, SkylineOf, Window};
//!
//! let my_car = Relation::reverse([9_000.0, 60_000.0]); // price, km
//! let mut buyers = SkylineOf::new(Sdrs::<2>::new(), my_car, Window::Count(1000))?;
//! buyers.push(&[9_200.0, 62_000.0], "Ada")?;
//! buyers.push(&[12_000.0, 90_000.0], "Bo")?;
//! assert_eq!(buyers.members(), [&"Ada"]);
//! assert_eq!(sdrs::last_n(buyers.skyline(), 1)?, [2]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Departures from the paper
//!
//! The query point is the origin, streams are listed oldest first, and N is the window. Each case
//! is a test.
//!
//! | As printed | Fails on | Here |
//! |---|---|---|
//! | Only full dominance discards a point | N copies of a point are all kept | a younger copy does too |
//! | A point is a candidate if its predecessor is still stored | N=2: 3, 2 | the predecessor is found first, and stays even if the arrival fully dominates it |
//! | Candidates are promoted when a stored point expires | N=2: 3, 2, 0 | by their predecessor's label |
//! | A node is pruned unless its lower corner semi-dominates | N=3: (0,1), (1,0), (1,1) | unless its box meets the closed region |
//! | A node whose upper corner semi-dominates gives its label | N=3: 1, 0, 1, 0 | only points give labels |
//! | Each tree's search overwrites the label | N=3: 2, 3, 2, 0 | the greatest is taken |
//! | Algorithm 3 removes a point from those to demote | N=2: 2, 3 | it adds it |
//! | n-of-N queries all the points | N=n=2: 2, 3 | only those with no younger semi-dominator |
//! | Differences are multiplied | 1e-200 twice | comparisons are exact |
//!
//! The paper copies a point on an axis into every orthant that it touches, up to 2^d of them.
//! Here each pattern of signs (−, 0, +) has its own trees, made on demand, so a point is stored
//! once. It goes into them only when it has outlasted a short list of the youngest, as few do.
//! [`Sdrs::as_published`] turns that list off.

mod dcrs;
mod labels;
mod orthants;
mod signs;
mod state;
mod sub_windows;

pub use dcrs::Dcrs;
#[doc(no_inline)]
pub use skyline_core::*;
pub use sub_windows::{SubWindowError, between, last_n};

use algorithm::{Algorithm, State, Support, Task};

/// The SDRS algorithm, for up to `D` columns. `D` is from 2 to 16.
///
/// It holds only the rows that no younger row fully dominates, and their predecessors. An arrival
/// costs a scan of its orthant's 64 youngest points, and up to three searches of the R-trees that
/// hold the rest. If any rows lie on the query's axes, it also scans the sign patterns in use, and
/// does the same in each that could matter.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Sdrs<const D: usize> {
    history: History,
    index: orthants::Index,
}

/// Which queries about part of the window an [`Sdrs`] is ready for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum History {
    /// None, which saves the upkeep of the label index.
    None,
    /// [`last_n`].
    #[default]
    LastN,
    /// [`last_n`] and [`between`]. It keeps a record of every live row. Most other checkpoints
    /// lack the rows that were discarded, so after restoring such a checkpoint, `between` covers
    /// only later rows.
    Full,
}

impl<const D: usize> Sdrs<D> {
    /// Ready for [`last_n`], but not for [`between`].
    pub fn new() -> Self {
        Self { history: History::default(), index: orthants::Index::OURS }
    }

    /// Sets which queries about part of the window can be asked.
    pub fn history(self, history: History) -> Self {
        Self { history, ..self }
    }

    /// Sets how many of each orthant's youngest points wait in a list, outside its R-trees. The
    /// default is 64. The list is ours, and with few columns it does most of the work.
    pub fn recent(mut self, points: usize) -> Self {
        self.index.most_recent = points;
        self
    }

    /// With `true`, runs the paper's form, which is slower: no list, a heap to find a predecessor
    /// (Algorithm 2), and whole nodes that are discarded untested (Algorithm 3). It undoes
    /// [`recent`](Self::recent).
    pub fn as_published(self, is_as_published: bool) -> Self {
        let index =
            if is_as_published { orthants::Index::PUBLISHED } else { orthants::Index::OURS };
        Self { index, ..self }
    }
}

impl<const D: usize> Default for Sdrs<D> {
    fn default() -> Self {
        Self::new()
    }
}

impl<const D: usize> Algorithm for Sdrs<D> {
    fn name(&self) -> &'static str {
        "sdrs"
    }

    fn support(&self) -> Support {
        Support::reverse(D.min(signs::WIDEST))
    }

    fn start(&self, task: &Task) -> Box<dyn State> {
        let orthants =
            Box::new(orthants::Points::<D>::new(&task.relation, self.index, &task.meter));
        Box::new(state::SdrsState::new(orthants, self.history))
    }
}

#[cfg(test)]
mod tests {
    use skyline_testkit::Suite;

    use super::*;

    #[test]
    fn conforms_and_keeps_its_invariants_with_lists_of_any_length() {
        let queries = Suite::new()
            .reverse()
            .sub_windows(|skyline, n1, n2| Some(between(skyline, n1, n2).unwrap()));
        let ours = Sdrs::<4>::new().history(History::None);
        let forms = [ours.recent(0), ours.recent(1), ours.as_published(true), ours.recent(3), ours];
        for (seed, sdrs) in (0..).zip(forms) {
            Suite::new().reverse().windows_per_group().seed(seed).check(sdrs).unwrap();
            queries.clone().cases(150).seed(seed).check(sdrs.history(History::Full)).unwrap();
        }
    }
}
