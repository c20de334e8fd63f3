//! The program as one stage of a live pipe.

use std::io::{BufRead, BufReader, Write};
use std::sync::mpsc;
use std::time::Duration;

use crate::spawn;

#[test]
fn each_change_comes_out_before_more_input_goes_in() {
    let mut child = spawn("watch --min a");
    let (mut stdin, stdout) = (child.stdin.take().unwrap(), child.stdout.take().unwrap());
    let (send, lines) = mpsc::channel();
    std::thread::spawn(move || {
        BufReader::new(stdout).lines().try_for_each(|line| send.send(line.unwrap()))
    });
    for (written, expected) in [
        ("a\n", "_at,_diff,_reason,_row,a"),
        ("2\n2", "1,1,arrived,1,2"),
        ("\r", "2,1,arrived,2,2"),
    ] {
        stdin.write_all(written.as_bytes()).unwrap();
        // The limit only turns a hang into a failure.
        assert_eq!(lines.recv_timeout(Duration::from_secs(60)).unwrap(), expected);
    }
    drop(stdin);
    assert!(child.wait().unwrap().success());
}

#[test]
fn a_mistyped_column_is_refused_while_the_pipe_is_still_open() {
    let mut child = spawn("watch --min prize");
    let mut stdin = child.stdin.take().unwrap();
    stdin.write_all(b"name,price\nx,1\n").unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(2));
}

#[test]
fn a_closed_output_is_a_quiet_success() {
    let mut child = spawn("gen --dist indep --dims 2 --rows 1000000000000");
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
}
