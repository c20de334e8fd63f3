//! Checkpoints that releases wrote. They must open for ever, so none is ever rewritten.
//!
//! For each name in `stored/`, a release left NAME.checkpoint and NAME.output. For those of
//! [`CASES`], it had read NAME.first. It then went on with NAME.rest, and the output became
//! NAME.expected.

use std::fs;

use crate::written::{UUID, contracts, enums, periods, uuids};
use crate::{Folder, run};

/// Only the case called `file` reads a file. The others read a pipe.
const CASES: [(&str, &str); 5] = [
    ("file", "@in --min price --max size --window 3 --missing skip"),
    (
        "pipe",
        "--min n --prefer cut=Ideal,Good --near x=2.5 --time t --until u --time-unit ms --missing worst --format jsonl",
    ),
    ("late", "--min a --by g --time t --until u --lateness 30m --late drop"),
    ("notation", "--min price,due --max share"),
    (
        "flags",
        "--reverse a=2,b=2 --time c --window 2d --lateness 1d --delimiter | --decimal comma --date-order dmy --encoding latin1",
    ),
];

fn stored(name: &str, ending: &str) -> Vec<u8> {
    fs::read(format!("{}/tests/cli/stored/{name}.{ending}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn watch(folder: &Folder, flags: &str, input: Vec<u8>) {
    let outcome = run(&folder.expand(&format!("watch {flags} --checkpoint @state -o @out")), input);
    assert_eq!(outcome.status, 0, "{flags}: {outcome:?}");
}

#[test]
fn each_goes_on_as_it_did_in_the_first_release() {
    for (name, flags) in CASES {
        let folder = Folder::with(&[
            ("state", &stored(name, "checkpoint")),
            ("out", &stored(name, "output")),
            ("in", &[stored(name, "first"), stored(name, "rest")].concat()),
        ]);
        watch(&folder, flags, stored(name, "rest"));
        let [found, expected] = [folder.read("out"), stored(name, "expected")];
        assert_eq!(String::from_utf8(found), String::from_utf8(expected), "{name}");
    }
}

/// Resumes a stored run twice, the second time from the migrated checkpoint. Returns what the output
/// has gained.
fn resumed(name: &str, flags: &str, output: &str, input: &[u8]) -> String {
    let before = String::from_utf8(stored(name, "output")).unwrap();
    let files =
        [("state", &*stored(name, "checkpoint")), (output, before.as_bytes()), ("in", input)];
    let folder = Folder::with(&files);
    let command =
        folder.expand(&format!("watch --min cost {flags} --checkpoint @state -o @{output}"));
    let header = input.split_inclusive(|&byte| byte == b'\n').next().unwrap();
    for pipe in [input, header] {
        let outcome = run(&command, pipe);
        assert_eq!(outcome.status, 0, "{name}: {outcome:?}");
    }
    folder.text(output).strip_prefix(&before).unwrap().into()
}

#[test]
fn keys_and_groups_in_their_old_spelling_are_migrated() {
    assert_eq!(
        resumed("uuid", "@in --key id", "out", &uuids(&[(0xa, 1), (0xb, 2), (0xa, 9)])),
        format!("3,-1,replaced,1,{UUID}0a,1\n3,1,promoted,2,{UUID}0b,2\n")
    );
    assert_eq!(
        resumed("enum", "@in --by state", "out", &enums(&[("open", 2), ("sold", 1), ("open", 1)])),
        "3,-1,dominated,1,open,2\n3,1,arrived,3,open,1\n"
    );
    assert_eq!(
        resumed("period", "@in --by month", "out", &periods("M", &[(648, 5), (649, 6), (649, 1)])),
        "3,-1,dominated,2,2024-02-01,6\n3,1,arrived,3,2024-02-01,1\n"
    );
    // The row at time 9 was held back.
    let (flags, input) =
        ("--key id --by shop --time t --lateness 2s", b"t,id,shop,cost\n10,b,-x,1\n20,c,z,1\n");
    assert_eq!(
        resumed("apostrophe", flags, "out", input),
        "9,-1,replaced,1,1,'=a,'-x,5\n9,1,arrived,3,9,'=a,'-x,7\n\
         10,-1,replaced,2,2,b,y,6\n10,-1,dominated,3,9,'=a,'-x,7\n10,1,arrived,4,10,b,-x,1\n"
    );
}

#[test]
fn a_run_that_guessed_its_encoding_goes_on() {
    let input = b"caf\xe9,cost\nd\xe9j\xe0,5\nno\xebl,4\nd\xe9j\xe0,3\n";
    for flags in ["@in --by café", "@in --by café --encoding windows-1252"] {
        assert_eq!(
            resumed("guessed", flags, "out", input),
            "3,-1,dominated,1,déjà,5\n3,1,arrived,3,déjà,3\n"
        );
    }
    let input: Vec<u8> =
        "name,cost\na,5\nb,4\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(
        resumed("unmarked", "@in --encoding utf-16le", "out", &input),
        "2,-1,dominated,1,a,5\n2,1,arrived,2,b,4\n"
    );
}

#[test]
fn an_output_keeps_the_format_that_it_began_in() {
    for output in ["out.tsv.gz", "out.xlsx"] {
        let gained = resumed("named", "--where cost!=inf", output, b"name,cost\nb,4\n");
        assert_eq!(gained, "2,-1,dominated,1,a,5\n2,1,arrived,2,b,4\n");
    }
}

#[test]
fn a_run_whose_dates_had_wrapped_is_made_again() {
    assert_eq!(
        resumed("int96", "@in --where ends>2026-01-01", "out", &contracts(0)),
        "2,-1,dominated,1,a,2030-01-01T00:00:00,2\n2,1,arrived,2,b,9999-12-31T00:00:00,1\n"
    );
}

#[test]
fn a_journal_that_a_kill_left_is_replayed() {
    assert_eq!(
        resumed("journal", "--window 2", "out", b"id,cost\nc,3\n"),
        "3,-1,expired,1,a,1\n3,1,promoted,2,b,2\n"
    );
}

#[test]
fn a_run_with_constraints_keeps_its_infeasible_rows() {
    let flags = "@in --violation over --key id --time t --lateness 2s";
    let input = b"t,id,cost,over\n1,a,5,0\n2,b,3,1\n6,c,4,0\n7,a,5,2\n8,c,4,2\n20,d,9,9\n";
    assert_eq!(
        resumed("constrained", flags, "out", input),
        "8,-1,replaced,3,6,c,4,0\n8,1,promoted,2,2,b,3,1\n"
    );
}
