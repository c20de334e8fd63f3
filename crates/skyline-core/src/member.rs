//! A row on the skyline, with all that is known of it.

use crate::RowId;

/// A row on the skyline.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Member<P> {
    /// The row's arrival number.
    pub row: RowId,
    /// The row's values. For a [near](crate::Column::Near) column the skyline keeps only the
    /// distance, which stands here in place of the value.
    pub values: Vec<f64>,
    /// The key of the row's group.
    pub group: Vec<u8>,
    /// What the skyline keeps beside the row.
    pub payload: P,
}

impl<P> Member<P> {
    pub(crate) fn with<Q>(self, payload: Q) -> Member<Q> {
        Member { row: self.row, values: self.values, group: self.group, payload }
    }
}
