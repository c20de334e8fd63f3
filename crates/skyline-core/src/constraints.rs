//! Deb's rule for constraints, around any algorithm.
//!
//! The rows that have one violation make a *level*, with a skyline of its own. The skyline of all the
//! rows is that of the least level.

mod keyed;
mod levels;

use std::sync::Arc;

use crate::Relation;
use crate::algorithm::{Algorithm, Removable, Starter, State, Support, Task};
use keyed::KeyedLevels;
use levels::{LevelMaker, Levels};

/// How far a row breaks its constraints: the sum of their positive values. A row is *feasible* if that is 0.
pub fn violation(constraints: &[f64]) -> f64 {
    constraints.iter().fold(0.0, |sum, &value| if value > 0.0 { sum + value } else { sum })
}

/// Runs an algorithm under Deb's rule: the row with less [`violation`] beats the other, and rows with the
/// same violation compare as usual. So the skyline is that of the feasible rows or, while none is live, that
/// of the least violating rows.
///
/// The constraints are the relation's last columns, as [`Min`](crate::Column::Min). Batches go row by row.
///
/// ```
/// use skyline_core::{Column::Min, ConstraintsFirst, Naive, Skyline, Window};
///
/// // A design's cost and weight, and by how much its stress is over the limit.
/// let mut designs = Skyline::new(ConstraintsFirst::new(Naive::new(), 1), [Min, Min, Min], Window::Count(2))?;
/// designs.push(&[9.0, 9.0, -3.0])?;
/// designs.push(&[1.0, 1.0, 0.5])?;
/// assert_eq!(designs.members(), [1]);
/// designs.push(&[0.0, 0.0, 2.0])?;
/// assert_eq!(designs.members(), [2]);
/// # Ok::<(), skyline_core::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct ConstraintsFirst {
    algorithm: Arc<dyn Algorithm>,
    constraints: usize,
}

impl ConstraintsFirst {
    /// The algorithm, for relations that end in this number of constraints.
    pub fn new(algorithm: impl Algorithm, constraints: usize) -> Self {
        Self { algorithm: Arc::new(algorithm), constraints }
    }

    /// The relation among rows of one level.
    fn objectives(&self, relation: &Relation) -> Relation {
        relation.columns()[..relation.width() - self.constraints].into()
    }

    fn maker(&self, task: &Task) -> Arc<LevelMaker> {
        let task = Task { relation: self.objectives(&task.relation), ..task.clone() };
        Arc::new(LevelMaker::new(self.algorithm.clone(), task, self.constraints))
    }
}

impl Algorithm for ConstraintsFirst {
    fn name(&self) -> &'static str {
        self.algorithm.name()
    }

    fn support(&self) -> Support {
        self.algorithm.support().before_constraints(self.constraints)
    }

    fn start(&self, task: &Task) -> Box<dyn State> {
        Box::new(Levels::new(self.maker(task)))
    }

    fn start_removable(&self, relation: &Relation) -> Option<Box<dyn Removable>> {
        let objectives = self.objectives(relation);
        self.algorithm.start_removable(&objectives)?;
        Some(Box::new(KeyedLevels::new(self.algorithm.clone(), objectives)))
    }

    fn starter(&self, task: &Task) -> Option<Starter> {
        let maker = self.maker(task);
        Some(Box::new(move || Box::new(Levels::new(maker.clone()))))
    }
}

/// A violation's bits, which are in the violations' order, since none is negative.
type LevelKey = u64;

/// A key's objectives, of which there are `width`, and its level.
fn split(key: &[f64], width: usize) -> (&[f64], LevelKey) {
    (&key[..width], violation(&key[width..]).to_bits())
}
