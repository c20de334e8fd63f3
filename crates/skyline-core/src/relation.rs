//! Who beats whom.

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use crate::algorithm::reverse::{fully_dominates, semi_dominates};
use crate::algorithm::{Entry, dominates};
use crate::{Error, Member, PartialOrder};

/// What is better in one column.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum Column {
    /// Smaller is better.
    Min,
    /// Larger is better.
    Max,
    /// Nearer to this finite value is better. The distance is rounded to `f64`.
    Near(f64),
    /// Categories. A row holds the [rank](PartialOrder::rank) of its value.
    Order(PartialOrder),
}

/// Who beats whom. An array, slice or vector of [`Column`]s converts to it, and it is cheap to clone.
///
/// Values compare exactly. `-0.0` equals `0.0`, infinities are ordinary values, and equal rows
/// do not beat each other.
///
/// Algorithms see each row as a *key*: its values turned so that smaller is better everywhere.
/// In a reverse skyline, the key is the values.
#[derive(Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(
    feature = "serde",
    serde(into = "crate::wire::Dominance", from = "crate::wire::Dominance")
)]
pub struct Relation {
    columns: Arc<[Column]>,
    values_are_keys: bool,
    /// -1 for each column in which larger is better, else 1, repeated so that it covers many rows.
    signs: Arc<[f64]>,
    /// Whether NaN is the only value that is refused.
    takes_any_number: bool,
    /// The columns in which a lower key is needed to be better, but is not enough.
    partial: Arc<[(usize, PartialOrder)]>,
    reverse: Option<Arc<[f64]>>,
}

impl Relation {
    /// Pareto dominance over these columns.
    pub fn pareto(columns: impl IntoIterator<Item = Column>) -> Self {
        let columns: Arc<[Column]> = columns.into_iter().collect();
        let partial = columns.iter().enumerate().filter_map(|(index, column)| match column {
            Column::Order(order) if !order.is_chain() => Some((index, order.clone())),
            _ => None,
        });
        let signs = columns.iter().map(|column| if *column == Column::Max { -1.0 } else { 1.0 });
        Self {
            signs: signs
                .cycle()
                .take(columns.len() * (128 / columns.len().max(1)).max(1))
                .collect(),
            values_are_keys: columns
                .iter()
                .all(|column| matches!(column, Column::Min | Column::Order(_))),
            takes_any_number: !columns.iter().any(|column| matches!(column, Column::Order(_))),
            partial: partial.collect(),
            reverse: None,
            columns,
        }
    }

    /// Pareto dominance over `width` columns, in all of which smaller is better.
    pub fn minimize(width: usize) -> Self {
        Self::pareto(vec![Column::Min; width])
    }

    /// The reverse skyline of a query point: the rows to which no other row is as near as the
    /// point is in every column, and nearer in one. Distances compare exactly.
    ///
    /// It answers "for whom is this offer among the best?". Here two equal rows exclude each
    /// other, unless they equal the point. All values must be finite.
    pub fn reverse(point: impl IntoIterator<Item = f64>) -> Self {
        let point: Arc<[f64]> = point.into_iter().collect();
        let near = Self::pareto(point.iter().copied().map(Column::Near));
        Self { reverse: Some(point), values_are_keys: true, takes_any_number: false, ..near }
    }

    /// The query point, if this is a reverse skyline.
    #[inline]
    pub fn reverse_point(&self) -> Option<&[f64]> {
        self.reverse.as_deref()
    }

    /// The number of values in a row.
    #[inline]
    pub fn width(&self) -> usize {
        self.columns.len()
    }

    /// What is better in each column. The columns of a reverse skyline are all [`Column::Near`].
    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    /// Whether some column holds categories that are not a chain. Then a key that is lower
    /// everywhere may still not exclude another.
    #[inline]
    pub fn has_partial_order(&self) -> bool {
        !self.partial.is_empty()
    }

    /// Whether a row with values `a` beats one with values `b`, and so keeps it off the skyline.
    ///
    /// ```
    /// use skyline_core::{Column::{Max, Min}, Relation};
    ///
    /// let hotels = Relation::pareto([Min, Max]); // price, stars
    /// assert!(hotels.beats(&[80.0, 4.0], &[80.0, 3.0])?);
    /// # Ok::<(), skyline_core::Error>(())
    /// ```
    ///
    /// # Errors
    /// As [`key`](Self::key), for either row.
    pub fn beats(&self, a: &[f64], b: &[f64]) -> Result<bool, Error> {
        Ok(self.excludes(&self.key(a)?, &self.key(b)?))
    }

