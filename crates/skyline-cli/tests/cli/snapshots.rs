//! `watch --snapshot` and `--clock wall`.

use std::io::{BufRead, BufReader, Write};

use crate::{Folder, assert_refused, printed, rows, spawn};

/// The time and the value of each of many tie-heavy rows.
fn table() -> Vec<(u32, String)> {
    let row = |n: u32| (n * n / 40, format!("{},{},{}", n * n / 40, n * 7 % 5, n * 11 % 4));
    (0..30).map(row).collect()
}

fn front_of<'a>(rows_so_far: impl Iterator<Item = &'a (u32, String)>) -> Vec<String> {
    let text: String = rows_so_far.map(|(_, row)| format!("{row}\n")).collect();
    rows("front --min a,b --algo naive", format!("t,a,b\n{text}"))
}

/// Without `_row`.
fn snapshots(flags: &str) -> Vec<String> {
    let text: String = table().iter().map(|(_, row)| format!("{row}\n")).collect();
    let without_id = |line: &String| {
        let [at, _, row] = line.splitn(3, ',').collect::<Vec<_>>()[..] else { panic!("{line}") };
        format!("{at}:{row}")
    };
    rows(&format!("watch --min a,b {flags}"), format!("t,a,b\n{text}"))
        .iter()
        .map(without_id)
        .collect()
}

#[test]
fn each_is_the_front_of_the_rows_that_are_live_then() {
    let table = table();
    let by_count = (4..=30usize).step_by(4).flat_map(|at| {
        let front = front_of(table[at.saturating_sub(6)..at].iter());
        front.into_iter().map(move |row| format!("{at}:{row}"))
    });
    assert_eq!(snapshots("--window 6 --snapshot 4"), by_count.collect::<Vec<_>>());

    let by_time = (0..=21).step_by(3).flat_map(|at| {
        let front = front_of(table.iter().filter(|(time, _)| *time <= at && at < time + 4));
        front.into_iter().map(move |row| format!("{at}:{row}"))
    });
    assert_eq!(snapshots("--time t --window 4s --snapshot 3s"), by_time.collect::<Vec<_>>());
}

#[test]
fn they_come_in_every_format() {
    let command = "watch --min a --snapshot 2";
    assert_eq!(
        printed(&format!("{command} --format jsonl"), "a\n5\n6\n"),
        "{\"_at\":2,\"_row\":1,\"a\":5}\n"
    );
    for name in ["out.parquet", "out.arrows"] {
        let folder = Folder::with(&[]);
        printed(&folder.expand(&format!("{command} -o @{name}")), "a\n5\n6\n");
        assert_eq!(printed("front --min _at", folder.read(name)), "_at,_row,a\n2,1,5\n");
    }
    assert_refused("watch --min a --snapshot 1m", "a\n", 2, "--snapshot that measures time");
}

#[test]
fn an_empty_one_is_a_row_with_only_its_time() {
    let (command, input) =
        ("watch --min a --time t --window 2s --snapshot 2s", "t,a\n1,5\n7,6\n8,7\n");
    let expected = "_at,_row,t,a\n2,1,1,5\n4,,,\n6,,,\n8,2,7,6\n";
    assert_eq!(printed(command, input), expected);
    assert_eq!(rows(&format!("{command} --format jsonl"), input)[0], r#"{"_at":4,"_row":null}"#);
    for name in ["out.parquet", "out.arrows"] {
        let folder = Folder::with(&[]);
        printed(&folder.expand(&format!("{command} -o @{name}")), input);
        let all = printed("front --min _at --layers 9", folder.read(name));
        assert!(all.contains(",,,\n") && all.lines().count() == 5, "{all}");
    }
    // The columns of this file may not hold nulls.
    let folder = Folder::with(&[("in", &crate::written::enums(&[("a", 1), ("b", 9)]))]);
    let command = "watch @in --min cost --time cost --window 1s --snapshot 5s -o @out.parquet";
    printed(&folder.expand(command), "");
    assert_eq!(rows("front --min _at", folder.read("out.parquet")), ["5,,,"]);
}

#[test]
fn a_long_pause_has_only_so_many_empty_ones() {
    let all = rows("watch --min a --time t --window 1s --snapshot 1s", "t,a\n1,5\n2000000,6\n");
    assert_eq!((all.len(), &*all[1000], &*all[1001]), (1002, "1001,,,", "2000000,2,2000000,6"));
}

/// The file was written from `t,a`, `1,5` and `3,6`, with a note of version 4. It must open for ever.
#[test]
fn a_stored_checkpoint_goes_on_with_the_same_snapshots_only() {
    let folder = Folder::with(&[("state", include_bytes!("stored/snapshots.checkpoint"))]);
    let command =
        |every| folder.expand(&format!("watch --min a --time t --checkpoint @state {every}"));
    for other in ["", "--snapshot 3s", "--snapshot 2"] {
        assert_refused(&command(other), "t,a\n", 1, "another query");
    }
    assert_eq!(rows(&command("--snapshot 2s"), "t,a\n7,4\n"), ["4,1,1,5", "6,1,1,5"]);
}

#[test]
fn the_wall_clock_releases_and_expires_rows_while_the_pipe_is_silent() {
    let mut child = spawn("watch --min a --time t --window 1h --lateness 1m --clock wall");
    let mut stdin = child.stdin.take().unwrap();
    stdin.write_all(b"t,a\n60,1\n").unwrap();
    let lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    assert!(lines.skip(1).take(2).eq(["60,1,arrived,1,60,1", "3660,-1,expired,1,60,1"]));
    drop(stdin);
    assert!(child.wait().unwrap().success());
}
