//! Files as people really save them give the clean file's answer, or a message with the way out.

use std::io::Write;

use crate::{Folder, assert_refused, rows, run};

const QUERY: &str = "watch --min price --prefer cut=Ideal,Good --time ts --window 1d";
const CLEAN: &str = "name,ts,price,cut\nCafé,2024-03-14 09:30,1250.5,Good\nInn,2024-03-14 21:00,980.25,Good\nSpa,2024-03-16 00:00,2000,Ideal\n";

/// The changes, and the name in each.
fn changes(input: &[u8]) -> Vec<String> {
    rows(QUERY, input)
        .iter()
        .map(|line| line.split(',').take(5).collect::<Vec<_>>().join(","))
        .collect()
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn every_dialect_gives_the_same_changes() {
    let semicolons = CLEAN.replace(',', ";");
    let texts = [
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', "|").replace('\n', "\r"),
        CLEAN.replace(',', ", ").replace("Good", " \"GOOD\" ").replace("price", "Price "),
        CLEAN.replace("Good\n", "Good,\n,,,\n  \n").replace("Ideal\n", "Ideal,\n"),
        format!("sep=,\nPrices of 5\" screens,,,\n# rows,3\n\n{CLEAN}"),
        semicolons
            .replace("1250.5", "1.250,50 €")
            .replace("980.25", "980,25 €")
            .replace("2000", "2.000 €"),
        CLEAN.replace("1250.5", "\"$1,250.50\"").replace("2000", "\"$2,000\""),
        CLEAN
            .replace("2024-03-14 21:00", "3/14/2024 9:00 PM")
            .replace("2024-03-16 00:00", "16 Mar 2024 01:00 +0100"),
    ];
    let utf16 = |mark: &str, bytes: fn(u16) -> [u8; 2]| {
        format!("{mark}{CLEAN}").encode_utf16().flat_map(bytes).collect::<Vec<u8>>()
    };
    let encoded = [
        utf16("\u{feff}", u16::to_le_bytes),
        utf16("\u{feff}", u16::to_be_bytes),
        gzip(&utf16("\u{feff}", u16::to_le_bytes)),
        [gzip(&CLEAN.as_bytes()[..30]), gzip(&CLEAN.as_bytes()[30..])].concat(),
    ];
    let expected = changes(CLEAN.as_bytes());
    assert_eq!((expected.len(), &*expected[0]), (5, "2024-03-14T09:30:00Z,1,arrived,1,Café"));
    for input in texts.map(String::into_bytes).into_iter().chain(encoded) {
        assert_eq!(changes(&input), expected, "{}", String::from_utf8_lossy(&input));
    }
}

#[test]
fn what_is_ambiguous_names_the_flag_that_settles_it() {
    for (input, flag, low, high) in [
        ("a\n1,234\n900\n", "--decimal", "comma", "point"),
        ("a;b\n1.234;\n900;\n", "--decimal", "point", "comma"),
        ("a\n1.200 €\n900 €\n", "--decimal", "point", "comma"),
        ("a\n03/04/2024\n2024-03-20\n", "--date-order", "mdy", "dmy"),
    ] {
        assert_refused("front --min a", input, 1, &format!("with {flag}"));
        let winner = |setting| rows(&format!("watch --min a {flag} {setting}"), input).len();
        assert_eq!((winner(low), winner(high)), (1, 3), "{input}");
    }
}

#[test]
fn a_later_value_in_a_file_settles_an_earlier_one() {
    let folder =
        Folder::with(&[("in", b"a;d\n1,234;03/04/2024\n900;20/03/2024\n2,5;01/01/2024\n")]);
    assert_eq!(rows(&folder.expand("front @in --min a --max d"), ""), ["\"1,2340\",2024-04-03"]);
}

#[test]
fn what_contradicts_the_rest_of_the_file_is_refused() {
    let cases: [(&[u8], _); 10] = [
        (b"a\n1.5\n2,5\n", "line 3, column \"a\": \"2,5\" does not fit the decimal mark"),
        (b"a\n13/01/2024\n01/13/2024\n", "in the order of the dates before it"),
        ("a\n$5\n€4\n".as_bytes(), "not in the currency"),
        (b"a\n5%\n0.5\n", "mixes percentages and bare numbers"),
        (b"a,b\n1,\xc3\xa9\n2,\xe9\n", "line 3: \"2,\u{fffd}\" is not UTF-8"),
        (b"a,\xe9\n1,2\n", "--encoding windows-1252"),
        (b"a\0\n\0", "--encoding utf-16le"),
        (&gzip(b"a\n1\n2\n")[..20], "cannot read standard input"),
        (b"[\n{\"a\": 1}\n]", "this is a JSON array"),
        (b"PK\x03\x04", "no whole .xlsx workbook; unpack it"),
    ];
    for (input, message) in cases {
        assert_refused("front --min a", input, 1, message);
    }
    assert_eq!(rows("front --min a --encoding windows-1251", b"a,b\n1,\xe4\xe0\n"), ["1,да"]);
}

#[test]
fn json_lines_are_read_exactly() {
    let input = "{\"n\": 9007199254740993, \"g\": \"a,\\\"b\", \"x\": [1, 2]}\n\n{\"g\": \"a,\\\"b\", \"n\": 9007199254740992}\n{\"n\": null, \"new\": 1}";
    let outcome = run("front --max n --by g --missing skip", input);
    assert_eq!(outcome.stdout, "n,g,x\n9007199254740993,\"a,\"\"b\",\"[1, 2]\"\n");
    assert!(
        outcome.stderr.contains("skipped 1 row") && outcome.stderr.contains("\"new\""),
        "{outcome:?}"
    );
    assert_refused(
        "front --min a",
        "{\"a\": 1}\n{\"a\": 1, \"a\": 2}",
        1,
        "line 2: the key \"a\" comes twice",
    );
    assert_refused("front --min a --by gg", "{\"a\": 1, \"g\": 2}", 2, "the nearest is \"g\"");
    assert_refused(
        "front --min b,a",
        "{\"a\": 1.234, \"b\": \"1,5\"}",
        1,
        "does not fit the decimal mark",
    );
    assert_refused("front --min a", "{\"a\": 1}\n{\"a\": }", 1, "line 2: expected value");
}

#[test]
fn past_a_limit_comes_a_refusal() {
    assert_refused(
        "front --min a",
        format!("{{\"a\": 1, \"b\": {}", "[".repeat(100_000)),
        1,
        "nested more than 128",
    );
    assert_refused(
        "front --min a",
        format!("a,b\n1,\"{}", "2,3\n".repeat(20 << 20)),
        1,
        "line 2: the record is longer than 64 MiB",
    );
}

#[test]
fn late_rows_are_put_in_order_with_ties_as_they_came() {
    let (logged, sorted) =
        ("t,a\n10,5\n8,4\n10,4\n12,9\n10,3\n20,9\n", "t,a\n8,4\n10,5\n10,4\n10,3\n12,9\n20,9\n");
    let query = "watch --min a --time t --window 5s";
    assert_eq!(rows(&format!("{query} --lateness 2s"), logged), rows(query, sorted));
    assert_refused(query, logged, 1, "--lateness 2s or more");
    let outcome = run(&format!("{query} --lateness 1s --late drop"), logged);
    assert_eq!(outcome.stdout, run(query, "t,a\n10,5\n10,4\n12,9\n20,9\n").stdout);
    assert_eq!(
        outcome.stderr,
        "dropping late rows, and the first is line 3, column \"t\": \"8\" is earlier than the time on \
         line 2\ndropped 2 rows that came too late\n"
    );
}
