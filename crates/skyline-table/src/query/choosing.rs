//! What a query chooses among its rows, by the positions of the relation's columns.

use skyline_core::Column;
use skyline_select::Dataset;

use super::Query;
use crate::error::Error;
use crate::numbers::Numbers;
use crate::question::Pick;
use crate::tolerance::Tolerance;

impl Query {
    pub(super) fn check_choice(&self) -> Result<(), Error> {
        if matches!(self.question.pick, Pick::Layers(0) | Pick::Top(0)) {
            return Err(Error::ZeroCount);
        } else if self.chooses() && self.relation.reverse_point().is_some() {
            return Err(Error::ChoiceInReverse);
        }
        self.priority()?;
        self.weights()?;
        self.tolerances.iter().try_for_each(|&(column, tolerance)| {
            match self.criteria[column].column {
                _ if tolerance.is_zero() => {
                    Err(Error::ZeroTolerance { column: self.criteria[column].name.clone() })
                }
                Column::Order(_) => Err(self.not_numbers(column, "a tolerance", "categories")),
                Column::Near(_) if tolerance.is_percentage() => Err(self.not_numbers(
                    column,
                    "a tolerance in percent",
                    "distances, which may be 0",
                )),
                _ => Ok(()),
            }
        })
    }

    /// Whether the query asks for anything other than the exact skyline.
    pub(crate) fn chooses(&self) -> bool {
        self.question.pick != Pick::Skyline || !self.tolerances.is_empty()
    }

    /// The steps of [`Pick::Priority`], or none.
    pub(crate) fn priority(&self) -> Result<Vec<(usize, Tolerance)>, Error> {
        let Pick::Priority(steps) = &self.question.pick else { return Ok(Vec::new()) };
        let step = |(name, slack): &(String, Option<Tolerance>)| {
            let (column, slack) = (self.compared_column(name)?, slack.unwrap_or(Tolerance::ZERO));
            self.check_slack(column, slack).map(|()| (column, slack))
        };
        steps.iter().map(step).collect()
    }

    pub(crate) fn check_slack(&self, column: usize, slack: Tolerance) -> Result<(), Error> {
        match self.criteria[column].column {
            Column::Order(_) if !slack.is_zero() => {
                Err(self.not_numbers(column, "a slack or a tolerance", "categories"))
            }
            _ => Ok(()),
        }
    }

    /// The weight of each column under [`Pick::Weights`], or none.
    ///
    /// # Errors
    /// None, once the query has been checked.
    pub fn weights(&self) -> Result<Vec<f64>, Error> {
        let Pick::Weights(named) = &self.question.pick else { return Ok(Vec::new()) };
        let mut weights = vec![1.0; self.criteria.len()];
        self.by_column(named)?.into_iter().for_each(|(column, weight)| weights[column] = weight);
        for (criterion, &weight) in self.criteria.iter().zip(&weights) {
            let column = || criterion.name.clone();
            if !(weight >= 0.0 && weight.is_finite()) {
                return Err(Error::Weight { column: column() });
            } else if weight > 0.0
                && matches!(&criterion.column, Column::Order(order) if !order.is_chain())
            {
                return Err(Error::WeightOfPartialOrder { column: column() });
            }
        }
        Ok(weights)
    }

    /// Some rows as a dataset. `adjust` gets each value after its column.
    pub(crate) fn dataset<'a>(
        &self,
        rows: impl Iterator<Item = &'a [f64]>,
        adjust: impl Fn(usize, f64) -> f64,
    ) -> Result<Dataset<'static>, Error> {
        let values = rows.flat_map(|row| {
            row.iter().enumerate().map(|(column, &value)| adjust(column, value) + 0.0)
        });
        Ok(Dataset::from_flat(self.relation.clone(), Vec::from_iter(values))?)
    }

    /// Slacks as `skyline_select` takes them, for values that are [`under_slacks`](crate::tolerance::under_slacks).
    pub(crate) fn slacks(
        &self,
        slacks: &[(usize, Tolerance)],
        numbers: &[Numbers],
    ) -> Result<Vec<(usize, skyline_select::Tolerance)>, Error> {
        let convert = |&(column, slack): &(usize, Tolerance)| match slack.as_slack(&numbers[column])
        {
            Ok(slack) => Ok((column, slack)),
            Err((found, wanted)) => Err(Error::UnlikeSlack {
                column: self.criteria[column].name.clone(),
                found,
                wanted,
            }),
        };
        slacks.iter().map(convert).collect()
    }
}
