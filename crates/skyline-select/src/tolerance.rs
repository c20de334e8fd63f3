//! How large a difference must be to count.

use skyline_engine::Column;

use crate::error::Error;

/// How large a difference in one column must be to count: the size of [`Boxes`](crate::Boxes), or a slack
/// for [`by_priority`](crate::by_priority) and [`compare`](crate::compare()).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Tolerance {
    /// Every difference counts.
    Exact,
    /// A difference in the column's own units.
    Absolute(f64),
    /// A share of a value's magnitude, so 0.05 is 5%. In a [`Near`](Column::Near) column, it is a share of
    /// the distance from the target. As the size of boxes, it needs those values or distances to be positive.
    Relative(f64),
}

impl Tolerance {
    /// A key's coordinate in units of boxes. `None` if the tolerance is relative and the value is
    /// not positive, and so has no logarithm.
    pub(crate) fn in_boxes(self, key: f64, column: &Column) -> Option<f64> {
        let sign = if *column == Column::Max { -1.0 } else { 1.0 };
        match self {
            Self::Exact => Some(key),
            Self::Absolute(width) => Some(key / width),
            // The worst possible value lies in the worst box, even in a `Max` column, where it is
            // negative.
            Self::Relative(_) if key == f64::INFINITY => Some(key),
            Self::Relative(share) => {
                (sign * key > 0.0).then(|| sign * (sign * key).ln() / (1.0 + share).ln())
            }
        }
    }

    /// Checks that this can be the slack of a column, which has this position.
    pub(crate) fn check_slack(self, column: usize, kind: &Column) -> Result<(), Error> {
        match self {
            Self::Exact | Self::Absolute(0.0) | Self::Relative(0.0) => Ok(()),
            _ if matches!(kind, Column::Order(_)) => Err(Error::Categories { column }),
            Self::Absolute(size) | Self::Relative(size) if size > 0.0 && size.is_finite() => Ok(()),
            _ => Err(Error::Slack { column }),
        }
    }

    /// The worst key that is within this slack of `key`.
    ///
    /// In floats, 0.91 - 0.9 is just over 0.01. So the reach allows for the rounding of the decimals that
    /// people write.
    #[inline]
    pub(crate) fn reach(self, key: f64, column: &Column) -> f64 {
        let slack = match self {
            Self::Exact => 0.0,
            Self::Absolute(size) => size,
            Self::Relative(share) => share * key.abs(),
        };
        if slack == 0.0 || key.is_infinite() {
            return key;
        } else if matches!((self, column), (Self::Absolute(_), Column::Min | Column::Max))
            && is_whole(key)
            && is_whole(slack)
        {
            return key + slack;
        }
        let target = if let Column::Near(target) = column { target.abs() } else { 0.0 };
        let rounding = 2.0 * f64::EPSILON;
        (key + slack + (rounding * key.abs() + rounding * target + 2.0 * rounding * slack))
            .min(f64::MAX)
    }
}

/// Whether a number is an integer that no rounding has made one.
#[inline]
fn is_whole(number: f64) -> bool {
    number.abs() < (1u64 << 53) as f64 && number as i64 as f64 == number
}
