//! Ranks, shortlists, tolerance, `--why` and hypervolume.

use crate::feed::{SCOPES, beats, feed, line, live, ranks, table};
use crate::{Folder, assert_refused, printed, rows, run};

#[test]
fn every_choice_is_made_among_the_live_rows_of_each_group() {
    for (scoping @ (scope, _), seed) in SCOPES.into_iter().zip(1..) {
        let all = feed(seed, 150);
        let live = live(&all, scoping);
        let (ranks, query) = (ranks(&live, beats), "--min a --max b --by g");
        let ask = |flags: &str| rows(&format!("{flags} {query} {scope}"), table(&all));

        for (flags, last) in [("front --rank", 99), ("front --layers 2", 2)] {
            let ranked = live.iter().zip(&ranks).filter(|(_, rank)| **rank <= last);
            assert_eq!(
                ask(flags),
                Vec::from_iter(ranked.map(|(row, rank)| format!("{rank},{}", line(row)))),
                "{scope}"
            );
        }
        let sought = live.iter().rfind(|row| row[5] == live[0][5]).unwrap();
        let beating =
            live.iter().zip(&ranks).filter(|(row, rank)| **rank == 1 && beats(row, sought));
        assert_eq!(
            ask(&format!("front --why op={}", sought[5])),
            Vec::from_iter(beating.map(|it| line(it.0))),
            "{scope}"
        );

        let mut volumes = ask("hypervolume --reference a=13,b=0");
        volumes.sort();
        let covers = |g, cell: i64| {
            live.iter().any(|row| row[3] == g && row[1] <= 1 + cell / 12 && row[2] > cell % 12)
        };
        assert_eq!(
            volumes,
            [0, 1, 2]
                .map(|g| format!("{g},{}.0", (0..144).filter(|&cell| covers(g, cell)).count())),
            "{scope}"
        );

        for flags in
            ["--top 5", "--top 7 --distinct", "--tolerance a=3,b=40%", "--tolerance a=3 --top 4"]
        {
            let of_live_rows = rows(&format!("front {flags} {query}"), table(&live));
            assert_eq!(ask(&format!("front {flags}")), of_live_rows, "{flags} {scope}");
        }
    }
}

#[test]
fn deep_rows_are_dropped_from_a_long_input_without_changing_the_answer() {
    // The last rows push the first two down, which brings the third into a shortlist of four.
    let filler = format!("50,50,{}\n", "x".repeat(1000)).repeat(12_000);
    let input = format!("a,b,pad\n3,9,\n3,9,\n9,2,\n9,1,\n4,8,\n{filler}1,7,\n2,7,\n");
    for scope in ["", "--window 1000000"] {
        let ask = |flags: &str| rows(&format!("front --min a,b {flags} {scope}"), &input);
        assert_eq!(ask("--top 4"), ["2,9,2,", "1,9,1,", "1,1,7,", "2,2,7,"]);
        assert_eq!(ask("--layers 2"), ask("--top 4"));
        assert_eq!(ask("--why a=4"), ["1,7,"]);
    }
}

#[test]
fn a_shortlist_starts_with_the_balanced_row_and_counts_copies_unless_distinct() {
    let input = "a,b\n0,100\n4,40\n4,40\n5,30\n10,0\n11,1\n";
    assert_eq!(rows("front --min a,b --top 1", input), ["1,4,40"]);
    assert_eq!(rows("front --min a,b --top 3", input), ["1,0,100", "1,4,40", "1,10,0"]);
    assert_eq!(rows("front --min a,b --top 5", input)[1..3], ["1,4,40", "1,4,40"]);
    assert_eq!(rows("front --min a,b --top 5 --distinct", input)[4], "2,11,1");
    assert_eq!(rows("front --min a,b --top 99999999999", input).len(), 6);
}

#[test]
fn rounding_does_not_break_a_tie_in_a_shortlist() {
    let input = "a,b,c\n0,10,10\n10,0,10\n10,10,0\n9,7,6\n7,6,9\n";
    assert_eq!(rows("front --min a,b,c --top 1", input), ["1,9,7,6"]);
}

