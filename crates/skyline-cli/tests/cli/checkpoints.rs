//! Runs that are killed, stopped and started again.

use std::fs;
use std::io::Write;

use crate::{Folder, assert_refused, rows, run, spawn, wait_until};

#[test]
fn after_kills_the_output_is_that_of_an_unbroken_run() {
    let query = "watch data/flights.csv --min dep_delay,arr_delay --by route --time ts --window 1d --lateness 1h --missing skip";
    let (folder, expected) = (Folder::with(&[]), run(query, "").stdout);
    let command =
        folder.expand(&format!("{query} --output @out --checkpoint @state --checkpoint-every 50"));
    let mut kills = 0;
    for part in 1..12 {
        let mut child = spawn(&command);
        wait_until(|| folder.length("out") > expected.len() as u64 * part / 12);
        child.kill().unwrap();
        kills += usize::from(!child.wait().unwrap().success());
    }
    assert!(kills > 0 && run(&command, "").status == 0);
    assert!(folder.read("out") == expected.as_bytes());

    let state = || {
        ["out", "state"].map(|name| {
            (folder.read(name), fs::metadata(folder.path(name)).unwrap().modified().unwrap())
        })
    };
    let finished = state();
    assert!(run(&command, "").status == 0 && state() == finished);
}

const QUERY: &str =
    "watch --min a --max d --by g --time t --window 10s --lateness 2s --missing skip";
const FIRST: &str =
    "t;a;d;g\n1;5,5;14/03/2024;x\n4;7;14/03/2024;x\n3;NA;;x\n3;6;14/03/2024;y\n6;8;14/03/2024;x\n";
const SECOND: &str = "5;1,250;02/03/2024;y\n30;9;02/04/2024;x\n40;9;02/04/2024;x\n";

fn second_run() -> String {
    format!("t;a;d;g\n{SECOND}")
}

#[test]
fn a_pipe_goes_on_where_the_last_one_ended() {
    let folder = Folder::with(&[]);
    let command =
        |name| folder.expand(&format!("{QUERY} --output @{name} --checkpoint @{name}.state"));
    rows(&command("whole"), format!("{FIRST}{SECOND}"));
    assert!(run(&command("parts"), FIRST).stderr.contains("holds back 1 row"));
    rows(&command("parts"), second_run());
    assert_eq!(String::from_utf8(folder.read("parts")), String::from_utf8(folder.read("whole")));
}

/// The file was written by version 1, from `FIRST`. It must open for ever.
#[test]
fn a_version_1_checkpoint_still_resumes() {
    let folder = Folder::with(&[("state", include_bytes!("version-1.checkpoint"))]);
    let all =
        rows(&folder.expand(&format!("{QUERY} --checkpoint @whole")), format!("{FIRST}{SECOND}"));
    let outcome = rows(&folder.expand(&format!("{QUERY} --checkpoint @state")), second_run());
    assert_eq!((&*outcome[0], &outcome[..]), ("5,1,arrived,4,5,\"1,250\",02/03/2024,y", &all[2..]));
}

#[test]
fn a_second_run_on_one_checkpoint_is_refused_until_the_first_has_ended() {
    let folder = Folder::with(&[]);
    let command = folder.expand("watch --min a --checkpoint @state");
    let mut first = spawn(&format!("{command} {}", folder.expand("-o @out")));
    let mut stdin = first.stdin.take().unwrap();
    stdin.write_all(b"a\n5\n").unwrap();
    wait_until(|| folder.length("out") > 30);
    assert_refused(&command, "a\n4\n", 1, "another run");
    // A run that is killed leaves the lock's file, but no lock.
    first.kill().unwrap();
    first.wait().unwrap();
    rows(&format!("{command} {}", folder.expand("-o @out")), "a\n4\n");
    assert!(folder.text("out").ends_with("2,-1,dominated,1,5\n2,1,arrived,2,4\n"));
    assert_eq!(folder.names(), ["out", "state"]);
}

