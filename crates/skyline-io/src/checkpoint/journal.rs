//! The batches of a pipe since the last save, which could not be read again.
//!
//! The journal follows the checkpoint in the same file, so one rename replaces both. It is a series
//! of frames, each its length as 8 little-endian bytes, its CRC-32 as 4, and then its bytes.

use std::fs::File;
use std::io::{self, Write};
use std::time::Instant;

use skyline_table::JournalEntry;

use super::v5::{Frame, UsualOpening};

/// A save is due once the journal is this long, and longer than the checkpoint.
const LONGEST: usize = 64 << 20;
/// The journal is synced for at most one part in this many of the time.
const SYNC_SHARE: u32 = 10;

#[derive(Debug)]
pub(super) struct Journal {
    file: File,
    /// How many more bytes may be written before a save is due.
    room: usize,
    /// The frame of the latest batch, if that only moved the clock and has printed nothing yet.
    tick: Vec<u8>,
    is_committed: bool,
    /// Whether something has been printed since the last [`Frame::Printed`].
    has_printed: bool,
    next_sync: Instant,
}

fn frame(head: &Frame, rest: &[u8]) -> Vec<u8> {
    let mut bytes = postcard::to_extend(head, vec![0; 12]).expect("a vector has room");
    bytes.extend_from_slice(rest);
    let (length, checksum) = (bytes.len() as u64 - 12, crc32fast::hash(&bytes[12..]));
    bytes[..8].copy_from_slice(&length.to_le_bytes());
    bytes[8..12].copy_from_slice(&checksum.to_le_bytes());
    bytes
}

impl Journal {
    /// An empty journal, at the end of a file that holds a checkpoint of this length.
    pub(super) fn after(file: File, length: usize) -> Self {
        let (room, next_sync) = (LONGEST.max(length), Instant::now());
        Self { file, room, tick: Vec::new(), is_committed: true, has_printed: false, next_sync }
    }

    pub(super) fn is_full(&self) -> bool {
        self.room == 0
    }

    fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.room = self.room.saturating_sub(bytes.len());
        self.file.write_all(bytes)
    }

    fn write_tick(&mut self) -> io::Result<()> {
        let tick = std::mem::take(&mut self.tick);
        self.write(&tick)
    }

    pub(super) fn add(&mut self, entry: &JournalEntry, opening: UsualOpening) -> io::Result<()> {
        let frame = frame(&Frame::Batch(opening), &entry.bytes);
        self.is_committed = false;
        if entry.is_tick {
            self.tick = frame;
            return Ok(());
        }
        self.write_tick().and_then(|()| self.write(&frame))
    }

    /// Makes the batches so far safe from a kill. It also makes them safe from a crash of the
    /// machine, unless a busy pipe has had its share of the time for that.
    #[inline]
    pub(super) fn commit(&mut self) -> io::Result<()> {
        if !self.is_committed {
            self.write_tick()?;
            let start = Instant::now();
            if start >= self.next_sync {
                self.file.sync_data()?;
                self.next_sync = start + start.elapsed() * SYNC_SHARE;
            }
            (self.is_committed, self.has_printed) = (true, true);
        }
        Ok(())
    }

    pub(super) fn mark_printed(&mut self) -> io::Result<()> {
        match std::mem::take(&mut self.has_printed) {
            true => self.write(&frame(&Frame::Printed, &[])),
            false => Ok(()),
        }
    }
}

/// A batch in a journal that was read.
#[derive(Debug)]
pub(super) struct Logged {
    pub(super) entry: Vec<u8>,
    pub(super) was_printed: bool,
}

/// The batches of a journal, and how the pipe's first rows started. `None` if the journal is
/// damaged. Its last frame may have been cut short, and nothing of that frame was printed.
pub(super) fn read(mut bytes: &[u8]) -> Option<(Vec<Logged>, UsualOpening)> {
    let (mut batches, mut opening, mut printed) = (Vec::new(), UsualOpening::Unknown, 0);
    while let Some((length, rest)) = bytes.split_first_chunk()
        && let Some((checksum, rest)) = rest.split_first_chunk()
        && let Some((frame, rest)) =
            rest.split_at_checked(u64::from_le_bytes(*length).try_into().ok()?)
    {
        if frame.is_empty() || crc32fast::hash(frame) != u32::from_le_bytes(*checksum) {
            // After a crash of the machine, a file may end in zeros.
            rest.iter().all(|&byte| byte == 0).then_some(())?;
            break;
        }
        match postcard::take_from_bytes(frame).ok()? {
            (Frame::Printed, _) => printed = batches.len(),
            (Frame::Batch(usual), entry) => {
                opening = usual;
                batches.push(Logged { entry: entry.into(), was_printed: false });
            }
        }
        bytes = rest;
    }
    batches[..printed].iter_mut().for_each(|batch| batch.was_printed = true);
    Some((batches, opening))
}
