//! Filters and keys that would silently do nothing, or the wrong thing.

use crate::{Folder, assert_refused, rows, run};

const TRIPS: &str = "op,origin,dest,cost\nsold,x,x,1\ndest,x,y,2\nlisted,x,y,3\n";

#[test]
fn text_that_was_likely_meant_otherwise_is_refused_until_it_is_quoted() {
    for (column, value, status, message, costs_if_quoted) in [
        ("origin!=", "dest", 2, "cannot compare two columns", "1"),
        ("op=", "dest", 2, "cannot compare two columns", "2"),
        ("op!=", "sold,dest", 2, "looks like a list", "1"),
        ("op=", "sold,dest", 1, "after `in` or `not in`", ""),
        ("op!=", "Sold", 1, "line 2, column \"op\": \"sold\" differs only in case", "1"),
    ] {
        assert_refused(
            &format!("front --min cost --where {column}{value}"),
            TRIPS,
            status,
            message,
        );
        let quoted = rows(&format!("front --min cost --where {column}'{value}'"), TRIPS);
        assert_eq!(
            String::from_iter(quoted.iter().flat_map(|row| row.chars().last())),
            costs_if_quoted
        );
    }
}

#[test]
fn infinity_is_a_value_in_any_spelling() {
    let runs = "{\"cost\":1,\"loss\":Infinity}\n{\"cost\":2,\"loss\":3}\n{\"cost\":3,\"loss\":-Infinity}\n";
    assert_eq!(rows("front --min cost,loss --where loss!=inf --where loss>-inf", runs), ["2,3"]);
}

#[test]
fn a_blank_in_a_filtered_query_column_obeys_the_rule_for_missing_values() {
    let cars = "op,price,km\nsold,0,\nask,1,\nask,5,10\n";
    let command = "front --min price,KM --where op!=sold --where";
    assert_refused(
        &format!("{command} km<100"),
        cars,
        1,
        "line 3, column \"km\": \"\" is a missing",
    );
    let skipped = run(&format!("{command} km<100 --missing skip"), cars);
    assert_eq!(skipped.stdout, "op,price,km\nask,5,10\n");
    assert!(skipped.stderr.ends_with("skipped 1 row with a missing value\n"));
    assert_eq!(rows(&format!("{command} km<100 --missing worst"), cars), ["ask,5,10"]);
    assert_eq!(rows(&format!("{command} km>5 --missing worst"), cars).len(), 2);
    assert_eq!(rows(&format!("{command} km!="), cars), ["ask,5,10"]);

    assert_refused("front --prefer c=a,b --where c=a", "c,n\n,1\n", 1, "missing value");
    assert_eq!(rows("front --prefer c=NA,EU --where c=EU", "c\nNA\nEU\n"), ["EU"]);
    assert_refused("front --min a --time t --where t>0", "t,a\n,1\n", 1, "missing time");
}

#[test]
fn other_blanks_that_fail_a_filter_are_counted() {
    let outcome = run(
        "front --min price --where km<100 --where op=ask",
        "op,price,km\nask,1,\n,2,5\nbid,3,\nask,4,5\n",
    );
    assert_eq!(outcome.stdout, "op,price,km\nask,4,5\n");
    assert_eq!(outcome.stderr, "the filters left out 2 rows for a missing value\n");
}

#[test]
fn a_key_is_missing_only_where_its_word_is_bare() {
    let command = "front --min price --key id";
    for bare in
        ["id,price\nNA,5\n", "id,price\n\"x\"\"\",9\nnull,\"5\" \n", "{\"id\":NaN,\"price\":5}\n"]
    {
        assert_refused(command, bare, 1, "is a missing key");
    }
    let quoted = "id;price\n\"NA\";5\n \"NA\" ;9\n";
    let folder = Folder::with(&[]);
    for name in ["out.csv", "out.jsonl", "out.parquet"] {
        rows(&folder.expand(&format!("{command} -o @{name}")), quoted);
        assert_eq!(rows(command, folder.read(name)), ["\"NA\",9"], "{name}");
    }
    // A row with no key withdraws nothing.
    assert_eq!(
        rows(&format!("{command} --where price<7 --missing skip"), "id,price\n\"NA\",5\nNA,9\n"),
        ["\"NA\",5"]
    );
}
