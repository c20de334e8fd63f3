//! Which queries an algorithm takes.

use crate::{Column, Error, Relation, Window};

/// The widest query that the engine takes, so that a refusal can name a way out.
const ENGINE_WIDTH: usize = 64;

/// The queries that an algorithm takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Support {
    widest: usize,
    per_row_expiry: bool,
    partial_orders: bool,
    fewest_categories: usize,
}

impl Support {
    /// Pareto skylines of up to `widest` columns of numbers or chains, whose rows expire in
    /// arrival order.
    pub const fn pareto(widest: usize) -> Self {
        Self { widest, per_row_expiry: false, partial_orders: false, fewest_categories: 0 }
    }

    /// Also rows that expire in any order.
    pub const fn with_per_row_expiry(self) -> Self {
        Self { per_row_expiry: true, ..self }
    }

    /// Also categories that are not a chain.
    pub const fn with_partial_orders(self) -> Self {
        Self { partial_orders: true, ..self }
    }

    /// Only queries with at least so many columns of categories.
    pub const fn needing_categories(self, columns: usize) -> Self {
        Self { fewest_categories: columns, ..self }
    }

    /// Checks a query on behalf of the algorithm called `name`.
    ///
    /// # Errors
    /// [`Error::Unsupported`], which names an algorithm that does take the query.
    pub fn check(
        self,
        name: &'static str,
        relation: &Relation,
        window: Window,
    ) -> Result<(), Error> {
        let width = relation.width();
        let categories =
            relation.columns().iter().filter(|column| matches!(column, Column::Order(_))).count();
        let what = if width > self.widest {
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
        let instead = if width <= ENGINE_WIDTH { "engine" } else { "naive" };
        Err(Error::Unsupported { algorithm: name, what, instead })
    }
}
