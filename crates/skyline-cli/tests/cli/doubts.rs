//! Rows that look commented out or like totals, and rows that a stray delimiter has shifted.

use std::io::{BufRead, BufReader, Write};

use crate::{Folder, assert_refused, printed, rows, run, spawn};

#[test]
fn a_doubtful_row_is_an_error_only_if_it_is_in_the_answer() {
    let labels = [
        "#b",
        " # b",
        "//b",
        "% b",
        "Total",
        "TOTAL:",
        "Grand Total",
        "East total",
        "Total sales",
        "Total (all)",
        "Total général",
        "All",
        "Sum",
        "Gesamtergebnis",
        "\"Total\"",
    ];
    for label in labels {
        for table in [format!("id,cost\na,5\n{label},1\n"), format!("id,cost\n{label},1\na,5\n")] {
            for command in ["front", "front --top 1", "front --window 5", "hypervolume", "watch"] {
                let outcome = run(&format!("{command} --min cost"), &table);
                assert!(
                    outcome.status == 1 && outcome.stderr.contains("--doubtful"),
                    "{outcome:?}"
                );
                assert!(!outcome.stdout.contains(label), "{outcome:?}");
            }
            assert_eq!(rows("front --max cost", &table), ["a,5"]);
            assert_refused("front --max cost --rank", &table, 1, "looks like");
            assert_eq!(rows("front --min cost --doubtful keep", &table), [format!("{label},1")]);
            let skipped = run("front --min cost --doubtful skip", &table);
            assert!(
                skipped.stdout.ends_with("\na,5\n") && skipped.stderr.starts_with("skipped 1 row")
            );
        }
    }
    for first in ["", "East", "1"] {
        assert_refused(
            "front --max n",
            format!("id,shop,n\n0,A,5\n{first},Total,9\n"),
            1,
            "line 3",
        );
    }
    assert_eq!(rows("front --max n", "id,kind,n\n0,Total,5\n1,Total,9\n"), ["1,Total,9"]);
    assert_refused(
        "front --max n",
        "{\"s\":\"A\",\"n\":5}\n{\"s\":\"Total\",\"n\":9}\n",
        1,
        "totals",
    );
    for label in ["\"#b\"", "#N/A", "/b", "Totally", "Total Recall", "all"] {
        assert_eq!(rows("front --min cost", format!("id,cost\na,5\n{label},1\n")).len(), 1);
    }
}

#[test]
fn a_start_that_the_first_rows_all_have_is_ordinary() {
    let colours = "colour,cost\n#ff0000,3\n#00ff00,1\n";
    let folder = Folder::with(&[("in", colours.as_bytes())]);
    assert_eq!(rows(&folder.expand("front @in --min cost"), ""), ["#00ff00,1"]);
    assert_refused("front --min cost", format!("{colours}#0,2\n#1,2\nblue,9\n"), 1, "line 3");
    assert_refused("front --min cost", format!("{colours}//#00f,0\n"), 1, "line 4");

    let command = folder.expand("watch --min cost --checkpoint @state");
    assert_eq!(rows(&command, colours).len(), 3);
    assert_eq!(rows(&command, "colour,cost\n#0000ff,0\nblue,9\n").len(), 2);
}

#[test]
fn a_live_first_row_with_a_hash_waits_for_the_second() {
    let mut child = spawn("watch --min cost");
    let mut stdin = child.stdin.take().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    stdin.write_all(b"id,cost\n#a,1\n").unwrap();
    lines.next();
    stdin.write_all(b"b,2\n").unwrap();
    assert!(lines.next().is_none() && child.wait().unwrap().code() == Some(1));
}

