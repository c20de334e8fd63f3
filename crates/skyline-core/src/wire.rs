//! The serde forms of `PartialOrder` and `Relation`, which leave out their cached fields.

use serde::{Deserialize, Serialize};

use crate::{Column, Error, PartialOrder, Relation};

#[derive(Deserialize, Serialize)]
pub(crate) struct Order {
    /// By rank.
    values: Vec<String>,
    /// Each pair is a better and a worse value. Pairs that follow from others are left out.
    pairs: Vec<(String, String)>,
}

impl From<PartialOrder> for Order {
    fn from(order: PartialOrder) -> Self {
        let (values, mut pairs) = (order.values().to_vec(), Vec::new());
        for better in 0..values.len() {
            let mut next_best: Vec<usize> = Vec::new();
            for worse in (better + 1..values.len()).filter(|&worse| order.at_least(better, worse)) {
                if !next_best.iter().any(|&between| order.at_least(between, worse)) {
                    next_best.push(worse);
                    pairs.push((values[better].clone(), values[worse].clone()));
                }
            }
        }
        Self { values, pairs }
    }
}

impl TryFrom<Order> for PartialOrder {
    type Error = Error;

    fn try_from(order: Order) -> Result<Self, Error> {
        Self::from_pairs(order.values, order.pairs)
    }
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Dominance {
    Pareto(Vec<Column>),
    Reverse(Vec<f64>),
}

impl From<Relation> for Dominance {
    fn from(relation: Relation) -> Self {
        match relation.reverse_point() {
            Some(point) => Self::Reverse(point.into()),
            None => Self::Pareto(relation.columns().into()),
        }
    }
}

impl From<Dominance> for Relation {
    fn from(dominance: Dominance) -> Self {
        match dominance {
            Dominance::Pareto(columns) => Self::pareto(columns),
            Dominance::Reverse(point) => Self::reverse(point),
        }
    }
}
