//! The checkpoint format. It stores rows, not trees, so any algorithm can go on from it.
//!
//! What a version means must never change.

use foldhash::HashMap;

use crate::{Column, Error, Relation, RowId, Tick, Window};

const MAGIC: &[u8; 8] = b"SKYLINE\x1a";

/// Version 2 adds windows for each group, and says at its end whether the rows have keys.
const NEWEST: u32 = 2;

/// A column's kind, its target's bits, its categories and a checksum of their order.
type StoredColumn = (u8, u64, Vec<String>, u32);

/// The columns, whether it is a reverse skyline, and the window's kind and length.
pub(crate) type StoredQuery = (Vec<StoredColumn>, bool, u8, u64);

/// A row's id, expiry, group, key and the caller's payload.
pub(crate) type StoredRow = (RowId, Tick, Vec<u8>, Vec<f64>, Vec<u8>);

/// A [checkpoint](crate::Skyline::checkpoint) that has been taken apart, with no skyline to restore
/// it into. Use it to read your note first, or to migrate your groups and payloads.
///
/// ```
/// use skyline_core::{Checkpoint, Column::Min, Naive, Skyline, Window};
///
/// let saved = Skyline::new(Naive::new(), [Min], Window::Unbounded)?.checkpoint(b"offset 0");
/// let (checkpoint, rest) = Checkpoint::take_from(&saved)?;
/// assert_eq!((checkpoint.note(), rest.len()), (&b"offset 0"[..], 0));
/// # Ok::<(), skyline_core::Error>(())
/// ```
///
/// # Format
///
/// A checkpoint is `SKYLINE` and the byte 0x1A, its version, a body in [postcard] encoding, and a
/// CRC-32 of all that. The version and the CRC-32 are 4 little-endian bytes each. The body holds:
///
/// 1. The columns. Each has a kind (0 min, 1 max, 2 near, 3 categories), the bits of its target, its
///    categories, and a checksum of their order.
/// 2. Whether it is a reverse skyline.
/// 3. The window's kind (0 count, 1 time, 2 per-row, 3 none, 4 count for each group) and length.
/// 4. The clock, the number of arrivals and the number of steps.
/// 5. Optionally, a tick: every live row that arrived after it is stored. With none, every live row is.
/// 6. The retained rows, by arrival number. Each has its number, expiry, group, key and payload. With
///    a count for each group, the expiry is a count of the group's arrivals.
/// 7. The caller's note.
/// 8. Whether the rows are those of a map, whose payloads include its keys. Version 1 lacks this byte.
///
/// [postcard]: https://postcard.jamesmunns.com/wire-format
#[derive(Debug)]
pub struct Checkpoint {
    pub(crate) query: StoredQuery,
    pub(crate) now: Tick,
    pub(crate) arrivals: RowId,
    pub(crate) steps: u64,
    /// Every live row that arrived after this tick is stored. With `None`, all live rows are stored.
    pub(crate) whole_after: Option<Tick>,
    /// The live retained rows, in order of id.
    pub(crate) rows: Vec<StoredRow>,
    pub(crate) note: Vec<u8>,
    /// Whether a `SkylineMap` wrote the checkpoint.
    pub(crate) is_keyed: bool,
}

pub(crate) fn describe(relation: &Relation, window: Window) -> StoredQuery {
    let column = |column: &Column| match column {
        Column::Min => (0, 0, vec![], 0),
        Column::Max => (1, 0, vec![], 0),
        Column::Near(target) => (2, (target + 0.0).to_bits(), vec![], 0),
        Column::Order(order) => (3, 0, order.values().to_vec(), order.checksum()),
    };
    let (kind, length) = match window {
        Window::Count(length) => (0, length),
        Window::Time(length) => (1, length),
        Window::PerRow => (2, 0),
        Window::Unbounded => (3, 0),
        Window::CountPerGroup(length) => (4, length),
    };
    (
        relation.columns().iter().map(column).collect(),
        relation.reverse_point().is_some(),
        kind,
        length,
    )
}