#[test]
fn a_checkpoint_that_does_not_fit_is_refused_and_left_alone() {
    let folder = Folder::with(&[
        ("in", b"a,b\n2,2\n1,1\n"),
        ("other", b"a,b\n3,2\n1,1\n"),
        ("notes", b"mine"),
    ]);
    let command = |flags: &str| folder.expand(&format!("watch --checkpoint @state {flags}"));
    rows(&command("@in --min a -o @out"), "");
    let (good, output) = (folder.read("state"), folder.read("out"));
    let changed = |place: usize| [&good[..place], &[good[place] + 2], &good[place + 1..]].concat();
    for (state, flags, message) in [
        (changed(20), "@in --min a -o @out", "damaged"),
        (good[..30].to_vec(), "@in --min a -o @out", "cut short"),
        (changed(8), "@in --min a -o @out", "newer version"),
        (b"my notes".to_vec(), "@in --min a -o @out", "not a checkpoint"),
        (good.clone(), "@in --max a -o @out", "another query"),
        (good.clone(), "@in --min b -o @out", "another query"),
        (good.clone(), "@other --min a -o @out", "another input"),
        (good.clone(), "@in --min a -o @notes", "not the one"),
    ] {
        fs::write(folder.path("state"), &state).unwrap();
        assert_refused(&command(flags), "", 1, message);
        assert_eq!(
            [folder.read("state"), folder.read("out"), folder.read("notes")],
            [state, output.clone(), b"mine".into()]
        );
    }
}

#[cfg(unix)]
#[test]
fn a_full_disk_keeps_the_last_good_checkpoint() {
    let folder = Folder::with(&[("in", b"a,k\n3,x\n")]);
    let command = folder.expand("watch @in --min a --key k --output @out --checkpoint @state");
    rows(&command, "");
    let good = folder.read("state");
    // Beaten rows with keys lengthen the checkpoint, and not the output.
    let table =
        format!("a,k\n3,x\n{}1,y\n", String::from_iter((0..500).map(|key| format!("9,{key}\n"))));
    fs::write(folder.path("in"), &table).unwrap();
    assert_eq!(crate::status_on_full_disk(&command), Some(1));
    assert_eq!((folder.read("state"), folder.names().len()), (good, 3));
    rows(&command, "");
    assert_eq!(folder.text("out"), run("watch --min a --key k", table).stdout);
}

#[test]
fn an_output_with_rows_and_no_checkpoint_is_refused() {
    for output in ["out.csv", "out.jsonl", "out.csv.gz", "out.parquet"] {
        let folder = Folder::with(&[("in", b"a\n5\n")]);
        let command =
            |state| folder.expand(&format!("watch @in --min a -o @{output} --checkpoint @{state}"));
        rows(&command("state"), "");
        fs::remove_file(folder.path("state")).unwrap();
        let before = (folder.read(output), folder.names());
        for state in ["state", "other"] {
            assert_refused(&command(state), "", 1, "has rows, but there is no checkpoint");
            assert_eq!((folder.read(output), folder.names()), before);
        }
    }
    let folder = Folder::with(&[("out", b"_at,_diff,_reason,_row,a\n")]);
    rows(&folder.expand("watch --min a -o @out --checkpoint @state"), "a\n5\n");
    assert_eq!(folder.text("out"), "_at,_diff,_reason,_row,a\n1,1,arrived,1,5\n");
}

#[test]
fn a_watch_that_fails_on_its_first_row_touches_nothing() {
    for output in ["out.csv", "out.jsonl.zst", "out.parquet", "out.arrows"] {
        for input in ["@in", "-"] {
            let folder = Folder::with(&[("in", b"a,b\n,2\n"), (output, b"earlier")]);
            for flags in [format!("-o @{output}"), format!("-o @new.{output} --checkpoint @state")]
            {
                let command = folder.expand(&format!("watch {input} --min a {flags}"));
                assert_refused(&command, "a,b\n,2\n", 1, "missing value");
                assert_eq!(
                    (folder.text(output), folder.names().len()),
                    ("earlier".into(), 2),
                    "{command}"
                );
            }
        }
    }
}

