//! A static set of rows, validated against its relation.

use std::borrow::Cow;

use skyline_core::{Error, Relation, Values};

use crate::Engine;
use crate::at_rest::groups::Grouped;
use crate::at_rest::pairs::Pairs;
use crate::at_rest::ranks::{self, Depth};
use crate::at_rest::{bucket_sort, skyline};
use crate::kernel::keys::Space;
use crate::kernel::sorting::in_key_order;
use crate::kernel::threads::Threads;

/// A static set of rows in memory, with the relation that compares them.
///
/// It takes rows as programs hold them, in any mix of floats, integers and booleans, and checks
/// them once. Its answers name rows by their positions, from 0.
///
/// ```
/// use skyline_engine::{Column::{Max, Min}, Dataset, Depth};
///
/// struct Hotel { price: f32, stars: u8 }
/// let hotels = [(80.0, 3), (90.0, 3), (120.0, 5), (95.0, 2)].map(|(price, stars)| Hotel { price, stars });
///
/// let rows = Dataset::new([Min, Max], hotels.iter().map(|hotel| (hotel.price, hotel.stars)))?;
/// assert_eq!(rows.skyline(), [0, 2]);
/// assert_eq!(rows.ranks(), [1, 2, 1, 3]);
/// assert_eq!(rows.layers(Depth::Layers(2)), [(0, 1), (1, 2), (2, 1)]);
///
/// assert!(Dataset::new([Min, Max], [[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]).is_err());
/// # Ok::<(), skyline_engine::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Dataset<'a> {
    space: Space,
    threads: Threads,
    keys: Cow<'a, [f64]>,
}

impl<'a> Dataset<'a> {
    /// Builds a dataset from rows that are arrays, slices, vectors or tuples. Map structs to one of
    /// those types first.
    ///
    /// # Errors
    /// The [`Engine`] does not support the relation. Or [`Error::InBatch`], for the first row that
    /// has the wrong width, an integer that `f64` cannot hold, or a value that its column cannot
    /// take.
    pub fn new(
        relation: impl Into<Relation>,
        rows: impl IntoIterator<Item: Values>,
    ) -> Result<Self, Error> {
        let relation = relation.into();
        Self::from_flat(relation.clone(), relation.flatten_rows(rows)?)
    }

    /// Builds a dataset from one array, slice or vector for each column.
    ///
    /// ```
    /// use skyline_engine::{Column::{Max, Min}, Dataset};
    ///
    /// let (prices, stars) = (vec![80.0, 90.0, 120.0], vec![3, 3, 5]);
    /// assert_eq!(Dataset::from_columns([Min, Max], &[&prices, &stars])?.skyline(), [0, 2]);
    /// # Ok::<(), skyline_engine::Error>(())
    /// ```
    ///
    /// # Errors
    /// As [`new`](Self::new); or the columns are too few or too many, or differ in length.
    pub fn from_columns(
        relation: impl Into<Relation>,
        columns: &[&dyn Values],
    ) -> Result<Self, Error> {
        let relation = relation.into();
        Self::from_flat(relation.clone(), relation.flatten_columns(columns)?)
    }

    /// Builds a dataset from a slice or vector of rows that lie end to end, as
    /// [`skyline`](crate::skyline) takes them. The rows are copied only if some column is
    /// [`Max`](crate::Column::Max) or [`Near`](crate::Column::Near).
    ///
    /// # Errors
    /// As [`skyline`](crate::skyline).
    pub fn from_flat(
        relation: impl Into<Relation>,
        rows: impl Into<Cow<'a, [f64]>>,
    ) -> Result<Self, Error> {
        let (relation, rows, mut turned) = (relation.into(), rows.into(), Vec::new());
        let space = Engine::new().space_at_hand(&relation)?;
        relation.keys(&rows, &mut turned)?;
        let keys = if turned.is_empty() { rows } else { Cow::Owned(turned) };
        Ok(Self { space, threads: Threads::One, keys })
    }

