//! What a planner decides.

use crate::Filter;
use crate::cost::{Estimate, Group};

/// Sub-queries that together cover the query and keep its bound.
#[derive(Clone, Debug)]
pub struct Plan {
    pub(crate) number: u64,
    pub(crate) sub_queries: Vec<SubQuery>,
    pub(crate) groups: Vec<Group>,
    pub(crate) estimate: Estimate,
}

/// One aggregator's part.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SubQuery {
    /// The aggregator's name.
    pub aggregator: String,
    /// The positions of its items in the query, in order.
    pub items: Vec<usize>,
    /// Their weights.
    pub weights: Vec<f64>,
    /// The aggregator's precision for each.
    pub precisions: Vec<f64>,
    /// Its partial sum is pushed when it has moved by more than this.
    pub threshold: f64,
}

impl Plan {
    /// Its sub-queries.
    pub fn sub_queries(&self) -> &[SubQuery] {
        &self.sub_queries
    }

    /// Its number, which its updates carry. A planner's plan is 0, and each replan is one more.
    pub fn number(&self) -> u64 {
        self.number
    }

    /// The same plan with another number, for when you replan by yourself.
    #[must_use]
    pub fn numbered(self, number: u64) -> Self {
        Self { number, ..self }
    }

    /// The messages a tick that the cost model expects.
    pub fn expected_messages(&self) -> f64 {
        self.estimate.messages
    }

    /// Those, plus the processing at its weight. It is what the planner makes small.
    pub fn expected_cost(&self) -> f64 {
        self.estimate.cost
    }

    /// A fresh filter for each sub-query, in order.
    pub fn filters(&self) -> Vec<Filter> {
        let filter = |(index, part): (usize, &SubQuery)| {
            Filter::of(self.number, index, part.weights.clone(), part.threshold)
        };
        self.sub_queries.iter().enumerate().map(filter).collect()
    }
}
