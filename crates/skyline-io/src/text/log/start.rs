//! Where a run starts in a log.

use std::path::PathBuf;
use std::time::SystemTime;

use super::Log;
use super::torn::Torn;
use crate::error::{Error, Gap};
use crate::prefix::Prefix;
use crate::text::bookmark::{Bookmark, Saved, Trail};
use crate::text::buffer::Point;

impl Log {
    /// Starts with the log's own file, or with any that has been rotated `since` a time.
    pub(in crate::text) fn begin(&mut self, since: Option<SystemTime>) -> Result<(), Error> {
        let mut trail = self.search().first_trail(since)?;
        if let Some(file) = &self.file {
            (trail.head, trail.path) = (Some(Prefix::of(&file.head)), file.path.clone());
        }
        self.trail = trail.into();
        self.bookmark.trail = self.trail.clone();
        Ok(())
    }

    /// Goes on from a saved place. Returns its file and its line, if the file is still there.
    pub(in crate::text) fn resume(
        &mut self,
        saved: Saved,
    ) -> Result<Option<(PathBuf, u64)>, Error> {
        let Saved { read, trail, is_same_name } = saved;
        let has_trail = trail.is_some();
        self.trail = trail.unwrap_or_default().into();
        self.bookmark = Bookmark { trail: self.trail.clone(), read, turns: 0 };
        if read.length > 0 {
            // Under another name, the log is more likely another input than this one after a rotation.
            self.file = self.search().current_file(is_same_name)?;
        }
        match (&self.file, self.trail.leftover.clone().filter(|_| is_same_name)) {
            (Some(file), _) => {
                let path = file.path.clone();
                self.trail = Trail { leftover: None, path, ..Trail::clone(&self.trail) }.into();
            }
            (None, Some(text)) => {
                let after = Bookmark { trail: self.finished_trail(Vec::new()), ..self.here() };
                self.torn = (!text.is_empty()).then_some(Torn { text, start: Point::START, after });
            }
            (None, None) if read.length > 0 => self.pass(Gap::Lost)?,
            (None, None) => {}
        }
        if !has_trail {
            self.begin(None)?;
        }
        Ok(self.file.as_ref().map(|file| (file.path.clone(), file.buffer.point.line)))
    }
}
