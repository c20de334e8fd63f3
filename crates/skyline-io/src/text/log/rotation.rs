//! Moves from one file of a log to the next.
//!
//! A file is left only once the next one has a row. Until then the writer may still have the old one
//! open, and a file with no row cannot be told from any other.

use std::path::Path;
use std::sync::Arc;
use std::thread::sleep;
use std::time::{Duration, Instant, SystemTime};

use super::file::LogFile;
use super::form::Start;
use super::search::{Findings, Successor};
use super::{Log, POLL, ROTATION};
use crate::error::{Error, Gap};
use crate::notice::Notice;
use crate::prefix::Prefix;
use crate::text::bookmark::{Bookmark, Trail};
use crate::text::buffer::Chunk;

/// If a log is rotated this soon after its end was seen, no file is taken to have gone by unseen.
const LATELY: Duration = Duration::from_secs(1);
/// How long a file that has been left is watched for further rows. It keeps its disk space meanwhile.
const LINGERING: Duration = Duration::from_secs(60);

pub(super) enum Step {
    Give(Chunk),
    ReadOn,
    /// The log has nothing more for now.
    Rest,
}

/// The file before the current one.
pub(super) struct Left {
    file: LogFile,
    length: u64,
    since: Instant,
}

/// Spares a log that is quiet after a rotation from being searched again and again.
#[derive(Default)]
pub(super) struct Searches {
    /// The size and the time of the log, and of its folder.
    looks: [Option<(u64, SystemTime)>; 2],
    /// How many searches have found no new row while they looked so.
    fruitless: u32,
}

impl Searches {
    /// One search is not enough, since a file's time does not change within a tick of the system's clock.
    fn are_enough(&mut self, log: &Path) -> bool {
        let look = |path: &Path| path.metadata().and_then(|it| Ok((it.len(), it.modified()?))).ok();
        let looks = [look(log), look(&log.with_file_name("."))];
        if self.looks != looks {
            *self = Self { looks, fruitless: 0 };
        }
        self.fruitless >= 2
    }
}

impl Log {
    /// What to do at the end of the current file. The wait for the next records `began` at that time.
    pub(super) fn follow_rotation(&mut self, size: usize, began: Instant) -> Result<Step, Error> {
        if let Some(target) = self.link.as_ref().and_then(|link| link.canonicalize().ok()) {
            self.path = target;
        }
        if self.file.as_ref().is_some_and(LogFile::was_cut) {
            return self.find_copy();
        } else if !self.is_rotated() || self.searches.are_enough(&self.path) {
            return Ok(Step::Rest);
        }
        let was_watching = self.was_idle_lately();
        let Findings { successor, mut gap, stranger, is_gone } = self.search().successor()?;
        // Counters need not start at 1, and only a rotation that is seen can show where they do.
        let is_first_rotation = was_watching && self.trail.counters.is_none();
        gap.take_if(|gap| is_first_rotation && matches!(gap, Gap::After(_)));
        // Each of several writers takes a moment to move on.
        if let Some(quiet) = self.file.as_ref().and_then(LogFile::quiet_for) {
            sleep(POLL.saturating_sub(quiet));
        }
        if let Some(chunk) = self.read(size)? {
            return Ok(Step::Give(chunk));
        }
        let (skips_gaps, has_rows) =
            (self.form.reading.skips_gaps, matches!(successor, Successor::File(..)));
        match gap {
            Some(_) if skips_gaps && !has_rows => {}
            Some(_) if began.elapsed() < ROTATION => {
                sleep(POLL);
                return Ok(Step::ReadOn);
            }
            Some(gap) if skips_gaps => self.pass(gap)?,
            Some(gap) => return Ok(self.stop_at(gap)),
            None => {}
        }
        match successor {
            Successor::Rewritten(file) => (self.file, self.torn) = (Some(*file), None),
            Successor::File(file, trail) => match self.tear() {
                Some(chunk) => return Ok(Step::Give(chunk)),
                None => {
                    let is_unsure = is_gone && !was_watching && !self.notices.iter().any(is_of_gap);
                    self.notices.extend(is_unsure.then(|| Notice::Unseen(self.path.clone())));
                    self.notices.extend(stranger.map(Notice::NotRotated));
                    self.enter(*file, trail)?
                }
            },
            Successor::NotYet { ends_line } => {
                let line = ends_line.then(|| self.tear().or_else(|| self.take_torn())).flatten();
                let chunk = line.or_else(|| self.note_rotation());
                self.searches.fruitless += u32::from(chunk.is_none());
                return Ok(chunk.map_or(Step::Rest, Step::Give));
            }
        }
        Ok(Step::ReadOn)
    }

