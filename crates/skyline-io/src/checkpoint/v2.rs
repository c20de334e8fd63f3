//! Wire types of the note, version 2, which adds typed (Parquet, Arrow or `.npy`) input and typed
//! output. As with version 1, nothing here may change.

use serde::{Deserialize, Serialize};

use super::v1;

pub(super) const VERSION: u8 = 2;

/// Version 3 has these same types. It marks a query with filters or keys, for which
/// `Query::fingerprint` and the intake hold more.
pub(super) const VERSION_WITH_WITHDRAWALS: u8 = 3;

#[derive(Deserialize)]
pub(super) struct Head {
    /// What `Query::fingerprint` gives, then a [`v1::Dialect`] and a [`Format`].
    pub(super) settings: Vec<u8>,
    /// `None` for a pipe. For typed input, the length is in rows, and the checksum covers the items
    /// of the query's columns.
    pub(super) position: Option<v1::Prefix>,
    pub(super) syntax: Syntax,
    pub(super) names: Vec<String>,
    pub(super) charset: v1::Charset,
}

/// The output format. For Parquet and Arrow, the output's `Prefix` in the note describes the spool,
/// not the output file.
#[derive(Deserialize)]
pub(super) enum Format {
    Text(v1::Format),
    Parquet,
    Arrow,
}

#[derive(PartialEq, Deserialize, Serialize)]
pub(super) enum Syntax {
    Text(v1::Syntax),
    /// Holds the name of each column's `Shape`. Records are then stored in the encoding of
    /// `item.rs`.
    Typed(Vec<String>),
}
