//! Rows as callers hand them in.

use crate::{Error, Tick};

/// A row's identity: its arrival number, from 1, among the rows that were not refused as invalid.
pub type RowId = u64;

/// One row's values, and its time, expiry and group where it has them.
///
/// A reference to an array, slice or vector of `f64` converts to a plain row.
///
/// ```
/// # use skyline_core::Row;
/// let offer = Row::new(&[199.0, 2.0]).at(1_000).until(1_600).group("JFK-LAX");
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Row<'a> {
    pub(crate) values: &'a [f64],
    pub(crate) time: Option<Tick>,
    pub(crate) expiry: Option<Tick>,
    pub(crate) group: &'a [u8],
}

impl<'a> Row<'a> {
    /// A row with one value for each column of the query.
    #[inline]
    pub fn new(values: &'a [f64]) -> Self {
        Self { values, time: None, expiry: None, group: &[] }
    }

    /// Sets the time of arrival, which time and per-row windows need. Times may not decrease.
    #[inline]
    pub fn at(self, time: Tick) -> Self {
        Self { time: Some(time), ..self }
    }

    /// Sets the first moment at which the row is no longer live, in a per-row window. Without
    /// an expiry the row lives for ever.
    #[inline]
    pub fn until(self, expiry: Tick) -> Self {
        Self { expiry: Some(expiry), ..self }
    }

    /// Puts the row in a group. Only rows with the same key compete, and the default key is
    /// empty. All groups share the clock and the arrival numbers, and also any
    /// window but [`CountPerGroup`](crate::Window::CountPerGroup).
    #[inline]
    pub fn group(self, key: &'a (impl AsRef<[u8]> + ?Sized)) -> Self {
        Self { group: key.as_ref(), ..self }
    }
}

impl<'a, V: AsRef<[f64]> + ?Sized> From<&'a V> for Row<'a> {
    #[inline]
    fn from(values: &'a V) -> Self {
        Self::new(values.as_ref())
    }
}

/// Many rows at once. Its methods mirror those of [`Row`], with one item for each row.
///
/// A reference to an array, slice or vector of `f64` converts to a plain batch.
#[derive(Clone, Debug)]
#[must_use]
pub struct Batch<'a> {
    pub(crate) values: &'a [f64],
    pub(crate) times: Option<&'a [Tick]>,
    pub(crate) expiries: Option<&'a [Tick]>,
    pub(crate) groups: Option<Vec<&'a [u8]>>,
}

impl<'a> Batch<'a> {
    /// Rows laid end to end. Use `as_flattened` on a slice of arrays.
    pub fn new(values: &'a [f64]) -> Self {
        Self { values, times: None, expiries: None, groups: None }
    }

    /// Sets each row's time of arrival.
    pub fn at(self, times: &'a [Tick]) -> Self {
        Self { times: Some(times), ..self }
    }

    /// Sets each row's expiry. [`NEVER`](crate::NEVER) is for a row that has none.
    pub fn until(self, expiries: &'a [Tick]) -> Self {
        Self { expiries: Some(expiries), ..self }
    }

    /// Sets each row's group.
    pub fn group(self, keys: &'a [impl AsRef<[u8]>]) -> Self {
        Self { groups: Some(keys.iter().map(AsRef::as_ref).collect()), ..self }
    }

    #[inline]
    pub(crate) fn group_of(&self, row: usize) -> &'a [u8] {
        self.groups.as_ref().map_or(&[], |groups| groups[row])
    }

    pub(crate) fn check_lengths(&self, rows: usize) -> Result<(), Error> {
        let parts = [
            ("times", self.times.map(<[_]>::len)),
            ("expiries", self.expiries.map(<[_]>::len)),
            ("group keys", self.groups.as_ref().map(Vec::len)),
        ];
        for (what, length) in parts {
            if let Some(found) = length.filter(|&found| found != rows) {
                return Err(Error::BatchLength { rows, found, what });
            }
        }
        Ok(())
    }
}

impl<'a, V: AsRef<[f64]> + ?Sized> From<&'a V> for Batch<'a> {
    fn from(values: &'a V) -> Self {
        Self::new(values.as_ref())
    }
}

/// Takes an item for each row of a batch. An iterator that says it is endless is never too long.
pub(crate) fn one_for_each<T>(
    items: impl IntoIterator<Item = T>,
    rows: usize,
    what: &'static str,
) -> Result<Vec<T>, Error> {
    /// Surplus items are counted only up to this number, in case they are endless after all.
    const MOST_COUNTED: usize = 1 << 20;

    let mut items = items.into_iter();
    let is_endless = items.size_hint() == (usize::MAX, None);
    let taken: Vec<T> = items.by_ref().take(rows).collect();
    let is_over = is_endless || taken.len() < rows;
    match taken.len() + if is_over { 0 } else { items.take(MOST_COUNTED).count() } {
        found if found == rows => Ok(taken),
        found => Err(Error::BatchLength { rows, found, what }),
    }
}
