//! A simulated network of aggregators, whose copies of items are refreshed by the sources or by
//! other aggregators.

use anyhow::Result;
use incoherency::{Client, Filter, Plan, Problem};

/// One aggregator's copy of one item.
#[derive(Clone, Debug)]
pub(super) struct Offer {
    pub(super) aggregator: usize,
    pub(super) item: usize,
    /// How far the copy may be from the truth.
    pub(super) precision: f64,
    /// The index of the earlier, more precise offer that refreshes this copy, or `None` if the
    /// item's source does.
    pub(super) parent: Option<usize>,
}

/// The messages and additions spent on one query.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Costs {
    /// Messages from aggregators to the client.
    pub(super) messages: usize,
    /// Additions. Each message costs one per item of its sub-query at the aggregator, and one per
    /// sub-query at the client.
    pub(super) additions: usize,
    /// Like `additions`, but for a client that keeps a running total, and so adds once per message.
    pub(super) running_additions: usize,
    /// Messages that refresh the copies which the plan uses, and the copies which feed those.
    pub(super) refreshes: usize,
}

pub(super) struct Network<'a> {
    offers: &'a [Offer],
    copies: Vec<f64>,
    is_needed: Vec<bool>,
    /// Each sub-query's filter, and the offers that it adds up.
    parts: Vec<(Filter, Vec<usize>)>,
    pub(super) client: Client,
    pub(super) costs: Costs,
}

pub(super) fn problem(offers: &[Offer], items: usize, bound: f64) -> Result<Problem> {
    let sum = Problem::sum((0..items).map(|item| (item.to_string(), 1.0)), bound)?;
    Ok(offers.iter().try_fold(sum, |problem, Offer { aggregator, item, precision, .. }| {
        problem.served(&aggregator.to_string(), &item.to_string(), *precision)
    })?)
}

impl<'a> Network<'a> {
    pub(super) fn new(offers: &'a [Offer], plan: &Plan) -> Self {
        let (copies, client) = (vec![f64::INFINITY; offers.len()], Client::new(plan));
        let mut network = Self {
            offers,
            copies,
            is_needed: vec![],
            parts: vec![],
            client,
            costs: Costs::default(),
        };
        network.follow(plan);
        network
    }

    pub(super) fn switch(&mut self, plan: &Plan) {
        self.client.switch(plan);
        self.follow(plan);
    }

    fn follow(&mut self, plan: &Plan) {
        let sub_queries = plan.sub_queries().iter().map(|part| {
            let is_used = |offer: &Offer, item| {
                offer.item == item && offer.aggregator.to_string() == part.aggregator
            };
            let find = |&item: &usize| self.offers.iter().position(|offer| is_used(offer, item));
            part.items
                .iter()
                .map(find)
                .collect::<Option<_>>()
                .expect("a plan uses only what is served")
        });
        self.parts = plan.filters().into_iter().zip(sub_queries).collect();
        self.is_needed = vec![false; self.offers.len()];
        for &used in self.parts.iter().flat_map(|(_, offers)| offers) {
            let chain = std::iter::successors(Some(used), |&offer| self.offers[offer].parent);
            chain.for_each(|offer| self.is_needed[offer] = true);
        }
    }

    /// Takes the true values of one tick, and returns how many messages the client got.
    pub(super) fn observe(&mut self, values: &[f64]) -> Result<usize> {
        for (number, offer) in self.offers.iter().enumerate() {
            // A parent's own error uses up part of the child's precision.
            let (fed, error) = match offer.parent {
                Some(parent) => (self.copies[parent], self.offers[parent].precision),
                None => (values[offer.item], 0.0),
            };
            if (fed - self.copies[number]).abs() > offer.precision - error {
                self.copies[number] = fed;
                self.costs.refreshes += usize::from(self.is_needed[number]);
            }
        }
        let (before, sub_queries, mut own) = (self.costs.messages, self.parts.len(), Vec::new());
        for (filter, offers) in &mut self.parts {
            own.clear();
            own.extend(offers.iter().map(|&offer| self.copies[offer]));
            if let Some(update) = filter.observe(&own)? {
                self.client.receive(update)?;
                self.costs.messages += 1;
                self.costs.additions += offers.len() + sub_queries;
                self.costs.running_additions += offers.len() + 1;
            }
        }
        Ok(self.costs.messages - before)
    }
}
