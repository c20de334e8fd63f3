//! A skyline to and from a checkpoint.

use super::Skyline;
use crate::algorithm::{Entry, Journal};
use crate::checkpoint::{Checkpoint, describe, is_stored};
use crate::clock::Clock;
use crate::{Error, NEVER, RowId, Tick};

impl Skyline {
    /// The whole state as bytes, with a `note` of your own, such as your place in the input.
    ///
    /// A checkpoint holds the retained rows and no index. So its time and size follow those rows,
    /// and any algorithm can go on keeping the skyline from it. Later versions will read it.
    pub fn checkpoint(&self, note: &[u8]) -> Vec<u8> {
        self.checkpoint_with(note, |_| Vec::new())
    }

    /// As [`checkpoint`](Self::checkpoint), for a caller that keeps payloads itself. `payload`
    /// gives the bytes to store with each retained row.
    pub fn checkpoint_with(
        &self,
        note: &[u8],
        mut payload: impl FnMut(RowId) -> Vec<u8>,
    ) -> Vec<u8> {
        let (Clock { now, arrivals, window }, mut rows) = (self.clock, Vec::new());
        for (group, state) in self.groups.by_key() {
            state.retained(&mut |Entry { id, expiry, key }| {
                rows.extend(
                    is_stored(expiry, now, window)
                        .then(|| (id, expiry, group.to_vec(), key.to_vec(), payload(id))),
                );
            });
        }
        let is_whole = self.groups.plain.retains_every_live_row() || rows.len() as u64 == arrivals;
        let whole_after = if is_whole { self.whole_after } else { Some(now) };
        rows.sort_unstable_by_key(|row| row.0);
        Checkpoint {
            query: describe(&self.relation, window),
            now,
            arrivals,
            steps: self.journal.steps,
            whole_after,
            rows,
            note: note.to_vec(),
            is_keyed: false,
        }
        .to_bytes()
    }

    /// Replaces the state with a [checkpoint](Self::checkpoint)'s, and returns the note. From
    /// here on, the changes are those that the original would have given. It costs one insert for
    /// each row stored.
    ///
    /// # Errors
    /// The bytes are no checkpoint, or a damaged or newer one, or one of another relation or window.
    pub fn restore(&mut self, checkpoint: &[u8]) -> Result<Vec<u8>, Error> {
        self.restore_with(checkpoint, |_, _| Some(()))
    }

    /// As [`restore`](Self::restore). Before anything changes, `payload` gets each stored row's id
    /// and bytes, in arrival order.
    ///
    /// # Errors
    /// As [`restore`](Self::restore). If `payload` gives `None`, the checkpoint counts as damaged.
    pub fn restore_with(
        &mut self,
        checkpoint: &[u8],
        mut payload: impl FnMut(RowId, Vec<u8>) -> Option<()>,
    ) -> Result<Vec<u8>, Error> {
        let mut contents = Checkpoint::read(checkpoint, &self.relation, self.clock.window, false)?;
        for (id, .., bytes) in &mut contents.rows {
            payload(*id, std::mem::take(bytes)).ok_or(Error::DamagedCheckpoint)?;
        }
        self.replay(&contents);
        Ok(contents.note)
    }

    fn replay(&mut self, contents: &Checkpoint) {
        let window = self.clock.window;
        self.groups.clear();
        self.journal = Journal::new(window);
        for row @ (id, expiry, group, key, _) in &contents.rows {
            let (now, entry) =
                (contents.arrival(row, window).min(NEVER - 1), Entry::new(*id, *expiry, key));
            self.journal.arrive_on(&mut self.groups, now, entry.id, |groups, journal| {
                groups.restore(group, now, entry, journal);
            });
            self.journal.changes.clear();
        }
        self.journal.pass_time(&mut self.groups, contents.now);
        (self.clock.now, self.clock.arrivals, self.journal.steps) =
            (contents.now, contents.arrivals, contents.steps);
        self.whole_after = contents.whole_after;
    }

    /// Whether the checkpoint that this skyline was restored from may have left out live rows that
    /// arrived at `tick` or later. Such rows cannot affect the skyline, but a query about the past
    /// needs them.
    pub fn may_lack_rows_from(&self, tick: Tick) -> bool {
        Some(tick) <= self.whole_after
    }
}
