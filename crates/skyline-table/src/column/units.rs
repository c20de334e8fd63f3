//! Arrow's units of time.

use arrow_schema::TimeUnit;

pub(super) const MILLISECOND: i128 = 1_000_000;

#[inline]
pub(super) fn nanoseconds_in(unit: TimeUnit) -> i128 {
    match unit {
        TimeUnit::Second => 1000 * MILLISECOND,
        TimeUnit::Millisecond => MILLISECOND,
        TimeUnit::Microsecond => 1000,
        TimeUnit::Nanosecond => 1,
    }
}
