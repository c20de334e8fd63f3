//! Finds a log's files by their content, while they are being renamed, copied and compressed.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::thread::sleep;
use std::time::{Instant, SystemTime};

use super::file::LogFile;
use super::form::Form;
use super::names::{Neighbour, Suffix, is_named_like, name_of, neighbours, without_compression};
use super::order::{self, Rotated, Standing};
use super::{POLL, ROTATION};
use crate::error::{Error, Gap};
use crate::prefix::Prefix;
use crate::text::bookmark::Trail;

/// Up to this many bytes are compared even in a file with another head. A bad row that has not been
/// taken may have been corrected there.
const SHORT_TEXT: u64 = 64 << 10;

pub(super) struct Search<'a> {
    /// The log's own path, where its newest file is.
    pub(super) log: &'a Path,
    pub(super) form: &'a Form,
    pub(super) trail: &'a Trail,
    /// What has been read of the current file.
    pub(super) read: Prefix,
    /// The current file, unless it is gone or there has been none.
    pub(super) current: Option<&'a LogFile>,
}

pub(super) struct Findings {
    pub(super) successor: Successor,
    /// Any gap before the successor.
    pub(super) gap: Option<Gap>,
    /// A new file that is passed over, since it is named in another way than the current file.
    pub(super) stranger: Option<PathBuf>,
    /// Whether the current file is no longer beside the log.
    pub(super) is_gone: bool,
}

/// What comes after the current file.
pub(super) enum Successor {
    /// The file, and its trail.
    File(Box<LogFile>, Trail),
    /// The current file's text in a new file, which is opened where reading had come to.
    Rewritten(Box<LogFile>),
    /// The new file has no row yet. It may have the line end that the current file lacks.
    NotYet { ends_line: bool },
}

fn starts_with(head: &[u8], start: Prefix) -> bool {
    head.get(..start.length as usize).is_some_and(|it| Prefix::of(it) == start)
}

fn are_alike(a: &[u8], b: &[u8]) -> bool {
    a.starts_with(b) || b.starts_with(a)
}

