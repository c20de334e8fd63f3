//! Puts rows that come a little late back in time order.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use skyline_core::Tick;

use super::decoder::Decoded;

/// A row that is held back, with its record.
pub(super) type Held = (Decoded, Vec<u8>);

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub(super) struct Reorder {
    /// By time, and then by the order in which they came.
    held: BTreeMap<(Tick, u64), Held>,
    taken: u64,
    /// The latest time so far, and its line.
    latest: Option<(Tick, u64)>,
    /// No row may still come with an earlier time.
    watermark: Option<Tick>,
}

impl Reorder {
    /// Notes a row's time. If it is too late, returns how late, and behind which line.
    #[inline]
    pub(super) fn admit(&mut self, time: Tick, line: u64, lateness: u64) -> Result<(), (u64, u64)> {
        match self.latest {
            Some((latest, line)) if Some(time) < self.watermark => {
                return Err((latest.abs_diff(time), line));
            }
            Some((latest, _)) if time < latest => {}
            _ => self.latest = Some((time, line)),
        }
        self.watermark = self.watermark.max(Some(time.saturating_sub_unsigned(lateness)));
        Ok(())
    }

    pub(super) fn hold(&mut self, time: Tick, row: Held) {
        self.held.insert((time, self.taken), row);
        self.taken += 1;
    }

    #[inline]
    pub(super) fn release(&mut self) -> Option<Held> {
        self.held
            .first_entry()
            .filter(|first| Some(first.key().0) <= self.watermark)
            .map(|first| first.remove())
    }

    /// Lets all the rows go, since no more will come.
    pub(super) fn finish(&mut self) {
        self.watermark = self.latest.map(|(time, _)| time);
    }

    pub(super) fn len(&self) -> usize {
        self.held.len()
    }
}
