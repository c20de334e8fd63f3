//! How long a row lives.

/// A moment on a skyline's clock: an arrival number, or a time in a unit of your choice.
pub type Tick = i64;

/// The expiry of a row that lives for ever. No clock reaches it.
pub const NEVER: Tick = Tick::MAX;

/// Which rows are live.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum Window {
    /// The last N rows. The clock is the arrival number.
    Count(u64),
    /// The rows whose [time](crate::Row::at) is in `(now - length, now]`.
    Time(u64),
    /// Each row lives from its [time](crate::Row::at) until its own [expiry](crate::Row::until).
    PerRow,
    /// Every row so far. The clock is the arrival number.
    Unbounded,
    /// The last N rows of each [group](crate::Row::group). A row expires in the step of its
    /// group's Nth later arrival. The clock is still the arrival number in the whole stream.
    CountPerGroup(u64),
}

impl Window {
    /// Whether rows bring their own time. Otherwise the clock counts arrivals.
    pub fn is_timed(self) -> bool {
        matches!(self, Self::Time(_) | Self::PerRow)
    }

    /// Whether no row can outlive one that arrives after it in its group.
    pub fn expires_in_order(self) -> bool {
        self != Self::PerRow
    }

    /// How long each row lives, if all live equally long.
    #[inline]
    pub(crate) fn length(self) -> Option<u64> {
        match self {
            Self::Count(length) | Self::CountPerGroup(length) | Self::Time(length) => Some(length),
            Self::PerRow | Self::Unbounded => None,
        }
    }

    /// The first tick at which a row that arrives at `time` is no longer live. Only a per-row
    /// window looks at `until`, the row's own expiry. Past the clock's end it is [`NEVER`]. With a
    /// window for each group, both ticks count that group's arrivals.
    #[inline]
    pub fn expiry(self, time: Tick, until: Option<Tick>) -> Tick {
        match self {
            Self::Count(length) | Self::CountPerGroup(length) | Self::Time(length) => {
                time.saturating_add_unsigned(length)
            }
            Self::PerRow => until.unwrap_or(NEVER),
            Self::Unbounded => NEVER,
        }
    }
}

/// Whether a row with this expiry is live at `now`. The clock may be moved to its very end, but
/// even there a row with no expiry lives on.
#[inline]
pub fn is_live(expiry: Tick, now: Tick) -> bool {
    expiry > now || expiry == NEVER
}
