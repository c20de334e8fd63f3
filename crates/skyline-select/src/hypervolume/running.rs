//! A hypervolume that grows row by row.

use skyline_engine::{Archive, Dataset, Relation};

use super::points::{Scale, check_limit, is_within, key_of_reference};
use super::split::Uncovered;
use crate::error::Error;

/// The space that some keys cover, up to a reference.
#[derive(Clone, Debug)]
pub(super) struct Covered {
    skyline: Archive<()>,
    reference: Vec<f64>,
}

impl Covered {
    pub(super) fn new(reference: Vec<f64>) -> Result<Self, Error> {
        let skyline = Archive::new(Relation::minimize(reference.len()))?;
        Ok(Self { skyline, reference })
    }

    /// The volume that a key would add.
    pub(super) fn gain(&self, key: &[f64]) -> Result<f64, Error> {
        let Some(mut near) = self.skyline.neighbourhood(key, &self.reference)? else {
            return Ok(0.0);
        };
        let mut best = key.to_vec();
        let scale = Scale::fit(&mut best, &mut near.corner, &mut near.members);
        scale.undo(Uncovered::default().volume(
            &best,
            &near.corner,
            near.members.chunks_exact(key.len()),
        ))
    }

    pub(super) fn add(&mut self, key: &[f64]) -> Result<(), Error> {
        Ok(self.skyline.add(key, ()).map(drop)?)
    }
}

/// The [hypervolume](crate::hypervolume()) of the rows so far.
///
/// A row that enters the skyline adds its gain, which depends only on a few neighbours. The sum keeps
/// what rounding loses, so it does not drift however many rows there are.
///
/// ```
/// use skyline_select::{Column::Min, RunningVolume};
///
/// let mut volume = RunningVolume::new([Min, Min], &[4.0, 4.0])?;
/// assert_eq!([volume.add(&[1.0, 3.0])?, volume.add(&[2.0, 3.0])?, volume.add(&[2.0, 1.0])?], [3.0, 0.0, 4.0]);
/// assert_eq!(volume.volume(), 7.0);
/// # Ok::<(), skyline_select::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct RunningVolume {
    relation: Relation,
    covered: Covered,
    rows: usize,
    volume: f64,
    /// What rounding has left out of `volume`.
    remainder: f64,
}

impl RunningVolume {
    /// The volume of no rows.
    ///
    /// # Errors
    /// A column holds categories, or the reference is not one finite value for each column.
    pub fn new(relation: impl Into<Relation>, reference: &[f64]) -> Result<Self, Error> {
        let relation = relation.into();
        let covered = Covered::new(key_of_reference(&relation, reference)?)?;
        Ok(Self { relation, covered, rows: 0, volume: 0.0, remainder: 0.0 })
    }

    /// Adds a row, and returns the volume that it adds.
    ///
    /// # Errors
    /// The row is short or holds NaN; or as [`hypervolume()`](crate::hypervolume()), for the rows so far.
    /// Nothing has changed.
    pub fn add(&mut self, values: &[f64]) -> Result<f64, Error> {
        let key = self.relation.key(values)?;
        self.add_key(&key)
    }

    fn add_key(&mut self, key: &[f64]) -> Result<f64, Error> {
        let Covered { skyline, reference } = &self.covered;
        let mut gain = 0.0;
        if is_within(key, reference) && !skyline.covers(key)? {
            if let Some(column) = key.iter().position(|value| value.is_infinite()) {
                return Err(Error::InfiniteVolume { row: self.rows, column });
            }
            check_limit(skyline.len(), key.len())?;
            gain = self.covered.gain(key)?;
            let addend = (gain + self.remainder).max(0.0);
            let volume =
                Some(self.volume + addend).filter(|it| it.is_finite()).ok_or(Error::Overflow)?;
            self.covered.add(key)?;
            (self.remainder, self.volume) =
                ((gain + self.remainder) - (volume - self.volume), volume);
        }
        self.rows += 1;
        Ok(gain)
    }

    /// The volume so far. It never shrinks.
    pub fn volume(&self) -> f64 {
        self.volume
    }
}

/// For each row, the [hypervolume](crate::hypervolume()) of the rows up to it.
///
/// # Errors
/// As [`RunningVolume::new`] and [`RunningVolume::add`].
pub fn running_hypervolume(rows: &Dataset<'_>, reference: &[f64]) -> Result<Vec<f64>, Error> {
    let mut running = RunningVolume::new(rows.relation().clone(), reference)?;
    if check_limit(rows.len(), reference.len()).is_err() {
        // Finding the skylines costs little beside measuring them, so too large a one is refused at once.
        let Covered { mut skyline, reference } = running.covered.clone();
        for key in
            rows.keys().chunks_exact(reference.len()).filter(|key| is_within(key, &reference))
        {
            skyline.add(key, ())?;
            check_limit(skyline.len(), key.len())?;
        }
    }
    (0..rows.len()).map(|row| running.add_key(rows.key(row)).map(|_| running.volume)).collect()
}
