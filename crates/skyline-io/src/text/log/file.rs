//! One file of a log, opened at its first row.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use same_file::Handle;

use super::form::{Form, Start};
use crate::error::Error;
use crate::growing::{Growing, Unending};
use crate::prefix::Prefix;
use crate::source::{Content, Progress, Source};
use crate::text::buffer::{Buffer, End};
use crate::text::csv::first_line_end;
use crate::text::opening;

/// The most bytes in a file's head.
const HEAD: usize = 4 << 10;
/// How much longer a file's titles may be than those of the log's first file.
const MORE_TITLES: usize = 12 << 10;

pub(super) struct LogFile {
    pub(super) path: PathBuf,
    pub(super) identity: Handle,
    pub(super) buffer: Buffer,
    /// The start of the rows. It is empty if there is none.
    pub(super) head: Vec<u8>,
    pub(super) start: Start,
    /// Whether the first thing after any header is a line end.
    pub(super) starts_with_line_end: bool,
    pub(super) progress: Progress,
    was_cut: Arc<AtomicBool>,
}

impl LogFile {
    pub(super) fn open(path: &Path, form: &Form) -> Result<Self, Error> {
        let name = path.display().to_string();
        let cannot_open = |cause| Error::Open { name: name.clone(), cause };
        let file = File::open(path).map_err(cannot_open)?;
        let identity = file.try_clone().and_then(Handle::from_file).map_err(cannot_open)?;
        let bytes = Growing::new(file);
        let was_cut = bytes.was_cut.clone();
        let mut source = Source::of_file(name.clone(), bytes)?;
        let (progress, is_text) = (source.progress.clone(), source.content == Content::Text);
        source.bytes = Box::new(Unending(source.bytes));
        let (mut buffer, _) = opening::open(source, &form.reading);
        buffer.end = End::Pause;

        // A writer that does not append goes on at its old offset when its file is cut, after zeros.
        let wanted = form.heading.preamble.len() + MORE_TITLES + HEAD;
        while buffer.ahead().len() < wanted && buffer.read_more() {
            if buffer.point.line == 1 {
                buffer.skip(buffer.ahead().iter().take_while(|&&byte| byte == 0).count());
            }
        }
        let is_empty = buffer.ahead().is_empty();
        let not_text = (!is_text).then_some(("not text", "a log's files must all be text"));
        if let Some((kind, way_out)) = opening::unsupported(buffer.ahead()).or(not_text) {
            return Err(Error::Unsupported { name, kind, way_out });
        } else if let Some(failure) = buffer.failure.take_if(|_| is_empty) {
            return Err(failure);
        }
        let start = form.start_of(buffer.ahead());
        if let Start::Header(length) | Start::Rows(length) = start {
            buffer.skip(length);
        }
        let rows = if start == Start::Unclear { &[] } else { buffer.ahead() };
        let starts_with_line_end = first_line_end(rows) == Some(0);
        let head = if rows.trim_ascii().is_empty() { &[] } else { &rows[..rows.len().min(HEAD)] };
        let (path, head) = (path.into(), head.into());
        Ok(Self { path, identity, buffer, head, start, starts_with_line_end, progress, was_cut })
    }

    /// Whether the file has a whole line of rows, or a long start of one.
    pub(super) fn has_a_line(&self) -> bool {
        self.head.len() == HEAD || first_line_end(self.head.trim_ascii_start()).is_some()
    }

    pub(super) fn was_cut(&self) -> bool {
        self.was_cut.load(Ordering::Relaxed)
    }

    pub(super) fn length(&self) -> u64 {
        self.identity.as_file().metadata().map_or(0, |about| about.len())
    }

    /// How long ago the file was last written.
    pub(super) fn quiet_for(&self) -> Option<Duration> {
        self.identity.as_file().metadata().ok()?.modified().ok()?.elapsed().ok()
    }

    pub(super) fn is_at(&self, path: &Path) -> bool {
        Handle::from_path(path).is_ok_and(|it| it == self.identity)
    }

    /// The text that has been taken.
    pub(super) fn read(&self) -> Prefix {
        self.buffer.point.prefix.unwrap_or_default()
    }

    /// Skips the text that has been `read` of this file or its original, if it starts with that.
    pub(super) fn skip_to(&mut self, read: Prefix) -> bool {
        self.buffer.seek(read).unwrap_or(false)
    }

    /// Whether all of this file's rows are the start of the other's.
    pub(super) fn is_start_of(&mut self, other: &mut Self) -> bool {
        loop {
            let [own, others] = [&mut self.buffer, &mut other.buffer].map(|buffer| {
                while buffer.ahead().is_empty() && buffer.read_more() {}
                buffer.ahead()
            });
            let length = own.len().min(others.len());
            if length == 0 || own[..length] != others[..length] {
                return own.is_empty();
            }
            self.buffer.skip(length);
            other.buffer.skip(length);
        }
    }
}
