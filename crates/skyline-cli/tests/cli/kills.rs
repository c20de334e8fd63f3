//! A watch on a pipe that is killed. Every row whose changes were printed must survive.

use std::fs;
use std::io::{BufRead, BufReader, Write};

use crate::{Folder, assert_refused, printed, rows, spawn, wait_until};

/// Sends some text to a watch, and kills it once its output holds `awaited`.
fn kill_after(folder: &Folder, command: &str, text: &str, awaited: &str) {
    let mut child = spawn(command);
    child.stdin.as_mut().unwrap().write_all(text.as_bytes()).unwrap();
    wait_until(|| folder.length("out") > 0 && folder.text("out").contains(awaited));
    child.kill().unwrap();
    child.wait().unwrap();
}

/// Each row is better than the last, so it is printed at once, and names its own number.
fn improving_row(number: usize) -> String {
    format!("{},{number}\n", 1_000_000_000 - number)
}

#[test]
fn two_hundred_kills_on_a_busy_pipe_lose_no_printed_row() {
    let folder = Folder::with(&[]);
    let command = folder
        .expand("watch --min a --window 50 -o @out --checkpoint @state --checkpoint-every 700");
    let mut taken = 0;
    for kill in 0..200 {
        let (mut child, before) = (spawn(&command), folder.length("out"));
        let mut stdin = child.stdin.take().unwrap();
        let writer = std::thread::spawn(move || {
            stdin.write_all(b"a,n\n")?;
            (taken..).step_by(20).try_for_each(|first| {
                stdin
                    .write_all(String::from_iter((first..first + 20).map(improving_row)).as_bytes())
            })
        });
        wait_until(|| folder.length("out") > before + 40 + kill % 7 * 3000);
        child.kill().unwrap();
        child.wait().unwrap();
        writer.join().unwrap().unwrap_err();

        let at_the_kill = folder.read("out");
        rows(&command, "a,n\n");
        let recovered = folder.text("out");
        assert!(recovered.as_bytes().starts_with(&at_the_kill), "kill {kill}");
        taken = 1 + recovered.trim_end().rsplit(',').next().unwrap().parse::<usize>().unwrap();
    }
    let whole = format!("a,n\n{}", String::from_iter((0..taken).map(improving_row)));
    assert!(folder.text("out") == printed("watch --min a --window 50", whole));
    assert_eq!(folder.names(), ["out", "state"]);
}

#[test]
fn held_rows_keys_groups_and_notation_survive() {
    let query = "watch --min p --by g --key id --where op!=sold --time t --window 9s --lateness 2s";
    let (header, first) =
        ("t;id;g;op;p\n", "1;a;x;ask;1,5\n3;b;x;ask;2\n2;c;y;ask;7\n6;a;x;sold;\n");
    let rest = "5;d;x;ask;1,750\n20;e;y;ask;9\n30;e;y;sold;\n";
    for (flags, awaited) in [("", ",c,y"), ("--snapshot 2s", ",c,y")] {
        let folder = Folder::with(&[]);
        let command =
            |name| folder.expand(&format!("{query} {flags} -o @{name} --checkpoint @{name}.state"));
        kill_after(&folder, &command("out"), &format!("{header}{first}"), awaited);
        rows(&command("out"), format!("{header}{rest}"));
        rows(&command("whole"), format!("{header}{first}{rest}"));
        assert_eq!(folder.text("out"), folder.text("whole"));
    }
}

#[test]
fn what_the_wall_clock_printed_survives() {
    let folder = Folder::with(&[]);
    let command = folder.expand("watch --min a --time t --window 1h -o @out --checkpoint @state");
    kill_after(&folder, &format!("{command} --clock wall"), "t,a\n60,1\n", "expired");
    let before = folder.text("out");
    rows(&command, "t,a\n");
    assert_eq!(folder.text("out"), before);
}

#[test]
fn standard_output_does_not_get_the_same_changes_again() {
    let folder = Folder::with(&[]);
    let command = folder.expand("watch --min a --checkpoint @state");
    let mut child = spawn(&command);
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    child.stdin.as_mut().unwrap().write_all(b"a\n5\n").unwrap();
    assert_eq!(lines.nth(1).unwrap().unwrap(), "1,1,arrived,1,5");
    // Once a later row is in the file, the first has been marked as printed.
    child.stdin.as_mut().unwrap().write_all(b"77777\n").unwrap();
    wait_until(|| folder.read("state").windows(5).any(|bytes| bytes == b"77777"));
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!(rows(&command, "a\n4\n"), ["3,-1,dominated,1,5", "3,1,arrived,3,4"]);
}

#[test]
fn a_journal_may_be_cut_short_but_not_altered() {
    let folder = Folder::with(&[]);
    let command = folder.expand("watch --min a -o @out --checkpoint @state");
    kill_after(&folder, &command, "a\n55555\n", "55555");
    let (state, output) = (folder.read("state"), folder.read("out"));
    let row = state.windows(5).position(|bytes| bytes == b"55555").unwrap();

    let altered = [&state[..row], b"6", &state[row + 1..], b"more"].concat();
    fs::write(folder.path("state"), altered).unwrap();
    assert_refused(&command, "a\n", 1, "damaged");
    for torn_end in [&[200, 0, 0, 0, 0, 0, 0, 0, 1, 2, 3, 4, 5][..], &[9], &[0; 40]] {
        fs::write(folder.path("state"), [&state, torn_end].concat()).unwrap();
        rows(&command, "a\n");
        assert_eq!(folder.read("out"), output);
    }
}
