//! Simulates the sources, the aggregators, their filters and the client in one process.

use crate::{Client, Error, Filter, Plan, SubQuery, check_values};

/// Runs a plan on true values. Each aggregator's copy of an item lags as far as its precision
/// allows.
#[derive(Clone, Debug)]
pub struct Simulation {
    parts: Vec<(SubQuery, Filter, Vec<f64>)>,
    client: Client,
    /// The current plan's number. Plans are renumbered, because the client ignores a plan whose
    /// number is not higher than the last.
    number: u64,
}

impl Simulation {
    /// A run in which nothing has been sent yet.
    pub fn new(plan: &Plan) -> Self {
        let plan = plan.clone().numbered(0);
        Self { parts: parts(&plan), client: Client::new(&plan), number: 0 }
    }

    /// Switches to another plan, whatever its number. The next tick sends all of that plan's
    /// partial sums.
    pub fn switch(&mut self, plan: &Plan) {
        self.number += 1;
        let plan = plan.clone().numbered(self.number);
        self.client.switch(&plan);
        self.parts = parts(&plan);
    }

    /// Takes the true values of all the items, and returns how many messages the client got.
    ///
    /// # Errors
    /// There are too few or too many values, or a value or a partial sum is not finite. If a
    /// partial sum is not finite, the tick has been applied in part.
    pub fn observe(&mut self, values: &[f64]) -> Result<usize, Error> {
        check_values(values, self.parts.iter().map(|(part, ..)| part.items.len()).sum())?;
        let mut messages = 0;
        for (part, filter, copies) in &mut self.parts {
            for ((copy, &item), precision) in
                copies.iter_mut().zip(&part.items).zip(&part.precisions)
            {
                if (values[item] - *copy).abs() > *precision {
                    *copy = values[item];
                }
            }
            if let Some(update) = filter.observe(copies)? {
                self.client.receive(update)?;
                messages += 1;
            }
        }
        Ok(messages)
    }

    /// The sum that the client shows, or `None` before the first tick.
    pub fn value(&self) -> Option<f64> {
        self.client.value()
    }
}

fn parts(plan: &Plan) -> Vec<(SubQuery, Filter, Vec<f64>)> {
    let parts = plan.sub_queries.iter().zip(plan.filters());
    parts
        .map(|(part, filter)| (part.clone(), filter, vec![f64::INFINITY; part.items.len()]))
        .collect()
}
