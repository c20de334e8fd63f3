//! How long a row lives.

/// A moment on a skyline's clock: an arrival number, or a time in a unit of your choice.
pub type Tick = i64;

/// The expiry of a row that lives for ever. No clock reaches it.
pub const NEVER: Tick = Tick::MAX;

/// Which rows are live.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Window {
    /// The last so many rows. The clock is the arrival number.
    Count(u64),
    /// The rows whose [time](crate::Row::at) is in `(now - length, now]`.
    Time(u64),
    /// Each row lives from its [time](crate::Row::at) until its own [expiry](crate::Row::until).
    PerRow,
    /// Every row so far. The clock is the arrival number.
    Unbounded,
}

impl Window {
    /// Whether rows bring their own time. Otherwise the clock counts arrivals.
    pub fn is_timed(self) -> bool {
        matches!(self, Self::Time(_) | Self::PerRow)
    }

    /// Whether no row can outlive one that arrives after it.
    pub fn expires_in_order(self) -> bool {
        self != Self::PerRow
    }
}