    /// The key of a row with these values. Two rows are equal if their keys are equal.
    ///
    /// # Errors
    /// The row has the wrong width or a value that its column cannot take, or the relation has no
    /// columns or a query value that is not finite.
    #[inline]
    pub fn key<'a>(&self, values: &'a [f64]) -> Result<Cow<'a, [f64]>, Error> {
        self.check()?;
        self.check_row(values)?;
        if self.values_are_keys {
            return Ok(Cow::Borrowed(values));
        }
        let mut key = Vec::with_capacity(values.len());
        self.turn(values, &mut key);
        Ok(Cow::Owned(key))
    }

    /// The relation that compares this relation's [keys](Self::key) as if they were values. Use it
    /// to hand keys to a function that expects values.
    pub fn of_keys(&self) -> Self {
        if self.values_are_keys {
            return self.clone();
        }
        Self::pareto(self.columns.iter().map(|column| match column {
            Column::Order(_) => column.clone(),
            _ => Column::Min,
        }))
    }

    /// A row as callers see it, with its key turned back into values as far as that can be done.
    pub(crate) fn member(&self, group: &[u8], row: Entry<'_>) -> Member<()> {
        let values = row.key.iter().zip(&*self.signs).map(|(value, sign)| value * sign).collect();
        Member { row: row.id, values, group: group.into(), payload: () }
    }

    /// Whether a live row with [key](Self::key) `a` keeps another row with key `b` off the skyline.
    /// To compare rows by their values, use [`beats`](Self::beats).
    #[inline(always)]
    pub fn excludes(&self, a: &[f64], b: &[f64]) -> bool {
        match &self.reverse {
            None => dominates(a, b) && (self.partial.is_empty() || self.orders_agree(a, b)),
            Some(point) => semi_dominates(a, b, point),
        }
    }

    /// Whether `a` excludes `b` and everything that `b` excludes. A row may be forgotten only when
    /// one that expires no earlier covers it. Except in a reverse skyline, to exclude is to cover.
    #[inline]
    pub fn covers(&self, a: &[f64], b: &[f64]) -> bool {
        match &self.reverse {
            None => self.excludes(a, b),
            Some(point) => fully_dominates(a, b, point),
        }
    }

    fn orders_agree(&self, a: &[f64], b: &[f64]) -> bool {
        self.partial.iter().all(|(column, order)| match (a.get(*column), b.get(*column)) {
            (Some(&a), Some(&b)) => order.at_least(a as usize, b as usize),
            _ => false,
        })
    }

    /// Checks rows that are laid end to end, and returns their keys. `buffer` is used unless the
    /// values are keys already. It takes one pass, or two with a copy.
    ///
    /// # Errors
    /// The relation has no columns or a query value that is not finite; or
    /// [`Error::InBatch`] for the first row that is short or holds a
    /// value that its column cannot take.
    pub fn keys<'a>(&self, rows: &'a [f64], buffer: &'a mut Vec<f64>) -> Result<&'a [f64], Error> {
        self.check()?;
        self.check_rows(rows)?;
        Ok(self.keys_of_checked(rows, buffer))
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        let is_off = |column: &Column| matches!(column, Column::Near(value) if !value.is_finite());
        match self.columns.iter().position(is_off) {
            Some(column) => Err(Error::QueryNotFinite { column }),
            None if self.width() == 0 => Err(Error::NoColumns),
            None => Ok(()),
        }
    }

    #[inline]
    pub(crate) fn check_row(&self, values: &[f64]) -> Result<(), Error> {
        if values.len() != self.width() {
            return Err(Error::Width { expected: self.width(), found: values.len() });
        }
        match values.iter().position(|value| value.is_nan()) {
            Some(column) => Err(Error::NotANumber { column }),
            None if self.takes_any_number => Ok(()),
            None => self.check_special(values),
        }
    }

    fn check_special(&self, values: &[f64]) -> Result<(), Error> {
        for (column, (kind, &value)) in self.columns.iter().zip(values).enumerate() {
            if matches!(kind, Column::Order(order) if !order.holds(value)) {
                return Err(Error::NotARank { column, value });
            } else if value.is_infinite() && self.reverse.is_some() {
                return Err(Error::Infinite { column });
            }
        }
        Ok(())
    }

    /// Whether these rows are valid unless they hold NaN.
    pub(crate) fn refuses_only_nan(&self, rows: &[f64]) -> bool {
        self.takes_any_number && rows.len().is_multiple_of(self.width())
    }

    pub(crate) fn check_rows(&self, rows: &[f64]) -> Result<(), Error> {
        if self.refuses_only_nan(rows) && !any_nan(rows) {
            return Ok(());
        }
        let mut rows = rows.chunks(self.width()).enumerate();
        rows.try_for_each(|(index, row)| self.check_row(row).map_err(|error| error.in_batch(index)))
    }

    #[inline]
    pub(crate) fn keys_of_checked<'a>(
        &self,
        rows: &'a [f64],
        buffer: &'a mut Vec<f64>,
    ) -> &'a [f64] {
        if self.values_are_keys {
            return rows;
        }
        self.turn(rows, buffer)
    }

    fn turn<'a>(&self, rows: &[f64], buffer: &'a mut Vec<f64>) -> &'a [f64] {
        buffer.clear();
        for piece in rows.chunks(self.signs.len()) {
            buffer.extend(piece.iter().zip(&*self.signs).map(|(value, sign)| value * sign));
        }
        for (index, column) in self.columns.iter().enumerate() {
            if let Column::Near(target) = column {
                let values = buffer.iter_mut().skip(index).step_by(self.width());
                values.for_each(|value| *value = (*value - target).abs());
            }
        }
        buffer
    }
}

/// Has no early exit and tests two halves at once, so that it vectorises to the speed of memory.
fn any_nan(values: &[f64]) -> bool {
    let (front, back) = values.split_at(values.len() / 2);
    let last = back.last().is_some_and(|value| value.is_nan());
    front.iter().zip(back).fold(last, |found, (a, b)| found | a.is_nan() | b.is_nan())
}

impl fmt::Debug for Relation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Relation")
            .field("columns", &self.columns)
            .field("reverse", &self.reverse)
            .finish()
    }
}

impl<const N: usize> From<[Column; N]> for Relation {
    fn from(columns: [Column; N]) -> Self {
        Self::pareto(columns)
    }
}

impl From<Vec<Column>> for Relation {
    fn from(columns: Vec<Column>) -> Self {
        Self::pareto(columns)
    }
}

impl From<&[Column]> for Relation {
    fn from(columns: &[Column]) -> Self {
        Self::pareto(columns.iter().cloned())
    }
}