#[test]
fn boxes_do_not_depend_on_which_row_comes_first() {
    for (tolerance, [early, middle, late]) in [
        ("10", ["19", "21", "29"]),
        ("100%", ["3.9", "4.1", "7.9"]),
        ("1h", ["2024-03-01T09:59", "2024-03-01T10:00", "2024-03-01T10:59"]),
        ("1000000", ["1700000000000999001", "1700000000001001001", "1700000000001999001"]),
    ] {
        let mut lines = [format!("{early},3"), format!("{middle},2"), format!("{late},1")];
        for _ in 0..3 {
            lines.rotate_left(1);
            let found = rows(
                &format!("front --min a,b --tolerance a={tolerance}"),
                format!("a,b\n{}", lines.join("\n")),
            );
            assert_eq!(
                found,
                Vec::from_iter(lines.iter().filter(|line| !line.ends_with(",2")).cloned())
            );
        }
    }
    assert_eq!(
        rows("front --max a --min b --tolerance A=5% --missing worst", "a,b\n,1\n2,2\n"),
        [",1", "2,2"]
    );
}

#[test]
fn why_says_what_keeps_a_row_off_the_skyline() {
    let input = "id,a,b\nA7,10,11\n7.0,11,10.5\n8,12,12\n";
    let unbeaten = run("front --min a,b --why id=7", input);
    assert!(
        unbeaten.status == 0
            && unbeaten.stdout == "id,a,b\n"
            && unbeaten.stderr.contains("on the skyline")
    );
    assert_eq!(rows("front --min a,b --why id=8", input), ["A7,10,11", "7.0,11,10.5"]);
    assert_eq!(rows("front --min a,b --why id=7 --tolerance a=5,b=5", input), ["A7,10,11"]);
    assert_refused(
        "front --min a,b --why id=9",
        input,
        1,
        "no live row has that value in column \"id\"",
    );
    assert_refused("front --min a,b --why id=A7 --window 2", input, 1, "left the window");
}

#[test]
fn the_default_reference_is_shared_by_the_groups_and_can_be_given_again() {
    let input = "G,a,b\n\"x,y\",0,10%\n\"x,y\",5,20%\nz,10,20%\nz,99,1%\n";
    let outcome = run("hypervolume --min a --max b --by g", input);
    assert_eq!(outcome.stdout, "G,hypervolume\n\"x,y\",71.0\nz,11.0\n");
    assert_eq!(outcome.stderr, "reference: a=11.0,b=9.0%\n");
    assert_eq!(
        printed("hypervolume --min a --max b --by g --reference a=11.0,b=9.0%", input),
        outcome.stdout
    );

    let big = run("hypervolume --min a,b", "a,b\n1700000000000000001,10\n1700000000000000003,0\n");
    assert_eq!(big.stderr, "reference: a=1700000000000000004,b=11.0\n");
    assert_eq!(printed("hypervolume --min a", "a\n"), "hypervolume\n0.0\n");
    assert!(
        run("hypervolume --min a --reference a=1", "a\n1\n")
            .stderr
            .contains("no row is better than the reference")
    );
    assert_eq!(
        rows("hypervolume --min a --reference a=1700000000000000007", "a\n1700000000000000003\n"),
        ["4.0"]
    );
}

#[test]
fn ranks_and_volumes_come_in_every_format() {
    let (folder, input) = (Folder::with(&[]), "g,a\nx,2\nx,1\n");
    for (command, json) in [
        (
            "front --min a --rank",
            "{\"_rank\":2,\"g\":\"x\",\"a\":2}\n{\"_rank\":1,\"g\":\"x\",\"a\":1}\n",
        ),
        ("hypervolume --min a --by g --reference a=3.5", "{\"g\":\"x\",\"hypervolume\":2.5}\n"),
    ] {
        assert_eq!(printed(&format!("{command} --format jsonl"), input), json);
        for name in ["out.parquet", "out.arrow"] {
            printed(&folder.expand(&format!("{command} -o @{name}")), input);
            assert_eq!(
                printed(&folder.expand(&format!("front @{name} --prefer g=x --format jsonl")), ""),
                json
            );
        }
    }
    assert_eq!(
        printed("front --min a --rank --format jsonl", "{\"a\":1}\n"),
        "{\"_rank\":1,\"a\":1}\n"
    );
}

