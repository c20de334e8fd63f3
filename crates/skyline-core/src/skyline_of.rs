//! A skyline that keeps a payload of the caller's beside each row.

use crate::algorithm::Algorithm;
use crate::row::one_for_each;
use crate::{Batch, Change, Error, Member, Relation, Row, RowId, Skyline, Tick, Window};

/// Up to this many spare payloads are not worth a sweep.
const SLACK: usize = 64;

/// A [`Skyline`] that keeps a *payload*, any value of yours, beside each row, and hands it back
/// with each change.
///
/// Payloads whose rows can never return are dropped in sweeps. Each call starts with at most twice
/// as many payloads as the algorithm retains rows, plus 64.
///
/// ```
/// use skyline_core::{Column::{Max, Min}, Naive, SkylineOf, Window};
///
/// let mut laptops = SkylineOf::new(Naive::new(), [Min, Max], Window::Unbounded)?;
/// for (name, price, hours) in [("Ant", 900.0, 8.0), ("Bee", 700.0, 9.0), ("Cat", 999.0, 20.0)] {
///     for (change, name) in laptops.push(&[price, hours], name)? {
///         println!("{name}: {}", change.reason());
///     }
/// }
/// assert_eq!(laptops.members(), [&"Bee", &"Cat"]);
/// # Ok::<(), skyline_core::Error>(())
/// ```
#[derive(Debug)]
pub struct SkylineOf<T> {
    skyline: Skyline,
    /// In arrival order.
    payloads: Vec<(RowId, T)>,
}

impl<T> SkylineOf<T> {
    /// An empty skyline.
    ///
    /// # Errors
    /// As [`Skyline::new`].
    pub fn new(
        algorithm: impl Algorithm,
        relation: impl Into<Relation>,
        window: Window,
    ) -> Result<Self, Error> {
        Ok(Self { skyline: Skyline::new(algorithm, relation, window)?, payloads: Vec::new() })
    }

    /// As [`Skyline::distinct`].
    ///
    /// # Errors
    /// The window is not [`Window::Unbounded`].
    pub fn distinct(self) -> Result<Self, Error> {
        Ok(Self { skyline: self.skyline.distinct()?, ..self })
    }

