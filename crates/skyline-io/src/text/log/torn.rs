//! A line that one file of a log ends in the middle of, and that the next file may finish.

use memchr::memchr_iter;

use super::Log;
use crate::text::bookmark::Bookmark;
use crate::text::buffer::{Chunk, Point};
use crate::text::csv::{Framer, MOST_OPEN_LINES};

pub(super) struct Torn {
    pub(super) text: Vec<u8>,
    pub(super) start: Point,
    /// The place after the line, should it be whole as it is.
    pub(super) after: Bookmark,
}

impl Log {
    /// Takes the current file's unended last line as torn. If an earlier line is torn, and this one is
    /// no part of it, returns that line instead.
    pub(super) fn tear(&mut self) -> Option<Chunk> {
        let file = self.file.as_mut().filter(|file| !file.buffer.ahead().is_empty())?;
        let rest = file.buffer.ahead();
        let (text, start) = match &self.torn {
            Some(torn) if self.form.continues(&torn.text, rest, file.start) => {
                ([&torn.text, rest].concat(), torn.start)
            }
            Some(_) => return self.take_torn(),
            None => (rest.to_vec(), file.buffer.point),
        };
        file.buffer.skip(rest.len());
        let after = Bookmark { trail: self.finished_trail(Vec::new()), ..self.here() };
        self.torn = Some(Torn { text, start, after });
        None
    }

    /// The torn line, as a whole one.
    pub(super) fn take_torn(&mut self) -> Option<Chunk> {
        let Torn { mut text, start, after } = self.torn.take()?;
        text.push(b'\n');
        // The line takes the last of its file, which is a turn of its own.
        let after = Bookmark { turns: self.bookmark.turns + 1, ..after };
        self.turns += 1;
        Some(self.hand_out(Chunk::of(start, text), after, None))
    }

    /// The torn line, with the current file's first line if that is its rest. `None` until that has come.
    pub(super) fn mend(&mut self) -> Option<Chunk> {
        let (torn, file) = (&self.torn.as_ref()?.text, self.file.as_mut()?);
        let (mut text, end) = loop {
            let text = [torn, file.buffer.ahead()].concat();
            match Framer::new(self.form.framing).first_end(&text) {
                Some(end) if end >= torn.len() => break (text, end),
                None if memchr_iter(b'\n', &text).count() <= MOST_OPEN_LINES => {
                    file.buffer.read_more().then_some(())?
                }
                _ => return self.take_torn(),
            }
        };
        if !self.form.continues(torn, &text[torn.len()..end], file.start) {
            return self.take_torn();
        }
        let start = file.buffer.point;
        file.buffer.skip(end + 1 - torn.len());
        text.truncate(end + 1);
        self.torn = None;
        Some(self.hand_out(Chunk::of(start, text), self.here(), None))
    }
}