#[test]
fn choices_that_make_no_sense_are_refused() {
    let input = "a,b,day,_rank,c\n1,5,2024-01-01,1,x\n0,-inf,2024-01-02,1,x\n";
    for (arguments, status, message) in [
        ("front --min a --top 0", 2, "1 or more"),
        ("front --min a --layers -1", 2, "1 or more"),
        ("front --min a --top 1 --layers 1", 2, "cannot be used with"),
        ("front --min a --why a=1 --rank", 2, "cannot be used with"),
        ("front --min a --why a<=1", 2, "like --why id=100"),
        ("front --min a --why z=1", 2, "no column is called \"z\""),
        ("front --reverse a=1 --rank", 2, "a reverse skyline has no ranks"),
        ("front --min a --rank --format jsonl", 2, "\"_rank\", and the output adds one"),
        ("front --min a --tolerance a=0", 2, "must be a positive number"),
        ("front --min a --tolerance a=-5%", 2, "must be a positive number"),
        ("front --min a --tolerance b=1", 2, "not compared by a column called \"b\""),
        ("front --min a --tolerance a=1,A=2", 2, "two values"),
        ("front --max a --tolerance a=1e-20", 2, "too small"),
        ("front --min a --tolerance a=5%", 1, "line 3, column \"a\": \"0\" is not positive"),
        ("front --min a --tolerance a=5ms", 1, "is a number, so its tolerance"),
        ("front --min day --tolerance day=5", 1, "must be a duration"),
        ("front --near a=1 --tolerance a=5%", 2, "distances"),
        ("front --prefer c=x --tolerance c=1", 2, "holds categories"),
        ("hypervolume --min a,b --reference a=9", 2, "no value for column \"b\""),
        ("hypervolume --min a --reference a=9,b=9", 2, "not compared by"),
        ("hypervolume --min a --reference a=2024-01-01", 2, "is a date in a column of numbers"),
        ("hypervolume --min a,b --reference a=9,b=9", 1, "infinitely good in column \"b\""),
        ("hypervolume --min day", 2, "holds dates"),
        ("hypervolume --prefer c=x", 2, "holds categories"),
        ("hypervolume --min a --top 3", 2, "`skyline front --top`"),
    ] {
        assert_refused(arguments, input, status, message);
    }
    let wide = printed("gen --dist sphere --dims 12 --rows 500", "");
    let columns: Vec<String> = (1..=12).map(|column| format!("a{column}")).collect();
    assert_refused(&format!("hypervolume --min {}", columns.join(",")), wide, 1, "at most 150");

    let cluster = cfg!(feature = "cluster").then_some(["cluster front -", "cluster watch -"]);
    for command in ["watch"].into_iter().chain(cluster.into_iter().flatten()) {
        for flag in ["--rank", "--layers=2", "--top=2", "--tolerance=a=1", "--why=a=1"] {
            let name = flag.split('=').next().unwrap();
            assert_refused(
                &format!("{command} --min a {flag}"),
                input,
                2,
                &format!("`skyline front {name}`"),
            );
            assert!(!printed(&format!("{command} --help"), "").contains(name));
        }
    }
}

#[test]
fn a_tolerance_or_a_reference_for_durations_needs_its_unit() {
    let waits = "a,b\n70ms,2\n2s,1\n";
    assert_refused("front --min a,b --tolerance a=5", waits, 1, "must be a duration");
    assert_eq!(rows("front --min a,b --tolerance a=5s", waits), ["2s,1"]);
    assert_refused("hypervolume --min a,b --reference a=5,b=3", waits, 2, "give each a unit");
    assert_eq!(rows("hypervolume --min a,b --reference a=3s,b=2", waits), ["1.0"]);
    for (waits, reference) in [
        (waits, "a=2.193s,b=2.1"),
        ("a,b\n1ns,2\n2ns,1\n", "a=0.000000003s,b=2.1"),
        ("a,b\n1s,2\n1000d,1\n", "a=95040000s,b=2.1"),
    ] {
        let by_default = run("hypervolume --min a,b", waits);
        assert_eq!(by_default.stderr, format!("reference: {reference}\n"));
        let given = printed(&format!("hypervolume --min a,b --reference {reference}"), waits);
        assert_eq!(given, by_default.stdout);
    }
}
