//! Reads batches, with a progress bar and the input's warnings on standard error.

use std::fmt::Display;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use skyline_flags::{Failure, tell, warn};
use skyline_io::Input;
use skyline_table::Batch;

use crate::signals;

/// An input of fewer bytes is read before anyone would see a progress bar.
const LONG_INPUT: u64 = 32 << 20;

/// The progress bar, which is cleared when it is dropped.
#[derive(Debug)]
pub(crate) struct Progress(ProgressBar);

impl Progress {
    pub(crate) fn new(input: &mut Input, wants_bar: bool) -> Self {
        input.take_notices().iter().for_each(warn);
        let (_, length) = input.progress();
        if !wants_bar || input.is_endless() || length < LONG_INPUT {
            return Self(ProgressBar::hidden());
        }
        let style = ProgressStyle::with_template("{wide_bar} {bytes}/{total_bytes}, {eta} to go")
            .expect("a valid template");
        Self(ProgressBar::new(length).with_style(style).with_finish(ProgressFinish::AndClear))
    }

    pub(crate) fn clear(&self) {
        self.0.finish_and_clear();
    }

    /// Writes a line to standard error, above the bar.
    pub(crate) fn tell(&self, line: impl Display) {
        self.0.suspend(|| tell(line));
    }

    /// As [`Input::next_batch`], unless a signal has been caught.
    pub(crate) fn next_batch(
        &self,
        input: &mut Input,
        most: usize,
    ) -> Result<Option<Batch>, Failure> {
        // What has been read from a pipe cannot be read again, so a pipe stops only at its next read.
        if !input.must_be_drained() && signals::has_caught() {
            return Err(Failure::Stopped);
        }
        let batch = input.next_batch(most);
        input.take_notices().iter().for_each(|notice| self.0.suspend(|| warn(notice)));
        self.0.set_position(input.progress().0);
        Ok(batch?)
    }
}
