//! A pipe that falls silent, under a clock that the test sets.

use std::io::{self, PipeReader, Write};
use std::sync::Mutex;
use std::sync::atomic::{AtomicI64, Ordering};

use skyline_core::Reason;
use skyline_io::{Input, Reading};
use skyline_table::{Late, Query, Question, Watch};

const SECOND: i64 = 1_000_000_000;

static NOW: AtomicI64 = AtomicI64::new(0);
static PIPE: Mutex<Option<PipeReader>> = Mutex::new(None);

#[test]
fn rows_are_released_expire_and_come_too_late_by_the_clock() {
    let (reader, mut writer) = io::pipe().unwrap();
    *PIPE.lock().unwrap() = Some(reader);
    let mut reading = Reading::default();
    reading.open_pipe = Some(|_| Ok(Box::new(PIPE.lock().unwrap().take().unwrap())));
    reading.clock = Some(|| NOW.load(Ordering::SeqCst) * SECOND);
    let mut question = Question::default();
    (question.min, question.time) = (vec!["a".into()], Some("t".into()));
    (question.window, question.lateness) = ("10s".parse().ok(), 2 * SECOND as u64);
    question.late = Late::Drop;

    writer.write_all(b"t,a\n").unwrap();
    let mut input = Input::open(&["-"], &Query::new(question).unwrap(), reading).unwrap();
    let mut watch = Watch::new(input.query(), skyline_engine::Engine::new()).unwrap();
    let mut read = 0;
    for (row, now, expected) in [
        ("100,5\n", 101, None),
        ("", 103, Some((100, Reason::Arrived))),
        ("100,1\n", 111, None),
        ("", 50, None),
        ("", 112, Some((110, Reason::Expired))),
    ] {
        let mut changes = Vec::new();
        let mut step = |input: &mut Input| {
            let events = watch.push(input.next_batch(usize::MAX).unwrap().unwrap()).unwrap();
            changes.extend(events.map(|(event, _)| (event.at / SECOND, event.reason)));
        };
        writer.write_all(row.as_bytes()).unwrap();
        read += u64::from(!row.is_empty());
        while input.intake().counts().read < read {
            step(&mut input);
        }
        NOW.store(now, Ordering::SeqCst);
        step(&mut input);
        assert_eq!(changes, Vec::from_iter(expected), "at {now}");
    }
    assert_eq!(input.intake().counts().dropped, 1);

    // A dropped row does not count as activity, so time advances by the clock even though another
    // row is waiting to be read.
    writer.write_all(b"1,1\n2,1\n").unwrap();
    while input.intake().counts().dropped < 2 {
        input.next_batch(1).unwrap();
    }
    NOW.store(200, Ordering::SeqCst);
    let batch = input.next_batch(1).unwrap().unwrap();
    assert_eq!(batch.withdrawals()[0].time, Some(198 * SECOND));
}
