//! Keeps the file of `--current` up to date.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use skyline_io::{Current, Error, Input, publish_file};
use skyline_plot::Plot;
use skyline_table::{Answer, Batch, Watch};

use crate::commands::plotting;
use crate::commands::typed::Typed;

/// What the file holds.
pub(super) enum Content {
    Rows(Current),
    Page { path: PathBuf, plot: Box<Plot>, typed: Typed, files: Vec<PathBuf> },
}

impl Content {
    fn publish(&self, watch: &mut Watch, input: &Input) -> Result<(), Error> {
        match self {
            Self::Rows(current) => current.publish(watch, input),
            Self::Page { path, plot, typed, files } => {
                let mut answer = Answer::default();
                answer.picked = watch.described_members(input.query())?;
                answer.remarks.infeasibility = watch.infeasibility();
                let page = plotting::figure(plot, input, &answer, None)?
                    .page(&typed.on(files, input), true);
                publish_file(path, Some(page.as_bytes()))
            }
        }
    }
}

pub(super) struct Publisher {
    content: Content,
    /// How many changes the skyline had had when it was last published.
    published: Option<u64>,
    next: Instant,
}

impl Publisher {
    /// The bounds of the pause between two writes. Within them, writing gets a tenth of the time.
    const SHORTEST_PAUSE: Duration = Duration::from_millis(100);
    const LONGEST_PAUSE: Duration = Duration::from_millis(500);

    pub(super) fn new(content: Content) -> Self {
        // A resumed watch is behind the file for a moment, and should not set it back.
        Self { content, published: None, next: Instant::now() + 2 * Self::SHORTEST_PAUSE }
    }

    /// Takes each batch that the watch is given, for a page's sample of the beaten rows.
    pub(super) fn note(&mut self, batch: &Batch) {
        if let Content::Page { plot, .. } = &mut self.content {
            plot.note(batch);
        }
    }

    pub(super) fn publish_if_due(&mut self, watch: &mut Watch, input: &Input) -> Result<(), Error> {
        if self.next <= Instant::now() { self.publish(watch, input) } else { Ok(()) }
    }

    /// Does nothing unless the skyline has changed.
    pub(super) fn publish(&mut self, watch: &mut Watch, input: &Input) -> Result<(), Error> {
        let (changes, start) = (Some(watch.tally().changes), Instant::now());
        if self.published != changes {
            self.content.publish(watch, input)?;
            let pause = (9 * start.elapsed()).clamp(Self::SHORTEST_PAUSE, Self::LONGEST_PAUSE);
            (self.published, self.next) = (changes, Instant::now() + pause);
        }
        Ok(())
    }
}
