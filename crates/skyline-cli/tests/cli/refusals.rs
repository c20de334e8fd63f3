//! Bad input names its place and the way out.

use crate::{assert_refused, run};

#[test]
fn bad_usage_exits_with_2() {
    for (arguments, message) in [
        ("front", "name at least one with --min, --max, --prefer"),
        ("front --min prize", "no column is called \"prize\"; the nearest is \"price\""),
        ("front --min price --max price", "disagree on what is better in column \"price\""),
        ("front --min price --window 0", "length 0"),
        ("front --min price --window 0s --time t", "length 0"),
        ("front --min price --window -5", "give a whole number of rows"),
        ("front --min price --window 7d", "needs --time"),
        ("front --min price --window 99999w --time t", "292 years"),
        ("front --min price --window 18446744073709551615", "too many rows"),
        ("front --min price --until t", "--time"),
        ("front --min price --algo quick", "engine"),
        ("watch --min price --distinct", "--distinct"),
        ("gen --dist indep --dims 0 --rows 1", "--dims"),
    ] {
        assert_refused(arguments, "t,price\n1,2\n", 2, message);
    }
}

#[test]
fn bad_values_exit_with_1() {
    for (input, message) in [
        ("", "standard input is empty"),
        ("a,b\n1,2\n\n,3\n", "line 4, column \"a\": \"\" is a missing value; use --missing"),
        ("a,b\r1,2\rNaN,3\r", "line 3, column \"a\": \"NaN\" is a missing value"),
        ("a,b\n1,\"x\ny\"\ncheap,3\n", "line 4, column \"a\": \"cheap\" is not a number"),
        ("a,b\n1,2,3\n", "line 2: expected 2 fields as in the header, found 3"),
        ("a,b\n1,\"open\n2,3\n", "line 2: a quote opens here and never closes"),
        ("a,b\n1,\"x\n2,y\n3,\"z\n", "line 2: text follows a closing quote"),
        ("a,a\n1,2\n", "columns 1 and 2 are both called \"a\""),
        ("a\n1e999\n", "too large for a 64-bit float"),
        ("a\n1\n9007199254740993\n", "cannot be compared exactly"),
        ("a\n1\n2024-01-01\n", "is a date in a column of numbers"),
        ("a\n\u{1b}[2J\n", "\"\\u{1b}[2J\" is not a number"),
    ] {
        assert_refused("front --min a", input, 1, message);
    }
    assert_refused("front absent.csv --min a", "", 1, "cannot open absent.csv");
}

#[test]
fn bad_times_exit_with_1() {
    for (flags, input, message) in [
        ("", "5,,1\n4,,1", "line 3, column \"t\": \"4\" is earlier than the time on line 2"),
        ("--missing worst", ",,1", "is a missing time"),
        ("", "1700000000000,,1", "--time-unit"),
        ("", "20240131,,1", "could be a date or seconds"),
        ("", "2300-01-01,,1", "outside the clock's range"),
        ("--window 99w", "2262-01-01,,1", "use a shorter --window"),
        ("", "2024-02-30,,1", "is not a number or a valid date"),
        ("", "2024-02-01,,1\n5,,1", "the times before it are dates"),
        ("--until u", "5,5,1", "column \"u\": \"5\" is not after the row's time"),
    ] {
        assert_refused(
            &format!("front --min a --time t {flags}"),
            format!("t,u,a\n{input}"),
            1,
            message,
        );
    }
}

#[test]
fn watch_keeps_the_changes_before_an_error_and_front_prints_nothing() {
    assert_eq!(
        run("watch --min a", "a\n1\nx\n").stdout,
        "_at,_diff,_reason,_row,a\n1,1,arrived,1,1\n"
    );
    assert_eq!(run("front --min a", "a\n1\nx\n").stdout, "");
}
