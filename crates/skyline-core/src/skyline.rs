//! The one front type that wraps any algorithm.

mod stored;

use std::collections::BTreeMap;

use crate::algorithm::{Algorithm, Entry, Journal, Rival, State, Task};
use crate::clock::Clock;
use crate::groups::Groups;
use crate::{Batch, Change, Error, Member, Relation, Row, RowId, Tick, Window};

/// A batch reaches the algorithm in runs of this many rows, which bounds the copy of their keys.
const RUN: usize = 65_536;

/// A batch of up to this many rows stays in the cache from its check to its use.
const CACHED: usize = 8192;

/// The exact skyline of a stream, whose rows are known by their arrival numbers.
///
/// Each call that moves the stream on returns its [`Change`]s, from a buffer that the next call
/// reuses. What a step costs depends on the algorithm. To get payloads of your own back in place of
/// numbers, use [`SkylineOf`](crate::SkylineOf).
///
/// ```
/// use skyline_core::{Column::Min, Naive, Row, Skyline, Window};
///
/// let mut fares = Skyline::new(Naive::new(), [Min], Window::Time(60))?;
/// fares.push(Row::new(&[120.0]).at(0).group("Oslo"))?;
/// fares.push(Row::new(&[300.0]).at(10).group("Rome"))?;
/// fares.push(Row::new(&[150.0]).at(20).group("Oslo"))?;
/// assert_eq!(fares.members(), [1, 2]);
///
/// fares.advance(60)?;
/// assert_eq!(fares.members_of("Oslo"), [3]);
/// # Ok::<(), skyline_core::Error>(())
/// ```
#[derive(Debug)]
pub struct Skyline {
    relation: Relation,
    clock: Clock,
    groups: Groups,
    journal: Journal,
    keys: Vec<f64>,
    refuses_duplicates: bool,
    /// The checkpoint that the skyline was restored from may lack rows that arrived up to this tick.
    whole_after: Option<Tick>,
}

impl Skyline {
    /// An empty skyline.
    ///
    /// # Errors
    /// There are no columns, the window has length zero or counts more than 2^62 rows, or the
    /// algorithm cannot take this query.
    pub fn new(
        algorithm: impl Algorithm,
        relation: impl Into<Relation>,
        window: Window,
    ) -> Result<Self, Error> {
        let relation = relation.into();
        relation.check()?;
        let clock = Clock::new(window)?;
        algorithm.support().check(algorithm.name(), &relation, window)?;
        let task =
            Task { relation: relation.clone(), window, grouped: false, meter: Default::default() };
        Ok(Self {
            relation,
            clock,
            groups: Groups::new(Box::new(algorithm), task),
            journal: Journal::new(window),
            keys: Vec::new(),
            refuses_duplicates: false,
            whole_after: None,
        })
    }

    /// From now on, turns away a row that equals a member of its group, as an optimiser's archive
    /// needs. Such a row still has an arrival number. Each push then also costs what
    /// [`dominator`](Self::dominator) does. A checkpoint does not record this setting, so call
    /// this method on the skyline that restores it too.
    ///
    /// # Errors
    /// The window is not [`Window::Unbounded`]. A [`SkylineMap`](crate::SkylineMap) takes any.
    pub fn distinct(self) -> Result<Self, Error> {
        match self.window() {
            Window::Unbounded => Ok(Self { refuses_duplicates: true, ..self }),
            _ => Err(Error::DuplicatesInWindow),
        }
    }

