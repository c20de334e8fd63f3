//! Wire types, version 1, in postcard encoding. Users' checkpoints hold these, so nothing here may
//! change, not even the order of fields or variants. To store more, add a version.

use serde::{Deserialize, Serialize};

#[derive(Serialize)]
pub(super) struct Fingerprint<'a> {
    /// Each compared column's name, and its target with that target's unit.
    pub(super) criteria: Vec<(&'a str, Option<Target>)>,
    pub(super) by: &'a [String],
    pub(super) missing_is_worst: bool,
    pub(super) time: Option<&'a str>,
    pub(super) until: Option<&'a str>,
    pub(super) time_unit: Option<Unit>,
    pub(super) lateness: u64,
}

type Target = (Cell, Option<char>);

#[derive(Deserialize)]
pub(super) struct Intake {
    pub(super) decimal: Option<Mark>,
    pub(super) date_order: Option<DateOrder>,
    pub(super) doubts_points: bool,
    pub(super) numbers: Vec<Numbers>,
    pub(super) time_style: Option<Style>,
    /// The held rows, sorted by time and then by `Held::turn`.
    pub(super) held: Vec<Held>,
    /// The `Held::turn` that the next row will get.
    pub(super) taken: u64,
    /// The latest time so far, and its line or row.
    pub(super) latest: Option<(i64, u64)>,
    pub(super) watermark: Option<i64>,
    pub(super) read: u64,
    pub(super) skipped: u64,
    pub(super) dropped: u64,
}

#[derive(Deserialize, Serialize)]
pub(super) struct Numbers {
    pub(super) origin: Option<Cell>,
    pub(super) purpose: Purpose,
    pub(super) unit: Option<char>,
    pub(super) has_bare: bool,
}

#[derive(Deserialize)]
pub(super) struct Held {
    pub(super) time: i64,
    /// The row's position in arrival order, which breaks ties in time.
    pub(super) turn: u64,
    /// The row's line or row number in its table.
    _place: u64,
    pub(super) values: Vec<f64>,
    _time_again: Option<i64>,
    pub(super) until: Option<i64>,
    pub(super) group: Vec<u8>,
    pub(super) record: Vec<u8>,
}

#[derive(Deserialize, Serialize)]
pub(super) enum Cell {
    Missing,
    Number(f64),
    BigInteger(i128),
    Date(i128),
}

#[derive(Deserialize, Serialize)]
pub(super) enum Purpose {
    Order,
    RoundedDistance,
    ExactDistance,
    OrderFromZero,
}

#[derive(Deserialize, Serialize)]
pub(super) enum Mark {
    Point,
    Comma,
}

#[derive(Deserialize, Serialize)]
pub(super) enum DateOrder {
    Dmy,
    Mdy,
}

#[derive(Deserialize, Serialize)]
pub(super) enum Style {
    Date,
    Number(Unit),
}

#[derive(Deserialize, Serialize)]
pub(super) enum Unit {
    S,
    Ms,
    Us,
    Ns,
}
