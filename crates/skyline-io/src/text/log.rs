//! A *log*: a file of text that grows and is rotated, read as one table. docs/checkpoints.md has the rules.

mod file;
mod form;
mod names;
mod order;
mod rotation;
mod search;
mod start;
mod torn;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::thread::sleep;
use std::time::{Duration, Instant};

use skyline_core::Tick;
use skyline_table::Doubtful;

use super::bookmark::{Bookmark, Extent, Trail};
use super::buffer::{Chunk, End, Point};
use super::first_rows::FirstRows;
use crate::error::{Error, Gap};
use crate::notice::Notice;
use crate::reading::system_clock;
use file::LogFile;
pub(super) use form::Form;

use rotation::{Left, Searches, Step};
use search::Search;
use torn::Torn;

/// How long a log that is followed is left alone after it had nothing more.
pub(crate) const POLL: Duration = Duration::from_millis(40);
/// A rotation takes several steps, and between them a file may seem to be missing for this long.
pub(crate) const ROTATION: Duration = Duration::from_secs(2);
/// A quote that has rows behind it is taken as never closed once it has been open for this long.
const OPEN_QUOTE: Duration = Duration::from_secs(1);

pub(super) struct Log {
    path: PathBuf,
    /// The name that the log was given by, if that is a link to `path` in another folder.
    link: Option<PathBuf>,
    pub(super) form: Form,
    doubtful: Doubtful,
    /// `None` before the first row, and while the file that was being read is gone.
    file: Option<LogFile>,
    trail: Arc<Trail>,
    /// As [`Bookmark::turns`].
    turns: u64,
    /// The end of the last chunk.
    pub(super) bookmark: Bookmark,
    torn: Option<Torn>,
    left: Option<Left>,
    /// When the log last had nothing more.
    last_idle: Option<Instant>,
    is_idle: bool,
    /// Since when rows have been waiting behind a quote that is open.
    stuck_since: Option<Instant>,
    searches: Searches,
    /// The gap that ends the log, once the state before it has been saved.
    gap: Option<Gap>,
    notices: Vec<Notice>,
}

impl Log {
    /// Reads nothing yet. Call [`begin`](Self::begin) or [`resume`](Self::resume) first.
    pub(super) fn new(path: &Path, form: Form, doubtful: Doubtful) -> Self {
        // Files are rotated where they really are, unless the link itself is moved on among them.
        let folder = |path: &Path| path.with_file_name(".").canonicalize().ok();
        let target = path.canonicalize().ok().filter(|target| folder(target) != folder(path));
        Self {
            link: target.is_some().then(|| path.into()),
            path: target.unwrap_or(path.into()),
            form,
            doubtful,
            file: None,
            trail: Arc::default(),
            turns: 0,
            bookmark: Bookmark::default(),
            torn: None,
            left: None,
            last_idle: None,
            is_idle: false,
            stuck_since: None,
            searches: Searches::default(),
            gap: None,
            notices: Vec::new(),
        }
    }

    /// The next records, as many as there are up to about `size` bytes. A log that is followed gives
    /// an empty chunk whenever it has nothing more, and any other log `None`.
    pub(super) fn next_chunk(&mut self, size: usize) -> Result<Option<Chunk>, Error> {
        if let Some(gap) = self.gap.take() {
            self.pass(gap)?;
        } else if let Some(since) = self.last_idle.filter(|_| self.is_idle) {
            sleep(POLL.saturating_sub(since.elapsed()));
        }
        let began = Instant::now();
        loop {
            let now = self.form.reading.clock.unwrap_or(system_clock)();
            let step = match self.read(size)? {
                Some(chunk) => Step::Give(chunk),
                None => self.follow_rotation(size, began)?,
            };
            match step {
                Step::Give(chunk) => return Ok(Some(chunk)),
                Step::ReadOn => {}
                Step::Rest if self.form.reading.follows => return Ok(Some(self.idle(now))),
                Step::Rest => return self.read_unfinished(size),
            }
        }
    }

