//! Replans when the items' volatility shifts.

use crate::{Error, Plan, Planner, Problem, Trace, check_values};

/// Compares the number of messages that a plan sends with the number expected, and replans when
/// that pays.
///
/// Switching plans costs one message per sub-query, since all the partial sums are sent again. If a
/// period's messages differ from the estimate by more than that cost, the replanner makes a new
/// plan from the period's values. It adopts the new plan if that would have saved more over the
/// period than switching costs.
#[derive(Clone, Debug)]
pub struct Replanner {
    planner: Planner,
    problem: Problem,
    plan: Plan,
    period: usize,
    recent: Vec<Vec<f64>>,
    messages: usize,
}

impl Replanner {
    /// Makes the first plan from `trace`, and reviews the plan every `period` ticks. The replanner
    /// holds one period's values, and each plan costs what [`Planner::plan`] does.
    ///
    /// # Errors
    /// As [`Planner::plan`], or the period is under two ticks.
    pub fn new(
        planner: Planner,
        problem: Problem,
        trace: &Trace,
        period: usize,
    ) -> Result<Self, Error> {
        let plan = planner.plan(&problem, trace)?;
        if period < 2 {
            Err(Error::TooShort)
        } else {
            Ok(Self { planner, problem, plan, period, recent: Vec::new(), messages: 0 })
        }
    }

    /// The plan in force.
    pub fn current_plan(&self) -> &Plan {
        &self.plan
    }

    /// Takes one tick's values, and the number of messages that the tick caused. Returns the new
    /// plan if the replanner has adopted one. The values serve only as statistics, so they may come
    /// late.
    ///
    /// # Errors
    /// There are too few or too many values, or they or their changes are not finite.
    pub fn observe(&mut self, values: &[f64], messages: usize) -> Result<Option<&Plan>, Error> {
        check_values(values, self.problem.items.len())?;
        self.recent
            .last()
            .map_or(Ok(()), |last| Trace::new(&self.problem, [&last[..], values]).map(drop))?;
        self.recent.push(values.to_vec());
        self.messages = self.messages.saturating_add(messages);
        if self.recent.len() < self.period {
            return Ok(None);
        }
        let (recent, observed, ticks) = (
            std::mem::take(&mut self.recent),
            std::mem::take(&mut self.messages),
            self.period as f64,
        );
        if (observed as f64 - self.plan.estimate.messages * ticks).abs()
            <= self.plan.sub_queries.len() as f64
        {
            return Ok(None);
        }
        let trace = Trace::new(&self.problem, recent)?;
        let thresholds: Vec<f64> =
            self.plan.sub_queries.iter().map(|part| part.threshold).collect();
        self.plan.estimate =
            self.planner.model(&self.problem, &trace)?.estimate(&self.plan.groups, &thresholds);
        let new = self.planner.plan(&self.problem, &trace)?.numbered(self.plan.number + 1);
        if (self.plan.estimate.cost - new.estimate.cost) * ticks <= new.sub_queries.len() as f64 {
            return Ok(None);
        }
        self.plan = new;
        Ok(Some(&self.plan))
    }
}
