//! A time with a mistyped year costs its own row alone.

use std::io::{BufRead, BufReader, Write};

use crate::{Folder, assert_refused, printed, rows, run, spawn};

const QUERY: &str = "watch --min a --time t --window 2d";
const GOOD: [&str; 4] = ["2024-03-01,5\n", "2024-03-02,6\n", "2024-03-03,7\n", "2024-03-04,8\n"];

fn table(rows: &[&str]) -> String {
    format!("t,a\n{}", rows.concat())
}

#[test]
fn a_stray_is_the_error_or_the_one_row_dropped() {
    for (stray, at) in ["2025-03-02,1\n", "2124-03-02,1\n", "3024-03-02,1\n"]
        .into_iter()
        .flat_map(|it| (0..4).map(move |at| (it, at)))
    {
        let input = table(&[&GOOD[..at], &[stray], &GOOD[at..]].concat());
        let folder = Folder::with(&[("in", input.as_bytes())]);
        for flags in ["@in", "-", "@in --lateness 1h", "@in --threads 2 --by a"] {
            let command = folder.expand(&format!("{QUERY} {flags}"));
            assert_refused(&command, &input, 1, &format!("line {}, column \"t\"", at + 2));
            let outcome = run(&format!("{command} --late drop"), &input);
            assert_eq!(
                outcome.stdout,
                printed(&command.replace(&folder.expand("@in"), "-"), table(&GOOD))
            );
            assert!(outcome.stderr.ends_with("dropped 1 row with a stray time\n"), "{outcome:?}");
        }
    }
}

#[test]
fn a_real_gap_is_no_stray() {
    let years = table(&["2020-01-01,1\n", "2021-01-01,2\n", "2022-01-01,3\n"]);
    assert_eq!(rows("front --min a --time t --window 2d", years), ["2022-01-01,3"]);
    // Within a window or the lateness of its neighbours, a row is merely early.
    let early = table(&[GOOD[0], "2024-05-01,1\n", GOOD[1]]);
    assert_refused("front --min a --time t --window 90d", &early, 1, "line 4");
    assert_eq!(rows("front --min a --time t --lateness 90d", &early), ["2024-05-01,1"]);
}

#[test]
fn a_stray_at_the_end_of_one_file_is_judged_by_the_next() {
    let (first, second) = (table(&[GOOD[0], "2025-03-02,1\n"]), table(&GOOD[1..]));
    let folder = Folder::with(&[("a", first.as_bytes()), ("b", second.as_bytes())]);
    let command = folder.expand(&format!("{QUERY} @a @b"));
    assert_refused(&command, "", 1, &folder.expand("@a, line 3"));
    assert_eq!(printed(&format!("{command} --late drop"), ""), printed(QUERY, table(&GOOD)));
}

#[test]
fn a_checkpoint_keeps_a_row_waiting_and_never_takes_a_stray() {
    let (first, expected) = ([GOOD[0], "2124-03-02,1\n"], printed(QUERY, table(&GOOD)));
    let folder = Folder::with(&[("in", table(&first).as_bytes())]);
    let of_pipe = folder.expand(&format!("{QUERY} -o @piped --checkpoint @pipe"));
    assert!(run(&of_pipe, table(&first)).stderr.contains("holds back 1 row"));
    assert_refused(
        &of_pipe,
        table(&GOOD[1..]),
        1,
        "line 3, column \"t\": \"2124-03-02T00:00:00Z\"",
    );
    rows(&of_pipe, table(&GOOD[1..]));
    assert_eq!(folder.text("piped"), expected);

    let of_file = folder.expand(&format!("{QUERY} @in --late drop -o @out --checkpoint @file"));
    rows(&of_file, "");
    std::fs::write(folder.path("in"), table(&[&first, &GOOD[1..]].concat())).unwrap();
    rows(&of_file, "");
    assert_eq!(folder.text("out"), expected);
}

#[test]
fn on_a_live_pipe_only_a_row_from_the_future_waits() {
    let mut child = spawn("watch --min a --time t --late drop");
    let mut stdin = child.stdin.take().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    let mut answer = |text: &str| {
        stdin.write_all(text.as_bytes()).unwrap();
        lines.find(|line| line.contains("arrived")).unwrap()
    };
    assert!(answer("t,a\n2020-01-01,9\n").ends_with(",1,2020-01-01,9"));
    assert!(answer("2021-01-01,8\n").ends_with(",2,2021-01-01,8"));
    assert!(answer("2121-01-02,1\n2021-01-02,7\n").ends_with(",3,2021-01-02,7"));
    drop(stdin);
    assert!(child.wait().unwrap().success());
}

#[test]
fn the_wall_clock_is_refused_for_a_file() {
    assert_refused(
        "watch data/flights.csv --min air_time --time ts --clock wall",
        "",
        2,
        "--follow",
    );
}