    /// A chunk of the current file, if it has a whole record.
    fn read(&mut self, size: usize) -> Result<Option<Chunk>, Error> {
        if self.torn.is_some() {
            return Ok(self.mend());
        }
        let Some(file) = &mut self.file else { return Ok(None) };
        let Form { framing, header, first_rows, reading, .. } = &mut self.form;
        if first_rows.is_none_or(|it| !it.is_settled) {
            let found = FirstRows::survey(&mut file.buffer, (*framing, header), usize::MAX, None);
            // One row cannot show what is usual, so an unusual first row waits for a second.
            let is_unusual = |it: FirstRows| {
                !it.is_settled && (it.extra_fields > 0 || self.doubtful != Doubtful::Keep)
            };
            if reading.follows && found.is_some_and(is_unusual) && file.is_at(&self.path) {
                return Ok(None);
            }
            *first_rows = found.or(*first_rows);
        }
        let chunk = match file.buffer.next_chunk(*framing, size) {
            Err(error) if file.path != self.path => return Err(error.in_file(&file.path)),
            outcome => outcome?,
        };
        Ok(chunk.map(|chunk| {
            self.stuck_since = None;
            let after = if chunk.is_unfinished { self.bookmark.clone() } else { self.here() };
            self.hand_out(chunk, after, None)
        }))
    }

    /// At the end of a log that is not followed: its last line, if that has no end.
    fn read_unfinished(&mut self, size: usize) -> Result<Option<Chunk>, Error> {
        let is_whole = self.torn.is_none() && !self.is_rotated();
        if let Some(file) = self.file.as_mut().filter(|_| is_whole) {
            file.buffer.end = End::MayGrow;
        }
        let (last, has_notices) = (self.read(size)?, !self.notices.is_empty());
        Ok(last.or_else(|| has_notices.then(|| self.empty_chunk(self.bookmark.clone(), None))))
    }

    fn idle(&mut self, now: Tick) -> Chunk {
        self.look_back();
        let is_stuck = self
            .file
            .as_ref()
            .is_some_and(|it| self.torn.is_none() && self.form.hides_rows(it.buffer.ahead()));
        self.stuck_since = is_stuck.then(|| self.stuck_since.unwrap_or_else(Instant::now));
        if self.stuck_since.take_if(|since| since.elapsed() > OPEN_QUOTE).is_some()
            && let Some(file) = &mut self.file
        {
            let line = file.buffer.next_line();
            return self.hand_out(line, self.here(), None);
        }
        // The log is not silent while rows wait, or a wall clock would make them late.
        let chunk = self.empty_chunk(self.bookmark.clone(), (!is_stuck).then_some(now));
        (self.last_idle, self.is_idle) = (Some(Instant::now()), true);
        chunk
    }

    fn is_rotated(&self) -> bool {
        self.file.as_ref().is_none_or(|file| !file.is_at(&self.path))
    }

    /// The place that the current file has been read to.
    fn here(&self) -> Bookmark {
        let read = self.file.as_ref().map_or(self.bookmark.read, LogFile::read);
        Bookmark { trail: self.trail.clone(), read, turns: self.turns }
    }

    fn search(&self) -> Search<'_> {
        let (read, current) = (self.here().read, self.file.as_ref());
        Search { log: &self.path, form: &self.form, trail: &self.trail, read, current }
    }

    fn empty_chunk(&mut self, after: Bookmark, idle_at: Option<Tick>) -> Chunk {
        self.hand_out(Chunk::of(Point::START, Vec::new()), after, idle_at)
    }

    fn hand_out(&mut self, chunk: Chunk, after: Bookmark, idle_at: Option<Tick>) -> Chunk {
        self.is_idle = false;
        let before = std::mem::replace(&mut self.bookmark, after.clone());
        let progress = self.file.as_ref().map_or(0, |file| file.progress.load(Ordering::Relaxed));
        let notices = std::mem::take(&mut self.notices);
        Chunk { extent: Some(Extent { before, after, idle_at, progress, notices }), ..chunk }
    }
}
