//! Values in text other than plain numbers, and the encodings that they come in.

use crate::{assert_refused, rows};

/// The first value is less than the second.
#[track_caller]
fn assert_less(less: &str, more: &str) {
    let table = format!("id\tv\nless\t{less}\nmore\t{more}\n");
    for (flag, best) in [("--min", "less"), ("--max", "more")] {
        let found = rows(&format!("front {flag} v"), &table);
        assert!(found.len() == 1 && found[0].starts_with(best), "{less} and {more}: {found:?}");
    }
}

#[test]
fn durations_booleans_and_large_floats_are_values() {
    for (less, more) in [
        ("999us", "12ms"),
        ("PT59M", "PT1H"),
        ("0 days 00:04:10.5", "1 days 00:00:00"),
        ("09:30:00", "10:00:00"),
        ("59s", "00:01:00"),
        ("false", "true"),
        ("FALSE", "True"),
        ("0.5", "100000000000000000000000.0"),
        ("-Infinity", "0"),
    ] {
        assert_less(less, more);
    }
    assert_refused("front --min v", "v\n5\n12ms\n", 1, "durations and bare numbers");
    assert_refused("front --min v", "v\n7B\n", 1, "suffix");
    assert_refused("front --min v", "| id | v |\n|---|---:|\n| a | 1 |\n", 1, "Markdown");
}

#[test]
fn unusual_dates_keep_their_order() {
    for (less, more) in [
        ("2024-03-01+01:00", "2024-03-01T00:30:00Z"),
        ("2016-12-31T23:59:59.5Z", "2016-12-31T23:59:60.2Z"),
        ("2024-03-01T23:59:59Z", "2024-03-01T24:00:00Z"),
        ("2024-03-01 09:00:00 +0100 CET", "2024-03-01 08:30:00 +0000 UTC"),
        ("2024-03-01T00:00:00.1234567891Z", "2024-03-01T00:00:00.2Z"),
    ] {
        assert_less(less, more);
    }
    let offers = "t,u,p\n2024-01-01,infinity,1\n2200-01-01,2201-01-01,2\n";
    assert_eq!(rows("front --min p --time t --until u", offers), ["2024-01-01,infinity,1"]);
}

#[test]
fn markers_of_failed_runs_are_missing_values_when_named() {
    let table = "id,v\na,F\nb,-\nc,-999\nd,3\n";
    assert_refused("front --min v", table, 1, "--na");
    assert_eq!(rows("front --min v --na -,F --na -999 --missing skip", table), ["d,3"]);
}

#[test]
fn encodings_go_by_pythons_names_too() {
    for (name, bytes, text) in [
        ("latin-1", &b"\xe9"[..], "é"),
        ("utf-8-sig", "é".as_bytes(), "é"),
        ("cp932", b"\x82\xa0", "あ"),
        ("euc_jp", b"\xa4\xa2", "あ"),
    ] {
        let table = [b"v,g\n1,", bytes].concat();
        assert_eq!(rows(&format!("front --min v --encoding {name}"), table), [format!("1,{text}")]);
    }
}

#[test]
fn bytes_that_the_encoding_lacks_do_not_merge_groups() {
    let table = b"v,g\n1,\xfe\n2,\xff\n";
    assert_refused("front --min v --by g --encoding cp932", table, 1, "line 2: there are bytes");
    assert_refused("front --min v --encoding cp932", table, 1, "not valid in Shift_JIS");
}
