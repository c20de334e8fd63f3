//! Cuts a query into sub-queries.

use crate::cost::{Group, Model};
use crate::search::{alone, anneal, exhaust, greedy};
use crate::{Error, Plan, Problem, SubQuery, Trace, non_negative};

/// How sub-queries are chosen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Strategy {
    /// The baseline: each item alone, from its most precise aggregator.
    PerItem,
    /// Greedily picks the sub-query with the least cost per item. The cost is the cube root of the
    /// sumdiff: the mean absolute change per tick in the sub-query's sum.
    MinCost,
    /// Greedily picks the sub-query whose items' changes cancel each other most.
    MaxGain,
    /// Simulated annealing for 4,000 moves, starting from the best of the `PerItem`, `MinCost` and
    /// `MaxGain` plans.
    #[default]
    Annealing,
    /// The best of all plans under the cost model. The search refuses more than 16 items, and gives
    /// up after two million plans.
    Exhaustive,
}

/// Makes plans. The same problem, trace and settings give the same plan.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Planner {
    strategy: Strategy,
    exponent: f64,
    processing_weight: f64,
}

impl Default for Planner {
    fn default() -> Self {
        Self::new()
    }
}

impl Planner {
    /// Annealing, with an exponent of 2/3 and no weight on processing.
    pub fn new() -> Self {
        Self { strategy: Strategy::Annealing, exponent: 2.0 / 3.0, processing_weight: 0.0 }
    }

    /// Sets the strategy.
    pub fn strategy(self, strategy: Strategy) -> Self {
        Self { strategy, ..self }
    }

    /// Sets how sub-queries share the bound: in proportion to their sumdiff (the mean absolute
    /// change per tick in their sum) raised to this power, from 0 to 1. The literature uses 1/3;
    /// 2/3 suits random walks.
    pub fn exponent(self, exponent: f64) -> Self {
        Self { exponent, ..self }
    }

    /// Sets what one addition costs, in messages. It affects the choice of sub-queries only with
    /// the annealing and exhaustive strategies.
    pub fn processing_weight(self, weight: f64) -> Self {
        Self { processing_weight: weight, ..self }
    }

    /// A plan that keeps the bound. Each new sub-query that is tried costs a pass over the trace.
    ///
    /// # Errors
    /// No plan can keep the bound, an item is not served, the trace has a different number of
    /// items, a setting is negative or not finite, or there are too many plans for an exhaustive
    /// search.
    pub fn plan(&self, problem: &Problem, trace: &Trace) -> Result<Plan, Error> {
        let model = &mut self.model(problem, trace)?;
        let tightest = problem.tightest_bound()?;
        if !problem.allows(tightest) {
            return Err(Error::Infeasible { bound: problem.bound, tightest });
        }
        let groups = match self.strategy {
            Strategy::PerItem => alone(problem, 0..problem.items.len()),
            Strategy::MinCost | Strategy::MaxGain => greedy(model, self.strategy),
            Strategy::Annealing => anneal(model),
            Strategy::Exhaustive => exhaust(model)?,
        };
        let thresholds = model.thresholds(&groups).expect("every strategy keeps to feasible plans");
        let sub_query = |(group, &threshold): (&Group, &f64)| SubQuery {
            aggregator: problem.aggregators[group.aggregator].clone(),
            items: group.items.clone(),
            weights: group.items.iter().map(|&item| problem.weights[item]).collect(),
            precisions: group
                .items
                .iter()
                .map(|&item| problem.precisions[item][&group.aggregator])
                .collect(),
            threshold,
        };
        let sub_queries = groups.iter().zip(&thresholds).map(sub_query).collect();
        Ok(Plan { number: 0, sub_queries, estimate: model.estimate(&groups, &thresholds), groups })
    }

    pub(crate) fn model<'a>(
        &self,
        problem: &'a Problem,
        trace: &'a Trace,
    ) -> Result<Model<'a>, Error> {
        if trace.changes.len() != problem.items.len() {
            return Err(Error::Width { expected: problem.items.len(), found: trace.changes.len() });
        }
        let exponent = non_negative(self.exponent, || "the exponent".into())?.min(1.0);
        let processing_weight =
            non_negative(self.processing_weight, || "the processing weight".into())?;
        Ok(Model { problem, trace, exponent, processing_weight, known: Default::default() })
    }
}
