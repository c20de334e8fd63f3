//! Skylines and ranks of rows that are all at hand.

mod bucket_sort;
mod by_index;
mod champions;
mod corners;
pub(crate) mod dataset;
pub(crate) mod groups;
mod marks;
pub(crate) mod pairs;
pub(crate) mod ranks;
mod rounds;
mod screening;
pub(crate) mod sieve;
pub(crate) mod skyline;
mod sweep;
