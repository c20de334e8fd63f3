//! Continuous aggregate nearest neighbours: the `k` moving objects that are nearest to a set of
//! fixed landmarks in the plane, by the sum, the maximum or the minimum of their distances.
//!
//! ```
//! use cann::{Aggregate, Cann};
//!
//! let friends = [[0.0, 0.0], [4.0, 0.0], [2.0, 3.0]];
//! let mut taxis = Cann::new(&friends, Aggregate::Sum, 1)?;
//! taxis.place(7, [9.0, 9.0])?;
//! let changes = taxis.place(8, [2.0, 1.0])?;
//! assert!(changes.iter().map(|change| (change.id(), change.diff())).eq([(7, -1), (8, 1)]));
//!
//! taxis.remove(8);
//! assert!(taxis.nearest().map(|(id, _distance)| id).eq([7]));
//! # Ok::<(), cann::Error>(())
//! ```

mod landmarks;

use std::collections::BTreeSet;

use foldhash::HashMap;

use landmarks::Landmarks;

/// The squares of differences of larger coordinates could overflow.
const LARGEST_COORDINATE: f64 = 1e150;

/// How an object's distances to the landmarks become one number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Aggregate {
    /// The sum of the distances.
    Sum,
    /// The greatest distance.
    Max,
    /// The least distance.
    Min,
}

/// How an object is ruled out before all its distances are worked out. The choice affects only
/// speed, never the answer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Pruning {
    /// No pruning: every distance is computed.
    None,
    /// In the manner of H-CANN: by one test against all the landmarks together.
    #[default]
    Holistic,
    /// In the manner of P-CANN: landmark by landmark, starting with those most likely to prune.
    Progressive,
}

/// One object entering or leaving the answer. A call lists the objects that leave before those that
/// enter, each in order of id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Change {
    id: u64,
    diff: i8,
}

impl Change {
    /// The object that entered or left.
    pub fn id(&self) -> u64 {
        self.id
    }

    /// `1` if it entered, `-1` if it left.
    pub fn diff(&self) -> i8 {
        self.diff
    }
}

/// Why a call was refused. A refused call changes nothing.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// There are no landmarks.
    #[error("there must be at least one landmark")]
    NoLandmarks,
    /// `k` is 0.
    #[error("k must be 1 or more")]
    NoNeighbours,
    /// A coordinate is NaN, infinite or beyond 1e150.
    #[error("{position:?} is no position; give finite coordinates within 1e150")]
    #[non_exhaustive]
    BadPosition {
        /// The coordinates that were given.
        position: [f64; 2],
    },
}

/// An object's sort key: the bits of its aggregate distance, then its id. The bits of non-negative
/// floats sort as the floats do.
type Key = (u64, u64);

const NO_LIMIT: Key = (f64::INFINITY.to_bits(), u64::MAX);

/// The `k` nearest objects, kept up to date. Ties in distance go to the lower id. Distances are
/// worked out in `f64` from their squares, so those below about 1e-160 count as 0.
///
/// A `Cann` holds every object's position, but ranks only the objects within a threshold distance.
/// An update beyond the threshold costs a hash lookup and the pruning test, and one within it also
/// costs O(k log k). When fewer than `k` objects are left within the threshold, a pass over all the
/// objects sets a new threshold, with room for at least `k` spare objects.
#[derive(Clone, Debug)]
pub struct Cann {
    landmarks: Landmarks,
    k: usize,
    /// Each object's position, and whether the object is in `ranked`.
    objects: HashMap<u64, ([f64; 2], bool)>,
    /// Exactly the objects whose key is at most `threshold`.
    ranked: BTreeSet<Key>,
    threshold: Key,
    frozen: bool,
    answer: BTreeSet<u64>,
    changes: Vec<Change>,
}

fn check(position: [f64; 2]) -> Result<(), Error> {
    if position.iter().all(|value| value.abs() <= LARGEST_COORDINATE) {
        Ok(())
    } else {
        Err(Error::BadPosition { position })
    }
}

impl Cann {
    /// An exact query with no objects yet. It uses holistic pruning, which is most often the
    /// fastest.
    ///
    /// # Errors
    /// There are no landmarks, a landmark has a coordinate that is NaN, infinite or beyond 1e150,
    /// or `k` is 0.
    pub fn new(landmarks: &[[f64; 2]], aggregate: Aggregate, k: usize) -> Result<Self, Error> {
        landmarks.iter().copied().try_for_each(check)?;
        match (landmarks.len(), k) {
            (0, _) => Err(Error::NoLandmarks),
            (_, 0) => Err(Error::NoNeighbours),
            _ => Ok(Self {
                landmarks: Landmarks::new(landmarks, aggregate, Pruning::default()),
                k,
                objects: HashMap::default(),
                ranked: BTreeSet::new(),
                threshold: NO_LIMIT,
                frozen: false,
                answer: BTreeSet::new(),
                changes: Vec::new(),
            }),
        }
    }

