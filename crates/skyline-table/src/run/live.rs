//! A chosen subset of the live rows, whether or not they are beaten.

use foldhash::HashMap;
use skyline_core::{RowId, Tick, Window, is_live};

use super::store::Member;
use crate::batch::Batch;
use crate::error::Error;

/// Keeps the rows that its caller selects, with their records, until they expire, are replaced or
/// are removed.
#[derive(Debug)]
pub struct LiveRows {
    window: Window,
    arrivals: RowId,
    clocks: Clocks,
    /// The kept rows, in arrival order. Some may no longer be live.
    rows: Vec<Kept>,
    live_at_last_count: usize,
}

#[derive(Debug)]
struct Kept {
    member: Member,
    /// When the row expires. With a window for each group, this is on the group's own clock.
    expiry: Tick,
    key: Box<[u8]>,
}

/// Tells which kept rows are live.
#[derive(Debug, Default)]
struct Clocks {
    now: Tick,
    /// Each group's own clock, which counts its arrivals, if there is a window for each group.
    of_groups: HashMap<Box<[u8]>, Tick>,
    /// The kept rows that are still the latest of their keys.
    by_key: HashMap<Box<[u8]>, RowId>,
}

impl Clocks {
    fn is_live(&self, id: RowId, expiry: Tick, group: &[u8], key: &[u8]) -> bool {
        is_live(expiry, *self.of_groups.get(group).unwrap_or(&self.now))
            && (key.is_empty() || self.by_key.get(key) == Some(&id))
    }

    fn holds(&self, Kept { member, expiry, key }: &Kept) -> bool {
        self.is_live(member.id, *expiry, &member.group, key)
    }
}

impl LiveRows {
    /// An empty set of rows, for a query with this window.
    pub fn new(window: Window) -> Self {
        Self {
            window,
            arrivals: 0,
            clocks: Clocks::default(),
            rows: Vec::new(),
            live_at_last_count: 0,
        }
    }

    /// Takes a batch, and keeps the rows for which `is_wanted` is true. That function is given a
    /// row's id and its position in the batch.
    ///
    /// # Errors
    /// The batch's table could not give a record.
    pub fn push(
        &mut self,
        batch: &Batch,
        is_wanted: impl Fn(RowId, usize) -> bool,
    ) -> Result<(), Error> {
        let (first, mut wanted) = (self.arrivals + 1, Vec::new());
        let id = |row: usize| first + row as u64;
        for (rows, withdrawal) in batch.stretches() {
            for row in rows {
                let is_wanted = is_wanted(id(row), row);
                let expiry = self.arrive(batch, row, is_wanted);
                wanted.extend(is_wanted.then_some((row, expiry)));
            }
            if let Some(withdrawal) = withdrawal {
                self.clocks.now =
                    withdrawal.time.filter(|_| self.window.is_timed()).unwrap_or(self.clocks.now);
                self.clocks.by_key.remove(&withdrawal.key);
            }
        }
        wanted.retain(|&(row, expiry)| {
            self.clocks.is_live(id(row), expiry, batch.group(row), batch.key(row))
        });
        let records =
            batch.copy_records(&wanted.iter().map(|&(row, _)| row).collect::<Vec<_>>())?;
        for ((row, expiry), record) in wanted.into_iter().zip(records) {
            let mut member = Member { id: id(row), record, ..Member::default() };
            member.keep_values(batch, row);
            self.rows.push(Kept { member, expiry, key: batch.key(row).into() });
        }
        if self.rows.len().max(self.clocks.by_key.len()) > 2 * self.live_at_last_count {
            self.retain(|_| true);
        }
        Ok(())
    }

    /// Moves the clocks, and returns the row's expiry.
    fn arrive(&mut self, batch: &Batch, row: usize, is_kept: bool) -> Tick {
        self.arrivals += 1;
        let (Clocks { now, of_groups, by_key }, id) = (&mut self.clocks, self.arrivals);
        *now = batch.time(row).filter(|_| self.window.is_timed()).unwrap_or(id as Tick);
        match batch.key(row) {
            [] => {}
            key if is_kept => _ = by_key.insert(key.into(), id),
            key => _ = by_key.remove(key),
        }
        let arrival = match self.window {
            Window::CountPerGroup(_) => match of_groups.get_mut(batch.group(row)) {
                Some(now) => {
                    *now += 1;
                    *now
                }
                None => *of_groups.entry(batch.group(row).into()).or_default(),
            },
            _ => *now,
        };
        self.window.expiry(arrival, batch.until(row))
    }

    /// Drops every row that is no longer live, or for which `passes` is false.
    pub fn retain(&mut self, mut passes: impl FnMut(&Member) -> bool) {
        self.rows.retain(|row| self.clocks.holds(row) && passes(&row.member));
        self.clocks
            .by_key
            .retain(|_, id| self.rows.binary_search_by_key(id, |row| row.member.id).is_ok());
        self.live_at_last_count = self.rows.len();
    }

    /// The kept rows that are live, in arrival order.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &Member> {
        self.rows.iter().filter(|row| self.clocks.holds(row)).map(|row| &row.member)
    }

    pub(super) fn into_members(self) -> Vec<Member> {
        self.rows.into_iter().filter(|row| self.clocks.holds(row)).map(|row| row.member).collect()
    }
}
