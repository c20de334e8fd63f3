//! Wire types of the note, version 1, in postcard encoding. Users' checkpoints hold these, so
//! nothing here may change, not even the order of fields or variants. To store more, add a version.
//!
//! A note is its version as one byte, a [`Head`], what `Intake::restore_old` takes, and an
//! `Option<Prefix>` for the output, which is `None` for standard output.

use serde::{Deserialize, Serialize};

pub(super) const VERSION: u8 = 1;

#[derive(Deserialize)]
pub(super) struct Head {
    /// What `Query::fingerprint` gives, then a [`Dialect`] and a [`Format`].
    pub(super) settings: Vec<u8>,
    /// `None` for a pipe.
    pub(super) position: Option<Prefix>,
    pub(super) syntax: Syntax,
    pub(super) names: Vec<String>,
    pub(super) charset: Charset,
}

#[derive(Deserialize)]
pub(super) struct Dialect {
    pub(super) delimiter: Option<u8>,
    pub(super) has_decimal_comma: Option<bool>,
    pub(super) has_month_first: Option<bool>,
    /// The encoding's name in the WHATWG Encoding Standard.
    pub(super) encoding: Option<String>,
}

#[derive(Deserialize)]
pub(super) enum Format {
    Csv,
    Jsonl,
}

#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub(super) struct Prefix {
    pub(super) length: u64,
    /// A CRC-32.
    pub(super) checksum: u32,
}

#[derive(PartialEq, Deserialize, Serialize)]
pub(super) enum Syntax {
    Delimited(u8),
    JsonLines,
}

#[derive(Clone, Copy, Deserialize, PartialEq)]
pub(super) enum Charset {
    Unknown,
    Utf8,
    Windows1252,
}
