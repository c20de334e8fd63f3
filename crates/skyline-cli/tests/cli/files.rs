//! Several files as one input, compressed files, and files that are long enough for several threads.

use std::fmt::Write;

use crate::{Folder, assert_refused, printed, run};

#[test]
fn several_files_are_one_input_whose_columns_match_by_name() {
    let folder = Folder::with(&[
        ("a", b"name,price,km\nfirst,5,5\nsecond,9,1\n"),
        ("b", b"KM;name;price;colour\n1;third;8,5;red\n"),
        ("c", b"{\"price\":1,\"km\":9}\n"),
    ]);
    let outcome = run(&folder.expand("front @a @b @c - --min price,km"), "km,price\n3,6\n");
    assert_eq!(outcome.stdout, "name,price,km\nfirst,5,5\nthird,8.5,1\n,1,9\n,6,3\n");
    assert!(outcome.stderr.contains("\"colour\""), "{outcome:?}");
    assert_eq!(run(&folder.expand("front @b @b @a --min price"), "").stderr, "");
    assert_eq!(
        printed(&folder.expand("watch @a @a --min price --window 2"), ""),
        printed(
            "watch --min price --window 2",
            "name,price,km\nfirst,5,5\nsecond,9,1\nfirst,5,5\nsecond,9,1\n"
        )
    );
}

#[test]
fn an_error_among_several_files_names_its_own() {
    let folder = Folder::with(&[("good", b"a\n1\n"), ("bad", b"a\n2\nx\n"), ("other", b"b\n1\n")]);
    for (arguments, status, message) in [
        ("front @good @bad", 1, "@bad, line 3"),
        ("front @good @other", 2, "@other, "),
        ("front @good @absent", 1, "cannot open @absent"),
        ("front - @good -", 2, "only once"),
        ("front @good @bad -o @bad", 2, "would overwrite"),
        ("watch @good @good --checkpoint @state", 2, "one input"),
    ] {
        let arguments = folder.expand(&format!("{arguments} --min a"));
        assert_refused(&arguments, "", status, &folder.expand(message));
    }
}

#[test]
fn zstd_is_undone_and_refused_when_cut_short() {
    let frames = ["a\n3\n", "1\n2\n"].map(|text| zstd::encode_all(text.as_bytes(), 0).unwrap());
    let packed = frames.concat();
    assert_eq!(printed("front --min a", &packed), "a\n1\n");
    assert_refused("front --min a", &packed[..packed.len() - 2], 1, "cannot read");
}

#[test]
fn two_spellings_of_one_column_are_one_column() {
    assert_refused("front --min price --max Price", "price\n1\n2\n", 2, "price");
    assert_eq!(
        printed("front --min price --max Price", "price,Price\n1,2\n2,1\n"),
        "price,Price\n1,2\n"
    );
}

/// About 1.5 MB, with quoted line ends throughout. Only the row two thirds down shows that the
/// decimal mark is a comma, and only rows after it would be read otherwise with a point.
fn long_file(last_row: &str) -> String {
    let mut text = String::from("t;note;a;b\r\n");
    for row in 0..45_000u64 {
        let note =
            if row % 7 == 0 { "\"two\n1;2;3;\"\"lines\"\"\"" } else { "plain text, one line" };
        let (a, b) = (row * 7919 % 1009, row * 104_729 % 997);
        let values = match row {
            ..30_000 => format!("{a};{b}"),
            30_000 => "0,5;-1".into(),
            _ => format!("{a},250;{b}"),
        };
        write!(text, "{};{note};{values}\r\n", row - row % 3).unwrap();
    }
    text + last_row
}

#[test]
fn the_output_does_not_depend_on_the_threads() {
    for (last_row, status, message) in [
        ("", 0, ""),
        ("45000;x;?;1\n", 1, "line 51431, column \"a\""),
        ("45000;\"x;1;1\n", 1, "line 51431: a quote opens"),
        ("7;x;1;1\n", 1, "line 51431, column \"t\""),
    ] {
        let text = long_file(last_row);
        let folder = Folder::with(&[("in", text.as_bytes())]);
        for command in ["front --min a,b --time t", "watch --min a,b --time t --window 5000s"] {
            let piped = run(command, &text);
            assert!(piped.status == status && piped.stderr.contains(message), "{}", piped.stderr);
            assert!(piped.stdout.contains("\"0,5\"") || (status != 0 && piped.stdout.is_empty()));
            for threads in [1, 2, 5] {
                let found = run(&folder.expand(&format!("{command} @in --threads {threads}")), "");
                assert!(found == piped, "{command}, {threads} threads: {}", found.stderr);
            }
        }
    }
}
