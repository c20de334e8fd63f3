//! Rows on their way in, between workers, and on their way out.

use std::fmt;

use serde::{Deserialize, Serialize};
use skyline_core::{Reason, RowId, Tick, is_live};

use crate::BoxError;

/// One part of a stream, in time order.
pub trait Shard: Send + 'static {
    /// The next row, or `None` at the end. If it may block for long, it should call
    /// `before_waiting` first, so that the rows so far are not held up.
    ///
    /// # Errors
    /// Any error ends the run, in every process.
    fn next_row(
        &mut self,
        before_waiting: &mut dyn FnMut(),
    ) -> Result<Option<ShardRow<'_>>, BoxError>;
}

impl Shard for Box<dyn Shard> {
    fn next_row(
        &mut self,
        before_waiting: &mut dyn FnMut(),
    ) -> Result<Option<ShardRow<'_>>, BoxError> {
        (**self).next_row(before_waiting)
    }
}

/// One row of a shard.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct ShardRow<'a> {
    /// `None` if it only moves the clock.
    pub(crate) values: Option<&'a [f64]>,
    pub(crate) time: Tick,
    pub(crate) until: Option<Tick>,
    pub(crate) group: &'a [u8],
    pub(crate) payload: &'a [u8],
    pub(crate) conventions: &'a [(String, String)],
}

impl<'a> ShardRow<'a> {
    /// Every row has a time. If only the final skyline matters, its number in the shard will do.
    pub fn new(values: &'a [f64], time: Tick) -> Self {
        Self { values: Some(values), ..Self::clock(time) }
    }

    /// No row at all: it only moves the shard's clock, as a row that a filter leaves out does.
    pub fn clock(time: Tick) -> Self {
        Self { values: None, time, until: None, group: &[], payload: &[], conventions: &[] }
    }

    /// As [`Row::until`](crate::Row::until).
    pub fn until(self, expiry: Tick) -> Self {
        Self { until: Some(expiry), ..self }
    }

    /// As [`Row::group`](crate::Row::group).
    pub fn group(self, key: &'a (impl AsRef<[u8]> + ?Sized)) -> Self {
        Self { group: key.as_ref(), ..self }
    }

    /// Sets bytes of your own, which come back with the row.
    pub fn payload(self, payload: &'a [u8]) -> Self {
        Self { payload, ..self }
    }

    /// States how the shard is read, in pairs such as `("the unit of price", "$")`. The run fails if
    /// any shard says otherwise. Each pair is a message, so state it only once.
    #[doc(hidden)]
    pub fn conventions(self, conventions: &'a [(String, String)]) -> Self {
        Self { conventions, ..self }
    }
}

/// A row's identity. It displays as `shard:number`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub struct ShardRowId {
    /// Its shard, from 0.
    pub shard: usize,
    /// Its arrival number there, from 1.
    pub number: RowId,
}

impl fmt::Display for ShardRowId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.shard, self.number)
    }
}

/// A row on the final skyline.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Member {
    row: ShardRowId,
    payload: Vec<u8>,
}

impl Member {
    /// Which row it is.
    pub fn row(&self) -> ShardRowId {
        self.row
    }

    /// The bytes that came with it.
    pub fn payload(&self) -> &[u8] {
        &self.payload
    }
}

/// One row entering or leaving the skyline. Its methods mirror those of [`Change`](crate::Change).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ShardChange {
    at: Tick,
    reason: Reason,
    member: Member,
}

impl ShardChange {
    /// The time at which it did.
    pub fn at(&self) -> Tick {
        self.at
    }

    /// The row that entered or left.
    pub fn row(&self) -> ShardRowId {
        self.member.row
    }

    /// Why it did. A row has arrived only if it enters at its own time.
    pub fn reason(&self) -> Reason {
        self.reason
    }

    /// `1` if the row entered, `-1` if it left.
    pub fn diff(&self) -> i8 {
        self.reason.diff()
    }

    /// The bytes that came with the row.
    pub fn payload(&self) -> &[u8] {
        &self.member.payload
    }
}

/// A forwarded row, less what only the merging engine needs.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub(crate) struct Label {
    pub(crate) id: (usize, RowId),
    pub(crate) arrived: Tick,
    pub(crate) expiry: Tick,
    pub(crate) payload: Vec<u8>,
}

impl Label {
    pub(crate) fn into_member(self) -> Member {
        Member { row: ShardRowId { shard: self.id.0, number: self.id.1 }, payload: self.payload }
    }

    pub(crate) fn into_change(self, at: Tick, diff: i8) -> ShardChange {
        let reason = match diff {
            1 if self.arrived == at => Reason::Arrived,
            1 => Reason::Promoted,
            _ if is_live(self.expiry, at) => Reason::Dominated,
            _ => Reason::Expired,
        };
        ShardChange { at, reason, member: self.into_member() }
    }
}

/// A row that has entered its shard's skyline, at `at`.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub(crate) struct Offer {
    pub(crate) at: Tick,
    pub(crate) values: Vec<f64>,
    pub(crate) group: Vec<u8>,
    pub(crate) label: Label,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub(crate) enum ToMerger {
    Offer(Offer),
    /// Some shard has a row at this time, so the stream lasts at least so long.
    Reached(Tick),
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub(crate) enum ToPrinter {
    Change(Tick, i8, Label),
    Member(Label),
}
