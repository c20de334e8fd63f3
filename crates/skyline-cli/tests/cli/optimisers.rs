//! Text with blanks between its values, with no header, or with comments.

use crate::{assert_refused, printed, rows, run};

#[test]
fn a_file_with_no_header_has_numbered_columns_and_comments() {
    for table in [
        "# run 1\n3 1\n2 4\n\n# run 2, \"b\n1 2\n",
        "  3   1 \n  2   4 \n  1\t2 \n",
        "3\t1\n2\t4\n1\t2\n",
        "3,1\r\n2,4\r\n1,2",
        "\u{feff}#\n3;1\n2;4\n1;2\n",
    ] {
        assert_eq!(printed("front --no-header --min 1,2", table), "3,1\n1,2\n", "{table}");
    }
    assert_eq!(printed("front --no-header --min 1 --rank", "5\n4\n"), "2,5\n1,4\n");
    assert_eq!(
        printed("front --no-header --min 2 --decimal comma", "1,5 2,5\n"),
        "\"1,5\",\"2,5\"\n"
    );
    assert_eq!(
        printed("watch --no-header --min 2", "7 8\n"),
        "_at,_diff,_reason,_row,1,2\n1,1,arrived,1,7,8\n"
    );
    assert_eq!(printed("front --no-header --min 2 --format jsonl", "7 8\n"), "{\"1\":7,\"2\":8}\n");
}

#[test]
fn without_the_flag_the_message_names_it() {
    assert_refused("front --min 1,2", "1 2\n3 4\n", 2, "--no-header");
    assert_refused("front --min cost", "# cost risk\n3 4\n", 2, "--no-header");
}

#[test]
fn blanks_between_names_are_detected_but_a_title_is_not_taken_for_them() {
    let table = "name  cost\n\"old inn\"  3\nspa \t 4\n";
    for flags in ["", "--delimiter space"] {
        assert_eq!(printed(&format!("front --min cost {flags}"), table), "name,cost\nold inn,3\n");
    }
    assert_refused("front --min cast", table, 2, "the nearest is \"cost\"");
    assert_eq!(rows("front --min cost", "cost list\nfor May\nname,cost\na b,3\n"), ["a b,3"]);
}

#[test]
fn a_row_that_is_commented_out_is_left_out_by_its_mark() {
    let table = "id,cost\na,5\n#b,1\n#c,2\n";
    assert_eq!(rows("front --min cost --comment #", table), ["a,5"]);
    assert_eq!(rows("front --min a --comment % --delimiter space", "\t% title\na\n1\n"), ["1"]);
    let quotes = "% id,cost\nid,cost\n%,\"open\n\"%a\",5\n\"b\n%c\",5\n";
    assert_eq!(printed("front --min cost --comment %", quotes), "id,cost\n\"%a\",5\n\"b\n%c\",5\n");
    assert_eq!(rows("front --min p --comment #", "# log\n{\"p\":2}\n#{\"p\":1}\n"), ["2"]);
}

#[test]
fn the_row_names_of_r_never_shift_columns_in_silence() {
    assert_refused("front --min a", "\"a\",\"b\"\n\"1\",7,\n\"2\",3,\n", 1, "row names");
    assert_refused("front --min a", "\"a\" \"b\"\n\"1\" 7 8\n", 1, "row names");
    let named = run("front --min b", "\"a\",\"b\"\n\"Fiat\",7,\n\"Audi\",3,\n");
    assert_eq!(named.stderr.matches("row names").count(), 1);
    assert!(run("front --min b", "a\tb\nFiat\t7\t\n").stderr.contains("row names"));
    assert_eq!(run("front --min a", "a,b,\n1,7,\n").stderr, "");
}

#[test]
fn runs_are_merged_with_a_note_or_kept_apart() {
    for table in [
        "1 3\n3 1\n\n2 2\n",
        "# one\r\n1 3\r\n3 1\r\n# two\r\n2 2\r\n\r\n",
        "1\t3\n3\t1\n \n\n2\t2",
    ] {
        let merged = run("front --no-header --min 1,2", table);
        assert!(
            merged.stdout == "1,3\n3,1\n2,2\n" && merged.stderr.contains("--by _run"),
            "{merged:?}"
        );
        let apart = run("front --no-header --min 1 --by _run", table);
        assert_eq!((&*apart.stdout, &*apart.stderr), ("1,3,1\n2,2,2\n", ""));
        assert_eq!(
            rows("hypervolume --no-header --min 1,2 --by _run --reference 1=4,2=4", table),
            ["1,5.0", "2,4.0"]
        );
    }
    assert_eq!(run("front --no-header --min 1", "\n# title\n1 3\r\n2 2\n\n").stderr, "");

    // These runs cross the chunks that threads share, and the second file's come after the first's.
    let long =
        String::from_iter((0..4).map(|run| format!("{}{run} 0\n\n", "9 9\n".repeat(50_000))));
    let folder = crate::Folder::with(&[("in", long.as_bytes())]);
    let expected = String::from_iter((0..8).map(|run| format!("{},0,{}\n", run % 4, run + 1)));
    assert_eq!(
        printed(&folder.expand("front @in @in --no-header --min 1 --by _run --threads 2"), ""),
        expected
    );
}

#[test]
fn a_title_above_rows_with_no_header_is_skipped() {
    for title in [
        "Results",
        "// cost and risk",
        "% cost risk",
        "Results, run of May, final\nby cost and risk",
    ] {
        assert_eq!(printed("front --no-header --min 1,2", format!("{title}\n1 3\n2 4\n")), "1,3\n");
    }
    assert_refused("front --no-header --min 1,2", "F F\n1 3\n", 1, "line 1");
}

#[test]
fn a_large_float_in_full_is_read_wherever_it_comes() {
    for (large, small) in [
        ("100000000000000000", "0.5"),
        ("99999999999999992000000.000000", "0.5"),
        ("100000000000000000000", "5"),
    ] {
        for table in [format!("a\n{large}\n{small}\n"), format!("a\n{small}\n{large}\n")] {
            assert_eq!(
                [rows("front --min a", &table), rows("front --max a", &table)],
                [[small], [large]]
            );
        }
    }
    assert_eq!(rows("front --max a", "a\n100000000000000000\n100000000000000001\n").len(), 1);
}

#[test]
fn a_spreadsheets_apostrophe_a_comma_in_a_name_and_an_array_are_understood() {
    assert_eq!(rows("front --min a", "a\n0\n'5\n'-1\n"), ["'-1"]);
    assert_refused("front --min cost,net", "\"cost, net\"\n1\n", 2, "in double quotes");
    for array in ["[ {\"a\": 1} ]", "[[1, 3], [2, 4]]"] {
        assert_refused("front --min a", array, 1, "JSON array");
    }
}
