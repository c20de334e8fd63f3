//! Which of a log's rotated files comes next, and whether one is missing before it.
//!
//! Counters may rise or fall with age, and compressing a file may change its time. So the files that
//! have been read show which way the names run, and times decide only where names cannot.

use std::cmp::Reverse;
use std::path::PathBuf;
use std::time::SystemTime;

use super::names::Suffix;
use crate::error::Gap;

/// The first three are in order of age.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Standing {
    Finished,
    /// The file that is being read.
    Current,
    Unread,
    /// It has no rows, or is a copy of another file's start. Only its name counts.
    Void,
    Unreadable,
}

#[derive(Clone, Debug)]
pub(super) struct Rotated {
    pub(super) path: PathBuf,
    pub(super) suffix: Option<Suffix>,
    pub(super) modified: SystemTime,
    pub(super) head: Vec<u8>,
    pub(super) standing: Standing,
}

impl Rotated {
    pub(super) fn counter(&self) -> Option<u64> {
        self.suffix.as_ref()?.counter
    }

    fn pattern(&self) -> Option<&str> {
        Some(&self.suffix.as_ref()?.pattern)
    }

    /// Of two files with the same time, the one with the greater counter is taken to be older.
    pub(super) fn time(&self) -> impl Ord + use<> {
        (self.modified, Reverse(self.counter()), self.suffix.clone())
    }

    fn has_rows(&self) -> bool {
        self.standing <= Standing::Unread
    }
}

/// The oldest unread file, if there is one, and any gap before it or else before the log itself. `files`
/// are in order of their suffixes. `counters` are the [trail's](crate::text::Trail).
pub(super) fn next(
    files: &[Rotated],
    counters: Option<(u64, u64)>,
) -> (Option<&Rotated>, Option<Gap>) {
    let (least_counter, greatest_counter) = counters.unwrap_or((1, 0));
    let is_open = |it: &&Rotated| matches!(it.standing, Standing::Current | Standing::Unread);
    let Some(example) = files.iter().find(is_open) else { return (None, None) };
    let pattern = example.pattern();
    if pattern.is_none() || files.iter().filter(is_open).any(|it| it.pattern() != pattern) {
        return (first_by_time(files.iter(), |it| it.standing == Standing::Unread), None);
    }
    let mut series: Vec<_> = files.iter().filter(|it| it.pattern() == pattern).collect();
    let with_rows: Vec<_> = series.iter().filter(|it| it.has_rows()).collect();
    let may_rise = with_rows.is_sorted_by_key(|it| it.standing);
    let may_fall = with_rows.is_sorted_by_key(|it| Reverse(it.standing));
    let rises = match (example.counter(), may_rise, may_fall) {
        (Some(counter), true, true) => {
            (greatest_counter > 1 && counter == greatest_counter + 1)
                || with_rows[0].modified < with_rows[with_rows.len() - 1].modified
        }
        (_, true, _) => true,
        (Some(_), _, true) => false,
        _ => return (first_by_time(series.into_iter(), Rotated::has_rows), None),
    };
    if !rises {
        series.reverse();
    }
    let last_read = series.iter().rposition(|it| it.standing < Standing::Unread);
    let unread = series.iter().position(|it| it.standing == Standing::Unread);
    let passed = &series[last_read.or(unread).unwrap_or(0)..=unread.unwrap_or(series.len() - 1)];
    let unreadable = passed.iter().find(|it| it.standing == Standing::Unreadable);
    let has_skip = |pair: &&[&Rotated]| {
        pair[0].counter().zip(pair[1].counter()).is_some_and(|(a, b)| a.abs_diff(b) > 1)
    };
    let stops_short =
        |last: &&&Rotated| !rises && unread.is_none() && last.counter() > Some(least_counter);
    let before_gap =
        passed.windows(2).find(has_skip).map(|pair| &pair[0]).or(passed.last().filter(stops_short));
    let gap = unreadable
        .map(|it| Gap::Unreadable(it.path.clone()))
        .or(before_gap.map(|it| Gap::After(it.path.clone())));
    (unread.map(|at| series[at]), gap)
}

fn first_by_time<'a>(
    files: impl Iterator<Item = &'a Rotated> + Clone,
    is_candidate: impl Fn(&Rotated) -> bool,
) -> Option<&'a Rotated> {
    let current = files.clone().find(|it| it.standing == Standing::Current).map(Rotated::time);
    files.filter(|it| is_candidate(it) && Some(it.time()) > current).min_by_key(|it| it.time())
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    /// Each file is its suffix, a letter for its standing, and its time.
    fn next_of(files: &str, greatest_counter: u64) -> String {
        let file = |text: &str| {
            let [suffix, standing, time] = Vec::from_iter(text.split(' '))[..] else { panic!() };
            Rotated {
                path: suffix.into(),
                suffix: Suffix::of(&format!("log{suffix}"), "log"),
                modified: SystemTime::UNIX_EPOCH + Duration::from_secs(time.parse().unwrap()),
                head: Vec::new(),
                standing: match standing {
                    "f" => Standing::Finished,
                    "c" => Standing::Current,
                    "u" => Standing::Unread,
                    "v" => Standing::Void,
                    _ => Standing::Unreadable,
                },
            }
        };
        let files: Vec<_> = files.split(", ").map(file).collect();
        let (file, gap) = next(&files, (greatest_counter > 0).then_some((1, greatest_counter)));
        let name = file.map_or("log".into(), |it| it.path.display().to_string());
        gap.map_or(name.clone(), |gap| format!("{name} {gap:?}"))
    }

    #[test]
    fn names_give_the_order_whatever_the_times() {
        assert_eq!(next_of(".1 u 1, .2 u 2, .3 c 3, .4 f 4", 1), ".2");
        assert_eq!(next_of(".1 f 4, .2 c 3, .3 u 2, .4 u 1", 1), ".3");
        assert_eq!(next_of(".1 u 0, .2 v 0, .3 c 0", 0), ".1");
        assert_eq!(next_of("-20250301 c 5, -20250307 u 2, -20250309 u 1", 0), "-20250307");
        assert_eq!(next_of(".7 c 0", 6), "log");
    }

    #[test]
    fn times_give_the_order_where_names_cannot() {
        assert_eq!(next_of(".1 u 4, .2 f 1, .3 c 2, .4 u 3", 4), ".4");
        assert_eq!(next_of(".a u 3, .b c 1, .c u 2, .d u 0", 0), ".c");
        assert_eq!(next_of(".1 u 2, .2 u 1", 0), ".2");
        assert_eq!(next_of(".1 u 1, .2 u 2", 0), ".1");
    }

    #[test]
    fn a_skipped_counter_or_an_unreadable_file_is_a_gap() {
        assert_eq!(next_of(".1 u 0, .3 c 0", 0), r#".1 After(".3")"#);
        assert_eq!(next_of(".2 c 0", 1), r#"log After(".2")"#);
        assert_eq!(next_of(".2 v 0, .3 c 0, .4 f 0", 1), r#"log After(".2")"#);
        assert_eq!(next_of(".1 f 0, .2 c 0, .4 u 0", 1), r#".4 After(".2")"#);
        assert_eq!(next_of(".1 x 0, .2 c 0", 0), r#"log Unreadable(".1")"#);
        assert_eq!(next_of(".1 c 0, .2 x 0, .9 f 0", 8), "log");
    }
}
