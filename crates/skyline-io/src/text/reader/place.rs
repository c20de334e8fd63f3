//! Where a reader is in its text, and how a later run gets there again.

use std::path::{Path, PathBuf};

use skyline_core::Tick;

use super::TextReader;
use crate::ahead::lock;
use crate::error::Error;
use crate::feed::Current;
use crate::prefix::Prefix;
use crate::reading::Heading;
use crate::text::block::Block;
use crate::text::bookmark::{Bookmark, Extent, Saved};
use crate::text::first_rows::FirstRows;

impl TextReader {
    fn current(&self) -> Option<&Current<Block>> {
        self.feed.as_ref()?.current.as_ref()
    }

    fn extent(&self) -> Option<&Extent> {
        self.current()?.block.extent.as_ref()
    }

    /// The place after the records that have been taken. It means nothing unless the input is resumable.
    pub(crate) fn bookmark(&self) -> Bookmark {
        self.current().map_or_else(|| self.start.clone(), |it| it.block.bookmark(it.left.start))
    }

    /// How often a log has been seen to turn from one file to the next.
    pub(crate) fn turns(&self) -> u64 {
        let turns = |it: &Current<Block>| {
            let Extent { before, after, .. } = it.block.extent.as_ref()?;
            Some(if it.left.start > 0 || it.left.is_empty() { after.turns } else { before.turns })
        };
        self.current().and_then(turns).unwrap_or(self.start.turns)
    }

    /// If a log had nothing more when the current block was read, the time of that.
    pub(crate) fn idle_at(&self) -> Option<Tick> {
        self.extent()?.idle_at
    }

    /// The file of a log that the current block is from, and how many of its bytes have been read.
    pub(crate) fn file_of_log(&self) -> Option<(&Path, u64)> {
        self.extent().map(|it| (&*it.after.trail.path, it.progress))
    }

    /// If the text is a log's: its heading, and what its first rows have shown.
    pub(crate) fn form_of_log(&self) -> Option<(&Heading, Option<FirstRows>)> {
        let first_rows = lock(self.log.as_ref()?).form.first_rows.filter(|it| it.is_settled);
        Some((self.heading.as_ref()?, first_rows))
    }

    /// Skips the text of a workbook that has been `read`, and returns whether it starts with that. Call
    /// it before any record is taken.
    pub(crate) fn seek(&mut self, read: Prefix) -> Result<bool, Error> {
        self.start.read = read;
        self.buffer.as_mut().map_or(Ok(false), |buffer| buffer.seek(read))
    }

    /// As [`Log::resume`]. Call it before any record is taken.
    pub(crate) fn resume_log(
        &mut self,
        saved: Saved,
        first_rows: Option<FirstRows>,
    ) -> Result<Option<(PathBuf, u64)>, Error> {
        let Some(mut log) = self.log.as_deref().map(lock) else { return Ok(None) };
        log.form.first_rows = first_rows.or(log.form.first_rows);
        let place = log.resume(saved)?;
        self.start = log.bookmark.clone();
        Ok(place)
    }
}