#[cfg(unix)]
#[test]
fn a_save_keeps_the_mode_and_the_files_that_it_did_not_make() {
    use std::os::unix::fs::PermissionsExt;
    let folder = Folder::with(&[("state.tmp", b"notes"), ("state.lock", b"more notes")]);
    let command = folder.expand("watch --min a --checkpoint @state");
    rows(&command, "a\n5\n");
    fs::set_permissions(folder.path("state"), PermissionsExt::from_mode(0o600)).unwrap();
    assert_eq!(rows(&command, "a\n4\n").len(), 2);
    assert_eq!(folder.path("state").metadata().unwrap().permissions().mode() & 0o777, 0o600);
    assert_eq!(folder.names(), ["state", "state.lock", "state.tmp"]);
    assert_eq!([folder.text("state.tmp"), folder.text("state.lock")], ["notes", "more notes"]);
}

#[test]
fn a_compressed_output_goes_on_and_an_encoding_is_remembered() {
    for output in ["out.csv.gz", "out.tsv.zst"] {
        let folder = Folder::with(&[]);
        let command = folder.expand(&format!("watch --min a -o @{output} --checkpoint @state"));
        rows(&command, "a,b\n5,x\n");
        assert_refused(
            &command,
            b"a,b\n4,\xe9\n",
            1,
            "line 2: \"4,\u{fffd}\" is not UTF-8; name the file's encoding, as in --encoding windows-1252",
        );
        rows(&format!("{command} --encoding windows-1252"), b"a,b\n4,\xe9\n");
        rows(&command, b"a,b\n3,\xe8\n");
        assert_eq!(
            rows("front --max _diff", folder.read(output)),
            ["1,1,arrived,1,5,x", "2,1,arrived,2,4,é", "3,1,arrived,3,3,è"]
        );
    }
}

#[test]
fn a_pipe_can_go_on_after_a_bad_row_with_the_flag_that_was_suggested() {
    let folder = Folder::with(&[]);
    let command = folder.expand("watch --min a --checkpoint @state");
    assert_refused(&command, "a\n5\nNA\n", 1, "--missing skip");
    assert_eq!(
        rows(&format!("{command} --missing skip"), "a\n4\n"),
        ["2,-1,dominated,1,5", "2,1,arrived,2,4"]
    );
    assert_refused(
        &folder.expand("watch --min a --checkpoint @absent/state"),
        "a\n",
        1,
        "cannot write",
    );
}

#[test]
fn a_notation_can_be_given_after_an_ambiguous_value_but_not_changed() {
    for (first, ambiguous, flag, other) in [
        ("2000", "\"1,234\"", "--decimal point", "--decimal comma"),
        ("2024-03-20", "04/03/2024", "--date-order dmy", "--date-order mdy"),
    ] {
        for file in ["@in", ""] {
            let folder = Folder::with(&[]);
            let command = folder.expand(&format!("watch {file} --min a --checkpoint @state"));
            folder.append("in", format!("a\n{first}\n"));
            assert_eq!(rows(&command, format!("a\n{first}\n")).len(), 1);
            folder.append("in", format!("{ambiguous}\n"));
            let piped = format!("a\n{ambiguous}\n");
            assert_refused(&command, &piped, 1, flag.split(' ').next().unwrap());

            let changes = rows(&format!("{command} {flag}"), &piped);
            let reasons: Vec<_> = changes.iter().map(|it| it.split(',').nth(2).unwrap()).collect();
            assert_eq!(reasons, ["dominated", "arrived"]);
            assert_refused(&format!("{command} {other}"), "a\n", 1, "another query");
        }
    }
}

#[test]
fn a_keyed_row_with_another_rows_id_is_damage() {
    let folder = Folder::with(&[]);
    let command = folder.expand("watch --min a --key k --checkpoint @state");
    rows(&command, "k,a\nonly,6\nonly,5\n");
    let mut state = folder.read("state");
    // A keyed row's payload starts with its id and the length of its key.
    let key = state.windows(4).position(|bytes| bytes == b"only").unwrap();
    assert_eq!(state[key - 2], 2);
    state[key - 2] = 1;
    state.truncate(state.len() - 4);
    state.extend(crc32fast::hash(&state).to_le_bytes());
    fs::write(folder.path("state"), state).unwrap();
    assert_refused(&command, "k,a\nother,4\n", 1, "damaged");
}
