//! `watch --current`.

use std::io::Write;

use crate::{Folder, assert_refused, printed, wait_until};

#[test]
fn it_ends_as_front_would_write_it_in_every_format() {
    let row = |n: u32| format!("{n},k{},g{},{},{}\n", n * 5 % 23, n % 3, n * 7 % 5, n * 11 % 4);
    let input = format!("t,id,g,a,b\n{}", String::from_iter((0..200).map(row)));
    for query in ["--by g --window 50", "--key id --by g --where a!=0", "--where a>9"] {
        for name in ["csv", "tsv", "jsonl", "parquet", "arrow", "arrows", "csv.gz"] {
            let folder = Folder::with(&[]);
            printed(&folder.expand(&format!("front --min a,b {query} -o @front.{name}")), &input);
            printed(
                &folder.expand(&format!("watch --min a,b {query} --current @now.{name}")),
                &input,
            );
            let [front, current] =
                ["front", "now"].map(|stem| folder.read(&format!("{stem}.{name}")));
            assert!(front == current, "{query} {name}");
            assert_eq!(folder.names().len(), 2);
        }
    }
}

#[test]
fn it_keeps_up_with_a_pipe_that_falls_silent() {
    let folder = Folder::with(&[]);
    let mut watch = folder.start("watch --min a --key id --where a!=0 --current @now");
    let mut stdin = watch.0.stdin.take().unwrap();
    for (text, expected) in
        [("id,a\n", ""), ("x,5\n", "x,5\n"), ("y,4\n", "y,4\n"), ("x,0\ny,0\n", "")]
    {
        stdin.write_all(text.as_bytes()).unwrap();
        wait_until(|| {
            folder.length("now") > 0 && folder.text("now") == format!("id,a\n{expected}")
        });
    }
}

#[test]
fn a_reader_never_sees_half_of_it() {
    let folder = Folder::with(&[]);
    let mut watch = folder.start("watch --min a,b --window 5000 -o @out --current @now");
    let mut stdin = watch.0.stdin.take().unwrap();
    std::thread::spawn(move || {
        stdin.write_all(b"a,b\n")?;
        (0u64..).try_for_each(|n| stdin.write_all(format!("{n},-{n}\n").as_bytes()))
    });
    let mut versions = Vec::new();
    wait_until(|| {
        let text = if folder.length("now") > 0 { folder.text("now") } else { return false };
        let last: usize = text.trim_end().rsplit('-').next().unwrap().parse().unwrap_or(0);
        assert!(last == 0 || text.lines().count() == 1 + (last + 1).min(5000), "{last}");
        versions.push(last);
        versions.dedup();
        versions.len() > 4
    });
}

#[test]
fn a_name_that_cannot_be_kept_is_refused_and_a_failure_leaves_the_file() {
    let folder = Folder::with(&[("in", b"a\n1\n"), ("now", b"earlier")]);
    let refused = |name: &str, status, message| {
        assert_refused(
            &folder.expand(&format!("watch @in --min a --current {name}")),
            "",
            status,
            message,
        );
    };
    refused("-", 2, "replaced by a rename");
    refused("@", 2, "replaced by a rename");
    refused("@in", 2, "would overwrite the input");
    refused("@now -o @now", 2, "would overwrite");
    refused("@now.xlsx", 2, "which its name does not say");
    refused("@no/now", 1, "cannot write");
    assert_refused(&folder.expand("watch --min a --current @now"), "a\nx\n", 1, "line 2");
    assert_eq!(folder.text("now"), "earlier");
}