    /// Sets the pruning. The progressive kind takes time quadratic in the landmarks to set up.
    #[must_use]
    pub fn pruning(self, pruning: Pruning) -> Self {
        Self { landmarks: self.landmarks.pruned_by(pruning), ..self }
    }

    /// Adds an object, or moves it. It costs one update.
    ///
    /// # Errors
    /// A coordinate is NaN, infinite or beyond 1e150.
    #[inline]
    pub fn place(&mut self, id: u64, position: [f64; 2]) -> Result<&[Change], Error> {
        check(position)?;
        let key =
            self.landmarks.key_unless_pruned(id, position).filter(|&key| key <= self.threshold);
        let old = self.objects.insert(id, (position, key.is_some()));
        Ok(self.rerank(id, old, key))
    }

    /// Removes an object, if it is there. It costs one update.
    pub fn remove(&mut self, id: u64) -> &[Change] {
        let old = self.objects.remove(&id);
        self.rerank(id, old, None)
    }

    /// The answer, nearest first, with each object's aggregate distance. It costs O(k).
    pub fn nearest(&self) -> impl Iterator<Item = (u64, f64)> {
        self.ranked.iter().take(self.k).map(|&(bits, id)| (id, f64::from_bits(bits)))
    }

    /// Starts the best-effort mode: the threshold stays at the present `k`th distance, and no
    /// update passes over all the objects. The answer is then always a prefix of the exact answer,
    /// but may have fewer than `k` objects. This call costs O(k log k).
    pub fn freeze(&mut self) {
        self.trim(self.k);
        self.frozen = true;
    }

    /// Goes back to exact answers, and returns a change for each object that was missing from the
    /// answer. If any were missing, this call costs a pass over all the objects.
    pub fn thaw(&mut self) -> &[Change] {
        self.frozen = false;
        self.changes.clear();
        self.settle();
        &self.changes
    }

    #[inline]
    fn rerank(&mut self, id: u64, old: Option<([f64; 2], bool)>, new: Option<Key>) -> &[Change] {
        self.changes.clear();
        let old =
            old.filter(|&(_, ranked)| ranked).map(|(position, _)| self.landmarks.key(id, position));
        if old.is_some() || new.is_some() {
            self.ranked.extend(new.filter(|_| old != new));
            if let Some(old) = old.filter(|_| old != new) {
                self.ranked.remove(&old);
            }
            self.settle();
        }
        &self.changes
    }

    fn settle(&mut self) {
        // A few spare objects make rebuilds rare even for a small k.
        let spare = self.k.max(8);
        if !self.frozen && self.ranked.len() < self.k.min(self.objects.len()) {
            self.rebuild(self.k.saturating_add(spare));
        } else if !self.frozen && self.ranked.len() > self.k.saturating_add(spare.saturating_mul(2))
        {
            self.trim(self.k + spare);
        }
        let answer: BTreeSet<u64> = self.nearest().map(|(id, _)| id).collect();
        self.changes.extend(self.answer.difference(&answer).map(|&id| Change { id, diff: -1 }));
        self.changes.extend(answer.difference(&self.answer).map(|&id| Change { id, diff: 1 }));
        self.answer = answer;
    }

    fn rebuild(&mut self, count: usize) {
        let mut keys: Vec<Key> = self
            .objects
            .iter()
            .map(|(&id, &(position, _))| self.landmarks.key(id, position))
            .collect();
        let threshold =
            if keys.len() >= count { *keys.select_nth_unstable(count - 1).1 } else { NO_LIMIT };
        keys.truncate(count);
        for (_, id) in &keys {
            self.objects.entry(*id).and_modify(|object| object.1 = true);
        }
        self.ranked = keys.into_iter().collect();
        self.set_threshold(threshold);
    }

    fn trim(&mut self, count: usize) {
        while self.ranked.len() > count
            && let Some((_, id)) = self.ranked.pop_last()
        {
            self.objects.entry(id).and_modify(|object| object.1 = false);
        }
        if let Some(&last) = self.ranked.last().filter(|_| self.ranked.len() == count) {
            self.set_threshold(last);
        }
    }

    fn set_threshold(&mut self, threshold: Key) {
        self.threshold = threshold;
        self.landmarks.set_limit(f64::from_bits(threshold.0));
    }
}
