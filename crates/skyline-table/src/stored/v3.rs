//! Wire types, version 3, which adds doubts, rows that wait, and the journal. It replaces the
//! `Intake` of versions 1 and 2, and keeps their fingerprints. Nothing here may change.

use std::borrow::Cow;

use serde::{Deserialize, Serialize, Serializer};

use super::v1;

#[derive(Deserialize, Serialize)]
pub(super) struct Intake<'a> {
    #[serde(borrow)]
    pub(super) state: State<'a>,
    /// The rows that are held for late ones, each with its position in arrival order.
    pub(super) held: Vec<(u64, Row<'a>)>,
    /// The position that the next row will get.
    pub(super) taken: u64,
}

/// What one batch adds to an [`Intake`].
#[derive(Deserialize, Serialize)]
pub(super) struct Entry<'a> {
    #[serde(borrow)]
    pub(super) state: State<'a>,
    /// The new rows, before any is held for late ones.
    pub(super) rows: Vec<Row<'a>>,
    pub(super) moves_clock: bool,
}

#[derive(Deserialize, Serialize)]
pub(super) struct State<'a> {
    pub(super) decimal: Option<v1::Mark>,
    pub(super) date_order: Option<v1::DateOrder>,
    pub(super) doubts_points: bool,
    pub(super) numbers: Vec<v1::Numbers>,
    pub(super) time_style: Option<v1::Style>,
    /// The latest time so far, and its line or row.
    pub(super) latest: Option<(i64, u64)>,
    pub(super) watermark: Option<i64>,
    /// The rows that wait to show whether a time is a stray.
    #[serde(borrow)]
    pub(super) waiting: Vec<(Place, Row<'a>)>,
    pub(super) counts: Counts,
}

#[derive(Deserialize, Serialize)]
pub(super) struct Counts {
    pub(super) read: u64,
    pub(super) skipped: u64,
    pub(super) dropped: u64,
    pub(super) strays: u64,
    pub(super) filtered: u64,
    pub(super) blanks_filtered: u64,
}

#[derive(Deserialize, Serialize)]
pub(super) struct Row<'a> {
    pub(super) values: Cow<'a, [f64]>,
    pub(super) time: Option<i64>,
    pub(super) expiry: Option<i64>,
    pub(super) group: &'a [u8],
    pub(super) key: &'a [u8],
    /// `None` if the query has no filter and no key.
    pub(super) arrives: Option<bool>,
    #[serde(serialize_with = "at_once")]
    pub(super) record: &'a [u8],
    pub(super) doubt: Option<(Place, Lookalike)>,
}

/// Serde would write a slice byte by byte, to the same result.
fn at_once<S: Serializer>(bytes: &&[u8], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_bytes(bytes)
}

#[derive(Deserialize, Serialize)]
pub(super) enum Place {
    Line(u64),
    Row(u64),
}

#[derive(Deserialize, Serialize)]
pub(super) enum Lookalike {
    Comment,
    Total,
}
