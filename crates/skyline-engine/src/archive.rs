//! An optimiser's archive: the best solutions so far, one for each point of the front.

mod objective;
mod tree;
#[cfg(feature = "serde")]
mod wire;

use std::collections::BTreeMap;

use skyline_core::{Column, Error, Relation};

pub use objective::Objective;
use tree::{Key, Node, is_better};

/// The rows that no other row so far beats or equals, each with an item such as its solution.
///
/// Values are `f64` by default. With an integer type for `V` they compare exactly, however large they are.
/// Adding a row takes about logarithmic time with two columns, and more with more columns. The `serde`
/// feature stores an archive as its columns and its members.
///
/// ```
/// use skyline_engine::{Archive, Column::{Max, Min}};
///
/// let mut best = Archive::new([Min, Max])?; // weight, worth
/// assert!(best.add(&[3, u64::MAX - 1], "tent")?);
/// assert!(!best.add(&[3, u64::MAX - 1], "another tent")?);
/// assert!(best.add(&[1, 5], "map")?);
/// assert!(best.add(&[3, u64::MAX], "boat")?);
/// assert_eq!(best.into_items(), ["map", "boat"]);
/// # Ok::<(), skyline_engine::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Archive<T, V = f64> {
    relation: Relation,
    /// The values and the item of each member, by its number. Numbers count the rows that have entered.
    members: BTreeMap<u64, (Box<[V]>, T)>,
    entered: u64,
    tree: Node<V>,
}

/// What an archive leaves of the space that a row beats, up to a reference. See [`Archive::neighbourhood`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Neighbourhood<V> {
    /// The far corner of a box that starts at the row. Members beat or equal all that lies beyond it.
    pub corner: Vec<V>,
    /// The values, end to end, of the members that beat some of that box.
    pub members: Vec<V>,
}

impl<T, V: Objective> Archive<T, V> {
    /// An empty archive.
    ///
    /// # Errors
    /// There is no column, or one is neither [`Min`](Column::Min) nor [`Max`](Column::Max).
    pub fn new(relation: impl Into<Relation>) -> Result<Self, Error> {
        let relation = relation.into();
        relation.keys(&[], &mut Vec::new())?;
        if !relation.columns().iter().all(|column| matches!(column, Column::Min | Column::Max)) {
            return Err(Error::unsupported("an archive", "columns other than Min and Max"));
        }
        Ok(Self { relation, members: BTreeMap::new(), entered: 0, tree: Node::new() })
    }

    /// Turns values so that less is better, or turns them back.
    #[inline]
    fn turn(&self, values: &mut [V]) {
        for (value, column) in values.iter_mut().zip(self.relation.columns().iter().cycle()) {
            if matches!(column, Column::Max) {
                *value = value.reversed();
            }
        }
    }

    #[inline]
    fn key(&self, values: &[V]) -> Result<Key<V>, Error> {
        if values.len() != self.relation.width() || values.iter().any(|it| it.rounded().is_nan()) {
            self.relation.key(&Vec::from_iter(values.iter().map(|it| it.rounded())))?;
        }
        let mut key = Key::from_slice(values);
        self.turn(&mut key);
        Ok(key)
    }

    /// Offers a row, and returns whether it has entered. It does unless a member beats or equals it,
    /// and the members that it beats then leave.
    ///
    /// # Errors
    /// The row has another width than the archive, or holds NaN. Nothing has changed.
    pub fn add(&mut self, values: &[V], item: T) -> Result<bool, Error> {
        let key = self.key(values)?;
        if self.tree.covers(&key) {
            return Ok(false);
        }
        self.tree.remove(&key, &mut |member| self.members.remove(&member).is_some());
        self.tree.insert(&key, self.entered);
        self.members.insert(self.entered, (values.into(), item));
        self.entered += 1;
        Ok(true)
    }

    /// Whether a member beats or equals a row, so that the row would not enter.
    ///
    /// # Errors
    /// As [`add`](Self::add).
    pub fn covers(&self, values: &[V]) -> Result<bool, Error> {
        Ok(self.tree.covers(&self.key(values)?))
    }

