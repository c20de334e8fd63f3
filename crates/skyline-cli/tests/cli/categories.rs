//! `--prefer` and `--prefer-file`.

use std::fs;

use crate::{assert_refused, rows};

const SEATS: &str = "seat,price\nwindow,5\n aisle ,6\nmiddle,6\nmiddle,4\n";
const BOTH_BEAT_MIDDLE: &str = "--prefer seat=window,middle --prefer seat=aisle,middle";

#[test]
fn chains_add_up_to_a_partial_order() {
    for algo in ["engine", "stars", "naive"] {
        let found = rows(&format!("front --min price {BOTH_BEAT_MIDDLE} --algo {algo}"), SEATS);
        assert_eq!(found, ["window,5", " aisle ,6", "middle,4"]);
    }
}

#[test]
fn every_algorithm_takes_a_chain_and_only_some_take_more() {
    for algo in ["engine", "eager", "lazy", "lookout", "stars", "naive"] {
        let found = rows(
            &format!("front --min price --prefer seat=window,aisle,middle --algo {algo}"),
            SEATS,
        );
        assert_eq!(found, ["window,5", "middle,4"]);
    }
    assert_refused(
        &format!("front {BOTH_BEAT_MIDDLE} --algo eager"),
        SEATS,
        2,
        "not a chain; use engine",
    );
    assert_refused(
        "front --min price --algo stars",
        SEATS,
        2,
        "0 columns of categories (it needs 1); use engine",
    );
}

#[test]
fn a_file_of_pairs_adds_to_the_chains() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let query = format!("front --prefer-file seat={} --prefer seat=window", file.path().display());
    for header in ["", "\u{feff}Better,Worse\r\n"] {
        fs::write(&file, format!("{header}aisle, middle\r\nfloor,\r\n")).unwrap();
        assert_eq!(rows(&query, format!("{SEATS}floor,1")), ["window,5", " aisle ,6", "floor,1"]);
    }
    for (content, line) in [("a,b\na,b,3\n", 2), (",b\n", 1), ("worse,better\n", 1)] {
        fs::write(&file, content).unwrap();
        assert_refused(&query, SEATS, 1, &format!("line {line}: give the better value"));
    }
}

#[test]
fn a_missing_category_is_worse_than_all_unless_it_is_declared() {
    let input = "region,price\nEU,2\nAS,3\n,2\nNA,1\n";
    let query = "front --min price --missing worst --prefer region=AS";
    assert_eq!(rows(&format!("{query} --prefer region=EU"), input), ["EU,2", "AS,3", "NA,1"]);
    assert_eq!(rows(&format!("{query} --prefer region=NA,EU"), input), ["AS,3", "NA,1"]);
}

#[test]
fn bad_preferences_are_refused() {
    let cycle = r#"column "seat": the preferences form a cycle: "a" > "b" > "a""#;
    assert_refused("front --prefer seat=a,b --prefer seat=b,a", SEATS, 2, cycle);
    assert_refused("front --prefer seat", SEATS, 2, "start with the column's name and =");
    assert_refused("front --prefer seat=a --min seat", SEATS, 2, "disagree");
    let unknown = r#"line 2, column "seat": "window" is not among the column's preferences (the nearest is "windows")"#;
    assert_refused("front --prefer seat=aisle,windows", SEATS, 1, unknown);
}
