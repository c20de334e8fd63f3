//! The run-time parts: a `Filter` at each aggregator, the `Client`, and the `Update` that travels
//! between them.

use crate::{Error, Plan, check_values, finite, non_negative};

/// A partial sum on its way to the client. Send its fields however you like.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Update {
    /// The plan's [number](Plan::number).
    pub plan_number: u64,
    /// The sub-query's position in the plan.
    pub sub_query: usize,
    /// The filter's sequence number, by which the client ignores reordered or repeated updates.
    pub sequence: u64,
    /// The partial sum.
    pub sum: f64,
}

impl Update {
    /// Rebuilds an update from its fields, at the receiving end.
    pub fn new(plan_number: u64, sub_query: usize, sequence: u64, sum: f64) -> Self {
        Self { plan_number, sub_query, sequence, sum }
    }
}

/// Decides, at an aggregator, when its partial sum must be pushed.
///
/// A new filter numbers its updates from 1, and a client ignores sequence numbers that it has
/// already passed. So if an aggregator restarts, [renumber](Plan::numbered) the plan,
/// [switch](Client::switch) the client to it, and start all the filters anew.
#[derive(Clone, Debug)]
pub struct Filter {
    weights: Vec<f64>,
    threshold: f64,
    /// The last update sent. A `sequence` of 0 means that none has been sent yet.
    last: Update,
}

impl Filter {
    /// The filter for a [sub-query](crate::SubQuery), where the whole [`Plan`] is not at hand.
    ///
    /// # Errors
    /// A number is not finite, or the threshold is negative.
    pub fn new(
        plan_number: u64,
        sub_query: usize,
        weights: Vec<f64>,
        threshold: f64,
    ) -> Result<Self, Error> {
        check_values(&weights, weights.len())?;
        Ok(Self::of(
            plan_number,
            sub_query,
            weights,
            non_negative(threshold, || "the threshold".into())?,
        ))
    }

    pub(crate) fn of(
        plan_number: u64,
        sub_query: usize,
        weights: Vec<f64>,
        threshold: f64,
    ) -> Self {
        Self { weights, threshold, last: Update { plan_number, sub_query, sequence: 0, sum: 0.0 } }
    }

    /// Takes the aggregator's values of the sub-query's items. Returns an update the first time,
    /// and whenever the sum is further than the threshold from the last sum sent.
    ///
    /// # Errors
    /// There are too few or too many values, or one of them or their sum is not finite.
    pub fn observe(&mut self, values: &[f64]) -> Result<Option<Update>, Error> {
        check_values(values, self.weights.len())?;
        let sum = finite(
            values.iter().zip(&self.weights).map(|(value, weight)| value * weight).sum(),
            || "the sum".into(),
        )?;
        if self.last.sequence > 0 && (sum - self.last.sum).abs() <= self.threshold {
            return Ok(None);
        }
        self.last = Update { sequence: self.last.sequence + 1, sum, ..self.last };
        Ok(Some(self.last))
    }
}

#[derive(Clone, Debug)]
struct Parts {
    plan: u64,
    latest: Vec<Option<Update>>,
}

impl Parts {
    fn of(plan: &Plan) -> Self {
        Self { plan: plan.number, latest: vec![None; plan.sub_queries.len()] }
    }

    fn total(&self) -> Option<f64> {
        self.latest.iter().map(|update| update.map(|update| update.sum)).sum()
    }
}

/// Adds up the latest partial sums.
///
/// After a [switch](Self::switch), the client answers from the old plan until it has every partial
/// sum of the new one. Keep the old filters running until then, and the bound holds throughout.
#[derive(Clone, Debug)]
pub struct Client {
    current: Parts,
    next: Option<Parts>,
}

impl Client {
    /// A client that has heard nothing yet.
    pub fn new(plan: &Plan) -> Self {
        Self { current: Parts::of(plan), next: None }
    }

    /// Starts to accept the updates of `plan`. The call is ignored unless the plan's number is
    /// higher than that of every plan so far.
    pub fn switch(&mut self, plan: &Plan) {
        if plan.number > self.next.as_ref().unwrap_or(&self.current).plan {
            self.next = Some(Parts::of(plan));
        }
    }

    /// Applies an update, unless it is out of date.
    ///
    /// # Errors
    /// The update's sum is not finite, or it names a plan that is newer than any the client has
    /// been given, or a sub-query that its plan does not have.
    pub fn receive(&mut self, update: Update) -> Result<(), Error> {
        finite(update.sum, || "the sum".into())?;
        let newest = self.next.as_ref().unwrap_or(&self.current).plan;
        let Some(parts) = self
            .next
            .iter_mut()
            .chain([&mut self.current])
            .find(|parts| parts.plan == update.plan_number)
        else {
            return if update.plan_number < newest { Ok(()) } else { Err(Error::UnknownUpdate) };
        };
        let latest = parts.latest.get_mut(update.sub_query).ok_or(Error::UnknownUpdate)?;
        *latest = latest.filter(|latest| latest.sequence >= update.sequence).or(Some(update));
        if let Some(complete) = self.next.take_if(|next| next.total().is_some()) {
            self.current = complete;
        }
        Ok(())
    }

    /// The sum, once every sub-query has sent an update. It costs one addition per sub-query, and
    /// is infinite if the additions overflow.
    pub fn value(&self) -> Option<f64> {
        self.current.total()
    }

    /// The number of the plan that the client answers from. Filters of earlier plans can stop.
    pub fn plan_number(&self) -> u64 {
        self.current.plan
    }
}
