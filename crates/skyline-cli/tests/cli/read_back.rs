//! What is written must read back as what was read, under a name that says what it is.

use crate::{Folder, assert_refused, printed, rows};

const OUTPUTS: [&str; 7] =
    ["o.csv", "o.tsv", "o.csv.gz", "o.jsonl", "o.jsonl.zst", "o.parquet", "o.arrow.gz"];

#[test]
fn a_value_reads_back_from_every_format() {
    for (table, flags, value) in [
        ("n;p\nA;1.200\nB;1,5\n", "", "1200"),
        ("n;p\nA;1,250\nB;0,5\n", "", "1.25"),
        ("n;p\nA;1.234,5 €\n", "", "1234.5"),
        ("n;p\nA;1.200 €\n", "--decimal comma", "1200"),
        ("n,p\nA,\"1,234\"\n", "--decimal point", "1234"),
        ("n,p\nA,03/04/2024\n", "--date-order dmy", "2024-04-03"),
        ("n,p\nA,03.04.2024\n", "--date-order mdy", "2024-03-04"),
        ("n,p\nA,-5s\n", "--escape-formulas", "-5s"),
    ] {
        let folder = Folder::with(&[("in", table.as_bytes())]);
        for (command, name) in
            ["front", "watch"].into_iter().flat_map(|it| OUTPUTS.map(|name| (it, name)))
        {
            printed(&folder.expand(&format!("{command} @in --max p {flags} -o @{name}")), "");
            let same = rows(&format!("front --max p --where p={value}"), folder.read(name));
            assert_eq!(same.len(), 1, "{command} {name} {table}");
        }
    }
}

#[test]
fn a_column_outside_the_query_shows_its_own_mark() {
    let folder = Folder::with(&[("in", b"n;p;km\nA;1.200;5\nB;950,5;9\n")]);
    for (command, name) in
        ["front", "watch"].into_iter().flat_map(|it| OUTPUTS.map(|name| (it, name)))
    {
        printed(&folder.expand(&format!("{command} @in --min km -o @{name}")), "");
        assert_eq!(
            rows("front --min km --where p=1200", folder.read(name)).len(),
            1,
            "{command} {name}"
        );
    }
}

#[test]
fn ids_with_a_hash_read_back_from_among_the_rows_of_another_file() {
    let folder = Folder::with(&[("a", b"id,p,q\nx,0,5\n"), ("b", b"id,p,q\n#1,1,2\n#2,2,1\n")]);
    let merged = printed(&folder.expand("front @a @b --min p,q"), "");
    assert_eq!(rows("front --min p,q", merged).len(), 3);
}

#[test]
fn merged_answers_are_the_answer_of_all_the_files() {
    let folder =
        Folder::with(&[("a", b"n;p;q\nA;1.200;1\nC;1,5;9\n"), ("b", b"n,p,q\nB,1.100,10\n")]);
    printed(&folder.expand("front @a --max p -o @best.csv"), "");
    assert_eq!(rows(&folder.expand("front @best.csv @b --max p"), ""), ["A,1200,1"]);
    // Files with different marks are printed with one.
    assert_eq!(
        rows(&folder.expand("front @a @b --max p,q"), ""),
        ["A,1200,1", "C,1.5,9", "B,1.100,10"]
    );
}

#[test]
fn outside_the_query_a_code_stays_text() {
    let table = "a,b,c,d,ms\n19.90,1e-05,007,12345e6,12345e6\n";
    let json = "{\"a\":19.90,\"b\":1e-05,\"c\":\"007\",\"d\":\"12345e6\",\"ms\":12345e6}\n";
    assert_eq!(printed("front --min ms --format jsonl", table), json);
    let folder = Folder::with(&[]);
    printed(&folder.expand("front --min ms -o @o.parquet"), table);
    assert_eq!(
        rows("front --min ms", folder.read("o.parquet")),
        ["19.9,0.00001,007,12345e6,12345000000.0"]
    );
    // With semicolons and no decimal mark in sight, the point may separate thousands.
    assert_eq!(
        printed("front --min a --format jsonl", "a;b;c\n1;1.200;1.5\n"),
        "{\"a\":1,\"b\":\"1.200\",\"c\":1.5}\n"
    );
}

#[test]
fn a_formula_is_escaped_and_reads_back_as_itself() {
    let log = "{\"=h\":\"=1+1\",\"a\":\"@SUM(1)\",\"b\":\"-2+3|x\",\"c\":\"-ish\",\"d\":\"@home\",\"e\":\"'=x\",\"p\":-2}\n";
    let escaped = printed("front --min p", log);
    assert_eq!(escaped, "'=h,a,b,c,d,e,p\n'=1+1,'@SUM(1),'-2+3|x,-ish,@home,''=x,-2\n");
    assert_eq!(printed("front --min p", &escaped), escaped);
    assert_eq!(printed("front --min p --format jsonl --where a=@SUM(1)", &escaped), log);
    assert_eq!(
        rows("front --min p --keep-formulas", &escaped),
        ["=1+1,@SUM(1),-2+3|x,-ish,@home,''=x,-2"]
    );
    assert_eq!(rows("hypervolume --min p --by a --reference p=0", log), ["'@SUM(1),2.0"]);
}

#[test]
fn a_name_gets_its_format_or_is_refused() {
    let folder = Folder::with(&[]);
    let write = |flags: &str, name: &str| {
        printed(&folder.expand(&format!("front --min a {flags} -o @{name}")), "a,b\n1,x\ty\n");
        folder.read(name)
    };
    assert_eq!(write("", "o.tsv"), b"a\tb\n1\t\"x\ty\"\n");
    assert!(write("--format jsonl", "o.gz").starts_with(b"\x1f\x8b"));
    assert_eq!(zstd::decode_all(&*write("", "o.CSV.ZST")).unwrap(), b"a,b\n1,x\ty\n");
    assert_eq!(zstd::decode_all(&*write("--where a>1", "o.jsonl.zst")).unwrap(), b"");
    assert_eq!([write("", "o.txt")[0], write("--format jsonl", "o.json")[0]], *b"a{");

    let before = folder.names();
    for flags in [
        "-o @n.xlsx",
        "-o @n.csv.xz",
        "-o @n.json",
        "-o @n.zip --format csv",
        "-o @n.csv --format parquet",
    ] {
        for command in ["front", "hypervolume", "watch", "watch --checkpoint @state"] {
            assert_refused(
                &folder.expand(&format!("{command} --min a {flags}")),
                "a\n1\n",
                2,
                "its name",
            );
        }
    }
    assert_refused(&folder.expand("front --min a --plot @n.pdf"), "a\n1\n", 2, ".svg");
    assert_eq!(folder.names(), before);
}

#[cfg(target_os = "linux")]
#[test]
fn a_terminal_is_shown_control_characters_escaped() {
    let folder = Folder::with(&[("in", "a,n\x07\n1,\x1b]0;x\u{9b}\n".as_bytes())]);
    let on_terminal = |flags: &str| {
        let command =
            folder.expand(&format!("{} front @in --min a {flags}", env!("CARGO_BIN_EXE_skyline")));
        let output = std::process::Command::new("script")
            .args(["-qc", &command, "/dev/null"])
            .stdin(std::process::Stdio::null())
            .output();
        String::from_utf8(output.unwrap().stdout).unwrap()
    };
    assert_eq!(on_terminal(""), "a,n\\u0007\r\n1,\\u001b]0;x\\u009b\r\n");
    assert!(on_terminal("--format arrow").contains("not written to a terminal"));
    assert_eq!(printed(&folder.expand("front @in --min a"), ""), folder.text("in"));
}
