//! What a watch does at intervals: it saves its state, and reports its counts.

use std::time::{Duration, Instant};

use skyline_io::Input;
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
