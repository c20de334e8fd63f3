//! Runs that SIGINT, SIGTERM or SIGHUP ends.

use std::io::{Read, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, Output};
use std::sync::atomic::AtomicBool;

use flate2::write::GzEncoder;

use crate::{Folder, printed, rows, wait_until};

/// Starts the program with hang-ups not ignored, even if the tests run under `nohup`. A child
/// inherits an ignored signal, but not a handler.
fn spawn(command: &str) -> Child {
    static HUNG_UP: AtomicBool = AtomicBool::new(false);
    signal_hook::flag::register(signal_hook::consts::SIGHUP, &HUNG_UP).unwrap();
    crate::spawn(command)
}

fn send(signal: &str, child: &Child) {
    assert!(
        Command::new("kill").args([signal, &child.id().to_string()]).status().unwrap().success()
    );
}

fn stop(signal: &str, child: Child) -> Output {
    send(signal, &child);
    child.wait_with_output().unwrap()
}

#[test]
fn a_pipes_state_is_saved() {
    for signal in ["-INT", "-TERM", "-HUP"] {
        let folder = Folder::with(&[]);
        let command = folder.expand("watch --min a --window 2 --output @out --checkpoint @state");
        let mut child = spawn(&command);
        let mut stdin = child.stdin.take().unwrap();
        stdin.write_all(b"a\n1\n2\n3").unwrap();
        wait_until(|| folder.length("out") > 30);
        let output = stop(signal, child);
        assert!(
            output.status.success() && output.stderr.starts_with(b"line 4 was not complete"),
            "{output:?}"
        );
        rows(&command, "a\n30\n");
        assert_eq!(
            folder.read("out"),
            printed("watch --min a --window 2", "a\n1\n2\n30\n").as_bytes()
        );
    }
}

#[test]
fn compressed_output_is_ended() {
    for (signal, name) in
        [("-INT", "out.csv.gz"), ("-TERM", "out.jsonl.zst"), ("-HUP", "out.csv.gz")]
    {
        let folder = Folder::with(&[]);
        let mut child = spawn(&folder.expand(&format!("watch --min a -o @{name}")));
        let mut stdin = child.stdin.take().unwrap();
        stdin.write_all(b"a\n5\n4\n").unwrap();
        wait_until(|| folder.length(name) > 30);
        assert!(stop(signal, child).status.success());
        assert_eq!(rows("front --min a", folder.read(name)).len(), 1, "{name}");
    }
}

#[test]
fn a_files_state_is_saved_and_the_shell_learns_that_the_run_was_cut_short() {
    let table: String = (0..100_000).rev().map(|value| format!("{value}\n")).collect();
    let folder = Folder::with(&[("in", format!("a\n{table}").as_bytes())]);
    let command = folder.expand("watch @in --min a --checkpoint @state");
    // Nobody reads the output yet, so the run cannot get past its first batch.
    let mut child = spawn(&command);
    let mut first = vec![0; 100];
    child.stdout.as_mut().unwrap().read_exact(&mut first).unwrap();
    let output = stop("-TERM", child);
    assert_eq!(output.status.signal(), Some(15));

    let second = printed(&command, "");
    let later = second.split_once('\n').unwrap().1;
    let expected = printed(&folder.expand("watch @in --min a"), "");
    assert!(
        !later.is_empty()
            && [&first, &output.stdout, later.as_bytes()].concat() == expected.as_bytes()
    );
}

#[test]
fn the_statistics_are_printed() {
    for command in ["watch", "front"] {
        let mut child = spawn(&format!("{command} --min a --stats --missing skip"));
        let mut stdin = child.stdin.take().unwrap();
        stdin.write_all(b"a\n1\nNA\n").unwrap();
        // The warning about the skipped row shows that both have been read.
        child.stderr.as_mut().unwrap().read_exact(&mut [0]).unwrap();
        let output = stop("-INT", child);
        assert!(String::from_utf8_lossy(&output.stderr).contains("rows read: 2\n"), "{output:?}");
        assert_eq!(output.status.signal(), Some(2));
    }
}

#[test]
fn all_that_a_gzip_pipe_has_flushed_is_answered_and_saved() {
    let folder = Folder::with(&[]);
    let mut child = spawn(&folder.expand("watch --min a -o @out --checkpoint @state"));
    let mut stdin = GzEncoder::new(child.stdin.take().unwrap(), flate2::Compression::best());
    let table = format!("a\n1\n{}0\n", "2\n".repeat(300_000));
    stdin.write_all(table.as_bytes()).and_then(|()| stdin.flush()).unwrap();
    let expected = printed("watch --min a", table);
    wait_until(|| folder.length("out") == expected.len() as u64);
    assert!(stop("-TERM", child).status.success());
    rows(&folder.expand("watch --min a -o @out --checkpoint @state"), "a\n0\n");
    assert_eq!(folder.read("out"), format!("{expected}300003,1,arrived,300003,0\n").as_bytes());
}

#[test]
fn a_hang_up_leaves_a_whole_typed_file_with_the_rows_that_were_held() {
    let folder = Folder::with(&[]);
    let mut child = spawn(
        &folder.expand("watch --min a --time t --lateness 1h --missing skip -o @out.parquet"),
    );
    let mut stdin = child.stdin.take().unwrap();
    stdin.write_all(b"t,a\n1,5\n2,NA\n").unwrap();
    // The warning about the skipped row shows that both have been read.
    child.stderr.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    assert!(stop("-HUP", child).status.success());
    assert_eq!(rows("front --min a", folder.read("out.parquet")), ["1,1,arrived,1,1,5"]);
}

#[test]
fn under_nohup_a_hang_up_stays_ignored() {
    let folder = Folder::with(&[]);
    let script =
        folder.expand("trap '' HUP; exec \"$0\" watch --min a -o @out --checkpoint @state");
    let mut shell = Command::new("sh");
    shell.args(["-c", &script, env!("CARGO_BIN_EXE_skyline")]).stdin(std::process::Stdio::piped());
    let mut child = shell.spawn().unwrap();
    for (text, awaited) in [("a\n5\n", ",5\n"), ("4\n", ",4\n"), ("3\n", ",3\n")] {
        child.stdin.as_mut().unwrap().write_all(text.as_bytes()).unwrap();
        wait_until(|| folder.length("out") > 0 && folder.text("out").ends_with(awaited));
        send("-HUP", &child);
    }
    assert!(child.wait().unwrap().success());
}
