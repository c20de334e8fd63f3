//! Which queries an algorithm takes.

use super::Algorithm;
use crate::{Column, Error, Relation, Window};

/// The queries that an algorithm takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Support {
    widest: usize,
    pareto: bool,
    reverse: bool,
    per_row_expiry: bool,
    partial_orders: bool,
    fewest_categories: usize,
    /// How many of the last columns are constraints, which do not count towards `widest`.
    constraints: usize,
}

impl Support {
    /// Pareto skylines of up to `widest` columns of numbers or chains, whose rows expire in
    /// arrival order.
    pub const fn pareto(widest: usize) -> Self {
        Self {
            widest,
            pareto: true,
            reverse: false,
            per_row_expiry: false,
            partial_orders: false,
            fewest_categories: 0,
            constraints: 0,
        }
    }

    /// Reverse skylines of up to `widest` columns, whose rows expire in arrival order.
    pub const fn reverse(widest: usize) -> Self {
        Self { pareto: false, reverse: true, ..Self::pareto(widest) }
    }

    /// Every query.
    pub const fn everything() -> Self {
        Self {
            reverse: true,
            ..Self::pareto(usize::MAX).with_per_row_expiry().with_partial_orders()
        }
    }

    /// Also rows that expire in any order.
    pub const fn with_per_row_expiry(self) -> Self {
        Self { per_row_expiry: true, ..self }
    }

    /// Also categories that are not a chain.
    pub const fn with_partial_orders(self) -> Self {
        Self { partial_orders: true, ..self }
    }

    /// Only queries with at least this number of columns of categories.
    pub const fn needing_categories(self, columns: usize) -> Self {
        Self { fewest_categories: columns, ..self }
    }

    /// The same Pareto skylines, with this number of constraints after their columns.
    pub(crate) const fn before_constraints(self, constraints: usize) -> Self {
        Self { reverse: false, constraints: self.constraints + constraints, ..self }
    }

    /// Checks a query on behalf of the algorithm called `name`.
    ///
    /// # Errors
    /// [`Error::Unsupported`], which says what the algorithm lacks.
    pub fn check(
        self,
        name: &'static str,
        relation: &Relation,
        window: Window,
    ) -> Result<(), Error> {
        let width = relation.width().saturating_sub(self.constraints);
        let categories = relation.columns()[..width]
            .iter()
            .filter(|column| matches!(column, Column::Order(_)))
            .count();
        let is_reverse = relation.reverse_point().is_some();
        let what = if is_reverse && !self.reverse {
            "a reverse skyline".into()
        } else if !is_reverse && !self.pareto {
            "anything but a reverse skyline".into()
        } else if width == 0 && self.constraints > 0 {
            "a query that has only constraints".into()
        } else if width > self.widest {
            format!("{width} columns (its limit is {})", self.widest)
        } else if !window.expires_in_order() && !self.per_row_expiry {
            "per-row expiry (it needs rows to expire in arrival order)".into()
        } else if relation.has_partial_order() && !self.partial_orders {
            "categories that are not a chain".into()
        } else if categories < self.fewest_categories {
            format!(
                "a query with {categories} columns of categories (it needs {})",
                self.fewest_categories
            )
        } else {
            return Ok(());
        };

        Err(Error::Unsupported { algorithm: name, what })
    }

    /// Checks that an algorithm can keep a [`SkylineMap`](crate::SkylineMap), in any window.
    pub(crate) fn check_removal(
        algorithm: &impl Algorithm,
        relation: &Relation,
    ) -> Result<(), Error> {
        let what = match algorithm.support().check(algorithm.name(), relation, Window::Unbounded) {
            Ok(()) if algorithm.start_removable(relation).is_some() => return Ok(()),
            Err(Error::Unsupported { what, .. }) => what,
            _ => "rows that are replaced or removed by key".into(),
        };

        Err(Error::Unsupported { algorithm: algorithm.name(), what })
    }
}
