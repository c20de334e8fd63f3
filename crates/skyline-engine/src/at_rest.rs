//! Skylines and ranks of rows that are all at hand.

pub(crate) mod dataset;
pub(crate) mod layout;
pub(crate) mod ranks;
pub(crate) mod rounds;
