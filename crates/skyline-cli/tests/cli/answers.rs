//! Good input gives the right rows, as they were typed.

use crate::{rows, run};

#[test]
fn front_prints_the_header_and_the_rows_as_typed() {
    let input = "\u{feff}name, price ,stars\r\n\"Inn, \"\"old\"\"\",50.0,3\r\n\r\nB,60,3\r\n\"two\nlines\", 7e1 ,5";
    let outcome = run("front - --min price --max stars", input);
    assert_eq!(
        outcome.stdout,
        "name, price ,stars\n\"Inn, \"\"old\"\"\",50.0,3\n\"two\nlines\", 7e1 ,5\n"
    );
}

#[test]
fn a_header_alone_is_an_empty_skyline() {
    let outcome = run("front --min a", "a,b\n");
    assert_eq!((outcome.status, &*outcome.stdout), (0, "a,b\n"));
}

#[test]
fn equal_rows_all_stay_unless_distinct() {
    let input = "id,g,a\n1,x,0\n2,x,-0.0\n3,y,0\n4,x,1\n";
    assert_eq!(rows("front --min a --by g", input), ["1,x,0", "2,x,-0.0", "3,y,0"]);
    assert_eq!(rows("front --min a --by g --distinct", input), ["1,x,0", "3,y,0"]);
}

#[test]
fn group_keys_are_text_and_never_run_together() {
    let input = "g,h,a\nab,,1\na,b,2\n,,3\nNA,,4\n,,5\n";
    assert_eq!(rows("front --min a --by g --by h", input), ["ab,,1", "a,b,2", ",,3", "NA,,4"]);
}

#[test]
fn a_skipped_row_never_existed() {
    let outcome =
        run("watch --min a --window 2 --missing skip", "a,b\n1,\nNA,\nnull,\nnan,\n2,\n3,\n");
    assert_eq!(
        outcome.stdout,
        "_at,_diff,_reason,_row,a,b\n1,1,arrived,1,1,\n3,-1,expired,1,1,\n3,1,promoted,2,2,\n"
    );
    assert_eq!(
        outcome.stderr,
        "skipping incomplete rows, and the first is line 3, column \"a\": \"NA\" is a missing value\n\
         skipped 3 rows with a missing value\n"
    );
}

#[test]
fn worst_equals_the_worst_infinity_in_either_direction() {
    let input = "a,b\n,5\ninf,5\n1,\n1,-inf\n2,\n";
    assert_eq!(
        rows("front --min a --max b --missing worst", input),
        [",5", "inf,5", "1,", "1,-inf"]
    );
}

#[test]
fn big_integers_and_dates_compare_exactly() {
    assert_eq!(
        rows("front --max n", "n\n9007199254740993\n9007199254740992\n"),
        ["9007199254740993"]
    );
    let dates = "d\n2030-05-01T10:00+02:00\n2030-05-01T08:00:00.000000001Z\n2030-05-01\n";
    assert_eq!(rows("front --max d", dates), ["2030-05-01T08:00:00.000000001Z"]);
    let decades =
        "d\n1960-01-01T00:00:00.123\n2030-01-01T00:00:00.000002\n2030-01-01T00:00:00.000001\n";
    assert_eq!(rows("front --max d", decades), ["2030-01-01T00:00:00.000002"]);
}

#[test]
fn a_quiet_group_expires_at_its_own_time() {
    let input = "t,g,a\n2024-01-01,x,1\n2024-01-01 13:00+01:00,x,2\n2024-01-09,y,3\n";
    assert_eq!(
        rows("watch --min a --by g --time t --window 1d", input),
        [
            "2024-01-01T00:00:00Z,1,arrived,1,2024-01-01,x,1",
            "2024-01-02T00:00:00Z,-1,expired,1,2024-01-01,x,1",
            "2024-01-02T00:00:00Z,1,promoted,2,2024-01-01 13:00+01:00,x,2",
            "2024-01-02T12:00:00Z,-1,expired,2,2024-01-01 13:00+01:00,x,2",
            "2024-01-09T00:00:00Z,1,arrived,3,2024-01-09,y,3",
        ]
    );
}

#[test]
fn an_evicted_row_returns_if_it_outlives_its_rival() {
    assert_eq!(
        rows("watch --min a --time t --until u --time-unit ms", "t,u,a\n0,,5\n1,2.5,1\n3,4,9\n"),
        [
            "0,1,arrived,1,0,,5",
            "1,-1,dominated,1,0,,5",
            "1,1,arrived,2,1,2.5,1",
            "2.5,-1,expired,2,1,2.5,1",
            "2.5,1,promoted,1,0,,5"
        ]
    );
    assert_eq!(
        rows("front --min a --time t --until u", "t,u,a\n2024-01-01,9999-12-31,1\n").len(),
        1
    );
}

#[test]
fn a_bare_window_counts_rows_even_with_a_time() {
    assert_eq!(
        rows("watch --min a --time t --window 1", "t,a\n10,1\n500,2\n"),
        ["10,1,arrived,1,10,1", "500,-1,expired,1,10,1", "500,1,arrived,2,500,2"]
    );
}

#[test]
fn the_flights_sample_gives_the_changes_of_brute_force() {
    for window in
        ["--window 3d --time ts", "--window 1d --time ts --by route", "--window 500 --by carrier"]
    {
        let query = format!(
            "watch data/flights.csv --min dep_delay,arr_delay,air_time --missing skip {window}"
        );
        let expected = rows(&format!("{query} --algo naive"), "");
        assert!(expected.len() > 100);
        assert_eq!(rows(&query, ""), expected);
    }
}

#[test]
fn gen_is_fixed_by_its_seed() {
    let stream = |seed: &str| run(&format!("gen --dist anti --dims 3 --rows 50 {seed}"), "").stdout;
    assert!(stream("").starts_with("a1,a2,a3\n") && stream("").lines().count() == 51);
    assert_eq!(stream(""), stream("--seed 1"));
    assert_ne!(stream(""), stream("--seed 2"));
}
