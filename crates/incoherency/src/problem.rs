//! The query, and the aggregators that serve its items.

use std::collections::{BTreeMap, HashMap};

use crate::{Error, finite, non_negative};

/// A weighted sum, its error bound, and the aggregators that can serve its items.
///
/// Wherever values are passed, they are in the order in which the items were given here.
#[derive(Clone, Debug)]
pub struct Problem {
    pub(crate) items: Vec<String>,
    pub(crate) weights: Vec<f64>,
    pub(crate) bound: f64,
    pub(crate) aggregators: Vec<String>,
    /// For each item, the precision at each aggregator that serves it.
    pub(crate) precisions: Vec<BTreeMap<usize, f64>>,
    positions: HashMap<String, usize>,
}

impl Problem {
    /// The sum of these items, each times its weight, to within `bound`.
    ///
    /// # Errors
    /// There are no items, one comes twice, a number is not finite, or the bound is negative.
    pub fn sum<S: Into<String>>(
        terms: impl IntoIterator<Item = (S, f64)>,
        bound: f64,
    ) -> Result<Self, Error> {
        let (mut items, mut weights, mut positions) = (Vec::new(), Vec::new(), HashMap::new());
        for (item, weight) in terms {
            let item = item.into();
            weights.push(finite(weight, || format!("the weight of {item:?}"))?);
            if positions.insert(item.clone(), items.len()).is_some() {
                return Err(Error::RepeatedItem { item });
            }
            items.push(item);
        }
        let (bound, precisions) =
            (non_negative(bound, || "the bound".into())?, vec![BTreeMap::new(); items.len()]);
        if items.is_empty() {
            Err(Error::NoItems)
        } else {
            Ok(Self { items, weights, bound, aggregators: vec![], precisions, positions })
        }
    }

    /// The mean of these items, to within `bound`.
    ///
    /// # Errors
    /// As [`Self::sum`].
    pub fn average(
        items: impl IntoIterator<Item: Into<String>>,
        bound: f64,
    ) -> Result<Self, Error> {
        let items: Vec<String> = items.into_iter().map(Into::into).collect();
        let weight = 1.0 / items.len() as f64;
        Self::sum(items.into_iter().map(|item| (item, weight)), bound)
    }

    /// Says that an aggregator's copy of an item is never further than `precision` from the truth.
    /// It costs a pass over the aggregators.
    ///
    /// # Errors
    /// The item is not in the query, or the precision is negative or not finite.
    pub fn served(mut self, aggregator: &str, item: &str, precision: f64) -> Result<Self, Error> {
        let position =
            *self.positions.get(item).ok_or_else(|| Error::UnknownItem { item: item.into() })?;
        let precision =
            non_negative(precision, || format!("the precision of {item:?} at {aggregator:?}"))?;
        let known = self.aggregators.iter().position(|name| name == aggregator);
        self.precisions[position].insert(known.unwrap_or(self.aggregators.len()), precision);
        self.aggregators.extend(known.is_none().then(|| aggregator.to_owned()));
        Ok(self)
    }

    /// The least bound that any plan can keep. It costs a pass over every item's aggregators.
    ///
    /// # Errors
    /// No aggregator serves some item.
    pub fn tightest_bound(&self) -> Result<f64, Error> {
        let floor = |item: usize| match self.most_precise(item) {
            Some(aggregator) => Ok(self.floor(item, aggregator)),
            None => Err(Error::Unserved { item: self.items[item].clone() }),
        };
        (0..self.items.len()).map(floor).sum()
    }

    /// Whether `floor`, the total error from the aggregators' precisions, is within the bound,
    /// allowing for the rounding of that total.
    pub(crate) fn allows(&self, floor: f64) -> bool {
        floor - self.bound <= self.bound * f64::EPSILON * self.items.len() as f64
    }

    pub(crate) fn most_precise(&self, item: usize) -> Option<usize> {
        self.precisions[item]
            .iter()
            .min_by(|a, b| a.1.total_cmp(b.1))
            .map(|(&aggregator, _)| aggregator)
    }

    /// An item's *floor* at an aggregator: the error that the aggregator's imprecise copy brings
    /// into the sum, before any filter adds to it.
    pub(crate) fn floor(&self, item: usize, aggregator: usize) -> f64 {
        self.weights[item].abs() * self.precisions[item][&aggregator]
    }

    pub(crate) fn serves(&self, aggregator: usize, item: usize) -> bool {
        self.precisions[item].contains_key(&aggregator)
    }
}
