//! What has become of the records.

/// How many records have been read, and how many of them were left out for each reason.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counts {
    /// All the records that were read.
    pub read: u64,
    /// The records that were skipped for a missing value.
    pub skipped: u64,
    /// The records that were dropped because they came too late, or had a stray time.
    pub dropped: u64,
    /// The records among `dropped` that had a stray time.
    pub strays: u64,
    /// The records that failed a filter.
    pub filtered: u64,
    /// The records among `filtered` that failed only because a cell was missing.
    pub blanks_filtered: u64,
    /// The records that could not be read. A checkpoint keeps neither this count nor `most_late`.
    pub bad: u64,
    /// The least lateness, in nanoseconds, that would have let in all the dropped rows.
    pub most_late: u64,
}

impl Counts {
    pub(crate) fn add(&mut self, more: Self) {
        self.read += more.read;
        self.skipped += more.skipped;
        self.dropped += more.dropped;
        self.strays += more.strays;
        self.filtered += more.filtered;
        self.blanks_filtered += more.blanks_filtered;
        self.bad += more.bad;
        self.most_late = self.most_late.max(more.most_late);
    }
}
