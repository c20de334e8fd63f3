//! Rows that are left out, and what is said of them.

use std::io::{BufRead, BufReader, Write};

use crate::{Folder, assert_refused, run, spawn};

#[test]
fn bad_lines_are_skipped_and_counted_and_the_first_is_shown() {
    for (table, first) in [
        ("a,b\n5,1\nrestarting\nx,1\n\"4\"4,1\n3,1\n", "line 3: expected 2"),
        ("a,b\n5,1\nx,1\nrestarting\n1,2,3\n3,1\n", "line 3, column \"a\""),
        ("{\"a\":5,\"b\":1}\n{\"a\":\nx\n{\"a\":[]}\n{\"a\":3,\"b\":1}\n", "line 2: the JSON"),
    ] {
        assert_refused("front --min a", table, 1, first);
        let outcome = run("front --min a --bad-lines skip", table);
        let told: Vec<_> = outcome.stderr.lines().collect();
        assert_eq!(outcome.stdout, "a,b\n3,1\n");
        assert!(told[0].contains(first), "{told:?}");
        assert_eq!(told[1..], ["skipped 3 rows that could not be read"]);
    }
}

#[test]
fn a_stray_quote_does_not_take_good_rows_with_it() {
    let many = "7,1\n".repeat(200);
    for after in ["2,\"x\"\n", "", &many] {
        let outcome = run("front --min a --bad-lines skip", format!("a,b\n\"5,1\n1,1\n{after}"));
        assert_eq!(outcome.stdout, "a,b\n1,1\n");
        assert!(outcome.stderr.ends_with("skipped 1 row that could not be read\n"), "{outcome:?}");
    }
    assert_eq!(
        run("front --min a --bad-lines skip", "a,b\n1,\"x\ny\"\n").stdout,
        "a,b\n1,\"x\ny\"\n"
    );
    assert_refused("front --min a --bad-lines skip", "a,b\n\"5,1\n1,1\nx\"\n", 1, "line 2");
}

#[test]
fn a_skipped_line_does_not_decide_how_good_ones_are_read() {
    let command = "front --min a,b --bad-lines skip";
    assert_eq!(run(command, "a,b\n\"1,5\",oops\n5.5,1\n").stdout, "a,b\n5.5,1\n");
    let torn = b"n,a,b\n\xc3\n\xc3\xa9,1,1\n";
    assert_refused(command, torn, 1, "--encoding");
    assert_eq!(run(&format!("{command} --encoding utf-8"), torn).stdout, "n,a,b\né,1,1\n");
}

#[test]
fn rows_of_blank_fields_are_counted_and_empty_lines_are_not() {
    let outcome = run("front --min a", "a,b\n1,2\n,\n\n \n\"\", \n");
    assert_eq!(outcome.stderr, "ignored 2 rows with only blank fields\n");
}

#[test]
fn a_pipes_first_skipped_and_dropped_rows_are_told_at_once() {
    let mut child = spawn("watch --min a --time t --late drop --missing skip");
    let mut stdin = child.stdin.take().unwrap();
    let mut told = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
    stdin.write_all(b"t,a\n9999,1\n2,1\n3,1\n").unwrap();
    let late = told.next().unwrap();
    assert!(late.contains("line 3") && late.contains("earlier than the time on line 2"), "{late}");
    stdin.write_all(b"4,1\n9999,\n").unwrap();
    assert!(told.next().unwrap().contains("line 6"));
    drop(stdin);
    assert!(told.eq(["skipped 1 row with a missing value", "dropped 3 rows that came too late"]));
    assert!(child.wait().unwrap().success());
}

#[test]
fn the_lateness_that_is_suggested_for_a_file_is_enough_for_all_of_it() {
    let folder = Folder::with(&[("in", b"t,a\n10,1\n9,1\n50,1\n20,1\n")]);
    assert_refused(&folder.expand("front @in --min a --time t"), "", 1, "--lateness 30s");
    assert_eq!(run(&folder.expand("front @in --min a --time t --lateness 30s"), "").status, 0);
}

#[test]
fn formats_that_are_not_read_are_named() {
    let utf32 = |text: &str, bytes: fn(u32) -> [u8; 4]| -> Vec<u8> {
        text.chars().flat_map(|c| bytes(c.into())).collect()
    };
    for (bytes, name) in [
        (b"\xfd7zXZ\0\0\x04".to_vec(), "xz -dc"),
        (b"BZh91AY&SY\x01".to_vec(), "bzip2 -dc"),
        (b"SQLite format 3\0".to_vec(), "SQLite"),
        (utf32("\u{feff}a\n1\n", u32::to_le_bytes), "UTF-32"),
        (utf32("\u{feff}a\n1\n", u32::to_be_bytes), "UTF-32"),
        (utf32("ab\n1\n", u32::to_le_bytes), "UTF-32"),
    ] {
        assert_refused("front --min a", bytes, 1, name);
    }
}

#[test]
fn a_record_with_too_many_fields_is_refused() {
    let commas = ",".repeat(300_000);
    let keys = "\"k\":1,".repeat(300_000);
    for table in [format!("a{commas}\n"), format!("a,b\n1{commas}\n"), format!("{{{keys}\"a\":1}}")]
    {
        assert_refused("front --min a", table, 1, "250,000 fields");
    }
}

#[test]
fn control_codes_in_a_files_name_are_escaped() {
    assert_refused("front --min a \u{1b}[2Jgone.csv", "", 1, "\\u{1b}[2Jgone.csv");
}