    /// Makes the dataset compute its answers on the threads of the current rayon pool. This needs
    /// the `rayon` feature.
    #[cfg(feature = "rayon")]
    #[must_use]
    pub fn parallel(self) -> Self {
        Self { threads: Threads::Pool, ..self }
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.keys.len() / self.space.width()
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.keys.is_empty()
    }

    /// The relation that says which row beats which.
    pub fn relation(&self) -> &Relation {
        &self.space.relation
    }

    /// The [key](Relation::key) of the row at a position.
    ///
    /// # Panics
    /// There is no such row.
    #[inline]
    pub fn key(&self, position: usize) -> &[f64] {
        &self.keys[position * self.space.width()..][..self.space.width()]
    }

    /// The [keys](Self::key) of all the rows, end to end.
    pub fn keys(&self) -> &[f64] {
        &self.keys
    }

    /// A new dataset of the rows at `positions`, in the order given.
    ///
    /// # Panics
    /// A position is past the last row.
    pub fn subset(&self, positions: impl IntoIterator<Item = usize>) -> Dataset<'static> {
        let mut keys = Vec::new();
        positions.into_iter().for_each(|position| keys.extend_from_slice(self.key(position)));
        Dataset { space: self.space.clone(), threads: self.threads, keys: Cow::Owned(keys) }
    }

    /// The positions, in order, of the rows that no other row beats. See
    /// [`skyline`](crate::skyline).
    pub fn skyline(&self) -> Vec<usize> {
        skyline::positions(&self.space.of_keys(), self.threads, &self.keys)
            .expect("the rows were checked")
    }

    /// The positions in lexicographic order of the rows' [keys](Self::key). So each row comes before all
    /// the rows that it beats, and equal rows lie side by side, in no particular order.
    ///
    /// # Panics
    /// There are 2^32 rows or more.
    pub fn order(&self) -> Vec<usize> {
        let tuning = self.space.tuning;
        match self.space.width() {
            1 => bucket_sort::order::<1>(&self.keys, tuning),
            2 => bucket_sort::order::<2>(&self.keys, tuning),
            3 => bucket_sort::order::<3>(&self.keys, tuning),
            _ => in_key_order(self.len(), |row| self.key(row as usize))
                .into_iter()
                .map(|row| row as usize)
                .collect(),
        }
    }

    /// The rank of each row, from 1. See [`ranks`](crate::ranks()).
    ///
    /// # Panics
    /// There are 2^32 rows or more.
    pub fn ranks(&self) -> Vec<u32> {
        ranks::all(&self.space, self.threads, &self.keys, &mut Pairs::default())
    }

    /// The position and the rank of each row down to `depth`, in order of position. If few rows are
    /// that shallow, this costs little more than reading the rows.
    pub fn layers(&self, depth: Depth) -> Vec<(usize, u32)> {
        ranks::first(&self.space, self.threads, &self.keys, depth, &mut Pairs::default())
    }

    /// The rows in groups, given a code for each row. Only rows with the same code are compared.
    ///
    /// Any numbers will do as codes. Those that count up from 0, as a dictionary's do, are the quickest.
    ///
    /// ```
    /// use skyline_engine::{Column::{Max, Min}, Dataset};
    ///
    /// let hotels = Dataset::new([Min, Max], [(80, 3), (90, 3), (95, 2), (120, 2)])?; // price, stars
    /// let by_city = hotels.grouped(&[0, 0, 1, 1])?;
    /// assert_eq!(by_city.skyline(), [0, 2]);
    /// assert_eq!(by_city.ranks(), [1, 2, 1, 2]);
    /// # Ok::<(), skyline_engine::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::BatchLength`], if the codes are not as many as the rows.
    ///
    /// # Panics
    /// There are 2^32 rows or more.
    pub fn grouped<'b>(&'b self, codes: &'b [u32]) -> Result<Grouped<'b>, Error> {
        if codes.len() != self.len() {
            return Err(Error::batch_length(self.len(), codes.len(), "groups"));
        }
        Ok(Grouped::new(&self.space, self.threads, &self.keys, codes))
    }
}
