//! Reads a file that another program appends to, and may cut short at any moment.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// How many of the last bytes that were read are checked to be still there.
const CHECKED: usize = 1 << 10;

/// A file that gives nothing more once it has been cut. Its length cannot show that: the file may have
/// grown past the place of the last read again.
pub(crate) struct Growing {
    file: File,
    offset: u64,
    last_bytes: Vec<u8>,
    pub(crate) was_cut: Arc<AtomicBool>,
}

impl Growing {
    pub(crate) fn new(file: File) -> Self {
        Self { file, offset: 0, last_bytes: Vec::new(), was_cut: Arc::default() }
    }

    fn has_last_bytes(&mut self) -> io::Result<bool> {
        let (length, mut found) = (self.last_bytes.len() as u64, Vec::with_capacity(CHECKED));
        self.file.seek(SeekFrom::Start(self.offset - length))?;
        (&self.file).take(length).read_to_end(&mut found)?;
        Ok(found == self.last_bytes)
    }
}

impl Read for Growing {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.file.seek(SeekFrom::Start(self.offset))?;
        let count = self.file.read(buffer)?;
        // The check comes after the read, so that no cut can fall between the two.
        if self.was_cut.load(Ordering::Relaxed) || !self.has_last_bytes()? {
            self.was_cut.store(true, Ordering::Relaxed);
            return Ok(0);
        }
        self.offset += count as u64;
        self.last_bytes.extend_from_slice(&buffer[count.saturating_sub(CHECKED)..count]);
        self.last_bytes.drain(..self.last_bytes.len().saturating_sub(CHECKED));
        Ok(count)
    }
}

/// Tells a decoder that its bytes have only paused. At an end, it would give up on a character of
/// which a part has come.
pub(crate) struct Unending<R>(pub(crate) R);

impl<R: Read> Read for Unending<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.0.read(buffer)? {
            0 if !buffer.is_empty() => Err(io::ErrorKind::WouldBlock.into()),
            count => Ok(count),
        }
    }
}
