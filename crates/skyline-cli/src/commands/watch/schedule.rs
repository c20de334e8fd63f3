//! What a watch does at intervals: it saves its state, publishes its skyline, and reports its counts.

use std::time::{Duration, Instant};

use skyline_io::{Current, Error, Input};
use skyline_table::{Counts, Length, Watch};

/// When the state is next saved.
pub(super) enum NextSave {
    AfterRecord(u64),
    At(Instant),
    Never,
}

impl NextSave {
    /// A time counts from now, so that a slow save cannot take all the time.
    pub(super) fn after(interval: Length, input: &Input) -> Self {
        match interval {
            Length::Rows(rows) => {
                Self::AfterRecord(input.intake().counts().read.saturating_add(rows))
            }
            Length::Nanoseconds(time) => {
                Instant::now().checked_add(Duration::from_nanos(time)).map_or(Self::Never, Self::At)
            }
        }
    }

    /// How many more records may be taken first.
    pub(super) fn room(&self, input: &Input) -> usize {
        match self {
            Self::AfterRecord(last) => {
                last.saturating_sub(input.intake().counts().read).try_into().unwrap_or(usize::MAX)
            }
            Self::At(time) if *time <= Instant::now() => 0,
            _ => usize::MAX,
        }
    }
}

/// Keeps the file of `--current` up to date.
pub(super) struct Publisher {
    current: Current,
    /// How many changes the skyline had had when it was last published.
    published: Option<u64>,
    next: Instant,
}

impl Publisher {
    /// The bounds of the pause between two writes. Within them, writing gets a tenth of the time.
    const SHORTEST_PAUSE: Duration = Duration::from_millis(100);
    const LONGEST_PAUSE: Duration = Duration::from_millis(500);

    pub(super) fn new(current: Current) -> Self {
        // A resumed watch is behind the file for a moment, and should not set it back.
        Self { current, published: None, next: Instant::now() + 2 * Self::SHORTEST_PAUSE }
    }

    pub(super) fn publish_if_due(&mut self, watch: &mut Watch, input: &Input) -> Result<(), Error> {
        if self.next <= Instant::now() { self.publish(watch, input) } else { Ok(()) }
    }

    /// Does nothing unless the skyline has changed.
    pub(super) fn publish(&mut self, watch: &mut Watch, input: &Input) -> Result<(), Error> {
        let (changes, start) = (Some(watch.tally().changes), Instant::now());
        if self.published != changes {
            self.current.publish(watch, input)?;
            let pause = (9 * start.elapsed()).clamp(Self::SHORTEST_PAUSE, Self::LONGEST_PAUSE);
            (self.published, self.next) = (changes, Instant::now() + pause);
        }
        Ok(())
    }
}

/// The lines of `--stats` while the watch runs. They come soon at first, and then once a minute.
pub(super) struct Reporter {
    began: Instant,
    next: Duration,
}

impl Reporter {
    const FIRST: Duration = Duration::from_secs(2);
    const LONGEST_PAUSE: Duration = Duration::from_secs(60);

    pub(super) fn new() -> Self {
        Self { began: Instant::now(), next: Self::FIRST }
    }

    pub(super) fn line_if_due(&mut self, watch: &Watch, input: &Input) -> Option<String> {
        let elapsed = Some(self.began.elapsed()).filter(|elapsed| *elapsed >= self.next)?;
        self.next = elapsed + elapsed.min(Self::LONGEST_PAUSE);
        let (tally, Counts { read, skipped, dropped, filtered, .. }) =
            (watch.tally(), input.intake().counts());
        Some(format!(
            "after {} s: read {read}, accepted {}, bad {}, late {dropped}, skipped {skipped}, \
             filtered out {filtered}, skyline {}, retained {}",
            elapsed.as_secs(),
            tally.arrivals,
            input.bad_rows(),
            tally.members,
            tally.retained,
        ))
    }
}
