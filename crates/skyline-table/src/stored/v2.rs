//! Wire types, version 2, which adds filters and keys. As with version 1, nothing here may change.
//!
//! `Fingerprint` and `Intake` each come after the version 1 type of the same name, and only
//! if the query has a filter or a key.

use serde::{Deserialize, Serialize};

use super::v1;

#[derive(Serialize)]
pub(super) struct Fingerprint<'a> {
    pub(super) filters: Vec<Filter<'a>>,
    pub(super) key: &'a [String],
}

#[derive(Serialize)]
pub(super) struct Filter<'a> {
    pub(super) column: &'a str,
    /// Whether a cell that is less, equal or greater passes.
    pub(super) passing: [bool; 3],
    pub(super) operand: Operand<'a>,
}

#[derive(Serialize)]
pub(super) enum Operand<'a> {
    Value(v1::Cell, Option<char>),
    Nanoseconds(u64),
    Text(&'a str),
}

#[derive(Deserialize)]
pub(super) struct Intake {
    /// For each held row, its key and whether it is an arrival.
    pub(super) held: Vec<(Vec<u8>, bool)>,
    pub(super) filtered: u64,
}

/// The payload of a row in a map's checkpoint.
#[derive(Deserialize, Serialize)]
pub(crate) struct KeyedRow<'a> {
    pub(crate) id: u64,
    pub(crate) key: &'a [u8],
    pub(crate) record: &'a [u8],
}
