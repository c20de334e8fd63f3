//! Checkpoints that the first release wrote. They must open for ever, so none is ever rewritten.
//!
//! For each name in `stored/`, that release read NAME.first and left NAME.checkpoint and
//! NAME.output. It then went on with NAME.rest, and the output became NAME.expected.

use std::fs;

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

/// The last field of the body that docs/checkpoints.md specifies.
fn note_of(checkpoint: &[u8]) -> Vec<u8> {
    type Query = (Vec<(u8, u64, Vec<String>, u32)>, bool, u8, u64);
    type Row = (u64, i64, Vec<u8>, Vec<f64>, Vec<u8>);
    type Body = (Query, i64, u64, u64, Option<i64>, Vec<Row>, Vec<u8>);
    postcard::from_bytes::<Body>(&checkpoint[12..]).unwrap().6
}

#[test]
fn the_same_input_still_gives_the_same_note() {
    for (name, flags) in CASES {
        let folder = Folder::with(&[("in", &stored(name, "first"))]);
        watch(&folder, flags, stored(name, "first"));
        assert_eq!(note_of(&folder.read("state")), note_of(&stored(name, "checkpoint")), "{name}");
    }
}
