//! Rows on their way in, between workers, and on their way out.

use std::fmt;

use serde::{Deserialize, Serialize};
use skyline_core::{Reason, RowId, Tick, is_live};

use crate::BoxError;

/// One part of a stream, in time order.
pub trait Shard: Send + 'static {
    /// Returns the next row, or `None` at the end. An implementation that may block for long should
    /// call `before_waiting` first, so that the rows read so far are not held up.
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
    /// `None` for a tick that only moves the shard's clock.
    pub(crate) values: Option<&'a [f64]>,
    pub(crate) time: Tick,
    pub(crate) until: Option<Tick>,
    pub(crate) group: &'a [u8],
    pub(crate) payload: &'a [u8],
    pub(crate) conventions: &'a [(String, String)],
}

impl<'a> ShardRow<'a> {
    /// Creates a row, which always needs a time. If only the final skyline matters, the row's
    /// number in its shard will do.
    pub fn new(values: &'a [f64], time: Tick) -> Self {
        Self { values: Some(values), ..Self::clock(time) }
    }

    /// Creates a tick that moves the shard's clock and adds no row, such as for a row that a filter
    /// has left out.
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

    /// Attaches bytes of your own, which come back with the row's changes and in the final skyline.
    pub fn payload(self, payload: &'a [u8]) -> Self {
        Self { payload, ..self }
    }

    /// States how the shard's values are written, in pairs of a topic and a value such as
    /// `("the unit of price", "$")`. The run fails if any shard gives another value for a topic.
    /// Each pair costs a message, so state it only once.
    #[doc(hidden)]
    pub fn conventions(self, conventions: &'a [(String, String)]) -> Self {
        Self { conventions, ..self }
    }
}

/// A row's identity. It displays as `shard:number`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub struct ShardRowId {
    /// The row's shard, counted from 0.
    pub shard: usize,
    /// The row's arrival number within its shard, counted from 1.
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
    /// The row's identity.
    pub fn row(&self) -> ShardRowId {
        self.row
    }

    /// The payload that was attached to the row.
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
    /// The time at which the row entered or left.
    pub fn at(&self) -> Tick {
        self.at
    }

    /// The row that entered or left.
    pub fn row(&self) -> ShardRowId {
        self.member.row
    }

    /// Why the row entered or left. A row that enters at its own time has arrived, and one that
    /// enters later has been promoted.
    pub fn reason(&self) -> Reason {
        self.reason
    }

    /// `1` if the row entered, `-1` if it left.
    pub fn diff(&self) -> i8 {
        self.reason.diff()
    }

    /// The payload that was attached to the row.
    pub fn payload(&self) -> &[u8] {
        &self.member.payload
    }
}

/// The part of a forwarded row that is needed for output. Its values and group are in `Offer`,
/// since only the merging engine needs them.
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

/// A row that is forwarded to a merger, because it entered its shard's skyline at time `at`.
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
    /// Some shard has reached this time, so the merged stream lasts at least until then.
    Reached(Tick),
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub(crate) enum ToPrinter {
    Change(Tick, i8, Label),
    Member(Label),
}