#[test]
fn a_watch_prints_the_steps_before_a_doubtful_row_enters() {
    let outcome = run("watch --min cost --window 2", "id,cost\na,1\n#b,2\nc,3\n");
    assert_eq!((outcome.status, outcome.stdout.lines().count()), (1, 2));
    assert_refused("watch --min cost --snapshot 1", "id,cost\na,5\n#b,2\n", 1, "line 3");

    // The doubt outlasts a checkpoint, and the rows after it are not lost.
    let folder = Folder::with(&[]);
    let command = folder.expand("watch --min cost --window 2 --checkpoint @state");
    rows(&command, "id,cost\na,1\n#b,2\n");
    assert_refused(&command, "id,cost\nc,3\n", 1, "line 3: \"#b,2\"");
    assert_refused(
        &format!("{command} --doubtful skip"),
        "id,cost\n",
        1,
        "go on with --doubtful keep",
    );
    assert_eq!(rows(&format!("{command} --doubtful keep"), "id,cost\n")[1], "3,1,promoted,2,#b,2");

    let command = folder.expand("watch --min cost -o @out --checkpoint @second");
    assert_refused(&command, "id,cost\na,5\n#b,1\nc,4\n", 1, "--doubtful skip");
    rows(&format!("{command} --doubtful skip"), "id,cost\n");
    assert_eq!(folder.text("out"), printed("watch --min cost", "id,cost\na,5\nc,4\n"));
}

#[test]
fn a_doubtful_row_that_would_change_the_answer_unseen_is_an_error() {
    let table = "note,id,a,b\nx,1,1,9\n#x,1,9,9\ny,2,9,1\n";
    assert_refused("front --min a,b --key id", table, 1, "line 3");
    assert_refused("front --reverse a=0,b=0", table, 1, "line 3");
    // The comment is not picked, but it stretches the scale that the others are picked by.
    assert_refused("front --min a,b --top 1", "id,a,b\nx,1,9\ny,4,4\n#z,99,0\n", 1, "line 4");

    let folder = Folder::with(&[("a", b"id,n\nx,1\nTotal,1\n"), ("b", b"id,n\ny,0\n")]);
    assert_refused(&folder.expand("front @a @b --max n"), "", 1, &folder.expand("@a, line 3"));
    #[cfg(feature = "cluster")]
    assert_refused(&folder.expand("cluster front @a @b --max n"), "", 1, "line 3");
}

#[test]
fn a_comment_that_is_no_row_is_named_as_one() {
    for table in ["id,cost\na,5\n// for May\n", "cost,id\n5,a\n//1,b\n"] {
        assert_refused("front --min cost", table, 1, "looks like a comment; name its mark");
        for flags in ["--comment //", "--doubtful skip", "--bad-lines skip"] {
            assert_eq!(rows(&format!("front --min cost {flags}"), table).len(), 1);
        }
    }
}

#[test]
fn a_row_with_a_field_more_than_its_neighbours_is_refused() {
    for (rows_of_table, line) in [
        ("A,1,200,\nB,900,\n", 2),
        ("B,900,\nA,1,200,\n", 3),
        ("A,1,200,\nC,1,300,\nB,900,\n", 2),
        ("B,900,,\nA,1,200,,\n", 3),
    ] {
        let table = format!("item,price,note\n{rows_of_table}");
        let folder = Folder::with(&[("in", table.as_bytes())]);
        for command in ["front @in", "front", "watch"] {
            let command = folder.expand(&format!("{command} --min price"));
            assert_refused(&command, &table, 1, &format!("line {line}: expected 3 fields"));
        }
        assert!(rows("front --min price --bad-lines skip", &table)[0].starts_with("B,900"));
    }
    assert_eq!(rows("front --min price", "item,price\nA,5,\nB,4,\n"), ["B,4"]);
}

#[test]
fn a_short_row_can_be_padded_and_a_repeated_header_is_passed_over() {
    let table = "id,cost,note\na,2,old\nb,1\n\"c\",1\n";
    assert_refused("front --min cost", table, 1, "--bad-lines pad");
    assert_eq!(rows("front --min cost --bad-lines pad", table), ["b,1,", "c,1,"]);
    assert_refused("front --min cost --bad-lines pad", "id,cost\na\n", 1, "missing value");

    assert_eq!(rows("front --min cost", "id,cost\na,2\nid,cost\n\u{feff}id,cost\nb,1\n"), ["b,1"]);
    assert_eq!(rows("front --min 0,1", "0,1\n5,5\n0,1\n"), ["0,1"]);
}
