//! `watch --follow`, and what a watch does at intervals.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::time::{SystemTime, UNIX_EPOCH};

use crate::{Folder, assert_refused, printed, run, wait_until};

const WATCH: &str = "watch @log --min a --follow -o @out --checkpoint @state";

#[test]
fn a_half_written_line_waits_even_if_it_is_the_first() {
    let texts = [
        ["", "a,", "b\r\n900,\"x\r", "\ny\"\r\n8", "00,z\r\n7"],
        ["", "{\"a\":9", "00}\n{\"a\"", ":800,\"b\":\"z", "\"}\n{\"a\":7"],
    ];
    for pieces in texts {
        let folder = Folder::with(&[("log", b"")]);
        let mut watch = folder.start(WATCH);
        for piece in pieces {
            folder.append("log", piece);
            std::thread::sleep(std::time::Duration::from_millis(60));
        }
        watch.await_text(&folder, "out", "arrived,2");
        watch.stop();
        let whole = pieces.concat();
        assert_eq!(
            folder.text("out"),
            printed("watch --min a", &whole[..=whole.rfind('\n').unwrap()])
        );
    }
}

#[test]
fn a_character_of_another_encoding_may_be_torn() {
    let bytes: Vec<u8> =
        "\u{feff}a,b\n9,x\n8,é\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let (first, rest) = bytes.split_at(bytes.len() - 3);
    let folder = Folder::with(&[("log", first)]);
    let mut watch = folder.start(WATCH);
    watch.await_text(&folder, "out", "9,x");
    folder.append("log", rest);
    watch.await_text(&folder, "out", "8,é\n");
}

#[test]
fn backlogs_and_single_rows_may_take_turns() {
    let folder = Folder::with(&[("log", b"a,b\n")]);
    let mut watch = folder.start(&format!("{WATCH} --threads 3 --window 9"));
    for (round, count) in [60_000, 1, 1, 90_000, 2].into_iter().enumerate() {
        let rows = String::from_iter((0..count).map(|n| format!("{},x\n", 9 + n % 997)));
        folder.append("log", format!("{rows}0,end{round}\n"));
        watch.await_text(&folder, "out", &format!("end{round}"));
    }
    watch.stop();
    assert!(folder.text("out") == printed("watch --min a --window 9", folder.read("log")));
}

#[test]
fn the_wall_clock_moves_only_once_the_backlog_is_read() {
    let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_secs();
    let backlog = String::from_iter((0..100_000).map(|n| format!("{},{n}\n", now - 500_000 + n)));
    let folder = Folder::with(&[("log", format!("t,a\n{backlog}").as_bytes())]);
    let mut watch =
        folder.start(&format!("{WATCH} --time t --window 1s --clock wall --current @now"));
    watch.await_text(&folder, "out", "expired,100000,");
    watch.stop();
    assert_eq!((folder.text("out").lines().count(), &*folder.text("now")), (200_001, "t,a\n"));
}

#[test]
fn a_stray_quote_costs_its_own_line_and_makes_no_row_late() {
    let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_secs();
    let log = format!("t,a,b\n{0},9,x\n{0},8,\"y\n{0},7,z\n", now - 60);
    let folder = Folder::with(&[("log", log.as_bytes())]);
    let (status, said) = folder.start("watch @log --min a --follow").end();
    assert!(status == Some(1) && said.contains("line 3: a quote opens"), "{said}");
    let mut watch = folder.start(&format!("{WATCH} --time t --clock wall --bad-lines skip"));
    watch.await_text(&folder, "out", "7,z");
}

#[test]
fn the_state_is_saved_by_time_and_only_if_it_has_changed() {
    for input in ["@log --follow", "-"] {
        let folder = Folder::with(&[("log", b"a\n55555\n")]);
        let command =
            format!("watch {input} --min a -o @out --checkpoint @state --checkpoint-every 20ms");
        let mut watch = folder.start(&command);
        watch.0.stdin.as_mut().unwrap().write_all(b"a\n55555\n").unwrap();
        wait_until(|| {
            let state = fs::read(folder.path("state")).unwrap_or_default();
            let Some((body, checksum)) = state.split_last_chunk() else { return false };
            // A journal has no checksum of all that comes before it.
            crc32fast::hash(body) == u32::from_le_bytes(*checksum)
                && body.windows(5).any(|it| it == b"55555")
        });
        let modified = || folder.path("state").metadata().unwrap().modified().unwrap();
        let saved = modified();
        watch.stop();
        assert_eq!(modified(), saved);
    }
}

#[test]
fn a_resumed_watch_says_where_it_goes_on() {
    let folder = Folder::with(&[("log", b"title\na\n5\n6\n")]);
    let said = |command: &str| run(&folder.expand(command), "a\n1\n").stderr;
    let command = "watch @log --min a --checkpoint @state";
    assert_eq!(said(command), "");
    assert_eq!(
        said(command),
        folder.expand("going on from @state, after 2 rows, at line 5 of @log\n")
    );
    let command = "watch --min a --checkpoint @piped";
    assert_eq!(
        [said(command), said(command)],
        ["".into(), folder.expand("going on from @piped, after 1 row\n")]
    );
}

#[test]
fn counts_come_while_the_watch_runs() {
    let folder = Folder::with(&[("log", b"t,a\n5,1\n4,1\n6,x\n7,1,1\n8,\n9,2\n")]);
    let rules = "--time t --late drop --bad-lines skip --missing skip --stats";
    let mut watch = folder.start(&format!("{WATCH} {rules}"));
    let lines = BufReader::new(watch.0.stderr.take().unwrap()).lines().map(Result::unwrap);
    let line = lines.take(5).find(|line| line.starts_with("after ")).unwrap();
    assert!(
        line.contains("accepted 2, bad 2, late 1, skipped 1, filtered out 0, skyline 1"),
        "{line}"
    );
}

#[test]
fn only_one_plain_file_of_text_can_be_followed() {
    let zipped = zstd::encode_all(&b"a\n1\n"[..], 0).unwrap();
    let typed = crate::written::enums(&[("x", 1)]);
    let folder = Folder::with(&[("log", b"a\n1\n"), ("zipped", &zipped), ("typed", &typed)]);
    for input in ["-", "@log @log", "@", "@zipped", "@typed"] {
        assert_refused(
            &folder.expand(&format!("watch {input} --min a --follow")),
            "",
            2,
            "cannot follow",
        );
    }
    assert_refused(&folder.expand("watch @log --min b --follow"), "", 2, "\"b\"");
    assert_refused(&folder.expand("watch @none --min a --follow"), "", 1, "cannot open");
}
