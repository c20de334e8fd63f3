//! The skyline of a stream in a window.

#[cfg(test)]
mod audit;
mod candidates;
pub(crate) mod context;
mod epoch;
mod flat;
mod indexed;
mod join;
pub(crate) mod state;
mod two_columns;