impl Checkpoint {
    /// Reads the checkpoint that `bytes` starts with, and returns it with the bytes that follow.
    ///
    /// # Errors
    /// The bytes are no checkpoint, or a damaged or newer one.
    pub fn take_from(bytes: &[u8]) -> Result<(Self, &[u8]), Error> {
        let rest = bytes.strip_prefix(MAGIC).ok_or(Error::NotACheckpoint)?;
        let (version, rest) = rest.split_first_chunk().ok_or(Error::DamagedCheckpoint)?;
        let version = u32::from_le_bytes(*version);
        if version > NEWEST {
            return Err(Error::NewerCheckpoint { version });
        }
        let damaged = |_| Error::DamagedCheckpoint;
        let ((query, now, arrivals, steps, whole_after, rows, note), rest) =
            postcard::take_from_bytes(rest).map_err(damaged)?;
        let (is_keyed, rest) = match version {
            1 => (false, rest),
            _ => postcard::take_from_bytes(rest).map_err(damaged)?,
        };
        let checksum = crc32fast::hash(&bytes[..bytes.len() - rest.len()]).to_le_bytes();
        let rest = rest.strip_prefix(&checksum).ok_or(Error::DamagedCheckpoint)?;
        Ok((Self { query, now, arrivals, steps, whole_after, rows, note, is_keyed }, rest))
    }

    /// The note that was saved with the rows.
    pub fn note(&self) -> &[u8] {
        &self.note
    }

    /// The group and the payload of each stored row, in arrival order.
    pub fn groups_and_payloads(&mut self) -> impl Iterator<Item = (&mut Vec<u8>, &mut Vec<u8>)> {
        self.rows.iter_mut().map(|(_, _, group, _, payload)| (group, payload))
    }

    /// The checkpoint as bytes that a skyline can restore, in the newest format.
    pub fn to_bytes(&self) -> Vec<u8> {
        let Self { query, now, arrivals, steps, whole_after, rows, note, is_keyed } = self;
        let body = (query, now, arrivals, steps, whole_after, rows, note, is_keyed);
        let mut bytes = postcard::to_extend(&body, [&MAGIC[..], &NEWEST.to_le_bytes()].concat())
            .expect("a vector has room");
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        bytes
    }

    /// Reads a checkpoint, and checks that it can be restored for this query.
    pub(crate) fn read(
        bytes: &[u8],
        relation: &Relation,
        window: Window,
        is_keyed: bool,
    ) -> Result<Self, Error> {
        let (checkpoint, rest) = Self::take_from(bytes)?;
        if checkpoint.query != describe(relation, window) || checkpoint.is_keyed != is_keyed {
            Err(Error::CheckpointOfAnotherQuery)
        } else if rest.is_empty() && checkpoint.is_sound(relation, window) {
            Ok(checkpoint)
        } else {
            Err(Error::DamagedCheckpoint)
        }
    }

    /// When a row arrived, as far as the window cares.
    pub(crate) fn arrival(&self, (id, expiry, ..): &StoredRow, window: Window) -> Tick {
        match window {
            Window::Count(_) | Window::CountPerGroup(_) | Window::Unbounded => *id as Tick,
            Window::Time(length) => expiry.saturating_sub_unsigned(length),
            Window::PerRow => self.now,
        }
    }

    /// Algorithms trust their rows, and a checksum shows only that the rows are as they were written.
    fn is_sound(&self, relation: &Relation, window: Window) -> bool {
        let row_is_sound = |row @ (id, expiry, _, key, _): &StoredRow| {
            let expiry_fits = match window {
                Window::Count(length) => {
                    Some(*expiry) == (*id as Tick).checked_add_unsigned(length)
                }
                Window::CountPerGroup(length) => (1..=length as Tick).contains(expiry),
                Window::Unbounded => *expiry == crate::NEVER,
                _ => true,
            };
            let is_live =
                self.arrival(row, window) <= self.now && is_stored(*expiry, self.now, window);
            (1..=self.arrivals).contains(id)
                && expiry_fits
                && is_live
                && relation.check_row(key).is_ok()
        };
        self.arrivals.max(self.steps) < 1 << 62
            && (window.is_timed() || self.now == self.arrivals as Tick)
            && self.rows.iter().all(row_is_sound)
            && self.rows.is_sorted_by(|a, b| a.0 < b.0)
            && self.expiries_are_in_order(window)
    }

    fn expiries_are_in_order(&self, window: Window) -> bool {
        let mut latest = HashMap::default();
        match window {
            Window::PerRow => true,
            Window::CountPerGroup(_) => self
                .rows
                .iter()
                .all(|(_, expiry, group, ..)| latest.insert(group, expiry) < Some(expiry)),
            _ => self.rows.is_sorted_by_key(|row| row.1),
        }
    }
}

/// Whether a row is live. With a window for each group, a stored expiry is the number of the
/// group's arrivals that will end the row.
pub(crate) fn is_stored(expiry: Tick, now: Tick, window: Window) -> bool {
    crate::is_live(expiry, if let Window::CountPerGroup(_) = window { 0 } else { now })
}