    /// Adds one row, after moving the clock to its time. Its id is then [`Self::arrivals`]. It
    /// costs the algorithm's step for the row, and one for each moment of expiry that is passed.
    ///
    /// # Errors
    /// The row has the wrong width or a value that its column cannot take, or its time or expiry
    /// does not fit the window or the clock. Nothing has changed then, not even the clock.
    #[inline]
    pub fn push<'a>(&mut self, row: impl Into<Row<'a>>) -> Result<&[Change], Error> {
        let row = row.into();
        self.relation.check_row(row.values)?;
        let expiry = self.clock.admit(row.time, row.expiry)?;
        let key = self.relation.keys_of_checked(row.values, &mut self.keys);
        let (now, entry) = (self.clock.now, Entry::new(self.clock.arrivals, expiry, key));
        // Most pushes change nothing, and storing a length only to load it again would stall them.
        if !self.journal.changes.is_empty() {
            self.journal.changes.clear();
        }
        if !(self.refuses_duplicates && self.groups.has_member_equal_to(row.group, now, key)) {
            self.journal.arrive_on(&mut self.groups, now, entry.id, |groups, journal| {
                groups.insert(row.group, now, entry, journal);
            });
        }
        Ok(&self.journal.changes)
    }

    /// Adds many rows, with the same changes as pushing them one by one. It can be several times
    /// as fast, unless it has only a few rows for each group.
    ///
    /// # Errors
    /// [`Error::InBatch`] if [`push`](Self::push) would refuse any row, or
    /// [`Error::BatchLength`]. No row has been taken then.
    pub fn push_batch<'a>(&mut self, batch: impl Into<Batch<'a>>) -> Result<&[Change], Error> {
        self.take_batch(&batch.into())?;
        Ok(&self.journal.changes)
    }

    fn take_batch(&mut self, batch: &Batch<'_>) -> Result<(), Error> {
        if self.take_in_one_pass(batch) {
            return Ok(());
        }
        let (rows, width) = (self.clock.check_whole(batch, &self.relation)?, self.width());

        self.journal.changes.clear();
        for (number, values) in batch.values.chunks(RUN * width).enumerate() {
            let (start, keys) =
                (number * RUN, self.relation.keys_of_checked(values, &mut self.keys));
            let run = self.clock.admit_checked(batch, start..rows.min(start + RUN), keys);
            let groups = batch.groups.as_ref().map(|keys| &keys[start..]);
            if !self.refuses_duplicates {
                self.groups.insert_run(groups, run, &mut self.journal);
                continue;
            }
            for row in 0..run.len() {
                let (group, key) = (batch.group_of(start + row), run.entry(row).key);
                if !self.groups.has_member_equal_to(group, run.time(row), key) {
                    self.groups.insert_run(
                        Some(&[group]),
                        run.part(row..row + 1),
                        &mut self.journal,
                    );
                }
            }
        }
        Ok(())
    }

    /// Offers the algorithm a short batch in which nothing but a NaN can be wrong.
    fn take_in_one_pass(&mut self, batch: &Batch<'_>) -> bool {
        let rows = batch.values.len() / self.width();
        let is_fit = (1..=CACHED).contains(&rows)
            && self.relation.refuses_only_nan(batch.values)
            && !self.refuses_duplicates
            && batch.groups.is_none()
            && !self.groups.has_named()
            && batch.check_lengths(rows).is_ok()
            && self.clock.check_batch(batch, rows).is_ok();
        if !is_fit {
            return false;
        }
        let (mut clock, keys) =
            (self.clock, self.relation.keys_of_checked(batch.values, &mut self.keys));
        self.journal.changes.clear();
        let is_taken = self
            .groups
            .plain
            .try_insert_run(clock.admit_checked(batch, 0..rows, keys), &mut self.journal);
        if is_taken {
            self.clock = clock;
            self.journal.pass_time(&mut self.groups, clock.now);
        }
        is_taken
    }

    /// Moves the clock to `time` with no arrival, so that rows expire on an idle stream. It costs
    /// a step for each moment of expiry that is passed.
    ///
    /// # Errors
    /// `time` is before the clock, or the window counts rows.
    pub fn advance(&mut self, time: Tick) -> Result<&[Change], Error> {
        self.clock.advance(time)?;
        self.journal.changes.clear();
        self.journal.pass_time(&mut self.groups, time);
        Ok(&self.journal.changes)
    }

    /// The rows on the skyline, of all groups, in arrival order. It costs a pass over the retained
    /// rows at most, and a sort of the members.
    pub fn members(&self) -> Vec<RowId> {
        sorted_members(self.groups.states())
    }

    /// The rows on one group's skyline, in arrival order. It costs what [`members`](Self::members)
    /// would with no other group.
    pub fn members_of(&self, group: impl AsRef<[u8]>) -> Vec<RowId> {
        sorted_members(self.groups.state(group.as_ref()))
    }

    /// The rows on the skyline with their values and groups, in arrival order. It costs a pass over
    /// the retained rows, and a sort of the members.
    pub fn iter(&self) -> impl Iterator<Item = Member<()>> + use<> {
        let (ids, mut members) = (self.members(), Vec::new());
        for (group, state) in self.groups.by_key() {
            state.retained(&mut |row| {
                members.extend(
                    ids.binary_search(&row.id).ok().map(|_| self.relation.member(group, row)),
                );
            });
        }
        members.sort_unstable_by_key(|member| member.row);
        members.into_iter()
    }

    /// Takes the rows on the skyline out, as [`iter`](Self::iter) gives them.
    pub fn into_members(self) -> Vec<Member<()>> {
        self.iter().collect()
    }

    /// The keys of the groups that have members, sorted. It costs what [`members`](Self::members) does.
    pub fn groups(&self) -> Vec<&[u8]> {
        let groups = self.groups.by_key().filter(|(_, state)| !sorted_members([*state]).is_empty());
        let mut keys: Vec<_> = groups.map(|(key, _)| key).collect();
        keys.sort_unstable();
        keys
    }

    /// A member of the row's group that beats it now, if any does. Nothing is inserted, the row's
    /// time is not looked at, and which of several is found depends on the algorithm. In a reverse
    /// skyline it may be any live row.
    ///
    /// It costs a pass over the group's retained rows, unless the algorithm
    /// [asks an index](State::rival).
    ///
    /// ```
    /// use skyline_core::{Column::{Max, Min}, Naive, Skyline, Window};
    ///
    /// let mut hotels = Skyline::new(Naive::new(), [Min, Max], Window::Unbounded)?;
    /// hotels.push(&[80.0, 4.0])?;
    /// assert_eq!(hotels.dominator(&[90.0, 3.0])?, Some(1));
    /// assert_eq!(hotels.dominator(&[90.0, 5.0])?, None);
    /// # Ok::<(), skyline_core::Error>(())
    /// ```
    ///
    /// # Errors
    /// The row has the wrong width, or a value that its column cannot take.
    pub fn dominator<'a>(&self, row: impl Into<Row<'a>>) -> Result<Option<RowId>, Error> {
        let row = row.into();
        let key = self.relation.key(row.values)?;
        let rival = self.groups.rival(row.group, self.clock.now, &key);
        let beats = |rival: &Rival| !rival.is_equal || self.relation.excludes(&key, &key);
        Ok(rival.filter(beats).map(|rival| rival.row))
    }

    /// Whether the row that was just pushed entered the skyline at once. After a batch, the answer is
    /// about the batch's last row.
    pub fn was_accepted(&self) -> bool {
        self.journal.changes.last().is_some_and(|change| change.is_arrival_of(self.arrivals()))
    }

    /// How many rows are on the skyline, in constant time.
    pub fn len(&self) -> usize {
        self.journal.members
    }

    /// Whether the skyline is empty.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The rows that the algorithm still holds, in arrival order. No other row will appear in a
    /// later change, so whatever you keep for the others can go. It costs a sort of them.
    pub fn retained(&self) -> Vec<RowId> {
        let mut ids = Vec::with_capacity(self.retained_len());
        self.groups.states().for_each(|state| state.retained(&mut |row| ids.push(row.id)));
        ids.sort_unstable();
        ids
    }

    /// How many rows the algorithm still holds, in constant time.
    #[inline]
    pub fn retained_len(&self) -> usize {
        self.groups.retained_len()
    }

    /// Makes the algorithm drop now the rows that it would drop later in bulk. No answer changes.
    /// It costs a search for each retained row, and pays if you keep much data beside each row.
    pub fn collect_garbage(&mut self) {
        self.groups.collect_garbage(self.clock.now);
    }

    /// How many rows have been pushed, which is also the id of the latest.
    pub fn arrivals(&self) -> u64 {
        self.clock.arrivals
    }

    /// The clock. It starts at 0 if it counts rows, and at `Tick::MIN` if it measures time.
    pub fn now(&self) -> Tick {
        self.clock.now
    }

    /// The relation that the skyline was made with.
    pub fn relation(&self) -> &Relation {
        &self.relation
    }

    /// The window that the skyline was made with.
    pub fn window(&self) -> Window {
        self.clock.window
    }

    /// The algorithm's totals of work done, summed over the groups. They are for diagnosis: their
    /// names and meanings may change. It costs a pass over the groups.
    pub fn counters(&self) -> BTreeMap<&'static str, u64> {
        self.groups.counters()
    }

    /// The state of each group, in any order. An algorithm's crate can downcast them through
    /// [`Any`](std::any::Any) to offer queries of its own. With [`Window::CountPerGroup`] each state
    /// is wrapped in a clock of its own, and the downcast fails.
    pub fn states(&self) -> impl Iterator<Item = &dyn State> {
        self.groups.states()
    }

    pub(crate) fn width(&self) -> usize {
        self.relation.width()
    }

    pub(crate) fn last_changes(&self) -> &[Change] {
        &self.journal.changes
    }
}

fn sorted_members<'a>(states: impl IntoIterator<Item = &'a dyn State>) -> Vec<RowId> {
    let mut ids = Vec::new();
    states.into_iter().for_each(|state| state.members(&mut |id| ids.push(id)));
    ids.sort_unstable();
    ids
}