impl Search<'_> {
    fn open(&self, path: &Path) -> Option<LogFile> {
        LogFile::open(path, self.form).ok()
    }

    fn open_log(&self) -> Result<Option<LogFile>, Error> {
        let began = Instant::now();
        loop {
            match LogFile::open(self.log, self.form) {
                Err(Error::Open { cause, .. }) if cause.kind() == ErrorKind::NotFound => {
                    return Ok(None);
                }
                // A new log gets its owner and its mode a moment after it is made.
                Err(Error::Open { .. }) if began.elapsed() < ROTATION => sleep(POLL),
                outcome => return outcome.map(Some),
            }
        }
    }

    /// The neighbours that are not this run's own files.
    fn neighbours(&self, wanted: impl Fn(&Neighbour) -> bool) -> Vec<Neighbour> {
        let is_own = |path: &PathBuf| {
            let mut own = self.form.reading.written.iter();
            own.any(|it| {
                it.file_name() == path.file_name()
                    && same_file::is_same_file(it, path).is_ok_and(|is| is)
            })
        };
        neighbours(self.log, |it| wanted(it) && !is_own(&it.path))
    }

    /// The neighbours whose names are those of rotated files, or like the current file's name.
    fn list(&self) -> Vec<Neighbour> {
        let log = name_of(self.log);
        let example = self.current.map(|it| name_of(&it.path)).filter(|name| *name != log);
        let is_odd = |name: &String| Suffix::of(name, &log).is_none();
        let example = example.filter(is_odd);
        self.neighbours(|it| {
            it.suffix.is_some()
                || example
                    .as_ref()
                    .is_some_and(|example| is_named_like(&name_of(&it.path), example, &log))
        })
    }

    /// Runs `judge` on the rotated files and the log, again and again until none was moved meanwhile.
    fn survey<T>(&self, judge: impl Fn(Vec<Rotated>, Option<LogFile>) -> T) -> Result<T, Error> {
        loop {
            // The log is read first. So every file that is older than its rows is in the listing.
            let first = self.open_log()?;
            let listing = self.list();
            let mut files: Vec<_> = listing.iter().map(|it| self.describe(it)).collect();
            let log = self.open_log()?;
            let is_steady = match (&first, &log) {
                (Some(first), Some(log)) => {
                    first.identity == log.identity
                        && log.head.starts_with(&first.head)
                        && first.has_a_line() == log.has_a_line()
                }
                (first, log) => first.is_none() && log.is_none(),
            };
            if is_steady {
                self.discount_copies(&mut files, log.as_ref());
                let outcome = judge(files, log);
                if self.list() == listing {
                    return Ok(outcome);
                }
            }
        }
    }

    fn describe(&self, Neighbour { path, suffix, .. }: &Neighbour) -> Rotated {
        let head = self.open(path).map(|it| it.head);
        let standing = match &head {
            None => Standing::Unreadable,
            Some(head) if head.is_empty() => Standing::Void,
            Some(head) if self.trail.finished.iter().any(|it| starts_with(head, *it)) => {
                Standing::Finished
            }
            Some(_) => Standing::Unread,
        };
        let modified =
            path.metadata().and_then(|it| it.modified()).unwrap_or(SystemTime::UNIX_EPOCH);
        let (path, suffix, head) = (path.clone(), suffix.clone(), head.unwrap_or_default());
        Rotated { path, suffix, modified, head, standing }
    }

    fn is_copy(&self, file: &Rotated, (head, path): (&[u8], &Path)) -> bool {
        file.standing == Standing::Unread
            && !head.is_empty()
            && are_alike(&file.head, head)
            && self
                .open(&file.path)
                .zip(self.open(path))
                .is_some_and(|(mut copy, mut original)| copy.is_start_of(&mut original))
    }

    /// Leaves out a file that is being compressed from its neighbour, or is a copy of the start of another.
    fn discount_copies(&self, files: &mut Vec<Rotated>, log: Option<&LogFile>) {
        files.dedup_by(|later, plain| {
            without_compression(&name_of(&later.path)) == name_of(&plain.path)
                && are_alike(&later.head, &plain.head)
        });
        for at in 0..files.len() {
            let others = files
                .iter()
                .filter(|it| it.standing == Standing::Unread && it.path != files[at].path);
            let others = others.map(|it| (&it.head[..], &*it.path));
            let mut originals = log.map(|log| (&log.head[..], self.log)).into_iter().chain(others);
            if originals.any(|original| self.is_copy(&files[at], original)) {
                files[at].standing = Standing::Void;
            }
        }
    }

    fn has_our_head(&self, head: &[u8]) -> bool {
        self.trail.head.is_some_and(|it| starts_with(head, it))
    }

    /// The file, after the text that has been read, if it starts with that text.
    fn reopen(&self, mut file: LogFile) -> Option<LogFile> {
        let may_be_ours = self.read.length <= SHORT_TEXT
            || self.trail.head.is_none()
            || self.has_our_head(&file.head);
        (may_be_ours && file.skip_to(self.read)).then_some(file)
    }

    /// Finds the current file, and opens it where reading had come to. It must have the log's name or a
    /// rotated file's, unless it may have `any_name`.
    pub(super) fn current_file(&self, any_name: bool) -> Result<Option<LogFile>, Error> {
        let reopen = |path: &Path| self.reopen(self.open(path)?);
        let found = self.survey(|mut files, log| {
            // Of several files that start alike, the oldest unread one is the current one.
            files.sort_by_key(Rotated::time);
            let (unread, others): (Vec<_>, Vec<_>) = files
                .iter()
                .partition(|it| it.standing == Standing::Unread && self.has_our_head(&it.head));
            (unread.iter().find_map(|it| reopen(&it.path)))
                .or_else(|| log.and_then(|mut log| log.skip_to(self.read).then_some(log)))
                .or_else(|| others.iter().rev().find_map(|it| reopen(&it.path)))
        })?;
        Ok(found.or_else(|| {
            self.neighbours(|it| any_name && it.suffix.is_none())
                .iter()
                .find_map(|it| reopen(&it.path))
        }))
    }

    /// Marks the current file among the rotated ones, and returns its place.
    fn mark_current(&self, files: &mut [Rotated]) -> Option<usize> {
        let alike = || (0..files.len()).filter(|&at| self.has_our_head(&files[at].head));
        let compare = |at: usize| {
            let mut file = self.open(&files[at].path)?;
            Some((file.skip_to(self.read), file.read().length))
        };
        // The rows that are written between a copy and its truncation are not in the copy.
        let is_short_copy = |&at: &usize| {
            files[at].standing == Standing::Unread
                && compare(at).is_some_and(|(_, length)| length < self.read.length)
        };
        let at = (0..files.len())
            .find(|&at| self.current.is_some_and(|it| it.is_at(&files[at].path)))
            .or_else(|| alike().find(|&at| compare(at).is_some_and(|(is_same, _)| is_same)))
            .or_else(|| alike().find(is_short_copy))?;
        let current = files[at].clone();
        let starts_as_others_do = current.standing == Standing::Finished;
        files[at].standing = Standing::Current;
        for file in files {
            if starts_as_others_do
                && file.standing == Standing::Finished
                && file.time() > current.time()
            {
                file.standing = Standing::Unread;
            } else if self.is_copy(file, (&current.head, &current.path)) {
                file.standing = Standing::Void;
            }
        }
        Some(at)
    }

    /// What comes after the current file, which has been rotated.
    pub(super) fn successor(&self) -> Result<Findings, Error> {
        self.survey(|mut files, log| {
            let current = self.mark_current(&mut files).map(|at| files[at].clone());
            let pattern = current.as_ref().and_then(|it| it.suffix.as_ref()).map(|it| &it.pattern);
            let (series, strangers): (Vec<_>, Vec<_>) =
                files.iter().cloned().partition(|file| match &file.suffix {
                    Some(suffix) => {
                        pattern.map_or(!suffix.is_ambiguous, |it| *it == suffix.pattern)
                    }
                    None => true,
                });
            let is_new = |file: &Rotated| {
                file.standing == Standing::Unread
                    && file.suffix.as_ref().is_some_and(|it| !it.is_ambiguous)
            };
            let stranger = strangers.into_iter().find(is_new).map(|file| file.path);
            let (next, mut gap) = order::next(&series, self.trail.counters);
            let is_gone = current.is_none() && self.read.length > 0;
            if is_gone && let Some(next) = next {
                gap = Some(Gap::Before(next.path.clone()));
            } else if is_gone && log.as_ref().is_some_and(|log| self.has_our_head(&log.head)) {
                match self.open(self.log).and_then(|it| self.reopen(it)) {
                    Some(same) => {
                        let successor = Successor::Rewritten(same.into());
                        return Findings { successor, gap: None, stranger, is_gone: false };
                    }
                    None => gap = Some(Gap::Lost),
                }
            }

            let is_older = |file: &&Rotated| match file.standing {
                Standing::Finished | Standing::Current => true,
                _ => {
                    next.is_none()
                        && !file.head.is_empty()
                        && log.as_ref().is_some_and(|log| !are_alike(&file.head, &log.head))
                }
            };
            let mut trail = trail_after(&files, is_older);
            if let (Some(_), Some((least, _))) = (next, &mut trail.counters) {
                // The newest files may be the ones that are missing.
                *least = self.trail.counters.map_or(1, |(least, _)| least);
            }
            trail.finished.extend(self.trail.head.filter(|_| is_gone));
            let ends_line = log.as_ref().is_some_and(|log| log.starts_with_line_end);
            let has_rows = |log: &LogFile| {
                if self.form.reading.follows { log.has_a_line() } else { !log.head.is_empty() }
            };
            let file = match next {
                Some(next) => self.open(&next.path),
                None => log.filter(has_rows),
            };
            let successor = file
                .map_or(Successor::NotYet { ends_line }, |it| Successor::File(it.into(), trail));
            Findings { successor, gap, stranger, is_gone }
        })
    }

    /// The trail of a run that has none. The rotated files that were changed no later than `until`,
    /// or than the current file if that is one of them, are taken as finished.
    pub(super) fn first_trail(&self, until: Option<SystemTime>) -> Result<Trail, Error> {
        self.survey(|files, _| {
            let current =
                files.iter().find(|file| self.current.is_some_and(|it| it.is_at(&file.path)));
            trail_after(&files, |file| {
                file.standing == Standing::Unread
                    && current.is_none_or(|current| file.time() < current.time())
                    && until.is_none_or(|until| file.modified <= until)
            })
        })
    }
}

fn trail_after(files: &[Rotated], is_older: impl Fn(&&Rotated) -> bool) -> Trail {
    let counters = || files.iter().filter_map(Rotated::counter);
    Trail {
        finished: files.iter().filter(is_older).map(|it| Prefix::of(&it.head)).collect(),
        counters: counters().min().zip(counters().max()),
        ..Trail::default()
    }
}
