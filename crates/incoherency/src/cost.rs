//! The cost model. It rests on the *sumdiff* of a sub-query: the mean absolute change per tick in
//! its weighted sum.

use std::collections::HashMap;
use std::f64::consts::FRAC_PI_2;

use crate::{Error, Problem, check_values, finite};

/// Past values of a query's items, from which their volatility and correlation are learnt.
#[derive(Clone, Debug)]
pub struct Trace {
    /// For each item, its change at each tick.
    pub(crate) changes: Vec<Vec<f64>>,
}

impl Trace {
    /// Builds a trace from the values of all the items at each tick.
    ///
    /// # Errors
    /// There are fewer than two ticks, or a tick has the wrong number of values, or a value or its
    /// change is not finite.
    pub fn new(
        problem: &Problem,
        ticks: impl IntoIterator<Item: AsRef<[f64]>>,
    ) -> Result<Self, Error> {
        let (mut changes, mut before) = (vec![Vec::new(); problem.items.len()], Vec::new());
        for values in ticks {
            check_values(values.as_ref(), changes.len())?;
            for ((changes, old), new) in changes.iter_mut().zip(&before).zip(values.as_ref()) {
                changes.push(finite(new - old, || "the change of a value".into())?);
            }
            before = values.as_ref().to_vec();
        }
        if changes[0].is_empty() { Err(Error::TooShort) } else { Ok(Self { changes }) }
    }
}

/// A candidate sub-query: an aggregator, and the items that it adds up, in ascending order.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Group {
    pub(crate) aggregator: usize,
    pub(crate) items: Vec<usize>,
}

pub(crate) struct Model<'a> {
    pub(crate) problem: &'a Problem,
    pub(crate) trace: &'a Trace,
    pub(crate) exponent: f64,
    pub(crate) processing_weight: f64,
    pub(crate) known: HashMap<Vec<usize>, f64>,
}

/// The expected messages and the expected cost, both per tick.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Estimate {
    pub(crate) messages: f64,
    pub(crate) cost: f64,
}

impl Model<'_> {
    /// The mean absolute change per tick in the weighted sum of `items`. It is measured on the
    /// trace of the sum itself, so it accounts for correlation between the items.
    pub(crate) fn sumdiff(&mut self, items: &[usize]) -> f64 {
        if let Some(&known) = self.known.get(items) {
            return known;
        }
        let mut sums = vec![0.0; self.trace.changes[0].len()];
        for &item in items {
            sums.iter_mut()
                .zip(&self.trace.changes[item])
                .for_each(|(sum, change)| *sum += self.problem.weights[item] * change);
        }
        // A sum that overflows, even to NaN, counts as very volatile.
        let mean = (sums.iter().map(|sum| sum.abs()).sum::<f64>() / sums.len() as f64).min(1e100);
        *self.known.entry(items.to_vec()).or_insert(mean)
    }

    /// The error that the aggregators' own precisions add to the sum under this plan. The terms are
    /// added in item order, as in `Problem::tightest_bound`, so that the most precise plan rounds
    /// to exactly that bound.
    pub(crate) fn floor(&self, groups: &[Group]) -> f64 {
        let mut floors = vec![0.0; self.problem.items.len()];
        for group in groups {
            group
                .items
                .iter()
                .for_each(|&item| floors[item] = self.problem.floor(item, group.aggregator));
        }
        floors.iter().sum()
    }

    /// Each group's push threshold: its share of the bound that is left after the aggregators' own
    /// errors. `None` if those errors alone exceed the bound.
    pub(crate) fn thresholds(&mut self, groups: &[Group]) -> Option<Vec<f64>> {
        let floor = Some(self.floor(groups)).filter(|&floor| self.problem.allows(floor))?;
        let slack = (self.problem.bound - floor).max(0.0);
        let mut shares: Vec<f64> =
            groups.iter().map(|group| self.sumdiff(&group.items).powf(self.exponent)).collect();
        // A sum that stood still in the trace may move later, and with a threshold of 0 every move
        // would be pushed. So give it a tenth of the mean share.
        let least = shares.iter().sum::<f64>() / (10 * shares.len()) as f64;
        shares.iter_mut().filter(|share| **share == 0.0).for_each(|share| *share = least);
        let total: f64 = shares.iter().sum();
        let part =
            |share: &f64| if total > 0.0 { share / total } else { 1.0 / groups.len() as f64 };
        Some(shares.iter().map(|share| slack * part(share)).collect())
    }

    /// Estimates a plan's messages and cost per tick. A random walk with steps of mean size r
    /// leaves a band of ±T once in 2T²/(πr²) ticks, and no filter pushes more than once a tick. A
    /// push costs one addition per item at the aggregator, and one per sub-query at the client.
    pub(crate) fn estimate(&mut self, groups: &[Group], thresholds: &[f64]) -> Estimate {
        let (mut messages, mut additions) = (0.0, 0.0);
        for (group, threshold) in groups.iter().zip(thresholds) {
            let sumdiff = self.sumdiff(&group.items);
            let rate = if sumdiff > 0.0 {
                1.0 / (1.0 + (threshold / sumdiff).powi(2) / FRAC_PI_2)
            } else {
                0.0
            };
            messages += rate;
            additions += rate * (group.items.len() + groups.len()) as f64;
        }
        Estimate { messages, cost: messages + self.processing_weight * additions }
    }

    /// The expected cost per tick of a plan with these groups, or infinity if it cannot keep the
    /// bound.
    pub(crate) fn cost(&mut self, groups: &[Group]) -> f64 {
        self.thresholds(groups)
            .map_or(f64::INFINITY, |thresholds| self.estimate(groups, &thresholds).cost)
    }
}
