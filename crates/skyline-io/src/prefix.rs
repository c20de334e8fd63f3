//! Recognises a file that has grown, but not otherwise changed.

/// The length and CRC-32 of all that has been read from, or written to, a file so far.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Prefix {
    /// In bytes or, in a table that is not text, in rows.
    pub(crate) length: u64,
    pub(crate) checksum: u32,
}

impl Prefix {
    pub(crate) fn of(bytes: &[u8]) -> Self {
        Self { length: bytes.len() as u64, checksum: crc32fast::hash(bytes) }
    }

    pub(crate) fn extend(&mut self, bytes: &[u8]) {
        self.extend_by(bytes.len(), bytes);
    }

    pub(crate) fn extend_by(&mut self, length: usize, bytes: &[u8]) {
        let mut hasher = crc32fast::Hasher::new_with_initial(self.checksum);
        hasher.update(bytes);
        (self.length, self.checksum) = (self.length + length as u64, hasher.finalize());
    }
}