    /// Adds one row and its payload. Each change costs a binary search for its payload.
    ///
    /// # Errors
    /// As [`Skyline::push`]. The payload is dropped.
    #[inline]
    pub fn push<'a>(
        &mut self,
        row: impl Into<Row<'a>>,
        payload: T,
    ) -> Result<Changes<'_, T>, Error> {
        self.sweep_if_due();
        self.skyline.push(row)?;
        self.payloads.push((self.skyline.arrivals(), payload));
        Ok(self.changes())
    }

    /// Adds many rows, and one payload for each. It costs what [`Skyline::push_batch`] does.
    /// The payloads may be endless, as `0..` is.
    ///
    /// # Errors
    /// As [`Skyline::push_batch`], or there are too few or too many payloads. They are dropped.
    pub fn push_batch<'a>(
        &mut self,
        batch: impl Into<Batch<'a>>,
        payloads: impl IntoIterator<Item = T>,
    ) -> Result<Changes<'_, T>, Error> {
        self.sweep_if_due();
        let (batch, first) = (batch.into(), self.skyline.arrivals() + 1);
        let rows = batch.values.len().div_ceil(self.skyline.width());
        let payloads = one_for_each(payloads, rows, "payloads")?;
        self.skyline.push_batch(batch)?;
        self.payloads.extend((first..).zip(payloads));
        Ok(self.changes())
    }

    /// Moves the clock to `time` with no arrival, as [`Skyline::advance`] does.
    ///
    /// # Errors
    /// As [`Skyline::advance`].
    pub fn advance(&mut self, time: Tick) -> Result<Changes<'_, T>, Error> {
        self.sweep_if_due();
        self.skyline.advance(time)?;
        Ok(self.changes())
    }

    /// How many rows are on the skyline, of all groups.
    pub fn len(&self) -> usize {
        self.skyline.len()
    }

    /// Whether the skyline has no rows.
    pub fn is_empty(&self) -> bool {
        self.skyline.is_empty()
    }

    /// The payloads of the rows on the skyline, of all groups, in arrival order. It costs
    /// [`Skyline::members`], and a binary search for each.
    pub fn members(&self) -> Vec<&T> {
        self.skyline.members().into_iter().map(|id| self.payload(id)).collect()
    }

    /// The payloads of the rows on one group's skyline, in arrival order. It costs
    /// [`Skyline::members_of`], and a binary search for each.
    pub fn members_of(&self, group: impl AsRef<[u8]>) -> Vec<&T> {
        self.skyline.members_of(group).into_iter().map(|id| self.payload(id)).collect()
    }

    /// The rows on the skyline with their values, groups and payloads, in arrival order. It costs
    /// [`Skyline::iter`], and a binary search for each.
    pub fn iter(&self) -> impl Iterator<Item = Member<&T>> {
        self.skyline.iter().map(|member| {
            let payload = self.payload(member.row);
            member.with(payload)
        })
    }

    /// Takes the rows on the skyline out, in arrival order, and drops the others.
    pub fn into_members(self) -> Vec<Member<T>> {
        let mut members = self.skyline.iter().peekable();
        let pair = |(id, payload)| Some(members.next_if(|member| member.row == id)?.with(payload));
        self.payloads.into_iter().filter_map(pair).collect()
    }

    /// As [`Skyline::groups`].
    pub fn groups(&self) -> Vec<&[u8]> {
        self.skyline.groups()
    }

    /// As [`Skyline::dominator`], with that row's payload.
    ///
    /// # Errors
    /// The row has the wrong width, or a value that its column cannot take.
    pub fn dominator<'a>(&self, row: impl Into<Row<'a>>) -> Result<Option<&T>, Error> {
        Ok(self.skyline.dominator(row)?.map(|id| self.payload(id)))
    }

    /// As [`Skyline::was_accepted`].
    pub fn was_accepted(&self) -> bool {
        self.skyline.was_accepted()
    }

    /// The relation that the skyline was made with.
    pub fn relation(&self) -> &Relation {
        self.skyline.relation()
    }

    /// The payload of a row, by binary search. It is there for every row that is retained.
    pub fn get(&self, row: RowId) -> Option<&T> {
        let index = self.payloads.binary_search_by_key(&row, |&(id, _)| id).ok()?;
        Some(&self.payloads[index].1)
    }

    /// As [`Skyline::checkpoint`], with each retained row's payload turned into bytes by `encode`.
    pub fn checkpoint(&self, note: &[u8], mut encode: impl FnMut(&T) -> Vec<u8>) -> Vec<u8> {
        self.skyline.checkpoint_with(note, |row| encode(self.payload(row)))
    }

    /// As [`Skyline::restore`], with each payload made again by `decode`.
    ///
    /// # Errors
    /// As [`Skyline::restore`]. If `decode` gives `None`, the checkpoint counts as damaged.
    pub fn restore(
        &mut self,
        checkpoint: &[u8],
        mut decode: impl FnMut(Vec<u8>) -> Option<T>,
    ) -> Result<Vec<u8>, Error> {
        let mut payloads = Vec::new();
        let note = self.skyline.restore_with(checkpoint, |id, bytes| {
            decode(bytes).map(|payload| payloads.push((id, payload)))
        })?;
        self.payloads = payloads;
        Ok(note)
    }

    /// The skyline underneath, for its size, clock and counters.
    pub fn skyline(&self) -> &Skyline {
        &self.skyline
    }

    fn payload(&self, row: RowId) -> &T {
        self.get(row).expect("an algorithm reports only rows that it retains")
    }

    fn changes(&self) -> Changes<'_, T> {
        Changes { changes: self.skyline.last_changes().iter(), owner: self }
    }

    /// Runs before a call rather than after it, since its changes lend out payloads that just left.
    #[inline]
    fn sweep_if_due(&mut self) {
        if self.payloads.len() > 2 * self.skyline.retained_len() + SLACK {
            self.sweep();
        }
    }

    fn sweep(&mut self) {
        let before = self.payloads.len();
        let mut retained = self.skyline.retained().into_iter().peekable();
        self.payloads.retain(|(id, _)| retained.next_if_eq(id).is_some());
        self.payloads.shrink_to(2 * before);
    }
}

/// The changes of one call to a [`SkylineOf`], each with the payload of its row.
#[derive(Debug)]
pub struct Changes<'a, T> {
    changes: std::slice::Iter<'a, Change>,
    owner: &'a SkylineOf<T>,
}

impl<'a, T> Iterator for Changes<'a, T> {
    type Item = (Change, &'a T);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        self.changes.next().map(|change| (*change, self.owner.payload(change.row)))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.changes.size_hint()
    }
}

impl<T> Clone for Changes<'_, T> {
    fn clone(&self) -> Self {
        Self { changes: self.changes.clone(), owner: self.owner }
    }
}

impl<T> ExactSizeIterator for Changes<'_, T> {}
