//! Formats, files, pictures, statistics and completions.

use crate::{Folder, assert_refused, printed, rows, run};

#[test]
fn json_lines_keep_numbers_and_text_as_they_were_typed() {
    let csv = "id,a,\"q\"\"\"\n007,1.50,\n";
    assert_eq!(
        run("front --min a --format jsonl", csv).stdout,
        "{\"id\":\"007\",\"a\":1.50,\"q\\\"\":\"\"}\n"
    );
    let json = "{\"t\": \"2024-01-01\", \"a\": 1, \"more\": {\"x\": null}}";
    let event = "{\"_at\":\"2024-01-01T00:00:00Z\",\"_diff\":1,\"_reason\":\"arrived\",\"_row\":1,";
    assert_eq!(
        run("watch --min a --time t --format jsonl", json).stdout,
        format!("{event}{}\n", &json[1..])
    );
}

#[test]
fn no_column_can_pass_for_a_key_of_the_change() {
    for input in ["a,_row\n1,9\n", "{\"a\": 1, \"_diff\": 9}"] {
        assert_refused("watch --min a --format jsonl", input, 2, "rename it");
        assert_eq!(rows("watch --min a", input), ["1,1,arrived,1,1,9"]);
        assert_eq!(run("front --min a --format jsonl", input).status, 0);
    }
}

#[test]
fn no_input_is_overwritten_by_any_name() {
    let folder = Folder::with(&[
        ("in", b"a,c\n1,x\n"),
        ("order", b"x,y\n"),
        ("out", b"an older and longer output"),
    ]);
    std::fs::hard_link(folder.path("in"), folder.path("link")).unwrap();
    std::fs::hard_link(folder.path("in"), folder.path("link.svg")).unwrap();
    for flags in [
        "front --output @link",
        "front --plot @./link.svg",
        "front -o @order",
        "watch --checkpoint @in",
        "watch -o @new --checkpoint @new",
    ] {
        assert_refused(
            &folder.expand(&format!("{flags} @in --min a --prefer-file c=@order")),
            "",
            2,
            "would overwrite",
        );
    }
    assert_refused(&folder.expand("front @in --min c --output @out"), "", 1, "not a number");
    assert_eq!(folder.read("out"), b"an older and longer output");
    assert_eq!(run(&folder.expand("front @in --min a --output @out"), "").stdout, "");
    assert_eq!([folder.read("in"), folder.read("out")], [b"a,c\n1,x\n"; 2]);
}

#[test]
fn stats_count_what_happened() {
    let stderr = run("front --min a --missing skip --stats", "a\n2\nNA\n1\n").stderr;
    assert!(stderr.contains("rows read: 3\nrows accepted: 2\nrows skipped: 1\nrows dropped: 0\nskyline: 1\nchanges: 3\n"), "{stderr}");
}

#[test]
fn completions_know_the_flags() {
    for shell in ["bash", "zsh", "fish"] {
        assert!(run(&format!("completions {shell}"), "").stdout.contains("checkpoint-every"));
    }
}

#[test]
fn all_text_with_a_sign_is_escaped_on_request_and_numbers_are_not() {
    let table = "=id,v,w\n@SUM(1),-2,-inf\n\"+a,b\",-2,\"\tx\"\n";
    assert_eq!(
        printed("front --min v --escape-formulas", table),
        "'=id,v,w\n'@SUM(1),-2,-inf\n\"'+a,b\",-2,'\tx\n"
    );
    assert_eq!(printed("front --min v --keep-formulas", table), table);
}

#[cfg(unix)]
#[test]
fn a_failed_write_leaves_the_earlier_output_as_it_was() {
    let table = format!("a\n{}", "1\n".repeat(5000));
    for (flag, name) in [("-o", "out"), ("-o", "out.arrow"), ("--plot", "out.svg")] {
        let folder = Folder::with(&[("in", table.as_bytes()), (name, b"good")]);
        let command = folder.expand(&format!("front @in --min a {flag} @{name}"));
        assert_eq!(crate::status_on_full_disk(&command), Some(1), "{name}");
        assert_eq!(folder.read(name), b"good");
        assert_eq!(std::fs::read_dir(folder.path("")).unwrap().count(), 2);
    }
}

#[cfg(unix)]
#[test]
fn a_replaced_output_keeps_its_link_and_its_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = Folder::with(&[("private", b"old")]);
    std::fs::set_permissions(folder.path("private"), PermissionsExt::from_mode(0o600)).unwrap();
    symlink("private", folder.path("link")).unwrap();
    printed(&folder.expand("front --min a -o @link"), "a\n1\n");
    assert_eq!(folder.read("private"), b"a\n1\n");
    assert_eq!(folder.path("private").metadata().unwrap().permissions().mode() & 0o777, 0o600);
}

#[cfg(unix)]
#[test]
fn a_link_to_a_file_that_does_not_exist_yet_is_followed_in_every_format() {
    for name in ["link.csv", "link.parquet"] {
        let folder = Folder::with(&[]);
        std::os::unix::fs::symlink("target", folder.path(name)).unwrap();
        printed(&folder.expand(&format!("front --min a -o @{name}")), "a\n1\n");
        assert!(folder.path(name).is_symlink() && !folder.read("target").is_empty(), "{name}");
    }
}

#[test]
fn a_draft_that_a_killed_run_left_is_removed() {
    let draft = format!(".skyline-{:08x}.draft", crc32fast::hash(b"out"));
    let folder = Folder::with(&[(&draft, b"half")]);
    printed(&folder.expand("front --min a -o @out"), "a\n1\n");
    assert_eq!(folder.names(), ["out"]);
}
