//! A weighted sum over changing values, kept within a client's error bound with few messages.
//!
//! *Aggregators* each serve some of the sum's items, to some precision. A [`Planner`] cuts the sum
//! into sub-queries, each at one aggregator, and divides the bound among them. A [`Filter`] at the
//! aggregator pushes its partial sum only when that sum has moved too far, and the [`Client`] adds
//! up the latest partial sums. Both are plain state machines, for any transport. A [`Replanner`]
//! follows shifts in volatility, and a [`Simulation`] tries a plan on recorded values.
//!
//! ```
//! use incoherency::{Client, Planner, Problem, Trace};
//!
//! let problem = Problem::sum([("oil", 2.0), ("gas", 1.0)], 5.0)?
//!     .served("north", "oil", 0.5)?
//!     .served("north", "gas", 1.0)?;
//! let history = Trace::new(&problem, [[70.0, 30.0], [71.0, 29.0], [70.5, 31.0]])?;
//! let plan = Planner::new().plan(&problem, &history)?;
//!
//! let (mut filter, mut client) = (plan.filters().remove(0), Client::new(&plan));
//! for (values, shown) in [([70.0, 30.0], 170.0), ([71.0, 30.0], 170.0), ([72.0, 30.0], 174.0)] {
//!     if let Some(update) = filter.observe(&values)? {
//!         client.receive(update)?;
//!     }
//!     assert_eq!(client.value(), Some(shown));
//! }
//! # Ok::<(), incoherency::Error>(())
//! ```
//!
//! Once all updates are delivered, the client is within the bound of the true sum, give or take
//! the rounding of the sum itself, for as long as each aggregator keeps to its precision.
//!
//! Unless its documentation gives a cost, a function takes at most one pass over its arguments and
//! the query's items.

mod cost;
mod plan;
mod planner;
mod problem;
mod replanner;
mod runtime;
mod search;
mod simulation;

pub use cost::Trace;
pub use plan::{Plan, SubQuery};
pub use planner::{Planner, Strategy};
pub use problem::Problem;
pub use replanner::Replanner;
pub use runtime::{Client, Filter, Update};
pub use simulation::Simulation;

/// Why a call was refused. A refused call changes nothing, except where its documentation says
/// otherwise.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each field is explained by the message that prints it")]
pub enum Error {
    /// The query has no items.
    #[error("the query needs at least one item")]
    NoItems,
    /// The query names an item twice.
    #[error("{item:?} is in the query twice; add up its weights")]
    #[non_exhaustive]
    RepeatedItem { item: String },
    /// An item is not in the query.
    #[error("{item:?} is not an item of the query; leave it out, or add it there")]
    #[non_exhaustive]
    UnknownItem { item: String },
    /// No aggregator serves an item.
    #[error("no aggregator serves {item:?}; add one that does")]
    #[non_exhaustive]
    Unserved { item: String },
    /// A number is NaN or infinite, or a sum has overflowed.
    #[error("{what} must be finite")]
    #[non_exhaustive]
    NotFinite { what: String },
    /// A bound, precision or setting is negative.
    #[error("{what} must not be negative")]
    #[non_exhaustive]
    Negative { what: String },
    /// The aggregators' own errors add up to more than the bound.
    #[error(
        "a bound of {bound} cannot be kept; the tightest that these aggregators allow is {tightest}"
    )]
    #[non_exhaustive]
    Infeasible { bound: f64, tightest: f64 },
    /// There are too few or too many values.
    #[error("there are {found} values for {expected} items")]
    #[non_exhaustive]
    Width { expected: usize, found: usize },
    /// A trace, or a period between replans, is too short to show any change.
    #[error("it takes at least two ticks to learn how values change")]
    TooShort,
    /// There are too many plans to try them all.
    #[error("there are too many plans to try them all; use Strategy::Annealing")]
    TooManyPlans,
    /// An update names a sub-query that its plan does not have, or a plan that the client has not
    /// been given.
    #[error(
        "the update belongs to no plan that the client knows; switch it to a plan before its filters start"
    )]
    UnknownUpdate,
}

fn finite(value: f64, what: impl FnOnce() -> String) -> Result<f64, Error> {
    if value.is_finite() { Ok(value) } else { Err(Error::NotFinite { what: what() }) }
}

fn non_negative(value: f64, what: impl Fn() -> String) -> Result<f64, Error> {
    if finite(value, &what)? >= 0.0 { Ok(value) } else { Err(Error::Negative { what: what() }) }
}

fn check_values(values: &[f64], expected: usize) -> Result<(), Error> {
    if values.len() != expected {
        return Err(Error::Width { expected, found: values.len() });
    }
    values
        .iter()
        .enumerate()
        .try_for_each(|(index, &value)| finite(value, || format!("value {index}")).map(drop))
}