    /// The members that decide how much a row would add to the archive's hypervolume. They are few,
    /// however large the archive is. `None` if the row would add nothing: a member beats or equals it, or it is not
    /// better than `reference` in every column.
    ///
    /// # Errors
    /// As [`add`](Self::add), for the row or the reference.
    pub fn neighbourhood(
        &self,
        values: &[V],
        reference: &[V],
    ) -> Result<Option<Neighbourhood<V>>, Error> {
        let (key, mut corner) = (self.key(values)?, self.key(reference)?.into_vec());
        let mut near = Vec::new();
        let mut visit = |member: &[V], corner: &mut [V]| {
            let mut worse = (0..key.len()).filter(|&column| member[column] > key[column]);
            // A member that is worse in one column alone takes all of the box from there on.
            match (worse.next()?, worse.next()) {
                (column, None) => corner[column] = member[column],
                _ => near.extend_from_slice(member),
            }
            Some(())
        };
        if !is_better(&key, &corner) || self.tree.search(&key, &mut corner, &mut visit).is_none() {
            return Ok(None);
        }
        let mut members = Vec::with_capacity(near.len());
        near.chunks_exact(key.len())
            .filter(|member| is_better(member, &corner))
            .for_each(|it| members.extend_from_slice(it));
        self.turn(&mut corner);
        self.turn(&mut members);
        Ok(Some(Neighbourhood { corner, members }))
    }

    /// Keeps only the members for which `is_kept` holds, asking the oldest first. Rows that the others
    /// had beaten do not come back.
    pub fn retain(&mut self, mut is_kept: impl FnMut(&[V], &T) -> bool) {
        let doomed = self.members.iter().filter(|(_, (values, item))| !is_kept(values, item));
        for number in Vec::from_iter(doomed.map(|(&number, _)| number)) {
            let mut key = self.members.remove(&number).expect("it was listed").0;
            self.turn(&mut key);
            self.tree.remove(&key, &mut |member| member == number);
        }
    }

    /// Offers each member of another archive, oldest first.
    ///
    /// # Errors
    /// The other archive has other columns. Nothing has changed.
    pub fn merge(&mut self, other: Self) -> Result<(), Error> {
        if self.relation != other.relation {
            return Err(Error::unsupported("an archive", "the members of one with other columns"));
        }
        self.extend(other);
        Ok(())
    }

    /// The columns.
    pub fn relation(&self) -> &Relation {
        &self.relation
    }

    /// The number of members.
    pub fn len(&self) -> usize {
        self.members.len()
    }

    /// Whether there are no members.
    pub fn is_empty(&self) -> bool {
        self.members.is_empty()
    }

    /// The values and the item of each member, oldest first.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (&[V], &T)> + ExactSizeIterator {
        self.members.values().map(|(values, item)| (&**values, item))
    }

    /// The members' items, oldest first.
    pub fn into_items(self) -> Vec<T> {
        self.into_iter().map(|(_, item)| item).collect()
    }
}

impl<T, V> IntoIterator for Archive<T, V> {
    type Item = (Box<[V]>, T);
    type IntoIter = std::vec::IntoIter<Self::Item>;

    /// The values and the item of each member, oldest first.
    fn into_iter(self) -> Self::IntoIter {
        Vec::from_iter(self.members.into_values()).into_iter()
    }
}

impl<T, V: Objective, R: AsRef<[V]>> Extend<(R, T)> for Archive<T, V> {
    /// Offers each row in turn.
    ///
    /// # Panics
    /// [`Archive::add`] refuses a row. Use that for rows that may be short, or hold NaN.
    fn extend<I: IntoIterator<Item = (R, T)>>(&mut self, rows: I) {
        for (values, item) in rows {
            self.add(values.as_ref(), item).expect("an archive is extended by valid rows");
        }
    }
}

#[cfg(test)]
mod tests;
