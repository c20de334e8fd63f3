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

/// The part of the sum that one aggregator computes. An aggregator may have several.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SubQuery {
    /// The aggregator's name.
    pub aggregator: String,
    /// The positions of the sub-query's items in the query, in ascending order.
    pub items: Vec<usize>,
    /// The weight of each of `items`.
    pub weights: Vec<f64>,
    /// The aggregator's precision for each of `items`.
    pub precisions: Vec<f64>,
    /// The partial sum is pushed when it has moved by more than this since the last push.
    pub threshold: f64,
}

impl Plan {
    /// The plan's sub-queries.
    pub fn sub_queries(&self) -> &[SubQuery] {
        &self.sub_queries
    }

    /// The plan's number, which its updates carry. A plan from a `Planner` has number 0, and each
    /// replan adds one.
    pub fn number(&self) -> u64 {
        self.number
    }

    /// The same plan with another number, for when you replan by yourself.
    #[must_use]
    pub fn numbered(self, number: u64) -> Self {
        Self { number, ..self }
    }

    /// The number of messages per tick that the cost model expects.
    pub fn expected_messages(&self) -> f64 {
        self.estimate.messages
    }

    /// The expected messages per tick, plus the expected additions times the processing weight.
    /// This is what the planner minimises.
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
