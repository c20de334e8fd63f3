//! A file that is cut at any byte, run, grown and run again gives the bytes of one unbroken run.

use std::fs;

use crate::{Folder, printed, run};

const LATE: &str = "--min p --by g --time t --window 4s --lateness 2s";
const ROWS: &str = "t,g,p\n1,é,50\n4,\"x\ny\",41\r\n3,é,325\n8,é,7\n7,é,71\n10,é,9";

/// With no `output`, the runs print to standard output, which cannot be taken back.
fn check_every_cut(flags: &str, whole: &[u8], output: Option<&str>) {
    let folder = Folder::with(&[("in", whole)]);
    let to = output.map_or(String::new(), |name| format!("-o @{name}"));
    let unbroken = printed(&folder.expand(&format!("watch @in {flags} {to}")), "");
    let expected = output.map_or(unbroken.into_bytes(), |name| folder.read(name));
    for cut in 0..=whole.len() {
        let folder = Folder::with(&[("in", &whole[..cut])]);
        let command = folder.expand(&format!("watch @in {flags} {to} --checkpoint @state"));
        let first = run(&command, "");
        fs::write(folder.path("in"), whole).unwrap();
        let second = printed(&command, "");
        let found = output.map_or_else(
            || {
                // Each run prints its own header.
                let (header, later) = second.split_once('\n').unwrap();
                let earlier = first.stdout.split_once('\n').unwrap_or_default().1;
                format!("{header}\n{earlier}{later}").into_bytes()
            },
            |name| folder.read(name),
        );
        assert!(found == expected, "{flags}, cut at {cut}: {}", String::from_utf8_lossy(&found));
    }
}

#[test]
fn with_late_rows_quotes_and_no_last_line_end() {
    check_every_cut(LATE, ROWS.as_bytes(), Some("out.csv"));
}

#[test]
fn into_parquet() {
    check_every_cut("--min p --time t --lateness 1s", b"t,p\n2,50\n1,41\n5,3", Some("out.parquet"));
}

#[test]
fn onto_standard_output() {
    check_every_cut("--min p --window 2", b"g,p\na,50\n\"b\nc\",41\nd,325\ne,7\n", None);
}

#[test]
fn with_snapshots() {
    check_every_cut(&format!("{LATE} --snapshot 2s"), ROWS.as_bytes(), Some("out.csv"));
}

#[test]
fn in_other_kinds_of_text() {
    let utf16: Vec<u8> = "\u{feff}p\n52\n41\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (flags, whole) in [
        ("--min p", &b"{\"p\":52}\n{\"p\":41}\n{\"p\":3}"[..]),
        ("--min 1 --no-header", b"# run\n52 10\n41  20\n# \"\n3 30\n"),
        ("--min p", b"p list\nq,p\n1,52\n2,4\n"),
        ("--min p --bad-lines skip", b"p q\n52 1\noops 1\n1\n41 2\n"),
        ("--min p", &utf16),
    ] {
        check_every_cut(flags, whole, Some("out.csv"));
    }
}

#[test]
fn what_waits_for_the_next_run_is_told() {
    let folder = Folder::with(&[("in", b"t,p\n1,5\n2,4")]);
    let command = "watch @in --min p --time t --lateness 1s --checkpoint @state";
    let stderr = run(&folder.expand(command), "").stderr;
    assert!(
        stderr.contains("holds back 1 row") && stderr.contains("line 3 has no end"),
        "{stderr}"
    );
}