    /// Goes on in the copy of a file that has been cut. With no copy, the file is given up.
    fn find_copy(&mut self) -> Result<Step, Error> {
        let copy = self.search().current_file(true)?.and_then(|mut copy| {
            let unended = self.file.as_ref()?.buffer.ahead();
            while copy.buffer.ahead().len() < unended.len() && copy.buffer.read_more() {}
            copy.buffer.ahead().starts_with(unended).then_some(copy)
        });
        if let Some(copy) = copy {
            self.trail = Trail { path: copy.path.clone(), ..Trail::clone(&self.trail) }.into();
            self.file = Some(copy);
            return Ok(Step::ReadOn);
        } else if let Some(chunk) = self.tear() {
            return Ok(Step::Give(chunk));
        }
        self.file = None;
        if !self.was_idle_lately() {
            return Ok(self.stop_at(Gap::Lost));
        }
        self.notices.push(Notice::Cut(self.path.clone()));
        Ok(Step::ReadOn)
    }

    fn was_idle_lately(&self) -> bool {
        self.last_idle.is_some_and(|since| since.elapsed() < LATELY)
    }

    fn enter(&mut self, file: LogFile, trail: Trail) -> Result<(), Error> {
        if file.start == Start::OtherHeader {
            return Err(Error::OtherHeader { path: file.path });
        }
        let (head, path) = (Some(Prefix::of(&file.head)), file.path.clone());
        self.trail = Trail { head, path, ..trail }.into();
        self.turns += u64::from(self.bookmark.read.length > 0);
        self.left = self.file.replace(file).map(|file| Left {
            length: file.length(),
            file,
            since: Instant::now(),
        });
        Ok(())
    }

    /// Tells of any rows that were written to a file after it was left.
    pub(super) fn look_back(&mut self) {
        self.left.take_if(|left| left.since.elapsed() > LINGERING);
        if let Some(left) = self.left.take_if(|left| left.file.length() > left.length) {
            self.notices.push(Notice::WrittenLate(left.file.path));
        }
    }

    /// The current file's trail, once nothing but this is left of the file.
    pub(super) fn finished_trail(&self, leftover: Vec<u8>) -> Arc<Trail> {
        Trail { leftover: Some(leftover), ..Trail::clone(&self.trail) }.into()
    }

    /// Notes that the current file is no longer needed, unless that has been noted.
    fn note_rotation(&mut self) -> Option<Chunk> {
        let torn = self.torn.as_ref().map_or(&[][..], |torn| &torn.text);
        let leftover = [torn, self.file.as_ref().map_or(&[], |file| file.buffer.ahead())].concat();
        let Bookmark { trail, read, turns } = &self.bookmark;
        let is_in_current = read.length > 0 && *turns == self.turns;
        (is_in_current && trail.leftover.as_ref() != Some(&leftover))
            .then(|| self.turn(self.finished_trail(leftover)))
    }

    /// An empty chunk, after which the state is saved.
    fn turn(&mut self, trail: Arc<Trail>) -> Chunk {
        self.turns += 1;
        self.empty_chunk(Bookmark { trail, turns: self.turns, ..self.bookmark }, None)
    }

    /// Lets the state be saved, and then meets the gap.
    fn stop_at(&mut self, gap: Gap) -> Step {
        self.gap = Some(gap);
        Step::Give(self.turn(self.bookmark.trail.clone()))
    }

    /// Fails at a gap, unless gaps are to be skipped.
    pub(super) fn pass(&mut self, gap: Gap) -> Result<(), Error> {
        let log = self.path.clone();
        if !self.form.reading.skips_gaps {
            return Err(Error::Gap { log, gap });
        } else if !self.notices.iter().any(is_of_gap) {
            self.notices.push(Notice::Gap(log, gap));
        }
        Ok(())
    }
}

fn is_of_gap(notice: &Notice) -> bool {
    matches!(notice, Notice::Gap(..) | Notice::Cut(_))
}
